package outline

// Each part of the old state is carried to the new one that does its job, if the key is the same, and if
// each value that the new part holds is among the old one's or follows from one of those. Conditions are in
// no outline: what they have let through stays, and the new ones judge what comes.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edit is the way from one version of a query to another.
type Edit struct {
	Old, Now *Outline
	// Moves has one for each part of Old, less those for which Now has no use.
	Moves []*Move
	// Restructured says how the patterns differ, if they do.
	Restructured string
}

// Move takes the threads of one part to another.
type Move struct {
	From, To *Part
	// Obstacle, if set, says why they cannot be carried over. Only From is then of use.
	Obstacle string
	// Key fills the parts that equalities imply, which follow those of BY.
	Key    []Fill
	Values []Fill
	// Merges says that threads of different keys may now have one.
	Merges bool
}

// These obstacles lie in some runs and not in the text, so only Restore can find them.
const (
	Forked    = "the old conditions let one event fit two steps of a run, and the new ones have no room for both"
	Overtaken = "the new conditions move all the runs of a key together, and the old ones let some go different ways"
)

// Fill gives a value from an old one. With no From, it follows from the thread's place, or is a Screen.
type Fill struct{ To, From *Value }

// Obstacle returns why some of the state cannot be carried over, or "".
func (e *Edit) Obstacle() string {
	for _, m := range e.Moves {
		if m.Obstacle != "" {
			return m.Obstacle
		}
	}
	return ""
}

// Move returns that of a part of Old, or nil.
func (e *Edit) Move(part string) *Move {
	return find(e.Moves, func(m *Move) bool { return m.From.Name == part })
}

func find[T any](all []*T, fits func(*T) bool) *T {
	if i := slices.IndexFunc(all, fits); i >= 0 {
		return all[i]
	}
	return nil
}

// Compare works out how a query's state is carried over.
func Compare(old, now *Outline) *Edit {
	e := &Edit{Old: old, Now: now}
	e.Restructured = e.compareSteps()
	added := find(now.Parts, func(p *Part) bool { return p.Subject != "" && old.counterpart(p) == nil })
	for _, from := range old.Parts {
		m := &Move{From: from, To: now.counterpart(from)}
		switch inPattern := from.Subject == "" && from.Name != "quiet"; {
		case inPattern && e.Restructured != "":
			m.Obstacle = e.Restructured
		case added != nil && (from.Name == "runs" || from.Subject != "" && m.To == nil):
			m.Obstacle = "it has kept no HISTORY " + added.Subject
		case m.To == nil:
			continue
		default:
			m.Obstacle = cmp.Or(compareKeys(from, m.To), e.fillValues(m), e.fillKey(m), e.compareGraphs(m))
		}
		e.Moves = append(e.Moves, m)
	}
	return e
}

func (o *Outline) counterpart(other *Part) *Part {
	return find(o.Parts, func(p *Part) bool { return p.Subject == other.Subject && (p.Subject != "" || p.Name == other.Name) })
}

func (e *Edit) compareSteps() string {
	moved := false // a variable may get a new name, but not that of another
	for i, name := range e.Now.Variables {
		moved = moved || !slices.Contains([]int{-1, i}, slices.Index(e.Old.Variables, name))
	}
	switch {
	case e.Old.Steps != e.Now.Steps || moved:
		return "its steps have changed, from " + e.Old.pattern()
	case e.Old.Match != e.Now.Match:
		return fmt.Sprintf("it was MATCH %s, and is now MATCH %s", e.Old.Match, e.Now.Match)
	}
	return ""
}

func compareKeys(old, now *Part) string {
	switch {
	case old.By != now.By:
		return fmt.Sprintf("its key was %s, and is now %s", cmp.Or(old.By, "none"), cmp.Or(now.By, "none"))
	case !slices.Equal(old.Kinds, now.Kinds):
		return fmt.Sprintf("the type of its key was %s, and is now %s", strings.Join(old.Kinds, ", "), strings.Join(now.Kinds, ", "))
	case old.Definition != now.Definition:
		return fmt.Sprintf("its key, %s, is now computed in another way", now.By)
	}
	return ""
}

// sources lists, for a kind of value, the others that give it. A pair that has no field is of whole events.
var sources = map[Kind][]Kind{
	Latest: {List, Key, Time}, First: {Key, List, Start, Time}, Has: {Count, List}, Event: {List}, Whole: {List},
	Distinct: {List}, Count: {List}, Sum: {List}, FloatSum: {Sum, List}, Min: {List}, Max: {List}, Deviation: {List},
}

// sameSubject reports whether two values are of one field of one variable, whatever has become of that field.
func sameSubject(old, now *Value) bool {
	byNode := now.Kind == Came || now.Kind == Blockers
	return old.Variable == now.Variable && old.Field == now.Field && (old.Fact == now.Fact || now.Variable > 0 && !byNode || now.Kind == History)
}

// sameField allows for one that has become optional.
func sameField(old, now *Value) bool {
	return (old.Type == now.Type || old.Type+"?" == now.Type) && old.Definition == now.Definition
}

// source returns the value that gives another, if there is one, and otherwise one that would but for its field.
func (p *Part) source(want *Value) (from, unlike *Value) {
	for _, kind := range append([]Kind{want.Kind}, sources[want.Kind]...) {
		for _, v := range p.Values {
			switch {
			case v.Kind != kind || !sameSubject(v, want):
			case sameField(v, want):
				return v, nil
			default:
				unlike = v
			}
		}
	}
	return nil, unlike
}

