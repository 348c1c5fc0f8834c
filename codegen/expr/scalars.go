package expr

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
)

const convertRuntime = gosrc.Runtime + "/convert"

// kindNames are how package convert names types.
var kindNames = map[ir.Kind]string{
	ir.Int: "Int", ir.Float: "Float", ir.Bool: "Bool", ir.IP: "IP", ir.Time: "Time", ir.Duration: "Duration",
}

// scalar spells the functions of texts, numbers and addresses, and the conversions. The operands
// are valid where valid holds.
func (s Speller) scalar(e *ir.Call, first Value, args []Term, valid Term) (v Value, ok bool) {
	x, last := args[0], args[len(args)-1]
	optional := func(call Term) {
		if v.Code = Atom("$.Value", call); e.MayGiveNull() {
			v.Valid = Atom("$.Valid", call)
		}
	}
	switch e.Op {
	case ir.OpConcat:
		v.Code = variadic("$.Concat(", s.Text, args)
	case ir.OpReplace:
		v.Code = Atom("$.Replace($, $, $)", s.Text, x, args[1], last)
	case ir.OpTrim:
		v.Code = Atom("strings.TrimSpace($)", x)
	case ir.OpSubstr:
		if v.Code = Atom("runtime.SubstrFrom($, $)", x, last); len(args) == 3 {
			v.Code = Atom("runtime.Substr($, $, $)", x, args[1], last)
		}
		if e.MayGiveNull() {
			v.Valid = binary(last, ">=", precCompare, Constant("0"))
		}
	case ir.OpSplitPart:
		optional(Atom("runtime.SplitPart($, $, $)", x, args[1], last))
	case ir.OpExtract:
		optional(Atom("$.Extract($.Workspaces(), $)", s.extractor(e.Args[1].(*ir.Const).String), s.Text, x))
	case ir.OpNetwork:
		optional(Atom("runtime.Network($, $, $)", x, args[1], last))
	case ir.OpSqrt:
		v = Value{Code: Atom("math.Sqrt($)", x), Valid: binary(x, ">=", precCompare, Constant("0"))}
	case ir.OpLn:
		v = Value{Code: Atom("math.Log($)", x), Valid: binary(x, ">", precCompare, Constant("0"))}
	case ir.OpFloor:
		optional(Atom("runtime.Truncate(math.Floor($))", x))
	case ir.OpCeil:
		optional(Atom("runtime.Truncate(math.Ceil($))", x))
	case ir.OpBitAnd:
		v.Code = binary(x, "&", precMul, last)
	case ir.OpToInt, ir.OpToFloat, ir.OpToIP, ir.OpToTime:
		optional(s.conversion(e, x))
	case ir.OpToString:
		v.Code = s.printed(e.Args[0], x)
	default:
		return v, false
	}
	if v.Valid, v.Scratch = And(valid, v.Valid), e.Op.Info().MakesText; !v.Scratch && e.T.Kind == ir.String {
		v.Scratch, v.Kept = first.Scratch, first.Kept // it is a part of its first operand
	}
	return v, true
}

func variadic(opening, receiver string, args []Term) Term {
	holes := []any{receiver}
	for _, arg := range args {
		holes = append(holes, arg)
	}
	return Atom(opening+"$"+strings.Repeat(", $", len(args)-1)+")", holes...)
}

func (s Speller) extractor(source string) string {
	return s.Constants.declare("Extractor", source, func(name string) jen.Code {
		return gosrc.Code("var $ = runtime.MustExtractor($)", name, jen.Lit(source))
	})
}

// conversion spells a runtime.Optional.
func (s Speller) conversion(e *ir.Call, x Term) Term {
	switch from := e.Args[0].Type().Kind; {
	case from == ir.String:
		settings := gosrc.Code("${}", jen.Qual(convertRuntime, "Settings"))
		if s.Settings != "" {
			settings = gosrc.Code("$", s.Settings)
		} else if e.Op == ir.OpToTime {
			settings = gosrc.Code("${Location: $.Location}", jen.Qual(convertRuntime, "Settings"), s.Core)
		}
		return Atom("$($, $)", jen.Qual(convertRuntime, kindNames[e.T.Kind]), x, settings)
	case e.Op == ir.OpToInt:
		return Atom("runtime.Truncate($)", x)
	case from == ir.Float:
		return Atom("runtime.UnixTimeOfFloat($)", x)
	}
	return Atom("runtime.UnixTime($)", x)
}

func (s Speller) printed(e ir.Expr, value Term) Term {
	kind := e.Type().Kind
	if kind == ir.Time || kind == ir.Duration || kind == ir.IP {
		value = s.Stored(e).Code
	}
	if e.Type().Unit != 0 {
		kind = ir.Int
	}
	return Atom("$(&$, $)", jen.Qual(convertRuntime, "Format"+kindNames[kind]), s.Text, value)
}

// choice spells a CASE as a function that is called on the spot, so that only the chosen result is
// computed: a condition may guard a call of the user's Go.
func (s Speller) choice(e *ir.Call) Value {
	v := Value{Kept: true}
	var conds, codes, valids []Term
	for branch := range slices.Chunk(e.Args, 2) {
		if len(branch) == 2 {
			conds = append(conds, s.Holds(branch[0]))
		}
		result := s.Value(branch[len(branch)-1])
		codes, valids = append(codes, result.Code), append(valids, result.Valid)
		v.Scratch, v.Kept = v.Scratch || result.Scratch, v.Kept && result.Kept
	}
	t := e.T
	if t.Kind == ir.Time || t.Kind == ir.Duration {
		t = ir.Type{Kind: ir.Int}
	}
	if last := len(conds); valids[last].IsFalse() { // any value will do, and a null has none in some types
		v.Code = choose(s.Constants.Names.Type(t, false), conds, codes[:last])
	} else {
		v.Code = choose(s.Constants.Names.Type(t, false), conds, codes)
	}
	if slices.ContainsFunc(valids, func(valid Term) bool { return !valid.IsTrue() }) {
		v.Valid = choose(jen.Bool(), conds, valids)
	}
	return v
}

// choose gives the result of the first condition that holds. After those may come one for ELSE.
func choose(resultType jen.Code, conds, results []Term) Term {
	holes := []any{resultType}
	for i, result := range results {
		if i < len(conds) {
			holes = append(holes, conds[i])
		}
		holes = append(holes, result)
	}
	branches := "switch {\n" + strings.Repeat("case $:\nreturn $\n", len(conds)) + "}\n"
	if len(results) == len(conds) {
		return Atom("func() (ceqZero $) {\n"+branches+"return ceqZero\n}()", holes...)
	}
	return Atom("func() $ {\n"+branches+"return $\n}()", holes...)
}
