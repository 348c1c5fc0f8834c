package gopkg

// A route leads from a value to a part of it. Each of its members is a field of a struct, or is derived:
// a field of a message, the result of a method, an entry of a map, an item of a slice, or a view such as
// the length. The generated file follows a route when an event is pushed, and keeps only what is at its end.

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// member is a step of a route. Its Var has the name and the type of what it leads to.
type member struct {
	*types.Var
	tag, options string // of a struct's json tag; the tag of a message's field is its proto name

	derived   bool
	access    []ir.Access // if it is derived
	alias     string      // the JSON name of a message's field
	names     *ir.Enum    // of a oneof
	inMessage bool
	// isOpenField says that it is also a field of the message's struct.
	isOpenField bool
	// yields says that a variable, parameter or constant of this name comes first, as it did before queries could name such members.
	yields bool
}

func derived(name string, t types.Type, access ...ir.Access) member {
	return member{Var: types.NewField(token.NoPos, nil, name, t, false), derived: true, access: access}
}

// Route leads from a value to one of its parts, by way of embedded structs too.
type Route []member

func (r Route) last() member { return r[len(r)-1] }

func (r Route) then(more ...member) Route { return slices.Concat(r, more) }

// isPlain reports whether a route has only the fields of structs.
func (r Route) isPlain() bool {
	return !slices.ContainsFunc(r, func(m member) bool { return m.derived })
}

// isList reports whether it passes through each item of a slice.
func (r Route) isList() bool {
	return slices.ContainsFunc(r, func(m member) bool { return m.Name() == eachItem })
}

// join names a route, with or without the embedded structs on its way.
func (r Route) join(embedded bool) string {
	var text string
	for i, m := range r {
		switch {
		case m.Name() == "" || m.Name()[0] == '[':
			text += m.Name()
		case embedded || !m.Embedded() || i == len(r)-1 || r[i+1].Name() == "" || strings.ContainsAny(r[i+1].Name(), "[("):
			text += "." + m.Name()
		}
	}
	return strings.TrimPrefix(text, ".")
}

// Root is a type that routes start from.
type Root struct {
	*World
	root types.Type
}

func (b Root) typeAt(r Route) types.Type {
	if len(r) == 0 {
		return b.root
	}
	return r.last().Type()
}

