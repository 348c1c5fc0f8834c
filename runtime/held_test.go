package runtime

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
)

func TestTheHeldQueueIsAStableSort(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 13))
		pick := func(from ...int64) int64 { return from[random.IntN(len(from))] }
		// The times need not keep to the lateness, as those from a snapshot do not.
		lateness, spread := pick(0, 1, 62, 1000, 1e6, 8e9, math.MaxInt64), pick(1, 50, 1000, 1e6, 6e9, 1<<61)
		now, step := pick(math.MinInt64, -5000, 0, 1<<61), pick(1, 3, 1000, 1e6)
		var q heldQueue
		q.init(lateness, int(pick(0, 0, 5, 3000)))
		var want []Waiting
		for phase := range uint32(6) {
			pushes := pick(30, 50, 70, 100)
			for i := range uint32(pick(20, 300, 1500)) {
				if random.Int64N(100) < pushes {
					now += random.Int64N(step)
					w := Waiting{now + random.Int64N(spread), phase, i}
					q.push(w)
					want = slices.Insert(want, sort.Search(len(want), func(i int) bool { return want[i].At > w.At }), w)
				} else if len(want) > 0 {
					if got := q.pop(); got != want[0] {
						t.Fatalf("seed %d: got %v, want %v", seed, got, want[0])
					}
					want = want[1:]
				}
				if q.len != len(want) || q.len > 0 && q.first != want[0].At {
					t.Fatalf("seed %d: %d events from %d on, want %d", seed, q.len, q.first, len(want))
				}
			}
			if !slices.Equal(q.all(), want) {
				t.Fatalf("seed %d: the events are not listed in order", seed)
			}
		}
	}
}

func TestEvenDisorderNeedsNoHeap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 13))
	var q heldQueue
	q.init(8e9, 0)
	for now := int64(0); now < 60e9; now += 1e6 {
		for q.push(Waiting{At: now - random.Int64N(6e9)}); q.len > 0 && q.first <= now-8e9; {
			q.pop()
		}
	}
	if len(q.overflow) > 0 || q.calendar.len < 1000 {
		t.Errorf("%d events are in the heap, and %d in the calendar", len(q.overflow), q.calendar.len)
	}
}
