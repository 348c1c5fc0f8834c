package codegen

// This file spells the way from a Go value to a part of it (ir.Access), as nested statements that end in
// a use of the part. Conditions gather until a step needs a variable, which is always v, or a loop.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// operand is Go for a value that lies behind some pointers.
type operand struct {
	text  string
	stars int
	loops int // around it
}

func behind(pointer string) operand { return operand{text: pointer, stars: 1} }

func (o operand) value() string { return strings.Repeat("*", o.stars) + o.text }

// primary is the value in a form that brackets can follow.
func (o operand) primary() string {
	if o.stars == 0 {
		return o.text
	}
	return "(" + o.value() + ")"
}

// dot selects a field or a method, for which Go follows one pointer itself.
func (o operand) dot(name string) string {
	o.stars = max(o.stars-1, 0)
	return o.primary() + "." + name
}

func (o operand) become(text string) operand { return operand{text: text, loops: o.loops} }

// guarded uses the part at the end of some steps, if there is one.
func (g *generator) guarded(from operand, steps []ir.Access, use func(operand) block) block {
	present, body := g.access(from, steps, use)
	return expr.If(present, body)
}

// access is guarded, but leaves its first condition to the caller.
func (g *generator) access(o operand, steps []ir.Access, use func(operand) block) (present term, body block) {
	for i, step := range steps {
		rest, key := steps[i+1:], cmp.Or(string(step.Key), "key")
		switch step.Sort {
		case ir.ToField:
			o = o.become(o.dot(step.Name))
		case ir.ToPointee:
			present = expr.And(present, expr.Test("$ != nil", o.value()))
			o.stars++
		case ir.ToAddress:
			if o.stars--; o.stars < 0 {
				o = o.become("&" + o.text)
			}
		case ir.ToResult:
			call := o.dot(step.Name) + "()"
			if step.Second != ir.NoSecond || len(rest) > 0 && rest[0].Sort != ir.ToLength && rest[0].Sort != ir.ToEntry {
				return present, g.bound(o, call, step.Second, rest, use)
			}
			o = o.become(call)
		case ir.ToEntry:
			return present, g.bound(o, o.primary()+"["+key+"]", ir.SecondBool, rest, use)
		case ir.ToItem:
			index := "key-1"
			if position, err := strconv.ParseInt(key, 10, 64); err == nil {
				index = strconv.FormatInt(position-1, 10)
			}
			present, o = expr.And(present, expr.Test("uint64($) < uint64(len($))", index, o.value())), o.become(o.primary()+"["+index+"]")
		case ir.ToEachItem:
			o.loops++
			index := fmt.Sprint("i", o.loops)
			return present, lines("for $ := range $ {\n$\n}", index, o.value(), g.guarded(o.become(o.primary()+"["+index+"]"), rest, use))
		case ir.ToLength:
			o = o.become("int64(len(" + o.value() + "))")
		case ir.ToTrue:
			o = o.become("true")
		case ir.ToCase:
			var cases block
			for i, name := range step.Oneof.Names {
				cases.Add("case $:\n$", g.holdsAt(o, step.Oneof.Tests[i]).Code(), g.guarded(o.become(fmt.Sprintf("%q", name)), rest, use))
			}
			return present, lines("switch {\n$\n}", cases)
		default:
			if present = expr.And(present, g.holdsAt(o, step)); step.Sort == ir.IfNotNil {
				o = o.become(o.primary())
			}
		}
	}
	return present, use(o)
}

func (g *generator) holdsAt(o operand, test ir.Access) term {
	switch test.Sort {
	case ir.IfNotNil:
		return expr.Test("$ != nil", o.value())
	case ir.IfTrue:
		return expr.Atom("$()", o.dot(test.Name))
	case ir.IfSet:
		return expr.Test("$ != nil", o.dot(test.Name))
	case ir.IfHolds:
		return expr.Atom("runtime.Holds[$]($)", g.names.GoType(test.Type), o.dot(test.Name))
	}
	panic(fmt.Sprintf("codegen: access %d is no condition", test.Sort))
}

