package codegen

import (
	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

func (g *generator) inbox(e *plan.Event) string {
	return g.name(e, "inbox"+goname.Exported(e.Event.Name))
}

func (g *generator) pushDecls(in *plan.Event) block {
	e := in.Event
	eventTime := code("runtime.EventTime(e.$)", goname.Field(e.Time))
	if e.Time.Type.Unit != 0 {
		eventTime = code("runtime.EventTimeIn(e.$, $)", goname.Field(e.Time), expr.Unit(e.Time.Type))
	}
	slow, direct := code("m.core.Pass(now, inRange)"), code("m.core.Skip(now)")
	if g.Unordered && !in.Ordered {
		slow = code("m.core.PassUnordered(now, inRange)")
	}
	if in.Read {
		keep := "nil"
		if hasStrings(e.Fields) {
			keep = g.copyMethod(e)
		}
		g.addField(g.inbox(in), code("runtime.Inbox"))
		g.setup.Add("runtime.StartInbox(&$, &m.core, $, m.$, $)", g.inbox(in), g.names.Kind(e), goname.Offer(e), keep)
		slow, direct = code("runtime.Receive(&$, e, now, inRange)", g.inbox(in)), code("m.core.Admit(now)\nm.$(e, now)\nm.core.Done()", goname.Offer(e))
	}
	if in.Arrives {
		slow = code("runtime.ReceiveUnordered(&$, e, now, inRange)", g.inbox(in))
	}
	return block{g.methodDecl(goname.Push(e), pushDoc, `(e *$) error {
		now, inRange := $
		if !inRange || !m.core.Direct(now) {
			return $
		}
		$
		return nil
	}`, g.names.Event(e), eventTime, slow, direct)}
}

const pushDoc = "matches one event. It keeps no pointer to e. An event that is late changes nothing, and is an error."

// clockDecls declares the methods that move time without an event, and Stats.
func (g *generator) clockDecls() block {
	return block{
		g.methodDecl("AdvanceTo", "says that time has reached t, as an event at t would. An earlier t changes nothing.", "(t time.Time) error { return m.core.AdvanceTo(t) }"),
		g.methodDecl("Flush", "matches the events that are held for lateness. Any that come later and are older are late.", "() error { return m.core.Flush() }"),
		g.methodDecl("Drain", "flushes, and then closes every window, as at the end of the input.", "() error { return m.core.Drain() }"),
		g.methodDecl("Stats", "returns the matcher's counters.", "() $ { return m.core.Stats() }", g.names.Public("Stats")),
	}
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
	if in.Stored && in.Wake == nil {
		body.Add("$.Begin()", g.lists(e))
	}
	routes := atFirstSight(in, g.countKeyless(in))
	for _, r := range in.Ends {
		routes.Append(inOrder(in, append(g.families[r.Family].endsBefore(r), deliverPending()...)))
	}
	for _, r := range in.Routes {
		if offer := g.spaces[r.Table].offer(r); r.Table.OnArrival {
			routes.Append(offer)
		} else {
			routes.Append(inOrder(in, offer))
		}
	}
	if in.Wake != nil && len(in.Wake.Visits) > 0 {
		routes.Append(g.wake(in))
	}
	for _, h := range in.Histories {
		routes.Append(inOrder(in, g.histories[h.History].record()))
	}
	if in.Ordered && in.MayArrive() {
		routes.Add("m.core.Needed = true")
	}
	if in.Delivers {
		routes.Append(deliverPending())
	}
	if body.Append(g.withTests(in, routes)); in.Inline {
		body = lines("runtime.Inline(func() {\n$\n})", body)
	}
	g.method(goname.Offer(e), "takes an event through the queries, and delivers their matches.",
		"(e *$, now int64) {\n$\n}", g.names.Event(e), body)
}
