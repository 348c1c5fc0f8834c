package nfa

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// runContext returns the context in which a query's runs advance, which gives the same matches as its own.
//
// In `A+ ; TIMEOUT WITHIN EACH d CONTEXT DISJOINT`, all the runs of a key close together, and only the oldest
// can report: it holds every event that the others do. Under CHRONICLE those others never start, so a period
// costs one run however many events it has, and no limit on runs can cut its total short.
func runContext(q *ir.Query) ir.Context {
	parts := elements(q.Pattern)
	if !q.Each || q.Context != ir.Disjoint || q.Selection != ir.MatchNext || q.Having != nil || q.EventWindow > 0 || len(parts) != 2 {
		return q.Context
	}
	loop, repeats := parts[0].(*ir.Repeat)
	if _, times := parts[1].(*ir.Timeout); !times || !repeats || loop.Max != ir.Unbounded {
		return q.Context
	}
	if step, plain := loop.Body.(*ir.Step); !plain || step.Any || slices.ContainsFunc(step.Conds, func(c *ir.Cond) bool { return !isPredicate(c) }) {
		return q.Context
	}
	return ir.Chronicle
}
