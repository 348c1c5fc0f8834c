package plan

import (
	"slices"

	"github.com/cepgen/cepgen/nfa"
)

// Tries are some of the edges by which a thread at a place, or inside it, could take an event.
type Tries struct {
	Place *nfa.Place
	// Inside holds, for each operand of an AND, the tries of each of its places.
	Inside [][]*Tries
	Edges  Dispatch[*Try]
	Tables []*LeafTable
}

// Try is one edge: what it asks of a thread beyond its filter, and what taking it does.
type Try struct {
	*nfa.Edge
	Owners []*Query
	// Narrows says that its step serves only some of the queries that its place does.
	Narrows bool
	// ForOthers says that it also stands for the edges of other places, so even a loop must set the place.
	ForOthers bool
	// Spendable says that a copy may have stopped waiting for its step.
	Spendable bool
	// Blocks are the gaps of other operands that this same event may qualify for.
	Blocks []Branch[*nfa.Gap]
	// Arrives is what the thread may have completed once it has moved, or nil.
	Arrives *Arrival
}

// Arrival is a place at which some queries' patterns can end.
type Arrival struct {
	Place *nfa.Place
	Exits []*nfa.Exit
}

// Watch is a gap that an event may block.
type Watch struct {
	nfa.Watch
	// Marks says that some query survives the event, so that the thread must remember it.
	Marks bool
}

func anyEdge(*nfa.Edge) bool        { return true }
func isLeaf(edge *nfa.Edge) bool    { return edge.To.Leaf }
func isNotLeaf(edge *nfa.Edge) bool { return !edge.To.Leaf }

// edgesOn returns the edges from a place, or from inside it, that take an event type.
func edgesOn(p *nfa.Place, e *Event) []*nfa.Edge {
	return where(p.AllEdges(), func(edge *nfa.Edge) bool { return edge.To.Var.Event == e.Event })
}

func watchesOn(p *nfa.Place, e *Event) []nfa.Watch {
	return where(p.Watches, func(w nfa.Watch) bool { return w.Gap.Var.Event == e.Event })
}

func filtersOf(edges []*nfa.Edge) (filters []*nfa.Filter) {
	for _, edge := range edges {
		filters = append(filters, edge.To.Filter)
	}
	return filters
}

func (f *Family) in(owners nfa.Range) []*Query { return f.Queries[owners.Lo:owners.Hi] }

func (f *Family) tries(s scope, p *nfa.Place, wanted func(*nfa.Edge) bool) *Tries {
	t := &Tries{Place: p}
	for _, region := range p.Regions {
		var places []*Tries
		for _, inner := range region.Places {
			places = append(places, f.tries(s, inner, wanted))
		}
		t.Inside = append(t.Inside, places)
	}
	var branches []Branch[*Try]
	for _, edge := range p.Edges {
		if edge.To.Var.Event == s.Input.Event && wanted(edge) {
			branches = append(branches, on(s, edge.To.Filter, f.try(s, edge)))
		}
	}
	if !f.Strategy.Splits {
		t.Tables, branches = tabulate(branches)
	}
	t.Edges = dispatch(branches)
	return t
}

func (f *Family) tryOf(edge *nfa.Edge) *Try {
	step := edge.To
	return &Try{
		Edge: edge, Owners: f.in(step.Owners), Narrows: step.Owners != edge.From.Owners, Arrives: arrival(step.Place.Top()),
		Spendable: step.Spent != nil && slices.Contains(edge.From.Top().Spent, step.Spent),
	}
}

func (f *Family) watchOf(w nfa.Watch) Watch { return Watch{w, len(w.Doomed) < len(f.In(w.Gap.Owners))} }

func (f *Family) try(s scope, edge *nfa.Edge) *Try {
	t := f.tryOf(edge)
	for _, kept := range edge.Keeps {
		if kept.Gap.Var.Event == s.Input.Event {
			t.Blocks = append(t.Blocks, on(s, kept.Gap.Filter, kept.Gap))
		}
	}
	return t
}

func arrival(p *nfa.Place) *Arrival {
	exits := where(p.Exits, func(exit *nfa.Exit) bool { return !exit.Now.Shut() })
	if len(exits) == 0 {
		return nil
	}
	return &Arrival{p, exits}
}

func (f *Family) watches(s scope, p *nfa.Place) Dispatch[Watch] {
	var branches []Branch[Watch]
	for _, w := range watchesOn(p, s.Event) {
		b := on(s, w.Gap.Filter, f.watchOf(w))
		if branches = append(branches, b); b.When.IsAlways() && len(w.Gap.Conds) == 0 && len(w.Doomed) > 0 && !f.Sets {
			break // the run has surely ended
		}
	}
	return dispatch(branches)
}

// alike groups the places at which an event does the same, as all do in (A | B | C){3}. The code of a
// group's first place serves the others.
func (f *Family) alike(e *Event) (groups [][]*nfa.Place) {
	first := map[*nfa.Step][]int{} // the groups, by the step of their first edge
	for _, p := range f.Root.Places {
		edges, i := edgesOn(p, e), -1
		if p != f.Start() && !f.Traced && len(edges) > 0 && len(p.Regions)+len(p.Watches)+len(p.Spent) == 0 {
			known := first[edges[0].To]
			if j := slices.IndexFunc(known, func(g int) bool {
				return groups[g][0].Owners == p.Owners && slices.EqualFunc(edgesOn(groups[g][0], e), edges, sameEffect)
			}); j >= 0 {
				i = known[j]
			} else {
				first[edges[0].To] = append(known, len(groups))
			}
		}
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	return groups
}

func sameEffect(a, b *nfa.Edge) bool {
	return a.To == b.To && a.Round == b.Round && a.Opens == b.Opens && a.Gate.Equal(b.Gate) && slices.Equal(a.Sets, b.Sets) && len(a.Keeps)+len(b.Keeps) == 0
}

func (t *Tries) standForOthers() {
	for try := range t.Edges.All {
		try.ForOthers = true
	}
}
