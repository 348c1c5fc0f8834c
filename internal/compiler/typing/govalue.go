package typing

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// Funcs is the functions that are not built in. It reports its own errors.
type Funcs interface {
	Call(in *Checker, e *syntax.Call) (call ir.Expr, found bool)
	Has(name string) bool
	Names() []string
}

// GoValues leads from the user's values to their parts. Its methods report their own errors, and then return nil.
type GoValues interface {
	Subscript(in *Checker, value, index ir.Expr, pos ir.Pos) ir.Expr
	Member(value ir.Expr, name syntax.Name) ir.Expr
	Name(enum ir.Expr, pos ir.Pos) ir.Expr
	// Items gives a slice or an array as a list. Length gives its length, and Presence something that is null
	// where it is, if that spares keeping the value. Otherwise each returns the value itself.
	Items(value ir.Expr, pos ir.Pos) ir.Expr
	Length(value ir.Expr, pos ir.Pos) ir.Expr
	Presence(value ir.Expr, pos ir.Pos) ir.Expr
	// IsField reports whether a name alone is a field.
	IsField(in *Checker, name string) bool
}

// goLength is len of a slice, an array or a map.
func (c *Checker) goLength(e ir.Expr, pos ir.Pos) ir.Expr {
	if length := c.Go.Length(e, pos); length != e {
		return length
	}
	return &ir.Call{Op: ir.OpGo, Func: &ir.Func{Sort: ir.Length, Name: "len", Params: make([]ir.FuncParam, 1)}, Args: []ir.Expr{e}, T: intType}
}

// source returns the list that e is an item of, or else e.
func (c *Checker) source(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Item:
		return c.lists[e]
	case *ir.Call:
		if e.Op == ir.OpItem {
			return e.Args[0]
		}
	}
	return e
}

// byName reads a string beside an enum or a oneof as one of its names.
func (c *Checker) byName(pos ir.Pos, e, other ir.Expr) ir.Expr {
	name, ok := e.(*ir.Const)
	enum := ir.EnumOf(c.source(other))
	if !ok || enum == nil || name.Null || name.T.Kind != ir.String {
		return e
	}
	if value := enum.Values[name.String]; value != nil {
		return new(*value)
	}
	names := slices.Sorted(maps.Keys(enum.Values))
	note := c.Report.Errorf(pos, "%s has nothing named %q", enum.Name, name.String)
	if i := slices.IndexFunc(names, func(known string) bool { return strings.HasSuffix(known, "_"+strings.ToUpper(name.String)) }); i >= 0 {
		note.Hintf("did you mean %s?", names[i])
	}
	note.Suggest(name.String, names).Choices("its names are", names)
	return null(other.Type())
}

// asBytes turns two sides of = into strings if they are slices of bytes, or one is bytes and the other a string
// in quotes. For an array, such as a UUID, that spells the bytes in hex.
func (c *Checker) asBytes(pos ir.Pos, e, other ir.Expr) (ir.Expr, ir.Expr) {
	t := e.Type()
	literal, _ := other.(*ir.Const)
	switch {
	case t.Kind != ir.Go || !t.Go.IsBytes:
		return e, other
	case !t.Go.Comparable && other.Type() == t:
		return ir.AsString(e), ir.AsString(other)
	case literal == nil || literal.Null || literal.T.Kind != ir.String:
		return e, other
	case !t.Go.Comparable:
		return ir.AsString(e), other
	}
	raw, err := hex.DecodeString(strings.ReplaceAll(literal.String, "-", ""))
	if err != nil || len(raw) != t.Go.Size {
		c.Report.Errorf(pos, "%q is not the %d bytes of a %s in hex", literal.String, t.Go.Size, t).Hintf("for another spelling, compare the result of a method, such as .String")
	}
	return ir.AsString(e), &ir.Const{T: stringType, String: string(raw)}
}

// checkGoComparison reports whether two values of one Go type can be compared.
func (c *Checker) checkGoComparison(pos ir.Pos, op ir.Op, t ir.Type) bool {
	const hint = "compare its fields or the result of a method, or call a Go function"
	switch {
	case t.Kind != ir.Go:
		return true
	case op != ir.OpEq && op != ir.OpNe:
		c.Report.Errorf(pos, "a %s has no order", t).Hintf(hint)
	case !t.Go.Comparable:
		c.Report.Errorf(pos, "a %s holds a pointer, slice, map, interface or time, so = cannot compare it", t).Hintf(hint)
	default:
		return true
	}
	return false
}

// asSingle rounds a constant as Go would beside a float32, so that a field that holds 0.1 equals 0.1.
func asSingle(e, other ir.Expr) ir.Expr {
	constant, ok := e.(*ir.Const)
	if origin := ir.OriginOf(other); !ok || origin == nil || origin.Form != ir.Single || constant.T.Kind != ir.Float || constant.Null {
		return e
	}
	if rounded := float64(float32(constant.Float)); rounded-rounded == 0 {
		return &ir.Const{T: floatType, Float: rounded}
	}
	return e
}
