package index

import (
	"cmp"
	"math"
	"slices"
)

// floatKey keeps the order of floats. Both zeros are one, and NaN lies above all numbers.
func floatKey(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(f + 0))
	return bits ^ bits>>63&math.MaxInt64
}

// keyRange holds the keys from low to high, both included.
type keyRange struct{ low, high int64 }

// NumberSet is a set of whole numbers or of floats. It never changes.
type NumberSet struct {
	lows  locator
	highs []int64
	// hasLeast says whether the first range, which only stands in for the locator otherwise, is real.
	hasLeast bool
}

// newRangeSet takes ranges in any order, and sorts them in place.
func newRangeSet(ranges []keyRange) *NumberSet {
	slices.SortFunc(ranges, func(a, b keyRange) int { return cmp.Compare(a.low, b.low) })
	lows, highs := []int64{math.MinInt64}, []int64{math.MinInt64}
	for _, r := range ranges {
		if last := len(highs) - 1; r.low <= highs[last] {
			highs[last] = max(highs[last], r.high)
		} else {
			lows, highs = append(lows, r.low), append(highs, r.high)
		}
	}
	return &NumberSet{newLocator(lows), highs, len(ranges) > 0 && ranges[0].low == math.MinInt64}
}

// NewIntSet returns a set for HasInt.
func NewIntSet(items []int64) *NumberSet {
	ranges := make([]keyRange, len(items))
	for i, n := range items {
		ranges[i] = keyRange{n, n}
	}
	return newRangeSet(ranges)
}

// NewFloatSet returns a set for HasFloat.
func NewFloatSet(items []float64) *NumberSet {
	var keys []int64
	for _, f := range items {
		if !math.IsNaN(f) {
			keys = append(keys, floatKey(f))
		}
	}
	return NewIntSet(keys)
}

// HasInt reports whether n is in the set.
func (s *NumberSet) HasInt(n int64) bool {
	if n == math.MinInt64 {
		return s.hasLeast
	}
	return n <= s.highs[s.lows.find(n)]
}

// HasFloat reports whether f equals a member of the set.
func (s *NumberSet) HasFloat(f float64) bool { return s.HasInt(floatKey(f)) }
