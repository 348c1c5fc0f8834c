package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// family spells the automaton of queries that share their runs. Its strings are Go.
type family struct {
	*generator
	*nfa.Family
	space *space
	stem  string // the first query's Go name
	label string // the queries' names, for people

	stateType, runType, setType string
	slots                       *scope

	runs, chain string
	threads     string
	seen        string // the key's count of events, for a count window
	ended       string // the queries for which the run at hand has completed
	cleared     string // the DISJOINT queries that have reported for the key at hand
	lastSeen    string // the time of the latest event, for an END with no window
	stages      []*stage
	atOldest    bool // the code being spelled ends only the oldest run of a key, in its last stage
	verdicts    map[*nfa.Member]string
	memos       map[*nfa.Memo]*memo
}

func (g *generator) newFamily(f *nfa.Family) *family {
	first := slices.MinFunc(f.Members, func(a, b *nfa.Member) int { return a.Index - b.Index }).Query
	e := &family{
		generator: g, Family: f, space: g.spaces[f.Space], stem: goname.Exported(first.Name), label: first.Name,
		slots: newScope("alive"), verdicts: map[*nfa.Member]string{}, memos: map[*nfa.Memo]*memo{},
	}
	if len(f.Members) > 1 {
		e.label = fmt.Sprintf("%s and the %d that share its runs", first.Name, len(f.Members)-1)
	}
	e.stateType, e.runType, e.setType = g.global(f, e.stem+"State"), g.global(f, e.stem+"Run"), g.global(f, e.stem+"Queries")
	return e
}

// member names a method or field of the matcher that belongs to this family.
func (f *family) member(base string) string { return f.members.name(f.Family, lower(f.stem)+base) }

func (f *family) field(base string, goType jen.Code) string {
	f.fields.Add("$ $", f.member(base), goType)
	return "m." + f.member(base)
}

func (f *family) hasSets() bool { return f.SetWords() > 0 }

func (f *family) everyone() []*nfa.Member { return f.Family.Members }

func (f *family) anyMember(is func(*nfa.Member) bool) bool {
	return slices.ContainsFunc(f.everyone(), is)
}

// declareState declares what the family keeps in the matcher and in each key.
func (f *family) declareState() {
	if f.Strategy == nfa.Instant {
		return
	}
	f.declareTracer()
	f.runs = f.field("Runs", code("runtime.Runs[$]", f.runState()))
	f.setup.Add("$.Init($, m.core.Reserve)", f.runs, len(f.Tiers))
	f.chain = f.space.addChain(f.Family, lower(f.stem))
	if f.Family.EventWindow > 0 {
		f.seen = f.space.addField(f.Family, lower(f.stem)+"Seen", jen.Int64())
	}
	switch f.Strategy {
	case nfa.Threads:
		f.threads, f.ended = f.field("Threads", code("runtime.Threads[$]", f.stateType)), f.field("Ended", jen.Id(f.setType))
		f.setup.Add("$.Init(&m.core)", f.threads)
	case nfa.Queue:
		f.declareStages()
	}
	if f.anyMember(func(m *nfa.Member) bool { return m.Query.Context == ir.Disjoint }) {
		goType := jen.Bool()
		if f.hasSets() {
			goType = jen.Id(f.setType)
		}
		f.cleared = f.field("Cleared", goType)
	}
	for _, m := range f.everyone() {
		f.declareMemberState(m)
	}
	for _, gap := range f.Gaps {
		if gap.Lookback != nil {
			f.declareMemo(gap.Lookback, f.stem+"Recent"+goname.Exported(gap.Var.Name), keepsLookback(gap), gap.Var.Event)
		}
	}
}

func (f *family) runState() jen.Code {
	if f.Strategy == nfa.Threads {
		return code("runtime.Bundle")
	}
	return jen.Id(f.stateType)
}

