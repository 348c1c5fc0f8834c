//go:build long && unix

package clustertest

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

var (
	trials    = flag.Int("trials", 1, "how often TestFaults tries each fault")
	resumesIn = flag.Duration("resumes-in", Patience, "how soon a killed worker's partitions must have caught up with their commits elsewhere")
)

// trial is a deployment in the middle of a workload.
type trial struct {
	*site
	load    *workload
	servers *Servers
	workers []*Process
	agents  []*Process
	tail    *Process
	hurry   atomic.Bool // the agents may read as fast as they can
}

// TestFaults strikes at a random point of the input, and expects the matches of one process.
func TestFaults(t *testing.T) {
	three := built.Another()
	defer three.Close()
	var replicated *Servers
	for i, fault := range []struct {
		name   string
		strike func(*trial)
	}{
		{"worker killed", (*trial).killWorker},
		{"agent killed", (*trial).killAgent},
		{"worker paused", (*trial).pauseWorker},
		{"only server killed", (*trial).killOnlyServer},
		{"one server in three killed", (*trial).killServer},
	} {
		for n := range *trials {
			load := []func(*testing.T) *workload{theft, shop}[(i+n)%2](t)
			t.Run(fmt.Sprint(fault.name, "/", n+1, "/", load.name), func(t *testing.T) {
				servers, err := shared, error(nil)
				if strings.Contains(fault.name, "three") {
					if replicated == nil {
						replicated, err = three.StartServers(3)
						check(t, err)
					}
					servers = replicated
				}
				tr := begin(t, servers, load)
				fault.strike(tr)
				tr.finish()
			})
		}
	}
}

func begin(t *testing.T, servers *Servers, load *workload) *trial {
	tr := &trial{site: newSite(t, servers.URL, load.rules), load: load, servers: servers}
	tr.tail = tr.start("tail", "--until-drained")
	tr.workers = []*Process{tr.startWorker(), tr.startWorker()}
	// Workers start with the first agent, and hold its events until the others have theirs.
	tr.agents = make([]*Process, len(load.agents))
	tr.agents[0] = tr.startAgent(load, 0)
	for _, w := range tr.workers {
		tr.says(w, "holds [1-9]")
	}
	for i := 1; i < len(tr.agents); i++ {
		tr.agents[i] = tr.startSlowAgent(i)
	}
	share := 0.02 + 0.3*rand.Float64()
	check(t, Until(func() bool { return float64(tr.tail.Out.Len()) > share*float64(len(load.want)) }))
	time.Sleep(rand.N(100 * time.Millisecond))
	return tr
}

// startWorker starts one that takes snapshots so often that faults come before, during and after them.
func (tr *trial) startWorker() *Process {
	return tr.start("worker", "--checkpoint-every", rand.N(time.Second).String())
}

// startSlowAgent lets an agent run only now and then, so that its file lasts for many commits.
func (tr *trial) startSlowAgent(i int) *Process {
	p := tr.startAgent(tr.load, i)
	running := func() bool { return !tr.hurry.Load() && !p.Ended() }
	go func() {
		for running() && !strings.Contains(p.Err.String(), "sending as") {
			time.Sleep(time.Millisecond)
		}
		for running() {
			_ = p.Process.Signal(syscall.SIGSTOP) // it may have ended
			time.Sleep(60 * time.Millisecond)
			_ = p.Process.Signal(syscall.SIGCONT)
			time.Sleep(time.Millisecond)
		}
	}()
	return p
}

// struck makes sure that a fault came before the end.
func (tr *trial) struck() {
	done := float64(tr.tail.Out.Len()) / float64(len(tr.load.want))
	if done >= 1 {
		tr.t.Fatal("the input ended before the fault")
	}
	tr.t.Logf("struck after %.0f%% of the matches", 100*done)
}

func (tr *trial) finish() {
	tr.hurry.Store(true)
	for _, p := range tr.agents {
		check(tr.t, p.Succeed(1))
	}
	tr.agree(tr.tail, tr.load.want)
	for _, w := range tr.workers {
		if w.Ended() && w.ProcessState.Exited() {
			tr.t.Fatalf("a worker gave up: %s", w)
		}
	}
}

// connect returns a client that watches the deployment from outside.
func (s *site) connect() *nats.Conn {
	conn, err := nats.Connect(s.url)
	check(s.t, err)
	s.t.Cleanup(conn.Close)
	return conn
}

func (tr *trial) killWorker() {
	victim, survivor := tr.workers[0], tr.workers[1]
	total := tr.says(survivor, `of (\d+) partitions`)
	commits, err := tr.connect().SubscribeSync("cepgen." + tr.namespace + ".out.commit.>")
	check(tr.t, err)
	victim.Kill()
	killed := time.Now()
	tr.struck()

	// A partition has resumed with its owner's second commit: the first is the claim, and the replay follows it.
	counts, resumed := map[string]int{}, map[string]bool{}
	for fmt.Sprint(len(resumed)) != total {
		m, err := commits.NextMsg(Patience)
		check(tr.t, err)
		var c struct {
			Owner    string
			Frontier struct{ Time int64 }
		}
		check(tr.t, json.Unmarshal(m.Data, &c))
		if strings.Contains(c.Owner, fmt.Sprintf("/%d/", survivor.Process.Pid)) {
			if counts[m.Subject]++; counts[m.Subject] > 1 || c.Frontier.Time == math.MaxInt64 {
				resumed[m.Subject] = true
			}
		}
	}
	took := time.Since(killed)
	if tr.t.Logf("resumed in %.1f s", took.Seconds()); took > *resumesIn {
		tr.t.Errorf("that is more than %v", *resumesIn)
	}
	newcomer := tr.startWorker()
	tr.says(newcomer, "holds [1-9]")
	tr.workers = append(tr.workers, newcomer)
}

func (tr *trial) killAgent() {
	killed := 0
	for i, p := range tr.agents {
		if p.Kill(); !p.ProcessState.Exited() {
			killed++
		}
		tr.agents[i] = tr.startSlowAgent(i)
	}
	if tr.struck(); killed == 0 {
		tr.t.Fatal("every agent had ended")
	}
}

func (tr *trial) pauseWorker() {
	sleeper, other := tr.workers[0], tr.workers[1]
	total := tr.says(other, `of (\d+) partitions`)
	before := other.Err.Len()
	check(tr.t, sleeper.Process.Signal(syscall.SIGSTOP))
	tr.struck()
	check(tr.t, Until(func() bool { return strings.Contains(other.Err.String()[before:], "holds "+total+" of") }))
	time.Sleep(rand.N(300 * time.Millisecond))
	check(tr.t, sleeper.Process.Signal(syscall.SIGCONT))
	tr.says(sleeper, "taken over")
}

func (tr *trial) killOnlyServer() {
	tr.servers.Kill(0)
	tr.struck()
	time.Sleep(time.Second)
	check(tr.t, tr.servers.Revive(0))
}

// killServer takes each of the three in turn, and does without it until the end.
func (tr *trial) killServer() {
	victim := int(namespaces.Load() % 3)
	tr.servers.Kill(victim)
	tr.struck()
	tr.t.Cleanup(func() { check(tr.t, tr.servers.Revive(victim)) })
}
