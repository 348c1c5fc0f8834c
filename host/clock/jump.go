package clock

// One record that is dated ahead would close every window, and make all later ones late. But a backlog has
// real gaps, so has a quiet night, and some sources' clocks are always ahead. The machine's clock tells
// some of these apart, and the input's next events, its witnesses, tell the others.

import (
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/cepgen/cepgen/host/console"
)

const (
	mostWitnesses = 16
	// A jump that nothing confirms is believed up to this many times MaxJump.
	loneJumps = 24
	// A longer one waits for a witness this long.
	witnessWait = 2 * time.Second
	// tolerance is how far a right clock may be ahead of the machine's.
	tolerance = 2 * time.Second
	// easternmost is the furthest that a time zone is ahead of UTC.
	easternmost = 14 * time.Hour
)

// Trial is the question whether an event's time is true.
type Trial struct {
	Event
	// Witnesses yields the times of the events that have come after it. Last says that no more will.
	Witnesses iter.Seq[int64]
	Last      func() bool
	// Newest is the latest time that has been matched, or NoTime.
	Newest int64
	// Closing says that the program is stopping, and Resent that the event will then come again.
	Closing, Resent bool
}

// jump is how far an event may be ahead of the time so far without question.
func (c *Clock) jump() time.Duration {
	if c.MaxJump == 0 {
		return math.MaxInt64
	}
	return time.Duration(Later(int64(c.MaxJump), c.Lateness))
}

// present returns the time that an input has reached, with the quiet since the latest event, or NoTime.
func (c *Clock) present(in *Input, newest int64, now time.Time) int64 {
	present := max(in.Newest, newest)
	if !c.Quiet.Since.IsZero() {
		present = max(present, Later(c.Quiet.Event, max(now.Sub(c.Quiet.Since), 0)))
	}
	return present
}

// future returns the time beyond which an event is ahead of both the machine's clock and the events before it.
func (c *Clock) future(in *Input, newest int64, now time.Time) int64 {
	if c.FixedJump {
		return math.MaxInt64
	}
	bound, present := now.Add(tolerance).UnixNano(), c.present(in, newest, now)
	if in.skew > tolerance {
		present = max(present, Later(now.UnixNano(), in.skew))
	}
	if present > bound { // a clock that is ahead is known only to within the input's delay
		bound = Later(present, max(c.Allowance(in, now), tolerance))
	}
	return Later(bound, c.Lateness)
}

// Trusted returns the time up to which the next events of an input need no trial.
func (c *Clock) Trusted(in *Input, newest int64, now time.Time) int64 {
	if c.MaxJump == 0 {
		return math.MaxInt64
	}
	return min(Later(c.present(in, newest, now), c.jump()), c.future(in, newest, now))
}

// Refute returns why an event is known to be misdated, or nil. It may be asked before the event's turn.
func (c *Clock) Refute(t Trial, now time.Time) error {
	present := c.present(t.From, t.Newest, now)
	if t.Time > Later(present, c.jump()) {
		if t.Time > Later(now.UnixNano(), c.jump()) {
			if t.Time <= Later(now.UnixNano(), easternmost) {
				return c.pastLimit(t, "the clock of this machine (if it is a local time, give --timezone)")
			}
			return c.pastLimit(t, "the clock of this machine")
		}
		// Against the very first event, one witness may itself be misdated.
		if back, ahead := c.askAboutJump(t); back > ahead && (back > 1 || present != NoTime) {
			return c.pastLimit(t, "the events around it")
		}
	}
	if bound := c.future(t.From, t.Newest, now); t.Time > bound {
		if back, ahead := c.ask(t, bound+1); back > ahead {
			return aheadOfClock(t, "the events around it", now)
		}
	}
	return nil
}

// Settle decides on an event that Refute has let stand and whose turn has come, unless it has to wait
// for a witness. The error says why it is misdated.
func (c *Clock) Settle(t Trial, now time.Time) (settled bool, misdated error) {
	if settled, misdated = c.settleFuture(t, now); settled && misdated == nil {
		settled, misdated = c.settleJump(t, now)
	}
	if misdated != nil {
		t.From.refused = t.Time
	}
	return settled, misdated
}

func (c *Clock) settleFuture(t Trial, now time.Time) (settled bool, misdated error) {
	bound, present := c.future(t.From, t.Newest, now), c.present(t.From, t.Newest, now)
	if t.Time <= bound || t.From.refused > bound {
		return true, nil
	}
	// With no neighbour, or among neighbours that are further ahead than it jumps, it is likely true.
	likely := present == NoTime || Between(present, t.Time) <= Between(now.UnixNano(), present)
	wait := max(c.Allowance(t.From, now), witnessWait)
	if t.Awaited && present != NoTime {
		wait = witnessWait
	}
	switch _, ahead := c.ask(t, bound+1); {
	case ahead > 0:
		return true, nil
	case now.Sub(t.Arrived) < wait && !t.Last() && (!t.Closing || t.Resent):
		return false, nil
	case likely:
		return true, nil
	}
	return true, aheadOfClock(t, "the events before it, and none came to confirm it", now)
}

func (c *Clock) settleJump(t Trial, now time.Time) (settled bool, misdated error) {
	present := c.present(t.From, t.Newest, now)
	if present == NoTime || t.Time <= Later(present, c.jump()) || t.From.refused != NoTime && Later(t.Time, c.jump()) >= t.From.refused {
		return true, nil
	}
	_, ahead := c.askAboutJump(t)
	likely := Later(t.Time, c.jump()) >= now.UnixNano() || t.Time/loneJumps-present/loneJumps <= int64(c.jump())
	switch waited := now.Sub(t.Arrived); {
	case ahead > 0 || t.Last() || likely && (t.Closing || waited >= c.likelyWait(t, now)):
		return true, nil
	case likely || waited < witnessWait && (!t.Closing || t.Resent):
		return false, nil
	}
	return true, c.pastLimit(t, "the events before it, and none came to confirm it")
}

// likelyWait is how long a likely gap waits for a witness against it.
func (c *Clock) likelyWait(t Trial, now time.Time) time.Duration {
	if c.FixedIdle {
		return c.Patience(t.Event, t.From, now)
	}
	return min(c.Patience(t.Event, t.From, now), startWait)
}

func (c *Clock) askAboutJump(t Trial) (back, ahead int) { return c.ask(t, t.Time-int64(c.jump())) }

// ask counts the witnesses by whether they are from some time on, and so bear an event out.
func (c *Clock) ask(t Trial, from int64) (back, ahead int) {
	for at := range t.Witnesses {
		if at >= from {
			ahead++
		} else if Later(at, c.Lateness) >= t.Newest { // or it would be late anyway
			back++
		}
		if back+ahead == mostWitnesses {
			break
		}
	}
	return back, ahead
}

func (c *Clock) pastLimit(t Trial, aheadOf string) error {
	return fmt.Errorf("in the future: its time %s is more than the limit of %s ahead of %s; --max-jump raises it",
		console.Time(t.Time), console.Duration(c.MaxJump), aheadOf)
}

func aheadOfClock(t Trial, aheadOf string, now time.Time) error {
	lead := Between(now.UnixNano(), t.Time).Round(time.Second)
	return fmt.Errorf("in the future: its time %s is %s ahead of the clock of this machine, and ahead of %s; "+
		"mend its source's clock, or allow such jumps with --max-jump", console.Time(t.Time), console.Duration(lead), aheadOf)
}
