package nats

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/livetest"
)

const acknowledgement = `{"stream":"S","seq":1}`

// answering returns a sink whose nth message is answered by a function, in place of a stream.
func answering(t *testing.T, answer func(n int) string) live.Sink {
	t.Parallel()
	s := startServer(t, server.Options{})
	var count atomic.Int32
	_, err := s.conn.Subscribe("ev.a", func(m *nats.Msg) { m.Respond([]byte(answer(int(count.Add(1))))) })
	check(t, errors.Join(err, s.conn.Flush()))
	return livetest.Sink(t, s.address("ev.a"))
}

func TestABusyStreamIsTriedAgain(t *testing.T) {
	busy := []*server.ApiError{server.NewJSStreamDuplicateMessageConflictError(), server.NewJSStreamTooManyRequestsError()}
	sink := answering(t, func(n int) string {
		if n > len(busy) {
			return acknowledgement
		}
		return fmt.Sprintf(`{"error":{"code":%d,"err_code":%d}}`, busy[n-1].Code, busy[n-1].ErrCode)
	})
	if sent, err := sink.Send(t.Context(), livetest.Matches("1")); sent != 1 || err != nil {
		t.Errorf("got %d and %v", sent, err)
	}
}

func TestABacklogIsSentInTurns(t *testing.T) {
	sink := answering(t, func(int) string {
		time.Sleep(20 * time.Millisecond)
		return acknowledgement
	})
	if sent, err := sink.Send(t.Context(), livetest.Matches(livetest.Numbers(1, 500)...)); sent == 0 || sent > 50 || err != nil {
		t.Errorf("got %d and %v", sent, err)
	}
}

func TestAnAttemptIsFinishedAfterAStop(t *testing.T) {
	stop, cancel := context.WithCancel(t.Context())
	sink := answering(t, func(int) string {
		cancel()
		time.Sleep(50 * time.Millisecond)
		return acknowledgement
	})
	if sent, err := sink.Send(stop, livetest.Matches("1", "2")); sent != 1 || err != nil {
		t.Errorf("got %d and %v", sent, err)
	}
}

func TestAMatchThatIsTooLargeIsUnwanted(t *testing.T) {
	s, _ := withStream(t, jetstream.StreamConfig{MaxMsgSize: 1000})
	for address, size := range map[string]int{s.address("ev.a"): 2000, s.address("ev.b"): 2 << 20, s.ClientURL() + "/plain": 2 << 20} {
		sink, matches := livetest.Sink(t, address), livetest.Matches("1", strings.Repeat("x", size), "3")
		sent, err := sink.Send(t.Context(), matches)
		if sent == 1 && err == nil { // its turn was over
			sent, err = sink.Send(t.Context(), matches[1:])
			sent++
		}
		if sent != 1 || !errors.As(err, new(live.Unwanted)) {
			t.Errorf("%s: got %d and %v", address, sent, err)
		}
		if sent, err := sink.Send(t.Context(), matches[2:]); sent != 1 || err != nil {
			t.Errorf("%s: then got %d and %v", address, sent, err)
		}
	}
}

func TestASinkThatCannotWorkIsRefused(t *testing.T) {
	s, _ := withStream(t, jetstream.StreamConfig{})
	guarded := startServer(t, server.Options{NoAuthUser: "ann", Users: []*server.User{{
		Username: "ann", Permissions: &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{"ev.*"}}},
	}}})
	for address, want := range map[string]string{
		startServer(t, server.Options{}).address("ev.a"): "JetStream",
		s.address("other"):            "does not take the subject",
		s.address("other") + "x":      "not found",
		s.address("ev.a") + "x":       "does not match",
		guarded.address("ev.a"):       "Permissions Violation",
		guarded.ClientURL() + "/ev.a": "Permissions Violation",
	} {
		stop, cancel := context.WithTimeout(t.Context(), 2*answerTimeout)
		if sent, err := livetest.Sink(t, address).Send(stop, livetest.Matches("1")); sent != 0 || !live.IsRefusal(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %d and %v", address, sent, err)
		}
		cancel()
	}
}

func TestASinkWaitsForAStreamThatIsMadeAgain(t *testing.T) {
	s, _ := withStream(t, jetstream.StreamConfig{})
	sink := livetest.Sink(t, s.address("ev.a"))
	_, err := sink.Send(t.Context(), livetest.Matches("1"))
	check(t, errors.Join(err, s.js.DeleteStream(t.Context(), "S")))
	stop, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := sink.Send(stop, livetest.Matches("2")); err == nil || live.IsRefusal(err) {
		t.Errorf("got %v", err)
	}
	s.create(jetstream.StreamConfig{})
	_, err = sink.Send(t.Context(), livetest.Matches("2"))
	check(t, err)
}
