// Package server embeds a NATS server with JetStream. Generated programs do not link it.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/cepgen/cepgen/host/live"
)

// clusterName must be the same on every server of a cluster.
const clusterName = "cepgen"

// Options configures a server.
type Options struct {
	Listen string // HOST:PORT for clients; with no host it is loopback, and port 0 picks a free one
	Store  string
	// Sync writes each message through to the disk before it is acknowledged.
	Sync bool

	// ClusterListen is where the other servers of a cluster, at Peers, reach this one.
	ClusterListen string
	Peers         []string

	// Token, if set, is asked of clients and of peers.
	Token string
	// TLS, if set, serves clients and peers. Its RootCAs are trusted for peers.
	TLS *tls.Config

	Say func(format string, args ...any)
}

// Server is one that is running.
type Server struct {
	nats  *server.Server
	fatal chan error
}

// Start returns once clients can connect.
func Start(o Options) (*Server, error) {
	options, err := o.translate()
	if err != nil {
		return nil, err
	}
	s := &Server{fatal: make(chan error, 1)}
	if s.nats, err = server.NewServer(options); err != nil {
		return nil, err
	}
	s.nats.SetLoggerV2(logger{o.Say, s.fatal}, false, false, false)
	go s.nats.Start()
	for !s.nats.ReadyForConnections(50 * time.Millisecond) {
		select {
		case err := <-s.fatal:
			s.Stop()
			return nil, err
		default:
		}
	}
	return s, nil
}

func (o Options) translate() (*server.Options, error) {
	options := &server.Options{JetStream: true, StoreDir: o.Store, SyncAlways: o.Sync, NoSigs: true, Authorization: o.Token, TLSConfig: o.TLS}
	var err error
	if options.Host, options.Port, err = o.listenAt(o.Listen); err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if (o.ClusterListen == "") != (len(o.Peers) == 0) {
		return nil, errors.New("--cluster-listen and --peers go together")
	}
	if o.ClusterListen == "" {
		return options, nil
	}
	cluster := &options.Cluster
	if cluster.Host, cluster.Port, err = o.listenAt(o.ClusterListen); err != nil {
		return nil, fmt.Errorf("--cluster-listen: %w", err)
	}
	cluster.Name, cluster.TLSConfig = clusterName, o.TLS
	if options.ServerName, err = storedName(o.Store); err != nil {
		return nil, err
	}
	if o.Token != "" {
		cluster.Username, cluster.Password = clusterName, o.Token
	}
	for _, peer := range o.Peers {
		host, port, err := splitAddress(strings.TrimPrefix(peer, "nats://"))
		if err != nil || port == server.RANDOM_PORT {
			return nil, fmt.Errorf("--peers: %q is not HOST:PORT", peer)
		}
		route := &url.URL{Scheme: "nats", Host: net.JoinHostPort(host, strconv.Itoa(port))}
		if o.Token != "" {
			route.User = url.UserPassword(cluster.Username, cluster.Password)
		}
		options.Routes = append(options.Routes, route)
	}
	return options, nil
}

// storedName returns the name by which its peers know the server of a store, whatever its address.
func storedName(store string) (string, error) {
	path := filepath.Join(store, "server-name")
	if name, err := os.ReadFile(path); len(name) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(name)), err
	}
	name := "cepgen-" + strings.ToLower(rand.Text()[:8])
	if err := os.MkdirAll(store, 0o700); err != nil {
		return "", err
	}
	return name, os.WriteFile(path, []byte(name+"\n"), 0o600)
}

// listenAt refuses to open the streams to everyone on the network.
func (o Options) listenAt(address string) (host string, port int, err error) {
	if host, port, err = splitAddress(address); err != nil || o.Token != "" {
		return host, port, err
	}
	at, err := net.ResolveIPAddr("ip", host)
	if err != nil {
		return "", 0, err
	}
	if !at.IP.IsLoopback() {
		return "", 0, fmt.Errorf("a listener beyond loopback needs a token: set %s, or give --token-file", live.TokenVariable)
	}
	return at.String(), port, nil
}

func splitAddress(address string) (host string, port int, err error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, digits, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(digits, 10, 16)
	if err != nil || portErr != nil {
		return "", 0, fmt.Errorf("%q is not [HOST:]PORT, such as 127.0.0.1:4222", strings.TrimPrefix(address, ":"))
	}
	if port = int(number); port == 0 {
		port = server.RANDOM_PORT
	}
	return cmp.Or(host, "127.0.0.1"), port, nil
}

// URL is where clients connect.
func (s *Server) URL() string { return s.nats.ClientURL() }

// Wait returns nil when ctx ends, or else the fault that the server cannot go on from.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-s.fatal:
		return err
	}
}

// Stop shuts the server down.
func (s *Server) Stop() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}

// logger passes on warnings and errors.
type logger struct {
	say   func(format string, args ...any)
	fatal chan<- error
}

func (logger) Noticef(string, ...any)              {}
func (logger) Debugf(string, ...any)               {}
func (logger) Tracef(string, ...any)               {}
func (l logger) Warnf(format string, args ...any)  { l.say(format, args...) }
func (l logger) Errorf(format string, args ...any) { l.say(format, args...) }

func (l logger) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
