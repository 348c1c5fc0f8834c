package codegen

import (
	"slices"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// offer takes an event to the families of this space that may want it.
func (s *space) offer(r *plan.Route) block {
	instant := s.instantMatches(r)
	body := append(s.tellArrival(r.Event.Event), expr.If(s.keyOf(r.Sides[0]).valid, instant)...)
	if len(r.Visits) == 0 {
		return body
	}
	spelled := map[*plan.Reaction]block{}
	visit, _ := dispatch(s.generator, r.Event, r.Visits, func(reaction *plan.Reaction) (term, block) {
		switch f := s.families[reaction.Family]; {
		case reaction.Inline:
			spelled[reaction] = f.react(reaction)
		case spelled[reaction] == nil:
			spelled[reaction] = f.callReaction(reaction)
		}
		return expr.True, spelled[reaction]
	})
	name := s.name(s.Table, "route"+goname.Exported(r.Event.Event.Name)+s.stem)
	return append(body, expr.If(s.guard(r.Event, r.When), s.route(name, r, visit))...)
}

// route returns code that finds an event's key, adds it if need be, and visits it as key and k.
func (s *space) route(name string, r *plan.Route, visit block) block {
	const doc = "finds an event's key for the queries that use it."
	event := s.eventType(r.Event.Event)
	valid := expr.True
	switch {
	case !s.Hashed():
		visit = let("key", code("uint32(0)"), let("k", s.stateAt(""), visit))
	case len(r.Sides) > 1:
		s.method(name, doc, "(e *$, now int64, value $) {\n$\n}", event, s.keyType, s.find(r, visit))
		return s.eachSide(name, r)
	default:
		key := s.keyOf(r.Sides[0])
		visit, valid = append(lines("value := $", key.code), s.find(r, visit)...), key.valid
	}
	if r.Sole {
		return expr.If(valid, visit)
	}
	s.method(name, doc, "(e *$, now int64) {\n$\n}", event, visit)
	return expr.If(valid, lines("$(e, now)", name))
}

// find looks up the key in the variable value, and visits it.
func (s *space) find(r *plan.Route, visit block) block {
	table, inserts := s.field, s.guard(r.Event, r.Probe.Inserts)
	switch {
	case !r.Probe.Frees:
	case r.Probe.Blind && !inserts.IsTrue():
		visit.Add("if runtime.Only($ == 0, key) != 0 {\n$.Remove(key)\n}", s.uses(), table)
	default:
		visit.Append(s.freeIfIdle("Remove"))
	}
	if !r.Probe.Blind && !inserts.IsTrue() {
		visit = expr.If(expr.Test("key != 0"), visit)
	}
	if inserts.IsFalse() {
		return declare(visit, code("$.Find(value, $(value))", table, s.hash()), "key", "k")
	}
	scratch := slices.ContainsFunc(r.Sides, func(side *nfa.Side) bool { return s.keyOf(side).scratch })
	return declare(append(s.keepKey(table, scratch), visit...), code("$.FindOrInsert(value, $(value), $)", table, s.hash(), inserts.Code()), "key", "k", "added")
}

// keepKey makes the text of a key that has just been added to a table outlive its event.
func (s *space) keepKey(table string, scratch bool) block {
	var keep block
	for i, kind := range s.Kinds {
		if long := s.part("value", i) + ".Long"; kind == ir.String {
			keep.Add("if $ != \"\" && added {\n$.Long = $\n}", long, s.part(table+".At(key).Key", i), lasting(expr.Value{Code: expr.Atom(long), Scratch: scratch}).Code())
		}
	}
	return keep
}

// eachSide routes an event once under each of its distinct keys.
func (s *space) eachSide(route string, r *plan.Route) block {
	sides := r.Sides
	var body block
	for i, side := range sides {
		key := s.keyOf(side)
		body.Add("value$, valid$ := $, $", i, i, key.code, key.valid.Code())
	}
	same := func(i, j int) term {
		if len(s.Kinds) == 1 && s.Kinds[0] == ir.String {
			return expr.And(expr.Atom("valid$", j), expr.Atom("value$.Equal(value$)", j, i))
		}
		return expr.And(expr.Atom("valid$", j), expr.Test("value$ == value$", j, i))
	}
	for i := range sides {
		first := expr.Atom("valid$", i)
		var offer block
		for j, other := range sides {
			_, test := s.sideTest(r.Event, other)
			switch {
			case j < i:
				first = expr.And(first, expr.Not(same(i, j)))
				offer.Add("$ = false", test)
			case j == i:
				offer.Add("$ = true", test)
			default:
				offer.Add("$ = $", test, same(i, j).Code())
			}
		}
		offer.Add("$(e, now, value$)", route, i)
		body.Append(expr.If(first, offer))
	}
	return lines("{\n$\n}", body)
}
