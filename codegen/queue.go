package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// queue spells the strategy of nfa/plan/queue.go.
type queue struct {
	oneThread
	stages []*stage
	past   string // Go for the id of a run that need not be judged, nor any older one, or ""
}

func (f *queue) stage(s *nfa.Stage) *stage { return f.stages[slices.Index(f.Stages, s)] }

func (f *queue) end(unlink block, inLastStage bool) block {
	return slices.Concat(f.leaveStages(inLastStage), f.releaseLists("r.State"), unlink, f.releaseTotals())
}

func (f *queue) size() (terms []string) {
	for _, st := range f.stages {
		for _, s := range st.lists() {
			terms = append(terms, f.listLen(st.totals, s))
		}
	}
	return terms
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
			st.first = f.space.addToKey(planned, f.own(f.stageName(i)), code("uint32 // the oldest run that has come no further"))
		}
		if len(planned.Totals) > 0 {
			var fields block
			for _, s := range planned.Totals {
				fields.Add("$ $", f.slotName(s), f.slotType(s))
				if s.Count != nil {
					fields.Add("$ runtime.Suffixes", f.slotName(s.Length))
				}
			}
			st.totals = f.space.addToKey(planned, f.own("Totals"+f.stageName(i)), code("struct {\n$\n}", fields))
		}
		f.stages, end = append(f.stages, st), st.first
	}
	if f.SkipsPast {
		f.past = f.space.addToKey(f, f.own("Past"), code("uint32 // the newest run that was past a bound in HAVING"))
	}
}

// stageName is stageWords, but for a shape, whose structs must not depend on its variables' names.
func (f *queue) stageName(i int) string {
	if f.Shape != nil {
		return fmt.Sprint("Stage", i+1)
	}
	return stageWords(f.Stages[i])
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
	if f.past != "" {
		body.Add("$ = runtime.Pick($ == id, 0, $)", f.past, f.past, f.past)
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
		if a.Visit != nil {
			body.Append(f.visitStage(f.stage(a.Stage), r.Event, a.Visit))
		}
		if st := f.stage(a.Stage); a.Strict != nil {
			body.Append(expr.If(expr.Not(f.guard(r.Event, *a.Strict)), f.walk(st.first, st.end, f.drop())))
		}
		if a.Entry != nil {
			body.Append(expr.If(f.guard(r.Event, a.Entry.When), f.enterStage(f.stage(a.Stage), r.Event, a.Entry)))
		}
	}
	return body
}

func (f *queue) visitStage(st *stage, e *plan.Event, v *plan.StageVisit) block {
	s := f.site(st)
	// end ends the run, and passes over the other branches if any could still be taken.
	end := func(branches int, more bool) block {
		drop := f.drop
		if v.OldestFirst {
			drop = func() block { return f.dropOldest(true) }
		}
		if more || branches > 1 && !f.Sets {
			return append(drop(), code("continue"))
		}
		return drop()
	}
	body, left := f.tryLeaves(s, e, v.Leaves, end(v.Leaves.Edges.Len(), len(v.Watches) > 0))
	if !left {
		body.Append(f.watch(s, e, v.Watches, end(v.Watches.Len(), false)))
	}
	var stop block
	if v.While != nil {
		stop = f.breakUnless(s, v.While)
	}
	visit := f.walk(st.first, st.end, f.view(st, slices.Concat(stop, body)))
	if v.Search != nil {
		visit = f.lookUpInStage(st, e, v.Search.List, visit, f.awaits(v.Search.List, atRun, st.Place), f.find(e, v.Search), f.view(st, slices.Concat(stop, body)))
	}
	return expr.If(f.guard(e, v.When), visit)
}

func (f *queue) breakUnless(s site, gate *nfa.Gate) block {
	if gate.Op == nfa.AtLeast {
		return lines("if $ < $ {\nbreak\n}", f.slot(s.state, gate.Slot), gate.N)
	}
	return expr.If(expr.Not(f.gate(s, gate, nil)), lines("break"))
}

