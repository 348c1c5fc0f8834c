package tree

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// Where adds a term to a pattern that binds every $name in it.
func (c Checker) Where(p *ir.TreePattern, term syntax.Expr) {
	p.Where = append(p.Where, typing.Conds(term.At(), c.condition(term, bindingScope{c, p}))...)
}

// Repeats reports whether a binding can take several nodes in one match of p.
func Repeats(p *ir.TreePattern, b *ir.Binding) bool { return mostNodes(p.Root, b) > 1 }

// mostNodes counts no further than 2.
func mostNodes(s ir.Siblings, b *ir.Binding) int {
	if node, ok := s.(*ir.AnyNode); ok && node.Binding == b {
		return 1
	}
	most := 0
	for _, part := range ir.SiblingParts(s) {
		if _, either := s.(*ir.SiblingOr); either {
			most = max(most, mostNodes(part, b))
		} else {
			most += mostNodes(part, b)
		}
	}
	if repeat, ok := s.(*ir.SiblingRepeat); ok && repeat.Many {
		most *= 2
	}
	return min(most, 2)
}

// bindingScope resolves the $names in a pattern's where.
type bindingScope struct {
	Checker
	pattern *ir.TreePattern
}

func (s bindingScope) Path(p *syntax.Path) ir.Expr {
	s.Report.Errorf(p.At(), "where can name $bindings, but not paths").Hintf("put this condition in a [predicate] of the pattern")
	return nil
}

func (s bindingScope) Ref(r *syntax.Ref) ir.Expr {
	if b := s.binding(r); b != nil {
		return typing.Node{Text: &ir.BindingRef{Binding: b}}
	}
	return nil
}

func (s bindingScope) binding(e syntax.Expr) *ir.Binding {
	if r, ok := e.(*syntax.Ref); ok && len(r.Parts) == 1 {
		if b := Find(s.pattern, r.Parts[0].Text); b != nil {
			return b
		}
	}
	s.Report.Errorf(e.At(), "expected one of the pattern's $bindings").Choices("they are", Names(s.pattern))
	return nil
}

func (s bindingScope) Summary(name string, call *syntax.Call) ir.Expr {
	b := s.binding(call.Args[0])
	f, _ := ir.AggregateNamed(name)
	switch {
	case b == nil:
		return nil
	case name == "tag":
		return &ir.BindingRef{Binding: b, Tag: true}
	case name == "prev":
		return typing.Node{Text: &ir.BindingRef{Binding: b, Prev: true}}
	case f == ir.List || call.Distinct:
		s.Report.Errorf(call.At(), "list and DISTINCT do not apply to the nodes of one event")
		return nil
	case f.Info().Nodes == ir.NotOverNodes:
		s.Report.Errorf(call.At(), "%s does not apply to the nodes of one event", name).
			Choices("those that do are", ir.AggregateNames(func(a *ir.AggregateInfo) bool { return a.Nodes != ir.NotOverNodes }))
		return nil
	case f.Info().Nodes == ir.NodeChoice:
		return typing.Node{Text: &ir.BindingAggregate{Func: f, Binding: b}}
	}
	return &ir.BindingAggregate{Func: f, Binding: b}
}

// Names lists the bindings of some patterns, each with its $.
func Names(patterns ...*ir.TreePattern) (names []string) {
	for _, p := range patterns {
		for _, b := range p.Bindings {
			names = append(names, "$"+b.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
