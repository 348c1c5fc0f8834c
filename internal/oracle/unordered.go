package oracle

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// onArrival reports whether a query is UNORDERED, and reads no query that needs order.
func onArrival(q *ir.Query) bool {
	read := q.Vars[0].Event.Query
	return q.Unordered && (read == nil || onArrival(read))
}

// arrive reports an event's matches by such queries at once. It says whether the event, or one of those
// matches, is of a type that some other query names.
func (ev *Evaluator) arrive(e *Event) (needed bool) {
	var results []result
	for _, q := range ev.queries {
		if onArrival(q.Query) {
			results = append(results, q.offer(e)...)
		} else {
			needed = needed || slices.Contains(q.Inputs(), e.Type)
		}
	}
	for _, r := range results {
		ev.Stats.Matches++
		ev.report(r.match)
	}
	for _, r := range results {
		needed = r.derived != nil && ev.arrive(r.derived) || needed
	}
	return needed
}
