package runner_test

import (
	"bytes"
	"errors"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cepgen/cepgen/generated/theft"
	"github.com/cepgen/cepgen/generated/unpaid"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/runner"
)

var lastYear = time.Now().AddDate(-1, 0, 0)

func TestABacklogIsNotLate(t *testing.T) {
	for _, shards := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			matches := make(chan int64, 1)
			m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(match *unpaid.UnpaidMatch) { matches <- match.OrderID }}, unpaid.Options{})
			r := runner.NewSharded(m, shards, runner.Options{EventTime: true, Tick: 10 * time.Minute})
			stop, order, cancel := started(t, r), runner.Pusher(r, m.PushOrder), runner.Pusher(r, m.PushCancel)
			for id := range int64(20) { // the event that ends an order's hour is seldom of its shard
				placed := time.Unix(1e6+id*1e4, 0)
				err := order(&unpaid.Order{Ts: placed, OrderID: id})
				if time.Sleep(2 * time.Hour); err != nil || len(matches) > 0 {
					t.Fatalf("with %d shards the machine's clock counts: %v", shards, err)
				}
				if err := cancel(&unpaid.Cancel{Ts: placed.Add(2 * time.Hour), OrderID: -1}); err != nil || <-matches != id {
					t.Fatal(err)
				}
			}
			if err := order(&unpaid.Order{Ts: time.Unix(1e6, 0)}); err != runtime.ErrLate {
				t.Errorf("a late event gave %v", err)
			}
			if err := stop(); err != nil {
				t.Error(err)
			}
		})
	}
}

// The queues fill and wrap around, while snapshots and counts are taken.
func TestManySendersAndShards(t *testing.T) {
	const senders, each = 4, 10_000
	var unpaidIDs []int64 // handlers take turns
	m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(match *unpaid.UnpaidMatch) { unpaidIDs = append(unpaidIDs, match.OrderID) }}, unpaid.Options{})
	r := runner.NewSharded(m, 3, runner.Options{EventTime: true, Tick: time.Millisecond})
	stop, order, payment := started(t, r), runner.Pusher(r, m.PushOrder), runner.Pusher(r, m.PushPayment)
	var all sync.WaitGroup
	for sender := range int64(senders) {
		all.Go(func() {
			var o unpaid.Order
			for id := sender * each; id < (sender+1)*each; id++ {
				o = unpaid.Order{Ts: lastYear, OrderID: id, Total: 1}
				err := errors.Join(order(&o), payment(&unpaid.Payment{Ts: lastYear, OrderID: id, Amount: float64(id % 10)}))
				if id == each/2 {
					err = errors.Join(err, r.Do(func(m *unpaid.Matcher) error {
						var b bytes.Buffer
						return errors.Join(m.Snapshot(&b), m.Restore(&b))
					}))
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	if err := errors.Join(r.Do(func(m *unpaid.Matcher) error { return m.Forget("order_id", 0) }), stop(), m.Drain()); err != nil {
		t.Fatal(err)
	}
	slices.Sort(unpaidIDs)
	for i, id := range unpaidIDs {
		if id != int64(10*i+10) {
			t.Fatalf("match %d is of order %d", i, id)
		}
	}
	if n := m.Stats(); n.Events != 2*senders*each || n.Matches != senders*each/10-1 || int(n.Matches) != len(unpaidIDs) {
		t.Errorf("%d matches, and %+v", len(unpaidIDs), n)
	}
}

func TestConcurrentHandlersOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(*unpaid.UnpaidMatch) { time.Sleep(time.Second) }}, unpaid.Options{})
		r := runner.NewSharded(m, 4, runner.Options{EventTime: true, ConcurrentHandlers: true})
		began := time.Now()
		for id := range int64(200) {
			_ = runner.Pusher(r, m.PushOrder)(&unpaid.Order{Ts: lastYear, OrderID: id})
		}
		err := errors.Join(r.Do((*unpaid.Matcher).Drain), started(t, r)())
		if took := time.Since(began); err != nil || m.Stats().Matches != 200 || took > 100*time.Second {
			t.Errorf("%d matches took %v: %v", m.Stats().Matches, took, err)
		}
	})
}

func TestAShardThatFails(t *testing.T) {
	for cause, fail := range map[string]func(){"out of ink": func() { panic("out of ink") }, "Goexit": goruntime.Goexit} {
		m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(*unpaid.UnpaidMatch) { fail() }}, unpaid.Options{})
		r := runner.NewSharded(m, 2, runner.Options{EventTime: true, Tick: time.Millisecond})
		order := runner.Pusher(r, m.PushOrder)
		var saved bytes.Buffer
		if err := r.Do(func(m *unpaid.Matcher) error { return m.Snapshot(&saved) }); err != nil {
			t.Fatal(err)
		}
		pushUntilItFails := func() (err error) {
			for id := int64(0); err == nil; id++ {
				err = order(&unpaid.Order{Ts: lastYear.Add(time.Duration(id) * time.Second), OrderID: id})
			}
			return err
		}
		if err := pushUntilItFails(); err != runtime.ErrFailed {
			t.Errorf("a push gave %v", err)
		}
		if err := r.Do(func(m *unpaid.Matcher) error { return m.Snapshot(new(bytes.Buffer)) }); !errors.Is(err, runtime.ErrFailed) {
			t.Errorf("a snapshot gave %v", err)
		}
		if err := errors.Join(r.Do(func(m *unpaid.Matcher) error { return m.Restore(&saved) }), order(&unpaid.Order{Ts: lastYear})); err != nil {
			t.Errorf("after a restore: %v", err)
		}
		_ = pushUntilItFails()
		if err := r.Run(t.Context()); !errors.Is(err, runtime.ErrFailed) || !strings.Contains(err.Error(), cause) {
			t.Errorf("Run gave %v", err)
		}
	}
}

type released struct{ runner.Matcher }

func TestWhyThereIsOneShard(t *testing.T) {
	check := func(want string) func(int, string) {
		return func(count int, reason string) {
			if count != 1 || !strings.Contains(reason, want) {
				t.Errorf("%d shards, since %q; want %q", count, reason, want)
			}
		}
	}
	m := unpaid.NewMatcher(unpaid.Handlers{}, unpaid.Options{})
	check("asked for")(runner.NewSharded(m, 1, runner.Options{}).Shards())
	check("earlier release")(runner.NewSharded(released{m}, 2, runner.Options{}).Shards())
	check("no key in common")(runner.NewSharded(theft.NewMatcher(theft.Handlers{}, theft.Options{}), 2, runner.Options{}).Shards())
}

func TestAShardedPushDoesNotAllocate(t *testing.T) {
	m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(*unpaid.UnpaidMatch) {}}, unpaid.Options{})
	r := runner.NewSharded(m, 2, runner.Options{EventTime: true})
	defer started(t, r)()
	order, event := runner.Pusher(r, m.PushOrder), &unpaid.Order{Ts: lastYear, Customer: "ann"}
	const events = 20_000
	n := testing.AllocsPerRun(2, func() {
		for range events {
			event.Ts, event.OrderID = event.Ts.Add(10*time.Second), event.OrderID+1
			if err := order(event); err != nil {
				t.Fatal(err)
			}
		}
	})
	if n > 10 { // the Go scheduler makes a few
		t.Errorf("%v allocations in %d events", n, events)
	}
}
