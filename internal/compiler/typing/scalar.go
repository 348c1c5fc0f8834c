package typing

import (
	"math"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// scalar is a function that the first release did not have. A Go function of its name hides it.
type scalar struct {
	op           ir.Op
	fewest, most int
	params       []ir.Type // the last serves any further arguments; with none, finish checks them
	result       ir.Type
	finish       func(*Checker, scalarCall) ir.Expr // or nil
}

type scalarCall struct {
	*syntax.Call
	scalar
	args []ir.Expr
}

func (s scalarCall) apply() ir.Expr { return apply(s.op, s.result, s.args...) }

var ipType = ir.Type{Kind: ir.IP}

var scalars = map[string]scalar{
	"concat":     {ir.OpConcat, 1, math.MaxInt, []ir.Type{stringType}, stringType, (*Checker).concat},
	"substr":     {ir.OpSubstr, 2, 3, []ir.Type{stringType, intType}, stringType, (*Checker).substr},
	"split_part": {ir.OpSplitPart, 3, 3, []ir.Type{stringType, stringType, intType}, stringType, (*Checker).splitPart},
	"replace":    {ir.OpReplace, 3, 3, []ir.Type{stringType}, stringType, nil},
	"trim":       {ir.OpTrim, 1, 1, []ir.Type{stringType}, stringType, nil},
	"extract":    {ir.OpExtract, 2, 2, []ir.Type{stringType}, stringType, (*Checker).extract},
	"network":    {ir.OpNetwork, 2, 3, []ir.Type{ipType, intType}, ipType, (*Checker).masked},
	"sqrt":       {ir.OpSqrt, 1, 1, []ir.Type{floatType}, floatType, nil},
	"ln":         {ir.OpLn, 1, 1, []ir.Type{floatType}, floatType, nil},
	"bit_and":    {ir.OpBitAnd, 2, 2, []ir.Type{intType}, intType, nil},
	"floor":      {ir.OpFloor, 1, 1, nil, intType, (*Checker).rounded},
	"ceil":       {ir.OpCeil, 1, 1, nil, intType, (*Checker).rounded},
	"to_int":     {ir.OpToInt, 1, 1, nil, intType, (*Checker).converted},
	"to_float":   {ir.OpToFloat, 1, 1, nil, floatType, (*Checker).converted},
	"to_ip":      {ir.OpToIP, 1, 1, nil, ipType, (*Checker).converted},
	"to_time":    {ir.OpToTime, 1, 1, nil, timeType, (*Checker).converted},
	"to_string":  {ir.OpToString, 1, 1, nil, stringType, (*Checker).converted},
}

func (c *Checker) scalar(s scalar, e *syntax.Call) ir.Expr {
	call := scalarCall{e, s, c.operands(e.Args)}
	if !c.arity(e, s.fewest, s.most) || call.args == nil {
		return nil
	}
	for i := 0; i < len(call.args) && s.params != nil; i++ {
		call.args[i] = c.argument(call, i, s.params[min(i, len(s.params)-1)])
	}
	switch {
	case slices.Contains(call.args, nil):
		return nil
	case s.finish == nil:
		return call.apply()
	}
	return s.finish(c, call)
}

// argument gives an argument the type of its parameter, or names the function that would.
func (c *Checker) argument(call scalarCall, i int, t ir.Type) ir.Expr {
	pos, arg, wanted := call.Args[i].At(), call.args[i], &ir.Const{T: t}
	if isNode(arg) && (t.Kind == ir.Int || t.Kind == ir.IP) {
		return apply(conversionTo(t), t, text(arg))
	}
	switch adapted := c.adapt(pos, arg, wanted); {
	case adapted.Type().Kind == t.Kind:
		return adapted
	case adapted.Type().Kind == ir.Int && t.Kind == ir.Float:
		return AsFloat(adapted)
	}
	note := c.Report.Errorf(pos, "%s needs %s, but this is %s", call.op, describe(wanted), describe(arg))
	if op := conversionTo(t); slices.Contains(convertible[op], arg.Type().Kind) {
		note.Hintf("convert it with %s(...)", op)
	}
	return nil
}

func conversionTo(t ir.Type) ir.Op {
	return map[ir.Kind]ir.Op{ir.Int: ir.OpToInt, ir.Float: ir.OpToFloat, ir.IP: ir.OpToIP, ir.String: ir.OpToString}[t.Kind]
}

// concat joins constants at once, so that the result may serve as a pattern.
func (*Checker) concat(call scalarCall) ir.Expr {
	if len(call.args) == 1 {
		return call.args[0]
	}
	var joined strings.Builder
	for _, arg := range call.args {
		constant, ok := arg.(*ir.Const)
		if !ok || constant.Null {
			return call.apply()
		}
		joined.WriteString(constant.String)
	}
	return &ir.Const{T: stringType, String: joined.String()}
}

// refuses reports an argument that is a constant, and with which the function is always null.
func (c *Checker) refuses(call scalarCall, i int, good func(int64) bool, needs string) bool {
	if i >= len(call.args) {
		return false
	}
	constant, ok := call.args[i].(*ir.Const)
	if ok = ok && !constant.Null && !good(constant.Int); ok {
		c.Report.Errorf(call.Args[i].At(), "%s needs %s, not %d", call.op, needs, constant.Int)
	}
	return ok
}

func (c *Checker) substr(call scalarCall) ir.Expr {
	if c.refuses(call, 2, func(n int64) bool { return n >= 0 }, "a length of 0 or more") {
		return nil
	}
	return call.apply()
}

func (c *Checker) splitPart(call scalarCall) ir.Expr {
	if c.refuses(call, 2, func(n int64) bool { return n != 0 }, "a part's number, from 1 or from -1") {
		return nil
	}
	return call.apply()
}

func (c *Checker) masked(call scalarCall) ir.Expr {
	upTo := func(most int64) func(int64) bool { return func(n int64) bool { return 0 <= n && n <= most } }
	if len(call.args) == 3 && c.refuses(call, 1, upTo(32), "0 to 32 bits for IPv4") || c.refuses(call, len(call.args)-1, upTo(128), "0 to 128 bits") {
		return nil
	}
	return call.apply()
}

func (c *Checker) extract(call scalarCall) ir.Expr {
	source, ok := c.literalText(call.args[1], call.Args[1], "a regular expression")
	if !ok || Regexp(call.Args[1].At(), source, c.Report) == nil {
		return nil
	}
	return call.apply()
}

func (c *Checker) rounded(call scalarCall) ir.Expr {
	if call.args[0].Type().Kind == ir.Int {
		return call.args[0]
	}
	if call.args[0] = c.argument(call, 0, floatType); call.args[0] == nil {
		return nil
	}
	return call.apply()
}

// convertible holds what each conversion takes, besides the kind that it gives.
var convertible = map[ir.Op][]ir.Kind{
	ir.OpToInt: {ir.String, ir.Float}, ir.OpToFloat: {ir.String, ir.Int}, ir.OpToIP: {ir.String}, ir.OpToTime: {ir.String, ir.Int, ir.Float},
	ir.OpToString: {ir.Int, ir.Float, ir.Bool, ir.IP, ir.Time, ir.Duration},
}

func (c *Checker) converted(call scalarCall) ir.Expr {
	arg := text(call.args[0])
	switch kind := arg.Type().Kind; {
	case isNull(arg):
		return null(call.result)
	case kind == call.result.Kind:
		return arg
	case kind == ir.Int && call.op == ir.OpToFloat:
		return AsFloat(arg)
	case slices.Contains(convertible[call.op], kind):
		return apply(call.op, call.result, arg)
	}
	note := c.Report.Errorf(call.Args[0].At(), "%s cannot convert %s", call.op, describe(arg))
	if arg.Type().Kind == ir.Duration {
		note.Hintf("divide it by a unit, as in d / 1s")
	}
	return nil
}
