package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
)

const (
	trimEvery = 5 * time.Second
	// An agent that is waited for is told of once it has had time to restart, and then now and again.
	tellAwaitedAfter = 3 * time.Second
	tellAwaitedEvery = time.Minute
)

// coordinator does the chores of a whole deployment, in the worker that holds the first partition. Two
// at once would do no harm.
//
// To get past a silent agent it commits in that agent's place, with a higher floor. The logs thus
// stay ordered and a replay stays exact, and the agent itself finds which of its events are late.
type coordinator struct {
	*worker
	watches *watches
}

func (w *worker) runCoordinator(ctx context.Context) error {
	co := &coordinator{worker: w, watches: newWatches(len(w.Agents), w.agentTimeout, w.topology.Timed, w.patient)}
	defer w.overview.Store(nil)
	for before, trimmed := time.Now(), time.Now(); sleep(ctx, pollInterval); {
		if err := co.observe(ctx); err != nil {
			return err
		}
		// An outage or a pause of this worker is not the agents' fault, so it counts for little.
		co.watches.pass(min(time.Since(before), 2*pollInterval))
		before = time.Now()
		co.publish()
		for i := range co.Agents {
			if err := co.release(ctx, i); err != nil {
				return err
			}
		}
		if time.Since(trimmed) >= trimEvery {
			if err := co.trim(ctx); err != nil {
				return err
			}
			trimmed = time.Now()
		}
	}
	return context.Cause(ctx)
}

func (co *coordinator) observe(ctx context.Context) error {
	for i, name := range co.Agents {
		w := &co.watches.agents[i]
		c, seq, err := co.readCheckpoint(ctx, name)
		// The partitions that still need such an agent's log find the fault, and record it.
		if _, w.lost = errors.AsType[*lostCheckpoint](err); w.lost {
			continue
		} else if err != nil {
			return err
		}
		beat, alive := co.members.agent(name)
		if w.update(c, seq, alive, beat) {
			co.say("the agent %s is back", name)
		}
	}
	return nil
}

// publish renews the overview, and says who is waited for.
func (co *coordinator) publish() {
	o := &overview{Latest: map[string]int64{}}
	for i, name := range co.Agents {
		w := &co.watches.agents[i]
		if o.Latest[name] = w.Latest; !co.watches.waitsFor(w) || w.holding < tellAwaitedAfter {
			continue
		}
		if o.Awaited = append(o.Awaited, name); time.Since(w.reminded) >= tellAwaitedEvery {
			w.reminded = time.Now()
			co.say("%s", describeAwaited(name, w.alive))
		}
	}
	co.overview.Store(o)
}

func describeAwaited(agent string, alive bool) string {
	state, remedy := "is not running", "start it"
	if alive {
		state, remedy = "cannot reach a source", "mend that"
	}
	return fmt.Sprintf("the agent %s %s, and all matching waits for it; %s, or give the workers --agent-timeout to go on without its events", agent, state, remedy)
}

// release lets the other agents' events past one that has held them back for too long.
func (co *coordinator) release(ctx context.Context, index int) error {
	w, name := &co.watches.agents[index], co.Agents[index]
	floor, due := co.watches.newFloor(index)
	if !due {
		return nil
	}
	if !w.told && !w.vacant {
		w.told = true
		co.say("the agent %s is %s, and has held back the others for %v: time goes on without it, and events that it sends from before then will be late; a longer --agent-timeout waits for them",
			name, deadOrIdle(w.alive), co.agentTimeout)
	}
	next := w.checkpoint
	if next.Raised = floor; w.seq == 0 {
		next.Rules = co.own.Number
	}
	ctx, cancel := context.WithTimeout(ctx, trimEvery) // on a full server, trimming must go on
	defer cancel()
	layout, err := co.layoutOf(ctx, next.Rules)
	if err == nil && layout != nil {
		_, err = co.commitAgent(ctx, layout, name, layout.newAgentRouter(), w.seq, &next, func() error { return nil })
	}
	if _, spoke := errors.AsType[*journal.Superseded](err); spoke || !journal.IsFinal(err) {
		return nil
	}
	return err
}

// layoutOf returns the manifest as the version of an agent sees it, or nil if that has no partitions.
func (co *coordinator) layoutOf(ctx context.Context, number int) (*manifest, error) {
	if number == co.own.Number {
		return &co.manifest, nil
	}
	m, _, err := co.readManifest(ctx)
	if v := m.find(number); v != nil && !v.withdrawn() {
		return new(m.as(v)), nil
	}
	return nil, err
}

// trim removes old matches, and the agents' batches that no snapshot needs any more. What it fails to
// remove, the next round will.
func (co *coordinator) trim(ctx context.Context) error {
	if co.keepMatches > 0 {
		_ = co.out().TrimOlder(ctx, co.name.subject("out", "matches", ">"), time.Now().Add(-co.keepMatches))
	}
	keepFrom := make([]uint64, len(co.Agents))
	for i := range keepFrom {
		keepFrom[i] = co.watches.agents[i].seq
	}
	oldestSnapshot := uint64(math.MaxUint64)
	for _, id := range co.partitions() {
		c, _, err := co.readCommit(ctx, id)
		if err != nil || c.Snapshot == nil || c.Rules != co.own.Number {
			return err
		}
		oldestSnapshot = min(oldestSnapshot, c.Snapshot.Seq)
		for i := range keepFrom {
			if co.Groups[id.group].FromAgents {
				keepFrom[i] = min(keepFrom[i], c.Snapshot.Logs[i].Seq)
			}
		}
	}
	if co.own.Inherited != nil {
		_ = co.state().Trim(ctx, co.name.lastSnapshot("*"), oldestSnapshot)
	}
	// Whole events lie among the batches of the next version. A partition reads them only once the cut is known.
	if err := co.readEnd(ctx); err != nil {
		return err
	} else if end := co.end.Load(); end != nil {
		for i := range keepFrom {
			keepFrom[i] = min(keepFrom[i], end.Logs[i].Seq)
		}
	}
	for i, name := range co.Agents {
		_ = co.in(name).Trim(ctx, "", keepFrom[i])
	}
	return nil
}
