package nfa

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Strategy is how a family's runs are stored and advanced. Each has one file in nfa/plan, which says
// what an event does under it, and one in codegen. All other code asks only for these properties.
type Strategy struct {
	Name    string
	HasRuns bool
	// StoresPlace says that each thread holds its place. Otherwise that follows from where it stands.
	StoresPlace bool
	// Splits says that a run may have several threads.
	Splits bool
}

var (
	// Instant has no runs: one event is a match.
	Instant = &Strategy{Name: "instant"}
	// Queue moves all the runs at one place together, and keeps their aggregates as running totals.
	Queue = &Strategy{Name: "queue", HasRuns: true}
	// Single updates each run in place, since it never has a second thread.
	Single = &Strategy{Name: "single thread", HasRuns: true, StoresPlace: true}
	// Graph stores each event of a MATCH ANY query once, however many threads would hold it.
	Graph = &Strategy{Name: "graph", HasRuns: true, StoresPlace: true}
	// Threads lets a run split, and can match any pattern.
	Threads = &Strategy{Name: "threads", HasRuns: true, StoresPlace: true, Splits: true}
)

func (s *Strategy) String() string { return s.Name }

// chooseStrategy takes the fastest strategy that nothing rules out.
func (f *Family) chooseStrategy(plain bool) {
	if f.Strategy, f.Why = Threads, "asked for"; plain {
		return
	}
	if f.Why = f.whyThreads(); f.Why != "" {
		if f.isGraph() {
			f.Strategy, f.Role = Graph, f.slot(slotKey{Kind: Role})
		}
		return
	}
	if f.Strategy = Instant; f.isInstant() {
		return
	}
	if f.General {
		f.Strategy, f.Why = Threads, "asked for"
		return
	}
	if f.Strategy, f.Why = Single, f.whyNoQueue(); f.Why == "" {
		f.Strategy = Queue
		f.planStages()
	}
}

func (f *Family) whyThreads() string {
	for _, p := range f.Root.Places {
		edges := p.AllEdges()
		for i, e := range edges {
			name := e.To.Var.Name
			switch {
			case p != f.Start() && (f.Selection == ir.MatchAny || e.To.Any && f.Selection == ir.MatchNext):
				return fmt.Sprintf("%s tries every event", name)
			case e.Opens:
				return fmt.Sprintf("%s only opens an alternative or a round", name)
			case e.To.Owners != p.Owners && !e.To.Leaf:
				return fmt.Sprintf("the queries part at %s", name)
			}
			for _, other := range edges[:i] {
				if other.To.Owners.meets(e.To.Owners) && !disjoint(other.To, e.To) && !e.excludes(other) {
					return fmt.Sprintf("one event may fit both %s and %s", other.To.Var.Name, name)
				}
			}
		}
	}
	return ""
}

func (f *Family) isInstant() bool {
	return len(f.Slots) == 1 && len(f.Gaps) == 0 && !f.Space.twoSided &&
		!slices.ContainsFunc(f.Steps, func(s *Step) bool { return !s.Leaf || len(s.Conds) > 0 }) &&
		!slices.ContainsFunc(f.Members, func(m *Member) bool { return m.Query.Suppress != ir.Never || m.SuppressUntil != nil })
}
