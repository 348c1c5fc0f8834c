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
	name := s.members.name(s.Table, "route"+goname.Exported(r.Event.Event.Name)+s.stem)
	return append(body, expr.If(s.guard(r.Event, r.When), s.route(name, r, visit))...)
}

// route returns code that finds an event's key, adds it if need be, and visits it as key and k.
func (s *space) route(name string, r *plan.Route, visit block) block {
	const doc = "finds an event's key for the queries that use it."
	sides, event := r.Sides, s.names.Event(r.Event.Event)
	if !s.Hashed() {
		s.method(name, "takes an event to the queries that have no key.", "(e *$, now int64) {\nkey, k := uint32(0), &m.$\n$\n$\n}", event, s.field, s.unusedKey(), visit)
		return lines("m.$(e, now)", name)
	}
	find := s.find(r, visit, slices.ContainsFunc(sides, func(side *nfa.Side) bool { return s.keyOf(side).scratch }))
	if len(sides) > 1 {
		s.method(name, doc, "(e *$, now int64, value $) {\n$\n}", event, s.keyType, find)
		return s.eachSide(name, r)
	}
	key := s.keyOf(sides[0])
	find = append(lines("value := $", key.code), find...)
	if r.Sole {
		return expr.If(key.valid, find)
	}
	s.method(name, doc, "(e *$, now int64) {\n$\n}", event, find)
	return expr.If(key.valid, lines("m.$(e, now)", name))
}

// find looks up the key in the variable value, and visits it.
func (s *space) find(r *plan.Route, visit block, scratch bool) block {
	table, inserts := "m."+s.field, s.guard(r.Event, r.Probe.Inserts)
	var body block
	if !inserts.IsFalse() {
		body.Add("if $.Full() {\n$.Grow()\n}", table, table)
	}
	body.Add(`hash := $
		bucket := $.Bucket(hash)
		key := *bucket
		entry := $.At(key)
		other := runtime.Mask(entry.Key != value)
		for entry.Next&other != 0 {
			key = entry.Next
			entry = $.At(key)
			other = runtime.Mask(entry.Key != value)
		}
		key &^= other`, s.hash("value"), table, table, table)
	var claim block
	for i, kind := range s.Kinds {
		if long := s.part("value", i) + ".Long"; kind == ir.String {
			claim.Add("if $ != \"\" && key == 0 {\n$ = $\n}", long, long, lasting(expr.Value{Code: expr.Atom(long), Scratch: scratch}).Code())
		}
	}
	claim.Add("added := $.Draft(value, hash, runtime.Mask(key == 0))\nentry.Append(bucket, added)\nkey |= added", table)
	body.Append(expr.If(inserts, claim))

	state := s.stateAt("key")
	if inserts.IsFalse() && !r.Probe.Blind {
		state = code("&entry.State")
	}
	visit = append(lines("k := $", state), visit...)
	switch {
	case !r.Probe.Frees:
	case r.Probe.Blind && !inserts.IsTrue():
		visit.Add("if runtime.Only($ == 0, key) != 0 {\n$.Remove(key)\n}", s.uses(), table)
	default:
		visit.Append(s.freeIfIdle())
	}
	if r.Probe.Blind || inserts.IsTrue() {
		return append(body, visit...)
	}
	return append(body, expr.If(expr.Test("key != 0"), visit)...)
}

// eachSide routes an event once under each of its distinct keys.
func (s *space) eachSide(route string, r *plan.Route) block {
	sides := r.Sides
	var body block
	for i, side := range sides {
		key := s.keyOf(side)
		body.Add("value$, valid$ := $, $", i, i, key.code, key.valid.Code())
	}
	same := func(i, j int) term { return expr.And(expr.Atom("valid$", j), expr.Test("value$ == value$", j, i)) }
	for i := range sides {
		first := expr.Atom("valid$", i)
		var offer block
		for j, other := range sides {
			_, test := s.testName(r.Event, other.Predicate)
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
		offer.Add("m.$(e, now, value$)", route, i)
		body.Append(expr.If(first, offer))
	}
	return lines("{\n$\n}", body)
}
