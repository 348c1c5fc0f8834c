package gopkg

// A generated protobuf message is known by its shape, so that the compiler need not import protobuf. The
// tags of its struct name the fields in each of the three APIs, and they are read through its getters.
// Presence comes from the Has methods, or in the open API, which has none, from the struct.

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/cepgen/cepgen/compiler/ir"
)

const protobuf = "google.golang.org/protobuf/"

// isMessage reports whether t is the struct of a message.
func (w *World) isMessage(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && fields.NumFields() > 0 && w.is(fields.Field(0).Type(), protobuf+"internal/impl", "MessageState") && method(t, "ProtoReflect") != nil
}

// isIndirect reports whether values of t are held by pointer: a message has a lock, so it must not be copied as Go would.
func (w *World) isIndirect(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return w.isIndirect(u.Elem())
	case *types.Struct:
		return w.isMessage(t) || slices.ContainsFunc(mentions(u), w.isIndirect)
	}
	return false
}

// method finds an exported method of t, or of a pointer to it.
func method(t types.Type, name string) *types.Func {
	object, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	found, _ := object.(*types.Func)
	return found
}

// standsFor names, for each package of well-known types, the method that gives the value which they stand for.
var standsFor = map[string]string{"timestamppb": "AsTime", "durationpb": "AsDuration", "wrapperspb": "GetValue"}

// unwrapped returns the step from a timestamp, a duration or a wrapper to its value.
func (w *World) unwrapped(t types.Type) (m member, ok bool) {
	named, _ := types.Unalias(t).(*types.Named)
	if named == nil || !w.isMessage(t) {
		return m, false
	}
	name, known := strings.CutPrefix(named.Obj().Pkg().Path(), protobuf+"types/known/")
	if !known || standsFor[name] == "" {
		return m, false
	}
	result := method(t, standsFor[name]).Signature().Results().At(0).Type()
	return derived("", result, ir.Access{Sort: ir.ToResult, Name: standsFor[name]}), true
}

// protoTag is what the tag of a field says.
type protoTag struct {
	name, json, number string
	repeated, explicit bool // explicit: an unset bytes field is nil
}

func parseProtoTag(tag string) (p protoTag) {
	words := strings.Split(reflect.StructTag(tag).Get("protobuf"), ",")
	if len(words) < 3 {
		return p
	}
	if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "def=") }); i >= 0 {
		words = words[:i] // a default may have commas
	}
	for _, word := range words {
		if name, ok := strings.CutPrefix(word, "name="); ok {
			p.name = name
		} else if name, ok := strings.CutPrefix(word, "json="); ok {
			p.json = name
		}
	}
	p.number, p.repeated, p.explicit = words[1], words[2] == "rep", slices.Contains(words, "oneof") || !slices.Contains(words, "proto3")
	return p
}

// message reads the fields of one.
type message struct {
	*World
	t    types.Type
	open bool
}

// messageMembers lists the fields of a message. The members of a oneof follow it.
func (w *World) messageMembers(t types.Type) (all []member) {
	if known, ok := w.messages.At(t).([]member); ok {
		return known
	}
	fields := t.Underlying().(*types.Struct)
	api := reflect.StructTag(fields.Tag(0)).Get("protogen")
	m := message{w, t, api == "" || strings.HasPrefix(api, "open")}
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if oneof := reflect.StructTag(fields.Tag(i)).Get("protobuf_oneof"); oneof != "" {
			all = append(all, m.oneof(field, oneof)...)
		} else if found, ok := m.field(field, parseProtoTag(fields.Tag(i)), nil); ok {
			all = append(all, found)
		}
	}
	w.messages.Set(t, all)
	return all
}

func goNameOf(field *types.Var) string { return strings.TrimPrefix(field.Name(), "xxx_hidden_") }

// field describes one. In the open API, a member of a oneof comes with the test of its presence.
func (m message) field(field *types.Var, tag protoTag, holds *ir.Access) (found member, ok bool) {
	getter := m.accessor("Get", field, tag)
	if getter == nil {
		return found, false
	}
	t := getter.Signature().Results().At(0).Type()
	_, isPointer := field.Type().(*types.Pointer)
	_, givesPointer := t.(*types.Pointer)
	_, isSlice := t.(*types.Slice)
	var access []ir.Access
	switch has := m.accessor("Has", field, tag); {
	case !m.open && has != nil:
		access = append(access, ir.Access{Sort: ir.IfTrue, Name: has.Name()})
	case !m.open:
	case holds != nil:
		access = append(access, *holds)
	case isPointer && !givesPointer, isSlice && !tag.repeated && tag.explicit:
		access = append(access, ir.Access{Sort: ir.IfSet, Name: field.Name()})
	}
	found = derived(goNameOf(field), t, append(access, ir.Access{Sort: ir.ToResult, Name: getter.Name()})...)
	found.tag, found.alias, found.inMessage, found.isOpenField = tag.name, tag.json, true, m.open && holds == nil
	return found, true
}

// accessor finds a field's Get or Has. Outside the open API their names come from the proto name, in
// one of three ways if that would clash.
func (m message) accessor(verb string, field *types.Var, tag protoTag) *types.Func {
	if tag.name == "" {
		return nil
	} else if m.open {
		return method(m.t, verb+field.Name())
	}
	name := camelCase(tag.name)
	if name == "Build" {
		name += "_"
	}
	if m.isNumbered(name) {
		name += "_" + tag.number
	}
	return cmp.Or(method(m.t, verb+name), method(m.t, verb+"_"+name))
}

