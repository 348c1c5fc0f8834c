package topology

// When a cluster's rules change, each partition of a new group starts from the snapshot of the same
// partition of one old group. So a query keeps its runs only if the same parts of its key pick the
// partition, and if all the queries that keep theirs in its new group come from one old group. The new
// plan therefore keeps apart what the old one did, though it might have joined them.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Lineages gives, by the names of queries, the number from 1 of the old group that has their state.
type Lineages map[string]int

// uprooted is the lineage of a query whose state lies in the wrong partitions. It must not meet a snapshot that has it.
const uprooted = -1

// Move is a query whose state cannot follow it into a new plan.
type Move struct{ Query, Reason string }

// Follow plans p as the successor of old. Stateless says which of the old queries have nothing to carry over.
func Follow(old *Plan, p *ir.Program, stateless func(query string) bool) (plan *Plan, moves []Move) {
	lineages := Lineages{}
	for _, g := range old.Groups {
		for _, q := range g.Queries {
			if !stateless(q.Name) {
				lineages[q.Name] = g.Index + 1
			}
		}
	}
	for {
		plan = BuildApart(p, lineages)
		found := plan.moves(old)
		if found == nil {
			return plan, moves
		}
		for _, m := range found {
			lineages[m.Query] = uprooted
		}
		moves = append(moves, found...)
	}
}

// moves finds the queries of a lineage that this plan cuts off from it.
func (p *Plan) moves(old *Plan) (moves []Move) {
	for _, g := range p.Groups {
		for _, q := range g.Queries {
			if was, is := old.spread[q.Name], p.spread[q.Name]; p.Lineages[q.Name] > 0 && !slices.Equal(was, is) {
				moves = append(moves, Move{q.Name, fmt.Sprintf("its partitioning would change from %s to %s", describeParts(was), describeParts(is))})
			}
		}
	}
	if moves != nil {
		return moves
	}
	return p.tied
}

// lineageOf returns that of some queries which must share a matcher, and notes those that disagree.
func (p *Plan) lineageOf(queries []*ir.Query) (lineage int) {
	for _, q := range queries {
		own := p.Lineages[q.Name]
		other := slices.IndexFunc(queries, func(other *ir.Query) bool {
			return own > 0 && p.Lineages[other.Name] != 0 && p.Lineages[other.Name] != own
		})
		if lineage = cmp.Or(lineage, own); other >= 0 {
			p.tied = append(p.tied, Move{q.Name, "its partitioning would change, to share a matcher with " + queries[other].Name})
		}
	}
	return lineage
}

func describeParts(parts []int) string {
	if parts == nil {
		return "one partition"
	}
	text := "part"
	for i, part := range parts {
		if i > 0 {
			text += " and"
		}
		text += fmt.Sprint(" ", part+1)
	}
	return text + " of its key"
}

// Ancestor returns the number from 1 of the old group whose snapshots g starts from, or 0.
func (g *Group) Ancestor() int { return max(g.lineage, 0) }
