package unpaid

import (
	"testing"
	"time"
)

// A program's live clock asks the core, which is cheaper than Stats.
func TestTheCoreKnowsWhetherARunWaits(t *testing.T) {
	m, start := NewMatcher(Handlers{}, Options{}), time.Unix(0, 0)
	check := func(err error, want bool) {
		t.Helper()
		if got := m.core.Waits(); err != nil || got != want || (m.Stats().Waiting > 0) != want {
			t.Errorf("Waits is %t with %+v, %v", got, m.Stats(), err)
		}
	}
	check(nil, false)
	check(m.PushOrder(&Order{Ts: start, OrderID: 1}), true)
	check(m.AdvanceTo(start.Add(time.Hour)), true)
	check(m.AdvanceTo(start.Add(2*time.Hour)), false)
}
