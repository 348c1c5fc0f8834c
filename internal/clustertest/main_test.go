//go:build long && unix

package clustertest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/cepgen/cepgen/host/cluster"
)

var (
	built  *Lab
	shared *Servers // for the tests that do it no harm
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "clustertest")
	if err == nil {
		built, err = Build(dir)
	}
	if err == nil {
		shared, err = built.StartServers(1)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	if built != nil {
		built.Close()
	}
	os.RemoveAll(dir)
	os.Exit(status)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func absolute(path string) string { return must(filepath.Abs(path)) }

func write(t *testing.T, name, text string) string {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(built.Dir, name), []byte(text), 0o600))
	return name
}

// site is one deployment, with the processes that a test starts for it.
type site struct {
	*Lab
	t              *testing.T
	rules          []string // the arguments that name them
	url, namespace string
}

var namespaces atomic.Int64

func newSite(t *testing.T, url string, rules ...string) *site {
	s := &site{Lab: built.Another(), t: t, rules: rules, url: url, namespace: fmt.Sprint("test-", namespaces.Add(1))}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.Lab)
		}
		s.Close()
	})
	return s
}

func (s *site) arguments(role string, args ...string) []string {
	return slices.Concat([]string{role}, s.rules, []string{"--nats", s.url, "--namespace", s.namespace}, args)
}

func (s *site) start(role string, args ...string) *Process {
	return s.Start(s.arguments(role, args...)...)
}

func (s *site) says(p *Process, pattern string) string {
	s.t.Helper()
	found, err := p.Says(pattern)
	check(s.t, err)
	return found
}

// exits checks the exit status of a process, and that it has printed or said something.
func (s *site) exits(p *Process, want int, pattern string) {
	s.t.Helper()
	status, err := p.Exit()
	if err != nil || status != want || !regexp.MustCompile(pattern).MatchString(p.Out.String()+p.Err.String()) {
		s.t.Fatalf("exit status %d (%v); want %d and %q: %s%.2000s", status, err, want, pattern, p, &p.Out)
	}
}

func (s *site) refuses(p *Process, pattern string) {
	s.t.Helper()
	s.exits(p, 2, pattern)
}

func (s *site) status() (r cluster.Report) {
	s.t.Helper()
	p := s.Start("status", "--nats", s.url, "--namespace", s.namespace, "--json")
	check(s.t, p.Succeed(1))
	check(s.t, json.Unmarshal([]byte(p.Out.String()), &r))
	return r
}

// agree waits for a tail that ends by itself, and compares its matches.
func (s *site) agree(tail *Process, want string) {
	s.t.Helper()
	check(s.t, tail.Succeed(0))
	s.same(tail, want)
}

func (s *site) same(tail *Process, want string) {
	s.t.Helper()
	if difference := Difference(tail.Out.String(), want); difference != "" {
		s.t.Fatal(difference)
	}
}
