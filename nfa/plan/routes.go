package plan

import (
	"slices"

	"github.com/cepgen/cepgen/nfa"
)

// Route takes an event to the families of one key table.
type Route struct {
	Event *Event
	Table *Table
	// Sides are the event's keys. With several, it is offered once under each that differs.
	Sides []*nfa.Side
	// Instant are the matches that need only a key that is not null.
	Instant Dispatch[*InstantMatch]

	When   Guard
	Probe  Probe
	Visits Dispatch[*Reaction]
	// Sole says that the event is looked up nowhere else, so that the route needs no function.
	Sole bool
}

// Probe is how a key is looked up.
type Probe struct {
	// Inserts holds for the events that may give a new key state.
	Inserts Guard
	// Blind says that the visit may run on a zero state in place of a missing key's, to save a branch.
	Blind bool
	// Frees says that the visit may leave the key with nothing.
	Frees bool
}

// EndRoute lets END happen in the runs that cannot use an event, before the event is offered.
type EndRoute struct {
	Route
	Family *Family
	Uses   []*Tries // the ways in which a thread could take the event, by place
	Until  Guard    // the event ends every run
}

func (p *Plan) planRoutes(e *Event) {
	tables := where(p.Tables, func(t *Table) bool { return t.Sides[e.Event] != nil })
	if e.Read = len(tables) > 0; !e.Read {
		return
	}
	e.Keyed = where(tables, func(t *Table) bool { return t.Sides[e.Event][0].Declared })
	for _, q := range p.byLevel(func(q *Query) bool { return q.Ends && slices.Contains(q.Family.Sees, e.Event) }) {
		e.Ends = append(e.Ends, q.Family.endRoute(e))
	}
	var seeing []*Family
	for _, t := range tables {
		r := t.route(e)
		r.Sole = len(tables) == 1 && !slices.ContainsFunc(t.Families, func(f *Family) bool { return f.Members[0].Ends })
		e.Routes = append(e.Routes, r)
		seeing = append(seeing, where(t.Families, func(f *Family) bool { return slices.Contains(f.Sees, e.Event) })...)
	}
	e.Delivers = p.Outbox
	if len(seeing) == 1 {
		cost := seeing[0].strategy.outline(e)
		e.Delivers = e.Delivers && cost.completes
		e.Inline = cost.short && len(seeing[0].wants(e)) <= mostGuards
	}
}

func (t *Table) route(e *Event) *Route {
	r := &Route{Event: e, Table: t, Sides: t.Sides[e.Event]}
	var instant []Branch[*InstantMatch]
	var wanted, opening []*nfa.Filter
	var woken []*Family
	for _, f := range t.Families {
		if !f.Strategy.HasRuns {
			instant = append(instant, f.instantMatches(e)...)
		} else if filters := f.wants(e); len(filters) > 0 {
			woken, wanted, opening = append(woken, f), append(wanted, filters...), append(opening, f.opensKey(e)...)
		}
	}
	if r.Instant = dispatch(instant); len(woken) == 0 {
		return r
	}
	r.When, r.Probe = e.mayPass(wanted), Probe{Inserts: e.mayPass(opening), Frees: true}
	if len(opening) == len(wanted) {
		r.Probe.Inserts = Always
	}
	var visits []Branch[*Reaction]
	for _, f := range woken {
		visits = append(visits, whenAny(e, f.wants(e), f.react(e))...)
	}
	if len(woken) == 1 {
		f, reaction := woken[0], visits[0].Do
		visits = []Branch[*Reaction]{{When: Always, Do: reaction}}
		if cost := f.strategy.outline(e); cost.short && f.memos() == 0 {
			reaction.Inline, r.Probe.Blind, r.Probe.Frees = true, cost.blind, cost.endsRuns || len(opening) > 0
		}
	}
	r.Visits = dispatch(visits)
	return r
}

func (f *Family) endRoute(e *Event) *EndRoute {
	r := &EndRoute{Route: Route{Event: e, Table: f.Table, Sides: f.Table.Sides[e.Event], When: Always, Probe: Probe{Frees: true}}, Family: f}
	for _, p := range f.Root.Places[1:] {
		r.Uses = append(r.Uses, f.tries(e, p, anyEdge))
	}
	if f.Until != nil && f.Until.Event == e.Event {
		r.Until = e.exactly(f.Until)
	}
	return r
}
