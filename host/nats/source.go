package nats

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/host/live"
)

const (
	// A plain subject cannot be slowed. This much waits for the program; more is dropped, and counted.
	pendingMessages, pendingBytes = 500_000, 64 << 20
	// dropsEvery is the least time between two reports of dropped messages.
	dropsEvery = time.Second
)

func openSource(ctx context.Context, a *live.Address, s live.Settings) (live.Source, error) {
	d, err := newDialer(a, s)
	if err != nil {
		return nil, err
	}
	name := a.Options.Get("stream")
	serve := subscribe(a.Path)
	if name != "" {
		serve = (&streamReader{name: name, address: a, say: s.Say, at: parsePlace(s.Cursor)}).serve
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
		if err := cmp.Or(subscription.SetPendingLimits(pendingMessages, pendingBytes), flush(ctx, conn)); err != nil {
			return err
		}
		r.Up()
		t := &tally{conn: conn, subscription: subscription, receiver: r}
		defer t.close()
		for {
			m, err := subscription.NextMsg(tick)
			if err == nil {
				t.taken++
				err = r.Message(live.Message{Data: m.Data, Origin: m.Subject})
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