// bound gives a value to v, and goes on from there.
func (g *generator) bound(o operand, value string, second ir.FuncSecond, rest []ir.Access, use func(operand) block) block {
	present, body := g.access(o.become("v"), rest, use)
	variables := "v"
	if len(rest) == 1 && rest[0].Sort == ir.ToTrue {
		variables = "_" // only its presence matters
	}
	switch second {
	case ir.SecondBool:
		variables, present = variables+", ok", expr.And(expr.Atom("ok"), present)
	case ir.SecondError:
		variables, present = variables+", err", expr.And(expr.Test("err == nil"), present)
	case ir.SecondIgnored:
		variables += ", _"
	}
	if strings.Trim(variables, "_, ") == "" {
		return body
	} else if present.IsTrue() {
		return lines("{\n$ := $\n$\n}", variables, value, body)
	}
	return lines("if $ := $; $ {\n$\n}", variables, value, present.Code(), body)
}

// isSliceOfItems reports whether a list is one slice of the user's as it stands, with no conversion.
func isSliceOfItems(steps []ir.Access, item ir.GoValue) bool {
	first := slices.IndexFunc(steps, func(a ir.Access) bool { return a.Sort == ir.ToEachItem })
	return first >= 0 && first == len(steps)-1 && item.Form == ir.Same && !steps[first].OfArray
}

// appendItem takes the result of fromGo.
func appendItem(list string, item ir.GoValue, value jen.Code) block {
	if item.Form == ir.NetIP {
		return lines("if ip := $; ip.Valid {\n$ = append($, ip.Value)\n}", value, list, list)
	}
	return lines("$ = append($, $)", list, list, value)
}

func funcStem(f *ir.Func) string {
	if f.Steps != nil {
		return f.Params[0].Declared.Stem + strings.TrimPrefix(goname.Exported("part "+f.Name), "Part")
	}
	return goname.Exported(f.Name)
}

// selection declares the function that follows the steps of f, and returns its name.
func (g *generator) selection(f *ir.Func) string {
	name := g.global(f, "Select"+funcStem(f))
	if g.selections[f] {
		return name
	}
	from, params, result := operand{text: "whole"}, code("whole $", g.names.GoType(f.Params[0].Declared)), f.Result.GoValue
	if f.Params[0].Declared.Indirect {
		from = behind("whole")
	}
	if len(f.Params) > 1 && f.Params[1].Declared != nil {
		params = code("$, key $", params, g.names.GoType(f.Params[1].Declared))
	} else if len(f.Params) > 1 {
		params = code("$, key int64", params)
	}
	var results jen.Code
	var body block
	switch {
	case !result.Type.List:
		results = code("part $, found bool", g.names.GoType(result.Declared))
		body = g.guarded(from, f.Steps, func(part operand) block { return lines("part, found = $, true", part.value()) })
	case isSliceOfItems(f.Steps, result):
		results = code("items $", g.names.Type(result.Type, false))
		body = g.guarded(from, f.Steps[:len(f.Steps)-1], func(slice operand) block { return lines("items = $", slice.value()) })
	default:
		results = code("items $", g.names.Type(result.Type, false))
		body = g.guarded(from, f.Steps, func(item operand) block {
			fits := expr.True
			if result.Form == ir.Unsigned {
				fits = expr.Test("uint64($) <= math.MaxInt64", item.value())
			}
			return expr.If(fits, appendItem("items", result, g.fromGo(result, item.value())))
		})
	}
	g.selections[f] = true
	g.extras.Add("$\nfunc $($) ($) {\n$\nreturn\n}", gosrc.Comment("%s reads %s of its %s.", name, f.Name, f.Params[0].Declared.Text), name, params, results, body)
	return name
}
