// Package runner drives a generated matcher for a program that has many goroutines. It lets them
// push in turn, moves the matcher's time while no event comes, and stops with a context.
package runner

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

// DefaultTick is how often time is advanced, unless Options say otherwise.
const DefaultTick = 100 * time.Millisecond

// ErrStopped is the error of a call that comes after Run has ended.
var ErrStopped = errors.New("cepgen: the runner has stopped")

// Matcher is what a Runner needs of a generated matcher.
type Matcher interface {
	AdvanceTo(time.Time) error
	Flush() error
}

// Options configures a Runner. The zero value works.
type Options struct {
	// Tick is how often time is advanced. An absence is reported up to this long after it is due.
	Tick time.Duration
	// Now is the clock that the events are stamped by. Nil means time.Now.
	Now func() time.Time
	// KeepHeld leaves the events that are held for lateness in the matcher when Run ends, for a snapshot.
	KeepHeld bool
}

// Runner shares one matcher among goroutines. They overtake each other, and the clock overtakes
// them, so give the matcher a Lateness that covers the time from stamping an event to pushing it.
//
// A handler runs on the goroutine whose push or tick completed the match, one at a time. It must
// not call the Runner, which would wait for itself.
type Runner[M Matcher] struct {
	options Options
	mutex   sync.Mutex
	matcher M
	stopped bool
}

// New returns a runner for m. From now until Run ends, use m only through the runner.
func New[M Matcher](m M, o Options) *Runner[M] {
	if o.Tick <= 0 {
		o.Tick = DefaultTick
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	return &Runner[M]{options: o, matcher: m}
}

// Run advances time until ctx ends. It then refuses further calls, flushes the matcher and returns
// nil; the matcher is the caller's again. It ends early, with the error, if the matcher has failed.
func (r *Runner[M]) Run(ctx context.Context) error {
	ticker := time.NewTicker(r.options.Tick)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if err := r.Do(r.advance); err != nil {
				return cmp.Or(err, r.stop())
			}
		case <-ctx.Done():
			return r.stop()
		}
	}
}

func (r *Runner[M]) advance(m M) error { return m.AdvanceTo(r.options.Now()) }

func (r *Runner[M]) stop() error {
	return r.Do(func(m M) error {
		if r.stopped = true; r.options.KeepHeld {
			return nil
		}
		return m.Flush()
	})
}

// Do calls f with the matcher to itself, and returns its error. It serves for Stats, Snapshot,
// parameters, PushJSON, and several pushes that belong together.
func (r *Runner[M]) Do(f func(M) error) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.stopped {
		return ErrStopped
	}
	return f(r.matcher)
}

// Pusher makes one of the matcher's Push methods safe for any goroutine:
//
//	pushLogin := runner.Pusher(r, m.PushLogin)
//
// A push waits for its turn, so a slow handler slows the senders, and nothing is queued.
func Pusher[M Matcher, E any](r *Runner[M], push func(E) error) func(E) error {
	return func(event E) error {
		return r.Do(func(M) error { return push(event) })
	}
}
