package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// stage spells one stretch of a queue: the runs from the id in first up to that in end. Where it is
// empty, the two are equal.
type stage struct {
	*nfa.Stage
	index      int
	first, end string
	totals     string
}

func (f *family) declareStages() {
	end := "0"
	for i, plan := range f.Stages {
		st := &stage{Stage: plan, index: i, first: f.chain + ".Oldest", end: end}
		if i < len(f.Stages)-1 {
			st.first = f.space.addField(plan, lower(f.stem)+stageWords(plan), code("uint32 // the oldest run that has come no further"))
		}
		if len(plan.Totals) > 0 {
			var fields block
			for _, s := range plan.Totals {
				fields.Add("$ $", f.slotName(s), f.slotType(s))
			}
			st.totals = f.space.addField(plan, lower(f.stem)+"Totals"+stageWords(plan), code("struct {\n$\n}", fields))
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
func (f *family) boundaries() []*stage { return f.stages[:len(f.stages)-1] }

// leaveStages moves the boundaries past a run that is about to end.
func (f *family) leaveStages() block {
	var body block
	for _, st := range f.stages {
		body.Append(f.foldIfNeeded(st))
	}
	if f.atOldest {
		return body // the run is in the last stage, which no boundary points into
	}
	for _, st := range f.boundaries() {
		body.Add("$ = runtime.Pick($ == id, r.Next, $)", st.first, st.first, st.first)
	}
	return body
}

// advanceQueue offers an event to each place, from the last to the first, so that no run meets it twice.
func (f *family) advanceQueue(e *ir.Event) block {
	var body block
	for _, st := range slices.Backward(f.stages) {
		body.Append(f.visitStage(st, e))
		if step := st.Place.Step; !st.Full && step.Var.Event == e {
			taken := f.passes(step.Filter)
			if len(f.space.KeySpace.Families) == 1 && f.onlyFilter(e, step) {
				taken = expr.True
			}
			body.Append(expr.If(taken, f.enterStage(st)))
		}
	}
	return body
}

// onlyFilter reports whether the caller has already tested all that a step asks of an event.
func (f *family) onlyFilter(e *ir.Event, step *nfa.Step) bool {
	return len(f.Space.Sides[e]) == 1 && !slices.ContainsFunc(f.wants(e), func(filter *nfa.Filter) bool { return filter != step.Filter })
}

// visitStage offers an event to each run of a stage, for the steps and gaps that end runs.
func (f *family) visitStage(st *stage, e *ir.Event) block {
	s, view := f.view(st)
	leaves := slices.DeleteFunc(edgesOn(st.Place, e), func(edge *nfa.Edge) bool { return !edge.To.Leaf })
	watches, filters := watchesOn(st.Place, e), filtersOf(leaves)
	for _, w := range watches {
		filters = append(filters, w.Gap.Filter)
	}
	if len(filters) == 0 {
		return nil
	}
	f.atOldest = f.EndsOldestFirst(st.Stage, leaves, watches)
	defer func() { f.atOldest = false }()
	next := lines("continue")
	body, left := f.tryLeaves(s, st.Place, e, next)
	if !left {
		body.Append(f.watch(s, st.Place, e, next))
	}
	if len(watches) == 0 {
		// Younger runs have had fewer rounds.
		body = append(expr.If(expr.Not(f.gate(s, leaves[0].Gate, nil)), lines("break")), body...)
	}
	if len(view) > 0 {
		body = slices.Concat(view, lines("_ = t"), body)
	}
	wanted := f.mayPass(filters)
	if len(f.space.KeySpace.Families) == 1 && len(filters) == len(f.wants(e)) {
		wanted = expr.True
	}
	return expr.If(wanted, f.walk(st.first, st.end, body))
}

// enterStage moves runs into a stage, starts one there, and lets them all take its step.
func (f *family) enterStage(to *stage) block {
	judged := slices.ContainsFunc(to.Place.Exits, func(exit *nfa.Exit) bool { return !exit.Now.Shut() })
	var body block
	oldest := to.first
	if judged && to.Loop == nil {
		oldest = "entered"
		body.Add("entered := uint32($)", to.end)
	}
	for _, from := range slices.Backward(f.stages[:to.index]) {
		if edge := from.Place.Entry(to.Stage); edge != nil {
			body.Append(f.shift(from, to, edge.Gate, f.enter(to)))
		}
	}
	if f.Start().Entry(to.Stage) != nil {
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
		body.Append(f.judgeStage(to, oldest))
	}
	if to.Loop != nil && !to.Loop.Gate.Open() {
		full := &nfa.Gate{Op: nfa.AtLeast, Slot: to.Loop.Round.Slot, N: to.Loop.Round.Max}
		body.Append(f.shift(to, f.stages[to.index+1], full, nil))
	}
	return body
}

// shift moves the runs of a stage that pass a gate to a later one. Those between are empty.
func (f *family) shift(from, to *stage, gate *nfa.Gate, enter block) block {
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

func (f *family) judgeStage(st *stage, oldest string) block {
	s, body := f.view(st)
	viewed := len(body) > 0
	for _, exit := range st.Place.Exits {
		if !exit.Now.Shut() {
			body.Append(expr.If(expr.Not(f.gate(s, exit.Now, nil)), lines("break")))
			break
		}
	}
	body.Append(expr.If(f.arrive(s, st.Place), append(f.drop(), code("continue"))))
	if viewed && f.hasSets() {
		body.Add("r.State.alive = t.alive")
	}
	return f.walk(oldest, st.end, body)
}

// byStage runs code for the place of run r, which is the oldest of its key.
func (f *family) byStage(atPlace func(site, *nfa.Place) block) block {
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
