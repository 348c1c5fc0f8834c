package clock

import (
	"time"

	"github.com/cepgen/cepgen/host/state"
)

const (
	// longestDelay bounds what is learnt of an input's delay, and of how far its clock is behind.
	longestDelay = 5 * time.Minute
	// lately is how long that is remembered.
	lately = 10 * time.Minute
	// An input whose newest event is older than this is stale, or a replay. It says nothing of the present.
	stale = time.Hour
	// longestHold bounds how long a sender's events wait for those of senders that it has overtaken.
	longestHold = time.Second
)

// Input is what the clock has learnt of one ordered input.
type Input struct {
	// Newest is the latest of its times that was believed, or NoTime.
	Newest int64
	// Delay is how much longer its latest events took to arrive than those before them.
	Delay time.Duration

	began    time.Time     // in this run
	heard    time.Time     // when it last had an event
	grew     time.Time     // when a partition's latest events were written
	arrived  time.Time     // of Newest
	skew     time.Duration // of Newest against arrived
	refused  int64         // a time that was not believed, for lack of a next event
	idle     bool          // it has had nothing to read since its latest events
	caughtUp bool          // it has been idle, so its events are no backlog from before the start
	slowest  peak
	overtook peak
}

// NewInput returns an input as a checkpoint has it. The zero Pace is one that has had no event.
func NewInput(saved state.Pace, now time.Time) Input {
	in := Input{Newest: NoTime, refused: NoTime, began: now, caughtUp: saved.CaughtUp, slowest: peak{saved.Slowest, now}}
	if !saved.Newest.Since.IsZero() {
		in.Believe(saved.Newest.Event, saved.Newest.Since)
	}
	return in
}

// Saved is for a checkpoint.
func (in *Input) Saved(now time.Time) state.Pace {
	saved := state.Pace{Slowest: in.slowest.at(now), CaughtUp: in.caughtUp}
	if in.Newest != NoTime {
		saved.Newest = state.Quiet{Event: in.Newest, Since: in.arrived}
	}
	return saved
}

// peak is the highest that a duration has lately been.
type peak struct {
	value time.Duration
	when  time.Time
}

func (p peak) at(now time.Time) time.Duration {
	if now.Sub(p.when) > lately {
		return 0
	}
	return p.value
}

// note takes a new value. One that is nearly as high keeps the peak from being forgotten.
func (p *peak) note(d time.Duration, now time.Time) {
	if old := p.at(now); d >= old-old/4 {
		*p = peak{max(d, old), now}
	}
}

// Idle says that the input is connected, and has nothing to read.
func (in *Input) Idle() { in.idle, in.caughtUp = true, true }

// Arrive takes the time of the first of some events that came together.
func (in *Input) Arrive(first int64, arrived time.Time) {
	if !in.idle || first < in.Newest { // the wait was the program's, or the order is wrong
		return
	}
	if in.Newest == NoTime {
		in.Delay = min(Between(first, arrived.UnixNano()), arrived.Sub(in.began))
	} else {
		in.Delay = min(arrived.Sub(in.arrived)-Between(in.Newest, first), arrived.Sub(in.began))
	}
	// The first events of a replay are old for another reason.
	if in.Newest != NoTime || Between(first, arrived.UnixNano()) < stale {
		in.slowest.note(min(in.Delay, longestDelay), arrived)
	}
	in.idle = false
}

// Heard says that events of the input have just been matched.
func (in *Input) Heard(now time.Time) { in.heard = now }

// Grew says when the events of a partition that have just been matched were written.
func (in *Input) Grew(written time.Time) { in.grew = written }

// Believe takes the latest time among events that were not misdated.
func (in *Input) Believe(at int64, arrived time.Time) {
	if in.refused = NoTime; at >= in.Newest {
		in.Newest, in.arrived, in.skew = at, arrived, Between(arrived.UnixNano(), at)
	}
}

// skewAt returns how far the input's clock seems to be ahead of the machine's.
func (in *Input) skewAt(now time.Time) (skew time.Duration, known bool) {
	switch {
	case in.Newest == NoTime || in.skew < -stale:
		return 0, false
	case in.skew < 0 && (!in.caughtUp || in.skew < -longestDelay || now.Sub(in.arrived) > lately):
		return 0, true
	}
	return in.skew, true
}

// Overtaken says that one of the input's senders was so far behind another.
func (in *Input) Overtaken(lag time.Duration, now time.Time) {
	if lag <= longestHold {
		in.overtook.note(min(2*lag+briefWait, longestHold), now)
	}
}

// Hold is how long a sender's events should wait for those of senders that it may have overtaken.
func (in *Input) Hold(now time.Time) time.Duration { return in.overtook.at(now) }

// Alone says that a sender was held, and no other came meanwhile. One sender alone is soon not held at all.
func (in *Input) Alone() { in.overtook.value = (in.overtook.value / 2).Truncate(briefWait) }
