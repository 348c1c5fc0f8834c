package plan

// The graph strategy stores each event once, and makes threads only as an event completes them. See
// runtime/graph.go.

import (
	"cmp"
	"slices"

	"github.com/cepgen/cepgen/nfa"
)

// GraphAdvance is what an event does to a key's graph, in the order of the fields.
type GraphAdvance struct {
	Completes Guard
	// Lasts are, for each place by ID, the edges by which the event may complete a thread.
	Lasts  [][]Branch[*Try]
	Nodes  []Branch[*Node]
	Starts []Branch[*Try]
}

// Node is a step for which an event is stored, if a thread may be at one of the places before it.
type Node struct {
	*nfa.Step
	From []*nfa.Place
}

// Link is an edge that a thread takes by way of a stored event.
type Link struct {
	*Try
	// Back says that it begins another round.
	Back bool
}

type graph struct{ *Family }

func (f graph) advance(s scope) Advance {
	a := &GraphAdvance{Lasts: make([][]Branch[*Try], len(f.Root.Places))}
	var lasts []*nfa.Filter
	var nodes []*Node
	for _, p := range f.Root.Places {
		edges := edgesOn(p, s.Event)
		slices.SortFunc(edges, func(a, b *nfa.Edge) int { return cmp.Compare(a.To.Order, b.To.Order) })
		for _, edge := range edges {
			try := f.tryOf(edge)
			if p == f.Start() {
				a.Starts = append(a.Starts, on(s, edge.To.Filter, try))
				continue
			}
			if try.Arrives != nil {
				a.Lasts[p.ID], lasts = append(a.Lasts[p.ID], on(s.repeated(), edge.To.Filter, try)), append(lasts, edge.To.Filter)
			}
			if len(edge.To.Place.Edges) == 0 {
				continue
			}
			i := slices.IndexFunc(nodes, func(n *Node) bool { return n.Step == edge.To })
			if i < 0 {
				i, nodes = len(nodes), append(nodes, &Node{Step: edge.To})
			}
			nodes[i].From = append(nodes[i].From, p)
		}
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.Order, b.Order) })
	for _, n := range nodes {
		a.Nodes = append(a.Nodes, on(s, n.Filter, n))
	}
	if a.Completes = s.ask(s.mayPass(lasts)); len(lasts)+len(nodes)+len(a.Starts) == 0 {
		return nil
	}
	return a
}

func (graph) outline(*Event) outline { return general }

// Links returns the edges of a graph from one place to those where a thread can go on.
func (f *Family) Links(p *nfa.Place) (links []Link) {
	for _, edge := range p.Edges {
		if p != f.Start() && len(edge.To.Place.Edges) > 0 {
			links = append(links, Link{f.tryOf(edge), f.goesBack(edge)})
		}
	}
	return links
}

func (f *Family) goesBack(edge *nfa.Edge) bool {
	return edge.From.Step != nil && slices.Index(f.Steps, edge.To) <= slices.Index(f.Steps, edge.From.Step)
}

func (a *GraphAdvance) describe() (lines []string) {
	if !a.Completes.IsNever() {
		lines = append(lines, a.Completes.clause()+"list the paths that it completes")
	}
	for _, b := range a.Nodes {
		lines = append(lines, b.When.clause()+"store it once, as "+b.Do.Var.Name)
	}
	for _, b := range a.Starts {
		lines = append(lines, b.When.clause()+"start a run")
	}
	return lines
}
