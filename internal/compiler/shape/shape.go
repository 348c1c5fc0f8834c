// Package shape answers questions about the form of a pattern, whatever its conditions.
package shape

import (
	"math"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Many stands for a count of events that has no bound, or is too large to matter.
const Many = math.MaxInt32

// Events returns the fewest and the most events that a match of p holds.
func Events(p ir.Pattern) (fewest, most int) { return EventsOf(p, nil) }

// EventsOf is Events for one variable, or for all if v is nil.
func EventsOf(p ir.Pattern, v *ir.Var) (fewest, most int) {
	switch p := p.(type) {
	case *ir.Step:
		if v == nil || p.Var == v {
			return 1, 1
		}
	case *ir.Or:
		fewest = Many
		for _, part := range p.Parts {
			low, high := EventsOf(part, v)
			fewest, most = min(fewest, low), max(most, high)
		}
	case *ir.Repeat:
		low, high := EventsOf(p.Body, v)
		rounds := p.Max
		if rounds == ir.Unbounded {
			rounds = Many
		}
		return capped(int64(low) * int64(p.Min)), capped(int64(high) * int64(rounds))
	default:
		for _, part := range ir.Parts(p) {
			low, high := EventsOf(part, v)
			fewest, most = capped(int64(fewest)+int64(low)), capped(int64(most)+int64(high))
		}
	}
	return fewest, most
}

func capped(n int64) int { return int(min(n, Many)) }

// Skippable reports whether a thread can pass p without any step, TIMEOUT or END.
func Skippable(p ir.Pattern) bool {
	switch p := p.(type) {
	case *ir.Step, *ir.Timeout, *ir.End:
		return false
	case *ir.Or:
		return slices.ContainsFunc(p.Parts, Skippable)
	case *ir.Repeat:
		return p.Min == 0
	}
	return !slices.ContainsFunc(ir.Parts(p), func(part ir.Pattern) bool { return !Skippable(part) })
}

// First returns the leaves of type N that no step of p need come before.
func First[N ir.Pattern](p ir.Pattern) []N { return edge[N](p, false) }

// Last returns the leaves of type N that no step of p need come after.
func Last[N ir.Pattern](p ir.Pattern) []N { return edge[N](p, true) }

func edge[N ir.Pattern](p ir.Pattern, fromEnd bool) []N {
	if leaf, ok := p.(N); ok {
		return []N{leaf}
	}
	if guard, ok := p.(*ir.Guard); ok {
		return edge[N](guard.Body, fromEnd)
	}
	_, ordered := p.(*ir.Seq)
	parts := slices.All(ir.Parts(p))
	if fromEnd {
		parts = slices.Backward(ir.Parts(p))
	}
	var leaves []N
	for _, part := range parts {
		leaves = append(leaves, edge[N](part, fromEnd)...)
		if ordered && !Skippable(part) {
			break
		}
	}
	return leaves
}
