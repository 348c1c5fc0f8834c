package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// watch lets an event block the gaps that a thread is in. If no query then wants the thread, it runs
// end, which is nil where threads are pruned afterwards.
func (f *family) watch(s site, e *plan.Event, watches plan.Dispatch[plan.Watch], end block) block {
	dooms := false
	body, _ := dispatch(f.generator, e, watches, func(w plan.Watch) (term, block) {
		test, body := f.holds(s, w.Gap.Conds)
		switch body.Append(f.tellBlock(w.Gap)); {
		case len(w.Doomed) > 0 && !f.Sets:
			body.Append(end)
		case len(w.Doomed) > 0:
			body.Append(f.tell("Instead($)", jen.Lit(barred)), setOfMembers(w.Doomed).removeFrom(s.alive))
			dooms = true
		}
		if w.Marks {
			body.Append(f.mark(s, w.Gap))
		}
		return test, body
	})
	if dooms {
		body.Append(expr.If(isEmpty(s.alive), end))
	}
	return body
}

// block marks a gap if the event on offer qualifies for it.
func (f *family) block(s site, e *plan.Event, b plan.Branch[*nfa.Gap]) block {
	gap := b.Do
	test, comments := f.holds(s, gap.Conds)
	return expr.If(expr.And(f.guard(e, b.When), test), slices.Concat(comments, f.tellBlock(gap), f.mark(s, gap)))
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
		base, declared, passed = base+goname.Exported(step.Var.Name), ", e *"+f.eventType(step.Var.Event), ", e"
	}
	type crossing struct {
		gap   *nfa.Gap
		ahead *ir.Var
	}
	name := f.helper(crossing{gap, inside.ahead}, base, func(name string) jen.Code {
		test, comments := f.holds(inside, gap.Deferred)
		lists := f.lists(gap.Var.Event)
		return f.methodDecl(name, "reports whether an event in the gap qualifies, now that the step after it is known.", `(t *$$) bool {
			for list := $; list != 0; list = $.Rest(list) {
				$
			}
			return false
		}`, f.stateType, declared, f.slot("t", gap.Slot), lists,
			let("negated", code("$.Last(list)", f.kept(gap.Var.Event)), append(comments, code("if $ {\nreturn true\n}", test.Code()))))
	})
	return expr.Atom("$($$)", name, s.pointer, passed)
}

// lookBack fills the leading gaps of a new run r from what its key remembers.
func (f *family) lookBack() block {
	s := site{state: f.strategy.first(), hand: "negated"}
	var body block
	for _, gap := range f.Lookbacks {
		memo, slot := f.memos[gap.Lookback], f.slot(s.state, gap.Slot)
		mark := lines("$ = true", slot)
		if gap.Slot.IsList() {
			mark = lines("$ = $.AppendLast($, memo.State)", slot, f.lists(gap.Var.Event), slot)
		}
		test, comments := f.holds(s, gap.Conds)
		check := append(comments, expr.If(expr.And(expr.Atom("$.Counts(memo, now)", memo.all), test), mark)...)
		if check.Mentions("negated") {
			check = declare(check, code("$.Last(memo.State)", f.kept(gap.Var.Event)), "negated")
		}
		if len(check) == len(comments) {
			continue
		}
		each := lines("for next := $.Oldest; next != 0; {\nmemo := $.At(next)\nnext = memo.Next\n$\n}", memo.chain, memo.all, check)
		if gap.Lookup != nil {
			each = lines("if $.Len > runtime.FewRuns {\n$\n} else {\n$\n}", memo.chain, f.lookUpBlocker(gap, mark), each)
		}
		body.Append(each)
	}
	return body
}

// firstEvent is the parameter by which lookBack sees a run's first event, if it looks blockers up.
func (f *family) firstEvent() (declaration, argument string) {
	for _, gap := range f.Lookbacks {
		if gap.Lookup != nil {
			return ", e *" + f.eventType(gap.First.Event), ", e"
		}
	}
	return "", ""
}
