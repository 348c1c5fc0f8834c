package plan

import (
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// Lookup is a condition in the form Stored Op Probe + Offset, by which the runs that may meet it can be
// found without visiting the others. Stored cannot change while a run waits.
type Lookup struct {
	Cond          *nfa.Cond
	Stored, Probe ir.Expr
	Op            ir.Op   // a comparison, but not !=
	Offset        ir.Expr // or nil
	Subtracts     bool    // the offset is taken away
}

// reads is what an expression depends on.
type reads struct{ event, run, ahead, unsteady, calls bool }

func readsOf(e ir.Expr) (r reads) {
	ir.Inspect(e, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Const:
		case *ir.FieldRef:
			r.event = true
		case *nfa.Read:
			ref, _ := e.Source.(*ir.FieldRef)
			r.ahead = r.ahead || ref != nil && ref.Ahead
			r.run = r.run || ref == nil || !ref.Ahead
		case *ir.Call:
			r.calls = r.calls || e.Op == ir.OpGo // which may be safe to call only behind other conditions
		case *ir.Param, *ir.Lookup:
			r.unsteady = true
		default:
			r.unsteady, r.run = true, true
		}
	})
	return r
}

// sides says which expressions may be the stored side of a lookup, and which the event's.
type sides struct{ stored, probe func(ir.Expr) bool }

// runAndEvent are the sides of a step's condition.
var runAndEvent = sides{
	stored: func(e ir.Expr) bool { return readsOf(e) == reads{run: true} },
	probe:  func(e ir.Expr) bool { r := readsOf(e); return !r.run && !r.ahead && !r.calls },
}

// best returns a lookup for one of some conditions, an equality if there is one, or nil.
func (s sides) best(conds []*nfa.Cond) (best *Lookup) {
	for _, c := range conds {
		if l := s.lookup(c.Expr); l != nil && (best == nil || l.Op == ir.OpEq && best.Op != ir.OpEq) {
			l.Cond, best = c, l
		}
	}
	return best
}

func (s sides) lookup(e ir.Expr) *Lookup {
	call, ok := e.(*ir.Call)
	if !ok || !call.Op.Info().Compares || call.Op == ir.OpNe {
		return nil
	}
	if l := s.directed(call.Args[0], call.Op, call.Args[1]); l != nil {
		return l
	}
	return s.directed(call.Args[1], call.Op.Info().Mirrored, call.Args[0])
}

func (s sides) directed(left ir.Expr, op ir.Op, right ir.Expr) *Lookup {
	kind := left.Type().Kind
	number := kind == ir.Int || kind == ir.Float || kind == ir.Time || kind == ir.Duration
	switch difference, _ := left.(*ir.Call); {
	case !s.probe(right) || !number && (op != ir.OpEq || kind != ir.String && kind != ir.IP):
	case s.stored(left):
		return &Lookup{Stored: left, Op: op, Probe: right}
	case difference == nil || difference.Op != ir.OpSub || op == ir.OpEq && kind != ir.Int:
	case s.stored(difference.Args[0]) && s.probe(difference.Args[1]):
		return &Lookup{Stored: difference.Args[0], Op: op, Probe: difference.Args[1], Offset: right}
	case s.stored(difference.Args[1]) && s.probe(difference.Args[0]):
		return &Lookup{Stored: difference.Args[1], Op: op.Info().Mirrored, Probe: difference.Args[0], Offset: right, Subtracts: true}
	}
	return nil
}
