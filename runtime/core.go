package runtime

import (
	"cmp"
	"math"
	"time"
)

// Core is the part of a matcher that does not depend on its queries.
type Core struct {
	// Clock is the time up to which events have been matched. Earlier ones are late.
	Clock int64
	state callState
	Timers
	Seed Seed
	Text Text
	Outbox

	// Counts holds the counters of Stats.
	Counts Stats
	// ByQuery holds those of each query. It is nil in files of version 1.
	ByQuery []QueryStats
	Runs    int
	Held    int // in closures; those held for lateness are in reorder

	// Turn numbers each occasion on which runs can complete together, and Visit each run in it.
	Turn, Visit uint64

	Options
	reorder heldQueue
	newest  int64
	threads int
	fetched uint32 // the sum of what has been loaded ahead, which keeps the loads
	limits
	unordered
	parts
	resumed      int64 // the clock of the snapshot that was restored
	queryNumbers map[string]int32
	shards       Shards
}

// callState is zero when an event in order can go straight to the queries.
type callState uint8

const (
	busy callState = 1 << iota
	reordering
	failed
)

// Init prepares a core for a matcher with this many timers.
func (c *Core) Init(o Options, timers int) {
	o.Reserve = max(o.Reserve, 0)
	o.Location = cmp.Or(o.Location, time.UTC)
	o.MaxRunsPerKey = limitOr(o.MaxRunsPerKey, DefaultMaxRunsPerKey)
	o.MaxRuns = limitOr(o.MaxRuns, DefaultMaxRuns)
	o.MaxHeld = limitOr(o.MaxHeld, DefaultMaxHeld)
	c.Options, c.Seed = o, newSeed()
	c.Clock, c.newest, c.resumed = math.MinInt64, math.MinInt64, math.MinInt64
	c.nearRuns, c.nearHeld = o.MaxRuns/2, o.MaxHeld/2
	c.fewRuns = min(c.nearRuns, o.MaxRunsPerKey)
	c.Timers.init(timers)
	c.Outbox.init(o.Reserve)
	c.reorder.init(int64(o.Lateness), o.Reserve)
	if o.Lateness > 0 {
		c.state = reordering
	}
}

// limitOr keeps a limit within what 32-bit ids can name.
func limitOr(limit, standard int) int {
	if limit <= 0 {
		return standard
	}
	return min(limit, math.MaxInt32-1)
}

// Direct reports whether an event can go straight to the queries: it is in order, no window closes
// before it, and no other call is under way.
func (c *Core) Direct(now int64) bool { return c.state == 0 && now >= c.Clock && now <= c.Due }

// Admit counts such an event, and moves the clock to it. Done must follow.
func (c *Core) Admit(now int64) {
	c.state, c.Clock = busy, now
	c.Counts.Events++
}

// Done ends the call that Admit began.
func (c *Core) Done() { c.state = 0 }

// Reorders reports whether events must wait for the clock.
func (c *Core) Reorders() bool { return c.state&reordering != 0 }

// Enter begins a call that may change the matcher. Leave must follow, unless it fails.
func (c *Core) Enter() error {
	switch {
	case c.state&failed != 0:
		return ErrFailed
	case c.state&busy != 0:
		return ErrBusy
	}
	c.state |= busy
	return nil
}

// InHandler reports whether a call is under way, and has not ended in a panic.
func (c *Core) InHandler() bool { return c.state&(busy|failed) == busy }

// Leave ends the call that Enter began.
func (c *Core) Leave() { c.state &^= busy }

// FailUnless marks the matcher as failed. It is deferred around users' code, which may panic.
func (c *Core) FailUnless(returned *bool) {
	if !*returned {
		c.state |= failed
	}
}

// Sweep ends the runs whose windows have closed, unless a call is under way.
func (c *Core) Sweep() {
	if c.Enter() == nil {
		for _, w := range c.windows {
			c.sweep(w)
		}
		c.Leave()
	}
}

// Stats returns the matcher's counters, after a Sweep.
func (c *Core) Stats() Stats {
	c.Sweep()
	stats := c.Counts
	stats.Runs, stats.Held = c.Runs, c.Held+c.reorder.len
	for _, count := range c.census {
		count(&stats)
	}
	if c.shards != nil {
		c.shards.Count(&stats)
	}
	return stats
}
