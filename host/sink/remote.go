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
	// restsWhenBusy is how many times as long as a checkpoint and its matches took, a backlog is matched before the next.
	restsWhenBusy = 4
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
	lines  []byte // that they were made of
	number int64  // of the latest match
	err    error

	keyed, transacts bool
	// follows says that a match is sent only once a checkpoint holds it. So many of the unsent are in one.
	follows bool
	saved   int
	// The latest Send ended at this time, and took so long.
	sentAt time.Time
	took   time.Duration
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
		return nil, fmt.Errorf("matches can go to a file, a webhook, NATS or Kafka, but not to %s://", address.Scheme)
	}
	stop, endStop := outlast(ctx, sendGrace)
	open, endOpen := outlast(ctx, 2*sendGrace)
	r := &remote{name: address.String(), setAside: setAside, stop: stop, release: func() { endStop(); endOpen() }}
	if r.sink, err = protocol.Sink(open, address, settings); err != nil {
		r.release()
		return nil, fmt.Errorf("%s: %w", address, address.Hide(err))
	}
	_, r.transacts = r.sink.(live.Transactional)
	r.follows, r.keyed = r.transacts && settings.Durable, live.WantsKeys(text)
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
	r.lines = append(r.lines, lines...)
	for line := range bytes.Lines(r.lines[len(r.lines)-len(lines):]) {
		m := describe(line, !r.keyed)
		r.number++
		m.Number = r.number
		r.unsent = append(r.unsent, m)
	}
	for len(r.lines) > mostUnsent && r.canSend() {
		r.send()
	}
	return len(lines), nil
}

func (r *remote) awaitsCheckpoint() bool { return r.follows && r.saved == 0 && len(r.unsent) > 0 }

func (r *remote) canSend() bool { return r.err == nil && r.stop.Err() == nil && !r.awaitsCheckpoint() }

func (r *remote) send() {
	if !r.canSend() {
		return
	}
	ready, start := r.unsent, time.Now()
	if r.follows {
		ready = ready[:r.saved]
	}
	sent, err := r.sink.Send(r.stop, ready)
	r.saved, r.sentAt, r.took = max(r.saved-sent, 0), time.Now(), time.Since(start)
	if unwanted, ok := errors.AsType[live.Unwanted](err); ok && r.setAside(r.name, r.unsent[sent], unwanted.Cause) {
		// Once a later match is sent, a restart skips this one, so a checkpoint must first vouch for its line of --rejects.
		sent, err, r.saved = sent+1, nil, 0
	} else if ok {
		err = fmt.Errorf("%w; with --rejects, such a match is set aside and the others go on", err)
	}
	for range sent {
		_, r.lines, _ = bytes.Cut(r.lines, []byte{'\n'})
	}
	r.unsent, r.err = r.unsent[sent:], err
}

// AwaitsCheckpoint reports whether a network sink can be sent no more until one is written.
func (t *Targets) AwaitsCheckpoint() bool { return t.remote != nil && t.remote.awaitsCheckpoint() }

// SendDue reports whether to send now, given how long the last checkpoint took. A transaction costs about the
// same whatever it holds, so matches gather for one.
func (t *Targets) SendDue(checkpoint time.Duration, idle bool) bool {
	r := t.remote
	if r == nil || !r.transacts {
		return true
	}
	rest := checkpoint + min(r.took, time.Second) // or an outage would count
	if !idle {
		rest *= restsWhenBusy
	}
	return time.Since(r.sentAt) >= rest || len(r.lines) > mostUnsent
}

// Saved says that the checkpoint of the latest Sync has been written.
func (t *Targets) Saved() {
	if t.remote != nil {
		t.remote.saved = len(t.remote.unsent)
	}
}

func (r *remote) close() {
	r.sink.Close()
	r.release()
}