func (f *family) emit() {
	if f.Strategy != nfa.Instant {
		f.emitTypes()
		f.emitAdd()
		f.emitDrop()
		f.emitTiers()
		f.emitLimits()
	}
	for _, m := range f.everyone() {
		if m.Like == m {
			f.emitFinish(m)
		}
	}
}

func (f *family) emitTypes() {
	var fields block
	if f.hasSets() {
		f.decls.Add("// $ has a bit for each query that shares these runs.\ntype $ [$]uint64", f.setType, f.setType, f.SetWords())
		fields.Add("alive $", f.setType)
	}
	for _, s := range f.Layout() {
		fields.Add("$ $", f.slotName(s), f.slotType(s))
	}
	f.decls.Add("$\ntype $ struct {\n$\n}", gosrc.Comment("%s is what a thread holds for %s. Strategy: %s.", f.stateType, f.label, f.Strategy), f.stateType, fields)
	f.decls.Add("type $ = runtime.Run[$]", f.runType, f.runState())
	if f.Strategy != nfa.Queue {
		f.emitPlaces(f.Root)
	}
}

// first is Go for the state of run r's first thread.
func (f *family) first() string {
	if f.Strategy == nfa.Threads {
		return f.threads + ".At(r.State.First).State"
	}
	return "r.State"
}

// add is the statements that start a run, as id and r.
func (f *family) add() block {
	body := lines(`$.Prepare()
		id, r := $.New(key, now)
		$.Enlist(id, r)
		$.Link(&$, id, r)
		m.core.Runs++`, f.runs, f.runs, f.runs, f.runs, f.chain)
	body.Append(f.space.counted("++"))
	if f.Strategy == nfa.Threads {
		body.Add("r.State.First, _ = $.Add()\nr.State.Len = 1", f.threads)
	}
	if f.hasSets() {
		body.Add("$.alive = $", f.first(), setOf(f.everyone()...).literal(f.setType, ""))
	}
	if f.FirstSeen != nil {
		body.Add("$.$ = $", f.first(), f.slotName(f.FirstSeen), f.seen)
	}
	body.Append(f.armTier(0, "now"), f.tell("Begin(id)"))
	return body
}

func (f *family) emitAdd() {
	if f.Strategy == nfa.Queue {
		return
	}
	f.method(f.member("Add"), "starts a run that has no events yet.", "(key uint32, k *$, now int64) (uint32, *$) {\n$\n$\nreturn id, r\n}",
		f.space.state, f.runType, f.add(), f.lookBack())
}

// drop ends run r.
func (f *family) drop() block {
	if f.atOldest {
		return f.dropOldest()
	}
	return lines("m.$(k, id, r)", f.member("Drop"))
}

// dropOldest is a quicker drop, for the oldest run of its key.
func (f *family) dropOldest() block {
	return f.end(lines("$.Shift(r.Next)\n$.Delist(r)\n$.Free(id, r)", f.chain, f.runs, f.runs))
}

func (f *family) emitDrop() {
	f.method(f.member("Drop"), "ends a run.", "(k *$, id uint32, r *$) {\n$\n}", f.space.state, f.runType,
		f.end(lines("$.Remove(&$, id, r)", f.runs, f.chain)))
}

// end releases all that run r holds, around the statements that remove it.
func (f *family) end(remove block) block {
	body := f.tell("End(id)")
	switch f.Strategy {
	case nfa.Threads:
		body.Add("for r.State.First != 0 {\nr.State.First = m.$(r.State.First)\n}", f.freeThread())
	case nfa.Queue:
		body.Append(f.leaveStages())
		fallthrough
	default:
		body.Append(f.releaseLists("r.State"))
	}
	return slices.Concat(body, remove, lines("m.core.Runs--"), f.space.counted("--"), f.releaseTotals())
}

// walk runs body for the runs of a key, from one id up to another. The body may end its run.
func (f *family) walk(from, to string, body block) block {
	return lines(`for id, next := $, uint32(0); id != $; id = next {
		r := $.At(id)
		next = r.Next
		$
	}`, from, to, f.runs, body)
}

