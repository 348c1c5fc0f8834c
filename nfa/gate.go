package nfa

// Gates are formulas over a thread's places, counters and gaps. They are simplified as they are built,
// and questions about them are answered by assuming some leaves and seeing whether a constant is left.

import "slices"

// Gate is a condition on a thread's place in the pattern, as opposed to its events.
type Gate struct {
	Op    GateOp
	Parts []*Gate
	Place *Place // of At
	Slot  *Slot  // of AtLeast and Below
	N     int
	Gap   *Gap // of Clear
}

// GateOp is the sort of a gate.
type GateOp uint8

const (
	All     GateOp = iota // with no parts, always open
	Some                  // with no parts, always shut
	Unless                // its one part is shut
	At                    // a region is at Place
	AtLeast               // a counter has reached N
	Below
	Clear // nothing has blocked Gap
	timeout
	end
)

var (
	open = &Gate{Op: All}
	shut = &Gate{Op: Some}
)

// Open reports whether g lets every thread through.
func (g *Gate) Open() bool { return g.Op == All && len(g.Parts) == 0 }

// Shut reports whether g lets none through.
func (g *Gate) Shut() bool { return g.Op == Some && len(g.Parts) == 0 }

func allOf(parts ...*Gate) *Gate  { return join(All, parts) }
func someOf(parts ...*Gate) *Gate { return join(Some, parts) }

func join(op GateOp, parts []*Gate) *Gate {
	joined := &Gate{Op: op}
	for _, part := range parts {
		switch {
		case part.Op == op:
			for _, inner := range part.Parts {
				joined.addOnce(inner)
			}
		case part.Open() || part.Shut():
			return part
		default:
			joined.addOnce(part)
		}
	}
	if len(joined.Parts) == 1 {
		return joined.Parts[0]
	}
	return joined
}

func (g *Gate) addOnce(part *Gate) {
	if !slices.ContainsFunc(g.Parts, part.Equal) {
		g.Parts = append(g.Parts, part)
	}
}

// Equal reports whether two gates are the same formula.
func (g *Gate) Equal(other *Gate) bool {
	return g.Op == other.Op && g.Place == other.Place && g.Slot == other.Slot && g.N == other.N &&
		g.Gap == other.Gap && slices.EqualFunc(g.Parts, other.Parts, (*Gate).Equal)
}

// butNot is g where other is shut.
func (g *Gate) butNot(other *Gate) *Gate {
	switch {
	case other.Open() || g.Equal(other):
		return shut
	case other.Shut():
		return g
	}
	return allOf(g, &Gate{Op: Unless, Parts: []*Gate{other}})
}

// assume simplifies g, with each leaf replaced by what known returns for it.
func (g *Gate) assume(known func(leaf *Gate) *Gate) *Gate {
	if g.Op != All && g.Op != Some && g.Op != Unless {
		return known(g)
	}
	parts := make([]*Gate, len(g.Parts))
	for i, part := range g.Parts {
		parts[i] = part.assume(known)
	}
	if g.Op == Unless {
		return open.butNot(parts[0])
	}
	return join(g.Op, parts)
}

// with fixes the leaves of some sorts.
func (g *Gate) with(value *Gate, ops ...GateOp) *Gate {
	return g.assume(func(leaf *Gate) *Gate {
		if slices.Contains(ops, leaf.Op) {
			return value
		}
		return leaf
	})
}

// withGap fixes whether one gap is clear.
func (g *Gate) withGap(gap *Gap, value *Gate) *Gate {
	return g.assume(func(leaf *Gate) *Gate {
		if leaf.Gap == gap {
			return value
		}
		return leaf
	})
}

// gaps calls visit for each gap that g asks about.
func (g *Gate) gaps(visit func(*Gap)) {
	if g.Gap != nil {
		visit(g.Gap)
	}
	for _, part := range g.Parts {
		part.gaps(visit)
	}
}

// excludes reports whether no thread can pass both gates, as far as the plain demands of g show.
func (g *Gate) excludes(other *Gate) bool {
	demands := []*Gate{g}
	if g.Op == All {
		demands = g.Parts
	}
	return other.assume(func(leaf *Gate) *Gate {
		if slices.ContainsFunc(demands, leaf.contradicts) {
			return shut
		}
		return leaf
	}).Shut()
}

func (g *Gate) contradicts(other *Gate) bool {
	switch {
	case g.Op == At && other.Op == At:
		return g.Place != other.Place && g.Place.Region == other.Place.Region
	case g.Op == Below && other.Op == AtLeast:
		return g.Slot == other.Slot && g.N <= other.N
	case g.Op == AtLeast && other.Op == Below:
		return other.contradicts(g)
	}
	return false
}
