package onestep

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const stoppedAt = 20 // the number of events that the stored snapshot has seen

// play pushes events that come several to a second, so that runs of different keys tie in age.
func play(t *testing.T, m *Matcher, from, to int64) {
	t.Helper()
	for i := from; i < to; i++ {
		if err := m.PushA(&A{Ts: i / 5, User: []string{"ann", "bob"}[i%2], N: i * 7 % 3}); err != nil {
			t.Fatal(err)
		}
	}
}

func finish(t *testing.T, start func(*Matcher)) (matches []string) {
	m := NewMatcher(Handlers{
		Now:     func(m *NowMatch) { matches = append(matches, fmt.Sprint("Now", *m)) },
		Later:   func(m *LaterMatch) { matches = append(matches, fmt.Sprint("Later", *m)) },
		LaterBy: func(m *LaterByMatch) { matches = append(matches, fmt.Sprint("LaterBy", *m)) },
		Pair:    func(m *PairMatch) { matches = append(matches, fmt.Sprint("Pair", *m)) },
	}, Options{})
	start(m)
	matches = nil
	play(t, m, stoppedAt, 2*stoppedAt)
	if err := m.Drain(); err != nil {
		t.Fatal(err)
	}
	return matches
}

func TestASnapshotWithLongerKeysOpens(t *testing.T) {
	want := finish(t, func(m *Matcher) { play(t, m, 0, stoppedAt) })
	got := finish(t, func(m *Matcher) {
		data, err := os.ReadFile("testdata/v1.snapshot")
		if err == nil {
			err = m.Restore(bytes.NewReader(data))
		}
		if err != nil {
			t.Fatal(err)
		}
	})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-unstopped +restored):\n%s", diff)
	}
}

func TestRunsThatNoEventVisitsAreNotLimitedByKey(t *testing.T) {
	const events = 50
	later := 0
	m := NewMatcher(Handlers{Later: func(*LaterMatch) { later++ }, LaterBy: func(*LaterByMatch) { later++ }}, Options{MaxRunsPerKey: 5})
	play(t, m, 0, events)
	if err := m.Drain(); err != nil || later != 2*events {
		t.Errorf("got %d matches and %v, want %d", later, err, 2*events)
	}
}
