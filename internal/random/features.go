package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// AllFeatures lists the parts of the language that random queries are meant to reach.
func AllFeatures() []string {
	features := strings.Split("sequence, OR, AND, repetition, counted repetition, optional, nested repetition, repeated group, ANY step, "+
		"TIMEOUT, END, NOT first, NOT between, NOT last, NOT inside AND, NOT inside repetition, NOT under OR, AND NOT, NOT looks ahead, "+
		"steps of one type, reused variable, correlated term, term across AND, aggregate in WHERE, prev in WHERE, prev in result, HAVING, "+
		"time window, count window, calendar window, aggregate of an expression, no window, UNTIL, SUPPRESS, SUPPRESS UNTIL, no key, composite key, expression key, sided key, "+
		"optional key, string key, int key, reads a query, default output, null column, HISTORY, MATCH UNORDERED, DISTINCT, table, computed field", ", ")
	for _, s := range []ir.Selection{ir.MatchNext, ir.MatchStrict, ir.MatchAny} {
		features = append(features, "MATCH "+s.String())
	}
	for c := ir.Continuous; c <= ir.Disjoint; c++ {
		features = append(features, "CONTEXT "+c.String())
	}
	for k := ir.Int; k <= ir.Duration; k++ {
		features = append(features, k.String()+" column")
	}
	for _, a := range ir.Aggregates {
		features = append(features, "ir.AggregateFunc "+a.Name)
	}
	for _, op := range ir.Ops() {
		if !slices.Contains(opsOutOfReach, op) {
			features = append(features, fmt.Sprint("ir.Op ", uint8(op)))
		}
	}
	return features
}

// opsOutOfReach need trees, coordinates or Go code, which random programs do not have.
var opsOutOfReach = []ir.Op{ir.OpNumber, ir.OpCompareInt, ir.OpCompareText, ir.OpDistance, ir.OpGo}

// Features is a set of the names in AllFeatures.
type Features map[string]bool

func (f Features) note(feature string, present bool) {
	if present {
		f[feature] = true
	}
}

// Add notes what q uses.
func (f Features) Add(q *ir.Query) {
	f["MATCH "+q.Selection.String()], f["CONTEXT "+q.Context.String()] = true, true
	f.note("HAVING", q.Having != nil)
	f.note("time window", q.Window != ir.Forever)
	f.note("count window", q.EventWindow > 0)
	f.note("calendar window", q.Each)
	f.note("no window", q.Window == ir.Forever && q.EventWindow == 0)
	f.note("HISTORY", len(q.Histories) > 0)
	f.note("MATCH UNORDERED", q.Unordered)
	f.note("UNTIL", q.Until != nil)
	f.note("SUPPRESS", q.Suppress != ir.Never)
	f.note("SUPPRESS UNTIL", q.SuppressUntil != nil)
	f.note("reads a query", slices.ContainsFunc(q.Sees(), func(e *ir.Event) bool { return e.Query != nil }))
	f.addKeys(q.Vars)
	f.addPattern(q.Pattern)
	f.addSteps(ir.Find[*ir.Step](q.Pattern))
	f.addExpr(q.Having, "result")
	for _, c := range q.Columns {
		f.addExpr(c.Expr, "result")
		f.note("null column", c.Nullable)
		f.note("default output", c.Expr.Type().Kind == ir.Record)
		f[c.Expr.Type().Kind.String()+" column"] = true
	}
}

func (f Features) addKeys(vars []*ir.Var) {
	names := map[string]bool{}
	for _, v := range vars {
		f.note("no key", len(v.Key) == 0)
		f.note("composite key", len(v.Key) > 1)
		for _, part := range v.Key {
			f[part.Type().Kind.String()+" key"] = true
			ref, plain := part.(*ir.FieldRef)
			f.note("expression key", !plain)
			if plain {
				f.note("optional key", ref.Field.Optional)
				names[ref.Field.Name] = true
			}
		}
	}
	f.note("sided key", len(names) > len(vars[0].Key))
}

func holds[N ir.Pattern](p ir.Pattern) bool { return len(ir.Find[N](p)) > 0 }

func (f Features) addPattern(p ir.Pattern) {
	f.note("OR", holds[*ir.Or](p))
	f.note("AND NOT", holds[*ir.Guard](p))
	f.note("TIMEOUT", holds[*ir.Timeout](p))
	f.note("END", holds[*ir.End](p))
	if seq, ok := p.(*ir.Seq); ok {
		f["sequence"] = true
		for i, part := range seq.Parts {
			_, negated := part.(*ir.Not)
			f.note("NOT first", negated && i == 0)
			f.note("NOT between", negated && i > 0 && i < len(seq.Parts)-1)
			f.note("NOT last", negated && i == len(seq.Parts)-1)
		}
	}
	for _, and := range ir.Find[*ir.And](p) {
		f["AND"] = true
		f.note("NOT inside AND", holds[*ir.Not](and))
	}
	for _, or := range ir.Find[*ir.Or](p) {
		f.note("NOT under OR", holds[*ir.Not](or))
	}
	for _, r := range ir.Find[*ir.Repeat](p) {
		f.note("repetition", r.Max == ir.Unbounded)
		f.note("counted repetition", r.Min > 1 || r.Max > 1)
		f.note("optional", r.Max == 1)
		f.note("nested repetition", holds[*ir.Repeat](r.Body))
		f.note("repeated group", len(ir.Find[*ir.Step](r.Body)) > 1)
		f.note("NOT inside repetition", holds[*ir.Not](r.Body))
	}
	for _, not := range ir.Find[*ir.Not](p) {
		f.addConds(not.Conds)
	}
}

func (f Features) addSteps(steps []*ir.Step) {
	for i, step := range steps {
		f.note("ANY step", step.Any)
		f.addConds(step.Conds)
		for _, other := range steps[:i] {
			f.note("reused variable", other.Var == step.Var)
			f.note("steps of one type", other.Var != step.Var && other.Var.Event == step.Var.Event)
		}
	}
}

func (f Features) addConds(conds []*ir.Cond) {
	for _, c := range conds {
		f.note("term across AND", len(c.Awaits) > 0)
		f.addExpr(c.Expr, "WHERE")
	}
}

func (f Features) addExpr(e ir.Expr, place string) {
	ir.Inspect(e, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Call:
			f[fmt.Sprint("ir.Op ", uint8(e.Op))] = true
		case *ir.Aggregate:
			f[fmt.Sprint("ir.AggregateFunc ", e.Func)], f["aggregate in "+place] = true, true
			f.note("DISTINCT", e.Distinct)
			f.note("aggregate of an expression", e.Field != nil && e.Field.Formula != nil)
		case *ir.Prev:
			f["prev in "+place] = true
		case *ir.FieldRef:
			f.note("correlated term", place == "WHERE" && e.Var != nil)
			f.note("NOT looks ahead", e.Ahead)
			f.note("computed field", e.Field.Computed != nil)
		case *ir.Lookup:
			f.note("table", e.Field != nil)
		}
	})
}
