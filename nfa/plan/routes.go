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

// isInline reports whether all of the route stands in the event's own function.
func (r *Route) isInline() bool {
	for reaction := range r.Visits.All {
		if !r.Sole || !reaction.Inline {
			return false
		}
	}
	return true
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
	for _, t := range tables {
		r := t.route(scope{Event: e})
		r.Sole = len(tables) == 1 && len(e.Ends) == 0 && len(r.Sides) == 1
		e.Routes = append(e.Routes, r)
		e.Delivers = e.Delivers || p.Outbox && slices.ContainsFunc(t.Families, func(f *Family) bool { return f.completes(e) })
	}
	e.keepTests()
	if r := e.Routes[0]; r.Sole && len(r.Visits) == 1 && r.isInline() && e.Event.Query == nil {
		e.Inline = len(r.Visits[0].Do.Family.wants(e)) <= mostGuards
	}
}

func (t *Table) route(s scope) *Route {
	e := s.Event
	r := &Route{Event: e, Table: t, Sides: t.Sides[e.Event]}
	var instant []Branch[*InstantMatch]
	var wanted, opening []*nfa.Filter
	var woken []*Family
	for _, f := range t.Families {
		if !f.Strategy.HasRuns {
			instant = append(instant, f.instantMatches(s)...)
		} else if filters := f.wants(e); len(filters) > 0 {
			woken, wanted, opening = append(woken, f), append(wanted, filters...), append(opening, f.opensKey(e)...)
		}
	}
	if r.Instant = dispatch(instant); len(woken) == 0 {
		return r
	}
	r.When, s = s.ask(e.mayPass(wanted)), s.behind(e.mayPass(wanted))
	if r.Probe = (Probe{Inserts: Always, Frees: true}); len(opening) < len(wanted) {
		r.Probe.Inserts = s.ask(e.mayPass(opening))
	}
	if f := woken[0]; len(woken) == 1 {
		cost := f.strategy.outline(e)
		inline := cost.short && f.memos() == 0
		if s.often = !inline; inline {
			r.Probe.Blind, r.Probe.Frees = cost.blind, cost.endsRuns || len(opening) > 0
		}
		r.Visits = dispatch([]Branch[*Reaction]{{Always, f.react(s, inline)}})
		return r
	}
	var visits []Branch[*Reaction]
	for _, f := range woken {
		visits = append(visits, f.visits(s)...)
	}
	r.Visits = dispatch(visits)
	return r
}

// visits returns branches of which one is taken for each event that the family may want.
func (f *Family) visits(s scope) (branches []Branch[*Reaction]) {
	filters := f.wants(s.Event)
	cases := s.commonCases(filters)
	if cases == nil || len(cases) > mostGuards {
		wanted := s.mayPass(filters)
		return []Branch[*Reaction]{{s.ask(wanted), f.react(s.behind(wanted).repeated(), false)}}
	}
	var some Guard
	for _, c := range cases {
		some.Any = append(some.Any, Tests{c})
	}
	reaction := f.react(s.behind(some).repeated(), false)
	for _, c := range some.Any {
		branches = append(branches, Branch[*Reaction]{s.ask(Guard{Any: []Tests{c}}), reaction})
	}
	return branches
}

func (f *Family) endRoute(e *Event) *EndRoute {
	r := &EndRoute{Route: Route{Event: e, Table: f.Table, Sides: f.Table.Sides[e.Event], When: Always, Probe: Probe{Frees: true}}, Family: f}
	s := scope{Event: e, often: true}
	for _, p := range f.Root.Places[1:] {
		r.Uses = append(r.Uses, f.tries(s, p, anyEdge))
	}
	if f.Until != nil && f.Until.Event == e.Event {
		r.Until = s.exactly(f.Until)
	}
	return r
}
