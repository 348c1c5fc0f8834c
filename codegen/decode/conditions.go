package decode

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// predicate spells whether a predicate on n is the wanted truth value, and not null.
func (e *treeEmitter) predicate(cond ir.Expr, want bool) expr.Term {
	call, _ := cond.(*ir.Call)
	switch {
	case call != nil && call.Op == ir.OpNot:
		return e.predicate(call.Args[0], !want)
	case call != nil && (call.Op == ir.OpAnd || call.Op == ir.OpOr):
		var terms []expr.Term
		for _, arg := range call.Args {
			terms = append(terms, e.predicate(arg, want))
		}
		if call.Op == ir.OpAnd == want {
			return expr.And(terms...)
		}
		return expr.Or(terms...)
	}
	c := &comparison{treeEmitter: e, Comparison: tree.NewComparison(cond), notFalse: !want}
	if want {
		return c.choose(nil)
	}
	return expr.Not(c.choose(nil))
}

// comparison spells whether some choice of nodes makes a condition true, or with notFalse, true or null.
type comparison struct {
	*treeEmitter
	*tree.Comparison
	notFalse bool
}

// choose spells the test, given the nodes chosen for the first paths.
func (c *comparison) choose(chosen []string) expr.Term {
	if len(chosen) == len(c.Paths) {
		node := func(text *ir.NodeText) string { return chosen[c.Index(text.Path)] }
		if c.notFalse {
			return expr.Not(c.holds(&ir.Call{Op: ir.OpNot, Args: []ir.Expr{c.Cond}, T: ir.Type{Kind: ir.Bool}}, node))
		}
		return c.holds(c.Cond, node)
	}
	path, text := c.Paths[len(chosen)], ir.FormatExpr(c.Cond, nil)
	if len(path.Steps) == 0 {
		return c.choose(append(slices.Clone(chosen), "n"))
	}
	arguments, parameters := "", ""
	var names []string
	for i, node := range chosen {
		names = append(names, "v"+strconv.Itoa(i+1))
		arguments, parameters = arguments+", "+node, parameters+", "+names[i]
	}
	meaning := "choose " + strconv.FormatBool(c.notFalse) + strconv.Itoa(len(chosen)) + text
	return expr.Atom("$(t, n$)", c.once(meaning, "Test"+words(path.Steps), func(name string) {
		with := func(node string) expr.Term { return c.choose(append(slices.Clone(names), node)) }
		var body gosrc.Block
		if tree.SharesSearch(path) {
			body.Add("if only := $; only != ceq.None {\nreturn $\n}", c.only(path), with("only").Code())
		}
		body.Append(c.walk("n", path.Steps, 0, expr.True, false, func(node string) gosrc.Block {
			return expr.If(with(node), gosrc.Block{jen.Return(jen.True())})
		}))
		otherwise := expr.False
		if c.notFalse || c.ToleratesNull {
			otherwise = expr.And(expr.Test("$ == ceq.None", c.first(path)), with("ceq.None"))
		}
		body.Add("return $", otherwise.Code())
		if c.notFalse {
			text = "(" + text + ") is not false"
		}
		c.declare("$\nfunc $(t *ceq.Tree, n$ ceq.Node) bool {\n$\n}", gosrc.Comment("%s", text), name, parameters, body)
	}), arguments)
}

// spelled is an expression that is already Go.
type spelled struct {
	expr.Value
	kind ir.Kind
}

func (s *spelled) Type() ir.Type { return ir.Type{Kind: s.kind} }

func optional(code jen.Code) expr.Value {
	return expr.Value{Code: expr.Atom("$.Value", code), Valid: expr.Atom("$.Valid", code)}
}

// holds spells whether a condition is true. The nodes of its paths come from chosen.
func (e *treeEmitter) holds(cond ir.Expr, chosen func(*ir.NodeText) string) expr.Term {
	node := func(x ir.Expr) jen.Code {
		if text, ok := x.(*ir.NodeText); ok {
			return jen.Id(chosen(text))
		}
		return e.boundNode(x)
	}
	// The tree reads a node as a number itself, since it knows the input's decimal mark.
	cond = ir.Rewrite(cond, func(x ir.Expr) ir.Expr {
		call, ok := x.(*ir.Call)
		switch {
		case ok && call.Op == ir.OpNumber && node(call.Args[0]) != nil:
			return &spelled{optional(gosrc.Code("t.Number($)", node(call.Args[0]))), ir.Float}
		case ok && call.Op == ir.OpCompareInt && node(call.Args[0]) != nil:
			return &spelled{optional(gosrc.Code("t.CompareInt($, $)", node(call.Args[0]), jen.Lit(call.Args[1].(*ir.Const).Int))), ir.Int}
		case ok && call.Op == ir.OpCompareText && node(call.Args[0]) != nil && node(call.Args[1]) != nil:
			return &spelled{optional(gosrc.Code("t.Compare($, $)", node(call.Args[0]), node(call.Args[1]))), ir.Int}
		}
		return x
	})
	return expr.Speller{Constants: e.constants, Text: "t.Scratch", Leaf: func(x ir.Expr) expr.Value {
		switch x := x.(type) {
		case *spelled:
			return x.Value
		case *ir.NodeText:
			return optional(gosrc.Code("t.Text($)", node(x)))
		case *ir.NodeExists:
			return expr.Value{Code: expr.Test("$ != ceq.None", e.first(x.Path))}
		}
		value, isOptional := e.bindingValue(x)
		if isOptional {
			return optional(value)
		}
		return expr.Value{Code: expr.Atom("$", value)}
	}}.Holds(cond)
}

// boundNode spells the bound node whose text x is, or returns nil if it is something else.
func (e *treeEmitter) boundNode(x ir.Expr) jen.Code {
	switch x := x.(type) {
	case *ir.BindingRef:
		if x.Tag {
			return nil
		}
		if x.Prev {
			return gosrc.Code("t.Previous($)", e.bindings[x.Binding])
		}
		return gosrc.Code("t.Latest($)", e.bindings[x.Binding])
	case *ir.BindingAggregate:
		if tree.PicksNode(x.Func) {
			return gosrc.Code("t.$($)", picker(x.Func), e.bindings[x.Binding])
		}
	}
	return nil
}

// bindingValue spells a BindingRef or a BindingAggregate, and says whether that is an Optional.
func (e *treeEmitter) bindingValue(x ir.Expr) (code jen.Code, isOptional bool) {
	if node := e.boundNode(x); node != nil {
		return gosrc.Code("t.Text($)", node), true
	}
	if ref, ok := x.(*ir.BindingRef); ok {
		return gosrc.Code("t.Tag($)", e.boundNode(&ir.BindingRef{Binding: ref.Binding, Prev: ref.Prev})), true
	}
	aggregate := x.(*ir.BindingAggregate)
	switch f := aggregate.Func; f {
	case ir.Count:
		return gosrc.Code("t.Count($)", e.bindings[aggregate.Binding]), false
	case ir.Sum, ir.Avg, ir.Min, ir.Max:
		return gosrc.Code("t.Summarise($).$", e.bindings[aggregate.Binding], goname.Exported(f.Info().Name)), true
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
