package codegen

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

// This file spells nfa/plan/shape.go. A shape is a struct with the model's code as its methods, and
// the matcher has one such struct for each row. What differs among them is in a table.

func (g *generator) addShape(s *plan.Shape) {
	model := s.Model()
	r := newReceiver(g.declarations, "q", g.global(s, stemOf(model)+"Shape"), "m", "fits", "listed", "start", "number", "label", "queries", "meanings", "events")
	views := map[*ir.Event]string{}
	for _, in := range model.Entries {
		if e := in.Event.Event; in.View {
			views[e] = g.global(in, stemOf(model)+"View"+goname.Exported(e.Name))
			g.extras.Add("// $ is what the automata of one shape read of an event.\ntype $ struct {\n$\n}", views[e], views[e], g.fieldDecls(in.Fields))
		}
	}
	r.eventType = func(e *ir.Event) string { return cmp.Or(views[e], g.names.Event(e)) }
	g.addSpace(model.Table, r)
	g.addFamily(model, r)
}

// rows is the matcher's slice of the automata that share the model's code.
func (f *family) rows() string { return f.generator.name(f.Shape, lower(f.stem)+"Shape") }

func (f *family) columnName(c *plan.Column) string {
	if c.IsWindow {
		return f.name(c, "window")
	}
	return f.name(c, "constant")
}

func (f *family) withColumns(e ir.Expr) ir.Expr {
	if f.Shape == nil {
		return e
	}
	return f.Shape.WithColumns(e)
}

// length is Go for one of the family's windows.
func (f *family) length(window *time.Duration) jen.Code {
	if f.Shape != nil && f.Shape.Window(window) != nil {
		return code(f.columnName(f.Shape.Window(window)))
	}
	return duration(*window)
}

// queryNumber is Go for the number of one of the family's queries.
func (f *family) queryNumber(q *plan.Query) string {
	if f.Shape != nil {
		return fmt.Sprintf("q.queries[%d]", q.Bit)
	}
	return f.queryConstant(q)
}

// labelValue is Go for the names of the family's queries.
func (f *family) labelValue() jen.Code {
	if f.Shape != nil {
		return code("q.label")
	}
	return jen.Lit(f.label)
}

// emitShape declares the struct and its table, once all its code has been spelled.
func (f *family) emitShape() {
	row, table := f.global(f.Shape, f.stem+"Row"), f.global(f.Shape, f.stem+"Rows")
	columns := lines("label string\nnumber int32\nqueries [$]int32", len(f.Queries))
	if f.Strategy.HasRuns {
		columns.Add("meanings [$]int32 // of each query, to snapshots", len(f.Queries))
	}
	if f.namesEvents {
		columns.Add("events [$]string", len(f.Entries))
	}
	for _, c := range f.Shape.Columns {
		columns.Add("$ $", f.bare(f.columnName(c)), f.names.Type(c.Type(), false))
	}
	var rows block
	for _, other := range f.Shape.Rows {
		rows.Add("{$},", f.row(other))
	}
	fields := lines("fits uint64 // the filters that the event on offer fits")
	if slices.ContainsFunc(f.Entries, func(in *plan.Entry) bool { return in.Lists }) {
		fields.Add("listed []int32")
	}
	if f.Watches {
		f.setup.Add("m.watchers.Watch(q.number, &$.Len)", f.runs)
	}
	doc := gosrc.Comment("%s is an automaton with the code of %s. %s has a row for each.", f.goType, f.label, table)
	f.decls.Add("$\ntype $ struct {\nm *$\n$\n$\n$\n}", doc, f.goType, f.matcher, fields, f.fields, row)
	f.decls.Add("type $ struct {\n$\n}", row, columns)
	f.decls.Add("var $ = [...]${\n$\n}", table, row, rows)
	start := lines("q.m, q.$ = m, $[i]", row, table)
	if len(f.setup) > 0 {
		f.method("start", "sets up the pools and tables.", "() {\n$\n}", f.setup)
		start.Add("q.start()")
	}
	f.generator.addField(f.rows(), code("[]$", f.goType))
	f.generator.setup.Add("$ = make([]$, len($))\nfor i := range $ {\nq := &$[i]\n$\n}", f.rows(), f.goType, table, f.rows(), f.rows(), start)
}

// row spells the values of one family of the model's shape.
func (f *family) row(other *plan.Family) jen.Code {
	queries := make([]int, len(other.Queries))
	for i, q := range other.Queries {
		queries[i] = q.Index
	}
	values := []jen.Code{jen.Lit(labelOf(other)), code("$, [...]int32{$}", other.Number, numberList(queries))}
	if f.Strategy.HasRuns {
		values = append(values, code("[...]int32{$}", numberList(f.meanings[other.Row])))
	}
	if f.namesEvents {
		var names []jen.Code
		for _, e := range other.EventTypes() {
			names = append(names, jen.Lit(e.Name))
		}
		values = append(values, code("[...]string{$}", gosrc.List(names...)))
	}
	for _, c := range f.Shape.Columns {
		if value := c.Values[other.Row]; c.IsWindow {
			values = append(values, duration(time.Duration(value.Int)))
		} else {
			values = append(values, expr.Literal(value))
		}
	}
	return gosrc.List(values...)
}

// shapeUsers declares the distinct meanings that the rows' queries have, and returns Go for a row's users.
func (f *family) shapeUsers() jen.Code {
	var distinct block
	numbers := map[string]int{}
	for _, other := range f.Shape.Rows {
		var chosen []int
		for _, q := range other.Queries {
			meaning := f.meaning(q.Meaning(), other.Saved)
			text := meaning.Text()
			if _, known := numbers[text]; !known {
				numbers[text] = len(distinct)
				distinct.Add("{\nPart: \"runs\",\n$\n},", meaning)
			}
			chosen = append(chosen, numbers[text])
		}
		f.meanings = append(f.meanings, chosen)
	}
	table := f.global(f.Family, f.stem+"Meanings")
	f.decls.Add("var $ = []snapshot.User{\n$\n}", table, distinct)
	return code("snapshot.UsersOf(q.queries[:], q.meanings[:], $)", table)
}

// declareStruct declares a type that the runtime's generic types are given. Each instance of those
// takes the Go compiler a third of a second, so in a large rule set equal structs are one type.
func (g *generator) declareStruct(doc jen.Code, name string, fields block) {
	if g.Shapes != nil {
		text := fmt.Sprintf("%#v", code("type _ struct {\n$\n}", fields))
		if first, known := g.structs[text]; known {
			g.decls.Add("$\ntype $ = $", doc, name, first)
			return
		}
		g.structs[text] = name
	}
	g.decls.Add("$\ntype $ struct {\n$\n}", doc, name, fields)
}