func (f *family) walkAll(body block) block { return f.walk(f.chain+".Oldest", "0", body) }

// edgesOn returns the edges from a place, or from inside it, that take an event type.
func edgesOn(p *nfa.Place, e *ir.Event) []*nfa.Edge {
	return slices.DeleteFunc(p.AllEdges(), func(edge *nfa.Edge) bool { return edge.To.Var.Event != e })
}

func filtersOf(edges []*nfa.Edge) []*nfa.Filter {
	filters := make([]*nfa.Filter, len(edges))
	for i, edge := range edges {
		filters[i] = edge.To.Filter
	}
	return filters
}

// opensKey returns the filters of the events that can give a key its first state.
func (f *family) opensKey(e *ir.Event) []*nfa.Filter {
	if f.Traced {
		return []*nfa.Filter{{Event: e}}
	}
	filters := filtersOf(edgesOn(f.Start(), e))
	for _, gap := range f.Gaps {
		if gap.Lookback != nil && gap.Var.Event == e {
			filters = append(filters, gap.Filter)
		}
	}
	return filters
}

// moves returns the filters of the events that can change a run that has started.
func (f *family) moves(e *ir.Event) []*nfa.Filter {
	if (f.Selection == ir.MatchStrict || f.Traced) && slices.Contains(f.Sees, e) {
		return []*nfa.Filter{{Event: e}}
	}
	var filters []*nfa.Filter
	for _, p := range f.Root.Places[1:] {
		filters = append(filters, filtersOf(edgesOn(p, e))...)
		for _, w := range watchesOn(p, e) {
			filters = append(filters, w.Gap.Filter)
		}
	}
	return filters
}

// wants returns the filters of all the events that can matter to the family.
func (f *family) wants(e *ir.Event) []*nfa.Filter {
	filters := append(f.opensKey(e), f.moves(e)...)
	if f.Family.EventWindow > 0 && slices.Contains(f.Sees, e) {
		filters = append(filters, &nfa.Filter{Event: e})
	}
	if f.Until != nil && f.Until.Event == e {
		filters = append(filters, f.Until)
	}
	for _, m := range f.everyone() {
		if m.Lift != nil && m.Lift.Event == e {
			filters = append(filters, m.Lift)
		}
	}
	return filters
}

// callOnEvent is onEvent in a method of its own.
func (f *family) callOnEvent(e *ir.Event) block {
	name := f.member("On" + goname.Exported(e.Name))
	f.method(name, fmt.Sprintf("offers an event to one key's runs of %s.", f.label),
		"(key uint32, k *$, e *$, now int64) {\n$\n}", f.space.state, f.names.Event(e), f.onEvent(e))
	return lines("m.$(key, k, e, now)", name)
}

// onEvent offers an event to the runs of key k.
func (f *family) onEvent(e *ir.Event) block {
	body := f.tellKey()
	if len(f.verdicts) > 0 {
		body.Add("m.core.Turn++")
	}
	if f.lastSeen != "" {
		body.Add("$ = now", f.lastSeen)
	}
	if f.Family.EventWindow > 0 {
		body.Append(f.becauseOfEvent("its window of events was full"))
		body.Add("$++\n$", f.seen, f.walkAll(append(expr.If(expr.Not(f.pastCount(f.first(), "", f.Family.EventWindow)), lines("break")), f.drop()...)))
	}
	if f.Until != nil && f.Until.Event == e {
		body.Append(expr.If(f.passes(f.Until), append(f.becauseOfEvent("its UNTIL event came"), f.walkAll(f.drop())...)))
	}
	for _, m := range f.everyone() {
		if m.Lift != nil && m.Lift.Event == e {
			body.Append(expr.If(f.passes(m.Lift), f.memos[m.Quiet].forget()))
		}
	}
	if f.Strategy == nfa.Queue {
		body.Append(f.advanceQueue(e))
	} else {
		body.Append(f.advanceEach(e))
	}
	body.Append(f.clearDisjoint(), f.remember(e))
	switch {
	case f.Strategy == nfa.Threads || slices.ContainsFunc(f.Slots, (*nfa.Slot).IsList):
		body.Add("if m.core.Near($.Len) {\nm.$(key, now)\n}", f.chain, f.member("Shed"))
	case len(f.opensKey(e)) > 0:
		body.Add("if m.core.NearRuns($.Len) {\nm.$(key, now)\n}", f.chain, f.member("Shed"))
	}
	return body
}

