package check

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// checkComputed checks the fields that have :=, once all of the event's fields have their types.
func (c *checker) checkComputed(written []*syntax.Field, event *ir.Event) {
	for i, s := range written {
		if s.Value != nil {
			event.Fields[i].Computed = c.computedValue(s, event.Fields[i], event)
		}
	}
	o := computeOrder{checker: c, event: event, seen: map[*ir.Field]bool{}}
	for _, f := range event.Fields {
		o.add(f)
	}
}

// computedValue gives null after an error.
func (c *checker) computedValue(s *syntax.Field, field *ir.Field, event *ir.Event) ir.Expr {
	faulty := &ir.Const{T: field.Type, Null: true}
	switch {
	case field.Type.List:
		c.report.Errorf(field.Pos, "a list cannot be computed").Hintf("read it from a path, with =")
		return faulty
	case field.Layout != "":
		c.report.Errorf(field.Pos, "a computed time is not read from text, so it takes no layout").Hintf("give the layout to a field that it is computed from")
		return faulty
	}
	in := c.in(eventScope{checker: c, event: event, where: "a computed field"})
	in.Funcs = provenanceFuncs{in.Funcs}
	value := in.Value(s.Value)
	if value == nil || !c.checkDecodable(s.Value.At(), value) {
		return faulty
	}
	if value = in.As(s.Value.At(), field.Name, value, field.Type); value == nil {
		return faulty
	}
	if constant, ok := value.(*ir.Const); ok && constant.Null && !field.Optional {
		c.report.Errorf(s.Value.At(), "%s is always null, so every record would be bad", field.Name)
	}
	return value
}

// checkDecodable refuses what only a matcher has. Records are decoded ahead of it, on other goroutines.
func (c *checker) checkDecodable(pos ir.Pos, value ir.Expr) bool {
	var obstacle string
	ir.Inspect(value, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Const, *ir.FieldRef, *ir.Item, ir.Provenance:
		case *ir.Call:
			if e.Op == ir.OpGo {
				obstacle = "call the Go function " + e.Func.Name
			}
		default:
			obstacle = "read a parameter, a set or a table"
		}
	})
	if obstacle != "" {
		c.report.Errorf(pos, "a computed field is part of its record, so it cannot %s", obstacle).Hintf("do that in a query, or in a DEFINE")
	}
	return obstacle == ""
}

// provenanceFuncs adds arrival() and its kin to some other functions.
type provenanceFuncs struct{ typing.Funcs }

func (f provenanceFuncs) Call(in *typing.Checker, e *syntax.Call) (ir.Expr, bool) {
	p, found := ir.Provenances[strings.ToLower(e.Func.Text)]
	switch {
	case !found:
		return f.Funcs.Call(in, e)
	case len(e.Args) > 0:
		in.Report.Errorf(e.At(), "%s takes no arguments", e.Func.Text)
		return nil, true
	}
	return p, true
}

// computeOrder lists an event's computed fields so that each follows those that it reads.
type computeOrder struct {
	*checker
	event   *ir.Event
	seen    map[*ir.Field]bool
	pending []string // each of these reads the next
}

func (o *computeOrder) add(f *ir.Field) {
	if i := slices.Index(o.pending, f.Name); i >= 0 {
		o.report.Errorf(f.Pos, "a field cannot be computed from itself: %s reads %s", strings.Join(o.pending[i:], " reads "), f.Name).
			Hintf("give the value in the record a field of its own, as in: raw string = %s", ir.FormatName(f.Name))
		return
	}
	if f.Computed == nil || o.seen[f] {
		return
	}
	o.seen[f], o.pending = true, append(o.pending, f.Name)
	ir.Inspect(f.Computed, func(e ir.Expr) {
		if ref, ok := e.(*ir.FieldRef); ok {
			o.add(ref.Field)
		}
	})
	o.pending, o.event.Computed = o.pending[:len(o.pending)-1], append(o.event.Computed, f)
}
