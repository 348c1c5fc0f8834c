package decode

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// Generated tests and paths are functions of the tree t and a node n.

// words names a function after the steps that it takes.
func words(steps []*ir.PathStep) (name string) {
	for _, s := range steps {
		if s.Axis == ir.InJSON {
			name += "JSON"
		} else {
			name += goname.Exported(cmp.Or(s.Name, "any"))
		}
	}
	return name
}

var searches = map[ir.Axis][]string{
	ir.Child: {"Child"}, ir.Descendant: {"Descendant"}, ir.Attribute: {"Attribute"}, ir.ChildOrAttribute: {"Child", "Attribute"},
	ir.InJSON: {"JSON"},
}

// nodeVariable names the node that the step with that index has reached.
func nodeVariable(index int) string { return "n" + strconv.Itoa(index+1) }

// walk spells loops that run body on each node that steps[i:] lead to from a node. The nodes of the
// first of those steps must also pass extra. If body always returns, final says so.
func (e *treeEmitter) walk(from string, steps []*ir.PathStep, i int, extra expr.Term, final bool, body func(node string) gosrc.Block) (loops gosrc.Block) {
	if i == len(steps) {
		return body(from)
	}
	s, node := steps[i], nodeVariable(i)
	if position := tree.Position(s); position > 0 {
		inner := expr.If(extra, e.walk(node, steps, i+1, expr.True, final, body))
		return gosrc.Block{gosrc.Code("if $ := t.Nth($, $, $); $ != ceq.None {\n$\n}", node, from, position, e.tags[s.Name], node, inner)}
	}
	test := expr.And(extra, e.passes(s, node))
	inner := expr.If(test, e.walk(node, steps, i+1, expr.True, final, body))
	if key := tree.Key(s); key != "" {
		tag, text := e.tags[s.Name], jen.Lit(key)
		return gosrc.Block{gosrc.Code("for $ := t.Keyed($, ceq.None, $, $); $ != ceq.None; $ = t.Keyed($, $, $, $) {\n$\n}",
			node, from, tag, text, node, node, from, node, tag, text, inner)}
	}
	for _, search := range searches[s.Axis] {
		if final && test.IsTrue() && i == len(steps)-1 {
			loops = append(loops, e.ifFound(search, from, node, s, inner))
		} else {
			loops = append(loops, e.loop(search, from, node, s, inner))
		}
	}
	return loops
}

// ifFound is loop for a body that always returns.
func (e *treeEmitter) ifFound(search, from, node string, s *ir.PathStep, body gosrc.Block) jen.Code {
	return gosrc.Code("if $ := t.$($, ceq.None, $); $ != ceq.None {\n$\n}", node, search, from, e.tags[s.Name], node, body)
}

func (e *treeEmitter) loop(search, from, node string, s *ir.PathStep, body gosrc.Block) jen.Code {
	return gosrc.Code("for $ := t.$($, ceq.None, $); $ != ceq.None; $ = t.$($, $, $) {\n$\n}",
		node, search, from, e.tags[s.Name], node, node, search, from, node, e.tags[s.Name], body)
}

// first spells the first node on a path from n, or None.
func (e *treeEmitter) first(p *ir.Path) jen.Code {
	if node := e.direct(p); node != nil {
		return node
	}
	if e.isData(p) {
		return gosrc.Code("t.Along(n, $)", e.steps(p))
	}
	return gosrc.Code("$(t, n)", e.finder(p))
}

// isData reports whether the runtime finds the first node on a path.
func (e *treeEmitter) isData(p *ir.Path) bool {
	return e.source.PathsAreData && tree.CanBeData(p)
}

// finder declares the function that gives the first node on a path.
func (e *treeEmitter) finder(p *ir.Path) string {
	return e.once("first "+p.String(), "Find"+words(p.Steps), func(name string) {
		var body gosrc.Block
		if node := e.direct(p); node != nil {
			body.Add("return $", node)
		} else {
			body = e.search(p)
		}
		e.declare("$\nfunc $(t *ceq.Tree, n ceq.Node) ceq.Node {\n$\n}", gosrc.Comment("%s", p), name, body)
	})
}

// direct spells the first node on a path that needs no function, or returns nil.
func (e *treeEmitter) direct(p *ir.Path) jen.Code {
	switch {
	case len(p.Steps) == 0 && p.Up == 0:
		return jen.Id("n")
	case len(p.Steps) == 0:
		return jen.Id("ceq.None") // an ancestor has no value while its children are read
	case len(p.Steps) != 1 || p.Up > 0 || len(p.Steps[0].Filters) > 0:
		return nil
	case p.Steps[0].Axis == ir.ChildOrAttribute:
		return gosrc.Code("t.Member(n, $)", e.tags[p.Steps[0].Name])
	}
	return gosrc.Code("t.$(n, ceq.None, $)", searches[p.Steps[0].Axis][0], e.tags[p.Steps[0].Name])
}

// only spells the search that all predicates on a path share.
func (e *treeEmitter) only(p *ir.Path) jen.Code {
	var tags []jen.Code
	for _, s := range p.Steps {
		tags = append(tags, jen.Id(e.tags[s.Name]))
	}
	return gosrc.Code("t.Only($, n, $)", e.memo("only "+p.String(), "Only"+words(p.Steps)), jen.List(tags...))
}

