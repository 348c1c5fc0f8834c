package oracle

import (
	"cmp"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// recall evaluates an aggregate over a history, from all the events that have ever been offered.
func (sc scope) recall(r *ir.Recall, args []Value) Value {
	h, at, key := r.History, args[0], nameOfKey(args[1:])
	if key == nil {
		return nil
	}
	earlier := sc.ev.offered
	if i := slices.Index(earlier, sc.hand); i >= 0 { // a negated event is judged long after it came
		earlier = earlier[:i]
	}
	sc.ev.spend(len(earlier) / 16)
	var kept history
	extent := cmp.Or(sc.ev.extents[h], h)
	kind := &ir.Event{Fields: h.Values}
	for _, e := range earlier {
		own := scope{ev: sc.ev, hand: e}
		if e.Type != h.Var.Event || extent.Events == 0 && e.Time() < at.(int64)-int64(extent.Age) {
			continue
		}
		if name := nameOfKey(own.evalAll(h.Var.Key)); name != nil && *name == *key && all(h.Conds, func(c *ir.Cond) bool { return own.eval(c.Expr) == true }) {
			kept = append(kept, taken{event: &Event{Type: kind, Values: own.evalAll(h.Exprs)}})
		}
	}
	if extent.Events > 0 {
		kept = kept[max(len(kept)-extent.Events, 0):]
	}
	return sc.aggregate(r.Aggregate, kept)
}
