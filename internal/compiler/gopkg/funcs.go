package gopkg

import (
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"slices"
	"strconv"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Func describes a function, as it is called with that many arguments.
func (w *World) Func(object types.Object, name string, args int) (*ir.Func, error) {
	function, ok := object.(*types.Func)
	if !ok {
		return nil, fmt.Errorf("%s is not a Go function", name)
	}
	signature := function.Signature()
	fixed := signature.Params().Len()
	if signature.Variadic() {
		fixed--
	}
	switch {
	case signature.TypeParams().Len() > 0:
		return nil, fmt.Errorf("%s is generic: call it from a Go function that is not", name)
	case isInvalid(signature):
		return nil, w.invalid(object)
	case args < fixed || args > fixed && !signature.Variadic():
		return nil, fmt.Errorf("%s is a %s, but this call has %s", name, w.text(signature), arguments(args))
	}
	f := &ir.Func{Name: name, Code: w.objectCode(object)}
	for i := range args {
		t := signature.Params().At(min(i, fixed)).Type()
		if i >= fixed {
			t = t.(*types.Slice).Elem()
		}
		param, err := w.param(t)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be called: %w", name, err)
		}
		f.Params = append(f.Params, param)
	}
	if err := w.results(f, signature); err != nil {
		return nil, err
	}
	if !w.nameable(signature) {
		return nil, fmt.Errorf("the generated file cannot name the types in %s, a %s", name, w.text(signature))
	}
	w.pin(w.code(signature), f.Code)
	return f, nil
}

func arguments(n int) string {
	if n == 1 {
		return "1 argument"
	}
	return strconv.Itoa(n) + " arguments"
}

func (w *World) param(t types.Type) (p ir.FuncParam, err error) {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t, p.Pointer = pointer.Elem(), true
	}
	p.GoValue, err = w.value(t)
	return p, err
}

func (w *World) results(f *ir.Func, signature *types.Signature) (err error) {
	var fits bool
	if f.Second, fits = secondResult(signature); !fits {
		return fmt.Errorf("%s is a %s, but must return one value, or one and then a bool or an error", f.Name, w.text(signature))
	}
	if f.Result, err = w.param(signature.Results().At(0).Type()); err != nil {
		return fmt.Errorf("%s cannot be called: %w", f.Name, err)
	}
	f.Result.Checked = f.Result.Form == ir.Unsigned
	return nil
}

func secondResult(signature *types.Signature) (second ir.FuncSecond, fits bool) {
	switch results := signature.Results(); {
	case results.Len() != 2:
		return ir.NoSecond, results.Len() == 1
	case types.Identical(results.At(1).Type(), types.Typ[types.Bool]):
		return ir.SecondBool, true
	default:
		return ir.SecondError, types.Identical(results.At(1).Type(), types.Universe.Lookup("error").Type())
	}
}

// RootOf starts routes at a value of a type.
func (w *World) RootOf(t *ir.GoType) Root {
	if t.Indirect {
		return Root{w, w.types[t].Underlying().(*types.Pointer).Elem()}
	}
	return Root{w, w.types[t]}
}

// Selection describes the function that follows a route from its first argument. A second one is the index of the first step.
func (b Root) Selection(r Route, params ...ir.FuncParam) (*ir.Func, error) {
	steps, value, err := b.way(r)
	if err == nil && value.Declared == nil {
		err = fmt.Errorf("the generated file cannot name the type %s", b.text(b.end(r)))
	}
	if err != nil {
		return nil, err
	}
	_, pointers := pointee(b.root)
	f := &ir.Func{Name: b.name(r), Code: params[0].Declared.Code, Params: params, Result: ir.FuncParam{GoValue: value}}
	f.Steps = append(slices.Repeat([]ir.Access{{Sort: ir.ToPointee}}, pointers), steps...)
	if !value.Type.List {
		f.Second, f.Result.Checked = ir.SecondBool, value.Form == ir.Unsigned
	}
	return b.Shared(f), nil
}

// Assignable reports whether Go lets a value of one type stand for the other.
func (w *World) Assignable(from, to *ir.GoType) bool {
	return types.AssignableTo(w.types[from], w.types[to])
}

// Shared returns one Func for all calls that apply a function in the same way.
func (w *World) Shared(f *ir.Func) *ir.Func {
	key := fmt.Sprint(f.Sort, f.Name, f.Code)
	for _, p := range f.Params {
		key += fmt.Sprint(" ", p.Type, p.Checked)
	}
	if w.funcs[key] == nil {
		w.funcs[key] = f
	}
	return w.funcs[key]
}

// Constant gives the value of a Go constant.
func (w *World) Constant(object types.Object, name string) (*ir.Const, error) {
	declared, ok := object.(*types.Const)
	if !ok {
		return nil, fmt.Errorf("%s is not a Go constant", name)
	}
	if isInvalid(declared.Type()) {
		return nil, w.invalid(object)
	}
	v, ok := w.scalar(types.Default(declared.Type()))
	value, c, code := declared.Val(), &ir.Const{T: v.Type}, w.objectCode(object)
	var same ir.GoCode
	switch {
	case !ok:
	case v.Type.Kind == ir.Bool:
		c.Bool = constant.BoolVal(value)
		same = "bool(" + code + ") == " + ir.GoCode(value.ExactString())
	case v.Type.Kind == ir.String:
		c.String = constant.StringVal(value)
		same = code + " == " + ir.GoCode(strconv.Quote(c.String))
	case v.Type.Kind == ir.Float:
		c.Float, _ = constant.Float64Val(value)
		ok = !math.IsInf(c.Float, 0)
		same = "float64(" + code + ") == " + ir.GoCode(strconv.FormatFloat(c.Float, 'g', -1, 64))
	default:
		c.Int, ok = constant.Int64Val(constant.ToInt(value))
		same = code + " == " + ir.GoCode(strconv.FormatInt(c.Int, 10))
	}
	if !ok {
		return nil, fmt.Errorf("%s is %s, which no type of the language can hold", name, value)
	}
	// A map's constant keys must differ.
	w.pin("map[bool]bool", "map[bool]bool{false: false, "+same+": true}")
	return c, nil
}
