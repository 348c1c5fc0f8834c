package check

import (
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/place"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// formulaKey tells the formulas of a program apart.
type formulaKey struct {
	event *ir.Event
	name  string
	t     ir.Type
}

// aggregateOfFormula checks an aggregate whose argument is an expression over one variable.
func (s *queryScope) aggregateOfFormula(f ir.AggregateFunc, call *syntax.Call) ir.Expr {
	first, at := len(s.uses), call.Args[0].At()
	value := s.in(s).Value(call.Args[0])
	if value == nil {
		return nil
	}
	v := s.soleVariable(f, value, at)
	if v == nil {
		return nil
	}
	s.uses = append(s.uses[:first], place.Use{Var: v, Pos: at, Aggregate: true})
	if ref, ok := value.(*ir.FieldRef); ok {
		return s.aggregate(call, &ir.Aggregate{Func: f, Var: v, Field: ref.Field, Distinct: call.Distinct})
	}
	field := ir.FormulaField((&ir.Field{Formula: value}).Of(nil), at)
	key := formulaKey{v.Event, field.Name, field.Type}
	if s.formulas[key] == nil {
		s.formulas[key] = field
	}
	return s.aggregate(call, &ir.Aggregate{Func: f, Var: v, Field: s.formulas[key], Distinct: call.Distinct})
}

// soleVariable returns the variable whose events give an aggregate its values, or nil after an error.
func (s *queryScope) soleVariable(f ir.AggregateFunc, value ir.Expr, at ir.Pos) *ir.Var {
	var v, other *ir.Var
	beyond := ""
	ir.Inspect(value, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.FieldRef:
			if v == nil {
				v = e.Var
			} else if e.Var != v {
				other = e.Var
			}
		case *ir.Aggregate, *ir.VarRef:
			beyond = "another aggregate, or a variable as a whole"
		case *ir.Prev:
			beyond = "prev"
		case *ir.Bound:
			beyond = "the match's start or end"
		}
	})
	switch {
	case beyond != "":
		s.report.Errorf(at, "%s takes a value from each event alone, so it cannot read %s", f, beyond)
	case v == nil:
		s.report.Errorf(at, "%s needs a value that depends on a variable's fields, as in %s(v.f)", f, f)
	case other != nil:
		s.report.Errorf(at, "%s takes an expression over one variable, but this names %s and %s", f, v.Name, other.Name).
			Hintf("move one of them outside the parentheses")
	default:
		return v
	}
	return nil
}

// aggregate checks that a function applies to its values, and gives it its rank.
func (s *queryScope) aggregate(call *syntax.Call, a *ir.Aggregate) ir.Expr {
	if a.Distinct && a.Field.Type.Kind == ir.Go && !a.Field.Type.Go.Comparable {
		s.report.Errorf(call.Args[0].At(), "DISTINCT cannot compare values of the type %s", a.Field.Type).Hintf("name one of its fields")
		return nil
	}
	if !a.Func.Info().Accepts(a.FieldType().Kind) {
		name := a.Field.Name
		if a.Field.Formula != nil {
			name = ir.FormatExpr(a.Field.Of(a.Var), nil)
		}
		s.report.Errorf(call.Args[0].At(), "%s does not apply to %s, which has the type %s", a.Func, name, a.Field.Type)
		return nil
	}
	if !s.setRank(a, call) {
		return nil
	}
	return a
}

// setRank reports false after an error.
func (s *queryScope) setRank(a *ir.Aggregate, call *syntax.Call) bool {
	switch a.Func.Info().Rank {
	case ir.NoRank:
		return true
	case ir.MiddleRank:
		a.Rank = 0.5
		return true
	}
	written := call.Args[1]
	value := s.in(s).Value(written)
	if value == nil {
		return false
	}
	if value.Type().Kind == ir.Int {
		value = typing.AsFloat(value)
	}
	rank, ok := value.(*ir.Const)
	if !ok || rank.Null || rank.T.Kind != ir.Float || rank.Float < 0 || rank.Float > 1 {
		s.report.Errorf(written.At(), "the rank of %s must be a constant from 0%% to 100%%", a.Func).Hintf("write 95%% or 0.95")
		return false
	}
	a.Rank = rank.Float
	return true
}
