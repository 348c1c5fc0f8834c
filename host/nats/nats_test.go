package nats

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/internal/livetest"
)

var check = livetest.Check

type testServer struct {
	*server.Server
	t    *testing.T
	conn *nats.Conn
	js   jetstream.JetStream
}

func startServer(t *testing.T, o server.Options) *testServer {
	if o.Host, o.NoLog, o.NoSigs = "127.0.0.1", true, true; o.Port == 0 {
		o.Port = server.RANDOM_PORT
	}
	running, err := server.NewServer(&o)
	check(t, err)
	running.Start()
	s := &testServer{Server: running, t: t}
	t.Cleanup(s.stop)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	s.conn, err = nats.Connect(s.ClientURL(), nats.NoReconnect(), nats.Timeout(time.Minute))
	check(t, err)
	s.js, err = jetstream.New(s.conn)
	check(t, err)
	return s
}

func (s *testServer) stop() {
	s.Shutdown()
	s.WaitForShutdown()
}

// withStream starts a server with the stream S, which takes the subjects ev.*.
func withStream(t *testing.T, config jetstream.StreamConfig) (*testServer, jetstream.Stream) {
	t.Parallel()
	s := startServer(t, server.Options{JetStream: true, StoreDir: t.TempDir()})
	return s, s.create(config)
}

func (s *testServer) create(config jetstream.StreamConfig) jetstream.Stream {
	config.Name, config.Subjects = "S", []string{"ev.*"}
	stream, err := s.js.CreateStream(s.t.Context(), config)
	check(s.t, err)
	return stream
}

func (s *testServer) publish(subject string, first, last int) {
	s.t.Helper()
	for _, text := range livetest.Numbers(first, last) {
		_, err := s.js.Publish(s.t.Context(), subject, []byte(text))
		check(s.t, err)
	}
}

func (s *testServer) address(subject string) string {
	return s.ClientURL() + "/" + subject + "?stream=S"
}

func TestFiltersAgreeWithTheServers(t *testing.T) {
	filters := []string{">", "*", "a", "b", "a.>", "a.*", "a.b", "*.b", "*.*", "*.>", "a.b.c", "a.*.c", "a.b.>", "b.>"}
	for _, a := range filters {
		for _, b := range filters {
			if got := covers(a, b); got != server.SubjectMatchesFilter(b, a) {
				t.Errorf("covers(%s, %s) = %t", a, b, got)
			}
			if got := overlaps(a, b); got != server.SubjectsCollide(a, b) {
				t.Errorf("overlaps(%s, %s) = %t", a, b, got)
			}
		}
	}
}
