package codegen

import (
	"cmp"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// This file spells nfa/plan/waits.go and lookup.go.

func (f *family) waitlist(w *plan.Waitlist) string { return f.name(w, f.own("Waits")) }

func (f *family) declareWaitlists() {
	for _, w := range f.Waitlists {
		f.addField(f.waitlist(w), code("runtime.Waitlist"))
		f.setup.Add("$.Start(&m.core)", f.waitlist(w))
	}
}

// leaveWaitlists forgets run r as it ends.
func (f *family) leaveWaitlists() (body block) {
	for _, w := range f.Waitlists {
		body.Add("$.Remove(id)", f.waitlist(w))
	}
	return body
}

var orders = map[ir.Op]string{ir.OpGt: "runtime.Above", ir.OpGe: "runtime.AtLeast", ir.OpLt: "runtime.Below", ir.OpLe: "runtime.AtMost"}

// wayArguments are a runtime.Way and a rank, for the stored side of a comparison or for the event's.
// The offset is nil for the stored side.
func wayArguments(number int, op ir.Op, kind ir.Kind, value term, offset jen.Code) jen.Code {
	if op == ir.OpEq {
		hash := cmp.Or(map[ir.Kind]string{
			ir.Float: "uint64(runtime.FloatKey($))", ir.String: "m.core.Seed.HashString($)", ir.IP: "m.core.Seed.IP($)",
		}[kind], "runtime.WholeHash($)")
		return code("runtime.Way{Key: key, Number: $, Hash: "+hash+"}, 0", number, value.Code())
	}
	order := orders[op] + "." + map[bool]string{true: "Float"}[kind == ir.Float]
	if offset == nil {
		return code("runtime.Way{Key: key, Number: $}, "+order+"Rank($)", number, value.Code())
	}
	return code("runtime.Way{Key: key, Number: $}, "+order+"Least($, $)", number, value.Code(), offset)
}

// A way has two numbers: one for the runs that wait for any event that fits it, and one for its lookup.
func plainWay(way *plan.Way) jen.Code {
	return code("runtime.Way{Key: key, Number: $}, 0", 2*way.Number)
}
func lookupNumber(way *plan.Way) int { return 2*way.Number + 1 }

// await puts the run with the id id on a list by a lookup's stored side, unless that is null.
func (f *family) await(list string, number int, l *plan.Lookup, s site) block {
	stored := f.at(s).Value(f.withColumns(l.Stored))
	return expr.If(stored.Valid, lines("$.Await(id, $)", list, wayArguments(number, l.Op, l.Stored.Type().Kind, stored.Code, nil)))
}

// probe is the arguments by which the event on offer searches a list, and whether it can meet the lookup at all.
func (f *family) probe(number int, l *plan.Lookup, s site) (arguments jen.Code, valid term) {
	probe, offset := f.at(s).Value(f.withColumns(l.Probe)), expr.Atom("0")
	if l.Offset != nil {
		v := f.at(s).Value(f.withColumns(l.Offset))
		if offset, probe.Valid = v.Code, expr.And(probe.Valid, v.Valid); l.Subtracts {
			offset = expr.Atom("runtime.Negated[$]($)", map[bool]string{false: "int64", true: "float64"}[l.Offset.Type().Kind == ir.Float], offset)
		}
		if l.Op == ir.OpEq {
			probe.Code = expr.Atom("runtime.WholeSum($, $)", probe.Code, offset)
		}
	}
	return wayArguments(number, l.Op, l.Stored.Type().Kind, probe.Code, offset.Code()), probe.Valid
}

// awaits says what a thread at a place waits for.
func (f *family) awaits(w *plan.Waitlist, s site, p *nfa.Place) (body block) {
	list := f.waitlist(w)
	for _, a := range w.Awaits[p] {
		wait := lines("$.Await(id, $)", list, plainWay(a.Way))
		if l := a.Way.Lookup; !a.Plain {
			checked := f.isChecked(s, l.Cond)
			wait = append(expr.If(checked, f.await(list, lookupNumber(a.Way), l, s)), expr.If(expr.Not(checked), wait)...)
		}
		body.Append(expr.If(f.stillAwaits(s, a), wait))
	}
	return body
}

func (f *family) stillAwaits(s site, a plan.Await) term {
	switch gap := a.Watch.Gap; {
	case a.Try != nil && f.Strategy.StoresPlace:
		return expr.And(f.serves(s, a.Try), f.gate(s, a.Try.Enabled(), a.Try.To))
	case a.Try != nil: // in a queue, a gate opens with no visit to the run
		return f.serves(s, a.Try)
	case a.Watch.Marks && len(a.Watch.Doomed) == 0:
		return expr.Not(expr.Atom(f.slot(s.state, gap.Slot)))
	}
	return expr.True
}

// find searches a list for the runs that the event on offer may move.
func (f *family) find(e *plan.Event, search *plan.Search) (body block) {
	list := f.waitlist(search.List)
	for _, b := range search.Ways {
		var find block
		if b.Do.Plain {
			find.Add("$.Find($)", list, plainWay(b.Do))
		}
		if l := b.Do.Lookup; l != nil {
			arguments, valid := f.probe(lookupNumber(b.Do), l, atRun)
			find.Append(expr.If(valid, lines("$.Find($)", list, arguments)))
		}
		body.Append(expr.If(f.guard(e, b.When), find))
	}
	return body
}

// stretch is some of a key's runs: from the id in first up to that in end, of which newest is the last.
type stretch struct {
	first, end string
	newest     jen.Code
}

// visitFound lists the runs of a stretch that are not yet listed, searches, and visits what it finds.
func (f *family) visitFound(list string, runs stretch, await, search, visit block) block {
	return lines(`for id := runtime.Unlisted(&$, &$.Runs, $, $); id != $; id = $.At(id).Next {
			$
		}
		$
		for _, id := range $.Found($) {
			$
		}`, list, f.runs, runs.first, runs.newest, runs.end, f.runs, let("r", code("$.At(id)", f.runs), await), search, list, runs.first, let("r", code("$.At(id)", f.runs), visit))
}

// lookUpEach is walkAll for an event that only some of many runs wait for.
func (f *family) lookUpEach(e *plan.Event, search *plan.Search, visit block) block {
	list := f.waitlist(search.List)
	await := lines("$(key, id, r)", f.helper(search.List, f.own("Await"), func(name string) jen.Code {
		body := f.strategy.atPlaces(func(s site, p *nfa.Place) block { return f.awaits(search.List, s, p) })
		return f.methodDecl(name, "says what a run waits for.", "(key, id uint32, r *$) {\n$.Begin(id)\n$\n}", f.runType, list, body)
	}))
	name := f.member("LookUp" + goname.Exported(e.Event.Name))
	f.method(name, "offers an event to those of a key's many runs that wait for it.", "(key uint32, k *$, e *$, now int64) {\n$\n}",
		f.space.state, f.eventType(e.Event), f.visitFound(list, stretch{f.chain + ".Oldest", "0", code("$.Newest", f.chain)}, await, f.find(e, search),
			append(visit, expr.If(expr.Atom("$.Lists(id)", list), await)...)))
	return lines("if $.Len > runtime.FewRuns || $.Lists($.Oldest) {\n$(key, k, e, now)\n} else {\n$\n}", f.chain, list, f.chain, name, f.walkAll(visit))
}

// lookUpInStage runs few for a key with few runs, and otherwise visits those of a stage that a search finds.
func (f *queue) lookUpInStage(st *stage, e *plan.Event, w *plan.Waitlist, few, await, search, visit block) block {
	name, list := f.name(w, f.own("LookUp"+goname.Exported(e.Event.Name))), f.waitlist(w)
	f.method(name, "visits those of a stage's many runs that an event may end.", "(key uint32, k *$, e *$, now int64) {\n$\n}", f.space.state, f.eventType(e.Event),
		f.visitFound(list, stretch{st.first, st.end, f.newest(st)}, append(lines("$.Begin(id)", list), await...), search, visit))
	return lines("if $.Len > runtime.FewRuns && $ != $ {\n$(key, k, e, now)\n} else {\n$\n}", f.chain, st.first, st.end, name, few)
}

// lookUpBlocker is lookBack for one gap, where a key remembers many events. One that blocks is enough.
func (f *family) lookUpBlocker(gap *plan.Lookback, mark block) block {
	memo, s := f.memos[gap.Lookback], site{state: f.strategy.first(), hand: "negated", ahead: gap.First}
	list, negated := memo.all+".Waits", code("$.Last(memo.State)", f.kept(gap.Var.Event))
	arguments, valid := f.probe(0, gap.Lookup, s)
	blocks, _ := f.holds(s, gap.Deferred)
	return append(lines(`for id := runtime.Unlisted(&$, &$.Runs, $.Oldest, $.Newest); id != 0; id = $.At(id).Next {
			$.Begin(id)
			$
		}`, list, memo.all, memo.chain, memo.chain, memo.all, list, let("memo", code("$.At(id)", memo.all), let("negated", negated, f.await(list, 0, gap.Lookup, s)))),
		expr.If(valid, lines(`$.Search($, func(id uint32) (blocks bool) {
			memo := $.At(id)
			$
			return blocks
		})`, list, arguments, memo.all, let("negated", negated, lines("if blocks = $; blocks {\n$\n}", expr.And(expr.Atom("$.Counts(memo, now)", memo.all), blocks).Code(), mark))))...)
}
