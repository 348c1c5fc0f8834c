package check

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

func (q *query) setColumns(items []*syntax.Item) {
	sure := ir.Sure(q.Pattern)
	if items == nil {
		for _, name := range q.names {
			entry := q.variables[name]
			q.addColumn(name, entry.pos, &ir.VarRef{Var: entry.main(), List: ir.Repeats(q.Pattern, entry.main())}, sure)
		}
	}
	for _, item := range items {
		name := item.As
		ref, _ := item.Expr.(*syntax.Ref)
		if call, ok := item.Expr.(*syntax.Call); ok {
			ref = q.asMethod(call, nil)
		}
		if ref != nil && name == nil && len(ref.Parts) > 1 {
			name = &ref.Parts[len(ref.Parts)-1]
		}
		e := q.in(&queryScope{query: q, clause: inReturn}).Column(item.Expr)
		switch {
		case name != nil && (name.Text == "start" || name.Text == "end"):
			q.report.Errorf(name.Pos, "every match has %s already, so a column cannot have that name", name.Text).Hintf("rename it with AS")
		case e == nil:
		case name == nil:
			q.report.Errorf(item.Expr.At(), "this column needs a name").Hintf("add AS name after it")
		default:
			q.aliases = append(q.aliases, name.Text)
			q.addColumn(name.Text, name.Pos, e, sure)
		}
	}
}

func (q *query) addColumn(name string, pos ir.Pos, e ir.Expr, sure ir.VarSet) *ir.Column {
	e = q.asDeclared(e, pos)
	column := &ir.Column{Name: name, Pos: pos, Expr: e, Nullable: !e.Type().List && ir.Nullable(e, sure)}
	q.Columns = append(q.Columns, column)
	return column
}

// output returns the event type under which other queries read q, or nil if q has errors.
func (q *query) output() *ir.Event {
	if q.Output != nil || !q.sound {
		return q.Output
	}
	q.Output = &ir.Event{Name: q.Name, Pos: q.Pos, Query: q.Query}
	sure, taken := ir.Sure(q.Pattern), map[string]bool{}
	export := func(name string, pos ir.Pos, e ir.Expr) {
		if goName := goName(name); e != nil && !taken[goName] && e.Type().Kind != ir.Record {
			taken[goName] = true
			field := &ir.Field{Name: name, Pos: pos, Type: e.Type(), Optional: !e.Type().List && ir.Nullable(e, sure), Enum: ir.EnumOf(e)}
			q.Output.Fields, q.Exports = append(q.Output.Fields, field), append(q.Exports, e)
		}
	}
	export("start", q.Pos, &ir.Bound{})
	export("end", q.Pos, &ir.Bound{End: true})
	q.Output.Time = q.Output.Fields[1]
	for _, column := range q.Columns {
		export(column.Name, column.Pos, asComputed(column.Expr))
	}
	for i, names := range q.keyNames {
		for _, name := range names {
			if value := q.keyValue(i, sure); value != nil {
				export(name, q.Pos, value)
			}
		}
	}
	return q.Output
}

// keyValue reads a part of the key from a match. It prefers the last variable that is sure to hold
// an event, since a run need not store the event that completes it. With no such variable, it
// returns nil for a key such as coalesce(f, 0), which has a value even where there is no event.
func (q *query) keyValue(part int, sure ir.VarSet) ir.Expr {
	var values []ir.Expr
	for _, v := range slices.Backward(q.Vars) {
		value := v.Read(v.Key[part])
		if sure[v] {
			return value
		}
		if !typing.NeedsEvent(value, v) {
			value = nil
		}
		if !v.Negated {
			values = append(values, value)
		}
	}
	if slices.Contains(values, nil) {
		return nil
	}
	return typing.Coalesce(values...)
}
