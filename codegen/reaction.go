package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

// callReaction is react in a method of its own.
func (f *family) callReaction(r *plan.Reaction) block {
	e := r.Event.Event
	name := f.member("On" + goname.Exported(e.Name))
	f.method(name, fmt.Sprintf("offers an event to one key's runs of %s.", f.label),
		"(key uint32, k *$, e *$, now int64) {\n$\n}", f.space.state, f.eventType(e), f.react(r))
	return lines("$(key, k, e, now)", name)
}

// react offers an event to the runs of key k.
func (f *family) react(r *plan.Reaction) block {
	e, body := r.Event, f.tellKey()
	if f.Ranks {
		body.Add("m.core.Turn++")
	}
	if f.Endless {
		body.Add("$.LastSeen = now", f.runs)
	}
	if f.EventWindow > 0 {
		body.Append(f.becauseOfEvent("its window of events was full"))
		body.Add("$++\n$", f.seen, f.walkAll(append(expr.If(expr.Not(f.pastCount(f.strategy.first(), "", f.EventWindow)), lines("break")), f.drop()...)))
	}
	if !r.Until.IsNever() {
		body.Append(expr.If(f.guard(e, r.Until), append(f.becauseOfEvent("its UNTIL event came"), f.walkAll(f.drop())...)))
	}
	for _, b := range r.Unmutes {
		body.Append(expr.If(f.guard(e, b.When), lines("$.Forget(key)", f.memos[b.Do.Quiet].all)))
	}
	if r.Advance != nil {
		body.Append(f.strategy.advance(r))
	}
	if r.Clears {
		body.Append(f.clearDisjoint())
	}
	for _, b := range r.Remembers {
		body.Append(expr.If(f.guard(e, b.When), f.remember(b.Do)))
	}
	switch r.Limit {
	case plan.OnAll:
		body.Add("if m.core.Near($.Len) {\n$.EnforceLimits(key, now)\n}", f.chain, f.runs)
	case plan.OnRuns:
		body.Add("if m.core.NearRuns($.Len) {\n$.EnforceLimits(key, now)\n}", f.chain, f.runs)
	}
	return body
}

// chronicleTest holds if no older run has taken the event, which only CHRONICLE asks.
func (f *family) chronicleTest() term {
	if f.Chronicle {
		return expr.Atom("free")
	}
	return expr.True
}

// chronicleParameter is the parameter that chronicleTest reads.
func (f *family) chronicleParameter() (declaration, argument string) {
	if f.Chronicle {
		return ", free bool", ", free"
	}
	return "", ""
}

// advanceEach offers an event to each of a key's runs in turn, and then to a new one. The statements
// in take offer it to one run, and return whether that took it.
func (f *family) advanceEach(e *plan.Event, a plan.RunAdvance, take block) block {
	advance := f.member("Take" + goname.Exported(e.Event.Name))
	free, _ := f.chronicleParameter()
	f.method(advance, "offers an event to one run, and reports whether the run took it.", "(k *$, id uint32, r *$, e *$, now int64$) bool {\n$\n}",
		f.space.state, f.runType, f.eventType(e.Event), free, take)

	_, first := f.firstEvent()
	visit, start, body := lines("$(k, id, r, e, now)", advance), lines("id, r := $(key, k, now$)", f.member("Add"), first), block{}
	mayStart := f.guard(e, a.Starts)
	if f.Chronicle {
		start.Add("$(k, id, r, e, now, free)", advance)
		visit, mayStart = lines("free = !$(k, id, r, e, now, free) && free", advance), expr.And(expr.Atom("free"), mayStart)
		if a.UntilTaken {
			visit = lines("if free = !$(k, id, r, e, now, free); !free {\nbreak\n}", advance)
		}
	} else {
		start.Append(visit)
	}
	moves := f.walkAll(visit)
	if a.Search != nil {
		moves = f.lookUpEach(e, a.Search, visit)
	}
	body.Append(expr.If(f.guard(e, a.Moves), moves), expr.If(mayStart, start))
	if f.Chronicle {
		return append(lines("free := true // no older run has taken the event"), body...)
	}
	return body
}

// pastCount tests whether a count window has closed on a thread, or will have with more events.
func (f *family) pastCount(state, more string, window int) term {
	return expr.Test("$$-$.$ >= $", f.seen, more, state, f.slotName(f.FirstSeen), window)
}

// retire ends run r for the queries in a set, and for good if it has no others. It is a call that
// reports whether the run is still alive.
func (f *family) retire(set string) term {
	name := f.helper(f.Family, f.own("Retire"), func(name string) jen.Code {
		return f.methodDecl(name, "ends a run for some of its queries, and reports whether others still want it.",
			"(k *$, id uint32, r *$, queries *$) bool {\n$\n}", f.space.state, f.runType, f.setType, f.strategy.retire())
	})
	return expr.Atom("$(k, id, r, &$)", name, set)
}

// clearDisjoint ends all of a key's runs for the DISJOINT queries that have just reported.
func (f *family) clearDisjoint() block {
	switch {
	case f.cleared == "":
		return nil
	case f.Sets:
		retire := slices.Concat(f.tell("Instead($)", jen.Lit(lostToDisjoint)), f.walkAll(block{f.retire(f.cleared).Code()}))
		return expr.If(expr.Not(isEmpty(f.cleared)), append(retire, code("$ = ${}", f.cleared, f.setType)))
	}
	return expr.If(expr.Atom(f.cleared), append(f.walkAll(f.drop()), code("$ = false", f.cleared)))
}
