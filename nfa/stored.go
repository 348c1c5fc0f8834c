package nfa

import (
	"fmt"
	"slices"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
)

// The names in this file are stored in snapshots, and matched by their text when one is restored.
// Once released, none can change. They owe nothing to how explain or generated code names a thing.

// storedSlots holds the format of each kind of slot. Accumulators have theirs in ir.AccumulatorInfo.
var storedSlots = map[SlotKind]string{
	Position: "operand %d", Counter: "rounds %d", Came: "came %d in %d", Spent: "spent %d",
	Blocked: "blocked %d", Blockers: "blockers %d", FirstSeen: "events since the first", Role: "role",
	Previous: "prev(%s)", HadPrevious: "hasprev(%s)", First: "first(%s)", Latest: "%s", LatestEvent: "event(%s)",
	Events: "list(%s)", Distinct: "distinct(%s)", Seen: "has(%s)", TypeLatest: "latest(%s)", TypeSeen: "hasany(%s)",
}

var storedKinds = map[ir.Kind]string{
	ir.Int: "int", ir.Float: "float", ir.String: "string", ir.Bool: "bool", ir.IP: "ip", ir.Time: "time", ir.Duration: "duration",
}

var storedUnits = map[time.Duration]string{
	time.Second: "time(s)", time.Millisecond: "time(ms)", time.Microsecond: "time(us)", time.Nanosecond: "time(ns)",
}

// Meaning says what a family's places and slots are to one query, in terms of the query as written.
// It does not depend on sharing or strategy.
type Meaning struct {
	Places []PlaceMeaning
	Slots  []SlotMeaning
	Gaps   map[*Gap]int // the node of each
}

// PlaceMeaning names a place by its node: the nodes of a pattern count from 1, each before its parts.
type PlaceMeaning struct {
	Place *Place
	Node  int // 0 for the beginning of a region
}

// SlotMeaning names a slot.
type SlotMeaning struct {
	Slot   *Slot
	Name   string
	Places []PlaceMeaning // of a region
	Most   int            // of a counter: more rounds than this change nothing
}

// Meaning describes the query's part of its family.
func (m *Member) Meaning() Meaning {
	nodes := m.writtenNodes()
	meaning := Meaning{Gaps: map[*Gap]int{}}
	add := func(slot *Slot, args ...any) *SlotMeaning {
		meaning.Slots = append(meaning.Slots, SlotMeaning{Slot: slot, Name: fmt.Sprintf(storedSlots[slot.Kind], args...)})
		return &meaning.Slots[len(meaning.Slots)-1]
	}
	for _, n := range m.path {
		meaning.Places = append(meaning.Places, placesOf(m.Family.Root, n.steps, nodes)...)
		for _, c := range n.control {
			switch c.slot.Kind {
			case Counter:
				repeat := c.node.(*ir.Repeat)
				add(c.slot, nodes[c.node]).Most = max(repeat.Min, repeat.Max)
			case Came:
				add(c.slot, nodes[c.step], nodes[c.node])
			default:
				add(c.slot, nodes[c.node]).Places = append(placesOf(c.region, n.steps, nodes), PlaceMeaning{c.region.Places[0], 0})
			}
		}
		for _, s := range n.steps {
			if s.Spent != nil {
				add(s.Spent, nodes[s.source])
			}
		}
		for _, g := range n.gaps {
			if meaning.Gaps[g] = nodes[g.source]; g.Slot != nil {
				add(g.Slot, nodes[g.source])
			}
		}
	}
	for _, s := range []*Slot{m.Family.FirstSeen, m.Family.Role} {
		if s != nil {
			add(s)
		}
	}
	for _, s := range m.Slots {
		meaning.Slots = append(meaning.Slots, SlotMeaning{Slot: s, Name: m.storedName(s)})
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

// placesOf returns the places of a region at which a thread can rest after one of some steps.
func placesOf(region *Region, steps []*Step, nodes map[ir.Pattern]int) []PlaceMeaning {
	var places []PlaceMeaning
	for _, s := range steps {
		p, node := s.Place, nodes[s.source]
		for p.Region != region && p.Region.Parent != nil {
			p, node = p.Region.Parent, nodes[p.Region.Parent.and]
		}
		if place := (PlaceMeaning{p, node}); p.Region == region && !s.Leaf && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

// storedName names a slot that steps update, by the query's own name for its variable.
func (m *Member) storedName(s *Slot) string {
	var own *ir.Var
	for v, shared := range m.vars {
		if shared == s.Var {
			own = v
		}
	}
	format, known := storedSlots[s.Kind]
	switch {
	case s.Kind == Running:
		format = s.Accumulator.Info().Stored + "(%s)"
	case !known:
		panic("nfa: a kind of slot has no stored name")
	}
	name := fmt.Sprintf(format, s.subject(own))
	if own != nil && s.Event != nil {
		return name + " of " + s.Event.Name
	}
	return name
}

// subject is the variable, or else the type, that a slot follows, with its field.
func (s *Slot) subject(v *ir.Var) (subject string) {
	if v != nil {
		subject = v.Name
	} else {
		subject = s.Event.Name
	}
	if s.Field != nil {
		return subject + "." + s.Field.Name
	}
	return subject
}

// FieldMeaning names a field with its type, for snapshots.
func FieldMeaning(f *ir.Field) string {
	if f.Type.Kind == ir.Go { // its values are stored by their structure, and not by names
		return fmt.Sprintf("%s %s %t %s", f.Name, storedType(f.Type), f.Optional, f.Type.Go.Layout)
	}
	if f.Optional {
		return fmt.Sprintf("%s %s?", f.Name, storedType(f.Type))
	}
	return fmt.Sprintf("%s %s", f.Name, storedType(f.Type))
}

func storedType(t ir.Type) string {
	switch {
	case t.List:
		return "list of " + storedType(t.Element())
	case t.Kind == ir.Record:
		return t.Event.Name
	case t.Kind == ir.Go:
		return t.Go.Text
	case t.Unit != 0:
		return storedUnits[t.Unit]
	}
	return storedKinds[t.Kind]
}
