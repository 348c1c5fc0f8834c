package codegen

import (
	"fmt"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// timer is one of the matcher's timers, and the method that it calls.
type timer struct {
	id, level int
	method    string
	lazy      bool
	window    time.Duration
	runs      string
}

// duration spells a window in nanoseconds, as people read it.
func duration(d time.Duration) jen.Code {
	units := []time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond}
	for i, name := range []string{"Hour", "Minute", "Second", "Millisecond"} {
		if d != 0 && d%units[i] == 0 {
			return code("int64($*time."+name+")", expr.Whole(int64(d/units[i])))
		}
	}
	return jen.Id(expr.Whole(int64(d)))
}

// arm sets the timer, unless it is set already, for a run that started at some time.
func (t timer) arm(start string) block {
	at := code("runtime.Deadline($, $)", start, duration(t.window))
	if t.lazy {
		at = code("runtime.SweepTime($, $, $.Len)", start, duration(t.window), t.runs)
	}
	return lines("if m.core.Idle($) {\nm.core.Arm($, $, $)\n}", t.id, t.id, t.level, at)
}

func (f *family) tierTimer(i int) timer {
	t, name := f.Tiers[i], "Close"
	if len(f.Tiers) > 1 {
		name += fmt.Sprint(i + 1)
	}
	return timer{t.Timer, t.Level, f.member(name), !t.Exact, t.Window, f.runs}
}

func (f *family) armTier(i int, start string) block {
	if f.Tiers[i].Window == ir.Forever {
		return nil
	}
	return f.tierTimer(i).arm(start)
}

// emitTimer declares a timer's method, which runs body for each run of a tier whose window has closed.
func (f *family) emitTimer(t timer, tier int, doc string, body block) {
	open := "runtime.Deadline(r.Start, $) > at"
	if t.lazy {
		open = "runtime.Deadline(r.Start, $) >= at"
	}
	f.timers = append(f.timers, t)
	f.method(t.method, doc, `(at int64) {
		for {
			id, r := $.First($)
			if r == nil {
				return
			}
			if $ {
				$
				return
			}
			$
			$
			$
		}
	}`, t.runs, tier, code(open, duration(t.window)), t.arm("r.Start"), f.space.keyOfRun(), body, f.space.freeIfIdle())
}

func (f *family) emitTiers() {
	for i, tier := range f.Tiers {
		if tier.Window == ir.Forever {
			continue
		}
		body := f.completeBy(fmt.Sprint("Timeout", i+1), "at", func(exit *nfa.Exit) *nfa.Gate {
			if !slices.Contains(tier.Members, exit.Member) {
				return nil
			}
			return exit.Clock
		})
		if body = append(f.because("at", "its window closed"), body...); i == len(f.Tiers)-1 {
			body.Append(f.dropOldest())
		} else {
			promote := append(lines("$.Promote(id, r, $)", f.runs, i+1), f.armTier(i+1, "r.Start")...)
			body.Append(expr.If(f.retire(setOf(tier.Members...).literal(f.setType, "")), promote))
		}
		if slices.ContainsFunc(tier.Members, func(m *nfa.Member) bool { return m.Timed }) {
			body.Append(f.clearDisjoint())
		}
		f.emitTimer(f.tierTimer(i), i, fmt.Sprintf("closes the window of %s on runs of %s.", ir.FormatDuration(tier.Window), f.label), body)
	}
}

// completeBy returns a call that finishes, with no event, the queries for which run r passes a gate.
func (f *family) completeBy(suffix, end string, gateOf func(*nfa.Exit) *nfa.Gate) block {
	atPlace := func(s site, p *nfa.Place) block {
		var body block
		for _, exit := range p.Exits {
			gate := gateOf(exit)
			if gate == nil || gate.Shut() {
				continue
			}
			test, finish := f.gate(s, gate, nil), block{f.finish(exit.Member, s, nil).Code()}
			if set := setOf(exit.Member); f.hasSets() {
				test = expr.And(set.meets(s.alive), test)
			}
			if f.Strategy == nfa.Threads {
				finish = expr.If(f.finish(exit.Member, s, nil), setOf(exit.Member).addTo(f.ended))
			}
			body.Append(expr.If(test, finish))
		}
		return body
	}
	var body block
	switch f.Strategy {
	case nfa.Queue:
		body = f.byStage(atPlace)
	case nfa.Single:
		body = f.byPlace(atRun, f.Root, func(p *nfa.Place) block { return atPlace(atRun, p) })
	default:
		if body = f.byPlace(atThread, f.Root, func(p *nfa.Place) block { return atPlace(atThread, p) }); len(body) > 0 {
			before, each := f.visits()
			body = append(append(before, f.eachThread(append(each, body...))...), code("$ = ${}", f.ended, f.setType))
		}
	}
	if len(body) == 0 {
		return nil
	}
	name := f.helper(f.Family, lower(f.stem)+suffix, func(name string) jen.Code {
		return f.methodDecl(name, "finishes the queries that a run completes by ending.", "(k *$, id uint32, r *$, now int64) {\n$\n}", f.space.state, f.runType, body)
	})
	return append(f.tell("Judge(id)"), code("m.$(k, id, r, $)", name, end))
}

