package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// This file spells the rows of ir.Aggregates and their accumulators.

// accumulator is the Go of an ir.Accumulator. In each function, slot is Go for it, and field is nil
// where it counts events.
type accumulator struct {
	goType func(n gosrc.Names, field *ir.Field) jen.Code
	// add takes in one value, unless that is null.
	add func(slot string, field *ir.Field, value expr.Value) block
	// merge takes in another accumulator, which covers later events.
	merge func(slot string, field *ir.Field, other string) block
}

var accumulators = map[ir.Accumulator]accumulator{
	ir.Tally: {
		goType: plainType("int64"), merge: mergeBy("$ += $"),
		add: func(slot string, _ *ir.Field, v expr.Value) block { return expr.If(v.Valid, lines("$++", slot)) },
	},
	ir.WholeSum: {
		goType: plainType("int64"), merge: mergeBy("$ += $"),
		add: func(slot string, field *ir.Field, v expr.Value) block {
			return expr.If(v.Valid, lines("$ += $", slot, expr.Computed(v.Code, field.Type).Code()))
		},
	},
	ir.FloatSum:  ofFloats("runtime.Sum"),
	ir.Deviation: ofFloats("runtime.Deviation"),
	ir.Least:     extreme("<"),
	ir.Greatest:  extreme(">"),
}

// aggregateValue computes an aggregate from Go for the accumulators that it keeps.
func aggregateValue(a *ir.Aggregate, kept []term) expr.Value {
	switch kind := a.Type().Kind; a.Func {
	case ir.Count:
		return expr.Value{Code: kept[0]}
	case ir.Sum:
		return expr.Value{Code: expr.Atom(map[ir.Kind]string{ir.Int: "$", ir.Float: "$.Total()", ir.Duration: "time.Duration($)"}[kind], kept[0])}
	case ir.Avg:
		return expr.Value{Code: expr.Atom("$.Mean($)", kept[1], kept[0]), Valid: expr.Test("$ > 0", kept[0])}
	case ir.Stddev:
		return expr.Value{Code: expr.Atom("$.Sample()", kept[0]), Valid: expr.Test("$.Count > 1", kept[0])}
	case ir.Min, ir.Max:
		return expr.Value{Code: expr.Atom("$.Value", kept[0]), Valid: expr.Atom("$.Valid", kept[0]), Kept: true}
	}
	panic("codegen: an aggregate has no spelling")
}

func plainType(name string) func(gosrc.Names, *ir.Field) jen.Code {
	return func(gosrc.Names, *ir.Field) jen.Code { return code(name) }
}

func mergeBy(format string) func(string, *ir.Field, string) block {
	return func(slot string, _ *ir.Field, other string) block { return lines(format, slot, other) }
}

// ofFloats is a type of the runtime's with the methods Add, of a float, and Merge.
func ofFloats(goType string) accumulator {
	return accumulator{goType: plainType(goType), add: addFloat, merge: mergeBy("$.Merge($)")}
}

func addFloat(slot string, field *ir.Field, v expr.Value) block {
	if field.Type.Kind != ir.Float {
		v.Code = expr.Atom("float64($)", v.Code)
	}
	return expr.If(v.Valid, lines("$.Add($)", slot, v.Code.Code()))
}

// extreme is a minimum or a maximum: a value replaces it if it beats it by this comparison.
func extreme(op string) accumulator {
	add := func(slot string, field *ir.Field, v expr.Value) block {
		t, kept := field.Type, v.Code
		beats := expr.Test("$ $ $", expr.Computed(v.Code, t), op, expr.Computed(expr.Atom("$.Value", slot), t))
		switch t.Kind {
		case ir.Float:
			beats = expr.Or(beats, expr.Atom("math.IsNaN($.Value)", slot))
		case ir.String:
			kept = lasting(v)
		}
		return expr.If(expr.And(v.Valid, expr.Or(expr.Not(expr.Atom("$.Valid", slot)), beats)), lines("$.Set($)", slot, kept.Code()))
	}
	return accumulator{
		goType: func(n gosrc.Names, field *ir.Field) jen.Code { return n.Type(field.Type, true) },
		add:    add,
		merge: func(slot string, field *ir.Field, other string) block {
			return add(slot, field, keptValue(other, true))
		},
	}
}

// ranked is a percentile of a field over the latest n events of a list.
func (g *generator) ranked(a *ir.Aggregate, list string, n jen.Code) term {
	e := a.Var.Event
	ranking := g.helper(g, "ranking", func(name string) jen.Code {
		g.addField(name, code("runtime.Ranking"))
		g.setup.Add("$.Reserve(m.core.Reserve)", name)
		return jen.Null()
	})
	return expr.Atom("$($, $, $)", g.helper(a.Field, "rank"+goname.Exported(e.Name)+goname.Field(a.Field), func(name string) jen.Code {
		return g.methodDecl(name, "returns a percentile of the latest n events of a list.", `(list runtime.List, n int, rank float64) float64 {
			for range n {
				kept := $.Last(list)
				$
				list = $.Rest(list)
			}
			return $.Take(rank)
		}`, g.kept(e), addFloat(ranking, a.Field, fieldOf("kept", a.Field)), g.lists(e), ranking)
	}), list, n, jen.Lit(a.Rank))
}
