package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/internal/clustertest"
)

const workerCount = 2

// program is a query file, built for a cluster.
type program struct {
	rules, executable string
	want              string // the matches of one process on the input
}

func (b *bench) prepare(p *program) error {
	if p.executable != "" {
		return nil
	}
	p.executable = filepath.Join(b.Dir, filepath.Base(p.rules)+".exe")
	if err := b.Start("build", p.rules, "--exe", p.executable, "--cluster").Succeed(0); err != nil {
		return err
	}
	alone := b.Start("run", p.rules, b.input)
	err := alone.Succeed(0)
	p.want = alone.Out.String()
	return err
}

// setting is a way to keep the streams. With no servers, it is the command run.
type setting struct {
	name                string
	servers, partitions int
	flags               []string // of the servers, or of run
}

var (
	oneServer    = setting{"1 server", 1, 8, nil}
	threeServers = setting{"3 servers", 3, 8, nil}
)

// deployment is servers and workers that are ready for an agent.
type deployment struct {
	*clustertest.Lab
	servers *clustertest.Servers
	workers []*clustertest.Process
}

// deploy returns once the streams exist and the workers have their shares. The caller must close it.
func (b *bench) deploy(p *program, s setting) (d *deployment, err error) {
	if err := b.prepare(p); err != nil {
		return nil, err
	}
	d = &deployment{Lab: &clustertest.Lab{Executable: p.executable, Dir: b.Dir}}
	if d.servers, err = b.StartServers(s.servers, s.flags...); err != nil {
		return nil, err
	}
	d.Env = []string{"CEPGEN_NATS=" + d.servers.URL}
	err = d.Start(agent(os.DevNull, fmt.Sprint("--partitions=", s.partitions))...).Succeed(0)
	for range workerCount {
		d.workers = append(d.workers, d.Start("worker"))
	}
	for _, w := range d.workers {
		if err == nil {
			_, err = w.Says(fmt.Sprintf("holds %d of", s.partitions/workerCount))
		}
	}
	if err != nil {
		d.close()
	}
	return d, err
}

func agent(args ...string) []string { return slices.Concat([]string{"agent", "--name", "a"}, args) }

// messages counts what the agent has written.
func (d *deployment) messages() (uint64, error) {
	conn, err := nats.Connect(d.servers.URL)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return 0, err
	}
	stream, err := js.Stream(context.Background(), "CEPGEN_default_IN_a")
	if err != nil {
		return 0, err
	}
	return stream.CachedInfo().State.LastSeq, nil
}

// close returns the processor time of the servers and of the workers.
func (d *deployment) close() (servers, workers time.Duration) {
	d.Close()
	for _, w := range d.workers {
		workers += w.CPU()
	}
	return d.servers.Stop(), workers
}

// agree waits for an agent and a tail, and compares the matches.
func agree(agent, tail *clustertest.Process, want string) (ended time.Time, err error) {
	if err := errors.Join(agent.Succeed(0), tail.Succeed(0)); err != nil {
		return ended, err
	}
	ended = time.Now()
	if difference := clustertest.Difference(tail.Out.String(), want); difference != "" {
		return ended, errors.New(difference)
	}
	return ended, nil
}
