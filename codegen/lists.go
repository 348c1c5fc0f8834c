package codegen

import (
	"slices"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

var listKeepers = map[ir.Kind]string{
	ir.Int: "KeepInts", ir.Float: "KeepFloats", ir.String: "KeepStrings", ir.Bool: "KeepBools",
	ir.IP: "KeepIPs", ir.Time: "KeepTimes", ir.Duration: "KeepDurations",
}

// isLent reports whether a field of this type may hold a slice that its event's owner will change. Lists
// of other items come only from matches, which copy them.
func isLent(t ir.Type) bool { return t.List && listKeepers[t.Kind] != "" }

func hasLists(fields []*ir.Field) bool {
	return slices.ContainsFunc(fields, func(f *ir.Field) bool { return isLent(f.Type) })
}

// lastingList is a list in a form that outlives the event on offer. It is empty where v is null.
func lastingList(v expr.Value, t ir.Type) term {
	if !v.Valid.IsTrue() {
		v.Code = expr.Atom("runtime.Pick($, $, nil)", v.Valid, v.Code)
	}
	if t.Unit != 0 {
		t.Kind = ir.Int
	}
	if v.Kept {
		return v.Code
	}
	return expr.Atom("m.core.Text.$($)", listKeepers[t.Kind], v.Code)
}

// isGathered reports whether e is a list that is laid out for one match, and not one that a field holds.
func isGathered(e ir.Expr) bool {
	if read, ok := e.(*nfa.Read); ok {
		e = read.Source
	}
	aggregate, ok := e.(*ir.Aggregate)
	return ok && aggregate.Func == ir.List
}

// hasFreeItem reports whether e can be computed only within an any or an all.
func hasFreeItem(e ir.Expr) (free bool) {
	bound := map[ir.Expr]bool{}
	ir.Inspect(e, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Item:
			free = free || !bound[e]
		case *ir.Call:
			if e.Op.Quantifies() {
				bound[e.Args[1]] = true
			}
		}
	})
	return free
}
