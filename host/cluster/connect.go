package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/live"
	hostnats "github.com/cepgen/cepgen/host/nats"
)

// parseServers reads the value of --nats.
func parseServers(list string) (servers []*live.Address, err error) {
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); !live.IsAddress(text) {
			text = "nats://" + text
		}
		a, err := live.Parse(text)
		switch {
		case err != nil:
		case a.Package() != "nats" || a.Path != "":
			err = errors.New("want nats://HOST:PORT or tls://HOST:PORT, with no subject")
		default:
			err = a.Allow("creds")
		}
		if err != nil {
			return nil, fmt.Errorf("--nats: %w", err)
		}
		servers = append(servers, a)
	}
	return servers, nil
}

// connect logs in as the first address says. If it is patient, it waits for a server to appear.
func (f *Flags) connect(ctx context.Context, say func(string, ...any), patient bool) (*journal.Link, error) {
	servers, err := parseServers(f.address)
	if err != nil {
		return nil, err
	}
	login := *servers[0]
	security := f.Host.Security
	if security.CA != "" || security.Cert != "" || slices.ContainsFunc(servers, wantsTLS) {
		login.Scheme = "tls"
	}
	link, err := dial(ctx, servers, &login, security, say, patient)
	if errors.Is(err, errNoTLS) && !slices.ContainsFunc(servers, wantsTLS) {
		return dial(ctx, servers, servers[0], security, say, patient) // the files are for an input or a listener
	}
	return link, err
}

func wantsTLS(a *live.Address) bool { return a.Scheme == "tls" }

var errNoTLS = errors.New("the server offers no TLS")

func dial(ctx context.Context, servers []*live.Address, login *live.Address, security live.Security, say func(string, ...any), patient bool) (*journal.Link, error) {
	options, err := hostnats.Options(login, security)
	if err != nil {
		return nil, err
	}
	options = append(options,
		nats.MaxReconnects(-1), nats.ReconnectWait(pollInterval), nats.PingInterval(2*time.Second),
		nats.ReconnectBufSize(-1), // writers try again by themselves, so nothing piles up in an outage
		nats.SyncQueueLen(journal.QueueLength),
		nats.ErrorHandler(func(conn *nats.Conn, _ *nats.Subscription, err error) {
			if say("NATS: %v", login.Hide(err)); errors.Is(err, nats.ErrPermissionViolation) {
				conn.Close() // or the request would be made again for ever
			}
		}),
	)
	if !patient {
		options = append(options, nats.NoReconnect())
	}
	var urls []string
	for _, a := range servers {
		urls = append(urls, a.String())
	}
	for told := false; ; told = true {
		conn, err := nats.Connect(strings.Join(urls, ","), options...)
		if err == nil {
			return journal.NewLink(conn, say)
		}
		cause := login.Hide(err)
		if errors.Is(err, nats.ErrSecureConnWanted) {
			cause = errNoTLS
		}
		failure := fmt.Errorf("cannot connect to %s: %w", strings.Join(urls, ","), cause)
		if !patient || !mayPass(err) {
			return nil, failure
		}
		if !told {
			say("%v; trying again", failure)
		}
		if !sleep(ctx, pollInterval) {
			return nil, context.Cause(ctx)
		}
	}
}

// mayPass tells a server that is away from one that refuses.
func mayPass(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	if ok && network.Op != "remote error" { // which is how TLS refuses
		return true
	}
	return slices.ContainsFunc([]error{nats.ErrNoServers, nats.ErrTimeout, io.EOF}, func(passing error) bool { return errors.Is(err, passing) })
}
