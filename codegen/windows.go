package codegen

import (
	"fmt"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/plan"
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
	for i, w := range f.Windows {
		if w.Window == ir.Forever {
			continue
		}
		body := append(f.because("at", "its window closed"), f.completeBy(fmt.Sprint("Timeout", i+1), "at", w.Completes)...)
		if w.Last {
			body.Append(f.dropOldest(false))
		} else {
			promote := append(lines("$.Promote(id, r, $)", f.runs, i+1), f.armTier(i+1, "r.Start")...)
			body.Append(expr.If(f.retire(setOfMembers(w.Members).literal(f.setType, "")), promote))
		}
		if w.Reports {
			body.Append(f.clearDisjoint())
		}
		f.emitTimer(f.tierTimer(i), i, fmt.Sprintf("closes the window of %s on runs of %s.", ir.FormatDuration(w.Window), f.label), body)
	}
}

// completeBy returns a call that finishes the queries which run r completes with no event.
func (f *family) completeBy(suffix, end string, completions plan.Completions) block {
	if len(completions) == 0 {
		return nil
	}
	body := f.strategy.complete(completions)
	name := f.helper(f.Family, lower(f.stem)+suffix, func(name string) jen.Code {
		return f.methodDecl(name, "finishes the queries that a run completes by ending.", "(k *$, id uint32, r *$, now int64) {\n$\n}", f.space.state, f.runType, body)
	})
	return append(f.tell("Judge(id)"), code("m.$(k, id, r, $)", name, end))
}

// completeAt runs then, with a call that finishes it, for each query that a thread completes.
func (f *family) completeAt(s site, completions []plan.Completion, then func(q *plan.Query, finish term) block) (body block) {
	for _, c := range completions {
		test := f.gate(s, c.Gate, nil)
		if f.Sets {
			test = expr.And(setOf(c.Query).meets(s.alive), test)
		}
		body.Append(expr.If(test, then(c.Query, f.finish(c.Query, s, nil))))
	}
	return body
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
	if g.Recases {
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
