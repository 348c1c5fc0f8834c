package runtime

import "strings"

// QueryStats counts what one query has done, and what it holds now.
type QueryStats struct {
	Name       string
	Matches    int64
	Suppressed int64 // matches that SUPPRESS kept back
	Evicted    int64 // runs that a limit ended; one that queries share counts for the first of them
	Runs       int   // open now; one that queries share counts for each
}

// CountQueries starts the counts of each query.
func (c *Core) CountQueries(names []string) {
	c.ByQuery, c.queryNumbers = make([]QueryStats, len(names)), make(map[string]int32, len(names))
	for i, name := range names {
		c.ByQuery[i].Name, c.queryNumbers[name] = name, int32(i)
	}
}

func (c *Core) countMatch(query int32) {
	c.Counts.Matches++
	c.ByQuery[query].Matches++
}

// Suppress counts a match that SUPPRESS kept back.
func (c *Core) Suppress(query int32) {
	c.Counts.Suppressed++
	c.ByQuery[query].Suppressed++
}

func (c *Core) countEviction(limit *LimitError) {
	c.Counts.Evicted++
	if query, counted := c.queryNumbers[limit.FirstQuery()]; counted { // files of version 1 count no queries
		c.ByQuery[query].Evicted++
	}
}

// FirstQuery returns the name of the query whose run it was, or of the first that shared it.
func (e *LimitError) FirstQuery() string {
	first, _, _ := strings.Cut(e.Queries, " and the ")
	return first
}

// AddCounts adds the counters of another matcher of the same queries.
func (c *Core) AddCounts(other *Core) {
	c.Counts.Add(other.Counts)
	for i, q := range other.ByQuery {
		c.ByQuery[i].Add(q)
	}
}

// Add adds the figures of another matcher.
func (s *Stats) Add(other Stats) {
	s.Events += other.Events
	s.Late += other.Late
	s.Keyless += other.Keyless
	s.Matches += other.Matches
	s.Suppressed += other.Suppressed
	s.Evicted += other.Evicted
	s.Runs += other.Runs
	s.Waiting += other.Waiting
	s.Keys += other.Keys
	s.Held += other.Held
}

// Add adds the figures of the same query in another matcher.
func (s *QueryStats) Add(other QueryStats) {
	s.Matches += other.Matches
	s.Suppressed += other.Suppressed
	s.Evicted += other.Evicted
	s.Runs += other.Runs
}
