package index

// The cost of waking a formula estimates how often that would happen. Nothing is known of the events,
// so the conditions stand in for them: a long literal is rare, and so is a narrow range that spans few
// of the bounds that are named on its subject; what many conditions ask for is likely to be common,
// and wakes them all when it comes. Costs decide only speed, never a result.

import (
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"
)

var unwakeable = math.Inf(1)

const (
	chancePerLetter = 0.55
	chancePerRune   = 0.01 // beyond ASCII
	chanceAtAnEnd   = 0.3
	// Past some length a literal is no rarer: it was written down because it occurs.
	leastChance = 0.002
	// presenceCost puts "is not null" behind any real test.
	presenceCost = 1e9
)

// chance estimates how many texts show l.
func (l Literal) chance() float64 {
	chance := [...]float64{Anywhere: 1, Prefix: chanceAtAnEnd, Suffix: chanceAtAnEnd, Whole: leastChance}[l.Place]
	for _, r := range l.Text {
		if r < utf8.RuneSelf {
			chance *= chancePerLetter
		} else {
			chance *= chancePerRune
		}
		if chance < leastChance {
			break
		}
	}
	return max(chance, leastChance) * (1 + 1/float64(1+len(l.Text)))
}

type estimator struct {
	*formulas
	uses         map[formula]int // of each positive formula, by conditions and by other nodes
	literalUses  []int
	literalAtoms []int // how many atoms have each literal
	bounds       map[*subject][]int64
	costs        map[formula]float64
}

func newEstimator(g *formulas, roots []formula) *estimator {
	e := &estimator{
		formulas: g, uses: map[formula]int{}, bounds: map[*subject][]int64{}, costs: map[formula]float64{},
		literalUses: make([]int, len(g.literals)), literalAtoms: make([]int, len(g.literals)),
	}
	for _, root := range roots {
		e.use(root)
	}
	for f, uses := range e.uses {
		n := g.node(f)
		for _, id := range n.literals {
			e.literalUses[id] += uses
			e.literalAtoms[id]++
		}
		for _, r := range n.ranges {
			e.bounds[n.subject] = append(e.bounds[n.subject], r.Low, r.High)
		}
	}
	for s, bounds := range e.bounds {
		slices.Sort(bounds)
		e.bounds[s] = slices.Compact(bounds)
	}
	return e
}

func (e *estimator) use(f formula) {
	if e.uses[f.positive()]++; e.uses[f.positive()] == 1 {
		for _, operand := range e.node(f).operands {
			e.use(operand)
		}
	}
}

// cost is that of the cheapest set of atoms of which one holds whenever f does, or unwakeable.
func (e *estimator) cost(f formula) float64 {
	cost, known := e.costs[f]
	if known {
		return cost
	}
	switch n := e.node(f); {
	case n.kind == atomNode && !f.negated():
		cost = e.atomCost(n, max(e.uses[f], 1))
	case n.kind != andNode || f == always:
		cost = unwakeable
	case f.negated():
		for _, operand := range n.operands {
			cost += e.cost(operand.not())
		}
	default:
		cost = e.cost(n.operands[e.cheapest(n.operands)])
	}
	e.costs[f] = cost
	return cost
}

func (e *estimator) wakeable(f formula) bool { return e.cost(f) < unwakeable }

// cheapest returns the place of the operand by which to wake an AND.
func (e *estimator) cheapest(operands []formula) (best int) {
	for i, f := range operands {
		if e.cost(f) < e.cost(operands[best]) {
			best = i
		}
	}
	return best
}

func (e *estimator) atomCost(n *node, uses int) (cost float64) {
	if n.literals == nil && (n.ranges == nil || n.ranges[0] == everyKey) {
		return presenceCost
	}
	for _, id := range n.literals {
		cost += e.literals[id].chance() * float64(e.literalUses[id])
	}
	for _, r := range n.ranges {
		cost += e.rangeChance(n.subject, r) * float64(uses)
	}
	return cost
}

func (e *estimator) rangeChance(s *subject, r Range) float64 {
	if s.Domain == Bools {
		return 0.5
	}
	bounds := e.bounds[s]
	low, _ := slices.BinarySearch(bounds, r.Low)
	high, _ := slices.BinarySearch(bounds, r.High)
	spanned := float64(high-low+1) / float64(len(bounds)+1)
	width := float64(1+bits.Len64(uint64(r.High-r.Low))) / 65
	return spanned * width
}
