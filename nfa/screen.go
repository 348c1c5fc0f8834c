package nfa

// To compute a percentile takes a pass over a run's events, but counting all but settles how it compares with a
// constant. The percentile of rank p among n values can be above a bound only if fewer than p(n-1) + 1 of them
// are not. Give each value that is above a weight of -p, and each other 1 - p: the weights must then add up to
// less than 1 - p. Scaled to whole numbers, that is a bound on a sum, which costs a run one word and which a
// queue can look up. It lets through only the runs that pass, and those whose percentile straddles the bound.

import (
	"math"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// rankScale is the weight of 1. Snapshots hold sums of weights, so it can never change.
const rankScale = 1 << 20

// screens returns bounds on sums that follow from the terms of a query's HAVING.
func (f *Family) screens(q *ir.Query, having ir.Expr) (all []ir.Expr) {
	call, _ := having.(*ir.Call)
	switch {
	case call == nil:
	case call.Op == ir.OpAnd:
		for _, term := range call.Args {
			all = append(all, f.screens(q, term)...)
		}
	case call.Op.Info().Compares && call.Op != ir.OpEq && call.Op != ir.OpNe:
		for side, op := range []ir.Op{call.Op, call.Op.Info().Mirrored} {
			a, _ := call.Args[side].(*ir.Aggregate)
			bound, _ := call.Args[1-side].(*ir.Const)
			if a != nil && a.Func.Info().Rank != ir.NoRank && ir.Repeats(q.Pattern, a.Var) && bound != nil && !bound.Null {
				all = append(all, f.screen(a, op, bound))
			}
		}
	}
	return all
}

func (f *Family) screen(a *ir.Aggregate, op ir.Op, bound *ir.Const) ir.Expr {
	whole := ir.Type{Kind: ir.Int}
	number := func(n float64) ir.Expr { return &ir.Const{T: whole, Int: int64(n)} }
	compare := func(op ir.Op, x, y ir.Expr) ir.Expr {
		return &ir.Call{Op: op, Args: []ir.Expr{x, y}, T: ir.Type{Kind: ir.Bool}}
	}
	mayFail := math.Ceil(a.Rank * rankScale) // rounded so as to let more through
	if op == ir.OpLt || op == ir.OpLe {
		mayFail = rankScale - math.Floor(a.Rank*rankScale)
	}
	value := a.Field.Of(nil)
	if value.Type().Kind != ir.Float {
		value = &ir.Call{Op: ir.OpConvert, Args: []ir.Expr{value}, T: bound.T}
	}
	weight := &ir.Call{Op: ir.OpCase, T: whole, Args: []ir.Expr{
		compare(op, value, bound), number(-mayFail),
		compare(op.Info().Opposite, value, bound), number(rankScale - mayFail),
		number(0), // for null and NaN
	}}
	field := ir.FormulaField(weight, a.Field.Pos)
	// Queries that share the code of their results must share its slots too.
	if i := slices.IndexFunc(f.Slots, func(s *Slot) bool {
		return s.Kind == Running && s.Field != nil && s.Field.Name == field.Name && s.Var.Event == a.Var.Event
	}); i >= 0 {
		field = f.Slots[i].Field
	}
	sum := &ir.Aggregate{Func: ir.Sum, Var: a.Var, Field: field}
	return compare(ir.OpLt, sum, number(rankScale-mayFail))
}
