package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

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
			certain[edge.From] = len(edge.To.Filter.Predicates) == 0 && test.IsTrue()
			return lines("return true")
		})
		return body
	})
	f.method(uses, "reports whether a run could take an event.", "(r *$, e *$) bool {\n$\nreturn false\n}", f.runType, f.names.Event(e), tries)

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
	test := expr.And(free, expr.Not(closing), expr.Atom("m.$(r, e)", uses))
	if test.IsFalse() {
		body = body[:1]
	}
	body.Append(f.walkAll(slices.Concat(expr.If(test, goesOn), f.becauseOfEvent("an event that it could not use brought END"), f.completeBy("End", "now", f.AtEnd), f.drop())), f.clearDisjoint())
	return append(f.tellOffer(e), f.space.route(f.member("EndBefore"+goname.Exported(e.Name)), &r.Route, body)...)
}

// drain closes every window. An END that no window bounds happens first, and again for any runs
// that the closing windows' matches start.
func (g *generator) drain() block {
	var ends block
	done := expr.True
	for _, endless := range g.Endless {
		f := g.families[endless]
		name := f.helper(f.Family, lower(f.stem)+"EndAll", func(name string) jen.Code {
			return f.methodDecl(name, "lets END happen in every run.", `() {
				m.core.Turn++
				end := runtime.Pick($ > m.core.Clock, $, m.core.Clock)
				for id, r := $.Oldest(); r != nil; id, r = $.Oldest() {
					$
					$
				}
			}`, f.lastSeen, f.lastSeen, f.runs, f.runs, f.space.keyOfRun(),
				slices.Concat(f.because("end", "the input was drained"), f.completeBy("End", "end", f.AtEnd), f.drop(), f.clearDisjoint(), f.space.freeIfIdle()))
		})
		ends.Append(lines("m.$()", name), g.deliverPending())
		done = expr.And(done, expr.Test("$.Len == 0", f.runs))
	}
	closeAll := lines("m.closeWindows(runtime.Never)")
	if len(ends) == 0 {
		return closeAll
	}
	return lines("for done := false; !done; done = $ {\n$\n$\n}", done.Code(), ends, closeAll)
}
