//go:build long && unix

package clustertest

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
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

// mostTries allows for a fault that comes too late, on a machine that has left the test waiting.
const mostTries = 4

// trial is a deployment in the middle of a workload.
type trial struct {
	*site
	load    *workload
	servers *Servers
	workers []*Process
	agents  []*Process
	tail    *Process
	missed  bool        // the fault came after the end
	after   func()      // the matches have been compared
	hurry   atomic.Bool // the agents may read as fast as they can
}

// TestFaults strikes at a random point of the input, and expects the matches of one process.
func TestFaults(t *testing.T) {
	for i, fault := range []struct {
		name    string
		servers int // 0 for one with a small store
		strike  func(*trial)
	}{
		{"worker killed", 1, (*trial).killWorker},
		{"agent killed", 1, (*trial).killAgent},
		{"worker paused", 1, (*trial).pauseWorker},
		{"only server killed", 1, (*trial).killOnlyServer},
		{"one server in three killed", 3, (*trial).killServer},
		{"server full", 0, (*trial).fillServer},
	} {
		for n := range *trials {
			load := []func(*testing.T) *workload{theft, shop}[(i+n)%2](t)
			if n%3 == 2 {
				load = drawn(t, *firstSeed+uint64(n/3))
			}
			t.Run(fmt.Sprint(fault.name, "/", n+1, "/", load.name), func(t *testing.T) {
				lab := built.Another()
				defer lab.Close()
				servers, err := lab.StartServers(fault.servers)
				check(t, err)
				for range mostTries {
					if fault.servers == 0 {
						servers.URL = smallServer(t, smallStore)
					}
					tr := begin(t, servers, load)
					fault.strike(tr)
					if tr.finish(); !tr.missed {
						return
					}
				}
				t.Fatal("the input always ended before the fault")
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
	check(t, Until(tr.balanced))
	for i := 1; i < len(tr.agents); i++ {
		tr.agents[i] = tr.startSlowAgent(i)
	}
	share := 0.02 + 0.3*rand.Float64()
	check(t, Until(func() bool { return float64(tr.tail.Out.Len()) > share*float64(len(load.want)) }))
	time.Sleep(rand.N(100 * time.Millisecond))
	return tr
}

// balanced reports whether the two workers have come to share the partitions evenly.
func (tr *trial) balanced() bool {
	for _, w := range tr.workers {
		var held, total int
		said := w.Err.String()
		if _, err := fmt.Sscanf(said[max(strings.LastIndex(said, "holds "), 0):], "holds %d of %d", &held, &total); err != nil || held < total/2 || held > (total+1)/2 {
			return false
		}
	}
	return true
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

// struck reports whether a fault came before the end.
func (tr *trial) struck() bool {
	done := float64(tr.tail.Out.Len()) / float64(len(tr.load.want))
	tr.missed = tr.missed || done >= 1
	tr.t.Logf("struck after %.0f%% of the matches", 100*done)
	return !tr.missed
}

func (tr *trial) finish() {
	tr.hurry.Store(true)
	for _, p := range tr.agents {
		check(tr.t, p.Succeed(1))
	}
	tr.exits(tr.tail, tr.load.status, "")
	tr.same(tr.tail, tr.load.want)
	for _, w := range tr.workers {
		if w.Ended() && w.ProcessState.Exited() {
			tr.t.Fatalf("a worker gave up: %s", w)
		}
	}
	if tr.Close(); tr.after != nil {
		tr.after()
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
	orphans := strings.Fields(tr.says(victim, `(?s).*holds \d+ of \d+ partitions \[(.*?)\]`))
	commits, err := tr.connect().SubscribeSync("cepgen." + tr.namespace + ".out.commit.>")
	check(tr.t, err)
	victim.Kill()
	killed := time.Now()
	if tr.missed = len(orphans) == 0; !tr.struck() {
		return
	}

	// A partition has resumed with its owner's second commit: the first is the claim, and the replay follows it.
	for counts := map[string]int{}; len(orphans) > 0; {
		m, err := commits.NextMsg(Patience)
		check(tr.t, err)
		var c struct {
			Owner    string
			Frontier struct{ Time int64 }
		}
		check(tr.t, json.Unmarshal(m.Data, &c))
		if strings.Contains(c.Owner, fmt.Sprintf("/%d/", survivor.Process.Pid)) {
			if counts[m.Subject]++; counts[m.Subject] > 1 || c.Frontier.Time == math.MaxInt64 {
				orphans = slices.DeleteFunc(orphans, func(name string) bool { return strings.HasSuffix(m.Subject, ".commit."+name) })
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
	tr.missed = killed == 0
	tr.struck()
}

func (tr *trial) pauseWorker() {
	sleeper, other := tr.workers[0], tr.workers[1]
	total := tr.says(other, `of (\d+) partitions`)
	before := other.Err.Len()
	check(tr.t, sleeper.Process.Signal(syscall.SIGSTOP))
	tr.struck()
	check(tr.t, Until(func() bool { return strings.Contains(other.Err.String()[before:], "holds "+total+" of") }))
	time.Sleep(rand.N(300 * time.Millisecond))
	before = sleeper.Err.Len()
	check(tr.t, sleeper.Process.Signal(syscall.SIGCONT))
	// It learns of the takeover from a commit that is refused, or else from the heartbeats.
	check(tr.t, Until(func() bool { return sleeper.Err.Len() > before || tr.tail.Ended() }))
	tr.after = func() { tr.t.Logf("%d of its commits were fenced", strings.Count(sleeper.Err.String(), "taken over")) }
}

func (tr *trial) killOnlyServer() {
	tr.servers.Kill(0)
	tr.struck()
	time.Sleep(time.Second)
	check(tr.t, tr.servers.Revive(0))
}

// killServer takes the leader of the matches' stream or of an agent's, and does without it until the end.
func (tr *trial) killServer() {
	role := []string{"OUT", "IN_" + strings.ReplaceAll(tr.load.agents[1], ".", "~2e")}[rand.IntN(2)]
	leader := tr.stream(role).CachedInfo().Cluster.Leader
	victim := slices.IndexFunc(strings.Split(tr.url, ","), func(url string) bool {
		conn := must(nats.Connect(url, nats.NoReconnect()))
		defer conn.Close()
		return conn.ConnectedServerName() == leader
	})
	if victim < 0 {
		victim = rand.IntN(3) // they are between leaders
	}
	tr.servers.Kill(victim)
	tr.struck()
	tr.after = func() { check(tr.t, tr.servers.Revive(victim)) }
}
