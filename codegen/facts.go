package codegen

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

const (
	fewestLabels = 3 // with fewer, a chain of tests is as fast as a switch
	mostGuards   = 4 // with more filters than this, testing them all first costs more than it saves
)

// factField names the member of an event type's facts that holds one of them.
func (g *generator) factField(e *ir.Event, owner any, base string) (name, selector string) {
	name = g.facts[e].name(owner, base)
	return name, "m." + g.factsOf(e) + "." + name
}

func (g *generator) factsOf(e *ir.Event) string {
	return g.members.name(e, "on"+goname.Exported(e.Name))
}

func (g *generator) factName(e *ir.Event, f *nfa.Fact) (name, selector string) {
	if f.Side != nil {
		return g.factField(e, f, "by"+goname.Exported(describe(f.Side.Key[0])))
	}
	return g.factField(e, f, describe(f.Expr))
}

// isDirect reports whether code can switch on the field itself. Any other expression is switched on
// once, for the number of its case.
func isDirect(s *nfa.Switch) bool {
	ref, ok := s.Expr.(*ir.FieldRef)
	return ok && ref.Field.Type.Kind == ir.Int && !ref.Field.Optional
}

func (g *generator) switchTag(e *ir.Event, s *nfa.Switch) string {
	if isDirect(s) {
		return "e." + goname.Field(s.Expr.(*ir.FieldRef).Field)
	}
	_, selector := g.factField(e, s, describe(s.Expr))
	return selector
}

func caseLabel(f *nfa.Fact) term {
	if isDirect(f.Switch) {
		return expr.LiteralTerm(f.Case)
	}
	return expr.Constant(fmt.Sprintf("%d /* %s */", f.Number, caseText(f.Case)))
}

func caseText(c *ir.Const) string {
	if c.T.Kind == ir.Int {
		return fmt.Sprint(c.Int)
	}
	return describe(c)
}

func (g *generator) fact(e *ir.Event, f *nfa.Fact) term {
	if f.Switch != nil {
		return expr.Equal(expr.Atom(g.switchTag(e, f.Switch)), caseLabel(f))
	}
	_, selector := g.factName(e, f)
	return expr.Atom(selector)
}

func (g *generator) allFacts(e *ir.Event, facts []*nfa.Fact) term {
	all := expr.True
	for _, f := range facts {
		all = expr.And(all, g.fact(e, f))
	}
	return all
}

func (g *generator) passes(f *nfa.Filter) term { return g.allFacts(f.Event, f.Facts) }

// computeFacts evaluates each condition on the event alone.
func (g *generator) computeFacts(in *nfa.Input) block {
	e, s := in.Event, g.eventSpeller()
	var fields, body block
	for _, sw := range in.Switches {
		if !isDirect(sw) {
			name, _ := g.factField(e, sw, describe(sw.Expr))
			fields.Add("$ int32 // which constant it equals, or 0", name)
			body.Append(g.numberCase(e, sw))
		}
	}
	var guarded []branch
	for _, f := range in.Facts {
		if f.Switch != nil {
			continue
		}
		name, selector := g.factName(e, f)
		fields.Add("$ bool", name)
		if f.Side != nil {
			continue
		}
		set := lines("$\n$ = $", origin(f.Pos, f.Expr), selector, expr.And(g.allFacts(e, f.Given), s.Holds(f.Expr)).Code())
		if f.Under == nil {
			body.Append(set)
		}
		for _, under := range f.Under {
			guarded = append(guarded, branch{&nfa.Filter{Event: e, Facts: []*nfa.Fact{under}}, expr.True, set})
		}
	}
	if len(fields) > 0 {
		g.fields.Add("$ struct {\n$\n}", g.factsOf(e), fields)
	}
	return append(body, g.dispatch(guarded)...)
}

func (g *generator) numberCase(e *ir.Event, sw *nfa.Switch) block {
	tag, value := g.switchTag(e, sw), g.eventSpeller().Value(sw.Expr)
	var cases block
	for _, f := range sw.Cases {
		cases.Add("case $:\n$ = $", expr.Literal(f.Case), tag, f.Number)
	}
	return append(lines("$\n$ = 0", origin(sw.Cases[0].Pos, sw.Expr), tag),
		expr.If(value.Valid, lines("switch $ {\n$\n}", value.Code.Code(), cases))...)
}

