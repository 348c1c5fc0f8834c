// Package plan says what a matcher does with each event. It stands between the automaton, which says
// what matches, and the Go, which only spells a plan out. A plan is plain data: it prints itself for
// explain, and checks itself.
//
// An event goes down one path:
//
//	Event     its Tests are computed, once each
//	Route     for each key table: if its Guard holds, the key is looked up as its Probe says
//	Reaction  for each family in that table that the event can move
//	Advance   what the family's strategy does to the key's runs
//
// In a large rule set, an index stands before the routes and wakes only some: see wake.go and shape.go.
//
// Each strategy has one file: instant.go, queue.go, single.go, graph.go and threads.go. The documentation of
// package nfa has a glossary, and follows one query from its text to its plan.
package plan

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// Plan is a whole matcher.
type Plan struct {
	Program   *ir.Program
	Events    []*Event // derived ones too
	Tables    []*Table
	Families  []*Family
	Queries   []*Query // as declared
	Buffers   []*Buffer
	Histories []*History
	// Shapes is nil unless the rule set is large. Events then have a Wake in place of tests and routes.
	Shapes []*Shape
	Keys   *Keys

	// Recases says that some expression makes a string, in space that each event uses again.
	Recases bool
	// Outbox says that some matches wait until their event has been through every query.
	Outbox bool
	// Unordered says that some query takes events as they arrive.
	Unordered bool

	events map[*ir.Event]*Event
}

// Table is one table of keys. Queries with no key have one state in its place.
type Table struct {
	*nfa.KeySpace
	Families []*Family
	// Chains counts the chains of runs and of memos that each key has. With none, nothing is stored.
	Chains int
}

// Hashed reports whether there are keys to look up.
func (t *Table) Hashed() bool { return len(t.Kinds) > 0 && t.Chains > 0 }

// Event returns the plan for an event type.
func (p *Plan) Event(e *ir.Event) *Event { return p.events[e] }

var makingText = slices.DeleteFunc(ir.Ops(), func(op ir.Op) bool { return !op.Info().MakesText })

// Build plans a matcher.
func Build(a *nfa.Automaton) *Plan {
	p := &Plan{
		Program: a.Program, Keys: planKeys(a),
		Recases: a.Uses(makingText...), events: map[*ir.Event]*Event{},
	}
	for _, in := range a.Inputs {
		p.events[in.Event] = newEvent(in, a.Large)
		p.Events = append(p.Events, p.events[in.Event])
	}
	if a.Large {
		p.findTwins()
	}
	for _, space := range a.Spaces {
		p.Tables = append(p.Tables, &Table{KeySpace: space})
	}
	p.planQueries(a.Members, a.Large)
	for _, f := range a.Families {
		p.addFamily(f)
	}
	if a.Large {
		p.planWakes()
	} else {
		for _, e := range p.Events {
			p.planRoutes(e)
		}
	}
	p.planHistories()
	p.planArrivals()
	return p
}

// byLevel returns some of the queries, each after those that it reads.
func (p *Plan) byLevel(wanted func(*Query) bool) []*Query {
	queries := where(p.Queries, wanted)
	slices.SortStableFunc(queries, func(a, b *Query) int { return a.Level - b.Level })
	return queries
}

func where[T any](all []T, wanted func(T) bool) (some []T) {
	for _, item := range all {
		if wanted(item) {
			some = append(some, item)
		}
	}
	return some
}
