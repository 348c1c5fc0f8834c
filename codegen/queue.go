package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// queue spells the strategy of nfa/plan/queue.go.
type queue struct {
	oneThread
	stages []*stage
}

func (f *queue) stage(s *nfa.Stage) *stage { return f.stages[slices.Index(f.Stages, s)] }

func (f *queue) end(unlink block, inLastStage bool) block {
	return slices.Concat(f.leaveStages(inLastStage), f.releaseLists("r.State"), unlink, f.releaseTotals())
}

func (f *queue) size() (body block) {
	for _, st := range f.stages {
		for _, s := range st.lists() {
			body.Add("weight += $.Len($)", f.trail(s.Var.Event), f.slot(st.totals, s))
		}
	}
	return body
}

// stage spells one stretch of a queue: the runs from the id in first up to that in end. Where it is
// empty, the two are equal.
type stage struct {
	*nfa.Stage
	index      int
	first, end string
	totals     string
}

func (f *queue) declare() {
	end := "0"
	for i, planned := range f.Stages {
		st := &stage{Stage: planned, index: i, first: f.chain + ".Oldest", end: end}
		if i < len(f.Stages)-1 {
			st.first = f.space.addField(planned, lower(f.stem)+stageWords(planned), code("uint32 // the oldest run that has come no further"))
		}
		if len(planned.Totals) > 0 {
			var fields block
			for _, s := range planned.Totals {
				fields.Add("$ $", f.slotName(s), f.slotType(s))
			}
			st.totals = f.space.addField(planned, lower(f.stem)+"Totals"+stageWords(planned), code("struct {\n$\n}", fields))
		}
		f.stages, end = append(f.stages, st), st.first
	}
}

func stageWords(s *nfa.Stage) string {
	if s.Full {
		return placeWords(s.Place) + "Full"
	}
	return placeWords(s.Place)
}

func (s *stage) lists() []*nfa.Slot {
	return slices.DeleteFunc(slices.Clone(s.Totals), func(slot *nfa.Slot) bool { return !slot.IsList() })
}

// boundaries returns the stages whose first run the key stores apart from its chain.
func (f *queue) boundaries() []*stage { return f.stages[:len(f.stages)-1] }

// leaveStages moves the boundaries past a run that is about to end.
func (f *queue) leaveStages(inLastStage bool) block {
	var body block
	for _, st := range f.stages {
		body.Append(f.foldIfNeeded(st))
	}
	if inLastStage {
		return body // the run is in the last stage, which no boundary points into
	}
	for _, st := range f.boundaries() {
		body.Add("$ = runtime.Pick($ == id, r.Next, $)", st.first, st.first, st.first)
	}
	return body
}

func (f *queue) advance(r *plan.Reaction) (body block) {
	for _, a := range r.Advance.(*plan.QueueAdvance).Stages {
		f.foldIfNeeded(f.stage(a.Stage)) // declares its method
		if a.Visit != nil {
			body.Append(f.visitStage(f.stage(a.Stage), r.Event, a.Visit))
		}
		if a.Entry != nil {
			body.Append(expr.If(f.guard(r.Event, a.Entry.When), f.enterStage(f.stage(a.Stage), a.Entry)))
		}
	}
	return body
}

func (f *queue) visitStage(st *stage, e *plan.Event, v *plan.StageVisit) block {
	s, view := f.view(st)
	end := f.drop()
	if v.OldestFirst {
		end = f.dropOldest(true)
	}
	end.Add("continue")
	body, left := f.tryLeaves(s, e, v.Leaves, end)
	if !left {
		body.Append(f.watch(s, e, v.Watches, end))
	}
	if v.While != nil {
		body = append(expr.If(expr.Not(f.gate(s, v.While, nil)), lines("break")), body...)
	}
	if len(view) > 0 {
		body = slices.Concat(view, lines("_ = t"), body)
	}
	return expr.If(f.guard(e, v.When), f.walk(st.first, st.end, body))
}

func (f *queue) enterStage(to *stage, entry *plan.StageEntry) block {
	judged := entry.Arrives != nil
	var body block
	oldest := to.first
	if judged && to.Loop == nil {
		oldest = "entered"
		body.Add("entered := uint32($)", to.end)
	}
	for _, shift := range entry.Shifts {
		body.Append(f.shift(f.stage(shift.From), to, shift.Gate, f.enter(to)))
	}
	if entry.Starts {
		start := append(f.add(), f.enter(to)...)
		for _, st := range f.boundaries()[to.index:] {
			start.Add("$ = runtime.Pick($ == 0, id, $)", st.first, st.first, st.first)
		}
		if oldest == "entered" {
			start.Add("entered = runtime.Pick(entered == 0, id, entered)")
		}
		body.Add("{\n$\n}", start)
	}
	body.Append(f.absorb(to))
	if judged {
		body.Append(f.judgeStage(to, oldest, entry.Arrives))
	}
	if entry.Full != nil {
		body.Append(f.shift(to, f.stages[to.index+1], entry.Full, nil))
	}
	return body
}

