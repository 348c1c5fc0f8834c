package clock_test

import (
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/internal/hosttest"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 1, time.UTC)

// hear gives an idle input one event that took so long to arrive.
func hear(c *clock.Clock, in *clock.Input, now time.Time, delay time.Duration) {
	stamp := now.Add(-delay).UnixNano()
	in.Idle()
	in.Arrive(stamp, now)
	in.Believe(stamp, now)
	c.Matched(stamp, 0, now)
}

func TestTheAllowanceFollowsTheInput(t *testing.T) {
	var c clock.Clock
	in := clock.NewInput(state.Pace{}, noon)
	hear(&c, &in, noon, 0)
	hear(&c, &in, noon.Add(time.Minute), 20*time.Second)
	restored := clock.NewInput(in.Saved(noon.Add(time.Minute)), noon.Add(time.Minute))
	for after, want := range map[time.Duration]time.Duration{2 * time.Minute: 26 * time.Second, time.Hour: 5 * time.Second} {
		for _, in := range []*clock.Input{&in, &restored} {
			if got := c.Allowance(in, noon.Add(after)); got != want {
				t.Errorf("after %v it is %v, want %v", after, got, want)
			}
		}
	}
	c.Idle, c.FixedIdle = time.Second, true
	if got := c.Allowance(&in, noon.Add(2*time.Minute)); got != time.Second {
		t.Errorf("with --idle it is %v", got)
	}
}

func TestWhatHoldsTimeBack(t *testing.T) {
	now := noon.Add(8 * time.Second)
	for name, c := range map[string]struct {
		view    clock.View
		resumed bool
		want    time.Duration // or 0 if time stands still
	}{
		"nothing":                  {want: 3 * time.Second},
		"an event that waits":      {view: clock.View{Next: noon.Add(time.Second).UnixNano()}, want: time.Second},
		"a backlog":                {view: clock.View{Expected: true}},
		"a lost connection":        {view: clock.View{Away: true}},
		"a new connection":         {view: clock.View{Since: now.Add(-4 * time.Second)}},
		"senders, after a restart": {view: clock.View{Since: noon}, resumed: true},
		"a partition, when seen":   {view: clock.View{Partition: true, Through: now.Add(-time.Second)}, want: 2 * time.Second},
		"a partition, not yet":     {view: clock.View{Partition: true}},
		"a file, after a restart":  {view: clock.View{Since: noon, Replays: true}, resumed: true, want: 3 * time.Second},
	} {
		clk, in := clock.Clock{Resumed: c.resumed}, clock.NewInput(state.Pace{}, noon)
		hear(&clk, &in, noon, 0)
		if c.view.Input = &in; c.view.Next == 0 {
			c.view.Next = clock.NoTime
		}
		if limit, found := clk.Limit([]clock.View{c.view}, now); found != (c.want > 0) || found && limit != noon.Add(c.want).UnixNano() {
			t.Errorf("%s: %v, %t", name, time.Unix(0, limit).Sub(noon), found)
		}
	}
}

func TestAPartitionIsWaitedForUntilItIsKnownToBeIdle(t *testing.T) {
	const never = -time.Hour
	for name, c := range map[string]struct {
		grew, through, idle time.Duration // the first two count from when the event was written
		awaited             bool
	}{
		"empty":               {grew: never, through: 1500 * time.Millisecond},
		"seen too early":      {grew: never, through: time.Second, awaited: true},
		"behind":              {grew: never, through: never, awaited: true},
		"still being written": {grew: time.Minute, through: time.Minute + time.Second, awaited: true},
		"a short --idle":      {grew: never, through: time.Second, idle: time.Second},
		"a long --idle":       {grew: never, through: time.Second * 5, idle: time.Minute, awaited: true},
	} {
		clk, other := clock.Clock{Settings: clock.Settings{Idle: c.idle, FixedIdle: c.idle > 0}}, clock.NewInput(state.Pace{}, noon)
		other.Grew(noon.Add(c.grew))
		view := clock.View{Input: &other, Partition: true, Through: noon.Add(c.through)}
		if got := clk.Awaits(clock.Event{Time: noon.UnixNano(), Arrived: noon, Written: noon}, view, noon.Add(time.Hour)); got != c.awaited {
			t.Errorf("%s: awaited is %t", name, got)
		}
	}
}

func TestOneRecordAheadDoesNotMoveTime(t *testing.T) {
	for _, lead := range []time.Duration{10 * time.Second, 10 * time.Minute, 10 * 365 * 24 * time.Hour} {
		for name, pauses := range map[string][2]time.Duration{"with the order": {0, 300 * time.Millisecond}, "with the payment": {time.Second, 0}, "alone": {time.Second, 3 * time.Second}} {
			hosttest.Simulate(t, lead.String()+" "+name, func(t *testing.T, w *hosttest.World) {
				run := w.Start("nats://a")
				w.Write("a", hosttest.Record("Order", 1, time.Now()))
				time.Sleep(pauses[0])
				w.Write("a", hosttest.Record("Pay", 9, time.Now().Add(lead)))
				payment := hosttest.Record("Pay", 1, time.Now())
				time.Sleep(pauses[1])
				w.Write("a", payment)
				time.Sleep(time.Minute)
				run.Stop().Exits(1, ":2: in the future", "1 bad, 0 late").Prints(hosttest.Match("Paid", 1))
			})
		}
		hosttest.Simulate(t, lead.String()+" first", func(t *testing.T, w *hosttest.World) {
			run := w.Start("nats://a")
			w.Write("a", hosttest.Record("Pay", 9, time.Now().Add(lead)))
			time.Sleep(3 * time.Second)
			w.Write("a", hosttest.Record("Order", 1, time.Now()))
			time.Sleep(10 * time.Second)
			run.Stop().Exits(1, ":1: in the future", "1 bad, 0 late").Prints(hosttest.Match("Unpaid", 1))
		})
	}
}

func TestAClockThatIsAlwaysAheadWorks(t *testing.T) {
	hosttest.Simulate(t, "one event at a time", func(t *testing.T, w *hosttest.World) {
		run := w.Start("nats://a")
		var want []string
		for id := range 3 {
			w.Write("a", hosttest.Record("Order", id, time.Now().Add(10*time.Minute)))
			time.Sleep(8 * time.Second)
			want = append(want, hosttest.Match("Unpaid", int64(id)))
			run.Prints(want...)
			time.Sleep(time.Minute)
		}
		run.Stop().Exits(0)
	})
}

func TestFlagsThatAreGivenKeepTheirMeaning(t *testing.T) {
	hosttest.Simulate(t, "those of the first release", func(t *testing.T, w *hosttest.World) {
		run := w.Start("nats://a", "--idle=500ms", "--max-jump=1h")
		w.Write("a", hosttest.Record("Order", 1, time.Now()))
		time.Sleep(3 * time.Second)
		run.Prints(hosttest.Match("Unpaid", 1))
		w.Write("a", hosttest.Record("Order", 2, time.Now()), hosttest.Record("Pay", 9, time.Now().Add(10*time.Minute)))
		time.Sleep(time.Second)
		run.Stop().Exits(0).Prints(hosttest.Match("Unpaid", 1), hosttest.Match("Unpaid", 2))
	})
}
