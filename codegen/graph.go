package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// graph spells the strategy of nfa/plan/graph.go. Its runs are the nodes.
type graph struct {
	oneThread
	links string
}

func (f *graph) declare() { f.links = f.field("Graph", code("runtime.Graph[$]", f.stateType)) }

func (f *graph) emit() {
	f.emitAdd()
	members := lines("Places: $,\nNode: func(t *$) (int8, int) { return $, int(t.place) },\nSteer: $,\nMerge: $,",
		len(f.Root.Places), f.stateType, f.slot("t", f.Role), f.emitSteer(), f.emitMerge())
	if len(f.Lists) > 0 {
		members.Add("Release: func(t *$) {\n$\n},", f.stateType, f.releaseLists("t"))
	}
	f.setup.Add("$.Start(&m.core, &$, runtime.Paths[$]{\n$\n})", f.links, f.runs, f.stateType, members)
}

func (f *graph) end(unlink block, inLastStage bool) block {
	return append(lines("$.Forget(id)", f.links), f.oneThread.end(unlink, inLastStage)...)
}

func (f *graph) emitSteer() string {
	body := f.byPlace(atThread, f.Root, func(p *nfa.Place) (body block) {
		for _, link := range f.Links(p) {
			var move block
			again := jen.Lit(link.Back)
			if round := link.Round; round != nil {
				move.Add("again := $ >= $", f.slot("t", round.Slot), round.Min)
				again = jen.Id("again")
			}
			test := expr.And(expr.Test("place == $", f.placeName(link.To.Place)), f.gate(atThread, link.Gate, link.To))
			body.Append(expr.If(test, slices.Concat(move, f.steer(atThread, link.Try), lines("return true, $", again))))
		}
		return body
	})
	f.method(f.member("Steer"), "takes a thread to a place, if it may go there. It also reports whether that begins a spare round.",
		"(t *$, place int) (bool, bool) {\n$\nreturn false, false\n}", f.stateType, body)
	return f.member("Steer")
}

func (f *graph) emitMerge() string {
	node := site{state: "node"}
	merges := f.byPlace(node, f.Root, func(p *nfa.Place) (body block) {
		if p.Step != nil && len(p.Edges) > 0 {
			for _, s := range p.Step.Updates {
				body.Append(f.merge(s))
			}
		}
		return body
	})
	f.method(f.member("Merge"), "adds a node's event to a copy of a thread.", "(t, node *$) {\n$\n}", f.stateType, append(f.retainLists("t"), merges...))
	return f.member("Merge")
}

// merge is family.update for an event that has already filled the slots of a node.
func (f *graph) merge(s *nfa.Slot) block {
	slot, own := f.slot("t", s), f.slot("node", s)
	switch s.Kind {
	case nfa.First:
		return lines("if !$ {\n$ = $\n}", f.slot("t", f.SeenSlot(s)), slot, own)
	case nfa.Latest, nfa.Seen:
		return lines("$ = $", slot, own)
	case nfa.Running:
		return accumulators[s.Accumulator].merge(slot, s.Field, own)
	case nfa.LatestEvent:
		return lines("$.Release($)\n$.Retain($)\n$ = $", f.lists(s.Var.Event), slot, f.lists(s.Var.Event), own, slot, own)
	case nfa.Events:
		return lines("$ = $.AppendLast($, $)", slot, f.lists(s.Var.Event), slot, own)
	}
	panic("codegen: a slot of this kind cannot be merged")
}

func (f *graph) advance(r *plan.Reaction) block {
	a, e, add := r.Advance.(*plan.GraphAdvance), r.Event, lines("_, r := $(key, k, now)", f.member("Add"))
	useless := code("$.Useless(&$, now)", f.links, f.chain)
	body := lines("for id, r := $; r != nil; id, r = $ {\n$\n}", useless, useless, f.drop())
	if !a.Completes.IsNever() {
		body.Append(expr.If(f.guard(e, a.Completes), f.completePaths(e, a)))
	}
	role, several := "runtime.NodeFollows", len(a.Nodes) > 1
	if several {
		role = "role"
		body.Add("role := int8(runtime.NodeFollows)")
	}
	for i, b := range a.Nodes {
		var from []jen.Code
		for _, p := range b.Do.From {
			from = append(from, code("1<<$", f.placeName(p)))
		}
		node := slices.Concat(add, lines("r.State.place, $ = $, $", f.slot("r.State", f.Role), f.placeName(b.Do.Place), role), f.updates("r.State", b.Do.Updates))
		if i < len(a.Nodes)-1 {
			node.Add("role = runtime.NodeAccompanies")
		}
		body.Append(expr.If(expr.And(f.guard(e, b.When), expr.Atom("$.Awaits(&$, $)", f.links, f.chain, jen.Union(from...))), node))
	}
	for _, b := range a.Starts {
		start := slices.Concat(add, lines("$ = runtime.NodeStarts", f.slot("r.State", f.Role)), f.move(atRun, e, b.Do))
		body.Append(scoped(f.guard(e, b.When), start, len(a.Starts) > 1))
	}
	return body
}

// scoped is expr.If for statements that declare names, and may stand beside others that do.
func scoped(test term, body block, beside bool) block {
	if test.IsTrue() && beside {
		return lines("{\n$\n}", body)
	}
	return expr.If(test, body)
}

// completePaths finishes each thread that the event completes.
func (f *graph) completePaths(e *plan.Event, a *plan.GraphAdvance) block {
	fork := site{state: "fork", pointer: "&fork", hand: "e", start: "start", end: "now"}
	eachLast := func(then func(*plan.Try) block) block {
		return f.byPlace(atThread, f.Root, func(p *nfa.Place) (body block) {
			for _, b := range a.Lasts[p.ID] {
				test := expr.And(f.guard(e, b.When), f.gate(atThread, b.Do.Gate, b.Do.To))
				body.Append(scoped(test, then(b.Do), len(a.Lasts[p.ID]) > 1))
			}
			return body
		})
	}
	ends := eachLast(func(last *plan.Try) block {
		reached := f.gate(fork, last.Arrives.Exits[0].Now, nil)
		if reached.IsTrue() {
			return lines("ends = true")
		}
		return slices.Concat(lines("fork := t"), f.steer(fork, last), lines("ends = ends || $", reached.Code()))
	})
	finish := eachLast(func(last *plan.Try) block {
		return slices.Concat(lines("fork := t"), f.retainLists("fork"), f.move(fork, e, last), block{f.arrive(fork, last.Arrives).Code()}, f.releaseLists("fork"))
	})
	return lines(`ends := func(t $) (ends bool) {
			$
			return ends
		}
		finish := func(t $, start int64) {
			$
		}
		if !$.Complete(&$, ends, finish) {
			$
		}`, f.stateType, ends, f.stateType, finish, f.links, f.chain, f.walkAll(f.drop()))
}

func (f *graph) table(layout jen.Code) jen.Code { return single{f.oneThread}.table(layout) }
