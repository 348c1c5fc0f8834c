// Package journal is what a cluster asks of JetStream: to append numbered batches and a record of
// the writer's progress in one step, unless another writer came first, and to read back by sequence
// those that a record covers.
package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// requestTimeout is how long an answer may take before the request is made again.
	requestTimeout = 3 * time.Second
	// complainAfter keeps a brief hiccup off standard error.
	complainAfter = 2 * time.Second
	complainEvery = 30 * time.Second
	// missingFor is how long servers that are starting may deny that they have a stream.
	missingFor = 15 * time.Second
)

// Link is a connection to JetStream that outlasts outages.
type Link struct {
	Conn *nats.Conn

	js      jetstream.JetStream
	say     func(format string, args ...any)
	reserve *Reserve // or nil

	mutex      sync.Mutex
	combiners  map[string]*combiner     // by stream
	recorded   map[string]*recordedStep // by the subject of the records
	failing    int                      // operations that have failed for long enough to be told of
	complained time.Time
}

// NewLink returns a link that tells of outages through say.
func NewLink(conn *nats.Conn, say func(format string, args ...any)) (*Link, error) {
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	return &Link{Conn: conn, js: js, say: say, combiners: map[string]*combiner{}, recorded: map[string]*recordedStep{}}, err
}

// entry returns the value of a key in one of the link's maps, and makes it if need be.
func entry[T any](l *Link, all map[string]*T, key string) *T {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if all[key] == nil {
		all[key] = new(T)
	}
	return all[key]
}

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// Final marks an error that trying again cannot cure.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return finalError{err}
}

// IsFinal reports whether Final has marked err.
func IsFinal(err error) bool {
	_, final := errors.AsType[finalError](err)
	return final
}

// Retry calls attempt until it succeeds, its error is Final, or ctx ends.
func (l *Link) Retry(ctx context.Context, attempt func() error) error {
	const firstPause, longestPause = 10 * time.Millisecond, 500 * time.Millisecond
	start, counted := time.Now(), false
	var missing time.Time
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := attempt()
		if !refusedWith(err, jetstream.JSErrCodeStreamNotFound) {
			missing = time.Time{}
		} else if missing.IsZero() {
			missing = time.Now()
		} else if time.Since(missing) > missingFor {
			err = Final(fmt.Errorf("%w: it has been deleted, or the server has lost its store; start anew under another --namespace", err))
		}
		switch {
		case err == nil || IsFinal(err):
			if counted {
				l.recovered()
			}
			return err
		case l.Conn.IsClosed():
			return Final(fmt.Errorf("the connection to NATS has ended: %w", cmp.Or(l.Conn.LastError(), err)))
		case ctx.Err() == nil && time.Since(start) > complainAfter:
			l.complain(err, !counted)
			counted = true
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			if counted {
				l.giveUp()
			}
			return fmt.Errorf("%w (%v)", context.Cause(ctx), err)
		}
	}
}

func (l *Link) complain(err error, first bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if first {
		l.failing++
	}
	if time.Since(l.complained) > complainEvery {
		l.complained = time.Now()
		if !l.Conn.IsConnected() {
			err = errors.New("no server can be reached")
		}
		l.say("waiting for JetStream: %v", err)
	}
}

func (l *Link) giveUp() (last bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.failing--; l.failing == 0 {
		l.complained = time.Time{}
	}
	return l.failing == 0
}

func (l *Link) recovered() {
	if l.giveUp() {
		l.say("JetStream answers again")
	}
}

// Failing reports whether some operation has been waiting for JetStream for a while.
func (l *Link) Failing() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.failing > 0 || !l.Conn.IsConnected()
}
