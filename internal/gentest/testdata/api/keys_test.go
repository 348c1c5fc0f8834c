package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/operate"
	"github.com/cepgen/cepgen/runtime/runner"
)

// The first is packed into its key, and the others are too long for that.
var keysUsers = []string{"annabel", "bartholomew-the-younger", "cornelia-of-the-north", "dimitri-from-accounts"}

// service is a matcher behind a runner, with its matches.
type service struct {
	*KeysMatcher
	t       *testing.T
	runner  *runner.Runner[*KeysMatcher]
	matches []string
}

func newService(t *testing.T, shards int, o KeysOptions) *service {
	s := &service{t: t}
	var handlers KeysHandlers
	for field, handler := range reflect.ValueOf(&handlers).Elem().Fields() {
		handler.Set(reflect.MakeFunc(field.Type, func(args []reflect.Value) []reflect.Value {
			s.matches = append(s.matches, fmt.Sprint(field.Name, args[0].Elem()))
			return nil
		}))
	}
	s.KeysMatcher = NewKeysMatcher(handlers, o)
	s.runner = runner.NewSharded(s.KeysMatcher, shards, runner.Options{EventTime: true})
	if count, reason := s.runner.Shards(); count != shards {
		t.Fatal(reason)
	}
	t.Cleanup(func() {
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		s.must(s.runner.Run(ended))
	})
	return s
}

