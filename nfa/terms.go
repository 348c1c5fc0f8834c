package nfa

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// negation is NOT e, with the NOT as far in as it goes. De Morgan's laws hold with nulls too.
func negation(e ir.Expr) ir.Expr {
	if call, ok := e.(*ir.Call); ok {
		switch op := call.Op.Info().Opposite; {
		case call.Op == ir.OpNot:
			return call.Args[0]
		case call.Op == ir.OpAnd || call.Op == ir.OpOr:
			dual := &ir.Call{Op: call.Op.Info().Dual, T: call.T}
			for _, arg := range call.Args {
				dual.Args = append(dual.Args, operands(dual.Op, negation(arg))...)
			}
			return dual
		case call.Op.Info().Compares && (op == ir.OpEq || op == ir.OpNe || call.Args[0].Type().Kind != ir.Float): // a NaN has no order
			return &ir.Call{Op: op, Args: call.Args, T: call.T}
		}
	}
	return &ir.Call{Op: ir.OpNot, Args: []ir.Expr{e}, T: e.Type()}
}

// operands returns those of e if it applies op, and otherwise e alone.
func operands(op ir.Op, e ir.Expr) []ir.Expr {
	if call, ok := e.(*ir.Call); ok && call.Op == op {
		return call.Args
	}
	return []ir.Expr{e}
}

// flatten moves each NOT inwards, and joins an AND or OR with those directly under it.
func flatten(e ir.Expr) ir.Expr {
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		switch call, ok := e.(*ir.Call); {
		case ok && call.Op == ir.OpNot:
			return negation(call.Args[0])
		case ok && (call.Op == ir.OpAnd || call.Op == ir.OpOr):
			flat := &ir.Call{Op: call.Op, T: call.T}
			for _, arg := range call.Args {
				flat.Args = append(flat.Args, operands(call.Op, arg)...)
			}
			return flat
		}
		return e
	})
}

// orderTerms sorts the operands of commutative operators: the event at hand first, constants last.
func orderTerms(e ir.Expr, text func(ir.Expr) string) ir.Expr {
	rank := func(e ir.Expr) string {
		if _, ok := e.(*ir.Const); ok {
			return "2" + text(e)
		}
		if onEventAlone(e) {
			return "0" + text(e)
		}
		return "1" + text(e)
	}
	return ir.Rewrite(flatten(e), func(e ir.Expr) ir.Expr {
		call, ok := e.(*ir.Call)
		if !ok {
			return e
		}
		if op := call.Op.Info().Mirrored; op != ir.NoOp && rank(call.Args[0]) > rank(call.Args[1]) {
			call.Op = op
			slices.Reverse(call.Args)
		}
		switch call.Op {
		case ir.OpAnd, ir.OpOr:
			call.Args = termsOf(slices.CompactFunc(sortedBy(rank, call.Args), func(a, b rankedTerm) bool { return a.rank == b.rank }))
			if len(call.Args) == 1 {
				return call.Args[0]
			}
		}
		if call.Op == ir.OpIn || call.Op == ir.OpInCIDR || call.Op.Info().Match != nil && len(call.Args) > 2 {
			copy(call.Args[1:], termsOf(sortedBy(rank, call.Args[1:])))
		}
		return call
	})
}

type rankedTerm struct {
	rank  string
	place int
	term  ir.Expr
}

// sortedBy is a stable sort that ranks each term once, since that prints it.
func sortedBy(rank func(ir.Expr) string, terms []ir.Expr) []rankedTerm {
	ranked := make([]rankedTerm, len(terms))
	for i, term := range terms {
		ranked[i] = rankedTerm{rank(term), i, term}
	}
	slices.SortFunc(ranked, func(a, b rankedTerm) int { return cmp.Or(strings.Compare(a.rank, b.rank), a.place-b.place) })
	return ranked
}

func termsOf(ranked []rankedTerm) []ir.Expr {
	terms := make([]ir.Expr, len(ranked))
	for i, r := range ranked {
		terms[i] = r.term
	}
	return terms
}

// onEventAlone reports whether e reads nothing that a thread holds.
func onEventAlone(e ir.Expr) bool {
	alone := true
	ir.Inspect(e, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.FieldRef:
			alone = alone && e.Var == nil
		case *ir.Call:
			// A match of END can join such a history after an event's predicates are computed, and before its steps are tried.
			r := ir.RecallOf(e)
			alone = alone && (r == nil || r.History.Var.Event.Query == nil)
		case *ir.VarRef, *ir.Aggregate, *ir.Prev, *ir.Bound, *Read:
			alone = false
		}
	})
	return alone
}
