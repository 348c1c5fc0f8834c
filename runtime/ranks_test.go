package runtime

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRankingAgreesWithASort(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	var r Ranking
	for range 2000 {
		values, kinds := make([]float64, 1+dice.IntN(300)), 1+dice.IntN(200)
		for i := range values {
			values[i] = float64(dice.IntN(kinds))
			r.Add(values[i])
		}
		r.Add(math.NaN())
		slices.Sort(values)
		eighths := dice.IntN(9)
		position := eighths * (len(values) - 1)
		low, high := values[position/8], values[(position+7)/8]
		if got, want := r.Take(float64(eighths)/8), low+(high-low)*float64(position%8)/8; got != want {
			t.Fatalf("%d/8 of %v is %v, want %v", eighths, values, got, want)
		}
	}
	if got := r.Take(0.5); !math.IsNaN(got) {
		t.Errorf("no values give %v", got)
	}
}
