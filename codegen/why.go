package codegen

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// A traced family matches with the same code as any other, and tells a trace.Tracer what that code
// does. For all other families, the methods of this file spell nothing.

const (
	lostToDisjoint = "another run of its key matched (CONTEXT DISJOINT)"
	barred         = "a NOT barred the way"
	suppressed     = "SUPPRESS kept the match back"
)

// tell calls a method of the tracer, written as for gosrc.Code.
func (f *family) tell(format string, args ...any) block {
	if !f.Traced {
		return nil
	}
	return lines("$.$", f.names.Tracer(), code(format, args...))
}

// because gives the cause for which runs end next, at a time.
func (f *family) because(at, cause string) block { return f.tell("Because($, $)", at, jen.Lit(cause)) }

func (f *family) becauseOfEvent(cause string) block {
	return f.tell("BecauseOfEvent($)", jen.Lit(cause))
}

func (f *family) unreported(reason string) block { return f.tell("Unreported($)", jen.Lit(reason)) }

func (f *family) declareTracer() {
	if !f.Traced {
		return
	}
	args := []jen.Code{jen.Lit(f.label)}
	for _, e := range f.Sees {
		args = append(args, jen.Lit(e.Name))
	}
	f.decls.Add("var $ = trace.New($)", f.names.Tracer(), gosrc.List(args...))
}

func traceValue(name string, v expr.Value, origin *ir.Origin) jen.Code {
	var value jen.Code = v.Code.Code()
	if shown := gosrc.ShownType(origin); shown != "" {
		value = code("$($)", shown, value)
	}
	return code("trace.Of($, $, $)", jen.Lit(name), value, v.Valid.Code())
}

// tellOffer shows the tracer the event on offer.
func (f *family) tellOffer(e *ir.Event) block {
	if !f.Traced {
		return nil
	}
	args := []jen.Code{jen.Lit(e.Name), jen.Id("now")}
	for _, field := range e.Fields {
		if field != e.Time {
			args = append(args, traceValue(field.Name, fieldOf("e", field), field.Origin))
		}
	}
	return f.tell("Offer($)", gosrc.List(args...))
}

// tellArrival is tellOffer for the one time that the event counts.
func (s *space) tellArrival(e *ir.Event) block {
	f := s.families[s.Table.Families[0]]
	if !f.Traced {
		return nil
	}
	hasKey := expr.False
	for _, side := range s.Sides[e] {
		hasKey = expr.Or(hasKey, s.keyOf(side).valid)
	}
	return append(f.tellOffer(e), f.tell("Count($)", hasKey.Code())...)
}

var keyPartValues = map[ir.Kind]string{
	ir.Int: "$", ir.IP: "$", ir.String: "$.String()", ir.Float: "math.Float64frombits(uint64($))",
	ir.Bool: "$ != 0", ir.Time: "runtime.Time($)", ir.Duration: "time.Duration($)",
}

func (f *family) tellKey() block {
	if !f.Traced || !f.space.Hashed() {
		return nil
	}
	var parts []jen.Code
	for i, kind := range f.space.Kinds {
		value := code(keyPartValues[kind], f.space.part(f.space.field+".At(key).Key", i))
		if shown := f.space.shownType(i); shown != "" && kind == ir.String {
			value = code("$([]byte($))", shown, value)
		} else if shown != "" {
			value = code("$($)", shown, value)
		}
		parts = append(parts, code(`trace.Of("", $, true)`, value))
	}
	return f.tell("At($)", gosrc.List(parts...))
}

// shownType is the gosrc.ShownType of a part of the key, if all events agree on it.
func (s *space) shownType(part int) string {
	var shown []string
	for _, sides := range s.Sides {
		for _, side := range sides {
			if bytes := ir.BytesIn(side.Key[part]); bytes != nil && bytes.Type().Go.HasOwnForm {
				shown = append(shown, s.names.GoType(bytes.Type().Go))
			} else {
				shown = append(shown, gosrc.ShownType(ir.OriginOf(side.Key[part])))
			}
		}
	}
	if shown = slices.Compact(shown); len(shown) != 1 {
		return ""
	}
	return shown[0]
}

func (f *family) tellVisit() block {
	cause := "no way on was left"
	if f.Selection == ir.MatchStrict {
		cause = "under MATCH STRICT it must use every event"
	}
	return f.tell("Visit(id, $)", jen.Lit(cause))
}

// tellExpected says what the threads of run r are waiting for.
func (f *threads) tellExpected() block {
	if !f.Traced {
		return nil
	}
	expected := f.byPlace(atThread, f.Root, func(p *nfa.Place) block {
		var body block
		for _, edge := range p.AllEdges() {
			v := edge.To.Var
			body.Append(expr.If(f.gate(atThread, edge.Awaited(), nil), f.tell("Expects($)", jen.Lit(v.Event.Name+" "+v.Name))))
		}
		return body
	})
	if len(expected) == 0 {
		return nil
	}
	return append(f.tell("Rests()"), f.eachThread(append(lines("t := &thread.State"), expected...))...)
}

// tellRefusals says why a thread at a place, or inside it, cannot use each edge that takes an event.
func (f *family) tellRefusals(p *nfa.Place, e *plan.Event) block {
	if !f.Traced {
		return nil
	}
	var body block
	for _, region := range p.Regions {
		body.Append(f.byPlace(atThread, region, func(inner *nfa.Place) block { return f.tellRefusals(inner, e) }))
	}
	for _, edge := range p.Edges {
		if edge.To.Var.Event == e.Event {
			body.Append(f.tellRefusal(edge))
		}
	}
	return body
}

