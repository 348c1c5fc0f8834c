package check

import (
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// checkUnordered holds MATCH UNORDERED to one step, and drops the clauses that mean nothing there.
func (q *query) checkUnordered(match *syntax.Name) {
	const hint = "let a query that needs order read this one's matches"
	switch _, oneStep := q.Pattern.(*ir.Step); {
	case !oneStep:
		q.report.Errorf(match.Pos, "MATCH UNORDERED is for a query of one step").Hintf("for events that come out of order, run with --lateness or --sort")
	case q.Suppress != ir.Never || q.SuppressUntil != nil:
		q.report.Errorf(match.Pos, "SUPPRESS needs events in order, so it does not go with MATCH UNORDERED").Hintf(hint)
	case len(q.Histories) > 0:
		q.report.Errorf(match.Pos, "HISTORY needs events in order, so it does not go with MATCH UNORDERED").Hintf(hint)
	}
	q.Window, q.EventWindow, q.Until = ir.Forever, 0, nil
}
