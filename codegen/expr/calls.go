package expr

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/index"
)

type operator struct {
	text string
	prec int
}

var operators = map[ir.Op]operator{
	ir.OpEq: {"==", precCompare}, ir.OpNe: {"!=", precCompare},
	ir.OpLt: {"<", precCompare}, ir.OpLe: {"<=", precCompare},
	ir.OpGt: {">", precCompare}, ir.OpGe: {">=", precCompare},
	ir.OpAdd: {"+", precAdd}, ir.OpSub: {"-", precAdd}, ir.OpMul: {"*", precMul},
}

var textFunctions = map[ir.Op]string{
	ir.OpContains: "strings.Contains($, $)", ir.OpStartsWith: "strings.HasPrefix($, $)",
	ir.OpEndsWith: "strings.HasSuffix($, $)", ir.OpCompareText: "runtime.CompareText($, $)",
}

func (s Speller) call(e *ir.Call) Value {
	switch e.Op {
	case ir.OpAnd, ir.OpOr, ir.OpNot:
		return s.logic(e)
	case ir.OpLookup:
		return s.lookup(e)
	case ir.OpIsNull:
		return Value{Code: Not(s.Value(e.Args[0]).Valid)}
	case ir.OpIsTrue:
		return Value{Code: s.Holds(e.Args[0])}
	case ir.OpSize, ir.OpItem, ir.OpAny, ir.OpAll:
		return s.listCall(e)
	case ir.OpCase:
		return s.choice(e)
	case ir.OpCoalesce:
		return coalesce(e.Args, s.Value)
	}
	if e.Op.Info().Match != nil {
		return s.textMatch(e)
	}
	if index.IsLargeList(e) {
		return s.inLargeList(e)
	}
	var result, first Value
	args := make([]Term, len(e.Args))
	for i, arg := range e.Args {
		v := s.Value(arg)
		if i == 0 {
			first = v
		}
		args[i], result.Valid = v.Code, And(result.Valid, v.Valid)
	}
	if v, ok := s.scalar(e, first, args, result.Valid); ok {
		return v
	}
	switch e.Op {
	case ir.OpDiv, ir.OpMod:
		return divide(e, args, result.Valid)
	case ir.OpNumber, ir.OpCompareInt:
		number := Atom("runtime.Number($)", args[0])
		if e.Op == ir.OpCompareInt {
			number = Atom("runtime.CompareInt($, $)", args[0], args[1])
		}
		return Value{Code: Atom("$.Value", number), Valid: And(result.Valid, Atom("$.Valid", number))}
	case ir.OpLower, ir.OpUpper:
		result.Scratch = true
	}
	result.Code = s.apply(e, args)
	return result
}

func (s Speller) logic(e *ir.Call) Value {
	holds := s.is(e, true)
	if s.neverNull(e) {
		return Value{Code: holds}
	}
	return Value{Code: holds, Valid: Or(holds, s.is(e, false))}
}

func (s Speller) neverNull(e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	if !ok || call.Op != ir.OpAnd && call.Op != ir.OpOr && call.Op != ir.OpNot {
		return s.Value(e).Valid.IsTrue()
	}
	for _, arg := range call.Args {
		if !s.neverNull(arg) {
			return false
		}
	}
	return true
}

func divide(e *ir.Call, args []Term, valid Term) Value {
	op := map[ir.Op]string{ir.OpDiv: "/", ir.OpMod: "%"}[e.Op]
	quotient := binary(args[0], op, precMul, args[1])
	if divisor, ok := e.Args[1].(*ir.Const); ok {
		if divisor.Int == 0 && divisor.Float == 0 {
			return Value{Code: args[0], Valid: False}
		}
		return Value{Code: quotient, Valid: valid}
	}
	if e.Op == ir.OpMod {
		quotient = Atom("runtime.Mod($, $)", args[0], args[1])
	}
	return Value{Code: quotient, Valid: And(valid, binary(args[1], "!=", precCompare, Atom("0")))}
}

