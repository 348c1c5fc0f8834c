package stored

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/runtime/snapshot"
)

const crowdEvents = 60_000

// playCrowd pushes a stream whose windows hold tens of thousands of keys, each with a few events on
// both sides of crowdEvents. One note is longer than the buffers that snapshots pass through.
func playCrowd(t *testing.T, m *Matcher, from, to int) {
	t.Helper()
	for i := from; i < to; i++ {
		ts, user := 1_800_000_000_000+int64(i/15), fmt.Sprint("user ", i/4%(crowdEvents/4), strings.Repeat("+", i/4%2*20))
		switch e := eventAt(i).(type) {
		case *A:
			if e.Ts, e.User = ts, user; i%20_000 < 4 {
				e.Note.Set(strings.Repeat("long ", 40_000))
			}
			must(t, m.PushA(e))
		case *B:
			e.Ts, e.User = ts, user
			must(t, m.PushB(e))
		case *C:
			e.Ts, e.User = ts, user
			must(t, m.PushC(e))
		}
	}
}

func TestALargeSnapshotRestoresIntoANewMatcherAndAUsedOne(t *testing.T) {
	first, want := newRecorded()
	playCrowd(t, first, 0, crowdEvents)
	data := taken(t, first)
	clear(want)
	playCrowd(t, first, crowdEvents, crowdEvents*3/2)
	must(t, first.Drain())
	for _, used := range []int{0, stoppedAt} {
		m, got := newRecorded()
		play(t, m, 0, used)
		clear(got)
		must(t, m.Restore(iotest.HalfReader(bytes.NewReader(data))))
		playCrowd(t, m, crowdEvents, crowdEvents*3/2)
		must(t, m.Drain())
		for _, q := range ceqQueries {
			if len(want[q.Name]) == 0 || !slices.Equal(got[q.Name], want[q.Name]) {
				t.Errorf("after %d events: the %d matches of %s are not the %d wanted", used, len(got[q.Name]), q.Name, len(want[q.Name]))
			}
		}
		if m.Stats() != first.Stats() {
			t.Errorf("after %d events: got %+v, want %+v", used, m.Stats(), first.Stats())
		}
	}
}

// allocated returns all the bytes that do allocates, and those of them that stay live.
func allocated(do func()) (all, live float64) {
	var before, after goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&before)
	do()
	goruntime.GC()
	goruntime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc), float64(after.HeapAlloc) - float64(before.HeapAlloc)
}

func TestSnapshotsNeedLittleMemoryBesideTheMatchers(t *testing.T) {
	first, second := NewMatcher(Handlers{}, Options{}), NewMatcher(Handlers{}, Options{})
	_, own := allocated(func() { playCrowd(t, first, 0, crowdEvents) })
	writing, _ := allocated(func() { must(t, first.Snapshot(io.Discard)) })
	data := taken(t, first)
	reading, _ := allocated(func() { must(t, second.Restore(bytes.NewReader(data))) })
	t.Logf("a matcher of %.0f bytes, with a snapshot of %d, allocates %.0f to write it and %.0f to read it", own, len(data), writing, reading)
	if writing > own/2 || reading > own*3/2 {
		t.Error("that is more than half again")
	}
}

func TestDamageLeavesANewMatcherNew(t *testing.T) {
	data, _, _ := unstopped(t)
	unused, want := newRecorded()
	empty := taken(t, unused)
	m, got := newRecorded()
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{flipped, data[:i]} {
			if err := m.Restore(bytes.NewReader(damaged)); !errors.Is(err, snapshot.ErrDamaged) {
				t.Fatalf("damage at byte %d gave %v", i, err)
			}
			if !bytes.Equal(taken(t, m), empty) {
				t.Fatalf("damage at byte %d left %+v", i, m.Stats())
			}
		}
	}
	play(t, unused, 0, streamLength)
	if play(t, m, 0, streamLength); !cmp.Equal(want, got) {
		t.Errorf("a refused snapshot changed the matcher:\n%s", cmp.Diff(want, got))
	}
}

var errBroken = errors.New("broken")

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic(errBroken) }

func TestAReaderThatFailsLeavesANewMatcherNew(t *testing.T) {
	m := NewMatcher(Handlers{}, options)
	playCrowd(t, m, 0, crowdEvents/4)
	data := taken(t, m)
	for _, rest := range []io.Reader{iotest.ErrReader(errBroken), panicking{}} {
		m := NewMatcher(Handlers{}, options)
		err := func() (err error) {
			defer func() {
				if p := recover(); p != nil {
					err = p.(error)
				}
			}()
			return m.Restore(io.MultiReader(bytes.NewReader(data[:len(data)-100]), rest))
		}()
		if err != errBroken || m.Stats() != (Stats{}) {
			t.Errorf("%T gave %v, and left %+v", rest, err, m.Stats())
		}
	}
}

// cramped takes so many bytes, fails once, and then takes any.
type cramped struct{ room, after int }

func (w *cramped) Write(p []byte) (int, error) {
	if w.room < 0 {
		w.after += len(p)
	} else if w.room -= len(p); w.room < 0 {
		return 0, errBroken
	}
	return len(p), nil
}

func TestSnapshotStopsAtAWritersError(t *testing.T) {
	m := NewMatcher(Handlers{}, options)
	playCrowd(t, m, 0, crowdEvents/4)
	data := taken(t, m)
	for _, room := range []int{0, len(data) / 2, len(data) - 1} {
		w := &cramped{room: room}
		if err := m.Snapshot(w); !errors.Is(err, errBroken) || w.after > 0 {
			t.Errorf("room for %d bytes gave %v, and %d more were written", room, err, w.after)
		}
	}
	if !bytes.Equal(taken(t, m), data) {
		t.Error("the next snapshot differs")
	}
}
