package runtime

// A percentile is SQL's percentile_cont: it lies between the two values that stand on either side of its rank
// in sorted order. Quickselect finds those in linear time, and gives way to a sort if its pivots are poor.

import (
	"math"
	"math/bits"
	"slices"
)

// Ranking gathers values for one percentile at a time, and keeps its memory for the next.
type Ranking struct{ values []float64 }

// Reserve makes room for n values.
func (r *Ranking) Reserve(n int) { r.values = slices.Grow(r.values, n) }

// Add takes in a value, unless it is NaN.
func (r *Ranking) Add(f float64) {
	if !math.IsNaN(f) {
		r.values = append(r.values, f)
	}
}

// Take returns the percentile of a rank from 0 to 1, or NaN if there are no values, and forgets them.
func (r *Ranking) Take(rank float64) float64 {
	values := r.values
	if r.values = values[:0]; len(values) == 0 {
		return math.NaN()
	}
	index, fraction := RankAmong(len(values), rank)
	partitionAt(values, index)
	if fraction == 0 {
		return Interpolate(values[index], values[index], 0)
	}
	return Interpolate(values[index], slices.Min(values[index+1:]), fraction)
}

// RankAmong places a rank among n sorted values: at an index, and a fraction of the way to the next.
func RankAmong(n int, rank float64) (index int, fraction float64) {
	position := float64(rank * float64(n-1))
	return int(position), position - math.Floor(position)
}

// Interpolate returns the value a fraction of the way from low to high. It is never -0.
func Interpolate(low, high, fraction float64) float64 {
	if fraction > 0 && low != high {
		low = min(low+float64(fraction*(high-low)), high)
	}
	return Pick(low == 0, 0, low)
}

// partitionAt puts at index the value that a sort would, with none greater before it and none less after.
func partitionAt(values []float64, index int) {
	const few = 12
	for rounds := 2 * bits.Len(uint(len(values))); len(values) > few && rounds > 0; rounds-- {
		i, j := 0, len(values)-1
		a, b, c := values[i], values[j/2], values[j]
		for pivot := max(min(a, b), min(max(a, b), c)); i <= j; {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		switch {
		case index <= j:
			values = values[:j+1]
		case index >= i:
			values, index = values[i:], index-i
		default:
			return
		}
	}
	slices.Sort(values)
}
