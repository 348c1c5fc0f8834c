package nfa

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Meaning says what a family's places and slots are to one query, in terms of the query as written.
// Snapshots store these names, so they must not depend on sharing or strategy, and cannot change.
type Meaning struct {
	Places []PlaceMeaning
	Facts  []SlotMeaning
	Gaps   map[*Gap]int // the node of each
}

// PlaceMeaning names a place by its node: the nodes of a pattern count from 1, each before its parts.
type PlaceMeaning struct {
	Place *Place
	Node  int // 0 for the beginning of a lane
}

// SlotMeaning names a slot.
type SlotMeaning struct {
	Slot   *Slot
	Name   string
	Places []PlaceMeaning // of a lane
	Most   int            // of a counter: more rounds than this change nothing
}

// Meaning describes the query's part of its family.
func (m *Member) Meaning() Meaning {
	nodes := m.writtenNodes()
	meaning := Meaning{Gaps: map[*Gap]int{}}
	add := func(slot *Slot, format string, args ...any) *SlotMeaning {
		meaning.Facts = append(meaning.Facts, SlotMeaning{Slot: slot, Name: fmt.Sprintf(format, args...)})
		return &meaning.Facts[len(meaning.Facts)-1]
	}
	for _, n := range m.path {
		meaning.Places = append(meaning.Places, placesOf(m.Family.Root, n.steps, nodes)...)
		for _, c := range n.control {
			switch c.slot.Kind {
			case Counter:
				repeat := c.node.(*ir.Repeat)
				add(c.slot, "rounds %d", nodes[c.node]).Most = max(repeat.Min, repeat.Max)
			case Came:
				add(c.slot, "came %d in %d", nodes[c.step], nodes[c.node])
			default:
				add(c.slot, "operand %d", nodes[c.node]).Places = append(placesOf(c.lane, n.steps, nodes), PlaceMeaning{c.lane.Places[0], 0})
			}
		}
		for _, s := range n.steps {
			if s.Spent != nil {
				add(s.Spent, "spent %d", nodes[s.source])
			}
		}
		for _, g := range n.gaps {
			if meaning.Gaps[g] = nodes[g.source]; g.Slot != nil {
				add(g.Slot, "%s %d", map[SlotKind]string{Blocked: "blocked", Blockers: "blockers"}[g.Slot.Kind], nodes[g.source])
			}
		}
	}
	if m.Family.FirstSeen != nil {
		add(m.Family.FirstSeen, "events since the first")
	}
	for _, s := range m.Slots {
		add(s, "%s", m.slotMeaning(s))
	}
	return meaning
}

// writtenNodes numbers the family's nodes on this query's path as the query's own.
func (m *Member) writtenNodes() map[ir.Pattern]int {
	written, nodes := map[ir.Pattern]int{}, map[ir.Pattern]int{}
	for i, node := range ir.Find[ir.Pattern](m.Query.Pattern) {
		written[node] = i + 1
	}
	for i, element := range elements(m.normal.pattern) {
		own := ir.Find[ir.Pattern](element)
		for j, shared := range ir.Find[ir.Pattern](m.path[i].pattern) {
			nodes[shared] = written[m.normal.written[own[j]]]
		}
	}
	return nodes
}

// placesOf returns the places of a lane at which a thread can rest after one of some steps.
func placesOf(lane *Lane, steps []*Step, nodes map[ir.Pattern]int) []PlaceMeaning {
	var places []PlaceMeaning
	for _, s := range steps {
		p, node := s.Place, nodes[s.source]
		for p.Lane != lane && p.Lane.Parent != nil {
			p, node = p.Lane.Parent, nodes[p.Lane.Parent.and]
		}
		if place := (PlaceMeaning{p, node}); p.Lane == lane && !s.Leaf && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

func (m *Member) slotMeaning(s *Slot) string {
	own := *s
	for v, shared := range m.vars {
		if shared == s.Var {
			own.Var = v
		}
	}
	if own.Var != nil && own.Event != nil {
		return own.String() + " of " + own.Event.Name
	}
	return own.String()
}

// FieldMeaning names a field with its type, for snapshots.
func FieldMeaning(f *ir.Field) string {
	if f.Type.Kind == ir.Go { // its values are stored by their structure, and not by names
		return fmt.Sprintf("%s %s %t %s", f.Name, f.Type, f.Optional, f.Type.Go.Layout)
	}
	if f.Optional {
		return fmt.Sprintf("%s %s?", f.Name, f.Type)
	}
	return fmt.Sprintf("%s %s", f.Name, f.Type)
}
