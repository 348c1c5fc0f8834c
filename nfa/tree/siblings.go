package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Matcher is a pattern's sibling expressions as an automaton whose moves each take one child. It is
// run by backtracking, because conditions read the nodes that were bound on the way.
type Matcher struct {
	Root  *Braces // nil if the pattern has none
	Items []*Item
	Final []*ir.Cond // the terms that are checked once the root's braces are matched
}

// Braces is one {re}.
type Braces struct {
	First    []*Item // in order of preference
	Nullable bool    // no children at all will do, if no others do
}

// Item takes one child.
type Item struct {
	Binding *ir.Binding // of $var
	Conds   []*ir.Cond  // checked once Binding has the child
	Branch  *ir.Branch  // of a path
	Braces  *Braces     // of Branch, or nil
	// Next is what may follow, in order of preference. A nil entry is the end of the braces.
	Next  []*Item
	Owner *Item // whose braces hold this item; nil for the root's
}

// NewMatcher builds the matcher of p.
func NewMatcher(p *ir.TreePattern) *Matcher {
	b := matcherBuilder{Matcher: &Matcher{}, items: map[ir.Siblings]*Item{}, conds: map[*ir.Binding][]*ir.Cond{}}
	for _, term := range p.Where {
		if binding := lastBinding(p, term.Expr); binding != nil && !p.Bare {
			b.conds[binding] = append(b.conds[binding], term)
		} else {
			b.Final = append(b.Final, term)
		}
	}
	b.Root = b.braces(p.Root.Children, nil)
	return b.Matcher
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

// IsShape reports whether a term reads only tags, and so belongs to its pattern's shape.
func IsShape(term ir.Expr) bool {
	shape := true
	ir.Inspect(term, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.BindingRef:
			shape = shape && e.Tag
		case *ir.BindingAggregate:
			shape = false
		}
	})
	return shape
}

type matcherBuilder struct {
	*Matcher
	items map[ir.Siblings]*Item
	conds map[*ir.Binding][]*ir.Cond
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
		item.Binding, item.Conds = s.Binding, b.conds[s.Binding]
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
