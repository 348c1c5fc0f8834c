package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/match"
	hostsource "github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

// quietStep is how far time moves at once on quiet input. Each step costs a commit.
const quietStep = 100 * time.Millisecond

// agent is the last stage of a pipeline, and its store of checkpoints. It stamps the events and
// commits them together with its places in the inputs, so a restart neither repeats nor skips any.
//
// One process finds an event late exactly when it is too far behind the newest time of its own
// input, since it merges inputs by their next events. So an agent can decide that alone.
type agent struct {
	*deployment
	ctx      context.Context
	topology *Topology
	self     string
	rank     uint32     // its place among the agents, which is fixed if there has been an earlier version
	cut      wire.Stamp // where its version starts
	// supervised says that it runs submitted rules. It then opens the addresses of the inputs in taken, and reads inputs.
	supervised bool
	vacant     bool // it has none
	taken      []string
	inputs     []hostsource.Binding
	lateness   time.Duration
	router     *wire.Router
	members    *members // nil where there can be no other agent
	// windowDue is the earliest time at which the closing of a window could complete a match.
	windowDue func() int64
	fleeting  bool         // see checkpoint
	latest    atomic.Int64 // checkpoint.Latest, for the heartbeats
	cutOff    atomic.Bool  // from a source that will catch up

	now      checkpoint // with the events that wait in the router
	seq      uint64     // of the latest that was committed
	finished bool       // an earlier commit has drained the input
	dropped  int64      // events that turned out to be late as they were committed
	err      error
	failure  string // why it ends, for its supervisor

	reserves bool // it keeps room back on the server
	kept     reserveCheck
}

// start takes over the agent's name. An earlier process with that name fails at its next commit.
func (a *agent) start() (err error) {
	a.router, a.rank = a.newAgentRouter(), uint32(slices.Index(a.Agents, a.self))
	if err := a.awaitCut(); err != nil {
		return err
	}
	for {
		if a.now, a.seq, err = a.readCheckpoint(a.ctx, a.self); err != nil {
			return err
		}
		if a.seq == 0 {
			a.now.Rules = a.own.Number
		} else if a.now.Rules != a.own.Number {
			return errReplaced
		}
		if earliest, bound := a.earliest(int(a.rank)), a.now.boundOf(a.rank); bound.Before(&earliest) && earliest.Time != math.MinInt64 {
			a.now.Floor, a.now.Drained = runtime.Plus(earliest.Time, 1), earliest.IsLast()
		}
		a.now.Taken = slices.Compact(slices.Sorted(slices.Values(append(a.now.Taken, a.taken...))))
		a.now.Session, a.finished = uniqueName(), a.now.Drained
		a.now.Serial++
		a.now.Fleeting = a.fleeting
		a.latest.Store(a.now.Latest)
		a.seq, err = a.in(a.self).Commit(a.ctx, nil, a.name.checkpoint(a.self), a.seq, encodeRecord(&a.now))
		if _, raced := errors.AsType[*journal.Superseded](err); !raced {
			return err
		}
	}
}

// awaitCut leaves the version before, and waits until the other agents have.
func (a *agent) awaitCut() error {
	for !a.own.settled() {
		a.beat(heartbeat{Agent: a.self, Submitted: a.own.Number, Latest: math.MinInt64, Reading: true})
		m, seq, err := a.readManifest(a.ctx)
		if err != nil {
			return err
		}
		if m.find(a.own.Number) == nil {
			return errReplaced
		}
		if a.own = *m.find(a.own.Number); a.own.settled() {
			a.Versions = m.Versions
			break
		}
		awaited, err := a.settle(a.ctx, &m, seq, func(agent string) bool { return agent == a.self })
		if err != nil {
			return err
		}
		if awaited != nil && !sleep(a.ctx, changePoll) {
			return context.Cause(a.ctx)
		}
	}
	a.cut = a.own.start()
	return nil
}

