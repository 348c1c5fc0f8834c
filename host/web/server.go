package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/secure"
	"github.com/cepgen/cepgen/runtime/metrics"
)

const (
	maxConnections = 1024
	maxHeaderSize  = 32 << 10
	shutdownGrace  = time.Second
)

// server is one port. Several inputs, and the metrics, may share it.
type server struct {
	http    *http.Server
	address string // as it was asked for
	url     string
	token   string
	status  live.Status
	users   int
	inputs  map[string]*listener
}

// servers holds the open ports. Its mutex guards their users and inputs too.
var servers = struct {
	sync.Mutex
	open map[string]*server
}{open: map[string]*server{}}

// ServeStatus serves /metrics and /healthz on [HOST:]PORT until stop is called.
func ServeStatus(address string, security live.Security, status live.Status, say func(string, ...any)) (stop func(), err error) {
	s, err := acquire(address, security, status)
	if err != nil {
		return nil, err
	}
	say("serving metrics at %s/metrics", s.url)
	return s.release, nil
}

// acquire opens a port, or finds it open. With no host it is on loopback.
func acquire(address string, security live.Security, status live.Status) (*server, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	servers.Lock()
	defer servers.Unlock()
	s := servers.open[address]
	if s == nil {
		s = &server{address: address, status: status, inputs: map[string]*listener{}}
		if err := s.start(security); err != nil {
			return nil, err
		}
		servers.open[address] = s
	}
	s.users++
	return s, nil
}

func (s *server) start(security live.Security) (err error) {
	if s.token, err = secure.Token(security); err != nil {
		return err
	}
	config, err := secure.Server(security)
	if err != nil {
		return err
	}
	at, err := net.ResolveTCPAddr("tcp", s.address)
	if err != nil {
		return err
	}
	if !at.IP.IsLoopback() && s.token == "" {
		return fmt.Errorf("a listener beyond loopback needs a token: set %s, or give --token-file", live.TokenVariable)
	}
	port, err := net.ListenTCP("tcp", at)
	if err != nil {
		return err
	}
	s.http = &http.Server{
		Handler: s, TLSConfig: config, MaxHeaderBytes: maxHeaderSize, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: answerTimeout, IdleTimeout: 2 * time.Minute,
		Protocols: new(http.Protocols), // one request to a connection, so that maxConnections bounds both
	}
	s.http.Protocols.SetHTTP1(true)
	limited := netutil.LimitListener(port, maxConnections)
	if s.url = "http://" + port.Addr().String(); config == nil {
		go s.http.Serve(limited)
	} else {
		s.url = "https://" + port.Addr().String()
		go s.http.ServeTLS(limited, "", "")
	}
	return nil
}

// release closes the port after its last user, once the answers that are due have been sent.
func (s *server) release() {
	servers.Lock()
	s.users--
	last := s.users == 0
	if last {
		delete(servers.open, s.address)
	}
	servers.Unlock()
	if last {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
		defer cancel()
		if s.http.Shutdown(ctx) != nil {
			s.http.Close()
		}
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reads, allowed := r.Method == http.MethodGet || r.Method == http.MethodHead, s.allows(r)
	switch {
	case reads && r.URL.Path == "/healthz":
		s.serveHealth(w, allowed)
	case !allowed && s.token == "":
		http.Error(w, "a web page needs a token to get in", http.StatusForbidden)
	case !allowed:
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "send the token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
	case reads && r.URL.Path == "/metrics":
		var page metrics.Page
		s.status.Metrics(&page)
		w.Header().Set("Content-Type", metrics.ContentType)
		w.Write(page.Bytes())
	default:
		s.serveInput(w, r)
	}
}

// allows checks the token. With none, it keeps out the web pages that a browser on this machine shows.
func (s *server) allows(r *http.Request) bool {
	if s.token == "" {
		return r.Header.Get("Origin") == ""
	}
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(s.token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// serveHealth answers anyone, since probes seldom have a token, but gives its reasons only to those allowed.
func (s *server) serveHealth(w http.ResponseWriter, allowed bool) {
	switch problems := s.status.Health(); {
	case len(problems) == 0:
		io.WriteString(w, "ok\n")
	case allowed:
		http.Error(w, strings.Join(problems, "\n"), http.StatusServiceUnavailable)
	default:
		http.Error(w, "unhealthy", http.StatusServiceUnavailable)
	}
}

func (s *server) serveInput(w http.ResponseWriter, r *http.Request) {
	switch l := s.inputAt(strings.Trim(r.URL.Path, "/")); {
	case l == nil:
		http.Error(w, "no input is here; POST to /NAME for the input $NAME", http.StatusNotFound)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "send events by POST", http.StatusMethodNotAllowed)
	default:
		l.serve(w, r)
	}
}

// inputAt finds an input by its path. One that has none takes every path, and an only one takes / too.
func (s *server) inputAt(path string) *listener {
	servers.Lock()
	defer servers.Unlock()
	if l := s.inputs[path]; l != nil {
		return l
	}
	for name, l := range s.inputs {
		if name == "" || path == "" && len(s.inputs) == 1 {
			return l
		}
	}
	return nil
}

func (s *server) add(path string, l *listener) error {
	servers.Lock()
	defer servers.Unlock()
	if s.inputs[path] != nil {
		return errors.New("two inputs listen there")
	}
	s.inputs[path] = l
	return nil
}
