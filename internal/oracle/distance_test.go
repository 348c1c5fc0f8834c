package oracle

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cepgen/cepgen/runtime"
)

func TestDistance(t *testing.T) {
	const halfWayRound = math.Pi * 6371
	for _, c := range [][5]float64{
		{12, 34, 12, 34, 0},
		{0, 0, 90, 77, halfWayRound / 2},
		{0, 179.5, 0, -179.5, halfWayRound / 180},
		{30, 10, -30, -170, halfWayRound},
	} {
		if got := runtime.Distance(c[0], c[1], c[2], c[3]); !(math.Abs(got-c[4]) < 1e-3) {
			t.Errorf("%v: got %v", c, got)
		}
	}
	dice := rand.New(rand.NewPCG(1, 2))
	degrees := func() float64 { return dice.Float64()*360 - 180 }
	for range 10_000 {
		a, b, c, d := degrees(), degrees(), degrees(), degrees()
		if got, want := runtime.Distance(a, b, c, d), distance(a, b, c, d); !(math.Abs(got-want) < 1e-3) {
			t.Fatalf("(%v, %v) to (%v, %v): got %v, want %v", a, b, c, d, got, want)
		}
	}
}