// memo names the constant for the place at which the tree remembers something.
func (e *treeEmitter) memo(meaning, words string) string {
	if e.memos[meaning] == "" {
		e.memos[meaning] = e.name("Memo" + words)
		e.memoNames = append(e.memoNames, e.memos[meaning])
	}
	return e.memos[meaning]
}

func (e *treeEmitter) search(p *ir.Path) (body gosrc.Block) {
	from, earlier := "n", expr.True
	if p.Up > 0 {
		body.Add("above := $", ancestor(p.Up))
		from, earlier = "above", expr.Atom("t.Before($, n)", nodeVariable(0))
	}
	unordered := !tree.InDocumentOrder(p)
	if unordered {
		body.Add("found := ceq.None")
	}
	body.Append(e.walk(from, p.Steps, 0, earlier, !unordered, func(node string) gosrc.Block {
		if unordered && tree.EntersJSON(p) {
			return gosrc.Block{gosrc.Code("found = t.Earlier(found, $)", node)}
		} else if unordered {
			return gosrc.Block{gosrc.Code("found = ceq.Earlier(found, $)", node)}
		}
		return gosrc.Block{gosrc.Code("return $", node)}
	}))
	switch dotted := tree.MayBeDotted(p.Steps); {
	case dotted && unordered:
		body.Add("if found != ceq.None {\nreturn found\n}")
		fallthrough
	case dotted:
		body.Add("return t.Dotted(n, $, $)", p.Up, e.steps(p))
	case unordered:
		body.Add("return found")
	default:
		body.Add("return ceq.None")
	}
	return body
}

// passes spells whether a node passes a step's predicates.
func (e *treeEmitter) passes(s *ir.PathStep, node string) expr.Term {
	if len(s.Filters) == 0 {
		return expr.True
	}
	return expr.Atom("$(t, $)", e.filter(s), node)
}

// filter declares the function that tests the predicates of a step that has some.
func (e *treeEmitter) filter(s *ir.PathStep) string {
	if len(s.Filters) == 1 && s.Filters[0].Cond != nil {
		if name := e.predicateFunction(s.Filters[0].Cond); name != "" {
			return name
		}
	}
	return e.once("filter "+s.String(), "Is"+words([]*ir.PathStep{s}), func(name string) {
		test := expr.True
		for i, f := range s.Filters {
			if f.Cond != nil {
				test = expr.And(test, e.predicate(f.Cond, true))
				continue
			}
			earlier := "nil"
			if i > 0 {
				earlier = e.filter(&ir.PathStep{Axis: s.Axis, Name: s.Name, Filters: s.Filters[:i]})
			}
			test = expr.And(test, expr.Atom("t.Position(n, $, $, $)", min(f.Position, 1<<30), e.tags[s.Name], earlier))
		}
		e.declare("$\nfunc $(t *ceq.Tree, n ceq.Node) bool {\nreturn $\n}", gosrc.Comment("%s", s), name, test.Code())
	})
}

// reaches spells whether a selector's steps lead to n, which it tests from n upwards. With last set,
// the steps are the whole selector, and otherwise n is an ancestor of the candidate.
func (e *treeEmitter) reaches(steps []*ir.PathStep, last bool) expr.Term {
	tags, predicates := expr.True, expr.True
	for up, i := 0, len(steps)-1; ; up, i = up+1, i-1 {
		s, node := steps[i], ancestor(up)
		if s.Name != "" || i > 0 || s.Axis == ir.Descendant { // IsDocument, below, is test enough for /*
			tags = expr.And(tags, expr.Atom("t.Is($, $)", node, e.tags[s.Name]))
		}
		predicates = expr.And(e.selectorPredicates(s, node, last && up == 0), predicates)
		switch {
		case s.Axis == ir.Descendant && i > 0:
			return expr.And(tags, expr.Atom("$(t, $)", e.under(steps[:i]), node), predicates)
		case s.Axis == ir.Descendant:
			return expr.And(tags, predicates)
		case i == 0:
			return expr.And(tags, expr.Atom("t.IsDocument($)", node), predicates)
		}
	}
}

func ancestor(levels int) string {
	switch levels {
	case 0:
		return "n"
	case 1:
		return "t.Parent(n)"
	}
	return fmt.Sprintf("t.Ancestor(n, %d)", levels)
}

func (e *treeEmitter) selectorPredicates(s *ir.PathStep, node string, isCandidate bool) expr.Term {
	switch {
	case len(s.Filters) == 0:
		return expr.True
	case isCandidate && e.source.Input != nil:
		return expr.Or(expr.Atom("t.ShapeOnly()"), e.passes(s, node))
	case isCandidate:
		return e.passes(s, node)
	}
	filter := e.filter(s)
	return expr.Atom("t.Recall($, $, $)", e.memo(filter, "Passes"+words([]*ir.PathStep{s})), node, filter)
}

// under declares the function that says whether steps lead to some ancestor of a node.
func (e *treeEmitter) under(steps []*ir.PathStep) string {
	selector := (&ir.Branch{Path: &ir.Path{Steps: steps}}).String()
	return e.once("under "+selector, "Under"+words(steps), func(name string) {
		e.declare(`$
			func $(t *ceq.Tree, n ceq.Node) bool {
				for n = t.Parent(n); n != ceq.None && t.Step(); n = t.Parent(n) {
					if $ {
						return true
					}
				}
				return false
			}`, gosrc.Comment("under %s", selector), name, e.reaches(steps, false).Code())
	})
}
