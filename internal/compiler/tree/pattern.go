package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// Selector checks the tree patterns after FROM.
func (c Checker) Selector(p syntax.Pattern) *ir.TreePattern {
	all := c.selectors(p)
	if len(all) == 0 {
		return nil
	}
	all[0].Or = append(all[0].Or, all[1:]...)
	return all[0]
}

func (c Checker) selectors(p syntax.Pattern) (all []*ir.TreePattern) {
	if root, ok := p.(*syntax.Select); ok {
		return []*ir.TreePattern{c.Pattern("", root)}
	}
	group, ok := p.(*syntax.Group)
	if !ok || group.Op != syntax.Or {
		c.Report.Errorf(p.At(), "FROM takes a path, such as /order, or several with | between them").
			Hintf("for a sequence, declare an event for each path, and combine them in a PATTERN")
		return nil
	}
	for _, part := range group.Parts {
		all = append(all, c.selectors(part)...)
	}
	return all
}

// Pattern checks path{children}, and gathers its bindings.
func (c Checker) Pattern(name string, root *syntax.Select) *ir.TreePattern {
	b := builder{c, &ir.TreePattern{Name: name, Pos: root.At()}}
	b.pattern.Root = b.branch(root)
	return b.pattern
}

// Bare returns the pattern of a $var or _ that stands outside braces: any one document.
func (c Checker) Bare(name string, node *syntax.Bind) *ir.TreePattern {
	anyRoot := &ir.Path{Pos: node.At(), Steps: []*ir.PathStep{{}}}
	b := builder{c, &ir.TreePattern{Name: name, Pos: node.At(), Root: &ir.Branch{Path: anyRoot}, Bare: true}}
	b.bind(node.Name)
	return b.pattern
}

type builder struct {
	Checker
	pattern *ir.TreePattern
}

func (b builder) branch(s *syntax.Select) *ir.Branch {
	before := b.Report.ErrorCount()
	for _, step := range s.Path.Steps {
		if step.Inner != nil {
			b.Report.Errorf(step.Name.Pos, "json( ) can stand in a field's path or a predicate, but selects no nodes").
				Hintf("select the node that has the text, as in /*[json(log)/level = 'error']")
		}
	}
	branch := &ir.Branch{Path: b.path(s.At(), s.Path.Steps)}
	steps := branch.Path.Steps
	if b.Report.ErrorCount() == before && (len(steps) == 0 || steps[len(steps)-1].Axis == ir.Attribute) {
		b.Report.Errorf(s.At(), "the path of a tree pattern must end at an element").Hintf("to ask for an attribute, use a predicate, as in /order[@id]")
	}
	if s.Children != nil {
		branch.Children = b.siblings(s.Children)
	}
	return branch
}

func (b builder) siblings(p syntax.Pattern) ir.Siblings {
	switch p := p.(type) {
	case *syntax.Select:
		return b.branch(p)
	case *syntax.Bind:
		return &ir.AnyNode{Binding: b.bind(p.Name)}
	case *syntax.Repeat:
		if p.Min > 1 || p.Max != 1 && p.Max != ir.Unbounded || p.Min == p.Max {
			b.Report.Errorf(p.Pos, "children repeat with *, + or ?").Hintf("ask for a number with where count($v) >= n")
		}
		return &ir.SiblingRepeat{Body: b.siblings(p.Body), Optional: p.Min == 0, Many: p.Max == ir.Unbounded}
	case *syntax.Group:
		var parts []ir.Siblings
		for _, part := range p.Parts {
			parts = append(parts, b.siblings(part))
		}
		if p.Op == syntax.Or {
			return &ir.SiblingOr{Parts: parts}
		}
		return &ir.SiblingSeq{Parts: parts}
	}
	b.Report.Errorf(p.At(), "match can stand only in the from clause of a stream")
	return &ir.AnyNode{}
}

func (b builder) bind(name syntax.Name) *ir.Binding {
	if name.Text == "_" {
		return nil
	}
	binding := Find(b.pattern, name.Text)
	if binding == nil {
		binding = &ir.Binding{Name: name.Text[1:]}
		b.pattern.Bindings = append(b.pattern.Bindings, binding)
	}
	return binding
}

// Find returns the binding that a $name stands for in a pattern, or nil.
func Find(p *ir.TreePattern, name string) *ir.Binding {
	if i := slices.IndexFunc(p.Bindings, func(b *ir.Binding) bool { return "$"+b.Name == name }); i >= 0 {
		return p.Bindings[i]
	}
	return nil
}
