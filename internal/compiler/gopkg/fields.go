package gopkg

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// Binding joins an event to a struct. The event gains each field when a query first uses it.
type Binding struct {
	*World
	Event *ir.Event
	root  types.Type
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
	b := &Binding{w, event, t}
	event.Struct = &ir.Struct{Type: w.describe(t)}
	if event.Struct.Type == nil {
		return nil, fmt.Errorf("the generated file cannot name the type %s", w.text(t))
	}
	w.pinType(t)
	return b, nil
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

// pointee follows all pointers, and counts them.
func pointee(t types.Type) (types.Type, int) {
	const most = 8 // type P *P has no end
	for count := 0; ; count++ {
		pointer, ok := t.Underlying().(*types.Pointer)
		if !ok || count == most {
			return t, count
		}
		t = pointer.Elem()
	}
}

// member is a field of a struct, with its json tag.
type member struct {
	*types.Var
	tag, options string
}

// Route leads from an event's struct to one of its fields, by way of embedded ones too.
type Route []member

// members lists the fields of the struct that t is, or points to.
func (w *World) members(t types.Type) (all []member) {
	t, _ = pointee(t)
	fields, ok := t.Underlying().(*types.Struct)
	if _, isScalar := w.scalar(t); !ok || isScalar {
		return nil
	}
	for i := range fields.NumFields() {
		tag, options, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		all = append(all, member{fields.Field(i), tag, options})
	}
	return all
}

// visible lists the routes to a struct's fields and to those that it promotes, in declared order.
func (w *World) visible(t types.Type, via Route) (routes []Route) {
	for _, m := range w.members(t) {
		if slices.ContainsFunc(via, func(outer member) bool { return outer.Var == m.Var }) {
			continue
		}
		route := append(slices.Clone(via), m)
		if w.accessible(m) {
			routes = append(routes, route)
		}
		if m.Embedded() {
			routes = append(routes, w.visible(m.Type(), route)...)
		}
	}
	return routes
}

func (r Route) last() member { return r[len(r)-1] }

func (b *Binding) typeAt(r Route) types.Type {
	if len(r) == 0 {
		return b.root
	}
	return r.last().Type()
}

// Choices lists the names of the fields at the end of a route.
func (b *Binding) Choices(r Route) (names []string) {
	for _, route := range b.visible(b.typeAt(r), nil) {
		names = append(names, route.last().Name())
	}
	return names
}

// Tags lists their other names.
func (b *Binding) Tags(r Route) (tags []string) {
	for _, route := range b.visible(b.typeAt(r), nil) {
		if tag := route.last().tag; tag != "" && tag != "-" {
			tags = append(tags, tag)
		}
	}
	return tags
}

// Step extends a route by a Go name, or else a json tag. As in Go, the shallowest field wins. The
// route is nil if there is no such field, or with an error if there are several.
func (b *Binding) Step(r Route, name string) (Route, error) {
	all := b.visible(b.typeAt(r), nil)
	found := slices.DeleteFunc(slices.Clone(all), func(r Route) bool { return r.last().Name() != name })
	if len(found) == 0 && name != "-" {
		found = slices.DeleteFunc(all, func(r Route) bool { return r.last().tag != name })
	}
	slices.SortStableFunc(found, func(a, b Route) int { return len(a) - len(b) })
	switch {
	case len(found) == 0:
		return nil, nil
	case len(found) > 1 && len(found[0]) == len(found[1]):
		return nil, fmt.Errorf("%s could be %s or %s", name, found[0].join(true), found[1].join(true))
	}
	return slices.Concat(r, found[0]), nil
}

// join names a route, with or without the embedded structs on its way.
func (r Route) join(embedded bool) string {
	var names []string
	for i, m := range r {
		if embedded || !m.Embedded() || i == len(r)-1 {
			names = append(names, m.Name())
		}
	}
	return strings.Join(names, ".")
}

// FirstTime finds the first time.Time, or returns nil. One that cannot be nil comes before any that
// can, and then one of the struct's own, or promoted, before a nested one.
func (b *Binding) FirstTime() Route {
	const deepest = 4
	var optional Route
	for level, depth := []Route{nil}, 0; depth < deepest; depth++ {
		var next []Route
		for _, outer := range level {
			for _, inner := range b.visible(b.typeAt(outer), nil) {
				route := slices.Concat(outer, inner)
				t, pointers := pointee(route.last().Type())
				switch v, ok := b.scalar(t); {
				case !ok && !route.last().Embedded():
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
	return optional
}

// Field returns the event's field at the end of a route. With no route, that is the whole struct.
func (b *Binding) Field(r Route, pos ir.Pos) (*ir.Field, error) {
	steps, err := b.steps(r)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(b.Event.Fields, func(f *ir.Field) bool { return slices.Equal(f.Origin.Steps, steps) }); i >= 0 {
		return b.Event.Fields[i], nil
	}
	t, _ := pointee(b.typeAt(r))
	value, err := b.value(t)
	if err != nil {
		return nil, err
	}
	b.pinRoute(r, steps)
	f := &ir.Field{Name: b.fieldName(r), Pos: pos, Type: value.Type, Origin: &ir.Origin{GoValue: value, Steps: steps}}
	f.Optional = slices.Contains(steps, ir.Deref) || value.Form == ir.NetIP
	f.Origin.Member = unique(goname.Exported(cmp.Or(r.join(false), "Whole")), func(name string) bool {
		return slices.ContainsFunc(b.Event.Fields, func(f *ir.Field) bool { return f.Origin.Member == name })
	})
	b.Event.Fields = append(b.Event.Fields, f)
	b.planReading(f, r)
	return f, nil
}

// fieldName is the shortest way to write a route in Go.
func (b *Binding) fieldName(r Route) string {
	var short Route
	for name := range strings.SplitSeq(r.join(false), ".") {
		if short, _ = b.Step(short, name); short == nil {
			break
		}
	}
	return cmp.Or(r.join(!slices.Equal(short, r)), "_")
}

func (b *Binding) steps(r Route) (steps []string, err error) {
	for _, m := range r {
		_, pointers := pointee(m.Type())
		switch {
		case isInvalid(m.Type()):
			return nil, b.invalid(m.Var)
		case b.accessible(m):
			steps = append(append(steps, m.Name()), slices.Repeat([]string{ir.Deref}, pointers)...)
		case pointers > 0:
			return nil, fmt.Errorf("%s lies behind the private pointer %s, which cannot be tested for nil", r.last().Name(), m.Name())
		}
	}
	return steps, nil
}

// pinRoute pins each struct on a route, or where one has private fields, the type at its end.
func (b *Binding) pinRoute(r Route, steps []string) {
	pinned := true
	for i := range len(r) + 1 {
		t, _ := pointee(b.typeAt(r[:i]))
		pinned = b.pinType(t) && pinned
	}
	if pinned || len(r) == 0 {
		return
	}
	names := slices.DeleteFunc(slices.Clone(steps), func(step string) bool { return step == ir.Deref })
	address := "&new(" + b.code(b.root) + ")." + ir.GoCode(strings.Join(names, "."))
	if t := r.last().Type(); b.nameable(t) {
		b.pin("*"+b.code(t), address)
	} else if t = t.Underlying(); b.nameable(t) {
		b.pin("*"+b.code(t), "(*"+b.code(t)+")("+address+")")
	}
}
