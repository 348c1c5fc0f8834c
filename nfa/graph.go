package nfa

// A family can be a graph if it is one MATCH ANY query whose threads differ only in the events that they
// have taken, and not in which they can take. runtime/graph.go says how it is then matched.

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// mostGraphPlaces bounds the links that each node of a graph stores.
const mostGraphPlaces = 16

// mayBeGraph reports whether a query has the shape of one. Such a query shares its runs with no other, so
// that its strategy depends on it alone: the nodes in a snapshot could not be restored as threads.
func (m *Member) mayBeGraph() bool {
	q, pattern := m.Query, m.normal.pattern
	plain := !slices.ContainsFunc(ir.Find[ir.Pattern](pattern), func(p ir.Pattern) bool {
		switch p := p.(type) {
		case *ir.Step:
			return slices.ContainsFunc(p.Conds, func(c *ir.Cond) bool { return !isPredicate(c) })
		case *ir.Seq, *ir.Or, *ir.Repeat:
			return false
		}
		return true
	})
	hasMiddle := len(ir.Find[*ir.Step](pattern)) > 2 || len(ir.Find[*ir.Repeat](pattern)) > 0
	return q.Selection == ir.MatchAny && q.Having == nil && plain && hasMiddle
}

func (f *Family) isGraph() bool {
	if !f.Members[0].mayBeGraph() || len(f.Root.Places) > mostGraphPlaces {
		return false
	}
	for _, s := range f.Steps {
		if slices.ContainsFunc(s.Updates, func(slot *Slot) bool { return !slotKinds[slot.Kind].merges }) {
			return false
		}
	}
	for _, p := range f.Root.Places {
		for _, e := range p.Edges {
			twoWays, completesAlone := p.EdgeTo(e.To) != e, p == f.Start() && e.To.Place.completes()
			if twoWays || completesAlone || e.Round != nil && p != e.To.Place {
				return false
			}
		}
	}
	return true
}

func (p *Place) completes() bool {
	return slices.ContainsFunc(p.Exits, func(exit *Exit) bool { return !exit.Now.Shut() })
}
