package oracle

import (
	"math"
	"math/big"
	"slices"
)

// deviation is the sample's standard deviation, from its exact variance.
func deviation(values []Value) Value {
	n := int64(len(values))
	if n < 2 {
		return nil
	}
	var mean, squares big.Rat
	exact := make([]*big.Rat, n)
	for i := range values {
		if exact[i] = new(big.Rat).SetFloat64(sum[float64](values[i : i+1])); exact[i] == nil {
			return math.NaN()
		}
		mean.Add(&mean, exact[i])
	}
	mean.Quo(&mean, big.NewRat(n, 1))
	for _, x := range exact {
		x.Sub(x, &mean)
		squares.Add(&squares, x.Mul(x, x))
	}
	variance, _ := squares.Quo(&squares, big.NewRat(n-1, 1)).Float64()
	if math.IsInf(variance, 0) {
		return math.NaN()
	}
	return math.Sqrt(variance)
}

// percentile is SQL's percentile_cont. It passes over NaN, unless there is nothing else.
func percentile(values []Value, rank float64) float64 {
	var sorted []float64
	for i, v := range values {
		if !isNaN(v) {
			sorted = append(sorted, sum[float64](values[i:i+1]))
		}
	}
	if slices.Sort(sorted); len(sorted) == 0 {
		return math.NaN()
	}
	position := float64(rank * float64(len(sorted)-1))
	low, high := sorted[int(math.Floor(position))], sorted[int(math.Ceil(position))]
	if low == high {
		return low
	}
	return min(low+float64((position-math.Floor(position))*(high-low)), high)
}
