package plan

// The queue strategy serves families in which no run can overtake an older one. A key's runs then lie
// in stages, the oldest in the last, and all the runs of a stage take an event together: a boundary
// moves, or the key's running totals change. Only a step that ends runs visits them one by one.
//
// An event meets the stages from the last to the first, so that no run meets it twice.

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// QueueAdvance is what an event does to each stage, from the last.
type QueueAdvance struct{ Stages []StageAdvance }

// StageAdvance is what an event does to one stage. Either part may be nil.
type StageAdvance struct {
	Stage *nfa.Stage
	Visit *StageVisit
	// Strict, if set, ends the runs that are left in the stage, unless the event passes it and so is one more round.
	Strict *Guard
	Entry  *StageEntry
}

// StageVisit offers an event to each run of a stage, for the steps and gaps that end runs.
type StageVisit struct {
	When    Guard
	Leaves  *Tries
	Watches Dispatch[Watch]
	// While, if set, ends the visit at the first run that it keeps out: younger ones have had fewer rounds.
	While *nfa.Gate
	// OldestFirst says that each run that ends is the oldest of its key, which is quicker to remove.
	OldestFirst bool
	// Search, if set, finds the runs to visit, where the key has many.
	Search *Search
}

// StageEntry moves runs into a stage, starts one there, and lets them all take its step.
type StageEntry struct {
	When    Guard
	Shifts  []Shift
	Starts  bool
	Arrives *Arrival // or nil
	Judging Judging
	// Full, if set, lets through the runs that have had all their rounds, and so go on to the next stage.
	Full *nfa.Gate
}

// Shift moves on the runs of an earlier stage that pass a gate. The stages between are empty.
type Shift struct {
	From *nfa.Stage
	Gate *nfa.Gate
}

type queue struct{ *Family }

func (f queue) advance(s scope) Advance {
	a := &QueueAdvance{}
	for i, st := range slices.Backward(f.Stages) {
		a.Stages = append(a.Stages, StageAdvance{st, f.visit(s, st), f.strict(s, st), f.entry(s, st, f.Stages[:i])})
	}
	return a
}

func (f queue) visit(s scope, st *nfa.Stage) *StageVisit {
	e := s.Event
	leaves, watches := where(edgesOn(st.Place, e), isLeaf), watchesOn(st.Place, e)
	if f.Selection == ir.MatchStrict {
		watches = nil // a negated event ends the run as any other does
	}
	filters := filtersOf(leaves)
	for _, w := range watches {
		filters = append(filters, w.Gap.Filter)
	}
	if len(filters) == 0 {
		return nil
	}
	eachRun := s.behind(e.mayPass(filters)).repeated()
	v := &StageVisit{When: s.ask(e.mayPass(filters)), Leaves: f.tries(eachRun, st.Place, isLeaf), Watches: f.watchesOfWaiting(eachRun, st.Place)}
	v.Search = f.searchStage(eachRun, st, leaves, watches)
	if len(watches) == 0 {
		v.While = leaves[0].Gate
	}
	// Runs end oldest first if only their number of rounds tells them apart.
	v.OldestFirst = st == f.Stages[len(f.Stages)-1] && !f.Sets &&
		!slices.ContainsFunc(leaves, func(e *nfa.Edge) bool { return len(e.To.Conds) > 0 || !e.Gate.Open() && e.Gate.Op != nfa.AtLeast }) &&
		!slices.ContainsFunc(watches, func(w nfa.Watch) bool { return len(w.Gap.Conds) > 0 })
	return v
}

func (f queue) strict(s scope, st *nfa.Stage) *Guard {
	if f.Selection != ir.MatchStrict {
		return nil
	}
	var round Guard
	if st.Loop != nil && st.Place.Step.Var.Event == s.Input.Event {
		round = s.exactly(st.Place.Step.Filter)
	}
	return &round
}

func (f queue) entry(s scope, st *nfa.Stage, earlier []*nfa.Stage) *StageEntry {
	step := st.Place.Step
	if st.Full || step.Var.Event != s.Input.Event {
		return nil
	}
	entry := &StageEntry{When: s.exactly(step.Filter), Starts: f.Start().EdgeTo(step) != nil, Arrives: arrival(st.Place)}
	entry.Judging = f.judging(st, entry.Arrives)
	for _, from := range slices.Backward(earlier) {
		if edge := from.Place.EdgeTo(step); edge != nil {
			entry.Shifts = append(entry.Shifts, Shift{from, edge.Gate})
		}
	}
	if st.Loop != nil && !st.Loop.Gate.Open() {
		entry.Full = &nfa.Gate{Op: nfa.AtLeast, Slot: st.Loop.Round.Slot, N: st.Loop.Round.Max}
	}
	return entry
}

func (f queue) outline(e *Event) outline {
	o := outline{short: true, blind: len(f.Stages) > 1}
	o.endsRuns = f.completes(e) || f.Selection == ir.MatchStrict || f.EventWindow > 0 || f.Until != nil || len(f.Lists) > 0 && f.grows(e) ||
		slices.ContainsFunc(f.Root.Places, func(p *nfa.Place) bool { return len(watchesOn(p, e)) > 0 })
	return o
}

func (a *QueueAdvance) describe() (lines []string) {
	for _, s := range a.Stages {
		if s.Visit != nil {
			lines = append(lines, fmt.Sprintf("%s%s the runs in state %s", s.Visit.When.clause(), s.Visit.Search.verb(), s.Stage.Place))
		}
		if s.Strict != nil && !s.Strict.IsAlways() {
			lines = append(lines, fmt.Sprintf("end the runs in state %s that cannot use it", s.Stage.Place))
		}
		switch entry := s.Entry; {
		case entry == nil:
		case entry.Starts:
			lines = append(lines, fmt.Sprintf("%sstart a run in state %s", entry.When.clause(), s.Stage.Place))
		default:
			lines = append(lines, fmt.Sprintf("%smove runs together to state %s", entry.When.clause(), s.Stage.Place))
		}
	}
	return lines
}