// shift moves the runs of a stage that pass a gate to a later one. Those between are empty.
func (f *queue) shift(from, to *stage, gate *nfa.Gate, enter block) block {
	moveBoundaries := func(id string) block {
		var body block
		for _, st := range f.stages[from.index:to.index] {
			body.Add("$ = $", st.first, id)
		}
		return body
	}
	s, view := f.view(from)
	if len(view)+len(enter) == 0 {
		return moveBoundaries(from.end)
	}
	body := view
	if len(view) > 0 {
		body.Append(expr.If(expr.Not(f.gate(s, gate, nil)), lines("break")), lines("r.State = t"))
		for _, list := range from.lists() {
			body.Add("$.Retain($)", f.trail(list.Var.Event), f.slot("t", list))
		}
	}
	return lines("for $ != $ {\nr := $.At($)\n$\n}", from.first, from.end, f.runs, from.first, slices.Concat(body, enter, moveBoundaries("r.Next")))
}

func (f *queue) judgeStage(st *stage, oldest string, a *plan.Arrival) block {
	s, body := f.view(st)
	viewed := len(body) > 0
	body.Append(expr.If(expr.Not(f.gate(s, a.Exits[0].Now, nil)), lines("break")))
	body.Append(expr.If(f.arrive(s, a), append(f.drop(), code("continue"))))
	if viewed && f.Sets {
		body.Add("r.State.alive = t.alive")
	}
	return f.walk(oldest, st.end, body)
}

// atPlaces runs code for the place of run r, which is the oldest of its key.
func (f *queue) atPlaces(atPlace func(site, *nfa.Place) block) block {
	var cases block
	found := false
	for _, st := range f.stages {
		s, view := f.view(st)
		body := atPlace(s, st.Place)
		if len(body) > 0 {
			body, found = append(view, body...), true
		}
		cases.Add("case id == $:\n$", st.first, body)
	}
	if !found {
		return nil
	}
	return block{jen.Switch().Block(cases...)}
}

// describe reads runs through their stage's totals, and restores them against totals of zero.
func (f *queue) describe(p *tableParts, age block) {
	var find, read, place block
	var order []string
	for _, st := range f.stages {
		find.Add("case id == $:\nstages[r.Key] = $", st.first, st.index)
		view := append(f.foldIfNeeded(st), code("t, place = r.State, $", st.Place.ID))
		for _, s := range st.Totals {
			view.Append(f.combine("t", st.totals, s))
		}
		read.Add("case $:\n$", st.index, view)

		here := expr.Test("saved.Place == $", st.Place.ID)
		if st.Loop != nil && st.Loop.Round != nil {
			order = append(order, fmt.Sprintf("%d: %d", st.Place.ID, slices.Index(f.Saved, st.Loop.Round.Slot)))
			here = expr.And(here, f.gate(site{state: "t"}, st.Loop.Gate, nil))
		}
		body := f.shareTotals(st)
		for _, later := range f.stages[st.index : len(f.stages)-1] {
			body.Add("$ = runtime.Pick($ == 0, id, $)", later.first, later.first, later.first)
		}
		place.Add("case $:\n$", here.Code(), body)
	}
	p.variables.Add("stages := map[uint32]int{} // of each key's latest run")
	p.members.Add("Order: map[int]int{$},", strings.Join(order, ", "))
	p.each = lines(`switch {
		$
		}
		var place int
		switch stages[r.Key] {
		$
		}
		$
		visit(snapshot.Thread{Start: r.Start, Place: place, First: true})`, find, read, age)
	p.add = lines("$\n$\nswitch {\n$\n}\nr.State, _ = t, id", age, f.add(), place)
}

// shareTotals moves what a restored run has in common with its stage into the key's totals.
func (f *queue) shareTotals(st *stage) block {
	var body block
	for _, s := range st.Totals {
		own, total := f.slot("t", s), f.slot(st.totals, s)
		switch {
		case s.IsList():
			trail := f.trail(s.Var.Event)
			body.Add("if $.Len($) > $.Len($) {\n$, $ = $, $\n}", trail, own, trail, total, own, total, total, own)
			body.Append(f.assign("t", nfa.Assign{Slot: s}))
		case s.Kind == nfa.Latest:
			body.Add("if $ != $ {\n$ = $\n}", own, f.slot("none", s), total, own)
		}
	}
	return body
}
