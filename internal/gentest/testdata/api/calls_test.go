package api

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

func at(second int) time.Time { return time.Unix(1_800_000_000+int64(second), 0) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pairs returns a matcher, and its matches so far as "key x y".
func pairs(o PairOptions) (*PairMatcher, *[]string) {
	got := new([]string)
	return NewPairMatcher(PairHandlers{Both: func(m *PairBothMatch) { *got = append(*got, fmt.Sprint(m.Key, " ", m.X, m.Y)) }}, o), got
}

func expect(t *testing.T, got *[]string, want ...string) {
	t.Helper()
	if !slices.Equal(*got, want) {
		t.Errorf("got %q, want %q", *got, want)
	}
}

func TestLateEventChangesNothing(t *testing.T) {
	m, got := pairs(PairOptions{Lateness: 2 * time.Second})
	must(t, m.PushB(&PairB{at(10), "k", 9}))
	if err := m.PushA(&PairA{at(7), "k", 1}); !errors.Is(err, runtime.ErrLate) {
		t.Errorf("a late event gave %v", err)
	}
	must(t, m.PushA(&PairA{at(8), "k", 2}))
	expect(t, got)
	must(t, m.Flush())
	expect(t, got, "k 2 9")
	if s := m.Stats(); s.Events != 2 || s.Late != 1 || s.Matches != 1 {
		t.Errorf("%+v", s)
	}
}

func TestTimeOutOfRange(t *testing.T) {
	m, got := pairs(PairOptions{})
	must(t, m.PushA(&PairA{at(0), "k", 1}))
	for _, when := range []time.Time{{}, at(0).AddDate(500, 0, 0)} {
		for _, err := range []error{m.PushB(&PairB{when, "k", 2}), m.AdvanceTo(when)} {
			if !errors.Is(err, runtime.ErrTimeRange) {
				t.Errorf("%v gave %v", when, err)
			}
		}
	}
	must(t, m.PushB(&PairB{at(1), "k", 3}))
	expect(t, got, "k 1 3")
}

func TestCallsFromAHandlerAreRefused(t *testing.T) {
	var m *PairMatcher
	matches := 0
	m = NewPairMatcher(PairHandlers{Both: func(*PairBothMatch) {
		matches++
		for i, err := range []error{m.PushA(&PairA{at(1), "k", 0}), m.AdvanceTo(at(500)), m.Flush(), m.Drain()} {
			if !errors.Is(err, runtime.ErrBusy) {
				t.Errorf("call %d gave %v", i, err)
			}
		}
	}}, PairOptions{})
	must(t, m.PushA(&PairA{at(0), "k", 1}))
	must(t, m.PushA(&PairA{at(0), "k", 5}))
	must(t, m.PushB(&PairB{at(1), "k", 2}))
	must(t, m.PushB(&PairB{at(2), "k", 6}))
	if matches != 2 {
		t.Errorf("%d matches, want 2", matches)
	}
}

func TestPanicInAHandlerFailsTheMatcher(t *testing.T) {
	m := NewPairMatcher(PairHandlers{Both: func(*PairBothMatch) { panic("in the handler") }}, PairOptions{})
	must(t, m.PushA(&PairA{at(0), "k", 1}))
	func() {
		defer func() {
			if recover() == nil {
				t.Error("the panic did not reach the caller")
			}
		}()
		_ = m.PushB(&PairB{at(1), "k", 2})
	}()
	if err := m.PushA(&PairA{at(2), "k", 1}); !errors.Is(err, runtime.ErrFailed) && !errors.Is(err, runtime.ErrBusy) {
		t.Errorf("the next call gave %v", err)
	}
}

func TestNilHandler(t *testing.T) {
	m := NewPairMatcher(PairHandlers{}, PairOptions{})
	must(t, m.PushA(&PairA{at(0), "k", 1}))
	must(t, m.PushB(&PairB{at(1), "k", 2}))
	if s := m.Stats(); s.Matches != 1 || s.Runs != 0 {
		t.Errorf("%+v", s)
	}
}

func TestCloneOutlivesTheHandler(t *testing.T) {
	var kept []*BurstAllMatch
	m := NewBurstMatcher(BurstHandlers{All: func(m *BurstAllMatch) { kept = append(kept, m.Clone()) }}, BurstOptions{})
	for i, key := range []string{"first", "other"} {
		for value := range int64(3) {
			must(t, m.PushA(&BurstA{at(i), key, value + 10*int64(i)}))
		}
		must(t, m.PushB(&BurstB{Ts: at(i), Key: key}))
	}
	var got []string
	for _, match := range kept {
		got = append(got, fmt.Sprint(match.Key, match.Amounts, match.End.Sub(at(0))))
	}
	expect(t, &got, "first[0 1 2] 0s", "other[10 11 12] 1s")
}

func TestIdleKeysAreFreed(t *testing.T) {
	m, _ := pairs(PairOptions{})
	for i := range 1000 {
		must(t, m.PushA(&PairA{at(0), fmt.Sprint(i), 1}))
	}
	if s := m.Stats(); s.Keys != 1000 || s.Runs != 1000 {
		t.Errorf("before: %+v", s)
	}
	must(t, m.AdvanceTo(at(61)))
	if s := m.Stats(); s.Keys != 0 || s.Runs != 0 || s.Evicted != 0 {
		t.Errorf("after: %+v", s)
	}
}
