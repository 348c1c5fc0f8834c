package nfa

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Region is a part of a pattern in which a thread is at one place: the whole of it, or an operand of
// an AND. Operands get regions of their own because the product of their places grows too fast.
type Region struct {
	Slot   *Slot
	Places []*Place // by ID; the first is where the region begins
	Parent *Place   // the AND that it is an operand of, or nil
	ends   []tail
}

// Place is a state: just after a step, inside an AND, or at the beginning of a region.
type Place struct {
	ID      int
	Region  *Region
	Step    *Step     // the step that leads here
	Regions []*Region // inside an AND: its operands
	Owners  Range
	Edges   []*Edge

	// Only places of the root region have these.
	Exits   []*Exit
	Watches []Watch
	Spent   []*Slot // what a copy that stays here may have stopped waiting for

	and    *ir.And
	looped bool // a repetition can enter this AND again
}

// Step takes an event.
type Step struct {
	Var    *ir.Var
	Any    bool
	Order  int // among the steps that can take one event, the lowest is preferred
	Owners Range
	Place  *Place

	Filter  *Filter
	Conds   []*Cond
	Updates []*Slot // in the order in which to update them
	Spent   *Slot   // set in a copy that no longer waits for this step
	// Leaf says that the step completes all its queries, which read its event without storing it.
	Leaf bool

	source *ir.Step
}

// Edge is one way to take a step from a place.
type Edge struct {
	From *Place
	To   *Step
	Gate *Gate
	Sets []Assign
	// Round, on an edge that starts another round, counts it.
	Round *Round
	// Opens says that the step only opens an alternative or a round, so that a copy stays behind.
	Opens bool
	// Keeps are the gaps of other AND operands, which stay open across this step.
	Keeps []Kept

	skips []*Gap
}

// Conds returns the step's conditions, less those that wait for a round of an AND that this edge
// only begins.
func (e *Edge) Conds() []*Cond {
	return slices.DeleteFunc(slices.Clone(e.To.Conds), func(c *Cond) bool {
		return slices.ContainsFunc(c.Awaits, func(flags []*Slot) bool { return slices.Contains(e.Sets, Assign{Slot: flags[0]}) })
	})
}

// Assign gives a region, a counter or a flag a value. A Place stands for its ID.
type Assign struct {
	Slot  *Slot
	Value int
	Place *Place
}

// Round is the counter of a repetition. One with no upper bound stops counting at its minimum.
type Round struct {
	Slot     *Slot
	Min, Max int
}

// Exit says when a thread at a place has reached the end of one query's pattern.
type Exit struct {
	Member *Member
	Now    *Gate // as it arrives
	Clock  *Gate // as the window closes
	End    *Gate // as the run can go no further
	GoesOn *Gate // it could still match, after failing HAVING now
}

// Start is the place of a thread that has no events yet.
func (f *Family) Start() *Place { return f.Root.Places[0] }

// Top returns the place of the root region that p is in.
func (p *Place) Top() *Place {
	for p.Region.Parent != nil {
		p = p.Region.Parent
	}
	return p
}

// AllEdges returns the edges from p and from the places inside it.
func (p *Place) AllEdges() []*Edge {
	edges := slices.Clone(p.Edges)
	for _, region := range p.Regions {
		for _, inner := range region.Places {
			edges = append(edges, inner.AllEdges()...)
		}
	}
	return edges
}

// reach is open for the threads at p.Top() that are at p.
func (p *Place) reach() *Gate {
	if p.Region.Parent == nil {
		return open
	}
	return allOf(p.Region.Parent.reach(), &Gate{Op: At, Place: p})
}

// Enabled is open for the threads at e.From.Top() that may use e.
func (e *Edge) Enabled() *Gate { return allOf(e.From.reach(), e.Gate) }

func (l *Region) addPlace(owners Range) *Place {
	p := &Place{ID: len(l.Places), Region: l, Owners: owners}
	l.Places = append(l.Places, p)
	return p
}

// addExit records how a thread gets from p to the end of m's pattern.
func (p *Place) addExit(m *Member, way *Gate) {
	exit := &Exit{Member: m, Now: way.with(shut, Clear, timeout, end), Clock: shut}
	if m.Query.Window != ir.Forever {
		exit.Clock = way.with(open, timeout, end).butNot(exit.Now)
	}
	untimed := way.with(shut, timeout)
	exit.End = untimed.with(open, end).butNot(untimed.with(shut, end))
	var ways []*Gate
	for _, e := range p.AllEdges() {
		if e.To.Owners.Has(m) {
			ways = append(ways, e.Enabled())
		}
	}
	if exit.GoesOn = someOf(ways...).with(open, Clear); !exit.Clock.Shut() || !exit.End.Shut() {
		exit.GoesOn = open
	}
	m.Timed = m.Timed || !exit.Clock.Shut()
	m.Ends = m.Ends || !exit.End.Shut()
	p.Exits = append(p.Exits, exit)
}

// findOpenings keeps Opens only where the copy that stays has something else to wait for.
func (f *Family) findOpenings() {
	for _, p := range f.Root.Places {
		edges := p.AllEdges()
		for _, e := range edges {
			e.Opens = e.Opens && !e.To.Any && f.Selection == ir.MatchNext && p != f.Start() && p.hasRival(e, edges)
			if !e.Opens {
				continue
			}
			if e.To.Spent == nil {
				e.To.Spent = f.slot(slotKey{Kind: Spent, Ordinal: slices.Index(f.Steps, e.To), Var: e.To.Var})
			}
			if !slices.Contains(p.Spent, e.To.Spent) {
				p.Spent = append(p.Spent, e.To.Spent)
			}
		}
		for _, e := range edges {
			for _, spent := range p.Spent {
				e.Sets = append(e.Sets, Assign{Slot: spent})
			}
		}
	}
}

func (p *Place) hasRival(e *Edge, edges []*Edge) bool {
	return slices.ContainsFunc(edges, func(other *Edge) bool {
		return other.To != e.To && other.To.Owners.meets(e.To.Owners) && !e.excludes(other)
	}) || slices.ContainsFunc(p.Exits, func(exit *Exit) bool {
		return e.To.Owners.Has(exit.Member) && !exit.Clock.Shut()
	})
}

// excludes reports whether no thread may use both edges.
func (e *Edge) excludes(other *Edge) bool {
	a, b := e.Enabled(), other.Enabled()
	return a.excludes(b) || b.excludes(a)
}
