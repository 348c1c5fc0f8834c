package treeoracle

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/oracle"
)

func (n *Node) is(name string) bool {
	return name == "" || name == n.Name || n.Prefix != "" && name == n.Prefix+":"+n.Name
}

func (n *Node) value() oracle.Value {
	if n == nil || !n.HasText {
		return nil
	}
	return n.Text
}

func (n *Node) descendants() (all []*Node) {
	for _, c := range n.Children {
		all = append(append(all, c), c.descendants()...)
	}
	return all
}

func keep(nodes []*Node, test func(*Node) bool) []*Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return !test(n) })
}

func (n *Node) attributes(name string) []*Node {
	if n.XML {
		return keep(n.Attributes, func(a *Node) bool { return a.is(name) })
	}
	return keep(n.Children, func(c *Node) bool { return c.is(name) || c.Name == "@"+name })
}

// step returns the nodes that one step leads to from n.
func step(n *Node, s *ir.PathStep) []*Node {
	named := func(c *Node) bool { return c.is(s.Name) }
	var nodes []*Node
	switch s.Axis {
	case ir.Child:
		nodes = keep(n.Children, named)
	case ir.Descendant:
		nodes = keep(n.descendants(), named)
	case ir.Attribute:
		nodes = n.attributes(s.Name)
	case ir.InJSON:
		nodes = n.json()
	case ir.ChildOrAttribute:
		nodes = append(keep(n.Children, named), n.attributes(s.Name)...)
	}
	return keep(nodes, func(c *Node) bool { return passes(c, s.Name, s.Filters) })
}

func follow(nodes []*Node, steps []*ir.PathStep) []*Node {
	for _, s := range steps {
		var next []*Node
		for _, n := range nodes {
			next = append(next, step(n, s)...)
		}
		nodes = next
	}
	return nodes
}

// spellings returns the steps in each way that dotted keys allow: a/b/c also as a.b/c, a/b.c and a.b.c.
func spellings(steps []*ir.PathStep) (all [][]*ir.PathStep) {
	if len(steps) == 0 {
		return [][]*ir.PathStep{nil}
	}
	isPart := func(s *ir.PathStep) bool { return s.Axis == ir.Child && s.Name != "" && !strings.Contains(s.Name, ".") }
	for i, joined := 1, steps[0]; ; i++ {
		for _, rest := range spellings(steps[i:]) {
			all = append(all, append([]*ir.PathStep{joined}, rest...))
		}
		if i == len(steps) || !isPart(steps[i-1]) || joined.Filters != nil || !isPart(steps[i]) {
			return all
		}
		joined = &ir.PathStep{Name: joined.Name + "." + steps[i].Name, Filters: steps[i].Filters}
	}
}

// nodesOn returns the nodes that a path of a field or a predicate leads to.
func nodesOn(n *Node, p *ir.Path) (nodes []*Node) {
	for i, steps := range spellings(p.Steps) {
		if nodes = append(nodes, spelled(n, p.Up, steps)...); i == 0 && len(nodes) > 0 {
			break
		}
	}
	return nodes
}

func spelled(n *Node, up int, steps []*ir.PathStep) []*Node {
	if up == 0 {
		return follow([]*Node{n}, steps)
	}
	above := n
	for i := 0; i < up && above != nil; i++ {
		above = above.Parent
	}
	if above == nil {
		return nil
	}
	return follow(keep(step(above, steps[0]), func(c *Node) bool { return c.end < n.start }), steps[1:])
}

func byPlace(a, b *Node) int { return slices.Compare(a.place(), b.place()) }

// first returns the node that a field's path reads, or nil.
func first(n *Node, p *ir.Path) *Node {
	nodes, steps := nodesOn(n, p), p.Steps
	if len(nodes) == 0 {
		return nil
	}
	if len(steps) > 0 && steps[len(steps)-1].Axis == ir.ChildOrAttribute {
		return nodes[0]
	}
	return slices.MinFunc(nodes, byPlace)
}

func passes(n *Node, name string, filters []ir.Filter) bool {
	for i, f := range filters {
		if f.Cond != nil {
			if truth(n, f.Cond) != true {
				return false
			}
			continue
		}
		siblings := n.Parent.Children
		if slices.Contains(n.Parent.Attributes, n) {
			siblings = n.Parent.Attributes
		}
		earlier := keep(siblings, func(s *Node) bool { return s.start < n.start && s.is(name) && passes(s, name, filters[:i]) })
		if len(earlier)+1 != f.Position {
			return false
		}
	}
	return true
}

// truth evaluates a predicate on n: true, false or nil.
func truth(n *Node, cond ir.Expr) oracle.Value {
	call, _ := cond.(*ir.Call)
	if call == nil || call.Op != ir.OpAnd && call.Op != ir.OpOr && call.Op != ir.OpNot {
		return choose(n, cond, map[string]*Node{})
	}
	var operands []oracle.Value
	for _, arg := range call.Args {
		operands = append(operands, truth(n, arg))
	}
	return connect(call.Op, operands)
}

func connect(op ir.Op, operands []oracle.Value) oracle.Value {
	call := &ir.Call{Op: op}
	for _, v := range operands {
		call.Args = append(call.Args, &ir.Const{T: ir.Type{Kind: ir.Bool}, Null: v == nil, Bool: v == true})
	}
	return oracle.Evaluate(call, nil)
}

// choose is the OR of a comparison over each choice of nodes for its paths.
func choose(n *Node, cond ir.Expr, chosen map[string]*Node) oracle.Value {
	var open *ir.Path
	ir.Inspect(cond, func(e ir.Expr) {
		if text, ok := e.(*ir.NodeText); ok {
			if _, done := chosen[text.Path.String()]; !done {
				open = text.Path
			}
		}
	})
	if open == nil {
		return oracle.Evaluate(cond, func(e ir.Expr) oracle.Value {
			if exists, ok := e.(*ir.NodeExists); ok {
				return first(n, exists.Path) != nil
			}
			return chosen[e.(*ir.NodeText).Path.String()].value()
		})
	}
	nodes := nodesOn(n, open)
	if len(nodes) == 0 {
		nodes = []*Node{nil}
	}
	var outcomes []oracle.Value
	for _, node := range nodes {
		chosen[open.String()] = node
		outcomes = append(outcomes, choose(n, cond, chosen))
	}
	delete(chosen, open.String())
	return connect(ir.OpOr, outcomes)
}