// reasons are the cases of a switch that tells the tracer the first reason that applies to a variable.
type reasons struct {
	f      *family
	method string
	v      *ir.Var
	cases  block
	keyed  term // the event is on offer under the variable's own key
}

func (r *reasons) unless(holds term, reason string, values ...jen.Code) {
	args := append([]jen.Code{jen.Lit(r.v.Name), jen.Lit(reason)}, values...)
	if !holds.IsTrue() {
		r.cases.Add("case $:\n$", expr.Not(holds).Code(), r.f.tell("$($)", r.method, gosrc.List(args...)))
	}
}

func (r *reasons) code() block {
	if len(r.cases) == 0 {
		return nil
	}
	return expr.If(r.keyed, lines("switch {\n$\n}", r.cases))
}

// failedConditions gives a reason for each condition of a step or a NOT.
func (f *family) failedConditions(method string, v *ir.Var, filter *nfa.Filter, conds []*nfa.Cond) *reasons {
	r := &reasons{f: f, method: method, v: v, keyed: expr.True}
	e, s := f.Event(v.Event), f.eventSpeller()
	for _, p := range plan.CheapestFirst(filter) {
		r.unless(s.Holds(p.Expr), untrue(p.Pos, p.Expr), operandValues(s, p.Expr, p.Expr)...)
	}
	for _, t := range e.TestsOf(filter) {
		if t.Kind == plan.Side {
			r.keyed = f.passes(e, plan.Tests{t})
		}
	}
	for _, c := range conds {
		holds, _ := f.holds(atThread, []*nfa.Cond{c})
		r.unless(holds, untrue(c.Pos, c.Source), operandValues(f.at(atThread), c.Source, c.Expr)...)
	}
	return r
}

// tellSpared says why an event does not count for the NOTs that a thread at a place is watching for.
func (f *family) tellSpared(watches plan.Dispatch[plan.Watch]) block {
	if !f.Traced {
		return nil
	}
	var body block
	for w := range watches.All {
		body.Append(f.failedConditions("Spares", w.Gap.Var, w.Gap.Filter, w.Gap.Conds).code())
	}
	return body
}

func (f *family) tellRefusal(edge *nfa.Edge) block {
	step := edge.To
	r := f.failedConditions("Refuse", step.Var, step.Filter, edge.Conds())
	gates := []*nfa.Gate{edge.Gate}
	if edge.Gate.Op == nfa.All {
		gates = edge.Gate.Parts
	}
	for _, gate := range gates {
		var rounds []jen.Code
		if gate.Op == nfa.AtLeast {
			rounds = append(rounds, traceValue("rounds", expr.Value{Code: expr.Atom(f.slot("t", gate.Slot))}, nil))
		}
		r.unless(f.gate(atThread, gate, step), f.Obstacle(gate), rounds...)
	}
	r.unless(f.chronicleTest(), "an older run took it (CONTEXT CHRONICLE)")
	return r.code()
}

func (f *family) tellHaving(m *plan.Query, s site) block {
	if !f.Traced {
		return nil
	}
	reason := jen.Lit("HAVING " + ir.FormatExpr(m.Query.Having, nil) + " is not true")
	return f.tell("Unreported($)", gosrc.List(append([]jen.Code{reason}, operandValues(f.at(s), m.Query.Having, m.Having)...)...))
}

func (f *family) tellBlock(gap *nfa.Gap) block {
	text := fmt.Sprintf("met NOT %s %s", gap.Var.Event.Name, gap.Var.Name)
	if len(gap.Deferred) > 0 {
		text += ", if the step after it bears that out"
	}
	return f.tell("Blocks($)", jen.Lit(text))
}

func untrue(pos ir.Pos, e ir.Expr) string {
	return fmt.Sprintf("%s is not true (%s:%d)", ir.FormatExpr(ir.WithNames(e), nil), printable(filepath.Base(pos.File)), pos.Line)
}

// operandValues spells what explains a condition: the values that it compares, and all that it reads.
// The lowered expression has the shape of the written one, with reads for its leaves.
func operandValues(s expr.Speller, written, lowered ir.Expr) []jen.Code {
	var names []string
	var values []jen.Code
	var walk func(written, lowered ir.Expr, compared bool)
	walk = func(written, lowered ir.Expr, compared bool) {
		if ir.BytesIn(written) != nil && ir.BytesIn(lowered) != nil {
			written, lowered = ir.BytesIn(written), ir.BytesIn(lowered)
		}
		_, constant := lowered.(*ir.Const)
		call, computed := lowered.(*ir.Call)
		if name := ir.FormatExpr(written, nil); !constant && (!computed || compared) && !hasFreeItem(lowered) && !slices.Contains(names, name) {
			names, values = append(names, name), append(values, traceValue(name, s.Stored(lowered), ir.OriginOf(written)))
		}
		if source, ok := written.(*ir.Call); ok && computed && len(source.Args) == len(call.Args) {
			for i, arg := range call.Args {
				walk(source.Args[i], arg, call.T.Kind == ir.Bool && arg.Type().Kind != ir.Bool)
			}
		}
	}
	walk(written, lowered, false)
	return values
}
