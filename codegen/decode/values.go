package decode

import (
	"fmt"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// nodes says which nodes a condition has in variables.
type nodes struct {
	chosen func(*ir.NodeText) string // in a predicate
	bound  map[*ir.Binding]string    // the latest nodes of some bindings
}

// spelled is an expression that is already Go.
type spelled struct {
	expr.Value
	kind ir.Kind
}

func (s *spelled) Type() ir.Type { return ir.Type{Kind: s.kind} }

// holds spells whether a condition is true. Each Optional that it gets from the tree goes through read.
func (e *treeEmitter) holds(cond ir.Expr, from nodes, read func(code string) expr.Value) expr.Term {
	node := func(x ir.Expr) string {
		if text, ok := x.(*ir.NodeText); ok {
			return from.chosen(text)
		}
		return e.boundNode(x, from)
	}
	// The tree reads a node as a number itself, since it knows the input's decimal mark.
	cond = ir.Rewrite(cond, func(x ir.Expr) ir.Expr {
		call, ok := x.(*ir.Call)
		switch {
		case ok && call.Op == ir.OpNumber && node(call.Args[0]) != "":
			return &spelled{read(fmt.Sprintf("t.Number(%s)", node(call.Args[0]))), ir.Float}
		case ok && call.Op == ir.OpCompareInt && node(call.Args[0]) != "":
			return &spelled{read(fmt.Sprintf("t.CompareInt(%s, %d)", node(call.Args[0]), call.Args[1].(*ir.Const).Int)), ir.Int}
		case ok && call.Op == ir.OpCompareText && node(call.Args[0]) != "" && node(call.Args[1]) != "":
			return &spelled{read(fmt.Sprintf("t.Compare(%s, %s)", node(call.Args[0]), node(call.Args[1]))), ir.Int}
		}
		return x
	})
	return expr.Speller{Constants: e.constants, Text: "t.Scratch", Settings: "t.Settings()", Leaf: func(x ir.Expr) expr.Value {
		switch x := x.(type) {
		case *spelled:
			return x.Value
		case *ir.NodeText:
			return read("t.Text(" + node(x) + ")")
		case *ir.NodeExists:
			return expr.Value{Code: expr.Test("$ != ceq.None", e.first(x.Path))}
		}
		value, isOptional := e.bindingValue(x, from)
		if isOptional {
			return read(value)
		}
		return expr.Value{Code: expr.Atom("$", value)}
	}}.Holds(cond)
}

// boundNode spells the bound node whose text x is. It is empty if x is something else.
func (e *treeEmitter) boundNode(x ir.Expr, from nodes) string {
	switch x := x.(type) {
	case *ir.BindingRef:
		switch {
		case x.Tag:
			return ""
		case x.Prev:
			return "t.Previous(" + e.bindings[x.Binding] + ")"
		case from.bound[x.Binding] != "":
			return from.bound[x.Binding]
		}
		return "t.Latest(" + e.bindings[x.Binding] + ")"
	case *ir.BindingAggregate:
		if tree.PicksNode(x.Func) {
			return "t." + picker(x.Func) + "(" + e.bindings[x.Binding] + ")"
		}
	}
	return ""
}

// bindingValue spells a BindingRef or a BindingAggregate, and says whether that is an Optional.
func (e *treeEmitter) bindingValue(x ir.Expr, from nodes) (code string, isOptional bool) {
	if node := e.boundNode(x, from); node != "" {
		return "t.Text(" + node + ")", true
	}
	if ref, ok := x.(*ir.BindingRef); ok {
		node := e.boundNode(&ir.BindingRef{Binding: ref.Binding, Prev: ref.Prev}, from)
		if node == from.bound[ref.Binding] {
			return "t.Name(" + node + ")", false
		}
		return "t.Tag(" + node + ")", true
	}
	aggregate := x.(*ir.BindingAggregate)
	switch f, binding := aggregate.Func, e.bindings[aggregate.Binding]; f {
	case ir.Count:
		return "t.Count(" + binding + ")", false
	case ir.Sum, ir.Avg, ir.Min, ir.Max:
		code = "t.Summarise(" + binding + ")." + goname.Exported(f.Info().Name)
		if f.Info().Empty != ir.EmptyNull {
			return code + ".Value", false
		}
		return code, true
	default:
		panic(fmt.Sprintf("decode: no code for %v over bound nodes", f))
	}
}

// picker names the method of a decode.Tree that gives the node which an aggregate picks.
func picker(f ir.AggregateFunc) string {
	switch f {
	case ir.First:
		return "First"
	case ir.Last:
		return "Latest"
	default:
		panic(fmt.Sprintf("decode: no code for the node that %v picks", f))
	}
}
