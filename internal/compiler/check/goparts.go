package check

// An expression can go on from a Go value to a part of it: m['k'], items[1].price, the items of a slice.
// Where the value is a field of a bound event and the way is fixed, the part becomes a field too. It is
// then read once, when the event is pushed, and neither a run nor a held event keeps the rest. Any other
// part is a selection: a call of a function that the generated file declares.

import (
	"errors"
	"go/token"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/gopkg"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// located is an expression as a route from a value.
type located struct {
	gopkg.Root
	route gopkg.Route
	// A field has a binding. A selection has the arguments and parameters of its function.
	binding *gopkg.Binding
	field   *ir.Field
	read    func(*ir.Field) ir.Expr
	args    []ir.Expr
	params  []ir.FuncParam
}

// locate is false for an expression that has no parts.
func (c *checker) locate(e ir.Expr) (l located, ok bool) {
	switch e := e.(type) {
	case *ir.FieldRef:
		l.field, l.read = e.Field, func(f *ir.Field) ir.Expr { return &ir.FieldRef{Var: e.Var, Field: f} }
	case *ir.Prev:
		l.field, l.read = e.Field, func(f *ir.Field) ir.Expr { return &ir.Prev{Event: e.Event, Field: f, Before: e.Before} }
	case *ir.Aggregate:
		if e.Func == ir.First || e.Func == ir.Last {
			l.field, l.read = e.Field, func(f *ir.Field) ir.Expr { return &ir.Aggregate{Func: e.Func, Var: e.Var, Field: f} }
		}
	case *ir.Call:
		if known, ok := c.selections[e]; ok {
			return known, true
		}
	}
	if c.loaded == nil {
		return l, false
	}
	if l.binding, l.route = c.loaded.RouteTo(l.field); l.binding != nil {
		l.Root = l.binding.Root
		return l, true
	}
	return c.startAt(e)
}

// startAt starts a selection at a Go value, or at the value of an enum.
func (c *checker) startAt(e ir.Expr) (located, bool) {
	from := ir.GoValue{Type: e.Type(), Declared: e.Type().Go}
	if enum := ir.EnumOf(e); enum != nil && enum.Type != nil {
		from.Declared, from.Form = enum.Type, ir.Narrow
	}
	if from.Declared == nil || from.Type.List {
		return located{}, false
	}
	return located{Root: c.loaded.RootOf(from.Declared), args: []ir.Expr{e}, params: []ir.FuncParam{{GoValue: from}}}, true
}

// follow returns the expression for a longer route, or nil after an error.
func (c *checker) follow(l located, route gopkg.Route, pos ir.Pos) ir.Expr {
	if l.binding != nil {
		field := c.fieldAt(l.binding, route, pos)
		if field == nil {
			return nil
		}
		l.binding.Pass(l.field)
		return l.read(field)
	}
	f, err := l.Selection(route, l.params...)
	if err != nil {
		c.refuseRoute(pos, err)
		return nil
	}
	call := &ir.Call{Op: ir.OpGo, Func: f, Args: l.args, T: f.Result.Type}
	l.route = route
	c.selections[call] = l
	return call
}

func (c *checker) refuseRoute(pos ir.Pos, err error) {
	note := c.report.Errorf(pos, "%v", err)
	if items, ok := errors.AsType[gopkg.ItemsError](err); ok && len(items.Fields) > 0 {
		note.Hintf("name one of their fields after a dot, for the list of its values: %s", strings.Join(items.Fields, ", "))
	}
}

// view follows one of the routes that a Root offers, and leaves e as it is if there is none.
func (c *checker) view(e ir.Expr, pos ir.Pos, view func(gopkg.Root, gopkg.Route) gopkg.Route) ir.Expr {
	if l, ok := c.locate(e); ok && !e.Type().List && l.route != nil {
		if route := view(l.Root, l.route); route != nil {
			return c.follow(l, route, pos)
		}
	}
	return e
}

func (g goFuncs) Length(e ir.Expr, pos ir.Pos) ir.Expr   { return g.view(e, pos, gopkg.Root.Length) }
func (g goFuncs) Presence(e ir.Expr, pos ir.Pos) ir.Expr { return g.view(e, pos, gopkg.Root.Presence) }

func (g goFuncs) Items(e ir.Expr, pos ir.Pos) ir.Expr {
	l, ok := g.locate(e)
	if !ok || l.Items(l.route) == nil {
		return e
	}
	if l.HasGoItems(l.route) { // no field holds a list of those
		l, _ = g.startAt(e)
	}
	return g.follow(l, l.Items(l.route), pos)
}

func (g goFuncs) Member(e ir.Expr, name syntax.Name) ir.Expr {
	l, ok := g.locate(e)
	if !ok {
		g.report.Errorf(name.Pos, "a value of the type %s has no fields", e.Type())
		return nil
	}
	route := g.step(l.Root, l.route, ir.FormatExpr(e, nil), name)
	if route == nil {
		return nil
	}
	return g.follow(l, route, name.Pos)
}

// Name gives the name of an enum's value.
func (g goFuncs) Name(e ir.Expr, pos ir.Pos) ir.Expr {
	return g.Member(e, syntax.Name{Pos: pos, Text: "String"})
}

func (g goFuncs) Subscript(in *typing.Checker, e, index ir.Expr, pos ir.Pos) ir.Expr {
	l, _ := g.locate(e)
	param, isKey, err := l.Index(l.route)
	if err != nil {
		g.report.Errorf(pos, "%v", err)
		return nil
	}
	if isKey {
		index = g.fit(in, pos, index, &param, "a key of this map")
	} else {
		index = in.Position(pos, index)
	}
	if index == nil {
		return nil
	}
	fixed, _ := index.(*ir.Const)
	if fixed != nil && (fixed.Null || !slices.Contains([]ir.Kind{ir.String, ir.Int, ir.Bool}, fixed.T.Kind)) {
		fixed = nil
	}
	if fixed == nil {
		l, _ = g.startAt(e)
		l.args, l.params = append(l.args, index), append(l.params, param)
	}
	route, err := l.Subscript(l.route, fixed)
	if err != nil {
		g.report.Errorf(pos, "%v", err)
		return nil
	}
	return g.follow(l, route, pos)
}

func (g goFuncs) IsField(in *typing.Checker, name string) bool {
	_, event := g.locals(in.Scope, name)
	return event != nil && g.hasField(event, name)
}

// asMethod returns the field that a call such as a.Total() stands for, or nil if it is a call of a function.
func (c *checker) asMethod(call *syntax.Call, scope typing.Scope) *syntax.Ref {
	parts := strings.Split(call.Func.Text, ".")
	_, imported := c.packages[parts[0]]
	_, event := c.locals(scope, parts[0])
	switch {
	case len(c.bindings) == 0 || len(call.Args) > 0 || call.Star || call.Distinct || imported && len(parts) == 2:
		return nil
	case len(parts) == 1 && (event == nil || event.Struct == nil || !c.hasField(event, parts[0]) || c.folder().Has(token.FUNC, parts[0])):
		return nil
	}
	ref := &syntax.Ref{}
	for _, part := range parts {
		ref.Parts = append(ref.Parts, syntax.Name{Pos: call.Func.Pos, Text: part})
	}
	return ref
}
