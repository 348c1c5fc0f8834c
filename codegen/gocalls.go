package codegen

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
)

// goCall spells a call of a user's function, or an operation on a user's value, in its stored type.
func (g *generator) goCall(s expr.Speller, e *ir.Call) expr.Value {
	if e.Func.Sort == ir.UserFunc {
		return g.userCall(s, e)
	} else if e.Func.Sort == ir.Recalled {
		return g.recall(s, e)
	}
	v := s.Stored(e.Args[0])
	switch t := e.Args[0].Type(); e.Func.Sort {
	case ir.Restore:
		v.Code = expr.Atom("$($)", g.names.GoType(e.T.Go), v.Code)
	case ir.Length:
		v.Code = expr.Atom("int64(len($))", v.Code)
	default:
		v.Code, v.Kept = expr.Atom("$($)", g.helper(t.Go, "bytesOf"+t.Go.Stem, func(name string) jen.Code {
			return g.methodDecl(name, "makes a key.", "(v $) string { return m.core.Text.Bytes(v[:]) }", g.names.GoType(t.Go))
		}), v.Code), true
	}
	return v
}

func (g *generator) userCall(s expr.Speller, e *ir.Call) expr.Value {
	var result expr.Value
	var args []any // of Atom
	for i, arg := range e.Args {
		v := s.Stored(arg)
		if arg.Type().Unit != 0 {
			v.Code = expr.Atom("runtime.Time($)", s.Value(arg).Code)
		}
		if v.Scratch && e.T.Kind != ir.String {
			if e.T.Kind == ir.Go {
				v.Code = lasting(v) // the result may hold it, out of sight
			}
			v.Scratch = false
		}
		result.Scratch = result.Scratch || v.Scratch
		if p := e.Func.Params[i]; p.Pointer {
			v.Code = expr.Atom("runtime.Maybe[$]($, $)", g.names.Type(p.Type, false), v.Code, v.Valid.Code())
		} else {
			result.Valid = expr.And(result.Valid, v.Valid)
		}
		args = append(args, v.Code)
	}
	// Code must be safe to evaluate when an argument is null, and the user's function may not be.
	guarded := !result.Valid.IsTrue()
	if guarded {
		args = append([]any{result.Valid}, args...)
	}
	base := map[bool]string{false: "call", true: "try"}[guarded] + funcStem(e.Func)
	method := g.helper(e.Func, base, func(name string) jen.Code { return g.wrapper(g.bare(name), e.Func, guarded) })
	result.Code = expr.Atom(method+"("+strings.TrimSuffix(strings.Repeat("$, ", len(args)), ", ")+")", args...)
	if e.Func.MayFail() && !e.T.List {
		result.Code, result.Valid = expr.Atom("$.Value", result.Code), expr.Atom("$.Valid", result.Code)
	}
	return result
}

// wrapper declares the method through which the matcher calls a function of the user's.
func (g *generator) wrapper(name string, f *ir.Func, guarded bool) jen.Code {
	local := g.localNames(f)
	m, result, returned := local("m"), local("result"), local("returned")
	var params, args []jen.Code
	var prepare block
	ready := expr.True
	if guarded {
		params, ready = append(params, code("$ bool", local("present"))), expr.Atom(local("present"))
	}
	for i, p := range f.Params {
		arg := local(fmt.Sprint("arg", i+1))
		params = append(params, code("$ $", arg, g.names.Type(p.Type, p.Pointer)))
		v := unwrap(arg, p.Pointer)
		if p.Checked {
			ready = expr.And(ready, expr.Atom("runtime.Fits[$]($)", g.names.GoType(p.Declared), v.Code))
		}
		passed := g.toGo(p.GoValue, v.Code.Code())
		switch indirect := p.Declared != nil && p.Declared.Indirect; {
		case indirect && p.Pointer:
			passed = code("runtime.Pick($, $, nil)", v.Valid.Code(), passed)
		case indirect && f.Steps == nil:
			passed = code("*$", passed)
		case p.Pointer:
			target := local(fmt.Sprint("target", i+1))
			prepare.Add("$ := runtime.Maybe($, $)", target, passed, v.Valid.Code())
			passed = code("runtime.OrNil(&$)", target)
		}
		args = append(args, passed)
	}
	function, called := gosrc.Go(f.Code), f.Name
	if f.Steps != nil {
		called = g.selection(f)
		function = jen.Id(called)
	}
	value, second := local("value"), local("second")
	results := value
	if f.Second != ir.NoSecond {
		results += ", " + second
	}
	return code(`$
		func ($ *$) $($) ($ $) {
			$
			$ := false
			defer $.core.FailUnless(&$)
			$ := $($)
			$ = true
			$
		}`, gosrc.Comment("%s calls %s. If that panics, the matcher has failed.", name, called),
		m, g.matcher, name, gosrc.List(params...), result, g.names.Type(f.Result.Type, f.MayFail()),
		append(expr.If(expr.Not(ready), lines("return $", result)), prepare...),
		returned, m, returned, results, function, gosrc.List(args...), returned, g.returnResult(f, value, second, result))
}

func (g *generator) returnResult(f *ir.Func, value, second, null string) block {
	fails := expr.False
	switch f.Second {
	case ir.SecondBool:
		fails = expr.Not(expr.Atom(second))
	case ir.SecondError:
		fails = expr.Test("$ != nil", second)
	}
	if f.Result.Pointer {
		fails = expr.Or(fails, expr.Test("$ == nil", value))
	}
	if indirect := f.Result.Declared != nil && f.Result.Declared.Indirect; f.Result.Pointer && !indirect {
		value = "*" + value
	} else if !f.Result.Pointer && indirect && f.Steps == nil {
		value = "&" + value
	}
	if f.Result.Checked {
		fails = expr.Or(fails, expr.Test("uint64($) > math.MaxInt64", value))
	}
	converted := g.fromGo(f.Result.GoValue, value)
	if f.Result.Type.List {
		converted = jen.Id(value)
	} else if f.MayFail() && f.Result.Form != ir.NetIP {
		converted = code("runtime.Maybe($, true)", converted)
	}
	return append(expr.If(fails, lines("return $", null)), code("return $", converted))
}

// toGo is the inverse of fromGo.
func (g *generator) toGo(v ir.GoValue, value jen.Code) jen.Code {
	switch v.Form {
	case ir.Same:
		return value
	case ir.NetIP:
		value = code("$.AsSlice()", value)
	}
	return code("$($)", g.names.GoType(v.Declared), value)
}

// localNames returns a function that keeps a variable from hiding the user's function or its package.
func (g *generator) localNames(f *ir.Func) func(string) string {
	visible := string(f.Code)
	if f.Steps != nil {
		visible = ""
	}
	if _, rest, qualified := strings.Cut(visible, ir.QualifierMark); qualified {
		path, _, _ := strings.Cut(rest, ir.QualifierMark)
		visible = g.Program.Go.Imports[path]
	}
	return func(name string) string {
		if name == visible {
			return name + "_"
		}
		return name
	}
}
