package runtime

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestARankTreeAgreesWithRankingItsWindow(t *testing.T) {
	const window = 200
	dice := rand.New(rand.NewPCG(1, 2))
	var tree RankTree
	var ranking Ranking
	tree.Start(&Core{})
	values := make([]float64, 3000)
	for i := range values {
		id := uint32(i%window + 1)
		if i >= window {
			tree.Note(1, id, values[i-window], -1)
		}
		values[i] = Pick(i == 0 || dice.IntN(20) == 0, math.NaN(), float64(dice.IntN(50)))
		tree.Note(1, id, values[i], 1)
		for _, value := range values[max(i+1-window, 0) : i+1] {
			ranking.Add(value)
		}
		rank := float64(dice.IntN(101)) / 100
		got, want := tree.Percentile(1, rank), ranking.Take(rank)
		if got != want && !(math.IsNaN(got) && math.IsNaN(want)) || !tree.Holds(1) || tree.Holds(2) {
			t.Fatalf("after %d values, the percentile of %v is %v, want %v", i+1, rank, got, want)
		}
	}
}
