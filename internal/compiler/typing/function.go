package typing

import (
	"maps"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// signature describes a function whose types are fixed.
type signature struct {
	op     ir.Op
	params []ir.Type
	result ir.Type
}

var signatures = map[string]signature{
	"lower":       {ir.OpLower, []ir.Type{stringType}, stringType},
	"upper":       {ir.OpUpper, []ir.Type{stringType}, stringType},
	"len":         {ir.OpLen, []ir.Type{stringType}, intType},
	"contains":    {ir.OpContains, []ir.Type{stringType, stringType}, boolType},
	"starts_with": {ir.OpStartsWith, []ir.Type{stringType, stringType}, boolType},
	"ends_with":   {ir.OpEndsWith, []ir.Type{stringType, stringType}, boolType},
	"hour":        {ir.OpHour, []ir.Type{timeType}, intType},
	"weekday":     {ir.OpWeekday, []ir.Type{timeType}, intType},
}

func functionNames() []string {
	aggregates := ir.AggregateNames(func(*ir.AggregateInfo) bool { return true })
	slices.Sort(aggregates)
	return slices.Concat([]string{"abs", "round", "coalesce", "distance_km", "prev"}, slices.Sorted(maps.Keys(signatures)), slices.Sorted(maps.Keys(scalars)), aggregates)
}

// listed joins two or more names as a sentence does.
func listed(names []string) string {
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func (c *Checker) call(e *syntax.Call) ir.Expr {
	name := strings.ToLower(e.Func.Text)
	if result, found := c.listCall(name, e); found {
		return result
	}
	f, aggregate := ir.AggregateNamed(name)
	// Hour is the user's, if they have one; hour and HOUR are always built in.
	if mixed := e.Func.Text != name && e.Func.Text != strings.ToUpper(name); mixed && c.Funcs != nil && !e.Star && !e.Distinct {
		if call, found := c.Funcs.Call(c, e); found {
			return call
		}
	}
	switch {
	case e.Star:
		c.Report.Errorf(e.At(), "%s(*) is not supported", name).Hintf("count a variable's events with count(v)")
	case e.Distinct && !(aggregate && f.Info().Distinct):
		c.Report.Errorf(e.At(), "DISTINCT goes only with %s", listed(ir.AggregateNames(func(a *ir.AggregateInfo) bool { return a.Distinct })))
	case aggregate:
		if n := f.Info().Arguments(); c.arity(e, n, n) {
			return c.Scope.Summary(name, e)
		}
	case name == "prev" || name == "tag":
		if c.arity(e, 1, 1) {
			return c.Scope.Summary(name, e)
		}
	case name == "abs" || name == "round":
		return c.numeric(name, e)
	case name == "coalesce":
		return c.coalesce(e)
	case name == "distance_km":
		return c.distance(e)
	case signatures[name].params != nil:
		return c.fixed(name, e)
	case scalars[name].op != ir.NoOp && !c.isUsers(e.Func.Text):
		return c.scalar(scalars[name], e)
	default:
		return c.foreign(e)
	}
	return nil
}

func (c *Checker) foreign(e *syntax.Call) ir.Expr {
	known := functionNames()
	if c.Funcs != nil {
		if call, found := c.Funcs.Call(c, e); found {
			return call
		}
		known = append(known, c.Funcs.Names()...)
	}
	if p, found := ir.Provenances[strings.ToLower(e.Func.Text)]; found {
		c.Report.Errorf(e.At(), "only a computed field can call %s", p).Hintf("declare one in the event: name %s := %s", p.Type(), p)
		return nil
	}
	if quantifiers[strings.ToLower(e.Func.Text)] != ir.NoOp {
		c.Report.Errorf(e.At(), "%s takes one list", e.Func.Text).Hintf("declare the field as a list, such as: []string")
		return nil
	}
	c.Report.Errorf(e.At(), "unknown function %s", e.Func.Text).Suggest(e.Func.Text, known).
		Hintf("the functions are %s", strings.Join(functionNames(), ", "))
	return nil
}

func (c *Checker) arity(e *syntax.Call, fewest, most int) bool {
	if fewest <= len(e.Args) && len(e.Args) <= most {
		return true
	}
	numbers := [...]string{"no", "one", "two", "three"}
	wanted := numbers[fewest] + " arguments"
	switch {
	case most == 1:
		wanted = "one argument"
	case most >= len(numbers):
		wanted = numbers[fewest] + " or more arguments"
	case most > fewest:
		wanted = numbers[fewest] + " or " + numbers[most] + " arguments"
	}
	c.Report.Errorf(e.At(), "%s takes %s, not %d", e.Func.Text, wanted, len(e.Args))
	return false
}

func (c *Checker) fixed(name string, e *syntax.Call) ir.Expr {
	s := signatures[name]
	args := c.operands(e.Args)
	if name == "len" && len(args) == 1 && args[0].Type().Kind == ir.Go && args[0].Type().Go.HasLength {
		return c.goLength(args[0], e.At())
	}
	if !c.arity(e, len(s.params), len(s.params)) || args == nil || !c.expect(name, e.Args, args, s.params...) {
		return nil
	}
	if s.result == boolType {
		c.warnOfCase(s.op, e.Args, args)
	}
	return apply(s.op, s.result, args...)
}

// expect adapts args in place to the types that a function needs.
func (c *Checker) expect(name string, written []syntax.Expr, args []ir.Expr, types ...ir.Type) bool {
	before := c.Report.ErrorCount()
	for i, t := range types {
		if args[i] = c.adapt(written[i].At(), args[i], &ir.Const{T: t}); args[i].Type().Kind != t.Kind {
			c.Report.Errorf(written[i].At(), "%s needs a %s, but this is %s", name, t, describe(args[i]))
		}
	}
	return c.Report.ErrorCount() == before
}

func (c *Checker) numeric(name string, e *syntax.Call) ir.Expr {
	most := 1
	if name == "round" {
		most = 2
	}
	args := c.operands(e.Args)
	if !c.arity(e, 1, most) || args == nil {
		return nil
	}
	args[0] = Number(args[0])
	switch {
	case name == "abs" && (isNumber(args[0]) || args[0].Type().Kind == ir.Duration):
		return apply(ir.OpAbs, args[0].Type(), args[0])
	case !isNumber(args[0]):
		c.Report.Errorf(e.Args[0].At(), "%s needs a number, but this is %s", name, describe(args[0]))
		return nil
	case len(args) == 1 && args[0].Type().Kind == ir.Int:
		return args[0]
	case len(args) == 2:
		const mostPlaces = 15
		if places, ok := args[1].(*ir.Const); !ok || places.Null || places.T.Kind != ir.Int || places.Int > mostPlaces || places.Int < -mostPlaces {
			c.Report.Errorf(e.Args[1].At(), "the decimal places of round must be a whole constant from -%d to %d", mostPlaces, mostPlaces)
			return nil
		}
	}
	args[0] = convert(args[0], floatType)
	return apply(ir.OpRound, floatType, args...)
}

func (c *Checker) coalesce(e *syntax.Call) ir.Expr {
	args := c.operands(e.Args)
	if len(e.Args) == 0 {
		c.Report.Errorf(e.At(), "coalesce needs at least one argument")
		return nil
	}
	if args == nil {
		return nil
	}
	if !slices.ContainsFunc(args, func(arg ir.Expr) bool { return !isNode(arg) }) {
		for i := range args {
			args[i] = text(args[i])
		}
		return Node{Coalesce(args...)}
	}
	if !c.mix("coalesce", e.Args, args) {
		return nil
	}
	return Coalesce(args...)
}

// Coalesce is the first of some values of one kind that is not null.
func Coalesce(args ...ir.Expr) ir.Expr {
	t := args[0].Type()
	var kept []ir.Expr
	for _, arg := range args {
		if isNull(arg) {
			continue
		}
		if arg.Type() != t {
			t.Unit = 0
		}
		if kept = append(kept, arg); isConst(arg) {
			break
		}
	}
	switch len(kept) {
	case 0:
		return null(t)
	case 1:
		return kept[0]
	}
	return &ir.Call{Op: ir.OpCoalesce, Args: kept, T: t}
}