// end is the type at the end of a route, behind any pointers.
func (b Root) end(r Route) types.Type {
	t, _ := pointee(b.typeAt(r))
	return t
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

// members lists the fields of the struct or message that t is, or points to.
func (w *World) members(t types.Type) (all []member) {
	t, _ = pointee(t)
	fields, ok := t.Underlying().(*types.Struct)
	if _, isScalar := w.scalar(t); !ok || isScalar {
		return nil
	} else if w.isMessage(t) {
		return w.messageMembers(t)
	}
	for i := range fields.NumFields() {
		tag, options, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		all = append(all, member{Var: fields.Field(i), tag: tag, options: options})
	}
	return all
}

// visible lists the routes to a struct's fields and to those that it promotes, in declared order.
func (w *World) visible(t types.Type, via Route) (routes []Route) {
	for _, m := range w.members(t) {
		if slices.ContainsFunc(via, func(outer member) bool { return outer.Var == m.Var }) {
			continue
		}
		route := via.then(m)
		if w.accessible(m) {
			routes = append(routes, route)
		}
		if m.Embedded() {
			routes = append(routes, w.visible(m.Type(), route)...)
		}
	}
	return routes
}

// Choices lists the names of the fields at the end of a route. Those of a message are its proto names.
func (b Root) Choices(r Route) (names []string) {
	for _, route := range b.visible(b.typeAt(b.itemsOf(r)), nil) {
		if m := route.last(); m.inMessage {
			names = append(names, m.tag)
		} else {
			names = append(names, m.Name())
		}
	}
	return names
}

// Aliases lists their other names, and those of the methods.
func (b Root) Aliases(r Route) (names []string) {
	for _, route := range b.visible(b.typeAt(b.itemsOf(r)), nil) {
		names = append(names, route.last().Name(), route.last().tag, route.last().alias)
	}
	for selection := range types.NewMethodSet(types.NewPointer(b.end(r))).Methods() {
		if route, _ := b.method(r, selection.Obj().Name()); route != nil {
			names = append(names, selection.Obj().Name())
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name == "-" })
}

// Step extends a route by a Go name, a json tag or proto name, a JSON name, or else a method. As in Go,
// the shallowest field wins. After a slice, it goes on in each item. The route is nil if there is no
// such member, or with an error if there are several or it cannot be read.
func (b Root) Step(r Route, name string) (Route, error) {
	all := b.visible(b.typeAt(r), nil)
	for rank, nameOf := range []func(member) string{member.Name, func(m member) string { return m.tag }, func(m member) string { return m.alias }} {
		found := slices.DeleteFunc(slices.Clone(all), func(r Route) bool { return nameOf(r.last()) != name || name == "-" || name == "" })
		slices.SortStableFunc(found, func(a, b Route) int { return len(a) - len(b) })
		if len(found) > 1 && len(found[0]) == len(found[1]) {
			return nil, fmt.Errorf("%s could be %s or %s", name, found[0].join(true), found[1].join(true))
		} else if len(found) > 0 {
			r = r.then(found[0]...)
			r[len(r)-1].yields = r.last().yields || rank == 2
			return r, nil
		}
	}
	if route, err := b.method(r, name); route != nil || err != nil {
		return route, err
	}
	if items := b.itemsOf(r); len(items) > len(r) {
		return b.Step(items, name)
	}
	return nil, nil
}

// Has reports whether the root has a member of this name, and whether that yields to other things of the name.
func (b Root) Has(name string) (has, yields bool) {
	route, err := b.Step(nil, name)
	if _, unreadable := err.(MethodError); unreadable {
		return true, true
	}
	return route != nil || err != nil, route != nil && route.last().yields
}

// MethodError says that a method cannot be read like a field.
type MethodError struct{ error }

// method extends a route by the result of a method, which may be promoted.
func (b Root) method(r Route, name string) (Route, error) {
	object, index, _ := types.LookupFieldOrMethod(b.end(r), true, b.Own(), name)
	function, ok := object.(*types.Func)
	if !ok || !b.accessible(function) {
		return nil, nil
	}
	signature := function.Signature()
	second, fits := secondResult(signature)
	if results := signature.Results(); results.Len() == 2 && (results.At(1).Name() == "exact" || b.is(results.At(1).Type(), "math/big", "Accuracy")) {
		second, fits = ir.SecondIgnored, true // a number that is rounded is no failure
	}
	switch {
	case isInvalid(signature):
		return nil, MethodError{b.invalid(function)}
	case signature.Params().Len() > 0 || !fits:
		return nil, MethodError{fmt.Errorf("the method %s is a %s, but must take no arguments and return one value, or one and then a bool or an error", name, b.text(signature))}
	}
	for _, i := range index[:len(index)-1] {
		if fields := b.members(b.typeAt(r)); i < len(fields) {
			r = r.then(fields[i])
		}
	}
	access := []ir.Access{{Sort: ir.ToResult, Name: name, Second: second}}
	if types.IsInterface(b.end(r)) && (len(r) == 0 || r.last().derived || b.accessible(r.last())) {
		access = slices.Insert(access, 0, ir.Access{Sort: ir.IfNotNil})
	}
	m := derived(name, signature.Results().At(0).Type(), access...)
	m.yields = true
	return r.then(m), nil
}

// element returns the type of the items of a slice or an array, or nil.
func (w *World) element(t types.Type) types.Type {
	if _, isScalar := w.scalar(t); isScalar {
		return nil
	}
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return u.Elem()
	case *types.Array:
		return u.Elem()
	}
	return nil
}

const eachItem = "[*]"

// itemsOf extends a route to each item, if it ends at a slice or an array, and again if those are such.
func (b Root) itemsOf(r Route) Route {
	const deepest = 4 // type S []S has no end
	for range deepest {
		item := b.element(b.end(r))
		// An item that is an array, such as a UUID, or has a form of its own is one value.
		_, ofArray := b.end(r).Underlying().(*types.Array)
		if item == nil || r.isList() && (ofArray || b.hasOwnForm(b.end(r))) {
			break
		}
		r = r.then(derived(eachItem, item, ir.Access{Sort: ir.ToEachItem, OfArray: ofArray}))
	}
	return r
}

