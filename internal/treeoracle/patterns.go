package treeoracle

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/oracle"
)

// attempt is one try of a pattern on a node. Its methods take the rest of the match as a function.
type attempt struct {
	pattern   *ir.TreePattern
	shapeOnly bool
	bound     map[*ir.Binding][]*Node
}

// match tries a pattern on a node of a document, and returns its bindings or nil.
func match(p *ir.TreePattern, document, n *Node, shapeOnly bool) *attempt {
	steps := slices.Clone(p.Root.Path.Steps)
	if shapeOnly {
		last := steps[len(steps)-1]
		steps[len(steps)-1] = &ir.PathStep{Axis: last.Axis, Name: last.Name}
	}
	// A document has no siblings.
	above := document.Parent
	document.Parent = &Node{Children: []*Node{document}}
	reached := slices.Contains(follow([]*Node{document.Parent}, steps), n)
	document.Parent = above

	a := &attempt{p, shapeOnly, map[*ir.Binding][]*Node{}}
	if p.Bare && len(p.Bindings) > 0 {
		a.bound[p.Bindings[0]] = []*Node{n}
		reached = reached && a.termsHold(p.Bindings[0])
	}
	if reached && a.braces(p.Root.Children, n, func() bool { return a.termsHold(nil) }) {
		return a
	}
	return nil
}

func (a *attempt) braces(re ir.Siblings, n *Node, rest func() bool) bool {
	if re == nil {
		return rest()
	}
	for start := range n.Children {
		if a.siblings(re, n.Children[start:], func(left []*Node) bool { return len(left) < len(n.Children)-start && rest() }) {
			return true
		}
	}
	return a.siblings(re, nil, func([]*Node) bool { return rest() })
}

func (a *attempt) siblings(re ir.Siblings, nodes []*Node, rest func(left []*Node) bool) bool {
	switch re := re.(type) {
	case *ir.SiblingSeq:
		if len(re.Parts) == 0 {
			return rest(nodes)
		}
		return a.siblings(re.Parts[0], nodes, func(left []*Node) bool { return a.siblings(&ir.SiblingSeq{Parts: re.Parts[1:]}, left, rest) })
	case *ir.SiblingOr:
		return slices.ContainsFunc(re.Parts, func(part ir.Siblings) bool { return a.siblings(part, nodes, rest) })
	case *ir.SiblingRepeat:
		more := rest
		if re.Many {
			more = func(left []*Node) bool {
				return a.siblings(&ir.SiblingRepeat{Body: re.Body, Optional: true, Many: true}, left, rest)
			}
		}
		if !re.Optional {
			return a.siblings(re.Body, nodes, more)
		}
		return a.siblings(re.Body, nodes, func(left []*Node) bool { return len(left) < len(nodes) && more(left) }) || rest(nodes)
	}
	return len(nodes) > 0 && a.child(re, nodes[0], func() bool { return rest(nodes[1:]) })
}

func (a *attempt) child(re ir.Siblings, n *Node, rest func() bool) bool {
	if branch, ok := re.(*ir.Branch); ok {
		starts := keep(step(n.Parent, branch.Path.Steps[0]), func(c *Node) bool { return n.start <= c.start && c.end <= n.end })
		return slices.ContainsFunc(follow(starts, branch.Path.Steps[1:]), func(c *Node) bool { return a.braces(branch.Children, c, rest) })
	}
	binding := re.(*ir.AnyNode).Binding
	if binding == nil {
		return rest()
	}
	before := a.bound[binding]
	a.bound[binding] = append(slices.Clone(before), n)
	if a.termsHold(binding) && rest() {
		return true
	}
	a.bound[binding] = before
	return false
}

// termsHold checks the terms that belong to a binding, or with nil to the end.
func (a *attempt) termsHold(at *ir.Binding) bool {
	for _, term := range a.pattern.Where {
		var owner *ir.Binding
		excused, readsValue := false, false
		for _, b := range a.pattern.Bindings {
			direct, summarised := false, false
			ir.Inspect(term.Expr, func(e ir.Expr) {
				if ref, ok := e.(*ir.BindingRef); ok && ref.Binding == b {
					direct, readsValue, excused = true, readsValue || !ref.Tag, excused || ref.Prev && len(a.bound[b]) < 2
				} else if aggregate, ok := e.(*ir.BindingAggregate); ok && aggregate.Binding == b {
					summarised, readsValue = true, true
				}
			})
			if direct {
				owner = b
			} else if summarised {
				owner = nil
			}
		}
		if owner == at && !excused && !(a.shapeOnly && readsValue) && oracle.Evaluate(term.Expr, a.leaf) != true {
			return false
		}
	}
	return true
}

func (a *attempt) leaf(e ir.Expr) oracle.Value {
	if aggregate, ok := e.(*ir.BindingAggregate); ok {
		return summarise(aggregate.Func, a.bound[aggregate.Binding])
	}
	ref := e.(*ir.BindingRef)
	nodes := a.bound[ref.Binding]
	if ref.Prev && len(nodes) > 0 {
		nodes = nodes[:len(nodes)-1]
	}
	switch {
	case len(nodes) == 0:
		return nil
	case ref.Tag:
		return nodes[len(nodes)-1].Name
	}
	return nodes[len(nodes)-1].value()
}

func summarise(f ir.AggregateFunc, nodes []*Node) oracle.Value {
	var numbers []float64
	sum := 0.0
	for _, n := range nodes {
		if number, ok := numberOf(n).(float64); ok {
			numbers, sum = append(numbers, number), sum+number
		}
	}
	switch {
	case f == ir.Count:
		return int64(len(nodes))
	case f == ir.Sum:
		return sum
	case f == ir.First && len(nodes) > 0:
		return nodes[0].value()
	case f == ir.Last && len(nodes) > 0:
		return nodes[len(nodes)-1].value()
	case len(numbers) == 0:
		return nil
	case f == ir.Min:
		return slices.Min(numbers)
	case f == ir.Max:
		return slices.Max(numbers)
	}
	return sum / float64(len(numbers))
}

func numberOf(n *Node) oracle.Value {
	call := &ir.Call{Op: ir.OpNumber, Args: []ir.Expr{&ir.NodeText{}}}
	return oracle.Evaluate(call, func(ir.Expr) oracle.Value { return n.value() })
}
