package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
)

const (
	// sendGrace is how long matches are still sent after a signal. The last attempt has as long again.
	sendGrace = 4 * time.Second
	// mostUnsent is how many bytes of matches may queue before even the event at hand has to wait.
	mostUnsent = 16 << 20
)

// remote queues matches for a network sink. The queue goes into checkpoints, so that one can be written
// between any two matches, however slow the receiver is.
type remote struct {
	name     string
	sink     live.Sink
	setAside func(string, live.Match, error) bool
	stop     context.Context
	release  func()

	unsent []live.Match
	size   int
	number int64 // of the latest match
	err    error
}

func openRemote(ctx context.Context, text string, settings live.Settings, setAside func(string, live.Match, error) bool) (*remote, error) {
	address, err := live.Parse(text)
	if err != nil {
		return nil, err
	}
	protocol, err := address.Protocol()
	if err != nil {
		return nil, err
	}
	if protocol.Sink == nil {
		return nil, fmt.Errorf("matches can go to a file, a webhook or NATS, but not to %s://", address.Scheme)
	}
	stop, endStop := outlast(ctx, sendGrace)
	open, endOpen := outlast(ctx, 2*sendGrace)
	r := &remote{name: address.String(), setAside: setAside, stop: stop, release: func() { endStop(); endOpen() }}
	if r.sink, err = protocol.Sink(open, address, settings); err != nil {
		r.release()
		return nil, fmt.Errorf("%s: %w", address, address.Hide(err))
	}
	return r, nil
}

// outlast returns a context that ends some time after another.
func outlast(ctx context.Context, grace time.Duration) (context.Context, func()) {
	longer, cancelWith := context.WithCancelCause(context.WithoutCancel(ctx))
	cancel := func() { cancelWith(fmt.Errorf("it had not answered %s after the signal", grace)) }
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() { unwatch(); cancel() }
}

// numberFrom gives the matches that a checkpoint has not sent the numbers that they had.
func (r *remote) numberFrom(last *state.State) {
	r.number = last.Sent - int64(bytes.Count(last.Unsent, []byte{'\n'}))
}

// Write queues whole lines. It never fails, since the queue holds them whatever becomes of the sink.
func (r *remote) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(bytes.Clone(lines)) {
		m := describe(line)
		r.number++
		m.Number = r.number
		r.unsent, r.size = append(r.unsent, m), r.size+len(line)
	}
	for r.size > mostUnsent && r.err == nil && r.stop.Err() == nil {
		r.send()
	}
	return len(lines), nil
}

func (r *remote) send() {
	if r.err != nil || r.stop.Err() != nil {
		return
	}
	sent, err := r.sink.Send(r.stop, r.unsent)
	if unwanted, ok := errors.AsType[live.Unwanted](err); ok && r.setAside(r.name, r.unsent[sent], unwanted.Cause) {
		sent, err = sent+1, nil
	} else if ok {
		err = fmt.Errorf("%w; with --rejects, such a match is set aside and the others go on", err)
	}
	for _, m := range r.unsent[:sent] {
		r.size -= len(m.Text)
	}
	r.unsent, r.err = r.unsent[sent:], err
}

func (r *remote) close() {
	r.sink.Close()
	r.release()
}
