package index

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomKey is dense, spread evenly, spread by powers of two, or at the ends of the range.
func randomKey(random *rand.Rand, spread int) int64 {
	switch spread % 4 {
	case 0:
		return random.Int64N(300) - 100
	case 1:
		return int64(random.Uint64())
	case 2:
		return int64(random.Uint64()) >> random.IntN(64)
	}
	return []int64{math.MinInt64, 0, math.MaxInt64 - 7}[random.IntN(3)] + random.Int64N(8)
}

func TestIntervalsAreFoundOnceEach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		intervals := make([]interval, 1+random.IntN(1<<random.IntN(10)))
		for i := range intervals {
			a, b := randomKey(random, round), randomKey(random, round)
			if random.IntN(8) < round%9 {
				b = a + random.Int64N(3)
			}
			intervals[i] = interval{keyRange{min(a, b), max(a, b)}, int32(i)}
		}
		x, ranges := newIntervalIndex(slices.Clone(intervals)), []keyRange{}
		for _, in := range intervals {
			ranges = append(ranges, in.keyRange)
		}
		set := newRangeSet(ranges)
		for range 100 {
			near := intervals[random.IntN(len(intervals))]
			key := []int64{near.low, near.high, randomKey(random, random.Int())}[random.IntN(3)] + random.Int64N(3) - 1
			var want []int32
			for _, in := range intervals {
				if in.low <= key && key <= in.high {
					want = append(want, in.id)
				}
			}
			got := x.appendHolding(make([]int32, 0, len(intervals)+1), key)
			if slices.Sort(got); !slices.Equal(got, want) || set.HasInt(key) != (want != nil) {
				t.Fatalf("round %d: %d is in %v, not %v; the set says %t", round, key, want, got, set.HasInt(key))
			}
		}
	}
}

func TestOverlappingIntervalsTakeLinearSpace(t *testing.T) {
	const count = 20_000
	for name, shape := range map[string]func(i int64) keyRange{
		"nested":    func(i int64) keyRange { return keyRange{-i, i} },
		"staggered": func(i int64) keyRange { return keyRange{i, i + count/2} },
		"open":      func(i int64) keyRange { return keyRange{i, math.MaxInt64} },
		"mixed":     func(i int64) keyRange { return keyRange{i % 2 * i, max(i%2*i, (1-i%2)*count)} },
	} {
		intervals := make([]interval, count)
		for i := range intervals {
			intervals[i] = interval{shape(int64(i)), int32(i)}
		}
		if listed := len(newIntervalIndex(intervals).blocks) * blockSize; listed > 8*count {
			t.Errorf("%s: %d intervals are listed %d times", name, count, listed)
		}
	}
}

func TestFloatSetsFollowEquality(t *testing.T) {
	set := NewFloatSet([]float64{math.Copysign(0, -1), 1.5, math.NaN(), math.Inf(-1)})
	for f, want := range map[float64]bool{0: true, 1.5: true, -1.5: false, math.NaN(): false, math.Inf(-1): true, math.Inf(1): false} {
		if set.HasFloat(f) != want {
			t.Errorf("%v: want %t", f, want)
		}
	}
	if empty := NewIntSet(nil); empty.HasInt(0) || empty.HasInt(math.MinInt64) || empty.HasInt(math.MaxInt64) {
		t.Error("the empty set has a member")
	}
}
