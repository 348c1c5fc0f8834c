package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// A pattern's need is a formula, of AND and OR alone, that is true whenever the pattern fits. Its
// facts each say that some node stands at a site, or that some node there passes a test. A site forgets
// the way to a node, and keeps only its anchor, depth and name. So a need survives any number of nodes
// on a path. What cannot be put in this form is left out, which only makes a need easier to meet.

// Unbounded is any number of levels.
const Unbounded = -1

// Site is where nodes are looked for. An empty name is any.
type Site struct {
	// The anchor is named Anchor, and stands Up levels above the candidate.
	Up     int
	Anchor string
	// The nodes are named Name, and stand Down levels below the anchor.
	Down      int
	Name      string
	Attribute bool // they are the anchor's attributes
}

func (s Site) after(step *ir.PathStep) Site {
	next := Site{Up: s.Up, Anchor: s.Anchor, Down: s.Down + 1, Name: step.Name, Attribute: s.Down == 0 && step.Axis == ir.Attribute}
	if s.Down == Unbounded || step.Axis == ir.Descendant {
		next.Down = Unbounded
	}
	return next
}

func (s Site) afterAll(p *ir.Path) Site {
	for _, step := range p.Steps {
		s = s.after(step)
	}
	return s
}

var anyChild = &ir.PathStep{}

// need is one fact, or all or any of its parts. Nil needs nothing.
type need struct {
	fact  *fact
	any   bool
	parts []*need
}

func allOf(parts ...*need) *need {
	var flat []*need
	for _, part := range parts {
		if part != nil && part.fact == nil && !part.any {
			flat = append(flat, part.parts...)
		} else if part != nil {
			flat = append(flat, part)
		}
	}
	switch len(flat) {
	case 0:
		return nil
	case 1:
		return flat[0]
	}
	return &need{parts: flat}
}

func anyOf(parts ...*need) *need {
	if slices.Contains(parts, nil) {
		return nil
	} else if len(parts) == 1 {
		return parts[0]
	}
	return &need{any: true, parts: parts}
}

func exists(at Site) *need { return &need{fact: &fact{Look: Look{Site: at}}} }

// needFinder works out needs, and notes every site whose text is read as a number on the way.
type needFinder struct {
	numbers []Site
}

// pattern returns what m needs to select a node, or with shapeOnly, for the node to have its shape.
func (f *needFinder) pattern(m *Matcher, shapeOnly bool) *need {
	steps := m.Pattern.Root.Path.Steps
	var parts []*need
	for up, i := 0, len(steps)-1; i >= 0; i-- {
		at := Site{Up: up, Anchor: steps[i].Name}
		if up == 0 || at.Anchor != "" {
			parts = append(parts, exists(at))
		}
		if up != 0 || !shapeOnly {
			parts = append(parts, f.filters(at, steps[i]))
		}
		if up++; up == 0 || steps[i].Axis == ir.Descendant {
			up = Unbounded
		}
	}
	b := &bindingNeeds{needFinder: f, shapeOnly: shapeOnly, terms: map[*ir.Binding][]Term{}, sites: map[*ir.Binding][]Site{}}
	for _, item := range m.Items {
		b.terms[item.Binding] = item.Terms
	}
	candidate := Site{Anchor: steps[len(steps)-1].Name}
	if m.Alone != nil {
		b.terms[m.Alone.Binding] = m.Final
		parts = append(parts, b.bound(candidate, m.Alone.Binding))
	}
	parts = append(parts, b.siblings(candidate, m.Pattern.Root.Children))
	for _, cond := range m.Pattern.Where {
		f.noteNumbers(cond.Expr, b.sitesOf)
	}
	return allOf(parts...)
}

// field returns what it needs to find a node.
func (f *needFinder) field(field *ir.Field) *need {
	var needs []*need
	for _, path := range FieldPaths(field) {
		if path.Up > 0 {
			return nil
		}
		needs = append(needs, f.path(Site{}, path))
	}
	return anyOf(needs...)
}

// path returns what it needs to lead anywhere.
func (f *needFinder) path(from Site, p *ir.Path) *need {
	var parts []*need
	for _, step := range p.Steps {
		if step.Axis == ir.InJSON {
			break // no probe looks inside a text
		}
		from = from.after(step)
		parts = append(parts, exists(from), f.filters(from, step))
	}
	return allOf(parts...)
}