// apply spells a call whose result is null only if an operand is.
func (s Speller) apply(e *ir.Call, args []Term) Term {
	x, kind := args[0], e.Args[0].Type().Kind
	if op, ok := operators[e.Op]; ok {
		return operate(e, op, x, args[1])
	}
	if format, ok := textFunctions[e.Op]; ok {
		return Atom(format, x, args[1])
	}
	switch e.Op {
	case ir.OpIn:
		return s.in(e, args)
	case ir.OpInCIDR:
		return Atom("runtime.InPrefixes($, $)", x, s.prefixes(e.Args[1:]))
	case ir.OpNeg:
		return Term{code: jen.Op("-").Add(x.within(precAtom)), prec: precUnary, text: "-" + x.text}
	case ir.OpConvert:
		return convert(x, kind, e.T.Kind)
	case ir.OpAbs:
		if kind == ir.Float {
			return Atom("math.Abs($)", x)
		}
		return Atom("runtime.Abs($)", x)
	case ir.OpRound:
		if len(args) == 1 {
			return Atom("math.Round($)", x)
		}
		const beyondFloats = 400
		return Atom("runtime.Round($, $)", x, int(max(-beyondFloats, min(e.Args[1].(*ir.Const).Int, beyondFloats))))
	case ir.OpLower:
		return Atom("$.Lower($)", s.Text, x)
	case ir.OpUpper:
		return Atom("$.Upper($)", s.Text, x)
	case ir.OpLen:
		return Atom("int64(utf8.RuneCountInString($))", x)
	case ir.OpDistance:
		return Atom("runtime.Distance($, $, $, $)", x, args[1], args[2], args[3])
	case ir.OpHour:
		return Atom("$.Hour($)", s.Core, x)
	case ir.OpWeekday:
		return Atom("$.Weekday($)", s.Core, x)
	}
	panic("expr: an operator has no spelling")
}

func operate(e *ir.Call, op operator, x, y Term) Term {
	switch kind := e.Args[0].Type().Kind; {
	case kind == ir.Bool && (y.IsTrue() || y.IsFalse()):
		if y.IsTrue() == (e.Op == ir.OpEq) {
			return x
		}
		return Not(x)
	case kind == ir.Bool:
		if !x.IsTrue() && x.prec == precCompare {
			x = Atom("($)", x)
		}
		return binary(x, op.text, op.prec, y)
	case kind == ir.IP && e.Op != ir.OpEq && e.Op != ir.OpNe:
		return Test("$.Compare($) $ 0", x, y, op.text)
	case e.Op == ir.OpSub && kind == ir.Time:
		return Atom("runtime.Minus($, $)", x, y)
	case e.Op == ir.OpAdd && e.T.Kind == ir.Time:
		return Atom("runtime.Plus($, $)", x, y)
	case kind == ir.Float && e.Op == ir.OpMul:
		// The conversion forbids a fused multiply-add, which some machines would round differently.
		return Atom("float64($)", binary(x, op.text, op.prec, y))
	}
	return binary(x, op.text, op.prec, y)
}

func convert(x Term, from, to ir.Kind) Term {
	switch {
	case from != ir.Float && to == ir.Float:
		return Atom("float64($)", x)
	case from == ir.Float && to != ir.Float:
		return Atom("runtime.Whole($)", x)
	}
	return x
}

func (s Speller) in(e *ir.Call, args []Term) Term {
	t := e.Args[0].Type()
	if t.Kind == ir.Bool {
		if len(args) > 2 {
			return True
		}
		return operate(&ir.Call{Op: ir.OpEq, Args: e.Args}, operators[ir.OpEq], args[0], args[1])
	}
	if t.Kind == ir.Time || t.Kind == ir.Duration {
		t = ir.Type{Kind: ir.Int}
	}
	var labels []jen.Code
	var identity strings.Builder
	for i, arg := range args[1:] {
		labels = append(labels, arg.Code())
		identity.WriteString(t.String() + ir.FormatExpr(e.Args[i+1], nil) + ",")
	}
	return Atom("$($)", s.Constants.declare("InSet", identity.String(), func(name string) jen.Code {
		return gosrc.Code(`func $(v $) bool {
			switch v {
			case $:
				return true
			}
			return false
		}`, name, s.Constants.Names.Type(t, false), jen.List(labels...))
	}), args[0])
}

func (s Speller) prefixes(args []ir.Expr) string {
	var items gosrc.Block
	var identity strings.Builder
	for _, arg := range args {
		prefix := arg.(*ir.Const).String
		items.Add("netip.MustParsePrefix($),", jen.Lit(prefix))
		identity.WriteString(prefix + ",")
	}
	return s.Constants.declare("Networks", identity.String(), func(name string) jen.Code {
		return gosrc.Code("var $ = []netip.Prefix{\n$\n}", name, items)
	})
}
