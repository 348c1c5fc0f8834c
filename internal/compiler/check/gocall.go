package check

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/gopkg"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// goFuncs lets expressions call the user's functions, and reach the parts of the user's values.
type goFuncs struct{ *checker }

func (g goFuncs) Names() []string { return g.folder().Names(token.FUNC) }

func (g goFuncs) Call(in *typing.Checker, e *syntax.Call) (call ir.Expr, found bool) {
	parts := strings.Split(e.Func.Text, ".")
	_, imported := g.packages[parts[0]]
	scope, _ := in.Scope.(*queryScope)
	switch {
	case len(parts) == 1 && !g.folder().Has(token.FUNC, parts[0]):
		return nil, false
	case len(parts) > 2 || len(parts) == 2 && !imported && scope != nil && scope.isLocal(parts[0]):
		g.report.Errorf(e.At(), "a query can call only a method that takes no arguments, of a bound event").Hintf("call a Go function that takes %s", strings.Join(parts[:len(parts)-1], "."))
		return nil, true
	}
	object := g.goObject(e.At(), parts, "function")
	if object == nil {
		return nil, true
	}
	f, err := g.loaded.Func(object, e.Func.Text, len(e.Args))
	if err != nil {
		g.report.Errorf(e.At(), "%v", err)
		return nil, true
	}
	args, sound := make([]ir.Expr, len(e.Args)), true
	for i, written := range e.Args {
		args[i] = g.argument(in, written, &f.Params[i], fmt.Sprintf("argument %d of %s", i+1, f.Name))
		sound = sound && args[i] != nil
	}
	if !sound {
		return nil, true
	}
	return &ir.Call{Op: ir.OpGo, Func: g.loaded.Shared(f), Args: args, T: f.Result.Type}, true
}

// Has implements typing.Funcs.
func (g goFuncs) Has(name string) bool { return g.folder().Has(token.FUNC, name) }

// argument checks a value against a parameter, and completes that. It returns nil after an error.
func (g goFuncs) argument(in *typing.Checker, written syntax.Expr, p *ir.FuncParam, what string) ir.Expr {
	return g.fit(in, written.At(), argumentValue(in, written), p, what)
}

// fit is argument for a value that has been checked.
func (g goFuncs) fit(in *typing.Checker, pos ir.Pos, value ir.Expr, p *ir.FuncParam, what string) ir.Expr {
	if value != nil && p.Type.Kind == ir.Go {
		value = g.view(value, pos, gopkg.Root.Wrapped)
	}
	constant, _ := value.(*ir.Const)
	switch {
	case value == nil:
		return nil
	case constant != nil && constant.Null:
		g.report.Errorf(pos, "%s is always null", what)
		return nil
	case p.Type.Kind == ir.Go:
		if t := value.Type(); t.Kind != ir.Go || t != p.Type && (p.Pointer || !g.loaded.Assignable(t.Go, p.Declared)) {
			g.report.Errorf(pos, "%s needs the type %s, but this has the type %s", what, p.Type, t)
			return nil
		}
		p.Type = value.Type()
		return value
	case p.Type.Kind == ir.Int && value.Type().Unit != 0:
		g.report.Errorf(pos, "%s needs an int, but this is a time", what).Hintf("take a time.Time")
		return nil
	case constant != nil && constant.T.Kind == ir.String && p.Enum != nil && p.Enum.Values[constant.String] != nil:
		value = p.Enum.Values[constant.String]
	}
	if value = in.As(pos, what, value, p.Type); value == nil || p.Form != ir.Narrow && p.Form != ir.Unsigned {
		return value
	}
	if constant, ok := value.(*ir.Const); ok && (constant.Int < p.Min || constant.Int > p.Max) {
		g.report.Errorf(pos, "%s has the type %s, which cannot hold %d", what, p.Declared.Text, constant.Int)
		return nil
	}
	p.Checked = !surelyFits(value, p.GoValue)
	return value
}

// argumentValue also lets the name of a variable stand for its latest bound event.
func argumentValue(in *typing.Checker, written syntax.Expr) ir.Expr {
	ref, _ := written.(*syntax.Ref)
	if scope, ok := in.Scope.(*queryScope); ok && ref != nil && len(ref.Parts) == 1 {
		if e, found := scope.wholeEvent(ref.Parts[0]); found {
			return e
		}
	}
	return in.Value(written)
}

func surelyFits(value ir.Expr, p ir.GoValue) bool {
	const anyInt = 1<<31 - 1 // on every machine
	if constant, ok := value.(*ir.Const); ok {
		return -anyInt <= constant.Int && constant.Int <= anyInt
	}
	origin := ir.OriginOf(value)
	switch {
	case origin == nil:
		return false
	case origin.Form == ir.Unsigned:
		return p.Form == ir.Unsigned
	}
	return origin.Form == ir.Narrow && (origin.Declared == p.Declared || p.Min <= origin.Min && origin.Max <= min(p.Max, anyInt))
}
