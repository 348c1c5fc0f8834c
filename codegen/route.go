package codegen

import (
	"slices"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// visit is what to do at an event's key.
type visit struct {
	inserts term // the event may give a new key state
	body    block
	// blind says that body may run on the zero state in place of a missing key's, to save a branch.
	blind bool
	// keeps says that body ends no run, so that the key need not be checked for being idle.
	keeps bool
}

// offer takes an event to the families of this space that may want it.
func (s *space) offer(e *ir.Event) block {
	var instant []branch
	var wanted, opening []*nfa.Filter
	var stateful []*family
	for _, plan := range s.KeySpace.Families {
		f := s.families[plan]
		if f.Strategy == nfa.Instant {
			instant = append(instant, f.instantBranches(e)...)
		} else if filters := f.wants(e); len(filters) > 0 {
			stateful, wanted, opening = append(stateful, f), append(wanted, filters...), append(opening, f.opensKey(e)...)
		}
	}
	body := append(s.tellArrival(e), expr.If(s.keyOf(s.Sides[e][0]).valid, s.dispatch(instant))...)
	if len(stateful) == 0 {
		return body
	}
	v := visit{inserts: s.mayPass(opening)}
	if len(opening) == len(wanted) {
		v.inserts = expr.True
	}
	if f := stateful[0]; len(stateful) == 1 && f.Strategy == nfa.Queue && len(f.memos) == 0 {
		v.body, v.blind, v.keeps = f.onEvent(e), len(f.stages) > 1, !f.endsRuns(e) && len(opening) == 0
	} else {
		var calls []branch
		for _, f := range stateful {
			v.body = f.callOnEvent(e)
			calls = append(calls, s.whenAny(f.wants(e), v.body)...)
		}
		if len(stateful) > 1 {
			v.body = s.dispatch(calls)
		}
	}
	return append(body, expr.If(s.mayPass(wanted), s.route(s.members.name(s.KeySpace, "route"+goname.Exported(e.Name)+s.stem), e, v))...)
}

// endsRuns reports whether an event can end a run of a queue.
func (f *family) endsRuns(e *ir.Event) bool {
	return f.Family.EventWindow > 0 || f.Until != nil || slices.ContainsFunc(f.Slots, (*nfa.Slot).IsList) ||
		f.completes(e) || slices.ContainsFunc(f.Root.Places, func(p *nfa.Place) bool { return len(watchesOn(p, e)) > 0 })
}

// completes reports whether an event can give a match of a queue.
func (f *family) completes(e *ir.Event) bool {
	return slices.ContainsFunc(f.Root.Places, func(p *nfa.Place) bool {
		return p.Step != nil && p.Step.Var.Event == e && slices.ContainsFunc(p.Exits, func(exit *nfa.Exit) bool { return !exit.Now.Shut() })
	})
}

// route returns code that finds an event's key, adds it if need be, and visits it as key and k.
func (s *space) route(name string, e *ir.Event, v visit) block {
	const doc = "finds an event's key for the queries that use it."
	sides, event := s.Sides[e], s.names.Event(e)
	if !s.hasTable() {
		s.method(name, "takes an event to the queries that have no key.", "(e *$, now int64) {\nkey, k := uint32(0), &m.$\n$\n$\n}", event, s.field, s.unusedKey(), v.body)
		return lines("m.$(e, now)", name)
	}
	find := s.find(v, slices.ContainsFunc(sides, func(side *nfa.Side) bool { return s.keyOf(side).scratch }))
	if len(sides) > 1 {
		s.method(name, doc, "(e *$, now int64, value $) {\n$\n}", event, s.keyType, find)
		return s.eachSide(name, e)
	}
	key := s.keyOf(sides[0])
	find = append(lines("value := $", key.code), find...)
	if s.isOnlyReader(e) {
		return expr.If(key.valid, find)
	}
	s.method(name, doc, "(e *$, now int64) {\n$\n}", event, find)
	return expr.If(key.valid, lines("m.$(e, now)", name))
}

// isOnlyReader reports whether an event is looked up just once, so that no method is needed for it.
func (s *space) isOnlyReader(e *ir.Event) bool {
	return !slices.ContainsFunc(s.Spaces, func(other *nfa.KeySpace) bool { return other != s.KeySpace && other.Sides[e] != nil }) &&
		!slices.ContainsFunc(s.KeySpace.Families, func(f *nfa.Family) bool { return f.Members[0].Ends })
}

// find looks up the key in the variable value, and visits it.
func (s *space) find(v visit, scratch bool) block {
	table := "m." + s.field
	var body block
	if !v.inserts.IsFalse() {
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
	body.Append(expr.If(v.inserts, claim))

	state := s.stateAt("key")
	if v.inserts.IsFalse() && !v.blind {
		state = code("&entry.State")
	}
	visit := append(lines("k := $", state), v.body...)
	switch {
	case v.keeps:
	case v.blind && !v.inserts.IsTrue():
		visit.Add("if runtime.Only($ == 0, key) != 0 {\n$.Remove(key)\n}", s.uses(), table)
	default:
		visit.Append(s.freeIfIdle())
	}
	if v.blind || v.inserts.IsTrue() {
		return append(body, visit...)
	}
	return append(body, expr.If(expr.Test("key != 0"), visit)...)
}

// eachSide routes an event once under each of its distinct keys.
func (s *space) eachSide(route string, e *ir.Event) block {
	sides := s.Sides[e]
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
			_, fact := s.factName(e, other.Fact)
			switch {
			case j < i:
				first = expr.And(first, expr.Not(same(i, j)))
				offer.Add("$ = false", fact)
			case j == i:
				offer.Add("$ = true", fact)
			default:
				offer.Add("$ = $", fact, same(i, j).Code())
			}
		}
		offer.Add("m.$(e, now, value$)", route, i)
		body.Append(expr.If(first, offer))
	}
	return lines("{\n$\n}", body)
}
