package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// testField names the member of an event type's tests that holds one of them.
func (g *generator) testField(e *plan.Event, owner any, base string) (name, selector string) {
	name = g.tests[e].name(owner, base)
	return name, g.testsOf(e) + "." + name
}

func (g *generator) testsOf(e *plan.Event) string {
	return g.name(e, "on"+goname.Exported(e.Event.Name))
}

// testName names a test's result, and returns Go for it.
func (g *generator) testName(e *plan.Event, t *plan.Test) (name, selector string) {
	if t.Kind == plan.Side {
		return g.sideTest(e, t.Side)
	}
	base := describe(t.Expr)
	if t.Kept != plan.InLocal {
		return g.testField(e, t, base)
	}
	if base == strings.ToLower(base) || strings.HasPrefix(base, "ceq") || strings.HasPrefix(base, "entered") {
		base += "Holds" // or it might hide a name that the body needs
	}
	name = g.tests[e].name(t, base)
	return name, name
}

func (g *generator) sideTest(e *plan.Event, side *nfa.Side) (name, selector string) {
	return g.testField(e, side, "by"+goname.Exported(describe(side.Key[0])))
}

// evaluate computes a test.
func (g *generator) evaluate(e *plan.Event, t *plan.Test) term {
	return expr.And(g.passes(e, t.Given), g.eventSpeller().Holds(t.Expr).From(place(t.Pos)))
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
	case t.Kind == plan.Indexed:
		return expr.Constant(strconv.Itoa(t.Number))
	case t.Switch.Direct:
		return expr.LiteralTerm(t.Value)
	case t.Value.T.Kind == ir.Int:
		return expr.Constant(fmt.Sprintf("%d /* %d */", t.Number, t.Value.Int))
	}
	return expr.Constant(fmt.Sprintf("%d /* %s */", t.Number, describe(t.Value)))
}

// passes holds if some tests all do.
func (g *generator) passes(e *plan.Event, tests plan.Tests) (all term) {
	for _, t := range tests {
		switch {
		case t.Kind == plan.Indexed:
			all = expr.And(all, fits(t))
		case t.Kind == plan.Case:
			all = expr.And(all, expr.Equal(expr.Atom(g.switchTag(e, t.Switch)), caseLabel(t)))
		case t.Kept == plan.Nowhere:
			all = expr.And(all, g.evaluate(e, t))
		default:
			_, selector := g.testName(e, t)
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
	if sw.Expr == nil {
		return expr.Test("len(q.listed) > 0")
	}
	if !sw.Direct {
		return expr.Test("$ != 0", g.switchTag(e, sw))
	}
	in := &ir.Call{Op: ir.OpIn, Args: []ir.Expr{sw.Expr}, T: ir.Type{Kind: ir.Bool}}
	for _, c := range cases {
		in.Args = append(in.Args, c.Value)
	}
	return g.eventSpeller().Holds(in)
}

// withTests puts before an event's routes the tests whose results are kept.
func (g *generator) withTests(e *plan.Event, routes block) block {
	var fields, numbers block
	for _, sw := range e.Switches {
		if !sw.Direct {
			name, _ := g.testField(e, sw, describe(sw.Expr))
			fields.Add("$ int32 // which constant it equals, or 0", name)
			numbers.Append(g.numberCase(e, sw))
		}
	}
	compute := func(t *plan.Test, op string) block {
		_, selector := g.testName(e, t)
		return lines("$ $ $ $", selector, op, g.evaluate(e, t).Code(), gosrc.Comment("%s", place(t.Pos)))
	}
	body, _ := dispatch(g, e, e.Nested, func(t *plan.Test) (term, block) { return expr.True, compute(t, "=") })
	body.Append(routes)
	var computed block // backwards, since a test is not needed if all that read it have folded away
	for _, t := range slices.Backward(e.Tests) {
		if t.Kept == plan.Nowhere {
			continue
		}
		switch name, _ := g.testName(e, t); {
		case t.Kept == plan.InField:
			if fields.Add("$ bool", name); t.Kind != plan.Side && t.Under == nil {
				computed.Append(compute(t, "="))
			}
		case body.Mentions(name) || computed.Mentions(name):
			computed.Append(compute(t, ":="))
		}
	}
	slices.Reverse(computed)
	if slices.Reverse(fields); len(fields) > 0 {
		g.addField(g.testsOf(e), code("struct {\n$\n}", fields))
	}
	return slices.Concat(numbers, computed, body)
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
	branch := func(b plan.Branch[T]) (block, bool) {
		test, body := spell(b.Do)
		test = expr.And(g.guard(e, b.When), test)
		return expr.If(test, body), test.IsTrue()
	}
	for _, choice := range d {
		if choice.Cases == nil {
			body, certain := branch(choice.Branch)
			out, always = append(out, body...), always || certain
			continue
		}
		var clauses block
		for _, clause := range choice.Cases {
			var body block
			for _, b := range clause.Branches {
				taken, _ := branch(b)
				body.Append(taken)
			}
			clauses.Add("case $:\n$", caseLabel(clause.Case).Code(), body)
		}
		if sw := choice.Cases[0].Case.Switch; sw.Expr == nil {
			out.Add("for _, filter := range q.listed {\nswitch filter {\n$\n}\n}", clauses)
		} else {
			out.Add("switch $ {\n$\n}", g.switchTag(e, sw), clauses)
		}
	}
	return out, always
}
