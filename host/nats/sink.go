package nats

import (
	"bytes"
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/live"
)

// sink publishes each match as one message.
type sink struct {
	dialer
	ctx      context.Context
	settings live.Settings
	subject  template
	stream   string // that must store each match, if one is named
	conn     *nats.Conn
}

func openSink(ctx context.Context, a *live.Address, s live.Settings) (live.Sink, error) {
	d, err := newDialer(a, s)
	if err != nil {
		return nil, err
	}
	subject, err := parseTemplate(a.Path)
	if err != nil {
		return nil, err
	}
	out := &sink{dialer: d, ctx: ctx, settings: s, subject: subject, stream: a.Options.Get("stream")}
	// A wrong password shows at once. A server that is away may be back by the first match.
	if err := out.connect(); live.IsRefusal(err) {
		return nil, err
	}
	return out, nil
}

func (s *sink) connect() (err error) {
	if s.conn == nil || s.conn.IsClosed() {
		s.conn, _, err = s.dial(s.ctx)
	}
	return err
}

func (s *sink) Send(stop context.Context, matches []live.Match) (int, error) {
	var messages []*nats.Msg
	for _, m := range matches {
		line := bytes.TrimSuffix(m.Text, []byte("\n"))
		id := live.MatchID(s.settings.Identity, m.Number, line)
		messages = append(messages, &nats.Msg{Subject: s.subject.fill(m), Data: line, Header: nats.Header{jetstream.MsgIDHeader: {id}}})
	}
	err := live.Deliver(stop, s.address, s.settings, func() error {
		err := s.connect()
		if err == nil && s.stream == "" {
			if err = s.publish(messages); err == nil {
				messages = nil
			}
		} else if err == nil {
			messages, err = s.store(messages)
		}
		if err != nil {
			s.Close()
		}
		return judge(err)
	})
	return len(matches) - len(messages), err
}

func (s *sink) publish(messages []*nats.Msg) error {
	for _, m := range messages {
		if err := s.conn.PublishMsg(m); err != nil {
			return err
		}
	}
	return flush(s.conn)
}

// store returns the messages that the stream has not acknowledged. It sends one at a time, which
// keeps them in order whatever fails.
func (s *sink) store(messages []*nats.Msg) ([]*nats.Msg, error) {
	js, err := jetstream.New(s.conn, jetstream.WithDefaultTimeout(answerTimeout))
	for err == nil && len(messages) > 0 {
		if _, err = js.PublishMsg(s.ctx, messages[0], jetstream.WithExpectStream(s.stream)); err == nil {
			messages = messages[1:]
		}
	}
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.Code < 500 {
		err = live.Refuse(err)
	}
	return messages, err
}

func (s *sink) Close() {
	if s.conn != nil {
		s.conn.Close()
	}
}
