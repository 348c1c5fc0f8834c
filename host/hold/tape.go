package hold

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/cepgen/cepgen/host/input"
)

const segmentSize = 64 << 10

// tape is a text that can be read again, from the last offset that was passed. It reads its source only on
// behalf of a pipeline, and so never ahead.
type tape struct {
	source *input.Unpacker
	limit  int64
	turn   chan struct{} // a token for reading the source, which may wait for ever

	mutex    sync.Mutex
	segments []*[segmentSize]byte // the first holds the offset start
	start    int64                // a multiple of segmentSize
	end      int64
	passed   int64
	keeps    bool  // even past the limit
	err      error // that follows end
}

var (
	spareSegments = sync.Pool{New: func() any { return new([segmentSize]byte) }}

	errGivenUp = errors.New("the rest of it was given up")
	errDropped = errors.New("a part of it is no longer held")
)

func newTape(source *input.Unpacker, limit int) *tape {
	return &tape{source: source, limit: int64(limit), turn: make(chan struct{}, 1)}
}

func (t *tape) read(ctx context.Context, offset int64, space []byte) Stretch {
	n, err := t.readAt(ctx, offset, space)
	s := Stretch{Data: space[:n], Ended: err != nil, Notes: t.source.Notes()}
	if err != io.EOF {
		s.Fault = Describe(err)
	}
	return s
}

func (t *tape) readAt(ctx context.Context, offset int64, space []byte) (int, error) {
	if n, err := t.copyFrom(offset, space); n > 0 || err != nil {
		return n, err
	}
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	// The reader of an earlier pipeline may have had its turn meanwhile.
	if n, err := t.copyFrom(offset, space); n > 0 || err != nil {
		return n, err
	}
	n, err := t.source.Read(space)
	t.record(space[:n], err)
	return n, err
}

func (t *tape) copyFrom(offset int64, space []byte) (n int, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch {
	case offset < t.start || offset > t.end:
		return 0, errDropped
	case offset == t.end:
		return 0, t.err
	}
	space = space[:min(int64(len(space)), t.end-offset)]
	for at := offset - t.start; n < len(space); at = offset + int64(n) - t.start {
		n += copy(space[n:], t.segments[at/segmentSize][at%segmentSize:])
	}
	return n, nil
}

func (t *tape) record(data []byte, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if !t.keeps {
		t.dropBefore(t.end - t.limit)
	}
	for len(data) > 0 {
		if t.end%segmentSize == 0 {
			t.segments = append(t.segments, spareSegments.Get().(*[segmentSize]byte))
		}
		n := copy(t.segments[len(t.segments)-1][t.end%segmentSize:], data)
		data, t.end = data[n:], t.end+int64(n)
	}
	t.err = cmp.Or(t.err, err)
}

func (t *tape) dropBefore(offset int64) {
	dropped := 0
	for ; t.start+segmentSize <= min(offset, t.end); t.start += segmentSize {
		spareSegments.Put(t.segments[dropped])
		dropped++
	}
	if dropped > 0 {
		t.segments = t.segments[:copy(t.segments, t.segments[dropped:])]
	}
}

func (t *tape) pass(offset int64) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.passed = offset
	t.dropBefore(offset)
}

// keep turns the limit off or on, and reports whether it has cost nothing that is still needed.
func (t *tape) keep(keeps bool) (whole bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.keeps = keeps
	return t.passed >= t.start
}

// seal ends the text where it is, since its source is no longer to be read.
func (t *tape) seal() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.err = cmp.Or(t.err, errGivenUp)
}
