package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// site says what expressions can read at one point of the generated code. Its strings are Go.
type site struct {
	state, pointer string // the thread's state, and its address
	alive          string // the set of queries that the thread serves
	hand           string // the event that unqualified fields belong to
	ahead          *ir.Var
	start, end     string
	member         *plan.Query
}

var (
	// atThread is inside a function with the parameters t and e.
	atThread = site{state: "t", pointer: "t", alive: "t.alive", hand: "e", start: "r.Start", end: "now"}
	// atRun is for a run r that holds its one thread.
	atRun = site{state: "r.State", pointer: "&r.State", alive: "r.State.alive", hand: "e", start: "r.Start", end: "now"}
)

func (g *generator) speller(leaf func(ir.Expr) expr.Value) expr.Speller {
	s := expr.Speller{Constants: g.constants, Text: "m.core.Text", Core: "m.core"}
	s.Leaf = func(e ir.Expr) expr.Value {
		switch e := e.(type) {
		case *ir.Param:
			return paramValue(e)
		case *ir.Lookup:
			return g.setValue(e.Set)
		case *ir.Call:
			return g.goCall(s, e)
		}
		return leaf(e)
	}
	return s
}

// eventSpeller spells expressions that read only the event on offer.
func (g *generator) eventSpeller() expr.Speller {
	return g.speller(func(e ir.Expr) expr.Value { return fieldOf("e", e.(*ir.FieldRef).Field) })
}

func (f *family) at(s site) expr.Speller {
	return f.speller(func(e ir.Expr) expr.Value {
		switch e := e.(type) {
		case *ir.FieldRef:
			return fieldOf(s.hand, e.Field)
		case *plan.Column:
			return keptValue(f.columnName(e), false)
		case *ir.Bound:
			if e.End {
				return expr.Value{Code: expr.Atom("runtime.Time($)", s.end)}
			}
			return expr.Value{Code: expr.Atom("runtime.Time($)", s.start)}
		}
		return f.read(s, e.(*nfa.Read))
	})
}

func (f *family) read(s site, r *nfa.Read) expr.Value {
	if ref, ok := r.Source.(*ir.FieldRef); ok && ref.Ahead && ref.Var == s.ahead {
		return fieldOf("e", ref.Field)
	}
	seen := expr.True
	if r.Seen != nil {
		seen = expr.Atom(f.slot(s.state, r.Seen))
	}
	var v expr.Value
	switch source := r.Source.(type) {
	case *ir.FieldRef:
		v = f.readField(s, r.Slot, source.Var, source.Field)
	case *ir.VarRef:
		v = f.readEvent(s, r.Slot, source)
	case *ir.Aggregate:
		v = f.readAggregate(s, r, source)
	case *ir.Prev:
		if source.Field == nil {
			return expr.Value{Code: seen}
		}
		v = f.readField(s, r.Slot, nil, source.Field)
	}
	v.Valid = expr.And(seen, v.Valid)
	return v
}

func (f *family) readField(s site, slot *nfa.Slot, v *ir.Var, field *ir.Field) expr.Value {
	var value expr.Value
	switch {
	case slot == nil:
		event, present := passingNames(s.member, v)
		value = fieldOf(event, field)
		value.Valid = expr.And(present, value.Valid)
		return value
	case slot.IsList():
		value = fieldOf(f.kept(v.Event)+".Last("+f.slot(s.state, slot)+")", field)
	default:
		value = unwrap(f.slot(s.state, slot), field.Optional && !field.Type.List)
	}
	value.Kept = true
	return value
}

func (f *family) readEvent(s site, slot *nfa.Slot, ref *ir.VarRef) expr.Value {
	e := ref.Var.Event
	switch {
	case slot == nil:
		event, present := passingNames(s.member, ref.Var)
		return expr.Value{Code: f.lastingCopy(e, event), Valid: present}
	case ref.List:
		return f.readList(s, slot, nil)
	}
	list := f.slot(s.state, slot)
	return expr.Value{Code: f.wholeKept(e, f.kept(e)+".Last("+list+")"), Valid: expr.Test("$ != 0", list)}
}

