package journal

// A server may store only the start of an atomic step, as one without peers does when it fills. The
// batches of such a step have no record, and their writer, or its successor, uses their numbers again,
// perhaps for other data. So of the copies of a batch only the last counts, and only once a record
// covers it. A reader holds back the latest batch of each subject until one of these shows that:
//
//   - A higher number follows, which a writer uses only after a commit.
//   - The writer's next record was stored in the same step.
//   - The writer's latest record counts the batch, and no copy follows it.

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// longestHold is how long a reader with a backlog waits for a higher number, which costs no request.
const longestHold = 200 * time.Millisecond

// Writer is whoever commits the batches of a subject. The zero value has committed none.
type Writer struct {
	Records string // the subject of its records
	// Committed returns how many of the batches its latest record counts.
	Committed func(context.Context) (uint64, error)
}

// CommittedReader is a Reader of the batches that a record covers. They come in order for each subject.
type CommittedReader struct {
	Reader
	Writer func(subject string) Writer

	held []heldBatch
}

type heldBatch struct {
	Batch
	since time.Time
}

// Fetch returns the next batches, or none if there are none yet.
func (r *CommittedReader) Fetch(ctx context.Context) (batches []Batch, err error) {
	for {
		read, err := r.Reader.Fetch(ctx)
		if err != nil {
			return nil, err
		}
		for _, b := range read {
			if i := slices.IndexFunc(r.held, func(h heldBatch) bool { return h.Subject == b.Subject }); i >= 0 {
				if r.held[i].Number < b.Number {
					batches = append(batches, r.held[i].Batch)
				}
				r.held = slices.Delete(r.held, i, i+1)
			}
			r.held = append(r.held, heldBatch{b, time.Now()})
		}
		ended := r.AtEnd || len(read) == 0
		for i := 0; i < len(r.held); i++ {
			if h := r.held[i]; ended || time.Since(h.since) > longestHold {
				if covered, err := r.Stream.covers(ctx, r.Writer(h.Subject), h.Batch); err != nil {
					return nil, err
				} else if covered {
					batches, r.held = append(batches, h.Batch), slices.Delete(r.held, i, i+1)
					i--
				}
			}
		}
		if ended || len(batches) > 0 {
			return batches, nil
		}
	}
}

// Unread is a sequence at or before every batch that is still to be returned.
func (r *CommittedReader) Unread() uint64 {
	seq := r.Seq
	if r.parts > 0 {
		seq = r.partial.From
	}
	if len(r.held) > 0 {
		seq = r.held[0].From
	}
	return seq
}

// Rewind has the batches from a sequence on read again.
func (r *CommittedReader) Rewind(seq uint64) {
	r.Reader, r.held = Reader{Stream: r.Stream, Filter: r.Filter, Seq: min(seq, r.Unread())}, nil
}

func (s Stream) covers(ctx context.Context, w Writer, b Batch) (bool, error) {
	if w.Records == "" {
		return false, nil
	}
	if whole, err := s.recordedInStep(ctx, w.Records, b); whole || err != nil {
		return whole, err
	}
	// In this order, since no copy can be stored after the record.
	if count, err := w.Committed(ctx); count < b.Number || err != nil {
		return false, err
	}
	copied, err := s.Holds(ctx, b.Subject, b.To, b.Number)
	return !copied, err
}

// recordedStep is the latest step that is known to hold a writer's record. Its readers share it, so
// that one of them asks for all.
type recordedStep struct {
	mutex sync.Mutex
	id    string
}

func (s Stream) recordedInStep(ctx context.Context, records string, b Batch) (bool, error) {
	if b.step == "" {
		return false, nil
	}
	known := entry(s.Link, s.recorded, records)
	known.mutex.Lock()
	defer known.mutex.Unlock()
	if known.id == b.step {
		return true, nil
	}
	// One try, since others wait. The caller's other way outlasts an outage.
	next, err := s.next(ctx, records, b.To)
	if err != nil || next.Seq == 0 {
		return false, context.Cause(ctx)
	}
	if header, err := nats.DecodeHeadersMsg(next.Header); err == nil {
		known.id = header.Get(jetstreamext.BatchIDHeader)
	}
	return known.id == b.step, nil
}
