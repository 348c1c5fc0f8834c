package cluster

import (
	"math"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/cluster/wire"
)

// DefaultAgentTimeout is how long a silent agent may hold back the others.
const DefaultAgentTimeout = 30 * time.Second

// idleGrace is how far time stays behind the others for an agent that is silent but alive, so that
// its next event is not late merely for having been on its way.
const idleGrace = 2 * time.Second

// watches decides when time goes on without an agent.
type watches struct {
	agents  []watch
	timeout time.Duration
	timed   bool // time itself can complete a match, so not only events can be held back
	patient bool // an agent that will catch up is waited for
}

func newWatches(agents int, timeout time.Duration, timed, patient bool) *watches {
	return &watches{slices.Repeat([]watch{{checkpoint: newCheckpoint()}}, agents), timeout, timed, patient}
}

type watch struct {
	checkpoint
	seq         uint64
	alive, lost bool
	cutOff      bool
	vacant      bool // it has nothing to read, so nobody waits for it
	told        bool
	reminded    time.Time // that it is waited for

	// The agent has kept the others' events before awaited waiting for so long, and has sent none.
	awaited wire.Stamp
	holding time.Duration
	recent  []floorThen // over the last idleGrace of that
}

// floorThen is the floor that would have let the others go on, after holding them for so long.
type floorThen struct {
	holding time.Duration
	floor   int64
}

// update takes the agent's latest checkpoint, and reports whether it is back from a silence that was told of.
func (w *watch) update(c checkpoint, seq uint64, alive bool, beat heartbeat) (back bool) {
	if c.Events != w.Events || c.Late != w.Late || c.Session != w.Session || alive && (beat.Reading || !w.alive || w.cutOff && !beat.CutOff) {
		back = w.told || !w.reminded.IsZero()
		w.holding, w.recent, w.told, w.reminded = 0, nil, false, time.Time{}
	}
	w.checkpoint, w.seq, w.alive, w.cutOff = c, seq, alive, alive && beat.CutOff
	w.vacant = alive && beat.Vacant && beat.Submitted == c.Rules
	return back
}

// bound is how far an agent has come by itself.
func (all *watches) bound(index int) wire.Stamp {
	bound := all.agents[index].ownBound()
	bound.Agent = uint32(index)
	return bound
}

// ahead is the furthest that any other agent has come.
func (all *watches) ahead(index int) wire.Stamp {
	ahead := wire.First
	for i := range all.agents {
		bound := all.bound(i)
		if latest := all.agents[i].Latest; !all.timed && bound.Time > latest {
			bound = wire.Stamp{Time: latest, Arrival: math.MaxInt64}
		}
		if i != index && bound.Time != math.MinInt64 && ahead.Before(&bound) {
			ahead = bound
		}
	}
	return ahead
}

// pass counts time against the agents that are behind. The count of one whose own clock runs, as on
// quiet live input, starts again each time that it comes to where the others were.
func (all *watches) pass(elapsed time.Duration) {
	for i := range all.agents {
		w, own := &all.agents[i], all.bound(i)
		if w.holding == 0 || !own.Before(&w.awaited) {
			w.awaited, w.holding, w.recent = all.ahead(i), 0, nil
		}
		if own.Before(&w.awaited) && !w.Drained {
			w.holding += elapsed
		}
	}
}

// waitsFor reports whether time may not go on without an agent. One that has never started may have files.
func (all *watches) waitsFor(w *watch) bool {
	return all.patient && (w.cutOff || !w.alive && !w.Fleeting)
}

// newFloor returns the floor to which an agent must be raised, if any. That is no further than the
// other agents can use: there is no gain in passing one that is slow, but not silent.
func (all *watches) newFloor(index int) (floor int64, due bool) {
	w := &all.agents[index]
	if w.holding == 0 || w.lost || all.waitsFor(w) {
		return 0, false
	}
	floor = all.ahead(index).Time
	for i := range all.agents {
		if other := &all.agents[i]; i != index && !other.Drained && !other.vacant && (all.waitsFor(other) || other.Floor != math.MinInt64 && other.holding < all.timeout) {
			floor = min(floor, other.progress().Bound.Time)
		}
	}
	if floor == math.MinInt64 {
		return 0, false
	}
	if floor++; w.vacant {
		return floor, floor > w.progress().Bound.Time
	}
	w.recent = append(w.recent, floorThen{w.holding, floor})
	for len(w.recent) > 1 && w.holding-w.recent[1].holding >= idleGrace {
		w.recent = w.recent[1:]
	}
	if w.alive {
		floor = w.recent[0].floor
	}
	return floor, w.holding >= all.timeout && floor > w.progress().Bound.Time
}
