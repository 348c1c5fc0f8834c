package gopkg

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// Binding joins an event to a struct. The event gains each field when a query first uses it.
type Binding struct {
	Root
	Event *ir.Event

	routes map[*ir.Field]Route
	// passed has the fields that an expression has only passed through, as m is in m['k']. They go
	// again, unless another uses them.
	passed map[*ir.Field]bool
	// rich has those that the decoders cannot put together from scalars.
	rich map[*ir.Field]bool
}

// Bind makes an event of a type's name.
func (w *World) Bind(event *ir.Event, name types.Object) (*Binding, error) {
	t := name.Type()
	if _, isType := name.(*types.TypeName); !isType {
		return nil, fmt.Errorf("%s is not a Go type", name.Name())
	}
	if isInvalid(t) {
		return nil, w.invalid(name)
	}
	if generic, ok := t.(interface {
		TypeParams() *types.TypeParamList
		TypeArgs() *types.TypeList
	}); ok && generic.TypeParams().Len() > generic.TypeArgs().Len() {
		return nil, fmt.Errorf("%s is generic: bind an alias, such as type Reading = %s[float64]", name.Name(), name.Name())
	}
	if _, isScalar := w.scalar(t); isScalar || !isStruct(t) {
		return nil, fmt.Errorf("%s is not a struct with fields of its own", name.Name())
	}
	b := &Binding{Root{w, t}, event, map[*ir.Field]Route{}, map[*ir.Field]bool{}, map[*ir.Field]bool{}}
	event.Struct = &ir.Struct{Type: w.describe(t)}
	if event.Struct.Type == nil {
		return nil, fmt.Errorf("the generated file cannot name the type %s", w.text(t))
	}
	w.pinType(t)
	w.bindings = append(w.bindings, b)
	return b, nil
}

// FirstTime finds the first time.Time, or else the first timestamp, or returns nil. One that cannot be
// nil comes before any that can, and then one of the struct's own, or promoted, before a nested one.
func (b *Binding) FirstTime() Route {
	const deepest = 4
	var optional, timestamp Route
	for level, depth := []Route{nil}, 0; depth < deepest; depth++ {
		var next []Route
		for _, outer := range level {
			for _, inner := range b.visible(b.typeAt(outer), nil) {
				route := outer.then(inner...)
				t, pointers := pointee(route.last().Type())
				switch v, ok := b.scalar(t); {
				case b.is(t, protobuf+"types/known/timestamppb", "Timestamp"):
					if timestamp == nil {
						timestamp = route
					}
				case !ok && !route.last().Embedded() && (timestamp == nil || !b.isMessage(t)):
					next = append(next, route)
				case !ok || v.Type.Kind != ir.Time:
				case pointers == 0:
					return route
				case optional == nil:
					optional = route
				}
			}
		}
		level = next
	}
	if optional == nil {
		return timestamp
	}
	return optional
}

// Field returns the event's field at the end of a route. With no route, that is the whole struct.
func (b *Binding) Field(r Route, pos ir.Pos) (*ir.Field, error) {
	f, err := b.newField(r, pos)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(b.Event.Fields, func(known *ir.Field) bool { return slices.Equal(known.Origin.Steps, f.Origin.Steps) }); i >= 0 {
		return b.Event.Fields[i], nil
	}
	if f.Type.List && f.Type.Kind == ir.Go {
		return nil, ItemsError{f.Type.Go.Text, b.Choices(r)}
	}
	list := map[bool]string{true: " list"}[f.Type.List]
	f.Origin.Member = unique(goname.Exported(cmp.Or(r.join(false), "Whole")+list), func(name string) bool {
		return slices.ContainsFunc(b.Event.Fields, func(f *ir.Field) bool { return f.Origin.Member == name })
	})
	b.Event.Fields, b.routes[f] = append(b.Event.Fields, f), r
	b.planReading(f, r)
	return f, nil
}

func (b *Binding) newField(r Route, pos ir.Pos) (*ir.Field, error) {
	steps, value, err := b.way(r)
	if err != nil {
		return nil, err
	}
	f := &ir.Field{Name: cmp.Or(b.name(r), "_"), Pos: pos, Type: value.Type, Enum: value.Enum}
	f.Origin = &ir.Origin{GoValue: value, Steps: steps, IsWhole: len(r) == 0}
	f.Optional = !f.Type.List && (slices.ContainsFunc(steps, ir.Access.MayFail) || value.Form == ir.NetIP)
	return f, nil
}

// RouteTo returns the binding that a field belongs to, or nil, and the route to the field.
func (w *World) RouteTo(f *ir.Field) (*Binding, Route) {
	for _, b := range w.bindings {
		if route, ok := b.routes[f]; ok {
			return b, route
		}
	}
	return nil, nil
}

// Pass notes that an expression has gone on from a field to a part of it.
func (b *Binding) Pass(f *ir.Field) { b.passed[f] = true }

// finish drops the fields that were only passed through, and settles how records are read.
func (b *Binding) finish(used map[*ir.Field]bool) {
	for _, f := range b.Event.Fields {
		for _, part := range f.Origin.Parts {
			used[part] = true
		}
	}
	b.Event.Fields = slices.DeleteFunc(b.Event.Fields, func(f *ir.Field) bool { return b.passed[f] && !used[f] && f != b.Event.Time })
	if slices.ContainsFunc(b.Event.Fields, func(f *ir.Field) bool { return b.rich[f] }) {
		b.planMembers()
	}
}
