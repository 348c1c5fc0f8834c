package typing

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

var arithmeticOps = map[string]ir.Op{"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/": ir.OpDiv, "%": ir.OpMod}

func (c *Checker) arithmetic(e *syntax.Operation, args []ir.Expr) ir.Expr {
	for i := range args {
		args[i] = Number(args[i])
	}
	if len(args) == 1 {
		return c.opposite(e, args[0])
	}
	op, left, right := arithmeticOps[e.Op], args[0], args[1]
	if slices.ContainsFunc(e.Args, isNullLiteral) {
		c.Report.Warnf(e.Pos, "arithmetic with NULL is always null")
		return null(floatType)
	}
	if divisor, ok := right.(*ir.Const); ok && (op == ir.OpDiv || op == ir.OpMod) && divisor.Int == 0 && divisor.Float == 0 {
		c.Report.Warnf(e.Pos, "a division by zero is always null")
	}
	if op == ir.OpMod && wholeNode(left) != nil {
		left = wholeNode(left)
	}
	result := combine(op, left, right)
	if result == nil {
		note := c.Report.Errorf(e.Pos, "%s does not apply to %s and %s", e.Op, describe(left), describe(right))
		if op == ir.OpMod && isNumber(left) && isNumber(right) {
			note.Hintf("%% takes whole numbers")
		} else if (op == ir.OpAdd || op == ir.OpSub) && (isNumber(left) || isNumber(right)) && (isTemporal(left) || isTemporal(right)) {
			note.Hintf("give the number a unit, as in 5s")
		}
		return nil
	}
	if isConst(left) && isConst(right) && overflows(op, left.(*ir.Const), right.(*ir.Const), result) {
		c.Report.Errorf(e.Pos, "this constant is too large for %s", describe(result))
		return nil
	}
	return result
}

// wholeNode truncates a node that was read as a number, so that % can apply to it.
func wholeNode(e ir.Expr) ir.Expr {
	if call, ok := e.(*ir.Call); ok && call.Op == ir.OpNumber {
		return convert(e, intType)
	}
	return nil
}

func isTemporal(e ir.Expr) bool { return e.Type().Kind == ir.Time || e.Type().Kind == ir.Duration }

func (c *Checker) opposite(e *syntax.Operation, arg ir.Expr) ir.Expr {
	if !isNumber(arg) && arg.Type().Kind != ir.Duration {
		c.Report.Errorf(e.Pos, "- does not apply to %s", describe(arg))
		return nil
	}
	return apply(ir.OpNeg, arg.Type(), arg)
}

// combine returns nil if op does not apply to the operands' types.
func combine(op ir.Op, left, right ir.Expr) ir.Expr {
	a, b := left.Type().Kind, right.Type().Kind
	switch {
	case a == ir.Int && b == ir.Int && op != ir.OpDiv:
		return apply(op, intType, left, right)
	case isNumber(left) && isNumber(right) && op != ir.OpMod, a == ir.Duration && b == ir.Duration && op == ir.OpDiv:
		return apply(op, floatType, convert(left, floatType), convert(right, floatType))
	case a == ir.Duration && b == ir.Duration && op != ir.OpMul,
		a == ir.Time && b == ir.Time && op == ir.OpSub,
		a == ir.Time && b == ir.Duration && op == ir.OpMod:
		return apply(op, durationType, left, right)
	case a == ir.Time && b == ir.Duration && (op == ir.OpAdd || op == ir.OpSub):
		return apply(op, shiftedType(left, right), left, right)
	case a == ir.Duration && b == ir.Time && op == ir.OpAdd:
		return apply(op, shiftedType(right, left), left, right)
	case a == ir.Duration && isNumber(right) && op == ir.OpMul:
		return scale(left, right, durationType)
	case isNumber(left) && b == ir.Duration && op == ir.OpMul:
		return scale(right, left, durationType)
	case a == ir.Duration && isNumber(right) && op == ir.OpDiv:
		return convert(apply(op, floatType, convert(left, floatType), convert(right, floatType)), durationType)
	}
	return nil
}

// shiftedType keeps the unit of a time that is a number, unless the result might not be a whole one.
func shiftedType(t, by ir.Expr) ir.Type {
	unit := int64(t.Type().Unit)
	if constant, ok := by.(*ir.Const); ok && unit != 0 && constant.Int%unit == 0 {
		return t.Type()
	}
	return timeType
}

func scale(duration, factor ir.Expr, t ir.Type) ir.Expr {
	if factor.Type().Kind == ir.Int {
		return apply(ir.OpMul, t, duration, factor)
	}
	return convert(apply(ir.OpMul, floatType, convert(duration, floatType), factor), t)
}

func convert(e ir.Expr, t ir.Type) ir.Expr {
	if e.Type().Kind == t.Kind {
		return e
	}
	return apply(ir.OpConvert, t, e)
}

// AsFloat converts a number to a float.
func AsFloat(e ir.Expr) ir.Expr { return convert(e, floatType) }

// Sum adds numbers of one type.
func Sum(args ...ir.Expr) ir.Expr {
	total := args[0]
	for _, arg := range args[1:] {
		total = combine(ir.OpAdd, total, arg)
	}
	return total
}

// Ratio divides one number by another.
func Ratio(dividend, divisor ir.Expr) ir.Expr { return combine(ir.OpDiv, dividend, divisor) }
