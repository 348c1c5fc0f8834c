package nfa

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// KeySpace is one table of keys, and the families that keep their runs in it.
type KeySpace struct {
	Number   int       `shape:"-"` // from 1
	Kinds    []ir.Kind // of the key's parts; none for queries with no key
	Families []*Family
	// Sides gives the keys of each event type. There are several only where two variables of one
	// type have different keys.
	Sides map[*ir.Event][]*Side
	// OnArrival says that its queries take events as they arrive, in whatever order.
	OnArrival bool
	twoSided  bool
	alone     bool // no other query may use it
}

// Side is one way to compute an event's key.
type Side struct {
	Key       []ir.Expr  `shape:"literal"`
	Declared  bool       // some query wrote it in BY, so a null is worth counting
	Predicate *Predicate `shape:"-"` // among several sides: the event is on offer under this one's key
}

// Key returns the parts of a variable's key: those of BY, and then any that WHERE implies.
func (m *Member) Key(v *ir.Var) []ir.Expr {
	if key, isStep := m.normal.keys[v]; isStep {
		return key
	}
	return v.Key
}

func keyText(key []ir.Expr) string {
	parts := make([]string, len(key))
	for i, part := range key {
		parts[i] = ir.FormatExpr(part, nil)
	}
	return strings.Join(parts, ", ")
}

func sameSide(a, b *Side) bool { return keyText(a.Key) == keyText(b.Key) }

// side returns the side of an event type that has this key.
func (s *KeySpace) side(e *ir.Event, key []ir.Expr) *Side {
	i := slices.IndexFunc(s.Sides[e], func(side *Side) bool { return sameSide(side, &Side{Key: key}) })
	if i < 0 {
		return nil
	}
	return s.Sides[e][i]
}

func ownSpace(m *Member) *KeySpace {
	s := &KeySpace{Sides: map[*ir.Event][]*Side{}, OnArrival: m.Query.OnArrival()}
	declared := len(m.Query.Vars[0].Key) > 0
	add := func(e *ir.Event, key []ir.Expr) {
		if s.side(e, key) == nil {
			s.Sides[e] = append(s.Sides[e], &Side{Key: key, Declared: declared})
			s.twoSided = s.twoSided || len(s.Sides[e]) > 1
		}
	}
	for _, v := range m.Query.Vars {
		add(v.Event, m.normal.keys[v])
	}
	for _, t := range m.Query.Triggers() {
		if s.Sides[t.Event] == nil {
			add(t.Event, t.Key)
		}
	}
	for _, part := range m.normal.keys[m.Query.Vars[0]] {
		s.Kinds = append(s.Kinds, part.Type().Kind)
	}
	return s
}

// spaceFor finds a table that a query can share, or gives it its own.
func (a *Automaton) spaceFor(m *Member) *KeySpace {
	own := ownSpace(m)
	own.alone = a.options.alone(m.Query)
	for _, s := range a.Spaces {
		if !a.options.alone(m.Query) && !s.alone && s.accepts(own) {
			s.absorb(own)
			return s
		}
	}
	for _, e := range m.Query.Sees() {
		if sides := own.Sides[e]; len(sides) > 1 {
			for _, side := range sides {
				side.Predicate = a.Input(e).sidePredicate(side)
			}
		}
	}
	a.Spaces = append(a.Spaces, own)
	own.Number = len(a.Spaces)
	return own
}

// accepts reports whether two spaces have an event type in common, and agree on all that they do.
func (s *KeySpace) accepts(other *KeySpace) bool {
	if !slices.Equal(s.Kinds, other.Kinds) || s.twoSided != other.twoSided || s.OnArrival != other.OnArrival {
		return false
	}
	common := len(s.Kinds) == 0
	for e, sides := range other.Sides {
		if known := s.Sides[e]; known != nil || len(sides) > 1 {
			if !slices.EqualFunc(known, sides, sameSide) {
				return false
			}
			common = true
		}
	}
	return common
}

func (s *KeySpace) absorb(other *KeySpace) {
	for e, sides := range other.Sides {
		if s.Sides[e] == nil {
			s.Sides[e] = sides
		}
		for i, side := range sides {
			s.Sides[e][i].Declared = s.Sides[e][i].Declared || side.Declared
		}
	}
}
