package oracle

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Edit makes every parameter of type bool true, and gives each query the windows, the context and the quiet
// time that it has in another program. What has been judged stays so.
func (ev *Evaluator) Edit(now *ir.Program) {
	ev.beforeEdit, ev.extents = map[*Event]bool{}, map[*ir.History]*ir.History{}
	for _, e := range ev.offered {
		ev.beforeEdit[e] = true
	}
	for _, q := range ev.queries {
		other := now.Queries[slices.IndexFunc(now.Queries, func(other *ir.Query) bool { return other.Name == q.Name })]
		own := *q.Query
		own.Window, own.Each, own.EventWindow, own.Context, own.Suppress = other.Window, other.Each, other.EventWindow, other.Context, other.Suppress
		q.Query = &own
		for i, h := range q.Histories {
			ev.extents[h] = other.Histories[i]
		}
	}
}

func (sc scope) parameter(p *ir.Param) Value {
	if sc.ev.beforeEdit != nil && !sc.past && p.Type().Kind == ir.Bool {
		return true
	}
	return constant(p.Default)
}
