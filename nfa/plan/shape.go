package plan

// In a large rule set, families whose code would be the same share it. They may differ in their
// filters, which the index judges, in their constants and windows, which go into a table with a row
// for each family, in the names of their columns, and in which event types and fields they read, so long as those
// fields have the same types.

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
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
	fields    map[*ir.Event][]*ir.Field
	filters   []*nfa.Filter
	constants []*ir.Const
	windows   []*time.Duration
}

func (p *Plan) findShapes() {
	shapes, owners := map[string]*Shape{}, map[*ir.Field]*ir.Event{}
	for _, e := range p.Events {
		for _, field := range e.Event.Fields {
			owners[field] = e.Event
		}
	}
	for _, f := range p.Families {
		w := &shapeWalk{visited: map[any]int{}, owners: owners, plan: p, whole: f.takesWholeEvents()}
		w.fields = map[*ir.Event][]*ir.Field{}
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

func appendType(text []byte, t ir.Type) []byte {
	if t.Event != nil || t.Go != nil {
		text = fmt.Appendf(text, "%p%p", t.Event, t.Go)
	}
	return append(strconv.AppendBool(strconv.AppendInt(append(text, byte(t.Kind)), int64(t.Unit), 10), t.List), ';')
}

// takesWholeEvents reports whether the family's code stores events or has them in its matches, so
// that it can serve only the twins of its event types.
func (f *Family) takesWholeEvents() bool {
	return f.Traced || len(f.Lists) > 0 || slices.ContainsFunc(f.Lookbacks, func(l *Lookback) bool { return l.Events }) ||
		slices.ContainsFunc(f.Queries, func(q *Query) bool {
			return slices.ContainsFunc(q.Columns, func(c ir.Expr) bool { return c.Type().Kind == ir.Record })
		})
}

// EventTypes returns a family's event types, in the order in which its shape's Entries take them.
func (f *Family) EventTypes() []*ir.Event { return f.own.events }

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

func (p *Plan) findTwins() {
	first := map[string]*Event{}
	for _, e := range p.Events {
		layout := strconv.AppendBool(nil, e.Stored)
		for _, f := range e.Event.Fields {
			layout = appendType(strconv.AppendBool(strconv.AppendBool(layout, f.Optional), slices.Contains(e.Kept, f)), f.Type)
		}
		if slices.ContainsFunc(e.Kept, func(f *ir.Field) bool { return f.Formula != nil }) {
			continue // no other type is stored with the same formulas
		}
		if first[string(layout)] == nil {
			first[string(layout)] = e
		}
		e.Twin = first[string(layout)]
	}
}
