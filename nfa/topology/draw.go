package topology

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/graph"
)

// Draw shows the agents' tasks, the groups, and what travels between them.
func (p *Plan) Draw() *graph.Graph {
	panel := &graph.Panel{Notes: []string{"Each arrow goes through JetStream."}}
	tasks, groups := map[*ir.Event]*graph.Node{}, map[*Group]*graph.Node{}
	for _, e := range p.Program.Events {
		if e.Query != nil {
			continue
		}
		tasks[e] = panel.Add(&graph.Node{Label: e.Name, Notes: []string{"in the agents"}})
		if e.Input != nil {
			tasks[e].Notes[0] += " of $" + e.Input.Name
		}
		if len(p.FeedsOf(e)) == 0 {
			tasks[e].Notes, tasks[e].Faint = append(tasks[e].Notes, "only moves time"), true
		}
	}
	for _, g := range p.Groups {
		groups[g] = panel.Add(&graph.Node{Label: g.Name() + ", " + g.layout(), Notes: shortened(g.QueryNames()), Warnings: shortened(g.Reasons), Marked: g.Keyed})
		for _, f := range g.Feeds {
			if f.From == nil {
				panel.Connect(tasks[f.Event], groups[g], f.Details()...)
			} else {
				panel.Connect(groups[f.From], groups[g], slices.Insert(f.Details(), 0, f.Event.Name)...).Marked = true
			}
		}
	}
	tail := panel.Add(&graph.Node{Label: "tail", Final: true})
	for _, g := range p.Groups {
		if slices.ContainsFunc(g.Queries, func(q *ir.Query) bool { return !q.Hidden }) {
			panel.Connect(groups[g], tail, "matches")
		}
	}
	return &graph.Graph{Title: "In a cluster", Panels: []*graph.Panel{panel}}
}

func shortened(lines []string) []string { return shortenedTo(8, lines) }

func shortenedTo(most int, lines []string) []string {
	if len(lines) <= most {
		return lines
	}
	return append(slices.Clip(lines[:most-1]), fmt.Sprintf("and %d more", len(lines)-most+1))
}
