package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

func (f *family) slotName(s *nfa.Slot) string {
	if s == f.Root.Slot {
		return f.slots.name(s, "place")
	}
	words := s.Word()
	switch {
	case f.Shape != nil: // so that shapes can have one struct
		return f.slots.name(s, fmt.Sprint(cmp.Or(words, "value"), slices.Index(f.Stored, s)+1))
	case s.Var != nil:
		words = s.Var.Name + " " + words
	case s.Event != nil:
		words += " " + s.Event.Name
	case s.Kind != nfa.FirstSeen && s.Kind != nfa.Role:
		words += fmt.Sprint(s.Ordinal)
	}
	if s.Field != nil {
		words += " " + s.Field.Name
	}
	return f.slots.name(s, lower(words))
}

func (f *family) slotType(s *nfa.Slot) jen.Code {
	switch size, _ := f.Size(s); s.Content() {
	case nfa.Flag:
		return jen.Bool()
	case nfa.PlaceID:
		return code("uint$", 8*size)
	case nfa.Whole:
		return code("int$", 8*size)
	case nfa.FieldValue:
		return f.fieldType(s.Field)
	case nfa.EventList:
		return code("runtime.List")
	case nfa.Accumulated:
		return accumulators[s.Accumulator].goType(f.names, s.Field)
	}
	panic("codegen: a slot has no type")
}

func (f *family) slot(state string, s *nfa.Slot) string { return state + "." + f.slotName(s) }

// updates fills the slots of a state from the event on offer.
func (f *family) updates(state string, slots []*nfa.Slot) block {
	var body block
	for _, s := range slots {
		body.Append(f.update(state, s))
	}
	return body
}

func (f *family) update(state string, s *nfa.Slot) block {
	slot := f.slot(state, s)
	var field expr.Value
	if s.Field != nil {
		field = f.offered(s.Field)
	}
	switch s.Kind {
	case nfa.Previous, nfa.HadPrevious:
		return lines("$ = $", slot, f.slot(state, f.Origin(s)))
	case nfa.First:
		return lines("if !$ {\n$ = $\n}", f.slot(state, f.SeenSlot(s)), slot, f.lastingOffered(s.Field))
	case nfa.Latest, nfa.TypeLatest:
		return lines("$ = $", slot, f.lastingOffered(s.Field))
	case nfa.Running:
		return accumulators[s.Accumulator].add(slot, s.Field, field)
	case nfa.LatestEvent:
		return lines("$.Release($)\n$ = $", f.lists(s.Var.Event), slot, slot, f.appended(s.Var.Event, "0"))
	case nfa.Events:
		return lines("$ = $", slot, f.appended(s.Var.Event, slot))
	case nfa.Distinct:
		fresh := expr.And(field.Valid, expr.Not(f.listHas(s.Var.Event, s.Field, slot)))
		return expr.If(fresh, lines("$ = $", slot, f.appended(s.Var.Event, slot)))
	case nfa.Seen, nfa.TypeSeen:
		return lines("$ = true", slot)
	}
	panic("codegen: no step updates a slot of this kind")
}

// assign carries out what an edge does to regions, counters and flags.
func (f *family) assign(state string, set nfa.Assign) block {
	slot := f.slot(state, set.Slot)
	switch {
	case set.Place != nil:
		return lines("$ = $", slot, f.placeName(set.Place))
	case set.Slot.IsList():
		return lines("$.Release($)\n$ = 0", f.lists(set.Slot.Var.Event), slot, slot)
	case set.Slot.Content() != nfa.Flag:
		return lines("$ = $", slot, set.Value)
	}
	return lines("$ = $", slot, jen.Lit(set.Value != 0))
}

func (f *family) eachList(method, state string) block {
	var body block
	for _, s := range f.Lists {
		body.Add("$.$($)", f.lists(s.Var.Event), method, f.slot(state, s))
	}
	return body
}

func (f *family) retainLists(state string) block  { return f.eachList("Retain", state) }
func (f *family) releaseLists(state string) block { return f.eachList("Release", state) }

// fieldOf reads a field of the event that some Go names.
func fieldOf(event string, field *ir.Field) expr.Value {
	return unwrap(event+"."+goname.Field(field), field.Optional && !field.Type.List)
}

func unwrap(selector string, optional bool) expr.Value {
	if optional {
		return expr.Value{Code: expr.Atom("$.Value", selector), Valid: expr.Atom("$.Valid", selector)}
	}
	return expr.Value{Code: expr.Atom(selector)}
}

// keptValue is unwrap for a value that a thread holds.
func keptValue(selector string, optional bool) expr.Value {
	v := unwrap(selector, optional)
	v.Kept = true
	return v
}

// lasting is a string in a form that outlives the event on offer.
func lasting(v expr.Value) term {
	switch {
	case v.Scratch:
		return expr.Atom("m.core.Text.Copy($)", v.Code)
	case v.Kept:
		return v.Code
	}
	return expr.Atom("m.core.Text.Keep($)", v.Code)
}

// lastingField is a whole field, null flag and all, in a form that outlives its event.
func lastingField(event string, field *ir.Field) jen.Code {
	selector := event + "." + goname.Field(field)
	switch {
	case borrows(field.Type):
		return lastingGoField(selector, field)
	case isLent(field.Type):
		return lastingList(unwrap(selector, false), field.Type).Code()
	case field.Type.Kind != ir.String:
		return jen.Id(selector)
	case field.Optional:
		return code("m.core.Text.KeepOptional($)", selector)
	}
	return code("m.core.Text.Keep($)", selector)
}
