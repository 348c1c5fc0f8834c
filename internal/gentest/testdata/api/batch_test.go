package api

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

// pairEvent is an A, or a B with the same fields.
type pairEvent struct {
	PairA
	isB bool
}

func (e *pairEvent) add(b *PairMatcherBatch) {
	if e.isB {
		b.AddB((*PairB)(&e.PairA))
	} else {
		b.AddA(&e.PairA)
	}
}

func (e *pairEvent) push(m *PairMatcher) error {
	if e.isB {
		return m.PushB((*PairB)(&e.PairA))
	}
	return m.PushA(&e.PairA)
}

// crowd returns 100 s of events that keep enough runs open for a batch to fetch ahead. Some are late, or have no time.
func crowd() []pairEvent {
	rng := rand.New(rand.NewPCG(1, 2))
	events := make([]pairEvent, 125_000)
	for i := range events {
		ts := at(0).Add(time.Duration(i) * 800 * time.Microsecond)
		switch rng.IntN(100) {
		case 0:
			ts = time.Time{}
		case 1, 2:
			ts = ts.Add(-time.Duration(rng.IntN(2000)) * time.Millisecond)
		}
		events[i] = pairEvent{PairA{ts, strconv.Itoa(rng.IntN(100_000)), rng.Int64N(10)}, rng.IntN(4) == 0}
	}
	return events
}

func TestBatchesGiveWhatSinglePushesDo(t *testing.T) {
	events := crowd()
	for _, lateness := range []time.Duration{0, time.Second} {
		single, want := pairs(PairOptions{Lateness: lateness})
		for i := range events {
			if err := events[i].push(single); err != nil {
				*want = append(*want, fmt.Sprint(i, err))
			}
		}
		m, got := pairs(PairOptions{Lateness: lateness})
		b, rng, restored := m.NewBatch(), rand.New(rand.NewPCG(3, 4)), false
		for from, to := 0, 0; from < len(events); from = to {
			to = min(from+rng.IntN(300), len(events))
			for _, e := range events[from:to] {
				e.add(b)
			}
			if !restored && from > len(events)/2 && m.core.Large() { // under a batch that has noted its keys
				var snapshot bytes.Buffer
				must(t, errors.Join(m.Snapshot(&snapshot), m.Restore(&snapshot)))
				restored = true
			}
			var first error
			err := b.Push(func(i int, err error) {
				if *got = append(*got, fmt.Sprint(from+i, err)); first == nil {
					first = err
				}
			})
			if err != first {
				t.Fatalf("Push returned %v, and the first error was %v", err, first)
			}
		}
		if stats := m.Stats(); !slices.Equal(*got, *want) || stats != single.Stats() || stats.Late == 0 || stats.Matches == 0 || !restored {
			t.Errorf("lateness %v: %d lines and %+v, want %d and %+v", lateness, len(*got), stats, len(*want), single.Stats())
		}
	}
}

func TestBatchesAllocateNothing(t *testing.T) {
	events := crowd()
	m := NewPairMatcher(PairHandlers{Both: func(*PairBothMatch) {}}, PairOptions{Reserve: 100_000})
	b, refusals := m.NewBatch(), 0
	play := func(events []pairEvent) {
		for some := range slices.Chunk(events, 200) {
			for i := range some {
				some[i].add(b)
			}
			_ = b.Push(func(int, error) { refusals++ })
		}
	}
	play(events[:100_000])
	if n := mallocs(func() { play(events[100_000:]) }); n != 0 || refusals == 0 || !m.core.Large() {
		t.Errorf("%d allocations, %d refusals, %+v", n, refusals, m.Stats())
	}
}

func TestHandlersAddToABatchButPushNone(t *testing.T) {
	var b, other *PairMatcherBatch
	got := new([]string)
	m := NewPairMatcher(PairHandlers{Both: func(match *PairBothMatch) {
		if *got = append(*got, fmt.Sprint(match.X, match.Y)); match.Y == 2 {
			b.AddA(&PairA{at(2), "k", 3})
			b.AddB(&PairB{at(3), "k", 4})
		}
		for _, err := range []error{b.Push(nil), other.Push(nil)} {
			if !errors.Is(err, runtime.ErrBusy) {
				t.Errorf("a push from a handler gave %v", err)
			}
		}
	}}, PairOptions{})
	b, other = m.NewBatch(), m.NewBatch()
	other.AddA(&PairA{at(4), "k", 5})
	other.AddB(&PairB{at(5), "k", 6})
	b.AddA(&PairA{at(0), "k", 1})
	b.AddB(&PairB{at(1), "k", 2})
	must(t, b.Push(nil))
	expect(t, got, "1 2", "3 4")
	must(t, errors.Join(other.Push(nil), b.Push(nil)))
	expect(t, got, "1 2", "3 4", "5 6")
}

func TestPanicEmptiesABatch(t *testing.T) {
	b := NewPairMatcher(PairHandlers{Both: func(*PairBothMatch) { panic("in the handler") }}, PairOptions{}).NewBatch()
	b.AddA(&PairA{at(0), "k", 1})
	b.AddB(&PairB{at(1), "k", 2})
	b.AddB(&PairB{at(1), "k", 3})
	func() {
		defer func() {
			if recover() == nil {
				t.Error("the panic did not reach the caller")
			}
		}()
		_ = b.Push(nil)
	}()
	must(t, b.Push(nil))
	b.AddA(&PairA{at(2), "k", 1})
	if err := b.Push(nil); !errors.Is(err, runtime.ErrFailed) {
		t.Errorf("a later push gave %v", err)
	}
}

func TestBatchGivesWayToEventsNames(t *testing.T) {
	matches := 0
	m := NewClashMatcher(ClashHandlers{All: func(*ClashAllMatch) { matches++ }}, ClashOptions{})
	b := m.NewBatch()
	must(t, m.PushBatch(&ClashBatch{at(0), 1}))
	b.AddMatcherBatch(&ClashMatcherBatch{at(1), 1})
	b.AddEntry(&ClashEntry{at(2), 1})
	if must(t, b.Push(nil)); matches != 1 {
		t.Errorf("%d matches", matches)
	}
}
