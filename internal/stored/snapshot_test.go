package stored

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/snapshot"
)

var addSample = flag.Bool("add-sample", false, "write the sample of the current version, if there is none")

func samplePath(version int) string { return fmt.Sprintf("testdata/v%d.snapshot", version) }

func taken(t testing.TB, m *Matcher) []byte {
	t.Helper()
	var data bytes.Buffer
	must(t, m.Snapshot(&data))
	return data.Bytes()
}

// unstopped returns a snapshot from the middle of the stream, and what the matcher went on to give.
func unstopped(t testing.TB) ([]byte, recorder, Stats) {
	m, matches := newRecorded()
	play(t, m, 0, stoppedAt)
	data := taken(t, m)
	clear(matches)
	play(t, m, stoppedAt, streamLength)
	return data, matches, m.Stats()
}

func TestEveryReleasedVersionOpens(t *testing.T) {
	current, want, stats := unstopped(t)
	if _, err := os.Stat(samplePath(snapshot.Version)); err != nil && *addSample {
		must(t, os.WriteFile(samplePath(snapshot.Version), current, 0o644))
	}
	for version := 1; version <= snapshot.Version; version++ {
		data, err := os.ReadFile(samplePath(version))
		must(t, err)
		m, got := newRecorded()
		must(t, m.Restore(bytes.NewReader(data)))
		play(t, m, stoppedAt, streamLength)
		if diff := cmp.Diff(want, got) + cmp.Diff(stats, m.Stats()); diff != "" {
			t.Errorf("version %d (-unstopped +restored):\n%s", version, diff)
		}
	}
}

// Without this, a sample that lost a query's runs could pass the test above.
func TestEveryQueryDependsOnTheSample(t *testing.T) {
	_, want, _ := unstopped(t)
	m, got := newRecorded()
	play(t, m, stoppedAt, streamLength)
	for _, q := range ceqQueries {
		if slices.Equal(got[q.Name], want[q.Name]) {
			t.Errorf("%s gives the same matches from an empty start", q.Name)
		}
	}
}

func TestDamageIsRefusedWhole(t *testing.T) {
	data, want, _ := unstopped(t)
	m, got := newRecorded()
	must(t, m.Restore(bytes.NewReader(data)))
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{flipped, data[:i]} {
			if err := m.Restore(bytes.NewReader(damaged)); !errors.Is(err, snapshot.ErrDamaged) {
				t.Fatalf("damage at byte %d gave %v", i, err)
			}
		}
	}
	if play(t, m, stoppedAt, streamLength); !cmp.Equal(want, got) {
		t.Errorf("a refused snapshot changed the matcher:\n%s", cmp.Diff(want, got))
	}
}

func TestLaterVersionAsksForAnUpgrade(t *testing.T) {
	data, _, _ := unstopped(t)
	sealed := data[:len(data)-4]
	binary.LittleEndian.PutUint32(sealed[len("cepgen snapshot\n"):], snapshot.Version+1)
	data = binary.LittleEndian.AppendUint32(sealed, crc32.Checksum(sealed, crc32.MakeTable(crc32.Castagnoli)))
	m, _ := newRecorded()
	if err := m.Restore(bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func TestRestoreReadsNoFurtherThanItsSnapshot(t *testing.T) {
	data, _, _ := unstopped(t)
	m, _ := newRecorded()
	for range 2 { // into a new matcher, and then into one with state
		reader := bytes.NewReader(append(data, "more"...))
		if must(t, m.Restore(reader)); reader.Len() != len("more") {
			t.Errorf("%d bytes are left", reader.Len())
		}
	}
}

func TestEditedRules(t *testing.T) {
	data, want, _ := unstopped(t)
	var changed *snapshot.ChangedError
	err := NewEditedMatcher(EditedHandlers{}, options).Restore(bytes.NewReader(data))
	if !errors.As(err, &changed) || !slices.Equal(changed.Queries, []string{"Shares", "Totals"}) {
		t.Fatalf("got %v, want a refusal of Shares and Totals alone", err)
	}

	var dropped []string
	got, agreed := recorder{}, options
	agreed.StartEmpty, agreed.OnDropped = []string{"Shares", "Totals"}, func(query string) { dropped = append(dropped, query) }
	m := NewEditedMatcher(EditedHandlers{Steps: record[EditedStepsMatch](got, "Steps")}, agreed)
	must(t, m.Restore(bytes.NewReader(data)))
	playEdited(t, m)
	lost := []string{"Shares", "Totals", "Threads", "Absent", "Linked", "Reader"}
	if diff := cmp.Diff(want["Steps"], got["Steps"]) + cmp.Diff(lost, dropped); diff != "" {
		t.Error(diff)
	}
}

func playEdited(t testing.TB, m *EditedMatcher) {
	for i := stoppedAt; i < streamLength; i++ {
		switch e := eventAt(i).(type) {
		case *A:
			must(t, m.PushA(&EditedA{Ts: e.Ts, User: e.User, N: e.N, X: e.X, Note: e.Note, From: e.From}))
		case *B:
			must(t, m.PushB((*EditedB)(e)))
		case *C:
			must(t, m.PushC((*EditedC)(e)))
		}
	}
	must(t, m.Drain())
}

func TestRestoreRevivesAFailedMatcher(t *testing.T) {
	data, _, stats := unstopped(t)
	panics := true
	m := NewMatcher(Handlers{Steps: func(*StepsMatch) {
		if panics {
			panic("in the handler")
		}
	}}, options)
	func() {
		defer func() { _ = recover() }()
		play(t, m, 0, streamLength)
	}()
	if err := m.Snapshot(new(bytes.Buffer)); !errors.Is(err, runtime.ErrFailed) {
		t.Fatalf("a snapshot of a failed matcher gave %v", err)
	}
	panics = false
	must(t, m.Restore(bytes.NewReader(data)))
	if play(t, m, stoppedAt, streamLength); m.Stats() != stats {
		t.Errorf("got %+v, want %+v", m.Stats(), stats)
	}
}

// FuzzRestore alters bodies and seals them anew, to get past the checksum. A matcher that accepts
// one must go on working.
func FuzzRestore(f *testing.F) {
	for _, events := range []int{0, 3, 12, 40, stoppedAt} {
		m, _ := newRecorded()
		play(f, m, 0, events)
		body, err := snapshot.Open(bytes.NewReader(taken(f, m)))
		must(f, err)
		f.Add(body, uint8(events))
	}
	f.Fuzz(func(t *testing.T, body []byte, next uint8) {
		m := NewMatcher(Handlers{}, options)
		if m.Restore(bytes.NewReader(body)) == nil {
			return // the body is itself a snapshot
		}
		if edited := NewEditedMatcher(EditedHandlers{}, carrying(new([]string), "*")); edited.Restore(bytes.NewReader(snapshot.Seal(body))) == nil {
			must(t, edited.Drain())
		}
		if m.Restore(bytes.NewReader(snapshot.Seal(body))) != nil {
			return
		}
		for i := range 40 {
			if err := push(m, int(next)+i); err != nil && !errors.Is(err, runtime.ErrLate) {
				t.Fatal(err)
			}
		}
		must(t, NewMatcher(Handlers{}, options).Restore(bytes.NewReader(taken(t, m))))
		must(t, m.Drain())
	})
}
