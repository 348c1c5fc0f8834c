package runtime

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTrailAgreesWithSlicesAndFreesEverything(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	var core Core
	var trail Trail[int]
	trail.Init(&core)
	var lists [8]List
	var want [8][]int
	for event := range 20_000 {
		trail.Begin()
		for range 3 {
			switch i, other := random.IntN(len(lists)), random.IntN(len(lists)); random.IntN(12) {
			case 0:
				trail.Retain(lists[other])
				trail.Release(lists[i])
				lists[i], want[i] = lists[other], slices.Clone(want[other])
			case 1:
				lists[i], want[i] = trail.Latest(lists[i], other), want[i][max(0, len(want[i])-other):]
			default:
				if place := trail.Store(); place != nil {
					*place = event
				}
				lists[i], want[i] = trail.Append(lists[i]), append(want[i], event)
			}
		}
		i := event % len(lists)
		got := make([]int, trail.Len(lists[i]))
		for l := lists[i]; l != 0; l = trail.Rest(l) {
			got[trail.Len(l)-1] = *trail.Last(l)
		}
		if !slices.Equal(got, want[i]) {
			t.Fatalf("after event %d, list %d is %v, want %v", event, i, got, want[i])
		}
	}
	for _, l := range lists {
		trail.Release(l)
	}
	if core.Held != 0 || trail.events.used > 1000 {
		t.Errorf("%d cells are held, and %d events were made room for", core.Held, trail.events.used)
	}
}
