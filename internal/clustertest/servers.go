package clustertest

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"
)

// Servers is one server, or a cluster of them. Each keeps its ports when it is started again.
type Servers struct {
	URL string // of them all

	lab     *Lab
	args    [][]string
	stores  []string
	running []*Process
}

// StartServers starts some, each with the given flags too.
func (l *Lab) StartServers(count int, flags ...string) (*Servers, error) {
	addresses, err := freeAddresses(2 * count)
	if err != nil {
		return nil, err
	}
	clients, peers := addresses[:count], addresses[count:]
	s := &Servers{URL: "nats://" + strings.Join(clients, ",nats://"), lab: l, running: make([]*Process, count)}
	for i := range count {
		store, err := os.MkdirTemp(l.Dir, "store")
		if err != nil {
			return nil, err
		}
		args := slices.Concat([]string{"server", "--listen", clients[i], "--store", store}, flags)
		if count > 1 {
			args = append(args, "--cluster-listen", peers[i], "--peers", strings.Join(peers, ","))
		}
		s.args, s.stores = append(s.args, args), append(s.stores, store)
		if err := s.Revive(i); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Kill ends a server as kill -9 does.
func (s *Servers) Kill(i int) { s.running[i].Kill() }

// Stop ends them all, removes their stores, and returns the processor time that they have used since they last started.
func (s *Servers) Stop() (cpu time.Duration) {
	for i, p := range s.running {
		p.Kill()
		os.RemoveAll(s.stores[i]) // the lab's folder goes in the end anyway
		cpu += p.CPU()
	}
	return cpu
}

// Revive starts a server on its store.
func (s *Servers) Revive(i int) error {
	s.running[i] = s.lab.Start(s.args[i]...)
	_, err := s.running[i].Says("listening on")
	return err
}

func freeAddresses(count int) (addresses []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, fmt.Errorf("finding a free port: %w", err)
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// Difference compares two outputs, whose lines may come in any order. It is empty if they agree.
func Difference(got, want string) string {
	surplus := map[string]int{}
	for line := range strings.Lines(got) {
		surplus[line]++
	}
	for line := range strings.Lines(want) {
		surplus[line]--
	}
	var lines []string
	for line, n := range surplus {
		if n != 0 {
			lines = append(lines, fmt.Sprintf("%+d %.400s", n, line))
		}
	}
	if lines == nil {
		return ""
	}
	slices.Sort(lines)
	return fmt.Sprintf("%d matches for %d; %d lines differ, among them\n%s", strings.Count(got, "\n"), strings.Count(want, "\n"), len(lines), strings.Join(lines[:min(len(lines), 6)], ""))
}
