package runtime

// Holder is an automaton, as the limits on state see it. Keys are the ids of their entries.
type Holder struct {
	Queries string
	// Weigh returns the number of a key's runs, and a measure of all that they hold.
	Weigh func(key uint32) (runs, weight int)
	// Oldest returns the key of the oldest run, if there is one, and whether it only awaits a sweep.
	Oldest func(now int64) (key uint32, found, expired bool)
	// Evict ends a key's oldest run.
	Evict func(key uint32)
}

// suspect is a key of one automaton.
type suspect struct {
	holder *Holder
	key    uint32
	weight int
}

type limits struct {
	nearRuns, nearHeld int
	fewRuns            int // with no more in all, no limit on runs is near
	// heaviest is the key that holds the most, so that a flood pays for the room that it takes.
	heaviest suspect
	reported LimitError
}

// Near reports whether Shed is due, now that a key has this many runs.
func (c *Core) Near(runs uint32) bool {
	return int(runs) > c.MaxRunsPerKey || max(c.Runs, c.threads) > c.nearRuns || c.Held > c.nearHeld
}

// NearRuns is Near for an automaton that has no threads and stores no events.
func (c *Core) NearRuns(runs uint32) bool {
	return c.Runs > c.fewRuns && (int(runs) > c.MaxRunsPerKey || c.Runs > c.nearRuns)
}

// Shed ends runs until every limit is met, after an event has added to what a key holds.
func (c *Core) Shed(h *Holder, key uint32, now int64) {
	for {
		runs, weight := h.Weigh(key)
		current := suspect{h, key, weight}
		if weight >= c.heaviest.weight || c.heaviest.holder == h && c.heaviest.key == key {
			c.heaviest = current
		}
		limit, passed := c.passedLimit(runs)
		if !passed {
			return
		}
		oldest, found, expired := h.Oldest(now)
		if found && expired {
			h.Evict(oldest)
			continue
		}
		victim := current
		if runs <= c.MaxRunsPerKey {
			victim = c.chooseVictim(current)
		}
		if victim.weight <= 1 {
			if !found {
				return
			}
			victim = suspect{holder: h, key: oldest}
		}
		victim.holder.Evict(victim.key)
		limit.Queries = victim.holder.Queries
		c.report(limit)
	}
}

func (c *Core) chooseVictim(current suspect) suspect {
	if _, c.heaviest.weight = c.heaviest.holder.Weigh(c.heaviest.key); c.heaviest.weight < current.weight {
		c.heaviest = current
	}
	return c.heaviest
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

// EvictedMemo reports that a quiet time, or an event kept for a leading NOT, was forgotten.
func (c *Core) EvictedMemo(queries string) {
	c.report(LimitError{queries, "held events", c.MaxHeld, "MaxHeld"})
}

func (c *Core) report(limit LimitError) {
	c.Counts.Evicted++
	if c.OnLimit == nil {
		return
	}
	returned := false
	defer c.FailUnless(&returned)
	c.reported = limit
	c.OnLimit(&c.reported)
	returned = true
}
