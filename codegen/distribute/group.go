package distribute

import (
	"fmt"
	"strings"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/topology"
)

// group is a group of the plan, as a matcher of its own.
type group struct {
	*topology.Part
	// names has no prefix if the group is the whole program, whose matcher then serves.
	names gosrc.Names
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
	g := &group{Part: plan.Part(planned, stem)}
	if len(plan.Groups) > 1 {
		g.names.Prefix = fmt.Sprint(stem, planned.Index+1)
	}
	return g
}

func (g *group) engine() string      { return fmt.Sprint("ceqEngine", g.Index+1) }
func (g *group) constructor() string { return fmt.Sprint("ceqNewEngine", g.Index+1) }
