package distribute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/topology"
)

// group is a group of the plan, as a matcher of its own.
type group struct {
	*topology.Group
	whole *ir.Program
	// names has no prefix if the group is the whole program, whose matcher then serves.
	names gosrc.Names
	// taps are added queries. Each matches every event of a type that other groups read, so that
	// its handler sees them in the order in which they arise.
	taps []*ir.Query
}

// freeStem returns a start for Go names that no name of the program has.
func freeStem(p *ir.Program) string {
	stem := "Group"
	avoid := func(name string) {
		for strings.HasPrefix(goname.Exported(name), stem) {
			stem += "X"
		}
	}
	for _, e := range p.Events {
		avoid(e.Name)
	}
	for _, q := range p.Queries {
		avoid(q.Name)
	}
	for _, name := range p.Neighbours {
		avoid(name)
	}
	return stem
}

func newGroup(plan *topology.Plan, planned *topology.Group, stem string) *group {
	g := &group{Group: planned, whole: plan.Program}
	if len(plan.Groups) > 1 {
		g.names.Prefix = fmt.Sprint(stem, planned.Index+1)
	}
	for _, f := range plan.Exports(planned) {
		if !slices.ContainsFunc(g.taps, func(tap *ir.Query) bool { return tapped(tap) == f.Event }) {
			g.taps = append(g.taps, newTap(fmt.Sprint(stem, "Tap", len(g.taps)+1), f.Event))
		}
	}
	return g
}

func newTap(name string, e *ir.Event) *ir.Query {
	v, pos := &ir.Var{Name: "event", Event: e}, e.Query.Pos
	return &ir.Query{
		Name: name, Pos: pos, Text: "PATTERN " + ir.FormatName(e.Name) + " event",
		Pattern: &ir.Step{Pos: pos, Var: v}, Vars: []*ir.Var{v}, Window: ir.Forever, Suppress: ir.Never,
		Columns: []*ir.Column{{Name: v.Name, Pos: pos, Expr: &ir.VarRef{Var: v}}},
	}
}

func tapped(tap *ir.Query) *ir.Event { return tap.Vars[0].Event }

func (g *group) engine() string      { return fmt.Sprint("ceqEngine", g.Index+1) }
func (g *group) constructor() string { return fmt.Sprint("ceqNewEngine", g.Index+1) }

// automaton merges the group's queries, as a program of their own.
func (g *group) automaton(o nfa.Options) *nfa.Automaton {
	own := func(q *ir.Query) bool { return slices.Contains(g.Queries, q) }
	part := *g.whole
	part.Queries = slices.Concat(g.Queries, g.taps)
	part.Inputs = slices.DeleteFunc(slices.Clone(part.Inputs), func(in *ir.Input) bool { return !own(in.Query) })
	part.Events = slices.DeleteFunc(slices.Clone(part.Events), func(e *ir.Event) bool { return !own(e.Query) })
	for _, f := range g.Feeds {
		part.Events = append(part.Events, f.Event)
	}
	a := nfa.Build(&part, o)
	// The matcher now knows the events of other groups' queries. They must get no decoders.
	part.Events = slices.DeleteFunc(slices.Clone(part.Events), func(e *ir.Event) bool { return e.Query != nil && !own(e.Query) })
	return a
}
