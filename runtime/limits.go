package runtime

// At a limit on state the oldest run of some key ends. That key is the one which holds the most, so a
// flood pays for the room that it takes. Finding it costs nothing until half a limit is used: from then
// on each key is measured as an event adds to it, and the largest is remembered.

// evictor is an automaton, as the limits see it. Keys are the ids of their entries.
type evictor interface {
	queries() string
	// size returns the number of a key's runs, and a measure of all that they hold.
	size(key uint32) (runs, size int)
	// oldest returns the key of the oldest run, if there is one, and whether it only awaits a sweep.
	oldest(now int64) (key uint32, found, expired bool)
	// evict ends a key's oldest run.
	evict(key uint32)
}

// candidate is a key of one automaton.
type candidate struct {
	owner evictor
	key   uint32
	size  int
}

type limits struct {
	nearRuns, nearHeld int
	fewRuns            int // with no more in all, no limit on runs is near
	// largest is the key that holds the most, so that a flood pays for the room that it takes.
	largest  candidate
	reported LimitError
}

// Near reports whether the limits must be enforced, now that a key has this many runs.
func (c *Core) Near(runs uint32) bool {
	return int(runs) > c.MaxRunsPerKey || max(c.Runs, c.threads) > c.nearRuns || c.Held > c.nearHeld
}

// NearRuns is Near for an automaton that has no threads and stores no events.
func (c *Core) NearRuns(runs uint32) bool {
	return c.Runs > c.fewRuns && (int(runs) > c.MaxRunsPerKey || c.Runs > c.nearRuns)
}

// enforceLimits ends runs until every limit is met, after an event has added to what a key holds.
func (c *Core) enforceLimits(h evictor, key uint32, now int64) {
	for {
		runs, size := h.size(key)
		current := candidate{h, key, size}
		if size >= c.largest.size || c.largest.owner == h && c.largest.key == key {
			c.largest = current
		}
		limit, passed := c.passedLimit(runs)
		if !passed {
			return
		}
		oldest, found, expired := h.oldest(now)
		if found && expired {
			h.evict(oldest)
			continue
		}
		victim := current
		if runs <= c.MaxRunsPerKey {
			victim = c.chooseVictim(current)
		}
		if victim.size <= 1 {
			if !found {
				return
			}
			victim = candidate{owner: h, key: oldest}
		}
		victim.owner.evict(victim.key)
		limit.Queries = victim.owner.queries()
		c.report(limit)
	}
}

func (c *Core) chooseVictim(current candidate) candidate {
	if _, c.largest.size = c.largest.owner.size(c.largest.key); c.largest.size < current.size {
		c.largest = current
	}
	return c.largest
}

func (c *Core) passedLimit(runs int) (limit LimitError, passed bool) {
	switch {
	case runs > c.MaxRunsPerKey:
		return LimitError{What: "runs of one key", Limit: c.MaxRunsPerKey, Option: "MaxRunsPerKey"}, true
	case max(c.Runs, c.threads) > c.MaxRuns:
		return LimitError{What: "runs of a matcher", Limit: c.MaxRuns, Option: "MaxRuns"}, true
	}
	return LimitError{What: "held events", Limit: c.MaxHeld, Option: "MaxHeld"}, c.Held > c.MaxHeld
}

// EvictedThreads reports a run that was ended for having too many threads.
func (c *Core) EvictedThreads(queries string) {
	c.report(LimitError{queries, "threads of one run", c.MaxRunsPerKey, "MaxRunsPerKey"})
}

// EvictedMemo reports that a quiet time, or an event kept for a leading NOT or a history, was forgotten.
func (c *Core) EvictedMemo(queries string) {
	c.report(LimitError{queries, "held events", c.MaxHeld, "MaxHeld"})
}

func (c *Core) report(limit LimitError) {
	c.countEviction(&limit)
	if c.OnLimit == nil {
		return
	}
	returned := false
	defer c.FailUnless(&returned)
	c.reported = limit
	c.OnLimit(&c.reported)
	returned = true
}
