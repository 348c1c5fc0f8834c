package journal

// A reader must write its progress before what it has read can be deleted, so a full server would
// stay full. No client is told a server's limit. Room is therefore kept back as padding, which
// whoever finds the server full deletes.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// ReservePiece is the size of one message of padding, where the server takes so much.
	ReservePiece = 128 << 10
	// shortage is how long room counts as short after the server was last found full.
	shortage = 10 * time.Second
)

// ErrFull is in the error of a write for which the server has no room.
var ErrFull = errors.New("the server's storage is full")

// Reserve is the padding of one deployment.
type Reserve struct {
	stream  Stream
	subject string
	full    atomic.Pointer[time.Time] // when the server was last found so
}

// UseReserve has every write of the link that finds the server full delete the padding on a subject.
// It must be called before the link is shared.
func (s Stream) UseReserve(subject string) *Reserve {
	s.reserve = &Reserve{stream: s, subject: subject}
	return s.reserve
}

// Short reports whether the server has lately been found full.
func (r *Reserve) Short() bool {
	at := r.full.Load()
	return at != nil && time.Since(*at) < shortage
}

// NoteFull is for one who learns that another process has found the server full.
func (r *Reserve) NoteFull() { r.full.Store(new(time.Now())) }

func (r *Reserve) piece() int { return min(ReservePiece, partSize(int(r.stream.Conn.MaxPayload()))) }

// Size asks once for the bytes of padding, and for those of all else in its stream.
func (r *Reserve) Size(ctx context.Context) (padding, rest int64, err error) {
	var info struct{ State jetstream.StreamState }
	err = r.stream.call(ctx, "STREAM.INFO", map[string]any{"subjects_filter": r.subject}, &info)
	padding = int64(info.State.Subjects[r.subject]) * int64(r.piece())
	return padding, int64(info.State.Bytes) - padding, err
}

// Grow adds at least so many bytes, with one try.
func (r *Reserve) Grow(ctx context.Context, bytes int64) error {
	for piece := r.piece(); bytes > 0; bytes -= int64(piece) {
		if _, err := r.stream.js.Publish(ctx, r.subject, make([]byte, piece)); err != nil {
			return r.stream.writeError(ctx, err)
		}
	}
	return nil
}

func (r *Reserve) release(ctx context.Context) {
	r.NoteFull()
	_ = r.stream.Trim(ctx, r.subject, math.MaxInt64) // the next refusal tries again
}

// probe returns ErrFull if there is no room for so many bytes. A step that does not fit gets no answer.
func (r *Reserve) probe(ctx context.Context, size int) error {
	subject := r.subject + ".probe"
	_, err := r.stream.Put(ctx, Batch{Subject: subject, Data: make([]byte, size)})
	_ = r.stream.Trim(ctx, subject, math.MaxInt64) // or the next probe does
	if errors.Is(err, ErrFull) {
		return err
	}
	return nil
}

// discard deletes what a step without its record has stored, which would take the room of the next try.
// It goes backwards, since a server that restarts completes a step from the last message that it has.
func (s Stream) discard(ctx context.Context, batches []Batch, records string, after uint64) {
	reconnects := s.Conn.Stats().Reconnects
	for _, b := range slices.Backward(batches) {
		for {
			m, err := s.Peek(ctx, b.Subject)
			if err != nil {
				return
			} else if !ofBatch(m.Header, b.Number) {
				break
			}
			// Only the record's absence, seen after the message, shows that nothing covers it.
			if latest, err := s.Peek(ctx, records); err != nil || latest.Seq != after || s.Conn.Stats().Reconnects != reconnects {
				return
			}
			if _, err := s.request(ctx, "STREAM.MSG.DELETE", map[string]any{"seq": m.Seq, "no_erase": true}); err != nil {
				return
			}
		}
	}
}

func fullError(cause error) error {
	return fmt.Errorf("%w (%w); workers free what they have matched, and if that is not enough, raise the server's limit or give the workers --keep-matches", ErrFull, cause)
}
