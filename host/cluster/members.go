package cluster

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/runtime"
)

const (
	beatEvery = 200 * time.Millisecond
	// A worker counts silence in those of its own heartbeats that have come back. So one that was
	// paused or cut off does not take the others for dead.
	beatsToSettle = 3
	beatsToDie    = 10
)

// heartbeat says that a worker or an agent is alive. It is not stored.
type heartbeat struct {
	versioned
	Worker  string `json:"worker,omitempty"`
	Holds   []int  `json:"holds,omitempty"` // places in the list of partitions
	Agent   string `json:"agent,omitempty"`
	Latest  int64  `json:"latest,omitempty"`  // of the times of the agent's events
	Reading bool   `json:"reading,omitempty"` // the agent has input at hand, and does not wait for any
	CutOff  bool   `json:"cut_off,omitempty"` // the agent has lost a source that will catch up
	Full    bool   `json:"full,omitempty"`    // it has lately found the server full
	// Due is when a window of the worker's next closes that could complete a match. Those of the first release do not say.
	Due      *int64    `json:"due,omitempty"`
	Overview *overview `json:"overview,omitempty"`
	Leaving  bool      `json:"leaving,omitempty"`
	// Submitted is the version that it runs, or 0 if it was given rule files.
	Submitted int    `json:"submitted,omitempty"`
	Vacant    bool   `json:"vacant,omitempty"`  // the agent has nothing to read under that version
	Failure   string `json:"failure,omitempty"` // why the agent is leaving
}

// overview is what the coordinator knows of all agents, those that are not running too.
type overview struct {
	Latest  map[string]int64 `json:"latest"`            // of the times of each one's events
	Awaited []string         `json:"awaited,omitempty"` // are down or cut off, and hold back the others
}

func (d *deployment) beat(h heartbeat) {
	_ = d.link.Conn.Publish(d.name.subject("live", "heartbeat"), encodeRecord(&h))
}

// members tracks who is alive.
type members struct {
	mutex   sync.Mutex
	self    string
	echoes  int
	workers map[string]member
	agents  map[string]member // those that have left too
}

type member struct {
	heartbeat
	echoes int
	heard  time.Time
}

// watchMembers listens until the connection closes. self is empty for one who is no worker.
func (d *deployment) watchMembers(self string) (*members, error) {
	m := &members{self: self, workers: map[string]member{}, agents: map[string]member{}}
	_, err := d.link.Conn.Subscribe(d.name.subject("live", "heartbeat"), func(message *nats.Msg) {
		var h heartbeat
		if decodeRecord(message.Data, &h) == nil {
			m.hear(h)
		}
	})
	return m, err
}

func (m *members) hear(h heartbeat) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if h.Worker == "" {
		m.agents[h.Agent] = member{h, m.echoes, time.Now()}
		return
	}
	if h.Worker == m.self {
		m.echoes++
		maps.DeleteFunc(m.workers, func(_ string, w member) bool { return m.echoes-w.echoes > beatsToDie })
	}
	if m.workers[h.Worker] = (member{h, m.echoes, time.Now()}); h.Leaving {
		delete(m.workers, h.Worker)
	}
}

// liveWorkers reports false until there has been time to hear them all.
func (m *members) liveWorkers() (workers []heartbeat, settled bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, name := range slices.Sorted(maps.Keys(m.workers)) {
		workers = append(workers, m.workers[name].heartbeat)
	}
	return workers, m.echoes >= beatsToSettle
}

// agent returns an agent's latest heartbeat, if that is recent.
func (m *members) agent(name string) (h heartbeat, alive bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	a, found := m.agents[name]
	return a.heartbeat, found && !a.Leaving && time.Since(a.heard) < beatsToDie*beatEvery
}

// heardWorkers is liveWorkers for one who has no heartbeats of its own to count in. The mutex must be held.
func (m *members) heardWorkers() []member {
	maps.DeleteFunc(m.workers, func(_ string, w member) bool { return m.self == "" && time.Since(w.heard) > beatsToDie*beatEvery })
	return slices.Collect(maps.Values(m.workers))
}

// due returns the earliest time that some worker's window waits for, or runtime.Never.
func (m *members) due() int64 {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	earliest := int64(runtime.Never)
	for _, w := range m.heardWorkers() {
		if w.Due == nil {
			return math.MinInt64
		}
		earliest = min(earliest, *w.Due)
	}
	return earliest
}

// awaited lists the agents that time waits for, though they are down or cut off.
func (m *members) awaited() []string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, w := range m.heardWorkers() {
		if w.Overview != nil {
			return w.Overview.Awaited
		}
	}
	return nil
}

// withRuleFiles lists the live processes that were given rule files, as all those of the first release are.
func (m *members) withRuleFiles() (processes []answer) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, p := range slices.AppendSeq(m.heardWorkers(), maps.Values(m.agents)) {
		if p.Submitted == 0 && !p.Leaving && time.Since(p.heard) < beatsToDie*beatEvery {
			processes = append(processes, answer{Process: p.Worker, Agent: p.Agent})
		}
	}
	return processes
}

// anyFull reports whether some process has lately found the server full.
func (m *members) anyFull() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	all := slices.AppendSeq(m.heardWorkers(), maps.Values(m.agents))
	return slices.ContainsFunc(all, func(p member) bool { return p.Full && time.Since(p.heard) < beatsToDie*beatEvery })
}

// latestBesides returns the latest time of other agents' events.
func (m *members) latestBesides(agent string) int64 {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	latest := int64(math.MinInt64)
	for name, a := range m.agents {
		if name != agent {
			latest = max(latest, a.Latest)
		}
	}
	for _, w := range m.heardWorkers() {
		if w.Overview == nil {
			continue
		}
		for name, time := range w.Overview.Latest {
			if name != agent {
				latest = max(latest, time)
			}
		}
	}
	return latest
}

// assign shares partitions evenly among workers, and moves as few as it can. Every worker works it
// out for itself; while they disagree, the commits keep them from doing harm.
func assign(partitions int, workers []heartbeat) (owners []string) {
	owners = make([]string, partitions)
	if len(workers) == 0 {
		return owners
	}
	workers = slices.SortedStableFunc(slices.Values(workers), func(a, b heartbeat) int { return cmp.Compare(len(b.Holds), len(a.Holds)) })
	room := make([]int, len(workers))
	for i, w := range workers {
		room[i] = (partitions + len(workers) - 1 - i) / len(workers)
		for _, p := range w.Holds {
			if p >= 0 && p < partitions && owners[p] == "" && room[i] > 0 {
				owners[p] = w.Worker
				room[i]--
			}
		}
	}
	for p := range owners {
		if owners[p] == "" {
			i := slices.IndexFunc(room, func(left int) bool { return left > 0 })
			owners[p] = workers[i].Worker
			room[i]--
		}
	}
	return owners
}
