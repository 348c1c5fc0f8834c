package codegen

// This file spells what runtime/unordered.go needs of an event's path.

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/nfa/plan"
)

func (g *generator) declareUnordered() {
	if !g.Unordered {
		return
	}
	var digits []byte
	for _, q := range g.Queries {
		digits = append(digits, map[bool]byte{false: '0', true: '1'}[q.Query.OnArrival()])
	}
	g.setup.Add("m.core.ReportOnArrival($)", jen.Lit(string(digits)))
}

// inOrder keeps an event that is offered out of its turn away from some statements.
func inOrder(e *plan.Event, body block) block {
	if !e.MayArrive() {
		return body
	}
	return expr.If(expr.Not(expr.Atom("m.core.Arriving")), body)
}

// atFirstSight runs some statements once for an event that may be offered twice.
func atFirstSight(e *plan.Event, body block) block {
	if !e.MayArrive() {
		return body
	}
	return expr.If(expr.Or(expr.Atom("m.core.Arriving"), expr.Not(expr.Atom("m.core.Reorders()"))), body)
}
