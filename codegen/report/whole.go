package report

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/shape"
)

// Queries that keep whole events share code only if their very event types are the same. Those that
// keep fields share it across types. So where queries combine types in many ways, the report reads
// each variable's latest event field by field. That loses nothing unless the variable repeats.
const (
	mostCombinations = 16
	mostFieldsRead   = 32 // each is a slot of every run, so a wider event is kept whole
)

// chooseWhole returns the test of whether the report keeps a variable's events whole.
func chooseWhole(queries []*ir.Query) func(*ir.Query, *ir.Var) bool {
	all, repeating := map[string]bool{}, map[string]bool{}
	for _, q := range queries {
		combination := ""
		for _, v := range q.Vars {
			combination += fmt.Sprintf("%q %t ", v.Event.Name, repeats(q, v))
		}
		if all[combination] = true; slices.ContainsFunc(q.Vars, func(v *ir.Var) bool { return repeats(q, v) }) {
			repeating[combination] = true
		}
	}
	return func(q *ir.Query, v *ir.Var) bool {
		return len(all) <= mostCombinations || len(repeating) <= mostCombinations && repeats(q, v) || !fitsInSlots(v.Event)
	}
}

func repeats(q *ir.Query, v *ir.Var) bool {
	_, most := shape.EventsOf(q.Pattern, v)
	return most > 1
}

func fitsInSlots(e *ir.Event) bool {
	return len(e.Fields) <= mostFieldsRead && !slices.ContainsFunc(e.Fields, func(f *ir.Field) bool { return f.Type.List || f.Type.Kind == ir.Record })
}