func (e *Edit) fillValues(m *Move) (obstacle string) {
	for _, v := range m.From.Values {
		if v.Kind == Blockers && find(m.To.Values, func(now *Value) bool { return now.Fact == v.Fact }) == nil {
			return fmt.Sprintf("its runs hold events for NOT %s that were to be judged at the next step", e.Old.spell(m.From, v))
		}
	}
	for _, v := range m.To.Values {
		from, unlike := m.From.source(v)
		switch {
		case v.isKey() || v.Kind == Start || v.Kind == Time || v.Kind == Blocked: // these ask for nothing
		case from != nil || v.At != nil || v.Kind == Screen:
			m.Values = append(m.Values, Fill{v, from})
		case v.Optional:
		case v.Kind == Event: // it is made from its fields
		case v.Kind == Blockers && !m.From.remembers(v): // each such event has ended its threads, or was passed over
		default:
			return e.lacks(m, v, unlike)
		}
	}
	return ""
}

// remembers reports whether threads hold anything for the NOT of some Blockers.
func (p *Part) remembers(blockers *Value) bool {
	node := strings.TrimPrefix(blockers.Fact, string(Blockers))
	return find(p.Values, func(v *Value) bool { return (v.Kind == Blocked || v.Kind == Blockers) && v.Fact == string(v.Kind)+node }) != nil
}

func (e *Edit) lacks(m *Move, v, unlike *Value) string {
	name := e.Now.spell(m.To, v)
	switch {
	case unlike != nil && unlike.Definition != v.Definition:
		return name + " is now computed in another way"
	case unlike != nil:
		return fmt.Sprintf("the type of %s was %s, and is now %s", e.Now.spell(m.To, &Value{Kind: Latest, Variable: v.Variable, Field: v.Field}), unlike.Type, v.Type)
	case m.To.Subject != "":
		return "its history does not hold " + name
	case m.To.Name != "runs":
		return "its leading NOT has not kept " + name
	case v.Kind == Blockers:
		return "its runs do not hold the events of NOT " + name
	}
	return "its runs do not hold " + name
}

// implied returns, for each part of the key beyond BY, the fields that it stands for.
func (p *Part) implied() (parts [][]*Value) {
	for i := len(p.Kinds); ; i++ {
		fields := slices.DeleteFunc(slices.Clone(p.Values), func(v *Value) bool { return !v.isKey() || v.KeyPart() != i })
		if len(fields) == 0 {
			return parts
		}
		parts = append(parts, fields)
	}
}

// fillKey finds each implied part in the old key. Failing that, it can be read from the runs if the
// equalities all name the first event. If they name several, those may differ in a run that is older.
func (e *Edit) fillKey(m *Move) (obstacle string) {
	keyed := func(want *Value, part int) *Value {
		return find(m.From.Values, func(v *Value) bool {
			return v.isKey() && sameSubject(v, want) && sameField(v, want) && (part < 0 || v.KeyPart() == part)
		})
	}
	kept := map[int]bool{}
	for _, fields := range m.To.implied() {
		first := fields[0]
		from := keyed(first, -1)
		if from != nil && !slices.ContainsFunc(fields, func(v *Value) bool { return keyed(v, from.KeyPart()) == nil }) {
			m.Key, kept[from.KeyPart()] = append(m.Key, Fill{first, from}), true
			continue
		}
		want := *first
		want.Kind = Latest
		from, unlike := m.From.source(&want)
		if from == nil {
			return e.lacks(m, &want, unlike)
		}
		if len(fields) > 1 || first.Kind == Tie {
			return fmt.Sprintf("WHERE now ties all its events together by %s, and its runs were not kept apart by that", e.Now.spell(m.To, first))
		}
		m.Key = append(m.Key, Fill{&want, from})
	}
	for i := range m.From.implied() {
		m.Merges = m.Merges || !kept[len(m.From.Kinds)+i]
	}
	return ""
}

// compareGraphs guards the nodes of a graph, which mean something only to a graph of the same events.
func (e *Edit) compareGraphs(m *Move) (obstacle string) {
	rekeyed := m.Merges || slices.ContainsFunc(m.Key, func(f Fill) bool { return !f.From.isKey() })
	if m.From.Name == "runs" && e.Old.Strategy == Graph && (e.Now.Strategy != Graph || rekeyed) {
		return "under MATCH ANY it kept a graph of events, and not the partial matches that it now needs"
	}
	return ""
}

// FromKey finds how a fact of a part follows from a thread's key and place alone. The Fill is zero for a
// fact that no waiting thread needs.
func (o *Outline) FromKey(part, fact string) (fill Fill, found bool) {
	p := find(o.Parts, func(p *Part) bool { return p.Name == part })
	if p == nil {
		return fill, false
	}
	if fill.To = find(p.Values, func(v *Value) bool { return v.Fact == fact && !v.isKey() }); fill.To == nil {
		return fill, true
	}
	keys := Part{Values: slices.DeleteFunc(slices.Clone(p.Values), func(v *Value) bool { return v.Kind != Key })}
	if fill.From, _ = keys.source(fill.To); fill.From != nil || fill.To.At != nil {
		return fill, true
	}
	return Fill{}, fill.To.Optional
}
