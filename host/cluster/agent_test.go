package cluster

import (
	"math"
	"testing"
	"time"
)

func TestQuietInputMovesTimeOnlyAsFarAsSomethingWaits(t *testing.T) {
	const own, limit, none = 100 * second, 200 * second, math.MinInt64
	for _, c := range []struct {
		name     string
		due      int64 // of a window, if not 0
		lateness time.Duration
		other    int64
		limit    int64
		want     int64
	}{
		{name: "nothing waits", other: none, limit: limit, want: none},
		{name: "a window closes", due: limit, other: none, limit: limit, want: limit},
		{name: "a window closes later", due: limit + 1, other: none, limit: limit, want: none},
		{name: "a window closes within the lateness", due: limit, lateness: time.Second, other: none, limit: limit, want: own + second},
		{name: "too soon for another commit", due: own + 1, other: none, limit: own + int64(quietStep) - 1, want: none},
		{name: "its own event is held for lateness", lateness: 5 * time.Second, other: none, limit: limit, want: own + 5*second},
		{name: "another agent is behind", other: own - 1, limit: limit, want: none},
		{name: "another agent has an event of the same time", other: own, limit: limit, want: own + 1},
		{name: "another agent is ahead", lateness: time.Second, other: 150 * second, limit: limit, want: 151*second + 1},
		{name: "another agent is past its clock", other: 900 * second, limit: limit, want: limit},
	} {
		others := &members{workers: map[string]member{}, agents: map[string]member{}}
		others.hear(heartbeat{Worker: "w", Due: &c.due})
		others.hear(heartbeat{Agent: "self", Latest: own})
		others.hear(heartbeat{Agent: "other", Latest: c.other, Leaving: true})
		a := &agent{topology: &Topology{Timed: c.due != 0}, windowDue: others.due, self: "self", lateness: c.lateness, members: others, now: at(own, 1)}
		got, due := a.NextDue(c.limit)
		if !due {
			got = none
		}
		if got != c.want {
			t.Errorf("%s: goes to %d, not %d", c.name, got, c.want)
		}
	}
}
