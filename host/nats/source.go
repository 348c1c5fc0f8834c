package nats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/live"
)

const (
	// A plain subject cannot be slowed. This much waits for the program; more is dropped, and counted.
	pendingMessages, pendingBytes = 500_000, 64 << 20
	// fetchMessages is how many messages of a stream are asked for at a time.
	fetchMessages = 256
	dropsEvery    = time.Second
)

func openSource(ctx context.Context, a *live.Address, s live.Settings) (live.Source, error) {
	d, err := newDialer(a, s)
	if err != nil {
		return nil, err
	}
	name := a.Options.Get("stream")
	serve := subscribe(a.Path)
	if name != "" {
		serve = (&streamReader{name: name, subject: a.Path, at: parsePlace(s.Cursor)}).serve
	}
	return live.Reconnect(ctx, a, live.Connection{CatchesUp: func() bool { return name != "" }, Serve: func(r live.Receiver) error {
		conn, connected, err := d.dial(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		err = serve(connected, conn, r)
		return cmp.Or(context.Cause(connected), judge(err))
	}}), nil
}

func subscribe(subject string) func(context.Context, *nats.Conn, live.Receiver) error {
	return func(ctx context.Context, conn *nats.Conn, r live.Receiver) error {
		subscription, err := conn.SubscribeSync(subject)
		if err != nil {
			return err
		}
		if err := cmp.Or(subscription.SetPendingLimits(pendingMessages, pendingBytes), flush(conn)); err != nil {
			return err
		}
		r.Up()
		t := &tally{conn: conn, subscription: subscription, receiver: r}
		defer t.close()
		for {
			m, err := subscription.NextMsg(tick)
			if err == nil {
				t.taken++
				err = r.Message(live.Message{Data: m.Data})
			} else if errors.Is(err, nats.ErrTimeout) || errors.Is(err, nats.ErrSlowConsumer) {
				err = nil
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			t.check()
		}
	}
}

// tick is the longest that a subscriber waits without a look at its context.
const tick = 100 * time.Millisecond

// tally accounts for every message that reaches a connection with one subscription.
type tally struct {
	conn         *nats.Conn
	subscription *nats.Subscription
	receiver     live.Receiver
	taken, lost  int64
	checked      time.Time
}

func (t *tally) check() {
	if time.Since(t.checked) < dropsEvery {
		return
	}
	if dropped, err := t.subscription.Dropped(); err == nil && int64(dropped) > t.lost {
		t.receiver.Lost(int64(dropped)-t.lost, "they came faster than they could be matched, and a plain subject cannot be slowed; a JetStream stream can")
		t.lost, t.checked = int64(dropped), time.Now()
	}
}

// close counts what was still waiting when the connection broke.
func (t *tally) close() {
	if left := int64(t.conn.Stats().InMsgs) - t.taken - t.lost; left > 0 && t.conn.IsClosed() {
		t.receiver.Lost(left, "the connection broke before they were matched")
	}
}

// place is the latest message that was taken from a stream.
type place struct {
	created  int64 // tells the stream from an earlier one of the same name
	sequence uint64
}

func (p place) String() string { return fmt.Sprintf("stream %d %d", p.created, p.sequence) }

// parsePlace gives the zero place for the empty text.
func parsePlace(text string) (p place) {
	_, _ = fmt.Sscanf(text, "stream %d %d", &p.created, &p.sequence)
	return p
}

// streamReader reads a subject from a JetStream stream, by sequence number.
type streamReader struct {
	name, subject string
	at            place
}

func (s *streamReader) serve(ctx context.Context, conn *nats.Conn, r live.Receiver) error {
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	stream, err := js.Stream(ctx, s.name)
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrInvalidStreamName) {
		return live.Refuse(err)
	} else if err != nil {
		return err
	}
	s.checkPlace(stream.CachedInfo(), r)
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		FilterSubject: s.subject, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: s.at.sequence + 1,
		AckPolicy: jetstream.AckNonePolicy, InactiveThreshold: time.Minute, MemoryStorage: true, Replicas: 1,
	})
	if err != nil {
		return err
	}
	if err := r.Message(live.Message{More: consumer.CachedInfo().NumPending > 0}); err != nil {
		return err
	}
	r.Up()
	return s.consume(ctx, stream, consumer, r)
}

// checkPlace reports what the stream no longer has of what follows the place.
func (s *streamReader) checkPlace(info *jetstream.StreamInfo, r live.Receiver) {
	created := info.Created.Unix()
	switch {
	case s.at.sequence == 0:
	case s.at.created != created || s.at.sequence > info.State.LastSeq:
		r.Lost(0, "the stream was made anew, and is read from its start")
		s.at.sequence = 0
	case info.State.FirstSeq > s.at.sequence+1:
		r.Lost(0, fmt.Sprintf("the stream dropped its messages %d to %d before they were read", s.at.sequence+1, info.State.FirstSeq-1))
		s.at.sequence = info.State.FirstSeq - 1
	}
	s.at.created = created
}

// consume ends at any gap in the deliveries. The next connection then starts after the place.
func (s *streamReader) consume(ctx context.Context, stream jetstream.Stream, consumer jetstream.Consumer, r live.Receiver) error {
	messages, err := consumer.Messages(jetstream.PullMaxMessages(fetchMessages), jetstream.PullExpiry(answerTimeout), jetstream.WithMessagesErrOnMissingHeartbeat(true))
	if err != nil {
		return err
	}
	defer messages.Stop()
	var checked time.Time
	for delivery := uint64(1); ; delivery++ {
		m, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		about, err := m.Metadata()
		if err != nil {
			return err
		} else if about.Sequence.Consumer != delivery {
			return errors.New("a delivery went missing")
		}
		// Numbers are also skipped for other subjects, so the stream is asked only now and then.
		if skipped := about.Sequence.Stream > s.at.sequence+1; skipped && s.at.sequence > 0 && time.Since(checked) > dropsEvery {
			info, err := stream.Info(ctx)
			if err != nil {
				return err
			}
			info.State.FirstSeq, checked = min(info.State.FirstSeq, about.Sequence.Stream), time.Now()
			s.checkPlace(info, r)
		}
		s.at.sequence = about.Sequence.Stream
		if err := r.Message(live.Message{Data: m.Data(), More: about.NumPending > 0, Cursor: s.at.String}); err != nil {
			return err
		}
	}
}
