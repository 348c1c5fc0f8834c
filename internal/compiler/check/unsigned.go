package check

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// checkUnsigned marks the uint64 fields whose size matters to a query. The others may hold any bits:
// they are only keys, told apart, or handed back as they came.
func checkUnsigned(q *ir.Query) {
	var keys [][]ir.Expr
	conds := func(all []*ir.Cond) {
		for _, c := range all {
			markUnsigned(c.Expr, false)
		}
	}
	for _, v := range q.KeyedVars() {
		keys = append(keys, v.Key)
	}
	for _, t := range q.Triggers() {
		keys = append(keys, t.Key)
		conds(t.Conds)
	}
	for _, h := range q.Histories {
		conds(h.Conds)
		for _, e := range h.Exprs {
			markUnsigned(e, false)
		}
	}
	for _, key := range keys {
		for i, part := range key {
			markUnsigned(part, !slices.ContainsFunc(keys, func(other []ir.Expr) bool { return !isUnsigned(other[i]) }))
		}
	}
	for _, step := range ir.Find[*ir.Step](q.Pattern) {
		conds(step.Conds)
	}
	for _, not := range ir.Find[*ir.Not](q.Pattern) {
		conds(not.Conds)
	}
	for _, c := range q.Columns {
		markUnsigned(c.Expr, false)
	}
	for _, e := range append([]ir.Expr{q.Having}, q.Exports...) {
		markUnsigned(e, false)
	}
}

func isUnsigned(e ir.Expr) bool {
	origin := ir.OriginOf(e)
	return origin != nil && origin.Form == ir.Unsigned
}

// markUnsigned is told whether e's bits are all that its surroundings need.
func markUnsigned(e ir.Expr, bitsSuffice bool) {
	switch e := e.(type) {
	case *ir.Call:
		for i, arg := range e.Args {
			markUnsigned(arg, needsOnlyBits(e, i))
		}
	case *ir.Aggregate:
		if e.Field != nil {
			markUnsigned(e.Field.Formula, false)
		}
		info := e.Func.Info()
		byPosition := info.Picks && info.Keeps == nil // it hands on a value without looking at it
		if e.Func != ir.Count && e.Field.Origin != nil && e.Field.Origin.Form == ir.Unsigned && !(bitsSuffice && byPosition) {
			e.Field.Origin.Checked = true
		}
	default:
		if isUnsigned(e) && !bitsSuffice {
			ir.OriginOf(e).Checked = true
		}
	}
}

func needsOnlyBits(call *ir.Call, arg int) bool {
	switch call.Op {
	case ir.OpIsNull:
		return true
	case ir.OpGo:
		return call.Func.Recall != nil || call.Func.Params[arg].Form == ir.Unsigned
	case ir.OpEq, ir.OpNe, ir.OpIn:
		return !slices.ContainsFunc(call.Args, func(e ir.Expr) bool {
			constant, ok := e.(*ir.Const)
			return !isUnsigned(e) && !(ok && constant.Int >= 0)
		})
	}
	return false
}
