package nfa

import (
	"fmt"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/graph"
)

// clauses says what the family's queries have in common besides their states.
func (d *drawing) clauses() string {
	var parts []string
	if key := d.Members[0].keyWords(); key != "" {
		parts = append(parts, "BY "+strings.Join(strings.Fields(key), " "))
	}
	if d.Until != nil {
		parts = append(parts, "UNTIL "+label(d.Until, nil))
	}
	return strings.Join(append(parts, "MATCH "+d.Selection.String(), "strategy: "+d.Strategy.String()), " · ")
}

// stepWords is the step as its first query has it, with the terms of WHERE that fell to it.
func stepWords(s *Step) string {
	words := filterWords(s.Var.Event, s.source.Conds)
	if s.Any {
		return "ANY " + words
	}
	return words
}

func filterWords(e *ir.Event, conds []*ir.Cond) string {
	var terms []ir.Expr
	for _, c := range conds {
		terms = append(terms, c.Expr)
	}
	switch len(terms) {
	case 0:
		return e.Name
	case 1:
		return e.Name + "(" + ir.FormatExpr(terms[0], nil) + ")"
	}
	return e.Name + "(" + ir.FormatExpr(&ir.Call{Op: ir.OpAnd, Args: terms, T: terms[0].Type()}, nil) + ")"
}

// gateWords puts in brackets what a gate asks beyond the places of regions, which a join shows.
func gateWords(g *Gate) string {
	if words := demandWords(g); words != "" {
		return "[" + words + "]"
	}
	return ""
}

func demandWords(g *Gate) string {
	switch g.Op {
	case AtLeast:
		return fmt.Sprintf("rounds ≥ %d", g.N)
	case Below:
		return fmt.Sprintf("rounds < %d", g.N)
	case Clear:
		return "no " + g.Gap.Var.Event.Name
	case All, Some:
	default:
		return ""
	}
	var parts []string
	for _, part := range g.Parts {
		switch words := demandWords(part); {
		case words == "" && g.Op == Some:
			return ""
		case g.Op == All && strings.Contains(words, " or ") && len(g.Parts) > 1:
			parts = append(parts, "("+words+")")
		case words != "":
			parts = append(parts, words)
		}
	}
	return strings.Join(parts, map[GateOp]string{All: ", ", Some: " or "}[g.Op])
}

func result(m *Member) graph.Node {
	q := *m.Query
	q.Until = nil // the caption has it
	node := graph.Node{Label: q.Name, Final: true}
	if q.Window != ir.Forever || q.EventWindow > 0 {
		node.Notes = append(node.Notes, "WITHIN "+strings.Replace(windowWords(&q), "each", "EACH", 1))
	}
	if q.Having != nil {
		node.Notes = append(node.Notes, "HAVING "+ir.FormatExpr(q.Having, nil))
	}
	if q.Context != ir.Continuous {
		node.Notes = append(node.Notes, q.Context.String())
	}
	return node
}
