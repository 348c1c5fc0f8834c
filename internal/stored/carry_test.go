package stored

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/runtime/snapshot"
)

func carrying(dropped *[]string, startEmpty ...string) Options {
	o := options
	o.CarryOver, o.StartEmpty, o.OnDropped = true, startEmpty, func(query string) { *dropped = append(*dropped, query) }
	return o
}

func TestCarryOver(t *testing.T) {
	data, want, _ := unstopped(t)
	var dropped, got []string
	handlers := EditedHandlers{Shares: func(match *EditedSharesMatch) {
		got = append(got, fmt.Sprint(SharesMatch{Start: match.Start, End: match.End, X: match.X}))
	}}
	m := NewEditedMatcher(handlers, carrying(&dropped))
	must(t, m.PushB(&EditedB{Ts: 1}))
	before := m.Stats()
	changed, _ := errors.AsType[*snapshot.ChangedError](m.Restore(bytes.NewReader(data)))
	if changed == nil || changed.Explain() != "Totals (its steps have changed, from B b{2,} ; C c)" || m.Stats() != before || dropped != nil {
		t.Fatalf("got %v, %+v, %v; want a refusal of Totals that changes nothing", changed, m.Stats(), dropped)
	}

	m = NewEditedMatcher(handlers, carrying(&dropped, "*"))
	must(t, m.Restore(bytes.NewReader(data)))
	playEdited(t, m)
	if diff := cmp.Diff(want["Shares"], got) + cmp.Diff([]string{"Totals", "Threads", "Absent", "Linked", "Reader"}, dropped); diff != "" {
		t.Error(diff)
	}
}

// The runs are still stored, since a window that reports nothing is swept late.
func TestClosedRunsDoNotStandInTheWay(t *testing.T) {
	old := NewMatcher(Handlers{}, Options{})
	must(t, old.PushB(&B{Ts: 0}))
	var dropped []string
	for _, c := range []struct {
		now  time.Duration
		open bool
	}{{9 * time.Second, true}, {9*time.Second + 1, false}} {
		must(t, old.AdvanceTo(time.Unix(0, int64(c.now))))
		err := NewEditedMatcher(EditedHandlers{}, carrying(&dropped)).Restore(bytes.NewReader(taken(t, old)))
		if (err != nil) != c.open || slices.Contains(dropped, "Totals") {
			t.Errorf("at %v: got %v, and dropped %v", c.now, err, dropped)
		}
	}
}

func TestVersion1HasNoOutlines(t *testing.T) {
	data, err := os.ReadFile(samplePath(1))
	must(t, err)
	var dropped []string
	if must(t, NewMatcher(Handlers{}, carrying(&dropped)).Restore(bytes.NewReader(data))); dropped != nil {
		t.Errorf("unchanged queries lost their runs: %v", dropped)
	}
	changed, _ := errors.AsType[*snapshot.ChangedError](NewEditedMatcher(EditedHandlers{}, carrying(&dropped)).Restore(bytes.NewReader(data)))
	if changed == nil || !slices.Equal(changed.Queries, []string{"Shares", "Totals"}) || !strings.Contains(changed.Reasons[0], "under the old rules first") {
		t.Fatalf("got %v", changed)
	}

	renewed := NewMatcher(Handlers{}, options) // as that reason advises
	must(t, renewed.Restore(bytes.NewReader(data)))
	must(t, NewEditedMatcher(EditedHandlers{}, carrying(&dropped, "Totals")).Restore(bytes.NewReader(taken(t, renewed))))
}
