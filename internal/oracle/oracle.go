// Package oracle is a slow, plain evaluator of queries, against which tests compare generated code.
// It keeps every event, merges no threads that have taken different events, and shares nothing with
// the automata or the runtime.
package oracle

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Value is nil for null, an int64 (times and durations too, in nanoseconds), a float64, a string, a
// bool, a netip.Addr, an *Event, or a []Value.
type Value = any

// Event is one event, with a value for each field of its type.
type Event struct {
	Type   *ir.Event
	Values []Value
}

func (e *Event) get(f *ir.Field) Value { return e.Values[slices.Index(e.Type.Fields, f)] }

// Time is in nanoseconds since 1970.
func (e *Event) Time() int64 { return e.get(e.Type.Time).(int64) }

// Match is one reported match.
type Match struct {
	Query      *ir.Query
	Start, End int64
	Columns    []Value
}

// Options configures an Evaluator.
type Options struct {
	Lateness time.Duration
	Location *time.Location // nil means UTC
	Budget   int            // the units of work allowed; 0 for any number
}

// Stats counts as a generated matcher does.
type Stats struct{ Events, Late, Matches, Suppressed int64 }

var (
	// ErrLate refuses an event that is further behind than the lateness allows.
	ErrLate = errors.New("oracle: the event is late")
	// ErrBudget says that the evaluator gave up, and that its matches are incomplete.
	ErrBudget = errors.New("oracle: the work budget is spent")
)

// Evaluator runs a program's queries.
type Evaluator struct {
	Stats Stats

	options Options
	report  func(Match)
	queries []*query // as declared
	byLevel []*query

	newest, clock int64
	held          []*Event // in order of time, then arrival
	offered       []*Event // in their turns
	runsStarted   int
	work          int

	beforeEdit map[*Event]bool // nil until Edit
	extents    map[*ir.History]*ir.History
}

// New returns an evaluator that hands each match to report.
func New(p *ir.Program, o Options, report func(Match)) *Evaluator {
	o.Location = cmp.Or(o.Location, time.UTC)
	ev := &Evaluator{options: o, report: report, newest: math.MinInt64, clock: math.MinInt64}
	levels := p.Levels()
	for _, q := range p.Queries {
		ev.queries = append(ev.queries, newQuery(ev, q, levels[q]))
	}
	ev.byLevel = slices.Clone(ev.queries)
	slices.SortStableFunc(ev.byLevel, func(a, b *query) int { return cmp.Compare(a.level, b.level) })
	return ev
}

// Push takes the next event to arrive.
func (ev *Evaluator) Push(e *Event) error {
	late, needed := e.Time() < ev.clock, true
	if slices.ContainsFunc(ev.queries, func(q *query) bool { return onArrival(q.Query) }) && (late || ev.options.Lateness > 0) {
		needed = ev.arrive(e)
	}
	if late && needed {
		ev.Stats.Late++
		return ErrLate
	}
	if ev.Stats.Events++; late {
		return nil
	}
	ev.held = append(ev.held, e)
	slices.SortStableFunc(ev.held, func(a, b *Event) int { return cmp.Compare(a.Time(), b.Time()) })
	return ev.AdvanceTo(e.Time())
}

// AdvanceTo lets time pass as an event at t would.
func (ev *Evaluator) AdvanceTo(t int64) error {
	ev.newest = max(ev.newest, t)
	return ev.moveClock(ev.newest - int64(ev.options.Lateness))
}

// Flush releases the events that are held for lateness.
func (ev *Evaluator) Flush() error { return ev.moveClock(ev.newest) }

// Drain flushes, lets END happen where there is no time window, and closes every window, until that
// gives no more matches.
func (ev *Evaluator) Drain() error {
	if err := ev.Flush(); err != nil {
		return err
	}
	for reported := int64(-1); reported != ev.Stats.Matches; {
		reported = ev.Stats.Matches
		for _, q := range ev.byLevel {
			ev.deliver(q.endAtDrain(ev.clock))
		}
		ev.closeWindowsBefore(math.MaxInt64)
	}
	return ev.err()
}

func (ev *Evaluator) moveClock(to int64) error {
	ev.clock = max(ev.clock, to)
	for len(ev.held) > 0 && ev.held[0].Time() <= ev.clock {
		e := ev.held[0]
		ev.held = ev.held[1:]
		ev.closeWindowsBefore(e.Time())
		ev.offer(e)
	}
	ev.closeWindowsBefore(ev.clock)
	return ev.err()
}

// closeWindowsBefore closes windows by deadline, and those of one instant by turn.
func (ev *Evaluator) closeWindowsBefore(now int64) {
	for {
		instant, turn := now, 0
		for _, q := range ev.byLevel {
			if deadline := q.firstDeadline(); deadline < instant || deadline == instant && q.turn() < turn {
				instant, turn = deadline, q.turn()
			}
		}
		if instant == now {
			return
		}
		var results []result
		for _, q := range ev.queries {
			if q.turn() == turn {
				results = append(results, q.closeWindows(instant)...)
			}
		}
		ev.deliver(results)
	}
}

// offer gives the next event of the stream to every query.
func (ev *Evaluator) offer(e *Event) {
	for _, q := range ev.byLevel {
		ev.deliver(q.endBefore(e))
	}
	var results []result
	for _, q := range ev.queries {
		results = append(results, q.offer(e)...)
	}
	ev.offered = append(ev.offered, e)
	ev.deliver(results)
}

// deliver reports matches, and then puts each one into the stream if some query reads it.
func (ev *Evaluator) deliver(results []result) {
	for _, r := range results {
		if ev.options.Lateness == 0 || !onArrival(r.match.Query) { // or it was reported then
			ev.Stats.Matches++
			ev.report(r.match)
		}
	}
	for _, r := range results {
		if r.derived != nil {
			ev.offer(r.derived)
		}
	}
}

// spend counts work, and reports whether the budget allows it.
func (ev *Evaluator) spend(units int) bool {
	ev.work += units
	return ev.err() == nil
}

func (ev *Evaluator) err() error {
	if ev.options.Budget > 0 && ev.work > ev.options.Budget {
		return ErrBudget
	}
	return nil
}
