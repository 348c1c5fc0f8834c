package summary

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/lane"
)

const (
	// stalledAfter is how long a live run may go without a rest before it counts as unhealthy.
	stalledAfter = 15 * time.Second
	// restPerCount keeps counting to a small share of the time. It visits every query, which for
	// thousands takes longer than matching a batch of events. Up to fewQueries are always counted.
	restPerCount, fewQueries = 20, 100
	// manyUnread is how many records an input may bring, of which none fits, before it counts as misread.
	manyUnread = 1000
)

// Status is a copy of a pipeline's figures, which other goroutines can read.
type Status struct {
	queries []string
	ledger  *Ledger
	clock   *clock.Clock

	mutex       sync.Mutex
	published   time.Time
	nextCount   time.Time
	figures     Figures
	newest      int64
	matches     []int64
	lastMatch   []time.Time
	lanes       []laneStatus
	checkpoints Checkpoints
}

type laneStatus struct {
	*lane.Lane
	allowance time.Duration
	unread    int64
}

// Checkpoints are the figures of those that were written.
type Checkpoints struct {
	Count  int64
	Latest time.Time
	Took   time.Duration
}

// NewStatus returns the status of a pipeline that is starting.
func NewStatus(queries []string, ledger *Ledger, c *clock.Clock) *Status {
	return &Status{
		queries: queries, ledger: ledger, clock: c, newest: clock.NoTime,
		matches: make([]int64, len(queries)), lastMatch: make([]time.Time, len(queries)),
	}
}

// Publish copies the figures. Only the pipeline's own goroutine may call it.
func (s *Status) Publish(checkpoints Checkpoints) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	now := time.Now()
	if s.published, s.newest, s.checkpoints = now, s.ledger.Driver.Newest, checkpoints; now.Before(s.nextCount) {
		return
	}
	s.figures, s.lanes = s.ledger.Figures(), s.lanes[:0]
	for i, n := range s.ledger.Output.ByQuery {
		if n > s.matches[i] {
			s.matches[i], s.lastMatch[i] = n, now
		}
	}
	if s.ledger.Lanes.Live {
		for _, l := range s.ledger.Lanes.Lanes {
			s.lanes = append(s.lanes, laneStatus{l, s.clock.Allowance(&l.Pace, now), l.Unread()})
		}
	}
	if len(s.queries) > fewQueries {
		s.nextCount = now.Add(restPerCount * time.Since(now))
	}
}

// Problems says why the pipeline is not healthy.
func (s *Status) Problems() (problems []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.published.IsZero() {
		return []string{"starting"}
	}
	if stalled := time.Since(s.published); s.ledger.Lanes.Live && stalled > stalledAfter {
		problems = append(problems, fmt.Sprintf("the output or a checkpoint has blocked the run for %s", stalled.Round(time.Second)))
	}
	for _, l := range s.lanes {
		if link := l.Link(); !link.Up {
			problems = append(problems, strings.TrimSuffix(l.Name+" is not connected: "+link.Cause, ": "))
		}
	}
	if s.readsNothing() {
		problems = append(problems, "no record has fitted any declaration")
	}
	return problems
}

// readsNothing reports whether much has been read, and none of it was an event.
func (s *Status) readsNothing() bool {
	var unread int64
	for _, l := range s.lanes {
		unread += l.unread
	}
	return unread >= manyUnread && s.figures.Stats.Events+s.ledger.Told.Events == 0
}