// Items is the route to each item of a slice or an array, or nil for any other value.
func (b Root) Items(r Route) Route {
	if items := b.itemsOf(r); len(items) > len(r) {
		return items
	}
	return nil
}

// HasGoItems reports whether those items are Go values.
func (b Root) HasGoItems(r Route) bool {
	t := b.end(b.itemsOf(r))
	_, isScalar := b.scalar(t)
	_, standsForOne := b.unwrapped(t)
	return !isScalar && !standsForOne
}

// staysWhole reports whether the value at the end of a route is a field even where only its length or
// presence matters. It is so in the snapshots of the first release, which read what Go's selectors reach.
func (b Root) staysWhole(r Route) bool {
	for part := range b.parts(b.end(r)) {
		if b.isMessage(part) {
			return false
		}
	}
	return !slices.ContainsFunc(r, func(m member) bool { return m.derived && !m.isOpenField })
}

// Length is the route to the length of a slice or a map, or nil if that stays whole.
func (b Root) Length(r Route) Route {
	if b.staysWhole(r) {
		return nil
	}
	return r.then(derived("(len)", types.Typ[types.Int64], ir.Access{Sort: ir.ToLength}))
}

// Presence is a route that is null just where r is, or nil if its value stays whole.
func (b Root) Presence(r Route) Route {
	if b.staysWhole(r) {
		return nil
	}
	return r.then(derived("(presence)", types.Typ[types.Bool], ir.Access{Sort: ir.ToTrue}))
}

const asMessage = "(message)"

// Wrapped is the route to a timestamp, a duration or a wrapper as the message that it is, and otherwise nil.
func (b Root) Wrapped(r Route) Route {
	if _, ok := b.unwrapped(b.end(r)); !ok {
		return nil
	}
	return r.then(derived(asMessage, b.end(r)))
}

// Index describes what stands in brackets after a route: a key of a map, or else a position.
func (b Root) Index(r Route) (index ir.FuncParam, isKey bool, err error) {
	t := b.end(r)
	if entries, ok := t.Underlying().(*types.Map); ok {
		index.GoValue, err = b.value(entries.Key())
		if err == nil && index.Declared == nil {
			err = fmt.Errorf("the generated file cannot name the type %s", b.text(entries.Key()))
		}
		return index, true, err
	} else if b.element(t) == nil {
		return index, false, fmt.Errorf("a map, a slice or an array is needed here, but this has the type %s", b.text(t))
	}
	return index, false, nil
}

// Subscript extends a route by an index that suits it. A nil one is the second argument of a selection.
func (b Root) Subscript(r Route, index *ir.Const) (Route, error) {
	access, name := ir.Access{Sort: ir.ToItem}, "[]"
	if index != nil {
		name = "[" + ir.FormatExpr(index, nil) + "]"
		access.Key = ir.GoCode(map[ir.Kind]string{ir.String: strconv.Quote(index.String), ir.Int: strconv.FormatInt(index.Int, 10), ir.Bool: strconv.FormatBool(index.Bool)}[index.T.Kind])
	}
	switch u := b.end(r).Underlying().(type) {
	case *types.Map:
		access.Sort = ir.ToEntry
		return r.then(derived(name, u.Elem(), access)), nil
	case *types.Array:
		if index != nil && index.Int > u.Len() {
			return nil, fmt.Errorf("a %s has no item %d", b.text(b.end(r)), index.Int)
		}
	}
	return r.then(derived(name, b.element(b.end(r)), access)), nil
}

// name is the shortest way to write a route.
func (b Root) name(r Route) string {
	from := 0
	for i, m := range r {
		if m.Embedded() && i < len(r)-1 {
			continue
		}
		if i > from && token.IsIdentifier(m.Name()) {
			if short, _ := b.Step(r[:from], m.Name()); short.join(true) != r[:i+1].join(true) {
				return r.join(true)
			}
		}
		from = i + 1
	}
	return r.join(false)
}

