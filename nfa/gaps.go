package nfa

// A NOT guards the gap between two steps. A thread is in a gap at any place from which some way on
// crosses it. If every way on does, a negated event ends the thread at once and nothing is stored.
// Otherwise it sets a flag, which shuts the gates of just those ways, and the next step clears it. A
// condition that names the step after the gap cannot be checked yet, so then the events are listed.

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Gap is a NOT.
type Gap struct {
	Var    *ir.Var
	Owners Range
	Filter *Filter
	Conds  []*Cond // checked when the negated event arrives
	// Deferred are the conditions that name the step after the gap. With any, Slot lists the events
	// to check them on, and otherwise it says that the gap is blocked.
	Deferred []*Cond
	// Slot is nil if a blocked thread can never match, and so is ended at once.
	Slot *Slot
	// Lookback remembers the events before a run's first, for a NOT at the start.
	Lookback *Memo

	region *Region
	source *ir.Not
}

// Watch says that threads at a place are in a gap.
type Watch struct {
	Gap    *Gap
	Doomed []*Member // the queries that a blocked thread can no longer match
}

// Kept is a gap that stays open across a step of another AND operand. If the AND can start again,
// the step may be the event before that gap in the next round, and so it does reopen the gap unless
// the gap's own operand is Waiting in it.
type Kept struct {
	Gap     *Gap
	Waiting *Gate
}

func (g *Gap) deferred() bool { return slices.ContainsFunc(g.source.Conds, looksAhead) }

func looksAhead(c *ir.Cond) bool {
	ahead := false
	ir.Inspect(c.Expr, func(e ir.Expr) {
		ref, ok := e.(*ir.FieldRef)
		ahead = ahead || ok && ref.Ahead
	})
	return ahead
}

// linkGaps finds the places that are in each gap, and the edges that leave it.
func (f *Family) linkGaps() {
	for _, p := range f.Root.Places {
		edges := p.AllEdges()
		for _, gap := range p.openGaps(edges) {
			watch := Watch{Gap: gap}
			if p.Step != nil && !gap.deferred() {
				watch.Doomed = f.doomed(p, gap)
			}
			if len(watch.Doomed) < gap.Owners.Hi-gap.Owners.Lo && gap.Slot == nil {
				key := slotKey{Kind: Blocked, Ordinal: slices.Index(f.Gaps, gap), Var: gap.Var}
				if gap.deferred() {
					key.Kind = Blockers
				}
				gap.Slot = f.slot(key)
			}
			p.Watches = append(p.Watches, watch)
		}
	}
	for _, p := range f.Root.Places {
		for _, e := range p.AllEdges() {
			e.leaveGaps(p.Watches)
		}
	}
	f.openFatalGaps()
}

func (p *Place) openGaps(edges []*Edge) []*Gap {
	var gaps []*Gap
	seen := map[*Gap]bool{}
	add := func(gap *Gap) {
		if !seen[gap] {
			gaps, seen[gap] = append(gaps, gap), true
		}
	}
	for _, e := range edges {
		e.Gate.gaps(add)
		for _, gap := range e.skips {
			add(gap)
		}
	}
	for _, exit := range p.Exits {
		someOf(exit.Clock, exit.End).gaps(add)
	}
	return gaps
}

func (f *Family) doomed(p *Place, gap *Gap) []*Member {
	var ways []Range
	for _, e := range p.Edges {
		if e.To.Owners.meets(gap.Owners) && !e.Gate.withGap(gap, shut).Shut() {
			ways = append(ways, e.To.Owners)
		}
	}
	for _, exit := range p.Exits {
		if gap.Owners.Has(exit.Member) && !someOf(exit.Clock, exit.End).withGap(gap, shut).Shut() {
			ways = append(ways, Range{exit.Member.Bit, exit.Member.Bit + 1})
		}
	}
	return slices.DeleteFunc(slices.Clone(f.In(gap.Owners)), func(m *Member) bool {
		return slices.ContainsFunc(ways, func(r Range) bool { return r.Has(m) })
	})
}

// leaveGaps makes the step the event before each gap, but for those of other AND operands.
func (e *Edge) leaveGaps(watches []Watch) {
	for _, watch := range watches {
		gap := watch.Gap
		if gap.Slot == nil || !gap.Owners.meets(e.To.Owners) {
			continue
		}
		operand := otherOperand(gap.region, e.To.Place.Region)
		switch {
		case operand == nil:
			e.Sets = append(e.Sets, Assign{Slot: gap.Slot})
		case operand.Parent.looped:
			e.Keeps = append(e.Keeps, Kept{gap, operand.waitsIn(gap)})
		default:
			e.Keeps = append(e.Keeps, Kept{gap, open})
		}
	}
}

// otherOperand returns the operand that holds region, if an AND holds other in a different one.
func otherOperand(region, other *Region) *Region {
	for ; region.Parent != nil; region = region.Parent.Region {
		for o := other; o.Parent != nil; o = o.Parent.Region {
			if o.Parent == region.Parent && o != region {
				return region
			}
		}
	}
	return nil
}

// waitsIn is open when the region is at a place from which it can cross a gap.
func (l *Region) waitsIn(gap *Gap) *Gate {
	var ways []*Gate
	add := func(place *Place, gate *Gate) {
		gate.gaps(func(g *Gap) {
			if g == gap {
				ways = append(ways, place.reach())
			}
		})
	}
	for _, p := range l.Places {
		for _, e := range p.AllEdges() {
			add(e.From, e.Gate)
		}
	}
	for _, t := range l.ends {
		add(t.place, t.gate)
	}
	return someOf(ways...)
}

// openFatalGaps drops from every gate the gaps that no living thread has been blocked in.
func (f *Family) openFatalGaps() {
	simplify := func(g *Gate) *Gate {
		return g.assume(func(leaf *Gate) *Gate {
			if leaf.Op == Clear && leaf.Gap.Slot == nil {
				return open
			}
			return leaf
		})
	}
	for _, p := range f.Root.Places {
		for _, e := range p.AllEdges() {
			e.Gate = simplify(e.Gate)
		}
		for _, exit := range p.Exits {
			exit.Clock, exit.End = simplify(exit.Clock), simplify(exit.End)
		}
	}
}
