package plan

// The threads strategy can match any pattern. A thread forks for each step that takes an event, and
// then stays behind its forks or ends. The forks are judged in order of preference, and the threads
// that no later condition can tell apart are merged.

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// ThreadsAdvance is what an event does to each thread of each run.
type ThreadsAdvance struct {
	RunAdvance
	Places []*ThreadPlace // by ID
	Alike  [][]*nfa.Place
}

// ThreadPlace is what an event does to a thread at one place.
type ThreadPlace struct {
	Forks   *Tries
	Stay    Stay
	Watches Dispatch[Watch]
	// Arrives is what a fork that this event brings here may have completed, or nil.
	Arrives *Arrival
}

// Stay says, under MATCH NEXT, what decides for which queries a thread stays behind its forks.
type Stay struct {
	// Leaves says that some step ends the wait of its queries.
	Leaves bool
	// Opened are the steps that only open an alternative or a round: a copy waits for the others.
	Opened []*nfa.Step
	// Tries says that an ANY step may undo both, since it leaves a copy as it was.
	Tries bool
}

type threads struct{ *Family }

func (f threads) advance(s scope) Advance {
	runs, happens := f.runAdvance(s)
	if !happens {
		return nil
	}
	a := &ThreadsAdvance{RunAdvance: runs, Alike: f.alike(s.Event)}
	for _, p := range f.Root.Places {
		place := &ThreadPlace{Forks: f.tries(s, p, anyEdge), Stay: f.stay(s.Event, p), Watches: f.watchesOfWaiting(s, p)}
		if p.Step == nil || p.Step.Var.Event == s.Input.Event {
			place.Arrives = arrival(p)
		}
		a.Places = append(a.Places, place)
	}
	for _, group := range a.Alike {
		if len(group) > 1 {
			a.Places[group[0].ID].Forks.standForOthers()
		}
	}
	return a
}

func (threads) outline(*Event) outline { return general }

func (f threads) stay(e *Event, p *nfa.Place) (s Stay) {
	if f.Selection != ir.MatchNext || p == f.Start() {
		return s
	}
	for _, edge := range edgesOn(p, e) {
		switch {
		case edge.To.Any:
			s.Tries = true
		case !edge.Opens:
			s.Leaves = true
		case !slices.Contains(s.Opened, edge.To):
			s.Opened = append(s.Opened, edge.To)
		}
	}
	s.Tries = s.Tries && (s.Leaves || len(s.Opened) > 0)
	return s
}

func (a *ThreadsAdvance) describe() []string { return a.RunAdvance.describe("thread") }
