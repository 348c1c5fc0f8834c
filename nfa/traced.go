package nfa

import (
	"fmt"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Awaited is open for the threads at e.From.Top() that are waiting for e's step, whether or not a
// NOT has since barred the way.
func (e *Edge) Awaited() *Gate { return e.Enabled().with(open, Clear) }

// Obstacle says in words what is wrong with a thread that a gate keeps out. It is for a family of one.
func (f *Family) Obstacle(g *Gate) string {
	switch g.Op {
	case AtLeast:
		return "too few rounds of " + f.counted(g.Slot)
	case Below:
		return "no rounds are left of " + f.counted(g.Slot)
	case Clear:
		return fmt.Sprintf("NOT %s %s came before it", g.Gap.Var.Event.Name, g.Gap.Var.Name)
	}
	return "the pattern has not come that far"
}

func (f *Family) counted(counter *Slot) string {
	for _, n := range f.Members[0].path {
		for _, c := range n.control {
			if c.slot == counter {
				return ir.FormatPattern(c.node, nil)
			}
		}
	}
	panic("nfa: a counter belongs to no repetition")
}
