package index

// Every subject but a text is tested as an int64 key that keeps the order of its values. A test is
// then a set of ranges, and NOT, AND and OR are exact operations on such sets. NaN has a key of its
// own, above all numbers, which only a complement takes in.

import (
	"cmp"
	"math"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

var everyKey = Range{math.MinInt64, math.MaxInt64}

// floatKey must agree with the function of that name in runtime/index.
func floatKey(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(f + 0)) // -0 + 0 is 0
	return bits ^ bits>>63&math.MaxInt64
}

// compared returns the keys that stand in a relation to a given one. None above top is ordered.
func compared(op ir.Op, key, top int64) []Range {
	switch op {
	case ir.OpEq:
		return []Range{{key, key}}
	case ir.OpNe:
		return complement([]Range{{key, key}})
	case ir.OpLe:
		return []Range{{math.MinInt64, key}}
	case ir.OpGe:
		return []Range{{key, top}}
	case ir.OpLt:
		return complement([]Range{{key, math.MaxInt64}})
	case ir.OpGt:
		if key >= top {
			return nil
		}
		return []Range{{key + 1, top}}
	}
	panic("index: " + op.String() + " is not a comparison")
}

// union sorts ranges in place, and joins those that overlap or touch.
func union(ranges []Range) []Range {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.Low, b.Low) })
	joined := ranges[:0]
	for _, r := range ranges {
		if last := len(joined) - 1; last >= 0 && (r.Low <= joined[last].High || r.Low-1 == joined[last].High) {
			joined[last].High = max(joined[last].High, r.High)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// complement returns the keys outside ranges that are sorted and do not touch.
func complement(ranges []Range) []Range {
	var gaps []Range
	from := int64(math.MinInt64)
	for _, r := range ranges {
		if r.Low > from {
			gaps = append(gaps, Range{from, r.Low - 1})
		}
		if r.High == math.MaxInt64 {
			return gaps
		}
		from = r.High + 1
	}
	return append(gaps, Range{from, math.MaxInt64})
}