// isNumbered reports whether several fields would have a name, and so each has its number after it. The
// message's builder has the names as they came out.
func (m message) isNumbered(name string) bool {
	named, _ := types.Unalias(m.t).(*types.Named)
	if named == nil {
		return false
	}
	builder := named.Obj().Pkg().Scope().Lookup(named.Obj().Name() + "_builder")
	if builder == nil {
		return false
	}
	field, _, _ := types.LookupFieldOrMethod(builder.Type(), false, nil, name)
	return field == nil
}

// camelCase makes a Go name as protoc-gen-go does.
func camelCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		switch next := name[i+1:]; {
		case r == '_' && i == 0:
			b.WriteByte('X')
		case r == '_' && next != "" && unicode.IsLower(rune(next[0])):
		case i == 0 || !unicode.IsLetter(rune(name[i-1])):
			b.WriteRune(unicode.ToUpper(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// oneof returns a field that names the member which is set, and then the members. Each of those has a
// wrapper: a struct of that field alone, with the one method of the oneof's interface.
func (m message) oneof(field *types.Var, name string) []member {
	implemented, _ := field.Type().Underlying().(*types.Interface)
	var wrappers []types.Object
	for _, declared := range field.Pkg().Scope().Names() {
		o, isType := field.Pkg().Scope().Lookup(declared).(*types.TypeName)
		if isType && implemented != nil && isStruct(o.Type()) && len(mentions(o.Type().Underlying())) == 1 && types.Implements(types.NewPointer(o.Type()), implemented) {
			wrappers = append(wrappers, o)
		}
	}
	slices.SortFunc(wrappers, func(a, b types.Object) int { return cmp.Compare(a.Pos(), b.Pos()) })
	oneof, names := &ir.Oneof{}, &ir.Enum{Name: name, Values: map[string]*ir.Const{}}
	all := []member{derived(goNameOf(field), types.Typ[types.String], ir.Access{Sort: ir.ToCase, Oneof: oneof})}
	all[0].tag, all[0].names, all[0].inMessage = name, names, true
	for _, wrapper := range wrappers {
		fields, holds := wrapper.Type().Underlying().(*types.Struct), &ir.Access{Sort: ir.IfHolds, Name: field.Name()}
		if m.open {
			holds.Type = m.describe(types.NewPointer(wrapper.Type()))
		}
		if found, ok := m.field(fields.Field(0), parseProtoTag(fields.Tag(0)), holds); ok && len(found.access) == 2 && (!m.open || holds.Type != nil) {
			oneof.Names, oneof.Tests = append(oneof.Names, found.tag), append(oneof.Tests, found.access[0])
			names.Values[found.tag] = &ir.Const{T: ir.Type{Kind: ir.String}, String: found.tag}
			found.yields = true
			all = append(all, found)
		}
	}
	return all
}

// enum returns the names of a protobuf enum's values, or nil for any other type. They are in the map that
// is generated with it, since the names of its constants may have lost a prefix.
func (w *World) enum(t types.Type, described *ir.GoType) *ir.Enum {
	named, _ := types.Unalias(t).(*types.Named)
	if named == nil || described == nil || method(t, "Number") == nil || method(t, "Descriptor") == nil || w.byPath[named.Obj().Pkg().Path()] == nil {
		return nil
	}
	if known, ok := w.enums[described]; ok {
		return known
	}
	p, enum := w.byPath[named.Obj().Pkg().Path()], &ir.Enum{Name: described.Text, Values: map[string]*ir.Const{}, Type: described}
	for _, entry := range literalOf(p.Syntax, named.Obj().Name()+"_value") {
		if pair, ok := entry.(*ast.KeyValueExpr); ok && p.TypesInfo.Types[pair.Key].Value != nil && p.TypesInfo.Types[pair.Value].Value != nil {
			number, _ := constant.Int64Val(p.TypesInfo.Types[pair.Value].Value)
			enum.Values[constant.StringVal(p.TypesInfo.Types[pair.Key].Value)] = &ir.Const{Int: number}
		}
	}
	if len(enum.Values) == 0 {
		enum = nil
	}
	w.enums[described] = enum
	return enum
}

// literalOf returns the items of the literal that a package-level variable starts with.
func literalOf(files []*ast.File, name string) []ast.Expr {
	for _, file := range files {
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
				for _, spec := range group.Specs {
					if v := spec.(*ast.ValueSpec); v.Names[0].Name == name && len(v.Values) == 1 {
						if literal, ok := v.Values[0].(*ast.CompositeLit); ok {
							return literal.Elts
						}
					}
				}
			}
		}
	}
	return nil
}

// register notes the messages within a type, for the generated file to make known to the runtime.
func (w *World) register(t types.Type) {
	for part := range w.parts(t) {
		if w.isMessage(part) && w.nameable(part) && !slices.Contains(w.Use.Messages, w.code(part)) {
			w.Use.Messages = append(w.Use.Messages, w.code(part))
			w.Use.Imports[ir.ProtoPackage], w.Use.Imports[ir.ProtoJSONPackage] = "proto", "protojson"
		}
	}
}

// registerEnums is register for the type of a message's field, whose enums are printed by name.
func (w *World) registerEnums(t types.Type) {
	for part := range w.parts(t) {
		if _, ok := w.scalar(part); ok && method(part, "Number") != nil && w.nameable(part) && !slices.Contains(w.Use.Enums, w.code(part)) {
			w.Use.Enums = append(w.Use.Enums, w.code(part))
		}
	}
}
