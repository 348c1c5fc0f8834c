package decode

import (
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/tree"
)

// Where a source's paths are data, a comparison of one node's value needs only a function of that
// value, which many paths share. Loops would take twenty times as long to compile.

var axes = map[ir.Axis]string{ir.Descendant: "ToDescendant", ir.Attribute: "ToAttribute", ir.ChildOrAttribute: "ToMember", ir.InJSON: "ToJSON"}

// steps declares a path as data.
func (e *treeEmitter) steps(p *ir.Path) string {
	return e.once("steps "+p.String(), "Path"+words(p.Steps), func(name string) {
		e.declare("$\nvar $ = []ceq.Step{$}", gosrc.Comment("%s", p), name, e.stepRows(p))
	})
}

func (e *treeEmitter) stepRows(p *ir.Path) string {
	var rows []string
	for _, s := range p.Steps {
		row := "Tag: " + e.tags[s.Name]
		if s.Axis != ir.Child {
			row = "Axis: ceq." + axes[s.Axis] + ", " + row
		}
		if len(s.Filters) > 0 {
			row += ", Passes: " + e.filter(s)
		}
		if key := tree.Key(s); key != "" {
			row += ", Key: " + strconv.Quote(key)
		}
		rows = append(rows, "{"+row+"}")
	}
	return strings.Join(rows, ", ")
}

// someDotted spells whether dotted keys give p a node, for which body returns true. It is False if they cannot.
func (e *treeEmitter) someDotted(p *ir.Path, body func() gosrc.Block) expr.Term {
	if !tree.MayBeDotted(p.Steps) {
		return expr.False
	}
	return expr.And(expr.Atom("t.HasDotted()"), expr.Atom("t.SomeDotted(n, $, $, func(dotted ceq.Node) bool {\n$\n})", p.Up, e.steps(p), body()))
}

// valueTest spells whether a comparison of one value has the wanted result, and is not null.
func (e *treeEmitter) valueTest(c *tree.Comparison, want bool) expr.Term {
	cond, quantifier := c.Cond, "Some"
	if !want {
		cond, quantifier = &ir.Call{Op: ir.OpNot, Args: []ir.Expr{cond}, T: ir.Type{Kind: ir.Bool}}, "Every"
	}
	goType := map[tree.Reading]string{tree.ReadsText: "string", tree.ReadsNumber: "float64"}[c.Reads]
	cond = ir.Rewrite(cond, func(x ir.Expr) ir.Expr {
		if _, ok := x.(*ir.NodeText); ok {
			return &ir.NodeText{Path: &ir.Path{}}
		}
		return x
	})
	text := ir.FormatExpr(cond, nil)
	test := e.once("value "+text, "Test"+c.Reads.String(), func(name string) {
		from := nodes{chosen: func(*ir.NodeText) string { return "n" }}
		holds := e.holds(cond, from, func(string) expr.Value { return expr.Value{Code: expr.Atom("v")} })
		e.declare("$\nfunc $(t *ceq.Tree, v $) bool { return $ }", gosrc.Comment("%s", text), name, goType, holds.Code())
	})
	return expr.Atom("t.$$(n, $, $)", quantifier, c.Reads.String(), e.steps(c.Paths[0]), test)
}
