package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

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

// setting is a way to keep the streams.
type setting struct {
	name    string
	servers int
	flags   []string
}

var (
	oneServer    = setting{"1 server", 1, nil}
	syncedServer = setting{"1 server, --sync", 1, []string{"--sync"}}
	threeServers = setting{"3 servers", 3, nil}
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
	err = d.Start(agent(os.DevNull)...).Succeed(0)
	for range workerCount {
		d.workers = append(d.workers, d.Start("worker"))
	}
	for _, w := range d.workers {
		if err == nil {
			_, err = w.Says("holds 4 of 8")
		}
	}
	if err != nil {
		d.close()
	}
	return d, err
}

func agent(args ...string) []string { return slices.Concat([]string{"agent", "--name", "a"}, args) }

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
