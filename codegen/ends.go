package codegen

import (
	"slices"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// endsBefore returns code that lets END happen in the runs that cannot use an event.
func (f *family) endsBefore(r *plan.EndRoute) block {
	e := r.Event.Event
	uses := f.member("Uses" + goname.Exported(e.Name))
	tries := f.strategy.atPlaces(func(s site, p *nfa.Place) block {
		if p == f.Start() {
			return nil
		}
		certain := map[*nfa.Place]bool{} // after an edge that always returns, the others are dead code
		body, _ := f.try(s, r.Event, r.Uses[p.ID-1], func(edge *plan.Try) block {
			if certain[edge.From] {
				return nil
			}
			test, _ := f.usable(s, edge)
			certain[edge.From] = expr.And(f.passes(r.Event, r.Event.TestsOf(edge.To.Filter)), test).IsTrue()
			return lines("return true")
		})
		return body
	})
	f.method(uses, "reports whether a run could take an event.", "(r *$, e *$) bool {\n$\nreturn false\n}", f.runType, f.eventType(e), tries)

	closing := f.guard(r.Event, r.Until)
	if f.EventWindow > 0 {
		closing = expr.Or(closing, f.pastCount(f.strategy.first(), "+1", f.EventWindow))
	}
	free := f.chronicleTest()
	body, goesOn := lines("m.core.Turn++"), lines("continue")
	if !free.IsTrue() {
		body.Add("free := true")
		goesOn = lines("free = false\ncontinue")
	}
	test := expr.And(free, expr.Not(closing), expr.Atom("$(r, e)", uses))
	if test.IsFalse() {
		body = body[:1]
	}
	body.Append(f.walkAll(slices.Concat(expr.If(test, goesOn), f.becauseOfEvent("an event that it could not use brought END"), f.completeBy("AtEnd", "now", f.AtEnd), f.drop())), f.clearDisjoint())
	return append(f.tellOffer(e), f.space.route(f.member("EndBefore"+goname.Exported(e.Name)), &r.Route, body)...)
}

// emitDrain declares the method that lets END happen in a run as the input is drained.
func (f *family) emitDrain() string {
	name := f.member("Drain")
	f.method(name, "lets END happen in a run.", "(id uint32, r *$, at int64) {\n$\n}", f.runType,
		f.space.atKeyOfRun(slices.Concat(f.because("at", "the input was drained"), f.completeBy("AtEnd", "at", f.AtEnd), f.drop(), f.clearDisjoint())))
	return name
}