func (f *needFinder) filters(at Site, step *ir.PathStep) *need {
	var parts []*need
	for _, filter := range step.Filters {
		if filter.Cond != nil {
			parts = append(parts, logical(filter.Cond, true, func(cond ir.Expr, want bool) *need { return f.comparison(at, cond, want) }))
		}
	}
	return allOf(parts...)
}

// logical returns what cond needs to have the wanted value, given what its operands do.
func logical(cond ir.Expr, want bool, operand func(cond ir.Expr, want bool) *need) *need {
	call, _ := cond.(*ir.Call)
	switch {
	case call != nil && call.Op == ir.OpNot:
		return logical(call.Args[0], !want, operand)
	case call == nil || call.Op != ir.OpAnd && call.Op != ir.OpOr:
		return operand(cond, want)
	}
	var parts []*need
	for _, arg := range call.Args {
		parts = append(parts, logical(arg, want, operand))
	}
	if call.Op == ir.OpAnd == want {
		return allOf(parts...)
	}
	return anyOf(parts...)
}

func (f *needFinder) comparison(at Site, cond ir.Expr, want bool) *need {
	sitesOf := func(e ir.Expr) []Site {
		if text, ok := e.(*ir.NodeText); ok && !EntersJSON(text.Path) {
			return []Site{at.afterAll(text.Path)}
		}
		return nil
	}
	f.noteNumbers(cond, sitesOf)
	call, _ := cond.(*ir.Call)
	isNotNull := !want && call != nil && call.Op == ir.OpIsNull && sitesOf(call.Args[0]) != nil
	needsText := isNotNull || !toleratesNull(cond)
	var parts []*need
	ir.Inspect(cond, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.NodeText:
			if way := f.path(at, e.Path); needsText {
				parts = append(parts, way)
			}
		case *ir.NodeExists:
			if way := f.path(at, e.Path); want && e == cond {
				parts = append(parts, way)
			}
		}
	})
	if want {
		parts = append(parts, passes(cond, sitesOf))
	}
	return allOf(parts...)
}

func (f *needFinder) noteNumbers(cond ir.Expr, sitesOf func(ir.Expr) []Site) {
	ir.Inspect(cond, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.BindingAggregate:
			if e.Func.Info().Nodes == ir.NodeNumber {
				f.numbers = append(f.numbers, sitesOf(e)...)
			}
		case *ir.Call:
			if e.Op == ir.OpNumber || e.Op == ir.OpCompareInt || e.Op == ir.OpCompareText {
				for _, arg := range e.Args {
					f.numbers = append(f.numbers, sitesOf(arg)...)
				}
			}
		}
	})
}

// bindingNeeds works out the needs of one pattern's sibling expressions.
type bindingNeeds struct {
	*needFinder
	shapeOnly bool
	terms     map[*ir.Binding][]Term
	sites     map[*ir.Binding][]Site
}

func (b *bindingNeeds) sitesOf(e ir.Expr) []Site {
	switch e := e.(type) {
	case *ir.BindingRef:
		return b.sites[e.Binding]
	case *ir.BindingAggregate:
		return b.sites[e.Binding]
	}
	return nil
}

func (b *bindingNeeds) siblings(parent Site, s ir.Siblings) *need {
	switch s := s.(type) {
	case nil:
		return nil
	case *ir.AnyNode:
		return b.bound(parent.after(anyChild), s.Binding)
	case *ir.Branch:
		return allOf(b.path(parent, s.Path), b.siblings(parent.afterAll(s.Path), s.Children))
	}
	var parts []*need
	for _, part := range ir.SiblingParts(s) {
		parts = append(parts, b.siblings(parent, part))
	}
	switch s := s.(type) {
	case *ir.SiblingOr:
		return anyOf(parts...)
	case *ir.SiblingRepeat:
		if s.Optional {
			return nil
		}
	}
	return allOf(parts...)
}

// bound returns what a binding, which may be nil, needs to take a node at a site.
func (b *bindingNeeds) bound(at Site, binding *ir.Binding) *need {
	b.sites[binding] = append(b.sites[binding], at)
	own := func(e ir.Expr) []Site {
		if ref, ok := e.(*ir.BindingRef); ok && ref.Binding == binding {
			return []Site{at}
		}
		return nil
	}
	var parts []*need
	for _, term := range b.terms[binding] {
		if term.Previous != nil || b.shapeOnly && !term.Shape {
			continue
		}
		parts = append(parts, logical(term.Expr, true, func(cond ir.Expr, want bool) *need {
			if !want {
				return nil
			}
			return passes(cond, own)
		}))
	}
	return allOf(parts...)
}