// listLength is how many of a list's latest events are the run's own.
func (f *family) listLength(s site, slot *nfa.Slot) jen.Code {
	if slot.Length != nil {
		return code("int($)", f.slot(s.state, slot.Length))
	}
	return code("$.Len($)", f.lists(slot.Var.Event), f.slot(s.state, slot))
}

func (f *family) readList(s site, slot *nfa.Slot, field *ir.Field) expr.Value {
	list, length := f.slot(s.state, slot), f.listLength(s, slot)
	if field == nil && f.mostListed > 0 {
		length = code("min($, $)", length, f.mostListed)
	}
	return expr.Value{Code: f.listed(slot.Var.Event, field, list, length)}
}

func (f *family) readAggregate(s site, r *nfa.Read, a *ir.Aggregate) expr.Value {
	switch {
	case a.Func.Info().Rank != ir.NoRank:
		return expr.Value{Code: f.ranked(a, f.slot(s.state, r.Slot), f.listLength(s, r.Slot)), Valid: expr.Test("$ > 0", f.slot(s.state, r.Running[0]))}
	case r.Running != nil:
		var kept []term
		for _, slot := range r.Running {
			kept = append(kept, expr.Atom(f.slot(s.state, slot)))
		}
		return aggregateValue(a, kept)
	case a.Distinct && r.Slot.Count != nil && a.Type().List:
		return expr.Value{Code: f.listedDistinct(s.state, r.Slot)}
	case a.Distinct && r.Slot.Count != nil:
		return expr.Value{Code: expr.Atom(f.slot(s.state, r.Slot.Count))}
	case a.Func == ir.List:
		return f.readList(s, r.Slot, a.Field)
	case a.Distinct:
		return expr.Value{Code: expr.Atom("int64($.Len($))", f.lists(a.Var.Event), f.slot(s.state, r.Slot))}
	}
	return f.readField(s, r.Slot, a.Var, a.Field)
}

// holds tests conditions that read a thread. It also returns comments that say where they are from.
func (f *family) holds(s site, conds []*nfa.Cond) (all term, comments block) {
	for _, c := range conds {
		all, comments = expr.And(all, expr.Or(expr.Not(f.isChecked(s, c)), f.at(s).Holds(f.withColumns(c.Expr)))), append(comments, origin(c.Pos, c.Source))
	}
	return all, comments
}

// isChecked tests whether all the steps that a condition waits for have come.
func (f *family) isChecked(s site, c *nfa.Cond) (checked term) {
	for _, flags := range c.Awaits {
		came := expr.False
		for _, flag := range flags {
			came = expr.Or(came, expr.Atom(f.slot(s.state, flag)))
		}
		checked = expr.And(checked, came)
	}
	return checked
}

// gate tests a thread's place. The step is the one being tried, if any.
func (f *family) gate(s site, g *nfa.Gate, step *nfa.Step) term {
	switch g.Op {
	case nfa.At:
		return expr.Equal(expr.Atom(f.slot(s.state, g.Place.Region.Slot)), expr.Constant(f.placeName(g.Place)))
	case nfa.AtLeast:
		return expr.Test("$ >= $", f.slot(s.state, g.Slot), g.N)
	case nfa.Below:
		return expr.Test("$ < $", f.slot(s.state, g.Slot), g.N)
	case nfa.Clear:
		return expr.Not(f.blocked(s, g.Gap, step))
	}
	parts := make([]term, len(g.Parts))
	for i, part := range g.Parts {
		parts[i] = f.gate(s, part, step)
	}
	switch g.Op {
	case nfa.All:
		return expr.And(parts...)
	case nfa.Some:
		return expr.Or(parts...)
	}
	return expr.Not(parts[0])
}
