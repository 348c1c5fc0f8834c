package oracle

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// scope is what an expression can see.
type scope struct {
	ev         *Evaluator
	history    history
	hand       *Event // the event on offer, or the negated one
	after      *taken // the step tried after a gap
	past       bool   // the event at hand was judged before an edit
	start, end int64
	items      map[ir.Expr]Value // within any and all
}

func (sc scope) meets(c *ir.Cond, entered entries) bool {
	return !sc.history.hasCome(c.Awaits, entered) || sc.eval(c.Expr) == true
}

func (sc scope) evalAll(exprs []ir.Expr) []Value {
	values := make([]Value, len(exprs))
	for i, e := range exprs {
		values[i] = sc.eval(e)
	}
	return values
}

func (sc scope) eval(e ir.Expr) Value {
	switch e := e.(type) {
	case *ir.Const:
		return constant(e)
	case *ir.Param:
		return sc.parameter(e)
	case *ir.FieldRef:
		return sc.field(e)
	case *ir.VarRef:
		return sc.variable(e)
	case *ir.Aggregate:
		return sc.aggregate(e, sc.takenBy(e.Var))
	case *ir.Item:
		return sc.items[e]
	case *ir.Prev:
		return sc.prev(e)
	case *ir.Bound:
		if e.End {
			return sc.end
		}
		return sc.start
	}
	call := e.(*ir.Call)
	if call.Op == ir.OpLookup {
		return sc.lookUp(sc.eval(call.Args[0]), call.Args[1].(*ir.Lookup))
	}
	if r := ir.RecallOf(call); r != nil {
		return sc.recall(r, sc.evalAll(call.Args))
	}
	if call.Args[0].Type().List {
		return sc.onList(call)
	}
	args := sc.evalAll(call.Args)
	if v, ok := applyScalar(call, args, sc.ev.options.Location); ok {
		return v
	}
	return apply(call.Op, args, sc.ev.options.Location)
}

func constant(c *ir.Const) Value {
	switch {
	case c.Null:
		return nil
	case c.T.Kind == ir.Float:
		return c.Float
	case c.T.Kind == ir.String:
		return c.String
	case c.T.Kind == ir.Bool:
		return c.Bool
	case c.T.Kind == ir.IP:
		return c.IP
	}
	return c.Int
}

func (sc scope) takenBy(v *ir.Var) history {
	return filter(sc.history, func(t taken) bool { return t.step.Var == v })
}

// latest reads a field of the last event, and is null if there is none.
func (h history) latest(f *ir.Field) Value {
	if len(h) == 0 {
		return nil
	}
	return h[len(h)-1].event.get(f)
}

func (sc scope) field(e *ir.FieldRef) Value {
	switch {
	case e.Var == nil:
		return sc.hand.get(e.Field)
	case e.Ahead && sc.after != nil && sc.after.step.Var == e.Var:
		return sc.after.event.get(e.Field)
	}
	return sc.takenBy(e.Var).latest(e.Field)
}

func (sc scope) variable(e *ir.VarRef) Value {
	var events []Value
	for _, t := range sc.takenBy(e.Var) {
		events = append(events, t.event)
	}
	switch {
	case e.List:
		return events
	case len(events) == 0:
		return nil
	}
	return events[len(events)-1]
}

func (sc scope) prev(e *ir.Prev) Value {
	earlier := sc.history
	if e.Before != nil {
		earlier = nil
		if own := sc.takenBy(e.Before); len(own) > 0 {
			earlier = sc.history.before(own[len(own)-1].position)
		}
	}
	earlier = filter(earlier, func(t taken) bool { return t.event.Type == e.Event })
	if e.Field == nil {
		return len(earlier) > 0
	}
	return earlier.latest(e.Field)
}

func (sc scope) aggregate(e *ir.Aggregate, events history) Value {
	valueOf := func(t taken) Value {
		sc.hand = t.event
		return sc.eval(e.Field.Of(nil))
	}
	switch {
	case e.Field == nil:
		return int64(len(events))
	case e.Func == ir.First && len(events) > 0:
		return valueOf(events[0])
	case e.Func == ir.Last && len(events) > 0:
		return valueOf(events[len(events)-1])
	}
	var values, seen []Value
	for _, t := range events {
		if v := valueOf(t); v != nil && !(e.Distinct && slices.Contains(seen, compared(v))) {
			values, seen = append(values, v), append(seen, compared(v))
		}
	}
	switch {
	case e.Func == ir.Count:
		return int64(len(values))
	case e.Func == ir.List:
		return values
	case e.Func == ir.Sum && e.Field.Type.Kind == ir.Float:
		return sum[float64](values)
	case e.Func == ir.Sum:
		return sum[int64](values)
	case len(values) == 0:
		return nil
	case e.Func == ir.Stddev:
		return deviation(values)
	case e.Func == ir.Median || e.Func == ir.Percentile:
		return percentile(values, e.Rank)
	case e.Func == ir.Avg:
		return sum[float64](values) / float64(len(values))
	}
	best := values[0]
	for _, v := range values {
		if isNaN(best) || e.Func == ir.Min && less(compared(v), compared(best)) || e.Func == ir.Max && less(compared(best), compared(v)) {
			best = v
		}
	}
	return best
}

func sum[T int64 | float64](values []Value) T {
	var total T
	for _, v := range values {
		switch v := v.(type) {
		case int64:
			total += T(v)
		case float64:
			total += T(v)
		}
	}
	return total
}
