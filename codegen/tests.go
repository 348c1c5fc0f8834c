package codegen

import (
	"fmt"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// testField names the member of an event type's tests that holds one of them.
func (g *generator) testField(e *plan.Event, owner any, base string) (name, selector string) {
	name = g.tests[e].name(owner, base)
	return name, "m." + g.testsOf(e) + "." + name
}

func (g *generator) testsOf(e *plan.Event) string {
	return g.members.name(e, "on"+goname.Exported(e.Event.Name))
}

func (g *generator) testName(e *plan.Event, p *nfa.Predicate) (name, selector string) {
	if p.Side != nil {
		return g.testField(e, p, "by"+goname.Exported(describe(p.Side.Key[0])))
	}
	return g.testField(e, p, describe(p.Expr))
}

func (g *generator) switchTag(e *plan.Event, s *plan.Switch) string {
	if s.Direct {
		return "e." + goname.Field(s.Expr.(*ir.FieldRef).Field)
	}
	_, selector := g.testField(e, s, describe(s.Expr))
	return selector
}

func caseLabel(t *plan.Test) term {
	switch {
	case t.Switch.Direct:
		return expr.LiteralTerm(t.Value)
	case t.Value.T.Kind == ir.Int:
		return expr.Constant(fmt.Sprintf("%d /* %d */", t.Number, t.Value.Int))
	}
	return expr.Constant(fmt.Sprintf("%d /* %s */", t.Number, describe(t.Value)))
}

// passes reads the results of tests that have been computed.
func (g *generator) passes(e *plan.Event, tests plan.Tests) (all term) {
	for _, t := range tests {
		if t.Kind == plan.Case {
			all = expr.And(all, expr.Equal(expr.Atom(g.switchTag(e, t.Switch)), caseLabel(t)))
		} else {
			_, selector := g.testName(e, t.Predicate)
			all = expr.And(all, expr.Atom(selector))
		}
	}
	return all
}

func (g *generator) guard(e *plan.Event, guard plan.Guard) term {
	if len(guard.Cases) > 0 {
		return g.anyCase(e, guard.Cases)
	}
	some := expr.False
	for _, tests := range guard.Any {
		some = expr.Or(some, g.passes(e, tests))
	}
	return some
}

func (g *generator) anyCase(e *plan.Event, cases plan.Tests) term {
	sw := cases[0].Switch
	if !sw.Direct {
		return expr.Test("$ != 0", g.switchTag(e, sw))
	}
	in := &ir.Call{Op: ir.OpIn, Args: []ir.Expr{sw.Expr}, T: ir.Type{Kind: ir.Bool}}
	for _, c := range cases {
		in.Args = append(in.Args, c.Value)
	}
	return g.eventSpeller().Holds(in)
}

// computeTests evaluates each condition on the event alone.
func (g *generator) computeTests(e *plan.Event) block {
	var fields, body block
	for _, sw := range e.Switches {
		if !sw.Direct {
			name, _ := g.testField(e, sw, describe(sw.Expr))
			fields.Add("$ int32 // which constant it equals, or 0", name)
			body.Append(g.numberCase(e, sw))
		}
	}
	computed := map[*plan.Test]block{}
	for _, t := range e.Tests {
		if t.Kind == plan.Case {
			continue
		}
		name, selector := g.testName(e, t.Predicate)
		if fields.Add("$ bool", name); t.Kind == plan.Side {
			continue
		}
		computed[t] = lines("$\n$ = $", origin(t.Pos, t.Expr), selector, expr.And(g.passes(e, t.Given), g.eventSpeller().Holds(t.Expr)).Code())
		if t.Under == nil {
			body.Append(computed[t])
		}
	}
	if len(fields) > 0 {
		g.fields.Add("$ struct {\n$\n}", g.testsOf(e), fields)
	}
	nested, _ := dispatch(g, e, e.Nested, func(t *plan.Test) (term, block) { return expr.True, computed[t] })
	return append(body, nested...)
}

func (g *generator) numberCase(e *plan.Event, sw *plan.Switch) block {
	tag, value := g.switchTag(e, sw), g.eventSpeller().Value(sw.Expr)
	var cases block
	for _, t := range sw.Cases {
		cases.Add("case $:\n$ = $", expr.Literal(t.Value), tag, t.Number)
	}
	return append(lines("$\n$ = 0", origin(sw.Cases[0].Pos, sw.Expr), tag),
		expr.If(value.Valid, lines("switch $ {\n$\n}", value.Code.Code(), cases))...)
}

// dispatch spells branches, each with a further test and a body. It also reports whether one of them
// is always taken.
func dispatch[T any](g *generator, e *plan.Event, d plan.Dispatch[T], spell func(T) (term, block)) (out block, always bool) {
	type spelled struct {
		test term
		body block
	}
	var bodies []spelled
	for do := range d.InOrder {
		test, body := spell(do)
		bodies = append(bodies, spelled{test, body})
	}
	branch := func(b plan.Branch[T]) block {
		return expr.If(expr.And(g.guard(e, b.When), bodies[b.Order].test), bodies[b.Order].body)
	}
	for _, choice := range d {
		if choice.Cases == nil {
			always = always || choice.When.IsAlways() && bodies[choice.Order].test.IsTrue()
			out.Append(branch(choice.Branch))
			continue
		}
		var clauses block
		for _, clause := range choice.Cases {
			var body block
			for _, b := range clause.Branches {
				body.Append(branch(b))
			}
			clauses.Add("case $:\n$", caseLabel(clause.Case).Code(), body)
		}
		out.Add("switch $ {\n$\n}", g.switchTag(e, choice.Cases[0].Case.Switch), clauses)
	}
	return out, always
}