func (f *queue) enterStage(to *stage, e *plan.Event, entry *plan.StageEntry) block {
	judged := entry.Arrives != nil
	var body block
	oldest := to.first
	if judged && to.Loop == nil {
		oldest = "entered" + stageWords(to.Stage)
		body.Add("$ := uint32($)", oldest, to.end)
	}
	for _, shift := range entry.Shifts {
		body.Append(f.shift(f.stage(shift.From), to, shift.Gate, f.enter(to)))
	}
	if entry.Starts {
		start := f.enter(to)
		for _, st := range f.boundaries()[to.index:] {
			start.Add("$ = runtime.Pick($ == 0, id, $)", st.first, st.first, st.first)
		}
		if oldest != to.first {
			start.Add("$ = runtime.Pick($ == 0, id, $)", oldest, oldest, oldest)
		}
		body.Append(f.add(start))
	}
	body.Append(f.absorb(to))
	if judged {
		body.Append(f.judgeStage(to, e, oldest, entry))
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
	if len(from.Totals)+len(enter) == 0 {
		return moveBoundaries(from.end)
	}
	var body block
	if len(from.Totals) > 0 {
		body = f.view(from, append(f.breakUnless(f.site(from), gate), code("r.State = t")))
		for _, list := range from.lists() {
			body.Add("$.Retain($)", f.lists(list.Var.Event), f.slot("t", list))
		}
	}
	return lines("for $ != $ {\nr := $.At($)\n$\n}", from.first, from.end, f.runs, from.first, slices.Concat(body, enter, moveBoundaries("r.Next")))
}

// atPlaces runs code for the place of run r, which is the oldest of its key.
func (f *queue) atPlaces(atPlace func(site, *nfa.Place) block) block {
	var cases block
	found := false
	for _, st := range f.stages {
		body := f.view(st, atPlace(f.site(st), st.Place))
		if found = found || len(body) > 0; len(f.stages) == 1 {
			return body
		}
		cases.Add("case $:\n$", st.first, body)
	}
	if !found {
		return nil
	}
	return lines("switch id {\n$\n}", cases)
}

// table reads runs through their stage's totals, and restores them against totals of zero.
func (f *queue) table(layout jen.Code) jen.Code {
	var stages block
	for _, st := range f.stages {
		var members block
		if st.index < len(f.boundaries()) {
			members.Add("First: func(k *$) *uint32 { return &$ },", f.space.state, st.first)
		}
		if st.Loop != nil && st.Loop.Round != nil {
			members.Add("Rounds: &$,", f.slot("t", st.Loop.Round.Slot))
			if !st.Loop.Gate.Open() {
				members.Add("MostRounds: $,", st.Loop.Round.Max)
			}
		}
		if len(st.Totals) > 0 {
			members.Add("Read: func(k *$, r *$) {\n$\n},", f.space.state, f.runType, f.wholeState(st, "="))
		}
		if share := f.shareTotals(st); len(share) > 0 {
			members.Add("Share: func(k *$) {\n$\n},", f.space.state, share)
		}
		if len(members) == 0 {
			stages.Add("{Place: $},", f.placeName(st.Place))
		} else {
			stages.Add("{\nPlace: $,\n$\n},", f.placeName(st.Place), members)
		}
	}
	return code("snapshot.Queue(&$, $, []snapshot.Stage[$, $]{\n$\n})", f.runs, layout, f.stateType, f.space.state, stages)
}

// shareTotals moves what a restored run has in common with its stage into the key's totals.
func (f *queue) shareTotals(st *stage) block {
	var body block
	for _, s := range st.Totals {
		own, total := f.slot("t", s), f.slot(st.totals, s)
		switch {
		case s.Count != nil:
			body.Append(f.shareDistinct(st, s))
		case s.IsList():
			lists := f.lists(s.Var.Event)
			body.Add("if $.Len($) > $.Len($) {\n$, $ = $, $\n}", lists, own, lists, total, own, total, total, own)
			body.Append(f.assign("t", nfa.Assign{Slot: s}))
		case s.Kind == nfa.Latest:
			body.Add("if $ != $ {\n$ = $\n}", own, f.slot("none", s), total, own)
		}
	}
	return let("none", code("${}", f.stateType), body)
}
