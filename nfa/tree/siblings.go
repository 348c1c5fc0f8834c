package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// A sibling expression becomes a position automaton, as in Glushkov's construction: one item for
// each operand that takes a child, and for each item the list of those that may follow. The lists
// are in order of preference, so that repeats are greedy and the left of a choice is tried first. In
// a list under construction, nil stands for whatever comes after the part at hand.

// Matcher is a pattern's sibling expressions as an automaton whose moves each take one child. It is
// run by backtracking, because conditions read the nodes that were bound on the way.
type Matcher struct {
	Pattern *ir.TreePattern
	Name    string  // of the pattern, or of the event that it selects
	Root    *Braces // nil if the pattern has none
	Items   []*Item
	Final   []Term // checked once the root's braces are matched

	// Slots are its part of Source.Slots.
	Slots []*Slot
	// Alone is the slot that takes the selected node itself, or nil.
	Alone *Slot
}

// Slot is a list of the nodes that are bound while a matcher runs.
type Slot struct {
	Index   int // in Source.Slots
	Matcher *Matcher
	// One of these is set. The slot of an item with braces holds the child which the item is trying,
	// to go on from there when they end.
	Binding *ir.Binding
	Item    *Item
}

// Braces is one {re}.
type Braces struct {
	First    []*Item // in order of preference
	Nullable bool    // no children at all will do, if no others do
}

// Item takes one child.
type Item struct {
	Binding *ir.Binding // of $var
	Slot    *Slot       // takes the child, if there is a Binding or Braces
	Terms   []Term      // checked once Binding has the child
	Branch  *ir.Branch  // of a path
	Braces  *Braces     // of Branch, or nil
	// Next is what may follow, in order of preference. A nil entry is the end of the braces.
	Next  []*Item
	Owner *Item // whose braces hold this item; nil for the root's
}

func newMatcher(p *ir.TreePattern, name string, firstSlot int) *Matcher {
	m := &Matcher{Pattern: p, Name: name}
	b := matcherBuilder{Matcher: m, items: map[ir.Siblings]*Item{}, terms: map[*ir.Binding][]Term{}}
	for _, cond := range p.Where {
		if binding := lastBinding(p, cond.Expr); binding != nil && !p.Bare {
			b.terms[binding] = append(b.terms[binding], newTerm(cond))
		} else {
			m.Final = append(m.Final, newTerm(cond))
		}
	}
	m.Root = b.braces(p.Root.Children, nil)
	m.addSlots(firstSlot)
	return m
}

func (m *Matcher) addSlots(first int) {
	add := func(b *ir.Binding, item *Item) *Slot {
		slot := &Slot{Index: first + len(m.Slots), Matcher: m, Binding: b, Item: item}
		m.Slots = append(m.Slots, slot)
		return slot
	}
	slots := map[*ir.Binding]*Slot{}
	for _, b := range m.Pattern.Bindings {
		slots[b] = add(b, nil)
	}
	if m.Pattern.Bare && len(m.Slots) > 0 {
		m.Alone = m.Slots[0]
	}
	for _, item := range m.Items {
		if item.Slot = slots[item.Binding]; item.Braces != nil {
			item.Slot = add(nil, item)
		}
	}
}

// lastBinding returns the binding on which a term is checked, or nil for the end.
func lastBinding(p *ir.TreePattern, term ir.Expr) *ir.Binding {
	direct, summarised := -1, -1
	ir.Inspect(term, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.BindingRef:
			direct = max(direct, slices.Index(p.Bindings, e.Binding))
		case *ir.BindingAggregate:
			summarised = max(summarised, slices.Index(p.Bindings, e.Binding))
		}
	})
	if direct < 0 || summarised > direct {
		return nil
	}
	return p.Bindings[direct]
}

type matcherBuilder struct {
	*Matcher
	items map[ir.Siblings]*Item
	terms map[*ir.Binding][]Term
}

var end = []*Item{nil}

func (b *matcherBuilder) braces(s ir.Siblings, owner *Item) *Braces {
	if s == nil {
		return nil
	}
	b.addItems(s, owner)
	b.link(s, end)
	first := b.first(s)
	return &Braces{First: then(first, nil), Nullable: slices.Contains(first, nil)}
}

func (b *matcherBuilder) addItems(s ir.Siblings, owner *Item) {
	item := &Item{Owner: owner}
	switch s := s.(type) {
	case *ir.AnyNode:
		item.Binding, item.Terms = s.Binding, b.terms[s.Binding]
		b.items[s], b.Items = item, append(b.Items, item)
	case *ir.Branch:
		b.items[s], b.Items = item, append(b.Items, item)
		item.Branch, item.Braces = s, b.braces(s.Children, item)
	default:
		for _, part := range ir.SiblingParts(s) {
			b.addItems(part, owner)
		}
	}
}

// first returns the items with which s can start. A nil entry is its taking nothing.
func (b *matcherBuilder) first(s ir.Siblings) []*Item {
	switch s := s.(type) {
	case *ir.SiblingSeq:
		items := end
		for _, part := range s.Parts {
			if slices.Contains(items, nil) {
				items = then(items, b.first(part))
			}
		}
		return items
	case *ir.SiblingOr:
		var items []*Item
		for _, part := range s.Parts {
			items = append(items, b.first(part)...)
		}
		return then(items, end)
	case *ir.SiblingRepeat:
		body := b.first(s.Body)
		rounds := append(then(body, nil), nil) // a round that is not needed must take a child
		if s.Optional {
			return rounds
		}
		return then(body, rounds)
	}
	return []*Item{b.items[s]}
}

// link tells the items of s what follows them, given what follows s.
func (b *matcherBuilder) link(s ir.Siblings, next []*Item) {
	switch s := s.(type) {
	case *ir.SiblingSeq:
		for _, part := range slices.Backward(s.Parts) {
			b.link(part, next)
			next = then(b.first(part), next)
		}
	case *ir.SiblingOr:
		for _, part := range s.Parts {
			b.link(part, next)
		}
	case *ir.SiblingRepeat:
		if s.Many {
			next = then(append(then(b.first(s.Body), nil), nil), next)
		}
		b.link(s.Body, next)
	default:
		b.items[s].Next = next
	}
}

// then replaces the nil entries of items with next, and drops repeats.
func then(items, next []*Item) []*Item {
	var joined []*Item
	seen := map[*Item]bool{}
	for _, item := range items {
		choices := []*Item{item}
		if item == nil {
			choices = next
		}
		for _, choice := range choices {
			if !seen[choice] {
				joined, seen[choice] = append(joined, choice), true
			}
		}
	}
	return joined
}
