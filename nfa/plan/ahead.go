package plan

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// mostAhead bounds the keys that are fetched for one event, so that a batch's fit in the cache.
const mostAhead = 4

// AheadKey is one key of an event, in one table.
type AheadKey struct {
	Table *Table
	Side  *nfa.Side
}

// Ahead returns the keys of an event that a batch hashes before the event's turn. They are made of
// plain fields, so computing them twice has no effect. A large rule set has none.
func (p *Plan) Ahead(e *Event) (keys []AheadKey) {
	if p.Shapes != nil || !e.Read {
		return nil
	}
	computed := func(part ir.Expr) bool {
		_, field := part.(*ir.FieldRef)
		return !field
	}
	for _, r := range e.Routes {
		for _, side := range r.Sides {
			if len(r.Visits) > 0 && r.Table.Hashed() && r.Table.Chains > 0 && !slices.ContainsFunc(side.Key, computed) {
				keys = append(keys, AheadKey{r.Table, side})
			}
		}
	}
	return keys[:min(len(keys), mostAhead)]
}
