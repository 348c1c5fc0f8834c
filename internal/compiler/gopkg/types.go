package gopkg

import (
	"crypto/sha256"
	"fmt"
	"go/token"
	"go/types"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// sizes are the same wherever cepgen runs, and so is its output.
var sizes = types.SizesFor("gc", "amd64")

var basicKinds = map[types.BasicKind]ir.GoValue{
	types.Bool:    {Type: ir.Type{Kind: ir.Bool}},
	types.String:  {Type: ir.Type{Kind: ir.String}},
	types.Float64: {Type: ir.Type{Kind: ir.Float}},
	types.Float32: {Type: ir.Type{Kind: ir.Float}, Form: ir.Single},
	types.Int64:   {},
	types.Int:     {Form: ir.Narrow, Min: math.MinInt64, Max: math.MaxInt64},
	types.Int32:   {Form: ir.Narrow, Min: math.MinInt32, Max: math.MaxInt32},
	types.Int16:   {Form: ir.Narrow, Min: math.MinInt16, Max: math.MaxInt16},
	types.Int8:    {Form: ir.Narrow, Min: math.MinInt8, Max: math.MaxInt8},
	types.Uint32:  {Form: ir.Narrow, Max: math.MaxUint32},
	types.Uint16:  {Form: ir.Narrow, Max: math.MaxUint16},
	types.Uint8:   {Form: ir.Narrow, Max: math.MaxUint8},
	types.Uint64:  {Form: ir.Unsigned, Max: math.MaxInt64},
	types.Uint:    {Form: ir.Unsigned, Max: math.MaxInt64},
	types.Uintptr: {Form: ir.Unsigned, Max: math.MaxInt64},
}

// scalar says how the language reads a type. It is false for one that it can only pass on.
func (w *World) scalar(t types.Type) (v ir.GoValue, ok bool) {
	t = types.Unalias(t)
	_, plain := t.(*types.Basic)
	switch basic, isBasic := t.Underlying().(*types.Basic); {
	case w.is(t, "time", "Duration"):
		return ir.GoValue{Type: ir.Type{Kind: ir.Duration}}, true
	case w.is(t, "net", "IP"):
		return ir.GoValue{Type: ir.Type{Kind: ir.IP}, Form: ir.NetIP}, true
	case w.convertsTo(t, "time", "Time"):
		v, ok, plain = ir.GoValue{Type: ir.Type{Kind: ir.Time}}, true, w.is(t, "time", "Time")
	case w.convertsTo(t, "net/netip", "Addr"):
		v, ok, plain = ir.GoValue{Type: ir.Type{Kind: ir.IP}}, true, w.is(t, "net/netip", "Addr")
	case isBasic:
		v, ok = basicKinds[basic.Kind()]
	}
	if v.Form == ir.Same && !plain {
		v.Form = ir.Converted
	}
	return v, ok
}

func (w *World) is(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
}

func (w *World) convertsTo(t types.Type, path, name string) bool {
	p := w.byPath[path]
	return p != nil && p.Types.Scope().Lookup(name) != nil && types.Identical(t.Underlying(), p.Types.Scope().Lookup(name).Type().Underlying())
}

// value describes a type that is not a pointer.
func (w *World) value(t types.Type) (ir.GoValue, error) {
	v, ok := w.scalar(t)
	if w.isIndirect(t) {
		t = types.NewPointer(t)
	}
	if v.Declared = w.describe(t); ok {
		w.pinType(t)
		v.Enum = w.enum(t, v.Declared)
		return v, nil
	}
	if v.Declared == nil {
		return v, fmt.Errorf("the generated file cannot name the type %s", w.text(t))
	}
	return ir.GoValue{Type: w.Opaque(v.Declared), Declared: v.Declared}, nil
}

// Opaque returns the type of expressions that hold a Go type as it is.
func (w *World) Opaque(described *ir.GoType) ir.Type {
	if t := w.types[described]; !described.Opaque {
		k := keeping{World: w}
		described.Opaque, described.Keep = true, k.plan(t, "", "", nil)
		w.flaws[described] = k.flaws
		for part := range w.parts(t) {
			w.pinType(part)
		}
	}
	return ir.Type{Kind: ir.Go, Go: described}
}

// describe returns nil for a type that the generated file cannot name.
func (w *World) describe(t types.Type) *ir.GoType {
	if known, ok := w.described.At(t).(*ir.GoType); ok {
		return known
	}
	if !w.nameable(t) {
		return nil
	}
	d := &ir.GoType{Code: w.code(t), Text: w.text(t), Size: int(sizes.Sizeof(t)), Align: int(sizes.Alignof(t))}
	d.Direct = token.IsIdentifier(string(d.Code)) && (token.IsExported(string(d.Code)) || types.Universe.Lookup(string(d.Code)) != nil)
	d.Comparable, d.Layout, d.HasOwnForm = w.isPlain(t), w.layout(t), w.hasOwnForm(t)
	switch u := t.Underlying().(type) {
	case *types.Array:
		d.HasLength, d.IsBytes = true, types.Identical(u.Elem(), types.Typ[types.Byte])
	case *types.Slice:
		d.HasLength, d.IsBytes = true, types.Identical(u.Elem(), types.Typ[types.Byte])
	case *types.Map:
		d.HasLength = true
	case *types.Pointer:
		d.Indirect = w.isIndirect(u.Elem())
	}
	if slices.ContainsFunc(w.Use.Types, func(other *ir.GoType) bool { return other.Text == d.Text }) {
		d.Text = types.TypeString(t, types.RelativeTo(w.Own()))
	}
	stem := []rune(goname.Exported(strings.ReplaceAll(d.Text, "[]", " list of ") + map[bool]string{true: " pointer"}[d.Indirect]))
	d.Stem = unique(string(stem[:min(len(stem), 40)]), func(name string) bool {
		return slices.ContainsFunc(w.Use.Types, func(other *ir.GoType) bool { return other.Stem == name })
	})
	w.described.Set(t, d)
	w.types[d], w.Use.Types = t, append(w.Use.Types, d)
	return d
}

func unique(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}

func (w *World) qualifier(p *types.Package) string {
	if p == w.Own() {
		return ""
	}
	w.Use.Imports[p.Path()] = p.Name()
	return ir.Qualifier(p.Path())
}

func (w *World) code(t types.Type) ir.GoCode { return ir.GoCode(types.TypeString(t, w.qualifier)) }

func (w *World) objectCode(o types.Object) ir.GoCode {
	return ir.GoCode(strings.TrimPrefix(w.qualifier(o.Pkg())+"."+o.Name(), "."))
}

func (w *World) text(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == w.Own() {
			return ""
		}
		return p.Name()
	})
}

