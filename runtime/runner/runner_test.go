package runner_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cepgen/cepgen/generated/unpaid"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/runner"
)

// started runs r until the returned function is called, which gives the error of Run.
func started(t *testing.T, r *runner.Runner[*unpaid.Matcher]) func() error {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- r.Run(ctx) }()
	return func() error {
		cancel()
		return <-done
	}
}

func TestManySendersAndTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const senders, each, lateness, tick = 8, 200, time.Second, 10 * time.Second
		var matches int
		m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(match *unpaid.UnpaidMatch) {
			if delay := time.Since(match.End); match.OrderID%2 == 0 || delay < lateness || delay > lateness+tick {
				t.Errorf("order %d was reported %v after it was due", match.OrderID, delay)
			}
			matches++
		}}, unpaid.Options{Lateness: lateness})
		r := runner.New(m, runner.Options{Tick: tick})
		stop := started(t, r)
		order, payment := runner.Pusher(r, m.PushOrder), runner.Pusher(r, m.PushPayment)

		var ids atomic.Int64
		var all sync.WaitGroup
		for range senders {
			all.Go(func() {
				for range each {
					id, stamp := ids.Add(1), time.Now()
					time.Sleep(time.Duration(id%900) * time.Millisecond)
					err := order(&unpaid.Order{Ts: stamp, OrderID: id, Total: 1})
					if id%2 == 0 {
						err = errors.Join(err, payment(&unpaid.Payment{Ts: time.Now(), OrderID: id, Amount: 1}))
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		time.Sleep(2 * time.Hour)
		if err := order(&unpaid.Order{Ts: time.Now().Add(-time.Minute)}); err != runtime.ErrLate {
			t.Errorf("a late event gave %v", err)
		}
		if err := stop(); err != nil || matches != senders*each/2 {
			t.Errorf("%d matches, and Run gave %v", matches, err)
		}
		if err := order(&unpaid.Order{Ts: time.Now()}); err != runner.ErrStopped {
			t.Errorf("after the end, a push gave %v", err)
		}
	})
}

func TestHeldEventsAtTheEnd(t *testing.T) {
	for keep, held := range map[bool]int{false: 0, true: 1} {
		m := unpaid.NewMatcher(unpaid.Handlers{}, unpaid.Options{Lateness: time.Hour})
		r := runner.New(m, runner.Options{KeepHeld: keep})
		err := errors.Join(runner.Pusher(r, m.PushOrder)(&unpaid.Order{Ts: time.Now()}), started(t, r)())
		if err != nil || m.Stats().Held != held {
			t.Errorf("with KeepHeld %v, %d are held; error %v", keep, m.Stats().Held, err)
		}
	}
}

func TestAPanicInAHandlerEndsRun(t *testing.T) {
	m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(*unpaid.UnpaidMatch) { panic("handler") }}, unpaid.Options{})
	r := runner.New(m, runner.Options{Tick: time.Millisecond})
	order := runner.Pusher(r, m.PushOrder)
	func() {
		defer func() { _ = recover() }()
		t.Error("no panic:", order(&unpaid.Order{Ts: time.Now().Add(-2 * time.Hour)}), order(&unpaid.Order{Ts: time.Now()}))
	}()
	if err := r.Run(t.Context()); err != runtime.ErrFailed {
		t.Errorf("Run gave %v", err)
	}
}

func TestAPushDoesNotAllocate(t *testing.T) {
	m := unpaid.NewMatcher(unpaid.Handlers{}, unpaid.Options{Reserve: 1000})
	order := runner.Pusher(runner.New(m, runner.Options{}), m.PushOrder)
	event := &unpaid.Order{Ts: time.Now()}
	if n := testing.AllocsPerRun(100, func() { _ = order(event) }); n > 0 || m.Stats().Events == 0 {
		t.Errorf("%v allocations for each of %d events", n, m.Stats().Events)
	}
}
