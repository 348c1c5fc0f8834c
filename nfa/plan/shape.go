package plan

// In a large rule set, families whose code would be the same share it. They may differ in their
// filters, which the index judges, in their constants and windows, which go into a table with a row
// for each family, and in event types whose structs convert to one another.

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// Shape is the families that share the code of the first, which is the model.
type Shape struct {
	Rows    []*Family
	Columns []*Column

	constants map[*ir.Const]*Column
	windows   map[*time.Duration]*Column
}

// Model is the family whose code the others run.
func (s *Shape) Model() *Family { return s.Rows[0] }

// Column is a constant or a window that differs among the rows. In the model's expressions it stands
// for the constant.
type Column struct {
	Values   []*ir.Const // by row
	IsWindow bool
}

// Type is that of the values.
func (c *Column) Type() ir.Type { return c.Values[0].T }

// WithColumns returns one of the model's expressions with columns for the constants that differ.
func (s *Shape) WithColumns(e ir.Expr) ir.Expr {
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		if c, ok := e.(*ir.Const); ok && s.constants[c] != nil {
			return s.constants[c]
		}
		return e
	})
}

// Window returns the column for one of the model's windows, or nil if all the rows agree on it.
func (s *Shape) Window(window *time.Duration) *Column { return s.windows[window] }

// differences are what a family need not have in common with its shape, in the order of the walk.
type differences struct {
	events    []*ir.Event
	filters   []*nfa.Filter
	constants []*ir.Const
	windows   []*time.Duration
}

func (p *Plan) findShapes() {
	shapes, layouts := map[string]*Shape{}, map[*ir.Event]int{}
	numbers := map[string]int{}
	for _, e := range p.Events {
		layout := structLayout(e.Event)
		if numbers[layout] == 0 {
			numbers[layout] = len(numbers) + 1
		}
		layouts[e.Event] = numbers[layout]
	}
	for _, f := range p.Families {
		w := &shapeWalk{visited: map[any]int{}, layouts: layouts, exactEvents: f.namesEventTypes()}
		w.family(f)
		if shapes[string(w.text)] == nil {
			shapes[string(w.text)] = &Shape{}
			p.Shapes = append(p.Shapes, shapes[string(w.text)])
		}
		f.Shape, f.own = shapes[string(w.text)], w.differences
		f.Row, f.Shape.Rows = len(f.Shape.Rows), append(f.Shape.Rows, f)
	}
	for _, s := range p.Shapes {
		s.findColumns()
	}
}

// structLayout is equal for events whose structs convert to one another.
func structLayout(e *ir.Event) string {
	var text []byte
	for _, f := range e.Fields {
		text = appendField(text, f)
	}
	return string(text)
}

func appendField(text []byte, f *ir.Field) []byte {
	return appendType(strconv.AppendBool(append(text, goname.Field(f)+" "...), f.Optional), f.Type)
}

func appendType(text []byte, t ir.Type) []byte {
	if t.Event != nil || t.Go != nil {
		text = fmt.Appendf(text, "%p%p", t.Event, t.Go)
	}
	return append(strconv.AppendBool(strconv.AppendInt(append(text, byte(t.Kind)), int64(t.Unit), 10), t.List), ';')
}

// namesEventTypes reports whether the family's code is tied to its very event types: it stores
// events, which each type does in a place of its own, or has them in its matches.
func (f *Family) namesEventTypes() bool {
	return len(f.Lists) > 0 || slices.ContainsFunc(f.Lookbacks, func(l *Lookback) bool { return l.Events }) ||
		slices.ContainsFunc(f.Queries, func(q *Query) bool {
			return slices.ContainsFunc(q.Columns, func(c ir.Expr) bool { return c.Type().Kind == ir.Record })
		})
}

func (s *Shape) findColumns() {
	s.constants, s.windows = map[*ir.Const]*Column{}, map[*time.Duration]*Column{}
	column := func(isWindow bool, value func(differences) *ir.Const) *Column {
		c := &Column{IsWindow: isWindow}
		for _, f := range s.Rows {
			c.Values = append(c.Values, value(f.own))
		}
		same := func(a, b *ir.Const) bool { return *a == *b }
		if every(c.Values, func(v *ir.Const) bool { return same(v, c.Values[0]) }) {
			return nil
		}
		for _, known := range s.Columns {
			if slices.EqualFunc(known.Values, c.Values, same) {
				return known
			}
		}
		s.Columns = append(s.Columns, c)
		return c
	}
	for i, window := range s.Model().own.windows {
		s.windows[window] = column(true, func(d differences) *ir.Const {
			return &ir.Const{T: ir.Type{Kind: ir.Duration}, Int: int64(*d.windows[i])}
		})
	}
	for i, c := range s.Model().own.constants {
		s.constants[c] = column(false, func(d differences) *ir.Const { return d.constants[i] })
	}
}
