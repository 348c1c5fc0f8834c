package api

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

// watch counts the runs that limits end, by the option that would raise the limit.
func watch(o PairOptions) (PairOptions, map[string]int) {
	ended := map[string]int{}
	o.OnLimit = func(e *runtime.LimitError) { ended[e.Option]++ }
	return o, ended
}

func TestLimitOfOneKeyEndsItsOldestRun(t *testing.T) {
	o, ended := watch(PairOptions{MaxRunsPerKey: 2})
	m, got := pairs(o)
	for value := range int64(5) {
		must(t, m.PushA(&PairA{at(0), "k", value}))
	}
	must(t, m.PushB(&PairB{at(1), "k", 9}))
	expect(t, got, "k 3 9", "k 4 9")
	if s := m.Stats(); s.Evicted != 3 || ended["MaxRunsPerKey"] != 3 {
		t.Errorf("%+v, and OnLimit heard %v", s, ended)
	}
}

func TestLimitOfTheMatcherEndsTheOldestRun(t *testing.T) {
	o, ended := watch(PairOptions{MaxRuns: 3})
	m, got := pairs(o)
	for i := range 5 {
		must(t, m.PushA(&PairA{at(i), fmt.Sprint("k", i), 1}))
	}
	for i := range 5 {
		must(t, m.PushB(&PairB{at(5), fmt.Sprint("k", i), 2}))
	}
	expect(t, got, "k2 1 2", "k3 1 2", "k4 1 2")
	if s := m.Stats(); s.Evicted != 2 || ended["MaxRuns"] != 2 {
		t.Errorf("%+v, and OnLimit heard %v", s, ended)
	}
}

func TestFloodCostsNoOtherKeyItsRuns(t *testing.T) {
	for _, o := range []PairOptions{{MaxRunsPerKey: 10, MaxRuns: 100}, {MaxRuns: 100}} {
		m, got := pairs(o)
		must(t, m.PushA(&PairA{at(0), "calm", 1}))
		for range 1000 {
			must(t, m.PushA(&PairA{at(1), "flood", 1}))
		}
		if s := m.Stats(); s.Runs > 100 || s.Evicted == 0 {
			t.Errorf("%+v", s)
		}
		must(t, m.PushB(&PairB{at(2), "calm", 2}))
		expect(t, got, "calm 1 2")
	}
}

func TestFloodOfHeldEventsCostsNoOtherKeyItsRuns(t *testing.T) {
	o, ended := watch(PairOptions{MaxHeld: 200})
	var amounts []int64
	m := NewBurstMatcher(BurstHandlers{All: func(m *BurstAllMatch) { amounts = slices.Clone(m.Amounts) }}, o)
	must(t, m.PushA(&BurstA{at(0), "calm", 1}))
	must(t, m.PushA(&BurstA{at(0), "calm", 2}))
	for range 1000 {
		must(t, m.PushA(&BurstA{at(1), "flood", 0}))
	}
	if s := m.Stats(); s.Held > 200 || s.Evicted == 0 || s.Evicted != int64(ended["MaxHeld"]) {
		t.Errorf("%+v, and OnLimit heard %v", s, ended)
	}
	must(t, m.PushB(&BurstB{Ts: at(2), Key: "calm"}))
	if !slices.Equal(amounts, []int64{1, 2}) {
		t.Errorf("the calm key's match holds %v", amounts)
	}
}

func TestLimitOfEventsHeldForLateness(t *testing.T) {
	m, got := pairs(PairOptions{Lateness: time.Hour, MaxHeld: 2})
	must(t, m.PushA(&PairA{at(0), "k", 1}))
	must(t, m.PushB(&PairB{at(2), "k", 5}))
	if err := m.PushA(&PairA{at(1), "k", 2}); !errors.Is(err, runtime.ErrHeldLimit) {
		t.Errorf("one event too many gave %v", err)
	}
	must(t, m.Flush())
	expect(t, got, "k 1 5")
}
