package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// batchHeader holds "VERSION NUMBER PART PARTS". A batch that is too large for one message has
	// several parts, which count from 1.
	batchHeader  = "Cepgen-Batch"
	frameVersion = 1

	largestPart = 512 << 10
	headerRoom  = 2 << 10
	// MostMessages is what JetStream takes in one atomic step.
	MostMessages = 1000
)

// Batch is data of any size. The batches of a subject are numbered from 1, so that a gap shows.
type Batch struct {
	Subject string
	Number  uint64
	Data    []byte
	// From is the sequence of its first message, and To is one more than that of its last. Reading sets them.
	From, To uint64

	step string // the id of the atomic step that stored it, if any
}

func partSize(maxPayload int) int {
	if maxPayload > 0 {
		return min(largestPart, max(maxPayload-headerRoom, headerRoom))
	}
	return largestPart
}

// messages cuts a batch into parts, after a line break if there is one near, so that each message
// of matches is whole lines.
func (b Batch) messages(maxPayload int) (messages []*nats.Msg) {
	size := partSize(maxPayload)
	for rest := b.Data; len(rest) > 0 || messages == nil; {
		cut := min(len(rest), size)
		if cut < len(rest) {
			if at := bytes.LastIndexByte(rest[:cut], '\n'); at > size/2 {
				cut = at + 1
			}
		}
		messages, rest = append(messages, &nats.Msg{Subject: b.Subject, Data: rest[:cut]}), rest[cut:]
	}
	for i, m := range messages {
		m.Header = nats.Header{batchHeader: {fmt.Sprint(frameVersion, b.Number, i+1, len(messages))}}
	}
	return messages
}

// Put writes a batch by itself, with one try, and returns the sequence of its first message.
func (s Stream) Put(ctx context.Context, b Batch) (from uint64, err error) {
	for i, m := range b.messages(int(s.Conn.MaxPayload())) {
		ack, err := s.js.PublishMsg(ctx, m)
		if err != nil {
			return 0, s.writeError(ctx, err)
		}
		if i == 0 {
			from = ack.Sequence
		}
	}
	return from, nil
}

// Superseded is the error of a commit that another writer's came before.
type Superseded struct{ Latest Record }

func (*Superseded) Error() string { return "another process has taken over" }

// Commit appends the batches and then a record, without which no CommittedReader sees them. It does so
// only if the subject's latest record is the one at the sequence after, and returns the sequence of the
// new one. It tries until the outcome is known, for which the record must differ from every other.
func (s Stream) Commit(ctx context.Context, batches []Batch, subject string, after uint64, record []byte) (seq uint64, err error) {
	return s.CommitWhen(ctx, func() error { return nil }, batches, subject, after, record)
}

// CommitWhen is Commit that puts off each try for as long as admit returns an error.
func (s Stream) CommitWhen(ctx context.Context, admit func() error, batches []Batch, subject string, after uint64, record []byte) (seq uint64, err error) {
	a, err := s.newAttempt(batches, subject, after, record)
	if err != nil {
		return 0, err
	}
	// A record by itself needs no atomic step.
	together := len(batches) > 0
	err = s.Retry(ctx, func() error {
		if err := admit(); err != nil {
			return err
		}
		if s.reserve != nil && s.reserve.Short() && len(batches) > 0 {
			s.discard(ctx, batches, subject, after)
			if err := s.reserve.probe(ctx, a.size); err != nil {
				return err
			}
		}
		alone := !together
		if together = false; alone {
			seq, err = s.send(ctx, a)
		} else {
			seq, err = s.combined(ctx, a)
		}
		if err == nil || alone && IsFinal(err) {
			return err
		}
		if IsFinal(err) {
			err = errors.New(err.Error()) // it may have been another commit's fault
		}
		if alone && refusedWith(err, stepIncomplete) {
			a.ackEvery = 1
		}
		// Should the attempt still be on its way, it and the next expect the same sequence, so one fails.
		switch latest, unknown := s.Peek(ctx, subject); {
		case refusedWith(unknown, jetstream.JSErrCodeStreamNotFound):
			return unknown
		case unknown == nil && latest.Seq == after && isUnanswered(err) && s.reserve != nil:
			err = cmp.Or(s.reserve.probe(ctx, min(a.size, largestPart)), err)
			s.discard(ctx, batches, subject, after)
			return err
		case unknown != nil || latest.Seq == after:
			return err
		case bytes.Equal(latest.Data, record):
			seq = latest.Seq
			return nil
		case latest.Seq > after:
			return Final(&Superseded{latest})
		case alone && refusedWith(err, jetstream.JSErrCodeStreamWrongLastSequence):
			return Final(fmt.Errorf("the stream %s has lost the record at sequence %d of %s: it has expired or been deleted, or a server lost what it had acknowledged", s.Name, after, subject))
		}
		return err
	})
	return seq, err
}

func (s Stream) newAttempt(batches []Batch, subject string, after uint64, record []byte) (*attempt, error) {
	a := new(attempt)
	for _, b := range batches {
		a.messages, a.size = append(a.messages, b.messages(int(s.Conn.MaxPayload()))...), a.size+len(b.Data)
	}
	if len(a.messages) >= MostMessages {
		return nil, Final(fmt.Errorf("%d bytes in one commit are past JetStream's limit of %d messages; more --partitions make each commit smaller", a.size, MostMessages))
	}
	expected := nats.Header{jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(after, 10)}}
	a.messages = append(a.messages, &nats.Msg{Subject: subject, Data: record, Header: expected})
	return a, nil
}