// way spells a route out as the steps to its value, and describes that. A list has only scalars, or
// Go values that can be compared.
func (b Root) way(r Route) (steps []ir.Access, value ir.GoValue, err error) {
	if m, ok := b.unwrapped(b.end(r)); ok && len(r) > 0 && r.last().Name() != asMessage {
		r = r.then(m)
	}
	if steps, err = b.steps(r); err != nil {
		return nil, value, err
	}
	for n := len(steps); n > 1 && steps[n-1].Sort == ir.ToTrue && !steps[n-2].MayFail(); n-- {
		steps = slices.Delete(steps, n-2, n-1) // it cannot change the presence
	}
	t := b.end(r)
	if _, isScalar := b.scalar(t); r.isList() && !isScalar && !b.isPlain(t) {
		return nil, value, ItemsError{b.text(t), b.Choices(r)}
	}
	if value, err = b.value(t); err != nil {
		return nil, value, err
	}
	if b.isIndirect(t) {
		steps = append(steps, ir.Access{Sort: ir.ToAddress})
	}
	if len(r) > 0 && r.last().names != nil {
		value.Enum = r.last().names
	}
	if slices.ContainsFunc(r, func(m member) bool { return m.inMessage }) {
		b.registerEnums(t)
	}
	value.Type.List = r.isList()
	b.pinRoute(r)
	return steps, value, nil
}

// ItemsError says that the items of a slice cannot be those of a list.
type ItemsError struct {
	Type   string
	Fields []string
}

func (e ItemsError) Error() string {
	return fmt.Sprintf("the items have the type %s, which a list cannot hold", e.Type)
}

func (b Root) steps(r Route) (steps []ir.Access, err error) {
	for _, m := range r {
		t, pointers := pointee(m.Type())
		follow := slices.Repeat([]ir.Access{{Sort: ir.ToPointee}}, pointers)
		switch {
		case m.derived && types.IsInterface(t):
			steps = slices.Concat(steps, m.access, follow, []ir.Access{{Sort: ir.IfNotNil}})
		case m.derived:
			steps = slices.Concat(steps, m.access, follow)
		case isInvalid(m.Type()):
			return nil, b.invalid(m.Var)
		case b.accessible(m):
			steps = append(append(steps, ir.Access{Sort: ir.ToField, Name: m.Name()}), follow...)
		case pointers > 0:
			return nil, fmt.Errorf("%s lies behind the private pointer %s, which cannot be tested for nil", r.last().Name(), m.Name())
		}
	}
	return slices.CompactFunc(steps, func(a, b ir.Access) bool { return a.Sort == ir.IfNotNil && a == b }), nil
}

// pinRoute pins each struct and method on a route. Where a struct has private fields, it pins the type at the end of the fields.
func (b Root) pinRoute(r Route) {
	pinned, plain := true, 0
	for i := range len(r) + 1 {
		if ok := b.pinType(b.end(r[:i])); r[:i].isPlain() {
			pinned, plain = ok && pinned, i
		}
		if i < len(r) && len(r[i].access) > 0 {
			b.pinMethod(b.end(r[:i]), r[i].access[len(r[i].access)-1])
		}
	}
	if r = r[:plain]; pinned || len(r) == 0 || !b.nameable(b.root) {
		return
	}
	address := "&new(" + b.code(b.root) + ")"
	for _, m := range r {
		if b.accessible(m) {
			address += "." + ir.GoCode(m.Name())
		}
	}
	if t := r.last().Type(); b.nameable(t) {
		b.pin("*"+b.code(t), address)
	} else if t = t.Underlying(); b.nameable(t) {
		b.pin("*"+b.code(t), "(*"+b.code(t)+")("+address+")")
	}
}

func (w *World) pinMethod(owner types.Type, access ir.Access) {
	object, _, _ := types.LookupFieldOrMethod(owner, true, w.Own(), access.Name)
	if function, ok := object.(*types.Func); ok && access.Sort == ir.ToResult && w.nameable(owner) && w.nameable(function.Type()) {
		receiver := "new(" + w.code(owner) + ")"
		if types.IsInterface(owner) {
			receiver = "(*" + receiver + ")"
		}
		w.pin(w.code(function.Type()), receiver+"."+ir.GoCode(access.Name))
	}
}
