package decode

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// pattern spells a tree pattern. Each item is a function that tries a child and then all that
// follows, so returning false backtracks.
type pattern struct {
	*treeEmitter
	*tree.Matcher
	function string // says whether the pattern selects a node
	items    map[*tree.Item]string
}

func (e *treeEmitter) pattern(m *tree.Matcher) *pattern {
	if p := e.patterns[m]; p != nil {
		return p
	}
	source, title := m.Pattern, goname.Exported(m.Name)
	p := &pattern{treeEmitter: e, Matcher: m, function: e.name("Selects" + title), items: map[*tree.Item]string{}}
	e.patterns[m] = p
	for i, item := range p.Items {
		p.items[item] = e.name("Match" + title + itemName(i))
	}

	test := e.reaches(source.Root.Path.Steps, true)
	if m.Alone != nil {
		test = expr.And(test, expr.Atom("t.BindAlone($, n)", e.slots[m.Alone.Index]))
	}
	if p.Root != nil {
		test = expr.And(test, p.braces(p.Root, nil, "n"))
	} else {
		test = expr.And(test, p.terms(p.Final, nil))
	}
	e.declare("$\nfunc $(t *ceq.Tree, n ceq.Node) bool {\nreturn $\n}", gosrc.Comment("%s: %s", place(source.Pos), source), p.function, test.Code())
	for _, item := range p.Items {
		p.declareItem(item)
	}
	return p
}

// slotRange spells the start and the end of the pattern's slots.
func (p *pattern) slotRange() string {
	if len(p.Slots) == 0 {
		return "0, 0"
	}
	return p.slots[p.Slots[0].Index] + ", " + p.slots[p.Slots[len(p.Slots)-1].Index] + "+1"
}

// braces spells whether some stretch of a node's children matches, and all that follows the braces.
func (p *pattern) braces(b *tree.Braces, owner *tree.Item, node string) expr.Term {
	var test expr.Term
	if len(b.First) == 1 {
		test = expr.Atom("t.Leftmost($, $)", node, p.items[b.First[0]])
	} else {
		test = expr.Atom("t.Leftmost($, func(t *ceq.Tree, n ceq.Node) bool {\nreturn $\n})", node, p.choices(b.First, owner, "n"))
	}
	if b.Nullable {
		return expr.Or(test, p.afterBraces(owner))
	}
	return test
}

// choices spells whether one of the items matches from a child on.
func (p *pattern) choices(items []*tree.Item, owner *tree.Item, child string) expr.Term {
	if len(items) == 1 && items[0] == nil && owner == nil && len(p.Final) == 0 {
		return expr.True
	}
	test := expr.False
	for _, item := range items {
		if item == nil {
			test = expr.Or(test, p.afterBraces(owner))
		} else {
			test = expr.Or(test, expr.Atom("$(t, $)", p.items[item], child))
		}
	}
	return test
}

// afterBraces spells whether what follows the owner's braces matches.
func (p *pattern) afterBraces(owner *tree.Item) expr.Term {
	if owner == nil {
		if len(p.Final) == 0 {
			return expr.Atom("true") // not expr.True, which would fold away the preferred choices before it
		}
		return expr.Atom("$(t)", p.once("final "+p.function, p.function[len(p.names.Private("")):]+"Where", func(name string) {
			p.declare("func $(t *ceq.Tree) bool {\nreturn $\n}", name, p.terms(p.Final, nil).Code())
		}))
	}
	return expr.Atom("$(t)", p.once("after "+p.items[owner], p.items[owner][len(p.names.Private("")):]+"Rest", func(name string) {
		p.declare("func $(t *ceq.Tree) bool {\nreturn $\n}", name, p.following(owner, "t.Latest("+p.slots[owner.Slot.Index]+")").Code())
	}))
}

// following spells whether what follows an item matches, once it has taken a child.
func (p *pattern) following(item *tree.Item, child string) expr.Term {
	return p.choices(item.Next, item.Owner, "t.Next("+child+")")
}

