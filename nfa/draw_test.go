package nfa_test

import (
	"slices"
	"testing"

	"github.com/cepgen/cepgen/internal/graph"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/nfa"
)

// reached returns the nodes that a panel's first node leads to.
func reached(p *graph.Panel) []*graph.Node {
	nodes := []*graph.Node{p.Nodes[0]}
	for i := 0; i < len(nodes); i++ {
		for _, e := range p.Edges {
			if e.From == nodes[i] && !slices.Contains(nodes, e.To) {
				nodes = append(nodes, e.To)
			}
		}
	}
	return nodes
}

func TestEveryQueryIsDrawnWithAWayToItsMatch(t *testing.T) {
	for seed := range uint64(12) {
		p, err := random.New(seed, 0).Source.Compile()
		if err != nil {
			t.Fatal(err)
		}
		a := nfa.Build(p, nfa.Options{})
		for _, view := range []nfa.View{{}, {All: true}, {Queries: []string{p.Queries[len(p.Queries)-1].Name}}} {
			g, matches := a.Draw(view), map[string]bool{}
			for _, panel := range g.Panels {
				for _, e := range panel.Edges {
					if !slices.Contains(panel.Nodes, e.From) || !slices.Contains(panel.Nodes, e.To) {
						t.Fatalf("seed %d, %+v: an edge leaves %s", seed, view, panel.Title)
					}
				}
				for _, n := range reached(panel) {
					matches[n.Label] = matches[n.Label] || n.Final
				}
			}
			for _, q := range p.Queries {
				if want := view.All || slices.Contains(view.Queries, q.Name); want != matches[q.Name] && (want || view.Queries != nil) {
					t.Errorf("seed %d, %+v: whether a match is drawn is %v for\n%s", seed, view, !want, q.Text)
				}
			}
		}
	}
}
