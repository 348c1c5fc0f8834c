package typing

import (
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// Funcs is the functions that are not built in. It reports its own errors.
type Funcs interface {
	Call(in *Checker, e *syntax.Call) (call ir.Expr, found bool)
	Has(name string) bool
	Names() []string
}

// goLength is len of a slice, an array or a map, or nil for any other value.
func goLength(e ir.Expr) ir.Expr {
	if t := e.Type(); t.Kind != ir.Go || !t.Go.HasLength {
		return nil
	}
	return &ir.Call{Op: ir.OpGo, Func: &ir.Func{Sort: ir.Length, Name: "len", Params: make([]ir.FuncParam, 1)}, Args: []ir.Expr{e}, T: intType}
}

// checkGoComparison reports whether two values of one Go type can be compared.
func (c *Checker) checkGoComparison(pos ir.Pos, op ir.Op, t ir.Type) bool {
	const hint = "compare its fields, or call a Go function"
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
