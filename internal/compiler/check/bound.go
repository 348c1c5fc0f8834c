package check

import (
	"errors"
	"go/token"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/gopkg"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// bindEvent returns nil after an error.
func (c *checker) bindEvent(s *syntax.Event) *ir.Event {
	var parts []string
	for _, part := range s.Binding.Type {
		parts = append(parts, part.Text)
	}
	pos := s.Binding.Type[0].Pos
	object := c.goObject(pos, parts, "type")
	if object == nil {
		return nil
	}
	event := &ir.Event{Name: s.Name.Text, Pos: s.Name.Pos}
	binding, err := c.loaded.Bind(event, object)
	if err != nil {
		c.report.Errorf(pos, "%v", err)
		return nil
	}
	c.bindings[event] = binding
	if event.Time = c.boundTime(binding, s.Binding); event.Time == nil {
		return nil
	}
	event.Time.Optional, event.Time.Origin.OmitsZero = false, false // an event without it is refused
	return event
}

func (c *checker) boundTime(b *gopkg.Binding, s *syntax.Binding) *ir.Field {
	if s.Time == nil {
		route := b.FirstTime()
		if route == nil {
			c.report.Errorf(s.Type[0].Pos, "%s has no time.Time field", b.Event.Struct.Type.Text).Hintf("name a count since 1970 with its unit, as in: TIME Millis(ms)")
			return nil
		}
		return c.fieldAt(b, route, s.Type[0].Pos)
	}
	field := c.boundField(b, s.Time)
	switch pos := s.Time[0].Pos; {
	case field != nil && field.Type.List:
		c.report.Errorf(pos, "%s is a list, so it cannot be the event's time", field.Name)
	case field == nil || field.Type.Kind == ir.Time && s.Unit == nil:
		return field
	case field.Type.Kind != ir.Int && s.Unit != nil:
		c.report.Errorf(pos, "only a whole number takes a unit, and %s has the type %s", field.Name, field.Type)
	case field.Type.Kind != ir.Int:
		c.report.Errorf(pos, "%s has the type %s, so it cannot be the event's time", field.Name, field.Type)
	case s.Unit == nil:
		c.report.Errorf(pos, "%s is a number, so it needs a unit", field.Name).Hintf("write TIME %s(ms), or s, us or ns", field.Name)
	case timeUnits[strings.ToLower(s.Unit.Text)] == 0:
		c.report.Errorf(s.Unit.Pos, "unknown unit %s", s.Unit.Text).Hintf("the units are s, ms, us and ns")
	default:
		field.Type = ir.Type{Kind: ir.Time, Unit: timeUnits[strings.ToLower(s.Unit.Text)]}
		field.Origin.Checked = field.Origin.Form == ir.Unsigned
		return field
	}
	return nil
}

// boundField follows names into a struct. It returns nil after an error.
func (c *checker) boundField(b *gopkg.Binding, names []syntax.Name) *ir.Field {
	var route gopkg.Route
	for i, name := range names {
		if route = c.step(b.Root, route, strings.Join(append([]string{b.Event.Name}, texts(names[:i])...), "."), name); route == nil {
			return nil
		}
	}
	return c.fieldAt(b, route, names[0].Pos)
}

// step extends the route to an owner by a name. It returns nil after an error.
func (c *checker) step(root gopkg.Root, route gopkg.Route, owner string, name syntax.Name) gopkg.Route {
	next, err := root.Step(route, name.Text)
	if _, ofMethod := errors.AsType[gopkg.MethodError](err); ofMethod {
		c.report.Errorf(name.Pos, "%v", err).Hintf("call it from a Go function")
	} else if err != nil {
		c.report.Errorf(name.Pos, "%v", err).Hintf("write the whole way to it")
	} else if next == nil {
		c.report.Errorf(name.Pos, "%s has no field %s", owner, name.Text).
			Suggest(name.Text, slices.Concat(root.Choices(route), root.Aliases(route), c.paramNames())).Choices("its fields are", root.Choices(route))
	}
	return next
}

func (c *checker) fieldAt(b *gopkg.Binding, route gopkg.Route, pos ir.Pos) *ir.Field {
	field, err := b.Field(route, pos)
	if err != nil {
		c.refuseRoute(pos, err)
	}
	return field
}

func (c *checker) hasField(event *ir.Event, name string) bool {
	if b := c.bindings[event]; b != nil {
		has, yields := b.Has(name)
		return has && !(yields && c.isTaken(name))
	}
	return findField(event, name) != nil
}

// isTaken reports whether a name means something that is no field, in the query that is being checked.
func (c *checker) isTaken(name string) bool {
	_, imported := c.packages[name]
	isVariable := len(c.reading) > 0 && c.types[c.reading[len(c.reading)-1]].query.variables[name] != nil
	return imported || isVariable || c.params[name] != nil || c.sets[name] != nil || c.definitions[name] != nil || c.folder().Has(token.CONST, name)
}

// nestedField finds f, or f.g in a struct. It returns nil after an error.
func (c *checker) nestedField(event *ir.Event, names []syntax.Name) *ir.Field {
	switch b := c.bindings[event]; {
	case b != nil:
		return c.boundField(b, names)
	case len(names) == 1:
		return c.field(event, names[0])
	case event.Query != nil:
		c.report.Errorf(names[1].Pos, "a query's column has no fields of its own").Hintf("make %s return that part as a column", event.Name)
	default:
		c.report.Errorf(names[1].Pos, "a field has no fields of its own").Hintf("declare a field for it: name type = %s/%s", names[0].Text, names[1].Text)
	}
	return nil
}

// asDeclared gives a column that is a bound event, or one of its fields, the user's own type.
func (c *checker) asDeclared(e ir.Expr, pos ir.Pos) ir.Expr {
	if ref, ok := e.(*ir.VarRef); ok && c.bindings[ref.Var.Event] != nil {
		switch whole := c.fieldAt(c.bindings[ref.Var.Event], nil, pos); {
		case whole == nil:
			return e
		case ref.List:
			return &ir.Aggregate{Func: ir.List, Var: ref.Var, Field: whole}
		default:
			return &ir.FieldRef{Var: ref.Var, Field: whole}
		}
	}
	origin := ir.OriginOf(e)
	if origin == nil || origin.Form == ir.Same || origin.Declared == nil || e.Type().Kind >= ir.IP || e.Type().List {
		return e
	}
	result := ir.GoValue{Type: c.loaded.Opaque(origin.Declared), Declared: origin.Declared}
	restore := &ir.Func{Sort: ir.Restore, Name: origin.Declared.Text, Params: []ir.FuncParam{{GoValue: origin.GoValue}}, Result: ir.FuncParam{GoValue: result}}
	return &ir.Call{Op: ir.OpGo, Func: restore, Args: []ir.Expr{e}, T: result.Type}
}

// asComputed undoes asDeclared, for the queries that read a column. A whole event gives nil.
func asComputed(e ir.Expr) ir.Expr {
	var field *ir.Field
	switch e := e.(type) {
	case *ir.Call:
		if e.Op == ir.OpGo && e.Func.Sort == ir.Restore {
			return e.Args[0]
		}
	case *ir.FieldRef:
		field = e.Field
	case *ir.Aggregate:
		field = e.Field
	}
	if field != nil && field.Origin != nil && field.Origin.IsWhole {
		return nil
	}
	return e
}

// asKey lets an array or a slice of bytes be a key. It returns nil after an error.
func (c *checker) asKey(e ir.Expr, pos ir.Pos) ir.Expr {
	if e == nil || e.Type().Kind != ir.Go {
		return e
	}
	if !e.Type().Go.IsBytes {
		c.report.Errorf(pos, "a %s cannot be a key", e.Type()).Hintf("name its fields, or a method or a Go function that gives a number or a string")
		return nil
	}
	return ir.AsString(e)
}