func (g *generator) emitCloseWindows() {
	var cases, before block
	for _, t := range g.timers {
		cases.Add("case $:\nm.$(timer.At)", t.id, t.method)
	}
	if len(cases) == 0 {
		g.method("closeWindows", "has no windows to close.", "(int64) {}")
		return
	}
	if g.recases() {
		before.Add("m.core.Text.Reset()")
	}
	g.method("closeWindows", "closes the windows that end before now, in the order in which they do.", `(now int64) {
		for now > m.core.Due {
			timer := m.core.Fire()
			m.core.Turn++
			$
			switch timer.ID {
			$
			}
			$
		}
	}`, before, cases, g.deliverPending(expr.Not(expr.Atom("m.core.Together(timer)"))))
}

func (f *family) completeByEnd(end string) block {
	return f.completeBy("End", end, func(exit *nfa.Exit) *nfa.Gate { return exit.End })
}

// endsBefore returns code that lets END happen in the runs that cannot use an event.
func (f *family) endsBefore(e *ir.Event) block {
	uses, closing := f.member("Uses"+goname.Exported(e.Name)), expr.False
	s := map[bool]site{true: atThread, false: atRun}[f.Strategy == nfa.Threads]
	tries := f.byPlace(s, f.Root, func(p *nfa.Place) block {
		if p == f.Start() {
			return nil
		}
		certain := map[*nfa.Place]bool{} // after an edge that always returns, the others are dead code
		body, _ := f.tryEdges(s, p, func(edge *nfa.Edge) bool {
			if edge.To.Var.Event != e || certain[edge.From] {
				return false
			}
			test, _ := f.usable(s, edge)
			certain[edge.From] = f.unconditional(branch{filter: edge.To.Filter, test: test})
			return true
		}, func(*nfa.Edge) block { return lines("return true") })
		return body
	})
	if f.Strategy == nfa.Threads && len(tries) > 0 {
		tries = f.eachThread(append(lines("t := &thread.State"), tries...))
	}
	f.method(uses, "reports whether a run could take an event.", "(r *$, e *$) bool {\n$\nreturn false\n}", f.runType, f.names.Event(e), tries)

	if f.Until != nil && f.Until.Event == e {
		closing = f.passes(f.Until)
	}
	if f.Family.EventWindow > 0 {
		closing = expr.Or(closing, f.pastCount(f.first(), "+1", f.Family.EventWindow))
	}
	_, _, free := f.chronicleParameter()
	body, goesOn := lines("m.core.Turn++"), lines("continue")
	if !free.IsTrue() {
		body.Add("free := true")
		goesOn = lines("free = false\ncontinue")
	}
	test := expr.And(free, expr.Not(closing), expr.Atom("m.$(r, e)", uses))
	if test.IsFalse() {
		body = body[:1]
	}
	body.Append(f.walkAll(slices.Concat(expr.If(test, goesOn), f.becauseOfEvent("an event that it could not use brought END"), f.completeByEnd("now"), f.drop())), f.clearDisjoint())
	return append(f.tellOffer(e), f.space.route(f.member("EndBefore"+goname.Exported(e.Name)), e, visit{inserts: expr.False, body: body})...)
}

// drain closes every window. An END that no window bounds happens first, and again for any runs
// that the closing windows' matches start.
func (g *generator) drain() block {
	var ends block
	done := expr.True
	for _, m := range g.byLevel(func(m *nfa.Member) bool { return m.Ends && m.Query.Window == ir.Forever }) {
		f := g.families[m.Family]
		name := f.helper(f.Family, lower(f.stem)+"EndAll", func(name string) jen.Code {
			return f.methodDecl(name, "lets END happen in every run.", `() {
				m.core.Turn++
				end := runtime.Pick($ > m.core.Clock, $, m.core.Clock)
				for id, r := $.Oldest(); r != nil; id, r = $.Oldest() {
					$
					$
				}
			}`, f.lastSeen, f.lastSeen, f.runs, f.runs, f.space.keyOfRun(),
				slices.Concat(f.because("end", "the input was drained"), f.completeByEnd("end"), f.drop(), f.clearDisjoint(), f.space.freeIfIdle()))
		})
		ends.Append(lines("m.$()", name), g.deliverPending())
		done = expr.And(done, expr.Test("$.Len == 0", f.runs))
	}
	closeAll := lines("m.closeWindows(runtime.Never)")
	if len(ends) == 0 {
		return closeAll
	}
	return lines("for done := false; !done; done = $ {\n$\n$\n}", done.Code(), ends, closeAll)
}
