package codegen

import (
	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/plan"
)

// judgeStage puts a stage's runs, from the id in oldest on, to the queries that end there. It spells
// nfa/plan/having.go.
func (f *queue) judgeStage(st *stage, e *plan.Event, oldest string, entry *plan.StageEntry) block {
	s, j := f.site(st), entry.Judging
	over := f.arrive(s, entry.Arrives)
	before, short := f.fallsShort(st, s, j)
	body := f.breakUnless(s, entry.Arrives.Exits[0].Now)
	if j.Past != nil {
		past := f.at(s).Holds(f.withColumns(j.Past))
		// The bound may have changed since the run went past it.
		before.Add("from := $\nif $ != 0 {\nr := $.At($)\n$\n}", oldest, f.past, f.runs, f.past, f.view(st, expr.If(past, lines("from = r.Next"))))
		body.Append(expr.If(past, lines("$ = id\ncontinue", f.past)))
		oldest = "from"
	}
	body.Append(expr.If(short, lines("break")))
	switch {
	case len(st.Totals) > 0 && f.Sets:
		body.Add("if $ {\n$\n} else {\nr.State.alive = t.alive\n}", over.Code(), f.drop())
	case j.OnlyOldest:
		body.Append(expr.If(expr.Not(over), lines("break")), f.drop())
	default:
		body.Append(expr.If(over, f.drop()))
	}
	each := append(before, f.walk(oldest, st.end, f.view(st, body))...)
	if j.Sum == nil {
		return each
	}
	list, bound := f.waitlist(j.List), f.at(s).Value(f.withColumns(j.Lookup.Probe))
	offset := expr.Atom("-$", f.slot(st.totals, j.Sum))
	if j.Lookup.Op == ir.OpEq {
		bound.Code = expr.Atom("runtime.WholeSum($, $)", bound.Code, offset)
	}
	await := lines("$.Await(id, $)", list, wayArguments(0, j.Lookup.Op, ir.Int, expr.Atom(f.slot("r.State", j.Sum)), nil))
	search := expr.If(bound.Valid, lines("$.Find($)", list, wayArguments(0, j.Lookup.Op, ir.Int, bound.Code, offset.Code())))
	return f.lookUpInStage(st, e, j.List, each, await, search, f.view(st, body))
}

// fallsShort tests whether HAVING fails for run r and for all the younger ones. The statements come first.
func (f *queue) fallsShort(st *stage, s site, j plan.Judging) (before block, short term) {
	if j.While != nil {
		short = expr.Not(f.at(s).Holds(f.withColumns(j.While)))
	} else if j.Outlier == nil {
		return nil, expr.False
	}
	o := j.Outlier
	if o == nil {
		return nil, short
	}
	outliers, value := f.space.addToKey(st, f.own("Outliers"+f.stageName(st.index)), code("runtime.Outliers")), f.offered(o.Field)
	bound, op := code("0"), map[bool]string{true: "<=", false: ">="}[o.High]
	if o.Bound != nil {
		bound, op = code("float64($)", f.at(s).Value(f.withColumns(o.Bound)).Code.Code()), op[:1]
	}
	usual := expr.Or(expr.Not(value.Valid), expr.Test("float64($) $ $", value.Code, op, bound))
	return lines("$.Note(now, $, $)", outliers, bound, usual.Code()), expr.And(expr.Test("r.Start > $.Latest", outliers), short)
}
