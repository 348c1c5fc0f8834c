package oracle

import (
	"math"
	"math/big"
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