// pastCount tests whether a count window has closed on a thread, or will have with more events.
func (f *family) pastCount(state, more string, window int) term {
	return expr.Test("$$-$.$ >= $", f.seen, more, state, f.slotName(f.FirstSeen), window)
}

// advanceEach offers an event to each of a key's runs in turn, and then to a new one.
func (f *family) advanceEach(e *ir.Event) block {
	moves, starts := f.moves(e), filtersOf(edgesOn(f.Start(), e))
	if len(moves)+len(starts) == 0 {
		return nil
	}
	advance := f.emitAdvance(e)
	// The caller has made sure that the event is one of those that the family wants.
	guard := func(filters []*nfa.Filter) term {
		if f.Traced && len(filters) > 0 || len(f.space.KeySpace.Families) == 1 && len(filters) == len(f.wants(e)) {
			return expr.True
		}
		return f.mayPass(filters)
	}
	visit, start, body := lines("m.$(k, id, r, e, now)", advance), lines("id, r := m.$(key, k, now)", f.member("Add")), block{}
	mayStart := guard(starts)
	if f.Context() == ir.Chronicle {
		body.Add("free := true // no older run has taken the event")
		start.Add("m.$(k, id, r, e, now, free)", advance)
		visit, mayStart = lines("free = !m.$(k, id, r, e, now, free) && free", advance), expr.And(expr.Atom("free"), mayStart)
	} else {
		start.Append(visit)
	}
	body.Append(expr.If(guard(moves), f.walkAll(visit)), expr.If(mayStart, start))
	return body
}

// retire ends run r for the queries in a set, and for good if it has no others. It is a call that
// reports whether the run is still alive.
func (f *family) retire(set string) term {
	name := f.helper(f.Family, lower(f.stem)+"Retire", func(name string) jen.Code {
		body := lines("runtime.Subtract(r.State.alive[:], queries[:])\nif $ {\n$\nreturn false\n}\nreturn true", isEmpty("r.State.alive").Code(), f.drop())
		if f.Strategy == nfa.Threads {
			body = lines("$ = *queries\nreturn m.$(k, id, r, false)", f.ended, f.prune())
		}
		return f.methodDecl(name, "ends a run for some of its queries, and reports whether others still want it.",
			"(k *$, id uint32, r *$, queries *$) bool {\n$\n}", f.space.state, f.runType, f.setType, body)
	})
	return expr.Atom("m.$(k, id, r, &$)", name, set)
}

// clearDisjoint ends all of a key's runs for the DISJOINT queries that have just reported.
func (f *family) clearDisjoint() block {
	switch {
	case f.cleared == "":
		return nil
	case f.hasSets():
		retire := slices.Concat(f.tell("Instead($)", jen.Lit(lostToDisjoint)), f.walkAll(block{f.retire(f.cleared).Code()}))
		return expr.If(expr.Not(isEmpty(f.cleared)), append(retire, code("$ = ${}", f.cleared, f.setType)))
	}
	return expr.If(expr.Atom(f.cleared), append(f.walkAll(f.drop()), code("$ = false", f.cleared)))
}

// instantBranches match the queries for which one event is a whole match.
func (f *family) instantBranches(e *ir.Event) []branch {
	var branches []branch
	for _, edge := range edgesOn(f.Start(), e) {
		var calls block
		for _, m := range f.In(edge.To.Owners) {
			calls = append(calls, f.finish(m, site{start: "now", end: "now"}, edge.To.Var).Code())
		}
		branches = append(branches, branch{edge.To.Filter, expr.True, calls})
	}
	return branches
}
