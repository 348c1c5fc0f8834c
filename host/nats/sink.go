package nats

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/live"
)

// sendFor is how long one Send goes on with a backlog, so that checkpoints can be written meanwhile.
const sendFor = 500 * time.Millisecond

// sink publishes each match as one message.
type sink struct {
	dialer
	ctx      context.Context
	settings live.Settings
	subject  template
	stream   string        // that must store each match, if one is named
	patience live.Patience // with a stream that is not there

	conn      *nats.Conn
	connected context.Context // ends with conn, or when the server denies it something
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
		s.conn, s.connected, err = s.dial(s.ctx)
	}
	return err
}

func (s *sink) Send(stop context.Context, matches []live.Match) (sent int, err error) {
	send := s.store
	if s.stream == "" {
		send = s.publish
	}
	err = live.Deliver(stop, s.address, s.settings, func() (err error) {
		if err := s.connect(); err != nil {
			return err
		}
		turn, cancel := context.WithTimeout(stop, sendFor)
		defer cancel()
		if sent, err = send(turn, matches); err == nil {
			return nil
		} else if isTooLarge(err) {
			return live.Unwanted{Cause: err}
		}
		err = cmp.Or(context.Cause(s.connected), judge(err))
		if errors.Is(err, jetstream.ErrNoStreamResponse) {
			err = s.whyNoStream(s.subject.fill(matches[sent]))
		}
		if s.Close(); sent > 0 && !live.IsRefusal(err) {
			return nil // the next Send tries again
		}
		return err
	})
	return sent, err
}

func (s *sink) message(m live.Match) *nats.Msg {
	line := bytes.TrimSuffix(m.Text, []byte("\n"))
	id := live.MatchID(s.settings.Identity, m.Number, line)
	return &nats.Msg{Subject: s.subject.fill(m), Data: line, Header: nats.Header{jetstream.MsgIDHeader: {id}}}
}

// publish sends the first match, and more until the turn ends. It returns how many the server has.
func (s *sink) publish(turn context.Context, matches []live.Match) (sent int, err error) {
	for sent < len(matches) && (sent == 0 || turn.Err() == nil) {
		if err = s.conn.PublishMsg(s.message(matches[sent])); err != nil {
			break
		}
		sent++
	}
	if err := flush(s.connected, s.conn); err != nil {
		return 0, err
	}
	return sent, err
}

// store is like publish, for a stream. It sends one match at a time, which keeps them in order whatever fails.
func (s *sink) store(turn context.Context, matches []live.Match) (sent int, err error) {
	js, err := jetstream.New(s.conn, jetstream.WithDefaultTimeout(answerTimeout))
	for err == nil && sent < len(matches) && (sent == 0 || turn.Err() == nil) {
		if _, err = js.PublishMsg(s.connected, s.message(matches[sent]), jetstream.WithExpectStream(s.stream), jetstream.WithRetryAttempts(0)); err == nil {
			sent++
			s.patience.Worked()
		}
	}
	return sent, err
}

func isTooLarge(err error) bool {
	if answer, ok := errors.AsType[*jetstream.APIError](err); ok {
		return answer.ErrorCode == codeMessageTooLarge || answer.ErrorCode == codeHeaderTooLarge ||
			answer.ErrorCode == codeStoreFailed && answer.Description == "message too large"
	}
	return errors.Is(err, nats.ErrMaxPayload)
}

// whyNoStream tells a stream that has no leader just now from one that will never take a subject.
func (s *sink) whyNoStream(subject string) error {
	js, err := jetstream.New(s.conn, jetstream.WithDefaultTimeout(answerTimeout))
	if err != nil {
		return err
	}
	stream, err := findStream(s.connected, js, s.stream)
	if err == nil && !slices.ContainsFunc(stream.CachedInfo().Config.Subjects, func(filter string) bool { return covers(filter, subject) }) {
		err = live.Refuse(fmt.Errorf("the stream %s does not take the subject %s", s.stream, subject))
	}
	if errors.Is(err, nats.ErrPermissionViolation) || s.connected.Err() != nil { // it may not ask
		return jetstream.ErrNoStreamResponse
	} else if s.patience.Exhausted(err) {
		return err
	} else if live.IsRefusal(err) {
		return errors.New(err.Error()) // no Refusal yet
	}
	return jetstream.ErrNoStreamResponse
}

func (s *sink) Close() {
	if s.conn != nil {
		s.conn.Close()
	}
}
