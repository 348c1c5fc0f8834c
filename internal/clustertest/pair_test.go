//go:build long && unix

package clustertest

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
)

// pairRules is built before the tests that share it start their processes.
var pairRules = sync.OnceValue(func() string {
	path := absolute("testdata/pair.ceq")
	_, _ = built.Start("run", path, os.DevNull, "--cluster", "1").Exit() // a fault shows in each test
	return path
})

func newPairSite(t *testing.T) *site {
	t.Parallel()
	return newSite(t, shared.URL, pairRules())
}

func event(kind string, ms, key int) string {
	return fmt.Sprintf(`{"type":%q,"ts":%d,"key":%d}`+"\n", kind, ms, key)
}

// pairs is input with a match for each of some keys.
func pairs(from, to int) string {
	var b strings.Builder
	for key := from; key < to; key++ {
		b.WriteString(event("A", 10*key, key) + event("B", 10*key+1, key))
	}
	return b.String()
}

func (s *site) file(name, text string) string { return write(s.t, s.namespace+"-"+name, text) }

// alone returns what one process prints for an input.
func (s *site) alone(text string, flags ...string) string {
	s.t.Helper()
	p := s.Start(append([]string{"run", s.rules[0], s.file("whole.jsonl", text)}, flags...)...)
	check(s.t, p.Succeed(0))
	return p.Out.String()
}

// send runs an agent over a file to its end.
func (s *site) send(name, text string, flags ...string) {
	s.t.Helper()
	check(s.t, s.start("agent", append([]string{"--name", name, s.file(name+".jsonl", text)}, flags...)...).Succeed(0))
}

// piped starts a command line that reads a pipe.
func (s *site) piped(args ...string) (*Process, *os.File) {
	r, w, err := os.Pipe()
	check(s.t, err)
	defer r.Close()
	s.t.Cleanup(func() { w.Close() })
	return s.Connect(r, nil, args...), w
}

func (s *site) feed(pipe *os.File, text string) {
	s.t.Helper()
	_, err := pipe.WriteString(text)
	check(s.t, err)
}

func (s *site) prints(p *Process, lines int) {
	s.t.Helper()
	count := func() int { return strings.Count(p.Out.String(), "\n") }
	if err := Until(func() bool { return count() >= lines || p.Ended() }); err != nil || count() != lines {
		s.t.Fatalf("%d matches, not %d: %s", count(), lines, p)
	}
}

func (s *site) jetStream() jetstream.JetStream {
	js, err := jetstream.New(s.connect())
	check(s.t, err)
	return js
}

func (s *site) stream(role string) jetstream.Stream {
	stream, err := s.jetStream().Stream(s.t.Context(), "CEPGEN_"+s.namespace+"_"+role)
	check(s.t, err)
	return stream
}

// holds counts the messages of a stream on some of the deployment's subjects.
func (s *site) holds(role, subjects string) (count uint64) {
	info, err := s.stream(role).Info(s.t.Context(), jetstream.WithSubjectFilter("cepgen."+s.namespace+"."+subjects))
	check(s.t, err)
	for _, n := range info.State.Subjects {
		count += n
	}
	return count
}
