//go:build long

package journal

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/host/cluster/server"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStream(t *testing.T) Stream {
	s, err := server.Start(server.Options{Listen: "0", Store: t.TempDir(), Say: func(string, ...any) {}})
	check(t, err)
	t.Cleanup(s.Stop)
	conn, err := nats.Connect(s.URL(), nats.SyncQueueLen(QueueLength))
	check(t, err)
	t.Cleanup(conn.Close)
	link, err := NewLink(conn, t.Logf)
	check(t, err)
	stream := Stream{link, "TEST"}
	check(t, stream.Create(t.Context(), "test.>", 1))
	return stream
}

func readAll(t *testing.T, s Stream, filter string) (all []Batch) {
	for r := (Reader{Stream: s, Filter: filter}); !r.AtEnd; {
		batches, err := r.Fetch(t.Context())
		if check(t, err); len(batches) == 0 {
			break
		}
		all = append(all, batches...)
	}
	return all
}

// Two writers race for each log, over one link, so their commits share atomic steps.
func TestRivalsWriteEachBatchOnce(t *testing.T) {
	const logs, length = 4, 12
	s := newStream(t)
	var writers sync.WaitGroup
	for writer := range 2 * logs {
		writers.Go(func() {
			batches, records := fmt.Sprint("test.batches.", writer%logs), fmt.Sprint("test.record.", writer%logs)
			for number, seq := uint64(1), uint64(0); number <= length; number++ {
				next, err := s.Commit(t.Context(), []Batch{{Subject: batches, Number: number}}, records, seq, fmt.Append(nil, number, writer))
				if rival, lost := errors.AsType[*Superseded](err); lost {
					next = rival.Latest.Seq
					_, err = fmt.Sscan(string(rival.Latest.Data), &number)
				}
				if seq = next; err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
	for log := range logs {
		var numbers []uint64
		for _, b := range readAll(t, s, fmt.Sprint("test.batches.", log)) {
			numbers = append(numbers, b.Number)
		}
		if fmt.Sprint(numbers) != "[1 2 3 4 5 6 7 8 9 10 11 12]" {
			t.Errorf("log %d has the batches %v", log, numbers)
		}
	}
}

func TestBatchesOfAnySizeAndNumberComeBack(t *testing.T) {
	s := newStream(t)
	batches := []Batch{{Data: bytes.Repeat([]byte("a line\n"), largestPart)}, {Data: make([]byte, largestPart+1)}}
	for range 2 * fetchMessages {
		batches = append(batches, Batch{Data: []byte("x")}, Batch{})
	}
	batches = batches[:MostMessages-20]
	for i := range batches {
		batches[i].Subject, batches[i].Number = "test.batches", uint64(i+1)
	}
	seq, err := s.Commit(t.Context(), batches, "test.record", 0, []byte("first"))
	check(t, err)
	got := readAll(t, s, "test.batches")
	if len(got) != len(batches) {
		t.Fatalf("%d of %d batches", len(got), len(batches))
	}
	for i, b := range got {
		if b.Number != batches[i].Number || !bytes.Equal(b.Data, batches[i].Data) {
			t.Errorf("batch %d has the number %d and %d bytes", i+1, b.Number, len(b.Data))
		}
	}
	if _, err := s.Commit(t.Context(), append(batches, batches...), "test.record", seq, []byte("second")); !IsFinal(err) || !strings.Contains(err.Error(), "limit of 1000") {
		t.Errorf("too large a commit gives %v", err)
	}

	check(t, s.Trim(t.Context(), "", got[0].From+1))
	if left := readAll(t, s, "test.batches"); left[0].Number != 2 {
		t.Errorf("a batch without its first part is read: %d", left[0].Number)
	}
}

func TestAFrameOfAnotherVersionIsRefused(t *testing.T) {
	s := newStream(t)
	_, err := s.js.PublishMsg(t.Context(), &nats.Msg{Subject: "test.batches", Header: nats.Header{batchHeader: {"2 1 1 1"}}})
	check(t, err)
	r := Reader{Stream: s, Filter: "test.batches"}
	if _, err := r.Fetch(t.Context()); !IsFinal(err) || !strings.Contains(err.Error(), "reads version 1") {
		t.Errorf("got %v", err)
	}
}
