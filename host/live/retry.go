package live

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 10 * time.Second
	// After an attempt that lasted this long, the pauses start short again.
	steadyAfter = 5 * time.Second
	// longestPostponement bounds the pause that a server can ask for.
	longestPostponement = time.Hour
	// refusalsLast is how long something that has worked may be refused before that is believed.
	refusalsLast = 10 * time.Minute
)

// Refusal is an error that trying again is unlikely to cure, such as a wrong password.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// Refuse marks err as a Refusal.
func Refuse(err error) error { return Refusal{err} }

// IsRefusal reports whether err is a Refusal.
func IsRefusal(err error) bool { return errors.As(err, new(Refusal)) }

// postponed is an error after which the server wants a pause.
type postponed struct {
	error
	pause time.Duration
}

func (p postponed) Unwrap() error { return p.error }

// Postpone makes Retry wait at least so long after err.
func Postpone(err error, pause time.Duration) error {
	return postponed{err, min(pause, longestPostponement)}
}

// Patience tells a wrong setup, which is refused from the start, from a server that is being
// restarted or reconfigured, which refuses for a while.
type Patience struct {
	worked       bool
	refusedSince time.Time
}

// Worked notes a success.
func (p *Patience) Worked() { *p = Patience{worked: true} }

// Exhausted notes a failure, and reports whether it is a Refusal that will last.
func (p *Patience) Exhausted(err error) bool {
	if !IsRefusal(err) {
		p.refusedSince = time.Time{}
		return false
	}
	if p.refusedSince.IsZero() {
		p.refusedSince = time.Now()
	}
	return !p.worked || time.Since(p.refusedSince) >= refusalsLast
}

// Retry calls attempt until it succeeds, with growing pauses. It gives up, with the latest error,
// when ctx ends or when again returns false for that error.
func Retry(ctx context.Context, attempt func() error, again func(error) bool) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = firstPause, longestPause
	pauses.Reset()
	for {
		start := time.Now()
		err := attempt()
		if err == nil || ctx.Err() != nil || !again(err) {
			return err
		}
		if time.Since(start) > steadyAfter {
			pauses.Reset()
		}
		asked, _ := errors.AsType[postponed](err)
		select {
		case <-time.After(max(pauses.NextBackOff(), asked.pause)):
		case <-ctx.Done():
			return err
		}
	}
}

// Connection is one kind of source's way to connect.
type Connection struct {
	// Serve connects, calls Up, and feeds the receiver until the connection fails or has no more.
	Serve func(Receiver) error
	// CatchesUp reports whether the next connection will bring what is missed until then.
	CatchesUp func() bool
}

// Reconnect makes a Source that outlives its connections. Only a Refusal that exhausts its Patience ends it.
func Reconnect(ctx context.Context, a *Address, c Connection) Source {
	return func(r Receiver) error {
		w := &watcher{Receiver: r}
		err := Retry(ctx, func() error { return c.Serve(w) }, func(err error) bool {
			if w.Exhausted(err) {
				return false
			}
			r.Down(a.Hide(err), c.CatchesUp())
			return true
		})
		if err == nil || ctx.Err() != nil {
			return nil
		}
		return a.Hide(err)
	}
}

type watcher struct {
	Receiver
	Patience
}

func (w *watcher) Up() {
	w.Worked()
	w.Receiver.Up()
}

// Deliver tries to send something to a until it has arrived, ctx ends, or it is refused or Unwanted.
func Deliver(ctx context.Context, a *Address, s Settings, send func() error) error {
	failed := false
	err := Retry(ctx, send, func(err error) bool {
		again := !IsRefusal(err) && !errors.As(err, new(Unwanted))
		if again && !failed {
			failed = true
			s.Say("%s: cannot send matches: %v; trying again, while the inputs wait", a, a.Hide(err))
		}
		return again
	})
	switch {
	case errors.As(err, new(Unwanted)):
		return Unwanted{a.Hide(err)}
	case IsRefusal(err):
		return Refuse(a.Hide(err))
	case err != nil:
		return a.Hide(err)
	case failed:
		s.Say("%s: sending matches again", a)
	}
	return nil
}
