package plan

// A history stands apart from the automata, as a parameter does. It has a key table of its own, conditions and
// columns read it by a call, and an event joins it once the queries have seen that event. See runtime/history.go.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// History is what one HISTORY clause keeps besides the values of its events.
type History struct {
	*ir.History
	Query  *Query
	Totals []Total
	// Counted are the values under DISTINCT, and Ranked those whose percentiles are taken.
	Counted, Ranked []*ir.Field
}

// Total is a running value over a history.
type Total struct {
	Accumulator ir.Accumulator
	Value       *ir.Field
}

// TotalsOf returns the totals that an aggregate is computed from.
func TotalsOf(a *ir.Aggregate) (totals []Total) {
	if keeps := a.Func.Info().Keeps; keeps != nil && a.Field != nil && !a.Distinct {
		for _, accumulator := range keeps(a.FieldType()) {
			totals = append(totals, Total{accumulator, a.Field})
		}
	}
	return totals
}

func (p *Plan) planHistories() {
	for _, q := range p.Queries {
		for _, written := range q.Query.Histories {
			if len(written.Reads) == 0 {
				continue
			}
			h := &History{History: written, Query: q}
			for _, a := range h.Reads {
				switch {
				case a.Distinct:
					h.Counted = including(h.Counted, a.Field)
				case a.Func.Info().Rank != ir.NoRank:
					h.Ranked = including(h.Ranked, a.Field)
				default:
					h.Totals = including(h.Totals, TotalsOf(a)...)
				}
			}
			e := p.Event(h.Var.Event)
			p.Histories, e.Histories, e.Read = append(p.Histories, h), append(e.Histories, h), true
		}
	}
}

func including[T comparable](all []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

func (h *History) describe() string {
	span, clause := ir.FormatDuration(h.Age), ""
	if h.Events > 0 {
		span = fmt.Sprint(h.Events, " events")
	}
	var conds, values []string
	for _, c := range h.Conds {
		conds = append(conds, ir.FormatExpr(c.Expr, nil))
	}
	if conds != nil {
		clause = "if " + strings.Join(conds, " AND ") + ": "
	}
	for _, e := range h.Exprs {
		values = append(values, ir.FormatExpr(e, nil))
	}
	return fmt.Sprintf("then, %sjoin the history %s.%s, over %s; it holds %s", clause, h.Query.Query.Name, h.Var.Name, span,
		strings.Join(append([]string{"its time"}, values...), ", "))
}
