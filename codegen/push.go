package codegen

import (
	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

func (g *generator) heldPool(e *ir.Event) string {
	return g.members.name(e, "held"+goname.Exported(e.Name))
}

func (g *generator) pushDecls(in *plan.Event) block {
	e := in.Event
	eventTime := code("runtime.EventTime(e.$)", goname.Field(e.Time))
	usualTime := eventTime
	if e.Time.Type.Unit != 0 {
		usualTime = code("runtime.UsualTimeIn(e.$, $)", goname.Field(e.Time), expr.Unit(e.Time.Type))
		eventTime = code("runtime.EventTimeIn(e.$, $)", goname.Field(e.Time), expr.Unit(e.Time.Type))
	}
	slow := g.members.name(e, "admit"+goname.Exported(e.Name))
	var offer, hold block
	if in.Read {
		g.fields.Add("$ runtime.Pool[$]", g.heldPool(e), g.names.Event(e))
		g.setup.Add("m.$.Reserve(m.core.ReserveHeld())", g.heldPool(e))
		if offer = g.inlined[in]; offer == nil {
			offer.Add("m.$(e, now)", goname.Offer(e))
		}
		hold.Add(`if m.core.Reorders() {
			id, held := m.$.Get()
			*held = $
			m.core.Hold(runtime.Waiting{At: now, Kind: $, ID: id})
			m.release()
		} else {
			m.closeWindows(now)
			m.$(e, now)
		}`, g.heldPool(e), g.lastingCopy(e, "e").Code(), in.Kind, goname.Offer(e))
	} else {
		hold.Add("m.release()")
	}
	return block{
		g.methodDecl(goname.Push(e), "matches one event. It keeps no pointer to e. An event that is late changes nothing, and is an error.", `(e *$) error {
			now, usual := $
			if !usual || !m.core.Direct(now) {
				return m.$(e)
			}
			m.core.Admit(now)
			$
			m.core.Done()
			return nil
		}`, g.names.Event(e), usualTime, slow, offer),
		g.methodDecl(slow, "refuses an event, holds it until no earlier one can come, or closes windows before it.", `(e *$) error {
			now, inRange := $
			if err := m.core.Accept(now, inRange); err != nil {
				return err
			}
			$
			m.core.Leave()
			return nil
		}`, g.names.Event(e), eventTime, hold),
	}
}

// clockDecls declares the methods that move time without an event, and Stats.
func (g *generator) clockDecls() block {
	call := func(name, doc, parameters string, body block) block {
		return block{g.methodDecl(name, doc, `($) error {
			if err := m.core.Enter(); err != nil {
				return err
			}
			$
			m.core.Leave()
			return nil
		}`, code(parameters), body)}
	}
	var decls block
	decls = append(decls, g.methodDecl("AdvanceTo", "says that time has reached t, as an event at t would. An earlier t changes nothing.", `(t time.Time) error {
		now, inRange := runtime.EventTime(t)
		if !inRange {
			return runtime.ErrTimeRange
		}
		if err := m.core.Enter(); err != nil {
			return err
		}
		m.core.Advance(now)
		m.release()
		m.core.Leave()
		return nil
	}`))
	flush := lines("m.core.CatchUp()\nm.release()")
	decls.Append(call("Flush", "matches the events that are held for lateness. Any that come later and are older are late.", "", flush))
	decls.Append(call("Drain", "flushes, and then closes every window, as at the end of the input.", "", append(flush, g.drain()...)))
	return append(decls, g.statsDecl()[0], g.releaseDecl()[0])
}

func (g *generator) statsDecl() block {
	var sweeps, counts block
	for _, t := range g.timers {
		if t.lazy {
			sweeps.Add("m.$(m.core.Clock)", t.method)
		}
	}
	if len(sweeps) > 0 {
		sweeps = lines("if m.core.Enter() == nil {\n$\nm.core.Leave()\n}", sweeps)
	}
	for _, s := range g.Tables {
		if s := g.spaces[s]; s.Hashed() {
			counts.Add("stats.Keys += m.$.Len()", s.field)
		}
	}
	for _, f := range g.Families {
		if f.Waits {
			counts.Add("stats.Waiting += $.Len", g.families[f].runs)
		}
	}
	return block{g.methodDecl("Stats", "returns the matcher's counters.", `() $ {
		$
		stats := m.core.Stats()
		$
		return stats
	}`, g.names.Public("Stats"), sweeps, counts)}
}

func (g *generator) releaseDecl() block {
	var cases block
	for kind, e := range g.Program.Events {
		if e.Query == nil && g.Event(e).Read {
			cases.Add("case $:\nm.$(m.$.At(held.ID), held.At)\nm.$.Put(held.ID)", kind, goname.Offer(e), g.heldPool(e), g.heldPool(e))
		}
	}
	return block{g.methodDecl("release", "matches the held events that the clock has reached, and closes windows up to it.", `() {
		for m.core.Ready() {
			held := m.core.Release()
			m.closeWindows(held.At)
			switch held.Kind {
			$
			}
		}
		m.closeWindows(m.core.Clock)
	}`, cases)}
}

// emitOffer declares the method that takes one event through every query.
func (g *generator) emitOffer(in *plan.Event) {
	e := in.Event
	if !in.Read {
		if e.Query != nil {
			g.method(goname.Offer(e), "has no query to serve.", "(*$, int64) {}", g.names.Event(e))
		}
		return
	}
	var body block
	if g.Recases {
		body.Add("m.core.Text.Reset()")
	}
	if in.Stored {
		body.Add("$.Begin()", g.trail(e))
	}
	body.Append(g.computeTests(in), g.countKeyless(in))
	for _, r := range in.Ends {
		body.Append(g.families[r.Family].endsBefore(r), g.deliverPending())
	}
	for _, r := range in.Routes {
		body.Append(g.spaces[r.Table].offer(r))
	}
	if in.Delivers {
		body.Append(g.deliverPending())
	}
	if in.Inline {
		g.inlined[in] = body
	}
	g.method(goname.Offer(e), "takes an event through the queries, and delivers their matches.",
		"(e *$, now int64) {\n$\n}", g.names.Event(e), body)
}