// branch is code to run for an event that passes a filter and a further test.
type branch struct {
	filter *nfa.Filter
	test   term
	body   block
}

func (g *generator) unconditional(b branch) bool { return len(b.filter.Facts) == 0 && b.test.IsTrue() }

// dispatch runs the branches that apply, in no set order. Those that compare one expression with
// constants become a switch.
func (g *generator) dispatch(branches []branch) block {
	cases := map[*nfa.Switch][]*nfa.Fact{}
	bodies := map[*nfa.Fact]block{}
	for _, b := range branches {
		if c := b.filter.Case(); c != nil {
			if _, known := bodies[c]; !known {
				cases[c.Switch] = append(cases[c.Switch], c)
			}
			bodies[c] = append(bodies[c], expr.If(expr.And(g.allFacts(b.filter.Event, b.filter.Facts[1:]), b.test), b.body)...)
		}
	}
	var out block
	done := map[*nfa.Switch]bool{}
	for _, b := range branches {
		c := b.filter.Case()
		switch {
		case c == nil || len(cases[c.Switch]) < fewestLabels:
			out.Append(expr.If(expr.And(g.passes(b.filter), b.test), b.body))
		case !done[c.Switch]:
			done[c.Switch] = true
			var clauses block
			for _, c := range cases[c.Switch] {
				clauses.Add("case $:\n$", caseLabel(c).Code(), bodies[c])
			}
			out.Add("switch $ {\n$\n}", g.switchTag(b.filter.Event, c.Switch), clauses)
		}
	}
	return out
}

// commonCases returns the distinct cases of the filters, if all have one in the same switch.
func commonCases(filters []*nfa.Filter) []*nfa.Fact {
	var cases []*nfa.Fact
	seen := map[*nfa.Fact]bool{}
	for _, f := range filters {
		c := f.Case()
		if c == nil || c.Switch != filters[0].Case().Switch {
			return nil
		}
		if !seen[c] {
			cases, seen[c] = append(cases, c), true
		}
	}
	return cases
}

// mayPass is a quick test that holds at least for the events that pass one of the filters. Facts of
// sides are not yet known where it is used, and are left out.
func (g *generator) mayPass(filters []*nfa.Filter) term {
	var distinct [][]*nfa.Fact
	for _, f := range filters {
		facts := slices.DeleteFunc(slices.Clone(f.Facts), func(f *nfa.Fact) bool { return f.Side != nil })
		if len(facts) == 0 {
			return expr.True
		}
		if len(distinct) <= mostGuards && !slices.ContainsFunc(distinct, func(known []*nfa.Fact) bool { return slices.Equal(known, facts) }) {
			distinct = append(distinct, facts)
		}
	}
	if len(distinct) <= mostGuards {
		some := expr.False
		for _, facts := range distinct {
			some = expr.Or(some, g.allFacts(filters[0].Event, facts))
		}
		return some
	}
	cases := commonCases(filters)
	if cases == nil {
		return expr.True
	}
	sw := cases[0].Switch
	if !isDirect(sw) {
		return expr.Test("$ != 0", g.switchTag(filters[0].Event, sw))
	}
	in := &ir.Call{Op: ir.OpIn, Args: []ir.Expr{sw.Expr}, T: ir.Type{Kind: ir.Bool}}
	for _, c := range cases {
		in.Args = append(in.Args, c.Case)
	}
	return g.eventSpeller().Holds(in)
}

// whenAny returns branches that run body once for an event that may pass one of the filters.
func (g *generator) whenAny(filters []*nfa.Filter, body block) []branch {
	if len(filters) == 0 {
		return nil
	}
	e := filters[0].Event
	cases := commonCases(filters)
	if cases == nil || len(cases) > mostGuards {
		return []branch{{&nfa.Filter{Event: e}, g.mayPass(filters), body}}
	}
	var branches []branch
	for _, c := range cases {
		branches = append(branches, branch{&nfa.Filter{Event: e, Facts: []*nfa.Fact{c}}, expr.True, body})
	}
	return branches
}
