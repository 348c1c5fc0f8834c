package runtime

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestHeldEventsComeOutByTimeAndThenByArrival(t *testing.T) {
	const lateness = 20
	random := rand.New(rand.NewPCG(6, 6))
	var core Core
	core.Init(Options{Lateness: lateness}, 0)
	var accepted, released []Waiting
	newest := int64(math.MinInt64 + lateness)
	for id := range uint32(5000) {
		event := Waiting{At: int64(id/4) - random.Int64N(lateness+5), ID: id}
		err := core.Accept(event.At, true)
		if errors.Is(err, ErrLate) != (event.At < newest-lateness) {
			t.Fatalf("an event at %d, with the newest at %d, gave %v", event.At, newest, err)
		}
		if err == nil {
			accepted, newest = append(accepted, event), max(newest, event.At)
			for core.Hold(event); core.Ready(); {
				released = append(released, core.Release())
			}
			core.Leave()
		}
	}
	for core.CatchUp(); core.Ready(); {
		released = append(released, core.Release())
	}
	slices.SortStableFunc(accepted, func(a, b Waiting) int { return cmp.Compare(a.At, b.At) })
	if !slices.Equal(released, accepted) || core.Counts.Late == 0 {
		t.Errorf("%d events were accepted and %d late; the %d released are not those in order", len(accepted), core.Counts.Late, len(released))
	}
}

func TestWindowsDoNotOverflowAtTheEndsOfTime(t *testing.T) {
	first, _ := EventTime(time.Date(1678, 1, 1, 0, 0, 0, 0, time.UTC))
	last, inRange := EventTime(time.Date(2261, 12, 31, 23, 59, 59, 999_999_999, time.UTC))
	if _, beyond := EventTime(Time(last).Add(1)); !inRange || beyond {
		t.Error("the range does not end with 2261")
	}
	const century = int64(100 * 365 * 24 * time.Hour)
	if at := SweepTime(last, century, 1); at <= Deadline(last, century) || Deadline(last, century) < last || at == Never {
		t.Errorf("the last run is swept at %d", at)
	}
	if !Expired(first, last, century) || Expired(last, first, century) || Expired(first, first+century, century) {
		t.Error("a window is misjudged across the whole range")
	}
}