// announce sends heartbeats until ctx ends.
func (a *agent) announce(ctx context.Context, reading bool) {
	for pause := time.Duration(0); sleep(ctx, pause); pause = beatEvery {
		a.beat(heartbeat{Agent: a.self, Submitted: runtime.Pick(a.supervised, a.own.Number, 0), Vacant: a.vacant, Latest: a.latest.Load(), Reading: reading || a.link.Failing(), CutOff: a.cutOff.Load(), Full: a.reserve.Short()})
	}
	a.beat(heartbeat{Agent: a.self, Latest: a.latest.Load(), Leaving: true, Failure: a.failure})
}

func (a *agent) SourceAway(away bool) { a.cutOff.Store(away) }

// errOvertaken is for an event that is in order, but comes after workers gave up waiting for it.
var errOvertaken = &match.LateError{Cause: "the workers let time go on without this agent, which was silent for too long; give them a longer --agent-timeout"}

// Push is the event path.
func (a *agent) Push(b *decode.Batch, e *decode.Entry) error {
	c := &a.now
	switch {
	case a.finished:
		a.err = fmt.Errorf("the agent %s has marked its input as finished with --drain, and can send no more events; start anew under another --namespace", a.self)
		return nil
	case !inRange(e.Time):
		return runtime.ErrTimeRange
	}
	at, needs := max(e.Time, c.Floor, c.Raised), a.topology.NeedsOrder
	var late error
	if at > e.Time && (needs == nil || needs[e.Type]) {
		if c.Late++; e.Time < c.Floor {
			late = runtime.ErrLate
		} else {
			late = errOvertaken
			c.Overtaken++
		}
		if needs == nil {
			return late
		}
		c.Unordered++
	}
	a.see(e.Time)
	c.Latest = max(c.Latest, e.Time)
	c.Input = max(c.Input, a.topology.Inputs[e.Type]) // live inputs come in any order, and stamps must not go back
	a.router.Stamp, a.router.Lag = wire.Stamp{Time: at, Arrival: c.Newest, Input: c.Input, Seq: c.Events}, at-e.Time
	c.Events++
	if c.Behind && a.beforeCut() {
		a.router.SendWhole(len(a.Groups), &a.topology.Events[e.Type], b.Pointer(e))
	} else {
		a.topology.Route(a.router, b, e)
	}
	return late
}

func (a *agent) beforeCut() bool {
	stamp := a.router.Stamp
	stamp.Agent = a.rank
	return stamp.Before(&a.cut)
}

func inRange(ns int64) bool {
	_, valid := runtime.EventTimeIn(ns, 1)
	return valid
}

func (a *agent) see(now int64) {
	if c := &a.now; now > c.Newest {
		c.Newest, c.Input = now, 0
		if now >= math.MinInt64+int64(a.lateness) {
			c.Floor = max(c.Floor, now-int64(a.lateness))
		}
	}
}

func (a *agent) AdvanceTo(t time.Time) error {
	now, valid := runtime.EventTime(t)
	if !valid {
		return runtime.ErrTimeRange
	}
	if !a.finished {
		a.see(now)
	}
	return nil
}

// NextDue lets time pass on quiet input only as far as something waits for it, since that makes
// events late: a window, its own events for their lateness, or those of other agents.
func (a *agent) NextDue(limit int64) (int64, bool) {
	awaited := runtime.Plus(a.now.Latest, int64(a.lateness))
	if a.members != nil {
		awaited = max(awaited, runtime.Plus(a.members.latestBesides(a.self), int64(a.lateness)+1))
	}
	// Workers tell only of their next window. To close one with each heartbeat would not keep up.
	if a.topology.Timed && runtime.Plus(a.windowDue(), int64(a.lateness)) <= limit {
		awaited = math.MaxInt64
	}
	if awaited <= limit {
		return awaited, awaited > a.now.Newest
	}
	return limit, limit >= runtime.Plus(a.now.Newest, int64(quietStep))
}

