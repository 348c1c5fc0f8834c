package hold

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
)

// readFrom returns the rest of a tape, and why it ends.
func readFrom(t *testing.T, tape *tape, offset int64) (string, error) {
	var text []byte
	for {
		s := tape.read(t.Context(), offset+int64(len(text)), make([]byte, 50_000))
		if text = append(text, s.Data...); s.Ended {
			return string(text), Fault(s.Fault)
		}
	}
}

func TestATextIsGivenAgainFromWhatWasPassed(t *testing.T) {
	text := strings.Repeat("0123456789 \n", 40_000)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.WriteString(w, text)
	w.Close()
	tape := newTape(input.NewUnpacker(&packed, ""), len(text))
	for _, offset := range []int64{0, 1, segmentSize, 3*segmentSize - 1, int64(len(text))} {
		tape.pass(offset)
		if got, err := readFrom(t, tape, offset); got != text[offset:] || err != nil || !tape.keep(false) {
			t.Errorf("from %d: %d bytes, %v", offset, len(got), err)
		}
	}
	if len(tape.segments) > 1 {
		t.Errorf("%d segments are kept of a text that has been passed", len(tape.segments))
	}
}

func TestATextPastItsLimitCannotBeGivenAgain(t *testing.T) {
	text := strings.Repeat("0123456789 \n", 40_000)
	for _, keeps := range []bool{false, true} {
		tape := newTape(input.NewUnpacker(strings.NewReader(text), ""), segmentSize)
		tape.keep(keeps)
		if got, _ := readFrom(t, tape, 0); got != text {
			t.Errorf("the first reading gave %d bytes", len(got))
		}
		if _, err := readFrom(t, tape, 0); tape.keep(true) != keeps || (err == nil) != keeps {
			t.Errorf("with keeping %t, the second gave %v", keeps, err)
		}
	}
}

// A pipeline reads on one goroutine and matches on another, and may be replaced between their reports.
func TestATextEndsWithWhicheverReportComesFirst(t *testing.T) {
	for _, steps := range [][]Step{{Finished, Released}, {Released, Finished}, {Released}} {
		synctest.Test(t, func(t *testing.T) {
			s := newHeld(1, Request{})
			defer s.close()
			s.run = func(r live.Receiver) error { return r.Stream(live.Stream{Reader: strings.NewReader("text")}) }
			s.Next(t.Context(), Receipt{})
			synctest.Wait()
			for _, step := range steps {
				s.Report(Report{Piece: 1, Step: step, Fault: "cut short"})
			}
			synctest.Wait()
			if d, _ := s.Next(t.Context(), Receipt{}); !d.Ended || d.Fault != "cut short" || len(d.Pieces) > 0 {
				t.Errorf("after the steps %v: %+v", steps, d)
			}
		})
	}
}

func TestAPieceIsGivenToEachPipelineUntilItIsReleased(t *testing.T) {
	s, sent := newHeld(1, Request{}), make(chan struct{})
	var answered live.Tally
	s.run = func(r live.Receiver) error {
		defer close(sent)
		for _, text := range []string{"a", "b", "c"} {
			r.Message(live.Message{Data: []byte(text), Cursor: func() string { return text }, Done: func(t live.Tally) { answered = t }})
		}
		return nil
	}
	all := func() (texts string) {
		d, _ := s.Next(t.Context(), Receipt{})
		for _, p := range d.Pieces {
			texts += string(p.Data)
		}
		return texts
	}
	all()
	<-sent
	s.Report(Report{Piece: 2, Step: Released})
	s.Report(Report{Piece: 2, Step: Answered, Tally: live.Tally{Events: 7}})
	if got := all(); got != "ac" || s.Cursor() != "b" || answered.Events != 7 {
		t.Errorf("%q is left, the cursor is %q, and the answer was %+v", got, s.Cursor(), answered)
	}
}
