package nfa

// A family can be a queue if no run overtakes an older one. That holds if its resting places form a line,
// each step takes all the runs of the places just before it, whatever they hold, and each loop keeps only
// what running totals can stand for. nfa/plan/queue.go says what an event then does.

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Stage is a stretch of a key's chain whose runs are all at one place. In a queue no run overtakes
// an older one, so the stages lie in order, and moving runs on is moving a boundary.
type Stage struct {
	Place *Place
	// Loop is set while the runs repeat their step. What it updates is then kept once for the key,
	// in Totals, and a run's own slots only say how it differs.
	Loop     *Edge
	Totals   []*Slot
	Unfolded *Slot // set if some of Totals cannot be subtracted, and so are folded from the newest run back
	// Full marks the second stage of a bounded repetition, for runs that have had all its rounds.
	Full bool
}

// mostStages bounds the boundaries that each key stores and each ended run must check.
const mostStages = 8

func (f *Family) whyNoQueue() string {
	if f.Selection == ir.MatchAny || f.Context() == ir.Chronicle {
		return "runs do not all get each event"
	}
	if f.Members[0].Ends {
		return "END is judged for each run"
	}
	places := f.restingPlaces()
	switch {
	case slices.ContainsFunc(f.Root.Places, func(p *Place) bool { return p.Regions != nil }):
		return "AND lets runs overtake each other"
	case len(places) == 0 || len(places) > mostStages:
		return "the pattern is too short or too long for a queue"
	case slices.ContainsFunc(f.Gaps, func(g *Gap) bool { return g.Slot != nil }):
		return "a NOT blocks only some ways on"
	case slices.ContainsFunc(f.Start().Edges, func(e *Edge) bool { return e.To.Leaf }):
		return "one event can be a whole match"
	case slices.ContainsFunc(f.Members, func(m *Member) bool { return m.Timed }) && len(f.windowGroups()) > 1:
		return "the queries' windows report at different times"
	}
	for i, p := range places {
		if len(p.Step.Conds) > 0 {
			return fmt.Sprintf("a condition on %s reads the run", p.Step.Var.Name)
		}
		if !f.entersInOrder(p, places[:i]) || !f.loopsPlainly(p) {
			return fmt.Sprintf("runs at %s cannot move as a group", p.Step.Var.Name)
		}
	}
	return ""
}

// restingPlaces are those where a run can be between events.
func (f *Family) restingPlaces() []*Place {
	return slices.DeleteFunc(slices.Clone(f.Root.Places[1:]), func(p *Place) bool { return p.Step != nil && p.Step.Leaf })
}

// entersInOrder reports whether p's step takes runs only from the places just before it, and leaves
// none behind between those that it takes.
func (f *Family) entersInOrder(p *Place, earlier []*Place) bool {
	sources := 0
	for _, from := range f.Root.Places {
		if from != p && from.EdgeTo(p.Step) != nil {
			sources++
		}
	}
	line := append([]*Place{f.Start()}, earlier...)
	if sources > len(line) {
		return false
	}
	for i, from := range line[len(line)-sources:] {
		e := from.EdgeTo(p.Step)
		if e == nil || !e.Gate.Open() && (i > 0 || e.Gate.Op != AtLeast) || e.Round != nil {
			return false
		}
	}
	return true
}

// EdgeTo returns the first edge from p to a step, or nil.
func (p *Place) EdgeTo(s *Step) *Edge {
	i := slices.IndexFunc(p.Edges, func(e *Edge) bool { return e.To == s })
	if i < 0 {
		return nil
	}
	return p.Edges[i]
}

// loopsPlainly reports whether p has no loop, or one that running totals can stand for.
func (f *Family) loopsPlainly(p *Place) bool {
	loop := p.EdgeTo(p.Step)
	if loop == nil {
		return true
	}
	for _, e := range p.Edges {
		if e != loop && e.To == p.Step {
			return false
		}
	}
	for _, w := range p.Watches {
		if w.Gap.Var.Event == p.Step.Var.Event && !clash(demands(w.Gap.Filter, nil), demands(p.Step.Filter, nil)) {
			return false
		}
	}
	shared := slices.ContainsFunc(f.Steps, func(s *Step) bool { return s != p.Step && s.Var == p.Step.Var })
	return !shared && len(loop.Sets) == 1 && (loop.Gate.Open() || loop.Gate.Op == Below) &&
		!slices.ContainsFunc(p.Step.Updates, func(s *Slot) bool { return s.InLoop() == Impossible })
}

func (f *Family) planStages() {
	for _, p := range f.restingPlaces() {
		stage := &Stage{Place: p, Loop: p.EdgeTo(p.Step)}
		f.Stages = append(f.Stages, stage)
		if stage.Loop == nil {
			continue
		}
		f.planTotals(stage)
		if !stage.Loop.Gate.Open() {
			f.Stages = append(f.Stages, &Stage{Place: p, Full: true})
		}
	}
}

func (f *Family) planTotals(stage *Stage) {
	step := stage.Place.Step
	if round := stage.Loop.Round; round != nil {
		stage.Totals = append(stage.Totals, round.Slot)
	}
	for _, s := range step.Updates {
		switch {
		case s.InLoop() == OnEntry:
			continue
		case s.InLoop() == Folded:
			stage.Unfolded = f.slot(slotKey{Kind: Unfolded, Var: step.Var})
		case s.Kind == Distinct:
			s.Length = f.slot(slotKey{Kind: Suffix, Var: s.Var, Field: s.Field})
			s.Count = f.slot(slotKey{Kind: Values, Var: s.Var, Field: s.Field})
		case s.IsList():
			if s.Length = f.slot(slotKey{Kind: Running, Accumulator: ir.Tally, Var: s.Var}); !slices.Contains(step.Updates, s.Length) {
				stage.Totals = append(stage.Totals, s.Length)
			}
		}
		stage.Totals = append(stage.Totals, s)
	}
}
