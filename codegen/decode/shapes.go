package decode

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// shapeFit declares the function that tries all the patterns of one shape. It is a loop over the
// places to start, in which each item's child is a variable.
func (e *treeEmitter) shapeFit(s tree.Stream, shape *tree.Shape) string {
	first := s.Patterns[shape.Patterns[0]]
	var before, loop gosrc.Block
	before.Append(unless(plain(e.reaches(shape.Steps, true)), "return"))
	for i, item := range first.Items {
		node := nodeVariable(i)
		if i > 0 {
			loop.Add("$ := t.Next($)\nif $ == ceq.None {\nreturn\n}", node, nodeVariable(i-1), node)
		}
		if item.Branch != nil {
			step := item.Branch.Path.Steps[0]
			loop.Append(unless(plain(expr.And(expr.Atom("t.Is($, $)", node, e.tags[step.Name]), e.passes(step, node))), "continue"))
		}
		for _, term := range item.Terms {
			if term.Shape {
				loop.Append(unless(e.fixedTerm(first.Matcher, term), "continue"))
			}
		}
	}
	var titles, fits []string
	for _, i := range shape.Patterns {
		p, selects := s.Patterns[i], expr.True
		if steps := p.Pattern.Root.Path.Steps; len(steps[len(steps)-1].Filters) > 0 {
			passes := "passes" + strconv.Itoa(i)
			before.Add("$ := $", passes, e.passes(steps[len(steps)-1], "n").Code())
			selects = expr.Atom("$", passes)
		}
		loop = append(loop, gosrc.Comment("%s: %s", place(p.Pattern.Pos), p.Pattern), e.improve(p, i, expr.And(selects, e.valueCheck(p.Matcher))))
		titles, fits = append(titles, "$"+p.Name), append(fits, "fits["+strconv.Itoa(i)+"]")
	}
	worst := fits[0]
	if len(fits) > 1 {
		worst = "min(" + strings.Join(fits, ", ") + ")"
	}
	loop.Add("if $ == ceq.Selected {\nreturn\n}", worst)
	name := e.name("FitShapeOf" + goname.Exported(first.Name))
	e.declare(`$
		func $(t *ceq.Tree, n ceq.Node, fits []ceq.Fit) {
			$
			for n1 := t.Child(n, ceq.None, ceq.Any); n1 != ceq.None; n1 = t.Next(n1) {
				$
			}
		}`, gosrc.Comment("%s tries %s in one pass over the children.", name, strings.Join(titles, ", ")), name, before, loop)
	return name
}

// unless spells leaving by a jump if a test fails.
func unless(t test, jump string) gosrc.Block {
	return t.not().then(gosrc.Block{gosrc.Code("$", jump)})
}

// improve spells taking the stretch at hand for the pattern at that place, if it is the best so far.
func (e *treeEmitter) improve(p tree.StreamPattern, place int, selects expr.Term) jen.Code {
	var binds gosrc.Block
	for i, item := range p.Items {
		if item.Binding != nil && p.Captures(item.Binding) {
			binds.Add("t.BindAlone($, $)", e.bindings[item.Binding], nodeVariable(i))
		}
	}
	if len(binds) == 0 {
		return gosrc.Code("if fits[$] != ceq.Selected {\nfits[$].Improve($)\n}", place, place, selects.Code())
	}
	return gosrc.Code("if fits[$] != ceq.Selected && fits[$].Improve($) {\n$\n}", place, place, selects.Code(), binds)
}

// fixedTerm spells a term of a pattern that has a Shape.
func (e *treeEmitter) fixedTerm(m *tree.Matcher, term tree.Term) test {
	variables := map[*ir.Binding]string{}
	for i, item := range m.Items {
		variables[item.Binding] = nodeVariable(i)
	}
	return e.condition(term.Expr, term.ToleratesNull, nodes{bound: variables})
}

// valueCheck spells whether the stretch at hand passes the terms that are not part of the shape.
func (e *treeEmitter) valueCheck(m *tree.Matcher) expr.Term {
	var children []string
	var terms []tree.Term
	for i, item := range m.Items {
		for _, term := range item.Terms {
			if !term.Shape {
				terms = append(terms, term)
			}
		}
		children = append(children, nodeVariable(i))
	}
	if len(terms) == 0 {
		return expr.True
	}
	list := strings.Join(children, ", ")
	return expr.Atom("$(t, $)", e.once("values of "+strconv.Itoa(m.Slots[0].Index), "Check"+goname.Exported(m.Name), func(name string) {
		var body gosrc.Block
		for i, term := range terms {
			body.Add("$", gosrc.Comment("%s: %s", place(term.Pos), ir.FormatExpr(term.Expr, nil)))
			if t := e.fixedTerm(m, term); i < len(terms)-1 {
				body.Append(unless(t, "return false"))
			} else {
				body.Append(t.returned())
			}
		}
		e.declare("func $(t *ceq.Tree, $ ceq.Node) bool {\n$\n}", name, list, body)
	}), list)
}
