package runtime

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAWaitlistFindsWhatASearchOfAllWould(t *testing.T) {
	type waiting struct {
		way  Way
		rank int64
	}
	var core Core
	core.Start(Options{})
	var w Waitlist
	w.Start(&core)
	dice := rand.New(rand.NewPCG(1, 2))
	anyWay := func() Way { return Way{Number: dice.Uint32N(2), Hash: dice.Uint64N(3)} }
	var byAge []uint32
	waits := map[uint32][]waiting{}
	for range 20_000 {
		id := 1 + dice.Uint32N(200)
		if dice.IntN(3) == 0 {
			w.Remove(id)
			byAge = slices.DeleteFunc(byAge, func(other uint32) bool { return other == id })
			continue
		}
		if !slices.Contains(byAge, id) {
			byAge = append(byAge, id)
		}
		w.Begin(id)
		waits[id] = nil
		for range dice.IntN(4) {
			one := waiting{anyWay(), dice.Int64N(20)}
			w.Await(id, one.way, one.rank)
			waits[id] = append(waits[id], one)
		}
		way, least := anyWay(), dice.Int64N(22)
		w.Find(way, least)
		want := slices.DeleteFunc(slices.Clone(byAge), func(id uint32) bool {
			return !slices.ContainsFunc(waits[id], func(one waiting) bool { return one.way == way && one.rank >= least })
		})
		if got := w.Found(byAge[0]); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func holds[N int64 | float64](o Order, a, b N) bool {
	return [...]bool{Above: a > b, AtLeast: a >= b, Below: a < b, AtMost: a <= b}[o]
}

func TestNoRankHidesAValueThatMeetsItsCondition(t *testing.T) {
	wholes := []int64{math.MinInt64, -tame, 1 - tame, -3, -1, 0, 1, 2, 3, tame - 1, tame, math.MaxInt64}
	floats := []float64{math.Inf(-1), -1e308, -1e16, -0.3, math.Copysign(0, -1), 0, 5e-324, 0.1, 0.2, 0.3, 1, 1e16, 1e16 + 2, 1e308, math.Inf(1), math.NaN()}
	for o := Above; o <= AtMost; o++ {
		for _, stored := range wholes {
			for _, probe := range wholes {
				for _, offset := range wholes {
					if holds(o, stored-probe, offset) && o.Rank(stored) < o.Least(probe, offset) {
						t.Errorf("order %d hides %d - %d against %d", o, stored, probe, offset)
					}
				}
			}
		}
		for _, stored := range floats {
			for _, probe := range floats {
				if holds(o, stored, probe) != (o.FloatRank(stored) >= o.FloatLeast(probe, 0)) {
					t.Errorf("order %d is wrong about %g and %g", o, stored, probe)
				}
				for _, offset := range floats {
					if holds(o, stored-probe, offset) && o.FloatRank(stored) < o.FloatLeast(probe, offset) {
						t.Errorf("order %d hides %g - %g against %g", o, stored, probe, offset)
					}
				}
			}
		}
	}
}
