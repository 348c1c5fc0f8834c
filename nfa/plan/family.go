package plan

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// Family is an automaton, with all that it stores.
type Family struct {
	*nfa.Family
	Table   *Table
	Queries []*Query // as Members

	Stored []*nfa.Slot // what a thread holds, in the order of memory
	Lists  []*nfa.Slot // the slots that refer to stored events
	// Saved are the slots that go into a snapshot: all but a thread's place and a queue's bookkeeping.
	Saved []*nfa.Slot
	// Sets says that each thread has a bit for each query that it is still alive for.
	Sets      bool
	Lookbacks []*Lookback

	// Chronicle says that an event which one run takes is kept from the younger ones.
	Chronicle bool
	// Disjoint says that a match may end all the runs of its key.
	Disjoint bool
	// Ranks says that some query's matches depend on which runs complete together.
	Ranks bool
	// Waits says that draining could complete its runs.
	Waits bool
	// Endless says that it has an END which no window brings.
	Endless bool

	Waitlists []*Waitlist
	// SkipsPast says that each key remembers how far Judging.Past held.
	SkipsPast bool
	// Cliffs say why some event must visit every run of its key, however many there are.
	Cliffs []string

	Windows []*Window
	// AtEnd is what END completes.
	AtEnd Completions

	// In a large rule set, it is a row of a shape. Only the model has the rest.
	Shape   *Shape
	Row     int
	Entries []*Entry // for each of its event types
	// Watches says that some events are due only while it has runs.
	Watches bool

	own      differences
	strategy strategy
}

// Lookback is a leading NOT, for which each key remembers what came before its runs.
type Lookback struct {
	*nfa.Gap
	// Events says that the events are remembered, and not only the time of the latest.
	Events bool
	// Lookup, if set, finds those that may block a run whose First event is on offer. Obstacle, if set,
	// says that all are gone through.
	Lookup   *Lookup
	First    *ir.Var
	Obstacle string
}

// Window is what happens as one of a family's windows closes on a run.
type Window struct {
	*nfa.Tier
	Completes Completions
	// Last says that the run then ends. Otherwise it goes on for the queries with longer windows.
	Last bool
	// Reports says that a match may come of it.
	Reports bool
}

// strategy is the part of a plan that depends on how runs are stored.
type strategy interface {
	// advance says what an event does to the runs of its key.
	advance(scope) Advance
	outline(*Event) outline
}

// Advance is a *QueueAdvance, a *SingleAdvance, a *GraphAdvance or a *ThreadsAdvance. It is nil if nothing happens.
type Advance interface{ describe() []string }

// outline is what a route may assume about an advance.
type outline struct {
	short    bool // it is a few statements, and need not be a function
	blind    bool // it does no harm to a zero state, and that is cheaper than a branch
	endsRuns bool
}

// general is the outline that assumes nothing.
var general = outline{endsRuns: true}

var strategies = map[*nfa.Strategy]func(*Family) strategy{
	nfa.Instant: func(*Family) strategy { return instant{} },
	nfa.Queue:   func(f *Family) strategy { return queue{f} },
	nfa.Single:  func(f *Family) strategy { return single{f} },
	nfa.Graph:   func(f *Family) strategy { return graph{f} },
	nfa.Threads: func(f *Family) strategy { return threads{f} },
}

func (p *Plan) addFamily(automaton *nfa.Family) {
	f := &Family{
		Family: automaton, Table: p.Tables[automaton.Space.Number-1], Stored: automaton.Layout(),
		Lists: where(automaton.Slots, (*nfa.Slot).IsList), Sets: automaton.SetWords() > 0, Chronicle: automaton.Context() == ir.Chronicle,
	}
	f.strategy = strategies[f.Strategy](f)
	f.Saved = where(f.Stored, func(s *nfa.Slot) bool {
		return s != f.Root.Slot && s.Kind != nfa.Unfolded && s.Kind != nfa.Suffix && s.Kind != nfa.Values
	})
	for _, m := range f.Members {
		q := p.Queries[m.Index]
		q.Family, f.Queries = f, append(f.Queries, q)
		f.Disjoint = f.Disjoint || q.Context == ir.Disjoint
		f.Ranks = f.Ranks || q.Ranked != NotRanked
		f.Waits = f.Waits || m.Timed || m.Ends
		f.Endless = f.Endless || m.Ends && m.Query.Window == ir.Forever
	}
	for _, gap := range f.Gaps {
		if gap.Lookback != nil {
			f.Lookbacks = append(f.Lookbacks, &Lookback{Gap: gap, Events: len(gap.Conds)+len(gap.Deferred) > 0})
			f.findLookup(f.Lookbacks[len(f.Lookbacks)-1])
		}
	}
	f.planWindows()
	if f.Strategy.HasRuns {
		f.Table.Chains += 1 + f.memos()
	}
	p.Families, f.Table.Families = append(p.Families, f), append(f.Table.Families, f)
}

// memos counts the things that the family's keys remember apart from their runs.
func (f *Family) memos() int {
	return len(f.Lookbacks) + len(where(f.Members, func(m *nfa.Member) bool { return m.Quiet != nil }))
}

func (f *Family) planWindows() {
	for i, tier := range f.Tiers {
		f.Windows = append(f.Windows, &Window{
			Tier: tier, Last: i == len(f.Tiers)-1, Reports: slices.ContainsFunc(tier.Members, func(m *nfa.Member) bool { return m.Timed }),
			Completes: f.completions(func(exit *nfa.Exit) *nfa.Gate {
				if exit.Clock.Shut() || !slices.Contains(tier.Members, exit.Member) {
					return nil
				}
				return exit.Clock
			}),
		})
	}
	f.AtEnd = f.completions(func(exit *nfa.Exit) *nfa.Gate { return exit.End })
}

// Completions gives, for each place, the queries that a thread there completes with no event.
type Completions map[*nfa.Place][]Completion

// Completion is a query that a thread completes if it passes a gate.
type Completion struct {
	Query *Query
	Gate  *nfa.Gate
}

func (f *Family) completions(gateOf func(*nfa.Exit) *nfa.Gate) Completions {
	all := Completions{}
	for _, p := range f.Root.Places {
		for _, exit := range p.Exits {
			if gate := gateOf(exit); gate != nil && !gate.Shut() {
				all[p] = append(all[p], Completion{f.Queries[exit.Member.Bit], gate})
			}
		}
	}
	return all
}
