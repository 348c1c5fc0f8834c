package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

func watchesOn(p *nfa.Place, e *ir.Event) []nfa.Watch {
	return slices.DeleteFunc(slices.Clone(p.Watches), func(w nfa.Watch) bool { return w.Gap.Var.Event != e })
}

// watch lets an event block the gaps that a thread is in. If that ends a run with one thread, it
// then does done.
func (f *family) watch(s site, p *nfa.Place, e *ir.Event, done block) block {
	var branches []branch
	dooms := false
	for _, w := range watchesOn(p, e) {
		test, body := f.holds(s, w.Gap.Conds)
		switch body.Append(f.tellBlock(w.Gap)); {
		case len(w.Doomed) > 0 && !f.hasSets():
			body.Append(f.drop(), done)
		case len(w.Doomed) > 0:
			body.Append(f.tell("Instead($)", jen.Lit(barred)), setOf(w.Doomed...).removeFrom(s.alive))
			dooms = true
		}
		if len(w.Doomed) < len(f.In(w.Gap.Owners)) {
			body.Append(f.mark(s, w.Gap))
		}
		b := branch{w.Gap.Filter, test, body}
		if branches = append(branches, b); f.unconditional(b) && len(w.Doomed) > 0 && !f.hasSets() {
			break
		}
	}
	body := f.dispatch(branches)
	if dooms && f.Strategy != nfa.Threads {
		body.Append(expr.If(isEmpty(s.alive), append(f.drop(), done...)))
	}
	return body
}

// block marks a gap if the event on offer qualifies for it.
func (f *family) block(s site, gap *nfa.Gap) block {
	test, comments := f.holds(s, gap.Conds)
	return expr.If(expr.And(f.passes(gap.Filter), test), slices.Concat(comments, f.tellBlock(gap), f.mark(s, gap)))
}

func (f *family) mark(s site, gap *nfa.Gap) block {
	slot := f.slot(s.state, gap.Slot)
	if gap.Slot.IsList() {
		return lines("$ = $", slot, f.appended(gap.Var.Event, slot))
	}
	return lines("$ = true", slot)
}

// blocked tests whether a gap keeps a thread from a step, or with no step, from the end.
func (f *family) blocked(s site, gap *nfa.Gap, step *nfa.Step) term {
	if !gap.Slot.IsList() {
		return expr.Atom(f.slot(s.state, gap.Slot))
	}
	inside := atThread
	inside.hand = "negated"
	base, declared, passed := lower(f.stem)+goname.Exported(gap.Var.Name)+"Blocks", "", ""
	if step != nil {
		inside.ahead = step.Var
		base, declared, passed = base+goname.Exported(step.Var.Name), ", e *"+f.names.Event(step.Var.Event), ", e"
	}
	type crossing struct {
		gap   *nfa.Gap
		ahead *ir.Var
	}
	name := f.helper(crossing{gap, inside.ahead}, base, func(name string) jen.Code {
		test, comments := f.holds(inside, gap.Deferred)
		trail := f.trail(gap.Var.Event)
		return f.methodDecl(name, "reports whether an event in the gap qualifies, now that the step after it is known.", `(t *$$) bool {
			for list := $; list != 0; list = $.Rest(list) {
				$
				if $ {
					return true
				}
			}
			return false
		}`, f.stateType, declared, f.slot("t", gap.Slot), trail, append(bindNegated(trail, "list", gap.Deferred), comments...), test.Code())
	})
	return expr.Atom("m.$($$)", name, s.pointer, passed)
}

// bindNegated names the latest event of a list, for conditions to read.
func bindNegated(trail, list string, conds []*nfa.Cond) block {
	if len(conds) == 0 {
		return nil
	}
	return lines("negated := $.Last($)\n_ = negated", trail, list)
}

// keepsLookback reports whether a leading NOT must remember its events, and not only the time of
// the latest.
func keepsLookback(gap *nfa.Gap) bool { return len(gap.Conds)+len(gap.Deferred) > 0 }

// remember notes an event for the leading NOTs of runs that are yet to start.
func (f *family) remember(e *ir.Event) block {
	var body block
	for _, gap := range f.Gaps {
		if gap.Lookback != nil && gap.Var.Event == e {
			body.Append(expr.If(f.passes(gap.Filter), f.memos[gap.Lookback].note("now")))
		}
	}
	return body
}

// lookBack fills the leading gaps of a new run r from what its key remembers.
func (f *family) lookBack() block {
	s := site{state: f.first(), hand: "negated"}
	var body block
	for _, gap := range f.Gaps {
		if gap.Lookback == nil {
			continue
		}
		memo, slot := f.memos[gap.Lookback], f.slot(s.state, gap.Slot)
		mark := lines("$ = true", slot)
		if gap.Slot.IsList() {
			mark = lines("$ = $.AppendLast($, memo.State)", slot, f.trail(gap.Var.Event), slot)
		}
		test, comments := f.holds(s, gap.Conds)
		if len(gap.Conds) > 0 {
			comments = append(bindNegated(f.trail(gap.Var.Event), "memo.State", gap.Conds), comments...)
		}
		body.Add(`for next := $.Oldest; next != 0; {
			memo := $.At(next)
			next = memo.Next
			$
			$
		}`, memo.chain, memo.runs, comments, expr.If(expr.And(memo.current("memo", "now"), test), mark))
	}
	return body
}
