package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// What one request may bring.
const (
	fetchMessages = 256
	fetchBytes    = 1 << 20
)

// QueueLength is the nats.SyncQueueLen that holds any answer. The client makes a queue for each request,
// and one of its default length takes half a megabyte.
const QueueLength = fetchMessages + 1

// pendingHeader counts the messages that fit the filter, and follow the one that has it.
const pendingHeader = "Nats-Num-Pending"

// Reader reads batches in the order of a stream. Any replica may answer, so it may lag; its caller
// checks the numbers.
type Reader struct {
	Stream Stream
	Filter string // the subjects
	Seq    uint64 // where the next request starts
	// AtEnd says that the last request left nothing to read.
	AtEnd bool

	partial Batch
	parts   int // in partial
}

// Fetch returns the next batches, or none if there are none yet.
func (r *Reader) Fetch(ctx context.Context) (batches []Batch, err error) {
	err = r.Stream.Retry(ctx, func() error {
		for {
			before := r.Seq
			err := r.request(ctx, &batches)
			if len(batches) > 0 && !IsFinal(err) {
				return nil
			}
			if errors.Is(err, nats.ErrNoResponders) || isUnanswered(err) { // only the leader says that a stream is gone
				if _, cause := r.Stream.next(ctx, r.Filter, math.MaxInt64); cause != nil {
					return cause
				}
			}
			if err != nil || r.Seq == before {
				return err
			}
		}
	})
	return batches, err
}

func (r *Reader) request(ctx context.Context, batches *[]Batch) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	r.AtEnd = false
	messages, err := jetstreamext.GetBatch(ctx, r.Stream.js, r.Stream.Name, fetchMessages,
		jetstreamext.GetBatchSeq(max(r.Seq, 1)), jetstreamext.GetBatchSubject(r.Filter), jetstreamext.GetBatchMaxBytes(fetchBytes))
	if err != nil {
		return fmt.Errorf("%s: %w", r.Stream.Name, err)
	}
	previous := uint64(0)
	for m, err := range messages {
		switch {
		case errors.Is(err, jetstreamext.ErrNoMessages):
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w", r.Stream.Name, err)
		case m.Header.Get(jetstream.LastSequenceHeader) != strconv.FormatUint(previous, 10):
			return fmt.Errorf("%s: part of an answer was lost", r.Stream.Name)
		}
		if err := r.take(m, batches); err != nil {
			return err
		}
		previous, r.Seq, r.AtEnd = m.Sequence, m.Sequence+1, m.Header.Get(pendingHeader) == "0"
	}
	return ctx.Err()
}

// take passes over a batch that lacks a part, which its number then shows to be missing.
func (r *Reader) take(m *jetstream.RawStreamMsg, batches *[]Batch) error {
	var version, part, parts int
	var number uint64
	frame := m.Header.Get(batchHeader)
	if _, err := fmt.Sscan(frame, &version, &number, &part, &parts); err != nil || version != frameVersion {
		return Final(fmt.Errorf("message %d of %s has the frame %q, and this cepgen reads version %d", m.Sequence, r.Stream.Name, frame, frameVersion))
	}
	switch {
	case part == 1:
		r.partial, r.parts = Batch{Subject: m.Subject, Number: number, Data: m.Data, From: m.Sequence, step: m.Header.Get(jetstreamext.BatchIDHeader)}, 1
	case part == r.parts+1 && number == r.partial.Number && m.Subject == r.partial.Subject:
		r.partial.Data = append(r.partial.Data, m.Data...)
		r.parts++
	default:
		r.partial, r.parts = Batch{}, 0
	}
	if r.parts == parts {
		r.partial.To = m.Sequence + 1
		*batches = append(*batches, r.partial)
		r.partial, r.parts = Batch{}, 0
	}
	return nil
}

// Holds asks the leader whether the first message of a subject, from a sequence on, starts the batch
// of that number.
func (s Stream) Holds(ctx context.Context, subject string, from, number uint64) (holds bool, err error) {
	err = s.Retry(ctx, func() error {
		m, err := s.next(ctx, subject, from)
		holds = startsBatch(m.Header, number)
		return err
	})
	return holds, err
}

// next asks the leader once for the first message of a subject from a sequence on.
func (s Stream) next(ctx context.Context, subject string, from uint64) (Record, error) {
	return s.request(ctx, "STREAM.MSG.GET", map[string]any{"seq": max(from, 1), "next_by_subj": subject})
}

func ofBatch(rawHeader []byte, number uint64) bool {
	return bytes.Contains(rawHeader, fmt.Appendf(nil, "\n%s: %d %d ", batchHeader, frameVersion, number))
}

func startsBatch(rawHeader []byte, number uint64) bool {
	return bytes.Contains(rawHeader, fmt.Appendf(nil, "\n%s: %d %d 1 ", batchHeader, frameVersion, number))
}
