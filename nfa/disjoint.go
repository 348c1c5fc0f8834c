package nfa

import (
	"cmp"
	"fmt"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Two steps are disjoint if one has a condition that rules out a condition of the other. Each
// condition is read as the outcomes of one comparison for which it holds: x <= 5 is {less, equal}.
// The test is sound and not complete. Where it fails, a family only gets a slower strategy.

// disjoint reports whether no event can qualify for both steps in one thread.
func disjoint(a, b *Step) bool {
	return a.Var.Event != b.Var.Event || clash(demands(a.Filter, a.Conds), demands(b.Filter, b.Conds))
}

func demands(filter *Filter, conds []*Cond) []ir.Expr {
	var all []ir.Expr
	for _, predicate := range filter.Predicates {
		if predicate.Expr != nil {
			all = append(all, predicate.Expr)
		}
	}
	for _, c := range conds {
		if len(c.Awaits) == 0 {
			all = append(all, c.Source)
		}
	}
	return all
}

func clash(these, those []ir.Expr) bool {
	for _, a := range these {
		for _, b := range those {
			if asComparison(a).excludes(asComparison(b)) {
				return true
			}
		}
	}
	return false
}

// comparison is a condition as the outcomes of comparing two operands for which it holds.
type comparison struct {
	left, right ir.Expr
	outcomes    uint8
}

const (
	less uint8 = 1 << iota
	equal
	greater
	unordered // a NaN
)

var outcomesOf = map[ir.Op]uint8{
	ir.OpLt: less, ir.OpLe: less | equal, ir.OpEq: equal,
	ir.OpGe: greater | equal, ir.OpGt: greater, ir.OpNe: less | greater | unordered,
}

func asComparison(e ir.Expr) comparison {
	if call, ok := e.(*ir.Call); ok {
		if outcomes, ok := outcomesOf[call.Op]; ok {
			return comparison{call.Args[0], call.Args[1], outcomes}
		}
		if call.Op == ir.OpNot {
			c := asComparison(call.Args[0])
			c.outcomes ^= less | equal | greater | unordered
			return c
		}
	}
	return comparison{e, &ir.Const{T: ir.Type{Kind: ir.Bool}, Bool: true}, equal}
}

func (c comparison) excludes(other comparison) bool {
	text := func(e ir.Expr) string {
		return ir.FormatExpr(e, func(v *ir.Var) string { return fmt.Sprintf("%p", v) })
	}
	if text(c.left) != text(other.left) {
		return false
	}
	if text(c.right) == text(other.right) {
		return c.outcomes&other.outcomes == 0
	}
	x, _ := c.right.(*ir.Const)
	y, _ := other.right.(*ir.Const)
	if x == nil || y == nil || x.Null || y.Null || c.outcomes&other.outcomes&unordered != 0 {
		return false
	}
	order := cmp.Or(cmp.Compare(x.Int, y.Int), cmp.Compare(x.Float, y.Float), cmp.Compare(x.String, y.String), x.IP.Compare(y.IP))
	switch {
	case order < 0:
		return c.outcomes&greater == 0 && other.outcomes&less == 0
	case order > 0:
		return c.outcomes&less == 0 && other.outcomes&greater == 0
	}
	return x.Bool != y.Bool && c.outcomes == equal && other.outcomes == equal
}
