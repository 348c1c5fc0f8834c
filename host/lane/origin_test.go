package lane

import (
	"context"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

// numbered is an event with the fields origin() and record_number().
type numbered struct {
	origin string
	number int64
}

func numberingDecoder(string) *decode.Decoder {
	return decode.New(decode.Program{Names: []string{"type"}, AsksNumber: true, Untyped: func(r *decode.Record) {
		*decode.Begin[numbered](&r.Builder, 0) = numbered{r.Origin(), r.RecordNumber()}
		r.End("numbered", 0)
	}})
}

func numberingSet(t *testing.T, b source.Binding, saved []state.Input) *Set {
	s := NewSet([]source.Binding{b}, Config{NewDecoder: numberingDecoder, Workers: 2, KeepsPlace: true, Say: t.Logf})
	t.Cleanup(s.Close)
	if err := s.Resume(saved, false, "the state"); err != nil {
		t.Fatal(err)
	}
	return s
}

// stopAfterOne takes the first event of the lane's chunk, and returns all that were left and a checkpoint.
func stopAfterOne(t *testing.T, s *Set) (events []numbered, saved []state.Input) {
	l := s.Lanes[0]
	for i := range l.Rest {
		events = append(events, *decode.Event[numbered](&l.Chunk.Batch, &l.Rest[i]))
	}
	l.Rest = l.Rest[1:]
	saved, err := s.Saved()
	if err != nil {
		t.Fatal(err)
	}
	return events, saved
}

func TestRecordsKeepTheirNumbersOverARestart(t *testing.T) {
	const records = "{\"a\":1}\n{\"a\":1}\n"
	path := filepath.Join(t.TempDir(), "in.jsonl")
	if err := os.WriteFile(path, []byte(records), 0o600); err != nil {
		t.Fatal(err)
	}
	for origin, read := range map[string]func(saved []state.Input) *Set{
		path: func(saved []state.Input) *Set {
			s := numberingSet(t, source.Binding{Path: path, Kind: source.File}, saved)
			if err := s.Open(context.Background(), live.Settings{}); err != nil {
				t.Fatal(err)
			}
			s.Start(context.Background())
			s.Lanes[0].Fetch()
			return s
		},
		"a/topic": func(saved []state.Input) *Set {
			s := numberingSet(t, source.Binding{Path: "broker", Kind: source.Network}, saved)
			l := s.Lanes[0]
			f := newFeed(l)
			if err := f.Message(live.Message{Origin: "a/topic", Data: []byte(records), Cursor: fixed("after")}); err != nil {
				t.Fatal(err)
			}
			l.take(<-f.queue)
			return s
		},
	} {
		first, saved := stopAfterOne(t, read(nil))
		again, _ := stopAfterOne(t, read(saved))
		elsewhere, _ := stopAfterOne(t, read(nil))
		if len(first) != 2 || first[0].origin != origin || first[0] == first[1] || again[0] != first[1] || elsewhere[0] == first[0] {
			t.Errorf("%s gave %v, then %v after a restart, and %v to another reader", origin, first, again, elsewhere)
		}
	}
}

func TestAPlaceInAMessageOfVersion1IsACount(t *testing.T) {
	const records = "{\"a\":1}\n{\"a\":2}\n{\"a\":3}\n"
	saved := []state.Input{{Key: "broker", Within: state.Within{Message: crc32.ChecksumIEEE([]byte(records)) | 1, Taken: 1}}}
	for left := 2; left > 0; left-- { // the second time, it is an offset
		s := numberingSet(t, source.Binding{Path: "broker", Kind: source.Network}, saved)
		f := newFeed(s.Lanes[0])
		if err := f.Message(live.Message{Data: []byte(records), Cursor: fixed("after")}); err != nil {
			t.Fatal(err)
		}
		s.Lanes[0].take(<-f.queue)
		var events []numbered
		if events, saved = stopAfterOne(t, s); len(events) != left {
			t.Errorf("%d events are left, want %d", len(events), left)
		}
	}
}
