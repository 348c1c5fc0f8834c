package typing

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cepgen/cepgen/compiler/ir"
)

// And joins conditions, flat and without those that are always true.
func And(args ...ir.Expr) ir.Expr { return connect(ir.OpAnd, args) }

// Or joins conditions, flat and without those that are always false.
func Or(args ...ir.Expr) ir.Expr { return connect(ir.OpOr, args) }

// Not negates a condition.
func Not(e ir.Expr) ir.Expr {
	if inner, ok := e.(*ir.Call); ok && inner.Op == ir.OpNot {
		return inner.Args[0]
	}
	return apply(ir.OpNot, boolType, e)
}

func connect(op ir.Op, args []ir.Expr) ir.Expr {
	decisive := op == ir.OpOr
	var kept []ir.Expr
	for _, arg := range args {
		constant, _ := arg.(*ir.Const)
		inner, _ := arg.(*ir.Call)
		switch {
		case inner != nil && inner.Op == op:
			kept = append(kept, inner.Args...)
		case constant == nil || constant.Null:
			kept = append(kept, arg)
		case constant.Bool == decisive:
			return constant
		}
	}
	switch {
	case len(kept) == 0:
		return boolean(!decisive)
	case len(kept) == 1 || !slices.ContainsFunc(kept, func(e ir.Expr) bool { return !isNull(e) }):
		return kept[0]
	}
	return &ir.Call{Op: op, Args: kept, T: boolType}
}

// Conds splits a condition at AND. One that is always true gives none.
func Conds(pos ir.Pos, e ir.Expr) []*ir.Cond {
	terms := []ir.Expr{e}
	if and, ok := e.(*ir.Call); ok && and.Op == ir.OpAnd {
		terms = and.Args
	}
	var conds []*ir.Cond
	for _, term := range terms {
		if term != nil && !IsTrue(term) {
			conds = append(conds, &ir.Cond{Pos: pos, Expr: term})
		}
	}
	return conds
}

// IsTrue reports whether e is the constant TRUE.
func IsTrue(e ir.Expr) bool {
	c, ok := e.(*ir.Const)
	return ok && c.Bool
}

func boolean(b bool) *ir.Const { return &ir.Const{T: boolType, Bool: b} }

// apply builds a call, or its value where that is known already.
func apply(op ir.Op, t ir.Type, args ...ir.Expr) ir.Expr {
	first, constant := args[0].(*ir.Const)
	last, lastConstant := args[len(args)-1].(*ir.Const)
	switch {
	case op == ir.OpIsNull && constant:
		return boolean(first.Null)
	case op == ir.OpIsTrue && constant:
		return boolean(first.Bool)
	case slices.ContainsFunc(args, isNull), (op == ir.OpDiv || op == ir.OpMod) && lastConstant && last.Int == 0 && last.Float == 0:
		return null(t)
	case constant && lastConstant && len(args) <= 2:
		if value := evaluate(op, t, first, last, len(args)); value != nil && !math.IsInf(value.Float, 0) {
			value.T = t
			return value
		}
	}
	return &ir.Call{Op: op, Args: args, T: t}
}

// evaluate returns nil for an operation that is left to run time. A single operand is both a and b.
func evaluate(op ir.Op, t ir.Type, a, b *ir.Const, operands int) *ir.Const {
	switch op {
	case ir.OpNot:
		return boolean(!a.Bool)
	case ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe:
		return boolean(Holds(op, a, b))
	case ir.OpAdd:
		return &ir.Const{Int: a.Int + b.Int, Float: a.Float + b.Float}
	case ir.OpSub:
		return &ir.Const{Int: a.Int - b.Int, Float: a.Float - b.Float}
	case ir.OpMul:
		return &ir.Const{Int: a.Int * b.Int, Float: a.Float * b.Float}
	case ir.OpDiv:
		return &ir.Const{Float: a.Float / b.Float}
	case ir.OpMod:
		return &ir.Const{Int: a.Int % b.Int}
	case ir.OpBitAnd:
		return &ir.Const{Int: a.Int & b.Int}
	case ir.OpNeg:
		return &ir.Const{Int: -a.Int, Float: 0 - a.Float}
	case ir.OpAbs:
		return &ir.Const{Int: max(a.Int, -a.Int), Float: math.Abs(a.Float)}
	case ir.OpConvert:
		if t.Kind == ir.Float {
			return &ir.Const{Float: float64(a.Int)}
		}
		return &ir.Const{Int: truncate(a.Float)}
	case ir.OpRound:
		if operands == 1 {
			return &ir.Const{Float: math.Round(a.Float)}
		}
	}
	return evaluateText(op, a.String, b.String)
}

func evaluateText(op ir.Op, a, b string) *ir.Const {
	switch op {
	case ir.OpLower:
		return &ir.Const{String: strings.ToLower(a)}
	case ir.OpUpper:
		return &ir.Const{String: strings.ToUpper(a)}
	case ir.OpLen:
		return &ir.Const{Int: int64(utf8.RuneCountInString(a))}
	case ir.OpContains:
		return boolean(strings.Contains(a, b))
	case ir.OpStartsWith:
		return boolean(strings.HasPrefix(a, b))
	case ir.OpEndsWith:
		return boolean(strings.HasSuffix(a, b))
	}
	return nil
}

func truncate(f float64) int64 {
	switch {
	case f >= math.MaxInt64:
		return math.MaxInt64
	case f <= math.MinInt64:
		return math.MinInt64
	}
	return int64(f)
}

// Holds applies a comparison to two constants of one kind, neither of them null.
func Holds(op ir.Op, a, b *ir.Const) bool {
	order := cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float), cmp.Compare(a.String, b.String), a.IP.Compare(b.IP))
	if a.Bool != b.Bool {
		order = 1
	}
	switch op {
	case ir.OpEq:
		return order == 0
	case ir.OpNe:
		return order != 0
	case ir.OpLt:
		return order < 0
	case ir.OpLe:
		return order <= 0
	case ir.OpGt:
		return order > 0
	}
	return order >= 0
}

// overflows reports whether arithmetic on two constants has left the range of its result's type.
func overflows(op ir.Op, a, b *ir.Const, result ir.Expr) bool {
	folded, ok := result.(*ir.Const)
	if !ok {
		return true
	}
	if folded.Null || folded.T.Kind == ir.Float || op == ir.OpMod {
		return false
	}
	approximate := func(c *ir.Const) *ir.Const { return &ir.Const{Float: c.Float + float64(c.Int)} }
	exact := evaluate(op, floatType, approximate(a), approximate(b), 2).Float
	return math.Abs(exact-float64(folded.Int)) > 1<<32 // far beyond any rounding
}

// NeedsEvent reports whether e is sure to be null whenever v has no event.
func NeedsEvent(e ir.Expr, v *ir.Var) bool {
	call, ok := e.(*ir.Call)
	switch {
	case !ok:
		ref, ok := e.(*ir.FieldRef)
		return ok && ref.Var == v
	case call.Op == ir.OpIsNull, call.Op == ir.OpIsTrue:
		return false
	case call.Op.Info().SeesNull:
		return !slices.ContainsFunc(call.Args, func(arg ir.Expr) bool { return !NeedsEvent(arg, v) })
	}
	return slices.ContainsFunc(call.StrictArgs(), func(arg ir.Expr) bool { return NeedsEvent(arg, v) })
}
