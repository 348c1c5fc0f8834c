package runtime

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exactDeviation(values []float64) float64 {
	var sum, squares big.Rat
	for _, v := range values {
		x := new(big.Rat).SetFloat64(v)
		sum.Add(&sum, x)
		squares.Add(&squares, x.Mul(x, x))
	}
	n := int64(len(values))
	squares.Sub(&squares, sum.Mul(sum.Mul(&sum, &sum), big.NewRat(1, n)))
	variance, _ := squares.Mul(&squares, big.NewRat(1, n-1)).Float64()
	return math.Sqrt(variance)
}

func TestDeviationIsExactInAnyGrouping(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ mean, spread, first float64 }{{0, 1, 0}, {1e9, 0.01, 0}, {1.7e18, 4096, 0}, {0.1, 0, 0}, {5, 1, 1e100}} {
		for range 50 {
			values := make([]float64, 10+dice.IntN(100))
			for i := range values {
				values[i] = c.mean + c.spread*dice.NormFloat64()
			}
			values[0] += c.first
			var whole, merged, part Deviation
			for _, v := range values {
				whole.Add(v)
				for part.Add(v); dice.IntN(4) == 0; part = (Deviation{}) {
					merged.Merge(part)
				}
			}
			merged.Merge(part)
			if want := exactDeviation(values); whole.Sample() != want || merged.Sample() != want {
				t.Fatalf("%+v: added %v, merged %v, want %v", c, whole.Sample(), merged.Sample(), want)
			}
		}
	}
}

func TestDeviationOfWhatIsNotFinite(t *testing.T) {
	for _, odd := range []float64{math.NaN(), math.Inf(1), 1e200} {
		for _, values := range [][]float64{{odd, 1, 2}, {1, odd, 2}} {
			var d Deviation
			for _, v := range values {
				d.Add(v)
			}
			if !math.IsNaN(d.Sample()) {
				t.Errorf("%v gives %v", values, d.Sample())
			}
		}
	}
}
