package cluster

import (
	"math"
	"testing"
	"time"
)

const (
	second  = int64(time.Second)
	timeout = 30 * time.Second
	never   = time.Duration(-1)
)

// at is the checkpoint of an agent whose latest event, its nth, has that time.
func at(latest int64, n uint64) checkpoint {
	c := newCheckpoint()
	c.Latest, c.Newest, c.Floor, c.Events = latest, latest, latest, n
	return c
}

// quietUntil is at for one that has since let time pass.
func quietUntil(latest, now int64) checkpoint {
	c := at(latest, 1)
	c.Newest, c.Floor = now, now
	return c
}

func TestWhenTimeGoesOnWithoutAnAgent(t *testing.T) {
	const start = 10_000 * second
	busy := func(now int64) checkpoint { return at(now, uint64(now)) }
	still := func(c checkpoint) func(int64) checkpoint { return func(int64) checkpoint { return c } }
	fleeting := at(start, 1)
	fleeting.Fleeting = true
	for _, c := range []struct {
		name           string
		watched, other func(now int64) checkpoint
		alive, reading bool
		cutOff         bool
		timed, patient bool
		after          time.Duration
		behind         int64 // how far the new floor is behind the other's
	}{
		{name: "dead", watched: still(at(start, 1)), other: busy, after: timeout, behind: -1},
		{name: "never started", watched: still(newCheckpoint()), other: busy, after: timeout, behind: -1},
		{name: "dead, and waited for", watched: still(at(start, 1)), other: busy, patient: true, after: never},
		{name: "never started, and waited for", watched: still(newCheckpoint()), other: busy, patient: true, after: never},
		{name: "dead, with nothing to read again", watched: still(fleeting), other: busy, patient: true, after: timeout, behind: -1},
		{name: "cut off from its source", watched: still(at(start, 1)), other: busy, alive: true, cutOff: true, patient: true, after: never},
		{name: "idle on a file", watched: still(at(start, 1)), other: busy, alive: true, patient: true, after: timeout, behind: int64(idleGrace) - 1},
		{name: "idle", watched: still(newCheckpoint()), other: busy, alive: true, after: timeout, behind: int64(idleGrace) - 1},
		{name: "quiet since an old event", watched: func(now int64) checkpoint { return quietUntil(0, now-3600*second) }, other: busy, alive: true, after: timeout, behind: int64(idleGrace) - 1},
		{name: "quiet, and keeping up", watched: func(now int64) checkpoint { return quietUntil(0, now-second) }, other: busy, alive: true, after: never},
		{name: "far behind, and sending", watched: func(now int64) checkpoint { return busy(now / 2) }, other: busy, alive: true, after: never},
		{name: "reading a file", watched: still(newCheckpoint()), other: busy, alive: true, reading: true, after: never},
		{name: "dead, and ahead", watched: still(at(2*start, 1)), other: busy, after: never},
		{name: "behind nothing but a clock", watched: still(at(start, 1)), other: still(quietUntil(5, start+1)), alive: true, after: never},
		{name: "behind a clock that closes windows", watched: still(at(start, 1)), other: still(quietUntil(5, start+1)), timed: true, after: timeout, behind: -1},
		{name: "both never started", watched: still(newCheckpoint()), other: still(newCheckpoint()), after: never},
	} {
		all, after, behind := newWatches(2, timeout, c.timed, c.patient), never, int64(0)
		for passed := time.Second; passed <= 3*timeout && after == never; passed += time.Second {
			now := start + int64(passed)
			all.agents[0].update(c.watched(now), 1, c.alive, heartbeat{Reading: c.reading, CutOff: c.cutOff})
			all.agents[1].update(c.other(now), 1, true, heartbeat{})
			all.pass(time.Second)
			if floor, due := all.newFloor(0); due {
				after, behind = passed, c.other(now).Floor-floor
			}
		}
		if after != c.after || behind != c.behind {
			t.Errorf("%s: raised after %v to %d behind; want %v and %d", c.name, after, behind, c.after, c.behind)
		}
	}
}

func TestADeadAgentIsNotRaisedPastASlowOne(t *testing.T) {
	all, floor := newWatches(3, timeout, false, false), int64(math.MinInt64)
	for n := range uint64(40) {
		all.agents[1].update(at(100, n), 1, true, heartbeat{})
		all.agents[2].update(at(900, 1), 1, true, heartbeat{})
		all.pass(time.Second)
		if raised, due := all.newFloor(0); due {
			floor = raised
		}
	}
	if floor != 101 {
		t.Errorf("raised to %d, not 101", floor)
	}
}
