package api

import (
	"slices"
	"testing"
)

func TestRunsPastABoundMatchOnceItIsRaised(t *testing.T) {
	var got []int64
	m := NewDistinctMatcher(DistinctHandlers{Few: func(f *DistinctFewMatch) { got = append(got, f.Events) }}, DistinctOptions{})
	for i := range int64(6) {
		if i == 5 {
			m.SetMost(5)
		}
		m.PushA(&DistinctA{Ts: i, Value: i})
	}
	if !slices.Equal(got, []int64{5, 4}) {
		t.Errorf("got matches of %v events", got)
	}
}

func TestDistinctStoresAFloodOnce(t *testing.T) {
	const open = 10_000
	m := NewDistinctMatcher(DistinctHandlers{}, DistinctOptions{MaxHeld: 4 * open})
	var e DistinctA
	flood := func() {
		for range 6 * open {
			e = DistinctA{Ts: e.Ts + 1, Value: e.Ts % 7001}
			m.PushA(&e)
		}
	}
	flood()
	if n, stats := mallocs(flood), m.Stats(); n != 0 || stats.Evicted != 0 || stats.Runs < open {
		t.Errorf("%d allocations, and %+v", n, stats)
	}
}
