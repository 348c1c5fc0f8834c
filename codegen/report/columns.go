package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// reportColumns is the columns through which the report tells of one query's matches.
type reportColumns struct {
	query    *ir.Query
	handler  int          // its field in Handlers
	returned []*ir.Column // the query's own, but for whole events
	vars     []variable
}

type variable struct {
	*ir.Var
	count, events *ir.Column
	key           []*ir.Column // nil if the key is read from another variable
}

func newReportColumns(q *ir.Query, handler int, stem string) *reportColumns {
	r := &reportColumns{query: q, handler: handler}
	r.returned = slices.DeleteFunc(slices.Clone(q.Columns), holdsEvents)
	sure, columns := ir.Sure(q.Pattern), 0
	column := func(e ir.Expr) *ir.Column {
		columns++
		return &ir.Column{Name: fmt.Sprint(stem, columns), Pos: q.Pos, Expr: e, Nullable: !e.Type().List && ir.Nullable(e, sure)}
	}
	keyed := slices.IndexFunc(q.Vars, func(v *ir.Var) bool { return sure[v] }) // with none, any that has an event tells the key
	for i, v := range q.Vars {
		if v.Negated {
			continue
		}
		told := variable{Var: v, count: column(&ir.Aggregate{Func: ir.Count, Var: v}), events: column(&ir.VarRef{Var: v, List: true})}
		for _, part := range v.Key {
			if keyed == i || keyed < 0 {
				if bytes := ir.BytesIn(part); bytes != nil && bytes.Type().Go.HasOwnForm {
					part = bytes
				}
				told.key = append(told.key, column(v.Read(part)))
			}
		}
		r.vars = append(r.vars, told)
	}
	return r
}

func holdsEvents(c *ir.Column) bool {
	return c.Expr.Type().Kind == ir.Record || isWholeStruct(fieldOf(c.Expr))
}

// fieldOf returns the field whose values e gives as they are, or nil.
func fieldOf(e ir.Expr) *ir.Field {
	switch e := e.(type) {
	case *ir.FieldRef:
		return e.Field
	case *ir.Aggregate:
		if e.Func == ir.List {
			return e.Field
		}
	}
	return nil
}

func isWholeStruct(f *ir.Field) bool { return f != nil && f.Origin != nil && f.Origin.IsWhole }

// isShown leaves out the fields that say which patterns chose a node, and those that repeat others.
func isShown(f *ir.Field) bool {
	selects := f.Capture != nil && f.Capture.Value == nil
	return !selects && !isWholeStruct(f) && (f.Origin == nil || len(f.Origin.Parts) == 0)
}

func (r *reportColumns) all() []*ir.Column {
	columns := slices.Clone(r.returned)
	for _, v := range r.vars {
		columns = append(append(columns, v.count, v.events), v.key...)
	}
	return columns
}

// by spells the query's key, as its first variable has it.
func (r *reportColumns) by() string {
	var parts []string
	for _, part := range r.vars[0].Key {
		part = cmp.Or(ir.BytesIn(part), part)
		if ref, plain := part.(*ir.FieldRef); plain {
			parts = append(parts, fieldName(ref.Field))
		} else {
			parts = append(parts, ir.FormatExpr(part, nil))
		}
	}
	return strings.Join(parts, " · ")
}

// typeName and fieldName give what the user wrote, where a stream statement made up a name.
func typeName(e *ir.Event) string {
	if e.Input != nil {
		return "$" + e.Input.Name
	}
	return e.Name
}

func fieldName(f *ir.Field) string {
	if f.Capture != nil {
		return ir.FormatExpr(f.Capture.Value, nil)
	}
	return f.Name
}

// freeStem returns a Go name that none of the program's starts with.
func freeStem(p *ir.Program) string {
	names := slices.Clone(p.Neighbours)
	for _, e := range p.Events {
		names = append(names, e.Name)
	}
	for _, q := range p.Queries {
		names = append(names, q.Name)
		for _, c := range q.Columns {
			names = append(names, c.Name)
		}
	}
	stem := "Report"
	for slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(goname.Exported(name), stem) }) {
		stem += "X"
	}
	return stem
}
