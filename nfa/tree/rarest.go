package tree

import "github.com/cepgen/cepgen/compiler/ir"

// An entry is woken by a set of facts, of which one holds whenever its need does: all the alternatives
// of an OR, and the cheapest part of an AND. A fact costs the chance that it holds, times the number
// of needs that have it, since what many ask for is likely to be common. Costs decide only speed.

const (
	chanceOfValue   = 0.01 // that a value is one constant, or lies between two
	chanceOfPattern = 0.03
	chanceOfShort   = 0.3 // that a text fits a pattern of fewer than shortPattern bytes
	shortPattern    = 5
	chanceOfBound   = 0.5
	// An ancestor may still be open, and then says nothing.
	ancestorPenalty = 8
)

// rarity counts how often each fact is needed.
type rarity map[factKey]int

type factKey struct {
	Look
	test string // empty for bounds, which overlap whatever their constants
}

func (f *fact) key() factKey {
	if f.test == nil || f.isBound() {
		return factKey{Look: f.Look}
	}
	return factKey{f.Look, ir.FormatExpr(f.test, nil)}
}

func (r rarity) count(n *need) {
	if n == nil {
		return
	}
	if n.fact != nil {
		r[n.fact.key()]++
	}
	for _, part := range n.parts {
		r.count(part)
	}
}

func (f *fact) chance() float64 {
	switch {
	case f.test == nil:
		return 1
	case f.isBound():
		return chanceOfBound
	case f.joint || f.test.Op == ir.OpEq || f.test.Op == ir.OpIn:
		return chanceOfValue * float64(len(f.test.Args)-1)
	case len(f.test.Args[1].(*ir.Const).String) < shortPattern:
		return chanceOfShort
	}
	return chanceOfPattern
}

// wakers returns the cheapest set of facts for a need that is not nil.
func (r rarity) wakers(n *need) (facts []*fact, cost float64) {
	if f := n.fact; f != nil {
		if cost = f.chance() * float64(r[f.key()]); f.Up != 0 {
			cost *= ancestorPenalty
		}
		return []*fact{f}, cost
	}
	for i, part := range n.parts {
		some, price := r.wakers(part)
		if n.any {
			facts, cost = append(facts, some...), cost+price
		} else if i == 0 || price < cost {
			facts, cost = some, price
		}
	}
	return facts, cost
}
