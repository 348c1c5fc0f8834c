package nfa

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

func (p *Place) String() string {
	switch {
	case p.Step != nil && p.Region.Parent == nil:
		return fmt.Sprintf("%d (after %s)", p.ID, p.Step.Var.Name)
	case p.Step != nil:
		return "after " + p.Step.Var.Name
	case p.Regions != nil:
		return fmt.Sprintf("%d (inside %s)", p.ID, ir.FormatPattern(p.and, nil))
	case p.Region.Parent != nil:
		return fmt.Sprintf("operand %d not begun", slices.Index(p.Region.Parent.Regions, p.Region)+1)
	}
	return "0 (start)"
}

// Label is the step's type and conditions.
func (s *Step) Label() string {
	if s.Any {
		return "ANY " + label(s.Filter, s.Conds)
	}
	return label(s.Filter, s.Conds)
}

// Label is the negated type and its conditions.
func (g *Gap) Label() string { return label(g.Filter, slices.Concat(g.Conds, g.Deferred)) }

func label(filter *Filter, conds []*Cond) string {
	all := demands(filter, nil)
	for _, c := range conds {
		all = append(all, c.Source)
	}
	if len(all) == 0 {
		return filter.Event.Name
	}
	test := all[0]
	if len(all) > 1 {
		test = &ir.Call{Op: ir.OpAnd, Args: all, T: test.Type()}
	}
	return fmt.Sprintf("%s(%s)", filter.Event.Name, ir.FormatExpr(test, nil))
}

// clause is " if " and the gate, or nothing for an open one.
func (g *Gate) clause() string {
	if g.Open() {
		return ""
	}
	return " if " + g.String()
}

func (g *Gate) String() string {
	switch g.Op {
	case At:
		return g.Place.String()
	case AtLeast:
		return fmt.Sprintf("%s >= %d", g.Slot, g.N)
	case Below:
		return fmt.Sprintf("%s < %d", g.Slot, g.N)
	case Clear:
		return "no " + g.Gap.Var.Name
	}
	parts := make([]string, len(g.Parts))
	for i, part := range g.Parts {
		if parts[i] = part.String(); len(part.Parts) > 1 {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	if g.Op == Unless {
		return "not " + parts[0]
	}
	return strings.Join(parts, map[GateOp]string{All: " and ", Some: " or "}[g.Op])
}

func (s *Slot) String() string {
	switch {
	case s.Kind == Position && s.Ordinal == 0:
		return "state"
	case s.Kind == FirstSeen:
		return "events before it"
	case s.Var == nil && s.Event == nil:
		return fmt.Sprintf("%s#%d", s.Word(), s.Ordinal)
	case s.Kind == Latest:
		return s.subject(s.Var)
	}
	return fmt.Sprintf("%s(%s)", s.Word(), s.subject(s.Var))
}
