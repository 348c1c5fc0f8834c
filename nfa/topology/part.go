package topology

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// Part is a group as a matcher of its own.
type Part struct {
	*Group
	Taps []Tap

	whole *ir.Program
}

// Tap is an added query. It matches every event of a type that other groups read, so that its
// handler sees them in the order in which they arise. Its one column is the event.
type Tap struct {
	Query *ir.Query
	Event *ir.Event
}

// Part adds its taps to g. Their names start with stem.
func (p *Plan) Part(g *Group, stem string) *Part {
	part := &Part{Group: g, whole: p.Program}
	for _, f := range p.Exports(g) {
		if !slices.ContainsFunc(part.Taps, func(tap Tap) bool { return tap.Event == f.Event }) {
			part.Taps = append(part.Taps, newTap(fmt.Sprint(stem, "Tap", len(part.Taps)+1), f.Event))
		}
	}
	return part
}

func newTap(name string, e *ir.Event) Tap {
	v, pos := &ir.Var{Name: "event", Event: e}, e.Query.Pos
	return Tap{Event: e, Query: &ir.Query{
		Name: name, Pos: pos, Text: "PATTERN " + ir.FormatName(e.Name) + " event",
		Pattern: &ir.Step{Pos: pos, Var: v}, Vars: []*ir.Var{v}, Window: ir.Forever, Suppress: ir.Never,
		Columns: []*ir.Column{{Name: v.Name, Pos: pos, Expr: &ir.VarRef{Var: v}}},
	}}
}

// Automaton merges the group's queries and taps, as a program of their own.
func (p *Part) Automaton(o nfa.Options) *nfa.Automaton {
	own := map[*ir.Query]bool{}
	for _, q := range p.Queries {
		own[q] = true
	}
	program := *p.whole
	program.Queries = slices.Clone(p.Queries)
	for _, tap := range p.Taps {
		program.Queries = append(program.Queries, tap.Query)
	}
	program.Inputs = slices.DeleteFunc(slices.Clone(program.Inputs), func(in *ir.Input) bool { return !own[in.Query] })
	program.Events = slices.DeleteFunc(slices.Clone(program.Events), func(e *ir.Event) bool { return !own[e.Query] })
	for _, f := range p.Feeds {
		program.Events = append(program.Events, f.Event)
	}
	a := nfa.Build(&program, o)
	// The matcher now knows the events of other groups' queries. They must get no decoders.
	program.Events = slices.DeleteFunc(slices.Clone(program.Events), func(e *ir.Event) bool { return e.Query != nil && !own[e.Query] })
	return a
}

// Senders returns the groups that feed g, and says whether agents do.
func (g *Group) Senders() (groups []*Group, agents bool) {
	for _, f := range g.Feeds {
		if f.From == nil {
			agents = true
		} else if !slices.Contains(groups, f.From) {
			groups = append(groups, f.From)
		}
	}
	return groups, agents
}
