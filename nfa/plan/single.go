package plan

// The single-thread strategy serves families in which no event can fit two steps of one thread. A run
// is then its one thread, and an event updates each run of its key in place.

import (
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// SingleAdvance is what an event does to each run.
type SingleAdvance struct {
	RunAdvance
	Places []*SinglePlace // by ID
	Alike  [][]*nfa.Place
}

// SinglePlace is what an event does to a run at one place. The first of these that applies is all.
type SinglePlace struct {
	Leaves  *Tries // the steps that complete their queries, and are not stored
	Moves   *Tries
	Watches Dispatch[Watch]
}

type single struct{ *Family }

func (f single) advance(s scope) Advance {
	runs, happens := f.runAdvance(s)
	if !happens {
		return nil
	}
	a := &SingleAdvance{RunAdvance: runs, Alike: f.alike(s.Event)}
	for _, p := range f.Root.Places {
		a.Places = append(a.Places, &SinglePlace{f.tries(s, p, isLeaf), f.tries(s, p, isNotLeaf), f.watchesOfWaiting(s, p)})
	}
	for _, group := range a.Alike {
		if len(group) > 1 {
			a.Places[group[0].ID].Moves.standForOthers()
		}
	}
	return a
}

func (single) outline(*Event) outline { return general }

// watchesOfWaiting is watches for a thread that did not take the event, if it can outlive that.
func (f *Family) watchesOfWaiting(s scope, p *nfa.Place) Dispatch[Watch] {
	if f.Selection == ir.MatchStrict || p == f.Start() {
		return nil
	}
	return f.watches(s, p)
}

func (a *SingleAdvance) describe() []string { return a.RunAdvance.describe("run") }
