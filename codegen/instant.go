package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/nfa/plan"
)

// instant spells the strategy of nfa/plan/instant.go. It has no runs to advance or to save.
type instant struct{ oneThread }

func (instant) advance(*plan.Reaction) block { return nil }
func (instant) table(jen.Code) jen.Code      { return nil }

// instantMatches finishes the queries for which the event on offer is a whole match.
func (g *generator) instantMatches(r *plan.Route) block {
	body, _ := dispatch(g, r.Event, r.Instant, func(match *plan.InstantMatch) (_ term, calls block) {
		for _, q := range match.Owners {
			calls = append(calls, g.families[q.Family].finish(q, site{start: "now", end: "now"}, match.To.Var).Code())
		}
		return expr.True, calls
	})
	return body
}
