package nfa

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// occasions returns the event types on which the query can complete. Nil stands for the clock.
func (m *Member) occasions() []*ir.Event {
	var events []*ir.Event
	if m.Timed || m.Ends {
		events = append(events, nil)
	}
	for _, s := range m.Family.Steps {
		ends := slices.ContainsFunc(s.Place.Top().Exits, func(exit *Exit) bool { return exit.Member == m && !exit.Now.Shut() })
		if ends && !slices.Contains(events, s.Var.Event) {
			events = append(events, s.Var.Event)
		}
	}
	return events
}

// planDelivery finds the queries whose matches need not wait in the outbox: no other query's can
// come between them, none replaces another, and nothing is made of them afterwards.
func (a *Automaton) planDelivery() {
	if len(a.Program.Params)+len(a.Program.Sets) > 0 {
		return // a handler could change one while an event is half way through the runs
	}
	occasions, rivals := map[*Member][]*ir.Event{}, map[*ir.Event]int{}
	for _, m := range a.Members {
		occasions[m] = m.occasions()
		for _, e := range occasions[m] {
			rivals[e]++
		}
	}
	for _, m := range a.Members {
		q := m.Query
		m.AtOnce = !m.Ends && !q.OnArrival() && !m.SameResultAs.SharesResult && !m.Family.Traced && q.Context != ir.Recent &&
			!slices.ContainsFunc(occasions[m], func(e *ir.Event) bool { return rivals[e] > 1 }) &&
			!slices.ContainsFunc(a.Inputs, func(in *Input) bool { return in.Event.Query == q }) &&
			!slices.ContainsFunc(q.Columns, func(c *ir.Column) bool { return c.Expr.Type().List })
	}
}
