package cluster

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
)

// DefaultAgentTimeout is how long a silent agent may hold back the others.
const DefaultAgentTimeout = 30 * time.Second

const trimEvery = 5 * time.Second

// steward does the chores of a whole deployment, in the worker that holds the first partition. Two
// at once would do no harm.
//
// To get past a silent agent it commits in that agent's place, with a higher floor. The logs thus
// stay ordered and a replay stays exact, and the agent itself finds which of its events are late.
type steward struct {
	*worker
	watches []agentWatch
	trimmed time.Time
}

type agentWatch struct {
	checkpoint
	seq     uint64
	holding time.Duration // how long it has held back another agent without a commit of its own
	told    bool
	alive   bool
}

func (w *worker) runSteward(ctx context.Context) error {
	s := &steward{worker: w, watches: make([]agentWatch, len(w.Agents)), trimmed: time.Now()}
	for before := time.Now(); sleep(ctx, pollInterval); {
		if err := s.observe(ctx); err != nil {
			return err
		}
		// An outage or a pause of this worker is not the agents' fault, so it counts for little.
		elapsed := min(time.Since(before), 2*pollInterval)
		before = time.Now()
		for i := range s.watches {
			if err := s.release(ctx, i, elapsed); err != nil {
				return err
			}
		}
		if time.Since(s.trimmed) >= trimEvery {
			if err := s.trimInputs(ctx); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

func (s *steward) observe(ctx context.Context) error {
	for i, name := range s.Agents {
		w := &s.watches[i]
		c, seq, err := s.readCheckpoint(ctx, name)
		if err != nil {
			return err
		}
		beat, alive := s.members.agent(name)
		if c.Serial != w.Serial || alive && beat.Reading {
			if w.told {
				s.say("the agent %s is back", name)
			}
			w.holding, w.told = 0, false
		}
		w.checkpoint, w.seq, w.alive = c, seq, alive
	}
	return nil
}

func (s *steward) overdue(w *agentWatch) bool { return w.holding >= s.agentTimeout }

// release lets the other agents' events past one that has held them back for too long.
func (s *steward) release(ctx context.Context, index int, elapsed time.Duration) error {
	w, name := &s.watches[index], s.Agents[index]
	own := w.progress().Bound
	own.Agent = uint32(index)
	ahead, punctual := wire.First, int64(math.MaxInt64)
	for i := range s.watches {
		other := &s.watches[i]
		bound := other.ownBound()
		if bound.Agent = uint32(i); i == index || other.Floor == math.MinInt64 {
			continue
		}
		if ahead.Before(&bound) {
			ahead = bound
		}
		if !other.Drained && !s.overdue(other) {
			punctual = min(punctual, other.progress().Bound.Time)
		}
	}
	if !own.Before(&ahead) {
		return nil
	}
	w.holding += elapsed
	floor := min(ahead.Time, punctual) + 1
	if !s.overdue(w) || floor <= own.Time {
		return nil
	}
	if !w.told {
		w.told = true
		s.say("the agent %s is %s, and has held back the others for %v: time goes on without it, and events that it sends from before then will be late",
			name, deadOrIdle(w.alive), s.agentTimeout)
	}
	return s.raise(ctx, name, w, floor)
}

func (s *steward) raise(ctx context.Context, name string, w *agentWatch, floor int64) error {
	next := w.checkpoint
	next.Raised = floor
	_, err := s.commitAgent(ctx, name, s.newRouter(readsAgents), w.seq, &next)
	if _, spoke := errors.AsType[*journal.Superseded](err); spoke {
		return nil
	}
	return err
}

// trimInputs removes the agents' batches that no snapshot needs any more.
func (s *steward) trimInputs(ctx context.Context) error {
	s.trimmed = time.Now()
	keepFrom := make([]uint64, len(s.Agents))
	for i := range keepFrom {
		keepFrom[i] = s.watches[i].seq
	}
	for _, id := range s.partitions() {
		if !s.Groups[id.group].FromAgents {
			continue
		}
		c, _, err := s.readCommit(ctx, id)
		if err != nil || c.Snapshot == nil {
			return err
		}
		for i := range keepFrom {
			keepFrom[i] = min(keepFrom[i], c.Snapshot.Cursors[i].Seq)
		}
	}
	for i, name := range s.Agents {
		_ = s.in(name).Trim(ctx, "", keepFrom[i]) // the next round tries again
	}
	return nil
}
