//go:build long

package nats

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/clustertest"
	"github.com/cepgen/cepgen/internal/livetest"
)

// The stream is on three servers of five, so that the cluster has a leader while the stream has none.
func TestALaggingReplicaIsNoNewStream(t *testing.T) {
	t.Parallel()
	var stores, routes [5]string
	var ports [5]int
	for i := range 5 {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		stores[i], ports[i], routes[i] = t.TempDir(), l.Addr().(*net.TCPAddr).Port, "nats://"+l.Addr().String()
		l.Close()
	}
	start := func(i int) *testServer {
		return startServer(t, server.Options{
			ServerName: fmt.Sprint("s", i), Tags: []string{fmt.Sprint("group", i/3)},
			JetStream: true, StoreDir: stores[i], Routes: server.RoutesFromStr(strings.Join(routes[:], ",")),
			Cluster: server.ClusterOpts{Name: "c", Host: "127.0.0.1", Port: ports[i]},
		})
	}
	until := func(try func(context.Context) error) {
		check(t, clustertest.Until(func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			time.Sleep(100 * time.Millisecond)
			return try(ctx) == nil
		}))
	}
	a, b, lagging := start(0), start(1), start(2)
	start(3)
	start(4)
	publish := func(n int) {
		until(func(ctx context.Context) error {
			_, err := a.js.Publish(ctx, "ev.a", fmt.Append(nil, n), jetstream.WithMsgID(fmt.Sprint(n)))
			return err
		})
	}
	until(func(ctx context.Context) error {
		_, err := a.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: "S", Subjects: []string{"ev.*"}, Replicas: 3, Placement: &jetstream.Placement{Tags: []string{"group0"}},
		})
		return err
	})
	publish(1)
	until(func(context.Context) error {
		if report, err := lagging.Jsz(nil); err != nil || report.Messages == 0 {
			return fmt.Errorf("the replica is empty: %v", err)
		}
		return nil
	})
	lagging.stop()
	publish(2)
	publish(3)
	restart := livetest.Start(t, a.address("ev.*"), live.Settings{}).Gets("1", "2", "3").Stop()
	a.stop()
	b.stop()

	r := livetest.Start(t, start(2).address("ev.*"), restart).Logs("^(down: the stream has no leader|lost)")
	a, _ = start(0), start(1)
	publish(4)
	r.Gets("4").Loses(0)
}
