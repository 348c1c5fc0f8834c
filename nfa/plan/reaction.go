package plan

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// Reaction is what an event does to one key of one family, in the order of the fields.
type Reaction struct {
	Family *Family
	Event  *Event
	// Inline says that it stands in its route, and is no function.
	Inline bool

	Until     Guard            // every run ends
	Unmutes   []Branch[*Query] // SUPPRESS UNTIL is over
	Advance   Advance
	Clears    bool // a match may have ended all the runs
	Remembers []Branch[*Lookback]
	Limit     Limit
}

// Limit is which limits on state a reaction can bring nearer.
type Limit uint8

const (
	NoLimit Limit = iota
	OnRuns        // it only adds runs
	OnAll         // it may add threads or stored events too
)

func (f *Family) react(s scope, inline bool) *Reaction {
	e := s.Event
	r := &Reaction{Family: f, Event: e, Inline: inline, Advance: f.strategy.advance(s), Clears: f.Disjoint && f.completes(e)}
	if f.Until != nil && f.Until.Event == e.Event {
		r.Until = s.exactly(f.Until)
	}
	for _, q := range f.Queries {
		if q.SuppressUntil != nil && q.SuppressUntil.Event == e.Event {
			r.Unmutes = append(r.Unmutes, on(s, q.SuppressUntil, q))
		}
	}
	for _, l := range f.lookbacksOn(e) {
		r.Remembers = append(r.Remembers, on(s, l.Filter, l))
	}
	switch {
	case (f.Strategy.Splits || f.Role != nil || len(f.Lists) > 0) && f.grows(e):
		r.Limit = OnAll
	case len(f.opensKey(e)) > 0:
		r.Limit = OnRuns
	}
	return r
}

// completes reports whether an event can give a match.
func (f *Family) completes(e *Event) bool {
	return slices.ContainsFunc(f.Steps, func(s *nfa.Step) bool { return s.Var.Event == e.Event && arrival(s.Place.Top()) != nil })
}

// grows reports whether an event can add to what a run holds.
func (f *Family) grows(e *Event) bool {
	return slices.ContainsFunc(f.Steps, func(s *nfa.Step) bool { return s.Var.Event == e.Event && (!s.Leaf || f.Strategy.Splits) }) ||
		slices.ContainsFunc(f.Gaps, func(g *nfa.Gap) bool { return g.Var.Event == e.Event && g.Slot != nil })
}

func (f *Family) lookbacksOn(e *Event) []*Lookback {
	return where(f.Lookbacks, func(l *Lookback) bool { return l.Var.Event == e.Event })
}

// everyEvent is a filter with no tests.
var everyEvent *nfa.Filter

// starts returns the filters of the events that can start a run.
func (f *Family) starts(e *Event) []*nfa.Filter { return filtersOf(edgesOn(f.Start(), e)) }

// opensKey returns the filters of the events that can give a key its first state.
func (f *Family) opensKey(e *Event) []*nfa.Filter {
	if f.Traced {
		return []*nfa.Filter{everyEvent}
	}
	filters := f.starts(e)
	for _, l := range f.lookbacksOn(e) {
		filters = append(filters, l.Filter)
	}
	return filters
}

// moves returns the filters of the events that can change a run that has started.
func (f *Family) moves(e *Event) (filters []*nfa.Filter) {
	if (f.Selection == ir.MatchStrict || f.Traced) && slices.Contains(f.Sees, e.Event) {
		return []*nfa.Filter{everyEvent}
	}
	for _, p := range f.Root.Places[1:] {
		filters = append(filters, filtersOf(edgesOn(p, e))...)
		for _, w := range watchesOn(p, e) {
			filters = append(filters, w.Gap.Filter)
		}
	}
	return filters
}

// wants returns the filters of all the events that can matter to the family.
func (f *Family) wants(e *Event) []*nfa.Filter {
	filters := append(f.opensKey(e), f.moves(e)...)
	if f.EventWindow > 0 && slices.Contains(f.Sees, e.Event) {
		filters = append(filters, everyEvent)
	}
	if f.Until != nil && f.Until.Event == e.Event {
		filters = append(filters, f.Until)
	}
	for _, m := range f.Members {
		if m.SuppressUntil != nil && m.SuppressUntil.Event == e.Event {
			filters = append(filters, m.SuppressUntil)
		}
	}
	return filters
}

// RunAdvance offers an event to each of a key's runs in turn, and then to a new one.
type RunAdvance struct {
	Moves, Starts Guard
	// Search, if set, finds the runs to offer it to, where the key has many.
	Search *Search
	// UntilTaken says that the runs after the one that takes it are left as they are.
	UntilTaken bool
}

func (f *Family) runAdvance(s scope) (a RunAdvance, happens bool) {
	moves, starts := f.moves(s.Event), f.starts(s.Event)
	guard := func(filters []*nfa.Filter) Guard {
		if f.Traced && len(filters) > 0 {
			return Always
		}
		return s.ask(s.mayPass(filters))
	}
	a = RunAdvance{Moves: guard(moves), Starts: guard(starts)}
	a.UntilTaken = f.Chronicle && !f.Traced && f.Selection == ir.MatchNext && !slices.ContainsFunc(f.Gaps, func(g *nfa.Gap) bool { return g.Var.Event == s.Input.Event })
	if list := f.waitlist(); list != nil && len(moves) > 0 {
		a.Search = list.search(s)
	}
	return a, len(moves)+len(starts) > 0
}
