package oracle

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// query splits the events that one query sees into a stream for each key.
type query struct {
	*ir.Query
	ev      *Evaluator
	level   int
	steps   []*ir.Step // as written
	hasEnd  bool
	byKey   map[string]*stream
	streams []*stream
}

// sighting is an event in the stream of one key, with the variables that it may fill there.
type sighting struct {
	stream *stream
	event  *Event
	vars   []*ir.Var
}

// result is a match to report.
type result struct {
	run     *run
	match   Match
	derived *Event
}

func newQuery(ev *Evaluator, q *ir.Query, level int) *query {
	return &query{
		Query: q, ev: ev, level: level, byKey: map[string]*stream{},
		steps: ir.Find[*ir.Step](q.Pattern), hasEnd: len(ir.Find[*ir.End](q.Pattern)) > 0,
	}
}

// sightings returns e once for each key under which the query sees it.
func (q *query) sightings(e *Event) []sighting {
	var found []sighting
	see := func(key []ir.Expr, vars ...*ir.Var) {
		s := q.streamOf(key, e)
		if i := slices.IndexFunc(found, func(f sighting) bool { return f.stream == s }); i >= 0 {
			found[i].vars = append(found[i].vars, vars...)
		} else if s != nil {
			found = append(found, sighting{s, e, vars})
		}
	}
	for _, v := range q.Vars {
		if v.Event == e.Type {
			see(v.Key, v)
		}
	}
	for _, t := range q.Triggers() {
		if t.Event == e.Type {
			see(t.Key)
		}
	}
	return found
}

// streamOf returns nil for a null key.
func (q *query) streamOf(key []ir.Expr, e *Event) *stream {
	name := nameOfKey(scope{ev: q.ev, hand: e}.evalAll(key))
	if name == nil {
		return nil
	}
	if q.byKey[*name] == nil {
		q.byKey[*name] = &stream{query: q}
		q.streams = append(q.streams, q.byKey[*name])
	}
	return q.byKey[*name]
}

// nameOfKey is the same text for equal keys, and nil for a null one.
func nameOfKey(parts []Value) *string {
	name := ""
	for _, value := range parts {
		if value == nil || isNaN(value) {
			return nil
		}
		if value == 0.0 {
			value = 0.0 // not -0
		}
		name += fmt.Sprintf("%q", fmt.Sprint(compared(value)))
	}
	return &name
}

func (q *query) offer(e *Event) []result {
	var results []result
	for _, next := range q.sightings(e) {
		results = append(results, next.stream.offer(next)...)
	}
	return results
}

// endBefore lets END happen for the runs that cannot use e.
func (q *query) endBefore(e *Event) []result {
	if !q.hasEnd {
		return nil
	}
	var results []result
	for _, next := range q.sightings(e) {
		results = append(results, next.stream.endBefore(next)...)
	}
	return results
}

// endAtDrain lets END happen for runs that have no window to close.
func (q *query) endAtDrain(clock int64) []result {
	if !q.hasEnd || q.Window != ir.Forever {
		return nil
	}
	for _, s := range q.streams {
		for _, seen := range s.seen {
			clock = max(clock, seen.event.Time())
		}
	}
	return gather(q.streams, func(s *stream) []result {
		return s.finish(s.runs, clock, func(x exit) bool { return x.end })
	})
}

// deadline is the last instant of a run's window.
func (q *query) deadline(r *run) int64 {
	switch {
	case q.Window == ir.Forever:
		return math.MaxInt64
	case q.Each:
		return nextBoundary(r.start, q.Window, q.ev.options.Location) - 1
	}
	return r.start + int64(q.Window)
}

func (q *query) firstDeadline() int64 {
	first := int64(math.MaxInt64)
	for _, s := range q.streams {
		for _, r := range s.runs {
			first = min(first, q.deadline(r))
		}
	}
	return first
}

// turn orders the windows that have one last instant. Those that close at a boundary come last and
// together, since their matches end at the boundary, which is in the next window.
func (q *query) turn() int {
	if q.Each {
		return math.MaxInt
	}
	return q.level
}

func (q *query) closeWindows(instant int64) []result {
	end := instant
	if q.Each {
		end++
	}
	return gather(q.streams, func(s *stream) []result {
		due := filter(s.runs, func(r *run) bool { return q.deadline(r) == instant })
		return s.finish(due, end, func(exit) bool { return true })
	})
}

// gather puts the results of several keys together, the oldest run first.
func gather(keys []*stream, resultsOf func(*stream) []result) []result {
	var results []result
	for _, key := range keys {
		results = append(results, resultsOf(key)...)
	}
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(a.run.number, b.run.number) })
	return results
}