func (s *service) must(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

// play pushes two events a second, a little out of order. Those of the absent user only move time.
func (s *service) play(from, to int64, absent string) {
	for i := 2 * from; i < 2*to; i++ {
		dice := rand.New(rand.NewPCG(uint64(i), 1))
		at, user := i/2-dice.Int64N(3), keysUsers[dice.IntN(len(keysUsers))]
		switch {
		case user == absent:
			s.must(s.AdvanceTo(time.Unix(at, 0)))
		case dice.IntN(3) == 0:
			s.must(s.pushLoginAsJSON(at, user, dice.IntN(3) == 0))
		default:
			s.must(s.PushPay(&KeysPay{Ts: at, User: user, Card: dice.Int64N(2), Amount: dice.Int64N(10), Note: fmt.Sprint(user, i)}))
		}
	}
}

func (s *service) pushLoginAsJSON(at int64, user string, ok bool) error {
	return s.PushJSON(fmt.Appendf(nil, `{"type":"Login","ts":%d,"account":%q,"ok":%t}`, at, user, ok))
}

// take returns the matches since the last call, in an order that shards do not change.
func (s *service) take() (matches []string) {
	s.must(s.runner.Do(func(*KeysMatcher) error {
		matches, s.matches = s.matches, nil
		return nil
	}))
	slices.Sort(matches)
	return matches
}

func (s *service) snapshot() *bytes.Buffer {
	var b bytes.Buffer
	s.must(s.Snapshot(&b))
	return &b
}

var keysLate = KeysOptions{Lateness: 10 * time.Second}

func TestAForgottenKeyLeavesNoTrace(t *testing.T) {
	for _, shards := range []int{1, 3} {
		for _, user := range keysUsers[:2] {
			forgets, never := newService(t, shards, keysLate), newService(t, 1, keysLate)
			forgets.play(10, 100, "")
			never.play(10, 100, user)
			if !strings.Contains(forgets.snapshot().String(), user) {
				t.Fatal("there is nothing to forget")
			}
			forgets.must(forgets.Forget("user", user))
			if strings.Contains(forgets.snapshot().String(), user) {
				t.Errorf("with %d shards, the snapshot still has %s", shards, user)
			}
			if got, want := forgets.Stats(), never.Stats(); got.Runs != want.Runs || got.Keys != want.Keys {
				t.Errorf("with %d shards it holds %+v, and one that never had the key %+v", shards, got, want)
			}
			for _, s := range []*service{forgets, never} {
				s.take()
				s.play(100, 200, "")
				s.must(s.Drain())
			}
			if got, want := forgets.take(), never.take(); !slices.Equal(got, want) {
				t.Errorf("with %d shards, %d matches after forgetting %s, and not %d", shards, len(got), user, len(want))
			}
			for _, q := range forgets.QueryStats() {
				if q.Matches == 0 && q.Name != "Blocked" || (q.Suppressed > 0) != (q.Name == "Quiet") {
					t.Errorf("the stream does too little: %+v", q)
				}
			}
		}
	}
}

func TestOpenRunsOfAKey(t *testing.T) {
	for _, shards := range []int{1, 4} {
		s := newService(t, shards, KeysOptions{})
		s.must(errors.Join(
			s.PushPay(&KeysPay{Ts: 1, User: "ann", Card: 7, Amount: 1}), s.PushPay(&KeysPay{Ts: 1, User: "bob", Card: 7}),
			s.PushPay(&KeysPay{Ts: 2, User: "ann", Card: 8}), s.PushPay(&KeysPay{Ts: 3, User: "ann", Card: 7}),
		))
		check := func(want string, name string, value any, more ...any) {
			t.Helper()
			runs, err := s.OpenRuns(name, value, more...)
			var got []string
			for _, r := range runs {
				got = append(got, fmt.Sprint(r.Query, " ", r.Key, " ", r.Start.Unix(), " ", r.After))
			}
			if strings.Join(got, "; ") != want || err != nil {
				t.Errorf("%d shards, %s %v %v:\n got %s, %v\nwant %s", shards, name, value, more, strings.Join(got, "; "), err, want)
			}
		}
		const queue = "Queue map[user:ann] 1 [b]; Queue map[user:ann] 2 [b]; Queue map[user:ann] 3 [a]; "
		const card8 = "Threads map[card:8 user:ann] 2 [a]"
		check(queue+"Threads map[card:7 user:ann] 1 [b a]; "+card8+"; Threads map[card:7 user:ann] 3 [a]", "Login.account", "ann")
		check(card8, "card", uint8(8), "user", "ann")
		if got := s.QueryStats(); got[0].Runs != 4 || got[1].Runs != 4 || got[2].Runs != 0 {
			t.Errorf("%d shards: %+v", shards, got)
		}
		s.must(s.Forget("card", 7))
		check(queue+card8, "user", "ann")
		s.must(s.AdvanceTo(time.Unix(35, 0)))
		check(card8, "user", "ann")
	}
}

func TestAKeyThatIsNone(t *testing.T) {
	var m *KeysMatcher
	var inHandler error
	m = NewKeysMatcher(KeysHandlers{Blocked: func(*KeysBlockedMatch) { inHandler = m.Forget("user", "nobody") }}, KeysOptions{})
	if err := m.PushPay(&KeysPay{Ts: 1, User: "nobody"}); err != nil || inHandler != runtime.ErrBusy {
		t.Errorf("in a handler: %v, %v", err, inHandler)
	}
	for want, err := range map[string]error{
		`named "usr"; the names are account, card, user`: m.Forget("usr", "ann"),
		"card is of type int64, and not string":          m.Forget("card", "7"),
		"not <nil>":                                      m.Forget("user", nil),
		"names and values":                               m.Forget("user", "ann", "card"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if runs, err := m.OpenRuns("user", "stranger"); err != nil || !reflect.DeepEqual(runs, []operate.OpenRun(nil)) {
		t.Error(runs, err)
	}
}

// Parameters and sets change between two events, and snapshots go from any number of shards to any other.
func TestShardsChangeNoMatch(t *testing.T) {
	play := func(counts ...int) (matches []string, stats string) {
		var saved *bytes.Buffer
		for i, count := range counts {
			s, from := newService(t, count, keysLate), int64(10+60*i)
			if saved != nil {
				s.play(0, 5, "") // a restore replaces this
				s.take()
				s.must(s.Restore(saved))
			}
			for step := range int64(6) {
				s.SetLeast(step)
				s.must(s.SetBlocked(keysUsers[step%4:]))
				s.play(from+10*step, from+10*step+10, "")
			}
			if s.Restore(strings.NewReader("not a snapshot, though as long as the head of one")) == nil {
				t.Error("no error")
			}
			n := s.Stats()
			n.Held = 0 // whether two lists share a cell depends on the other keys of their matcher
			saved, matches, stats = s.snapshot(), append(matches, s.take()...), fmt.Sprint(n, s.QueryStats())
		}
		return matches, stats
	}
	want, wantStats := play(1, 1, 1, 1)
	if got, stats := play(3, 2, 1, 5); !slices.Equal(got, want) || stats != wantStats {
		t.Errorf("%d matches, and not %d:\n got %s\nwant %s", len(got), len(want), stats, wantStats)
	}
}

func TestEvictionsCountForTheirQuery(t *testing.T) {
	var told int64
	s := newService(t, 2, KeysOptions{MaxRunsPerKey: 5, OnLimit: func(*runtime.LimitError) { told++ }})
	for range 8 {
		s.must(s.PushLogin(&KeysLogin{Ts: 1, Account: "ann", Ok: true}))
	}
	for _, q := range s.QueryStats() {
		if want := runtime.Pick[int64](q.Name == "Implied", 3, 0); q.Evicted != want || told != 3 {
			t.Errorf("%+v; OnLimit was told of %d", q, told)
		}
	}
}

func TestASharedRunIsOpenOnlyWithinAQuerysOwnWindow(t *testing.T) {
	m := NewKeyswindowsMatcher(KeyswindowsHandlers{}, KeyswindowsOptions{})
	for _, at := range []int64{1, 8, 9, 13} {
		if err := m.PushA(&KeyswindowsA{Ts: at, K: 1}); err != nil {
			t.Fatal(err)
		}
	}
	runs, err := m.OpenRuns("k", 1)
	listed := map[string]int{}
	for _, r := range runs {
		listed[r.Query]++
	}
	want := map[string]int{"Short": 3, "Long": 4, "Few": 2, "Many": 3}
	for _, q := range m.QueryStats() {
		if q.Runs != want[q.Name] || listed[q.Name] != q.Runs || err != nil {
			t.Errorf("%s has %d runs, and lists %d: %v", q.Name, q.Runs, listed[q.Name], err)
		}
	}
}

// Such a restore puts the clock past events that are still held. No window may close before they are matched.
func TestARestoreWithLessLateness(t *testing.T) {
	before := newService(t, 1, KeysOptions{Lateness: time.Minute})
	before.play(10, 200, "")
	resume := func(shards int, looks bool) []string {
		s := newService(t, shards, KeysOptions{})
		if s.must(s.Restore(before.snapshot())); looks {
			s.Stats()
		}
		s.must(s.Drain())
		return s.take()
	}
	want := resume(1, false)
	for _, shards := range []int{1, 3} {
		if got := resume(shards, true); !slices.Equal(got, want) {
			t.Errorf("with %d shards, %d matches and not %d", shards, len(got), len(want))
		}
	}
}
