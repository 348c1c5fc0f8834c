package tree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Braces with no repeat, choice or inner braces take a fixed number of adjacent children, so they
// need no backtracking: one pass over the children tries each place to start. A stream's patterns
// that differ only in their conditions on values share that pass. Wherever the shape fits, each of
// them that is not yet selected tests its values. So a pattern ends up with the leftmost stretch that
// it selects, or else the leftmost that has its shape, as it would if it were tried alone.

// Shape is what some of a stream's patterns have in common. The Items of any of them describe it,
// with the Terms that belong to a shape.
type Shape struct {
	Steps    []*ir.PathStep // the selector, without its last step's predicates
	Patterns []int          // places in Stream.Patterns
}

// shareShapes gives a Shape to each of the stream's patterns that can have one.
func (s *Stream) shareShapes() {
	known := map[string]*Shape{}
	for i := range s.Patterns {
		p := &s.Patterns[i]
		if !p.isFixed() {
			continue
		}
		steps := slices.Clone(p.Pattern.Root.Path.Steps)
		last := *steps[len(steps)-1]
		last.Filters, steps[len(steps)-1] = nil, &last
		key := (&ir.Branch{Path: &ir.Path{Steps: steps}}).String() + p.itemShapes()
		if known[key] == nil {
			known[key] = &Shape{Steps: steps}
		}
		p.Shape = known[key]
		p.Shape.Patterns = append(p.Shape.Patterns, i)
	}
}

// isFixed reports whether the items take one child each, in their order, and terms read only those.
func (m *Matcher) isFixed() bool {
	if m.Root == nil || m.Root.Nullable || len(m.Final) > 0 {
		return false
	}
	next := m.Root.First
	for _, item := range m.Items {
		if !slices.Equal(next, []*Item{item}) || item.Braces != nil || slices.ContainsFunc(item.Terms, readsLists) {
			return false
		}
		if b := item.Branch; b != nil && (len(b.Path.Steps) > 1 || b.Path.Steps[0].Axis == ir.Descendant) {
			return false
		}
		next = item.Next
	}
	return slices.Equal(next, end)
}

// readsLists reports whether a term reads more of a binding than its latest node.
func readsLists(t Term) (reads bool) {
	ir.Inspect(t.Expr, func(e ir.Expr) {
		if _, ok := e.(*ir.BindingAggregate); ok {
			reads = true
		}
	})
	return reads || len(t.Previous) > 0
}

// itemShapes is a text that is equal for fixed patterns whose items have the same shapes, whatever
// their variables are called.
func (m *Matcher) itemShapes() string {
	var text strings.Builder
	byPlace := map[*ir.Binding]*ir.Binding{}
	for i, item := range m.Items {
		if text.WriteString(","); item.Branch != nil {
			text.WriteString(strconv.Quote(item.Branch.String()))
		}
		byPlace[item.Binding] = &ir.Binding{Name: "v" + strconv.Itoa(i)}
		for _, term := range item.Terms {
			if !term.Shape {
				continue
			}
			renamed := ir.Rewrite(term.Expr, func(e ir.Expr) ir.Expr {
				if ref, ok := e.(*ir.BindingRef); ok {
					renamed := *ref
					renamed.Binding = byPlace[ref.Binding]
					return &renamed
				}
				return e
			})
			text.WriteString(strconv.Quote(ir.FormatExpr(renamed, nil)))
		}
	}
	return text.String()
}

// Captures reports whether one of the pattern's Values reads a binding.
func (p StreamPattern) Captures(b *ir.Binding) (reads bool) {
	for _, f := range p.Values {
		ir.Inspect(f.Capture.Value, func(e ir.Expr) {
			switch e := e.(type) {
			case *ir.BindingRef:
				reads = reads || e.Binding == b
			case *ir.BindingAggregate:
				reads = reads || e.Binding == b
			}
		})
	}
	return reads
}
