package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/nfa"
)

// While the runs of a stage repeat their step, an event updates the key's totals and no run.
//
// A count or a whole sum is the total plus the run's slot, which starts at minus the total.
// Subtraction would lose a float's precision and cannot undo a minimum, so those are folded: an
// unfolded run's slot covers the events from its entry to the next run's, and when one is first
// read, a pass from the newest run back turns them all into whole values and restarts the totals.

func (s *stage) folded() []*nfa.Slot {
	return slices.DeleteFunc(slices.Clone(s.Totals), func(slot *nfa.Slot) bool { return slot.InLoop() != nfa.Folded })
}

// site is where to read run r of a stage, behind view.
func (f *queue) site(st *stage) site {
	s := atRun
	if len(st.Totals) > 0 {
		s.state, s.pointer = "t", "&t"
	}
	return s
}

// view puts before body the statements that prepare its site.
func (f *queue) view(st *stage, body block) block {
	if len(st.Totals) == 0 || !body.Mentions("t") {
		return body
	}
	return append(f.wholeState(st, ":="), body...)
}

// wholeState sets t to the state of run r, with its stage's totals taken in.
func (f *queue) wholeState(st *stage, assign string) block {
	body := append(f.foldIfNeeded(st), code("t $ r.State", assign))
	for _, slot := range st.Totals {
		body.Append(f.combine("t", st.totals, slot))
		if slot.Count != nil {
			body.Append(f.viewDistinct(st, slot))
		}
	}
	return body
}

// combine adds what one state holds in a slot to another.
func (f *queue) combine(into, from string, s *nfa.Slot) block {
	target, source := f.slot(into, s), f.slot(from, s)
	switch s.Kind {
	case nfa.Running:
		return accumulators[s.Accumulator].merge(target, s.Field, source)
	case nfa.Counter:
		return lines("$ += $", target, source)
	}
	return lines("$ = $", target, source)
}

// enter prepares run r for a stage, before the totals have taken the event on offer.
func (f *queue) enter(st *stage) block {
	own := slices.DeleteFunc(slices.Clone(st.Place.Step.Updates), func(s *nfa.Slot) bool { return slices.Contains(st.Totals, s) })
	body := f.updates("r.State", own)
	for _, s := range st.Totals {
		if s.InLoop() == nfa.Subtracted {
			body.Add("$ = -$", f.slot("r.State", s), f.slot(st.totals, s))
		}
		if s.Count != nil {
			body.Add("$ = $.End", f.slot("r.State", s.Length), f.suffixes(st, s))
		}
	}
	if st.Unfolded != nil {
		body.Add("$ = true", f.slot("r.State", st.Unfolded))
	}
	return body
}

// absorb makes every run of a stage take the event on offer.
func (f *queue) absorb(st *stage) block {
	var body, occupied block
	for _, s := range st.Totals {
		total := f.slot(st.totals, s)
		switch {
		case s.Kind == nfa.Counter:
			body.Add("$++", total)
		case s.Count != nil:
			occupied.Append(f.absorbDistinct(st, s))
		case s.IsList():
			oldest := f.slot(f.runs+".At("+st.first+").State", s.Length)
			occupied.Add("$ = $.Trim($, int($+$))", total, f.lists(s.Var.Event), total, oldest, f.slot(st.totals, s.Length))
			occupied.Append(f.update(st.totals, s))
		default:
			body.Append(f.update(st.totals, s))
		}
	}
	if st.Unfolded != nil {
		occupied.Add("if r := $.At($); $ {\n$\n}", f.runs, f.newest(st), f.slot("r.State", st.Unfolded), f.updates("r.State", st.folded()))
	}
	return append(body, expr.If(expr.Test("$ != $", st.first, st.end), occupied)...)
}

// newest is the id of the newest run of a stage that has any.
func (f *queue) newest(st *stage) jen.Code {
	if st.index == 0 {
		return code("$.Newest", f.chain)
	}
	return code("runtime.Pick($ == 0, $.Newest, $.At($).Prev)", st.end, f.chain, f.runs, st.end)
}

func (f *queue) foldIfNeeded(st *stage) block {
	if st.Unfolded == nil {
		return nil
	}
	name := f.helper(st, f.own("Fold"+stageWords(st.Stage)), func(name string) jen.Code {
		var whole, partial, restart block
		for _, s := range st.folded() {
			whole.Append(f.combine("r.State", st.totals, s))
			partial.Append(f.combine("r.State", "later", s))
			restart.Add("$ = $", f.slot(st.totals, s), f.slot("none", s))
		}
		unfolded := f.slot("r.State", st.Unfolded)
		return f.methodDecl(name, "gives each repeating run its whole aggregates, and restarts the key's.", `(k *$) {
			var none $
			later := &none
			for id, last := $, false; !last; {
				r := $.At(id)
				if $ {
					$
					$, later = false, &r.State
				} else {
					$
				}
				id, last = r.Prev, id == $
			}
			$
		}`, f.space.state, f.stateType, f.newest(st), f.runs, unfolded, partial, unfolded, whole, st.first, restart)
	})
	return lines("if $ {\n$(k)\n}", f.slot("r.State", st.Unfolded), name)
}

// releaseTotals lets go of the key's own lists once it has no runs.
func (f *queue) releaseTotals() block {
	var body block
	for _, st := range f.stages {
		for _, s := range st.lists() {
			body.Append(f.assign(st.totals, nfa.Assign{Slot: s}))
			if s.Count != nil {
				body.Add("$.Release(&$)", f.distinct(s), f.suffixes(st, s))
			}
		}
	}
	return expr.If(expr.Test("$.Len == 0", f.chain), body)
}
