package runtime

// Crowd remembers which key has the most runs, so that a flood pays for the room that it takes.
type Crowd struct{ Key, Len uint32 }

// Note records the length of a key's chain.
func (c *Crowd) Note(key, length uint32) {
	if length >= c.Len || key == c.Key {
		c.Key, c.Len = key, length
	}
}

// Over reports whether a limit on state is passed, now that a key's chain has this length.
func (c *Core) Over(length uint32) bool {
	return int(length) > c.MaxRunsPerKey || c.Runs > c.MaxRuns || c.Held > c.MaxHeld
}

// Evict counts and reports that the limit which Over found is ending a run of these queries.
func (c *Core) Evict(queries string, length uint32) {
	switch {
	case int(length) > c.MaxRunsPerKey:
		c.report(LimitError{queries, "runs of one key", c.MaxRunsPerKey, "MaxRunsPerKey"})
	case c.Runs > c.MaxRuns:
		c.report(LimitError{queries, "runs of a matcher", c.MaxRuns, "MaxRuns"})
	default:
		c.report(LimitError{queries, "held events", c.MaxHeld, "MaxHeld"})
	}
}

// EvictThreads counts and reports a run that ends for having too many threads.
func (c *Core) EvictThreads(queries string) {
	c.report(LimitError{queries, "threads of one run", c.MaxRunsPerKey, "MaxRunsPerKey"})
}

func (c *Core) report(limit LimitError) {
	c.Counts.Evicted++
	if c.OnLimit == nil {
		return
	}
	returned := false
	defer c.FailUnless(&returned)
	c.limit = limit
	c.OnLimit(&c.limit)
	returned = true
}