func (a *agent) Flush() error {
	a.now.Floor = max(a.now.Floor, a.now.Newest)
	return nil
}

func (a *agent) Drain() error {
	a.now.Drained = true
	return a.Flush()
}

func (a *agent) Forwarded() int64 { return int64(a.now.Events) }
func (a *agent) Settle() error    { return cmp.Or(a.err, a.router.Err) }

// Load and Save keep the host's checkpoints.
func (a *agent) Load(read func(*io.SectionReader) error) error {
	if a.now.Inputs == nil {
		return nil
	}
	if a.supervised {
		if err := a.now.editInputs(a.retireInputs); err != nil {
			return err
		}
	}
	return read(a.now.savedInputs())
}

// Save waits for as long as JetStream is away, and the inputs wait with it.
func (a *agent) Save(write func(io.Writer) error) error {
	var inputs bytes.Buffer
	if err := write(&inputs); err != nil {
		return err
	}
	return a.commit(inputs.Bytes())
}

func (a *agent) commit(inputs []byte) error {
	c := &a.now
	c.Inputs = inputs
	c.Serial++
	c.Sent, a.router.Sent = c.Sent+a.router.Sent, 0
	for {
		next := *c
		seq, err := a.commitAgent(a.ctx, &a.manifest, a.self, a.router, a.seq, &next, func() error {
			if !a.reserves {
				return nil
			}
			return a.admit(a.ctx, next.Bytes)
		})
		if other, raced := errors.AsType[*journal.Superseded](err); raced {
			next = newCheckpoint()
			if seq, err = other.Latest.Seq, decodeRecord(other.Latest.Data, &next); err != nil {
				return err
			}
			if next.Rules != c.Rules {
				return fmt.Errorf("the rules have changed while the agent %s seemed to be down, and what it has since taken from a pipe or the like is lost", a.self)
			} else if next.Session != c.Session {
				return fmt.Errorf("another process has taken over as the agent %s; each needs a --name of its own", a.self)
			}
		} else if err != nil {
			return err
		}
		a.seq, c.Batches, c.Bytes, c.Raised, c.Whole = seq, next.Batches, next.Bytes, next.Raised, next.Whole
		if next.Serial == c.Serial { // even if a worker has written on top of it since
			a.router.Reset()
			c.Behind = next.Behind
			a.latest.Store(c.Latest)
			a.finished = c.Drained
			return nil
		}
		a.dropOvertaken()
	}
}

// dropOvertaken takes back the waiting events that a worker's commit has made late.
func (a *agent) dropOvertaken() {
	if count := int64(a.router.DropBefore(a.now.Raised)); count > 0 {
		a.dropped += count
		a.now.Late += count
		a.now.Overtaken += count
		a.say("events before %s are late, and %d on their way were left out: %s", console.Time(a.now.Raised), count, errOvertaken.Cause)
	}
}

// commitAgent sends a batch to every partition that reads agents, and counts them in next, whose version m shows.
func (d *deployment) commitAgent(ctx context.Context, m *manifest, name string, r *wire.Router, after uint64, next *checkpoint, admit func() error) (uint64, error) {
	next.Batches++
	batches := m.seal(r, next.Batches, next.progress(), func(to partitionID) string { return d.name.events(name, to, next.Rules) })
	if next.Behind {
		next.Whole++
		batches = append(batches, journal.Batch{Subject: d.name.whole(name), Number: next.Whole, Data: r.Groups[len(m.Groups)][0].Seal(next.progress())})
		v, bound := m.find(next.Rules), next.boundOf(uint32(slices.Index(m.Agents, name)))
		next.Behind = !v.settled() || bound.Before(new(v.start()))
	}
	for _, b := range batches {
		next.Bytes += int64(len(b.Data))
	}
	seq, err := d.in(name).CommitWhen(ctx, admit, batches, d.name.checkpoint(name), after, encodeRecord(next))
	d.notify(origin{agent: name}.String())
	return seq, err
}