// mentions yields the types that the spelling of t holds, one level down.
func mentions(t types.Type) (inner []types.Type) {
	switch t := t.(type) {
	case interface{ TypeArgs() *types.TypeList }:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Struct:
		for field := range t.Fields() {
			inner = append(inner, field.Type())
		}
	case *types.Signature:
		for _, v := range slices.Concat(slices.Collect(t.Params().Variables()), slices.Collect(t.Results().Variables())) {
			inner = append(inner, v.Type())
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			inner = append(inner, method.Type())
		}
		inner = append(inner, slices.Collect(t.EmbeddedTypes())...)
	}
	return inner
}

func (w *World) nameable(t types.Type) bool {
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid && t.Kind() != types.UnsafePointer
	case interface{ Obj() *types.TypeName }:
		if o := t.Obj(); !w.accessible(o) || o.Pkg() != nil && o.Pkg() != w.Own() && (o.Pkg().Path() == "C" || !w.mayImport(o.Pkg().Path())) {
			return false
		}
	case *types.Struct:
		for field := range t.Fields() {
			if !field.Exported() && field.Pkg() != w.Own() {
				return false
			}
		}
	}
	return !slices.ContainsFunc(mentions(t), func(inner types.Type) bool { return !w.nameable(inner) })
}

func isInvalid(t types.Type) bool {
	return t.Underlying() == types.Typ[types.Invalid] || slices.ContainsFunc(mentions(t), isInvalid)
}

// parts yields t and each type that a value of it can hold, once. It does not look inside scalars and messages.
func (w *World) parts(t types.Type) iter.Seq[types.Type] {
	return func(yield func(types.Type) bool) {
		seen := map[string]bool{}
		for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
			t := types.Unalias(queue[0])
			if seen[t.String()] {
				continue
			}
			if seen[t.String()] = true; !yield(t) {
				return
			}
			switch t.Underlying().(type) {
			case *types.Signature, *types.Interface, *types.Chan:
			default:
				if _, ok := w.scalar(t); !ok && !w.isMessage(t) {
					queue = append(queue, mentions(t.Underlying())...)
				}
			}
		}
	}
}

// isPlain reports whether a value is all in one place, so that == compares what it holds.
func (w *World) isPlain(t types.Type) bool {
	for part := range w.parts(t) {
		v, _ := w.scalar(part)
		switch part.Underlying().(type) {
		case *types.Basic, *types.Struct, *types.Array:
			if v.Type.Kind != ir.Time && !w.isMessage(part) {
				continue
			}
		}
		return false
	}
	return true
}

// layout changes whenever a stored value could be read back as something else.
func (w *World) layout(t types.Type) string {
	sum := sha256.New()
	for part := range w.parts(t) {
		if _, ok := w.scalar(part); ok && w.isStandardType(part) || w.isMessage(part) { // the wire format outlasts a change
			fmt.Fprintln(sum, w.text(part))
		} else {
			fmt.Fprintln(sum, w.text(part.Underlying()))
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
}

func (w *World) isStandardType(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && w.isStandard(named.Obj().Pkg())
}

func (w *World) pin(t, value ir.GoCode) {
	if pin := (ir.Pin{Type: t, Value: value}); !w.pinned[pin] {
		w.pinned[pin], w.Use.Pins = true, append(w.Use.Pins, pin)
	}
}

// pinType makes a change to what a name stands for a compile error, and reports whether it could.
func (w *World) pinType(t types.Type) bool {
	underlying := t.Underlying()
	if v, _ := w.scalar(t); v.Form == ir.Converted && (v.Type.Kind == ir.Time || v.Type.Kind == ir.IP) {
		return true // the conversion itself would fail
	}
	switch _, isStruct := underlying.(*types.Struct); {
	case t == underlying || w.isStandardType(t) || w.isMessage(t):
		return w.nameable(t)
	case !w.nameable(t) || !w.nameable(underlying):
		return false
	case isStruct:
		w.pin(w.code(underlying), w.code(t)+"{}")
	default:
		w.pin("*"+w.code(underlying), "(*"+w.code(underlying)+")(new("+w.code(t)+"))")
	}
	return true
}
