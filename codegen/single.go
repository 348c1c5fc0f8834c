package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// single spells the strategy of nfa/plan/single.go.
type single struct{ oneThread }

func (f single) emit() { f.emitAdd() }

func (f single) advance(r *plan.Reaction) block {
	a := r.Advance.(*plan.SingleAdvance)
	return f.advanceEach(r.Event, a.RunAdvance, f.take(r.Event, a))
}

// take offers an event to one run, and returns whether the run took it.
func (f single) take(e *plan.Event, a *plan.SingleAdvance) block {
	free, took := f.chronicleTest(), lines("return true")
	body := f.byPlaces(atRun, f.Root, a.Alike, func(p *nfa.Place) block {
		place := a.Places[p.ID]
		tried, left := f.tryLeaves(atRun, e, place.Leaves, append(f.drop(), took...))
		if !left {
			var moves block
			moves, left = f.try(atRun, e, place.Moves, func(t *plan.Try) block {
				arrived := expr.If(f.arrive(atRun, t.Arrives), f.drop())
				return slices.Concat(f.move(atRun, e, t), arrived, took)
			})
			tried.Append(moves)
		}
		switch tried = expr.If(free, tried); {
		case left && free.IsTrue(), f.Selection == ir.MatchStrict:
		case p == f.Start() && len(tried) > 0:
			tried.Append(f.drop())
		default:
			tried.Append(f.watch(atRun, e, place.Watches, append(f.drop(), code("return false"))))
		}
		return tried
	})
	if f.Selection == ir.MatchStrict {
		body.Append(f.drop())
	}
	return append(body, code("return false"))
}

func (f single) table(layout jen.Code) jen.Code {
	return code("snapshot.Single(&$, $)", f.runs, layout)
}