// terms spells whether terms of the pattern's where hold. The latest node of own, which may be nil, is n.
func (p *pattern) terms(terms []tree.Term, own *ir.Binding) expr.Term {
	shape, values := expr.True, expr.True
	for _, term := range terms {
		test := expr.False
		for _, b := range term.Previous {
			test = expr.Or(test, expr.Test("t.Count($) < 2", p.bindings[b]))
		}
		if test = expr.Or(test, p.term(term, own)); term.Shape {
			shape = expr.And(shape, test)
		} else {
			values = expr.And(values, test)
		}
	}
	return expr.And(shape, expr.Or(expr.Atom("t.ShapeOnly()"), values))
}

// term spells whether a term holds. One that needs a statement gets a function.
func (p *pattern) term(term tree.Term, own *ir.Binding) expr.Term {
	t := p.condition(term.Expr, term.ToleratesNull, nodes{bound: map[*ir.Binding]string{own: "n"}})
	if t.read == "" {
		return t.Term
	}
	name, parameter, argument := "Check"+goname.Exported(p.Name), "", ""
	if own != nil {
		name, parameter, argument = name+goname.Exported(own.Name), ", n ceq.Node", ", n"
	}
	name = p.name(name)
	p.declare("$\nfunc $(t *ceq.Tree$) bool {\n$\n}",
		gosrc.Comment("%s: %s", place(term.Pos), ir.FormatExpr(term.Expr, nil)), name, parameter, t.returned())
	return expr.Atom("$(t$)", name, argument)
}

func (p *pattern) declareItem(item *tree.Item) {
	var body gosrc.Block
	body.Add("if n == ceq.None || !t.Step() {\nreturn false\n}")
	label := (&ir.AnyNode{Binding: item.Binding}).String()
	switch {
	case item.Braces != nil:
		label = item.Branch.String()
		body.Append(bound(p.slots[item.Slot.Index], p.branch(item.Branch, false, func(node string) gosrc.Block {
			return succeedIf(p.braces(item.Braces, item, node))
		})))
	case item.Branch != nil:
		label = item.Branch.String()
		body.Append(p.plainBranch(item))
	case item.Binding != nil:
		body.Append(bound(p.slots[item.Slot.Index], succeedIf(expr.And(p.terms(item.Terms, item.Binding), p.following(item, "n")))))
	default:
		body.Add("return $", p.following(item, "n").Code())
	}
	p.declare("$\nfunc $(t *ceq.Tree, n ceq.Node) bool {\n$\n}", gosrc.Comment("%s", label), p.items[item], body)
}

func succeedIf(test expr.Term) gosrc.Block {
	return gosrc.Block{gosrc.Code("if $ {\nreturn true\n}", test.Code())}
}

// bound spells trying something with n bound.
func bound(binding string, try gosrc.Block) gosrc.Block {
	return gosrc.Block{gosrc.Code("t.Bind($, n)\n$\nt.Unbind($)\nreturn false", binding, try, binding)}
}

// branch spells running body on each node that a path leads to, when its first step is tried on n.
// If body always returns, final says so.
func (p *pattern) branch(b *ir.Branch, final bool, body func(node string) gosrc.Block) gosrc.Block {
	steps := b.Path.Steps
	if s := steps[0]; s.Axis != ir.Descendant {
		return expr.If(expr.And(expr.Atom("t.Is(n, $)", p.tags[s.Name]), p.passes(s, "n")), p.walk("n", steps, 1, expr.True, final, body))
	}
	node := nodeVariable(0)
	if final && len(steps) == 1 && len(steps[0].Filters) == 0 {
		return gosrc.Block{p.ifFound("Within", "n", node, steps[0], body(node))}
	}
	return gosrc.Block{p.loop("Within", "n", node, steps[0], expr.If(p.passes(steps[0], node), p.walk(node, steps, 1, expr.True, final, body)))}
}

// plainBranch spells an item that only asks whether its path leads anywhere.
func (p *pattern) plainBranch(item *tree.Item) gosrc.Block {
	following := p.following(item, "n")
	if steps := item.Branch.Path.Steps; len(steps) == 1 && steps[0].Axis != ir.Descendant {
		test := expr.And(expr.Atom("t.Is(n, $)", p.tags[steps[0].Name]), p.passes(steps[0], "n"), following)
		return gosrc.Block{jen.Return(test.Code())}
	}
	return append(p.branch(item.Branch, true, func(string) gosrc.Block {
		return gosrc.Block{jen.Return(following.Code())}
	}), jen.Return(jen.False()))
}
