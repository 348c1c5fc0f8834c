// Package clock decides when time may go on without the live inputs that are quiet, and which records
// are misdated. It is a state machine: it is told the time, and never waits or reads a clock itself.
//
// Events move time, as in a file. While the inputs are quiet, time goes on from the latest event at the
// machine's pace, less an allowance for events that are on their way. The allowance of an input is 5
// seconds, or more if its events have lately taken longer.
package clock

import (
	"math"
	"time"

	"github.com/cepgen/cepgen/host/state"
)

const (
	// LeastAllowance covers a writer that flushes every few seconds.
	LeastAllowance = 5 * time.Second
	// retryGrace is how long senders have, after a restart, to send again what they could not.
	retryGrace = 10 * time.Second
	// briefWait is the most that a sender waits for other inputs, since it sends no more until it has an answer.
	briefWait = 20 * time.Millisecond
	// startWait is the same while those have only just connected.
	startWait = 500 * time.Millisecond
	// partitionWait is how long a partition must have had nothing new to count as idle. It covers the
	// batches that producers hold back, and no more, since the broker tells of all that has been written.
	partitionWait = 1500 * time.Millisecond
)

// NoTime is earlier than every time.
const NoTime = math.MinInt64

// Settings are the flags that concern time.
type Settings struct {
	// Idle is the allowance of every input, if FixedIdle says that it was given.
	Idle      time.Duration
	FixedIdle bool
	// MaxJump is how far a record may be dated ahead, or 0 for no limit. If FixedJump says that it was
	// given, a shorter jump is never questioned.
	MaxJump   time.Duration
	FixedJump bool
	Lateness  time.Duration
}

// Clock is the time of one pipeline.
type Clock struct {
	Settings
	// Quiet ties the latest event to the machine's time.
	Quiet state.Quiet
	// Resumed says that the program has been running before, so that senders may have been turned away.
	Resumed bool

	woke time.Time
}

// View is what is known of an input at one moment.
type View struct {
	*Input
	// Next is the time of the event that it has ready, or NoTime.
	Next int64
	// Expected says that it has input on its way: it has a backlog, or is making its first connection.
	Expected bool
	// Away says that it is disconnected, and will catch up.
	Away bool
	// Since is when it last connected.
	Since time.Time
	// Replays says that it keeps what is sent while the program is stopped.
	Replays bool
	// Empty says that it brings no events itself, and only stands for its lanes.
	Empty bool
	// Reconnects says that it is Away from a server.
	Reconnects bool
	// Partition says that it is one, and so need not be guessed at: it has brought all that was written before Through.
	Partition bool
	Through   time.Time
}

// Event is one that is ready to be matched.
type Event struct {
	From    *Input
	Time    int64
	Arrived time.Time
	// Written is set for an event of a partition: when it was first known to be there.
	Written time.Time
	// Awaited says that its sender waits for an answer.
	Awaited bool
	// Crowded says that its input can take no more until it has gone on.
	Crowded bool
}

// Allowance is how long an input may be quiet before time goes on without it.
func (c *Clock) Allowance(in *Input, now time.Time) time.Duration {
	if c.FixedIdle {
		return c.Idle
	}
	delay := in.slowest.at(now)
	return max(LeastAllowance, delay+delay/4+time.Second)
}

// grace is the allowance of an input that has just connected.
func (c *Clock) grace(v View, now time.Time) time.Duration {
	if c.Resumed && !c.FixedIdle && !v.Replays {
		return max(retryGrace, c.Allowance(v.Input, now))
	}
	return c.Allowance(v.Input, now)
}

// Patience is how long an event may wait for what an input could bring before it.
func (c *Clock) Patience(e Event, other *Input, now time.Time) time.Duration {
	if e.Awaited {
		return min(c.Allowance(other, now), briefWait)
	}
	return c.Allowance(other, now)
}

// Awaits reports whether an input that has no event now may yet bring one from before e.
func (c *Clock) Awaits(e Event, other View, now time.Time) bool {
	switch logged := !e.Written.IsZero(); {
	case other.Expected || logged && other.Reconnects:
		return true
	case other.Empty:
		return false
	case logged && other.Partition:
		wait := partitionWait
		if c.FixedIdle {
			wait = c.Idle
		}
		return other.Through.Before(e.Written.Add(wait)) || other.Through.Before(other.grew.Add(wait))
	}
	patience, grace := c.Patience(e, other.Input, now), c.grace(other, now)
	if e.Awaited && !c.FixedIdle && !c.Resumed {
		grace = startWait
	}
	if now.Sub(other.heard) < patience || now.Sub(other.Since) < grace {
		return true
	}
	if e.Awaited || c.FixedIdle && e.Crowded {
		return false
	}
	// A busy input must not be slowed, so its events may go as soon as their stamps are old enough.
	aged := e.Crowded && e.Time <= Later(now.Add(-patience).UnixNano(), max(e.From.skew, 0))
	return now.Sub(e.Arrived) < patience && !aged || e.Time > c.horizon(other.Input, now)
}

// horizon is the time that a quiet input's own clock has reached, less its allowance.
func (c *Clock) horizon(in *Input, now time.Time) int64 {
	skew, known := in.skewAt(now)
	if c.FixedIdle || !known {
		return math.MaxInt64
	}
	return now.Add(skew - c.Allowance(in, now)).UnixNano()
}

// Matched ties the newest time to the moment at which its event arrived, or nearly.
func (c *Clock) Matched(newest int64, waited time.Duration, now time.Time) {
	if !c.FixedIdle {
		now = now.Add(-min(waited, LeastAllowance))
	}
	c.Quiet = state.Quiet{Event: newest, Since: now}
}

// Woke says that the whole process stood still until now, and its sources with it.
func (c *Clock) Woke(now time.Time) { c.woke = now }

// Limit returns the time up to which no more events are to be expected, if there is one.
func (c *Clock) Limit(inputs []View, now time.Time) (limit int64, found bool) {
	limit, allowance, quietUntil := int64(math.MaxInt64), time.Duration(0), now
	for _, v := range inputs {
		allowance = max(allowance, c.Allowance(v.Input, now))
		switch {
		case v.Next != NoTime:
			limit = min(limit, v.Next)
		case v.Expected || v.Away || now.Sub(v.Since) < c.grace(v, now):
			return 0, false
		case v.Partition:
			if v.Through.Before(quietUntil) {
				quietUntil = v.Through
			}
		default:
			limit = min(limit, c.horizon(v.Input, now))
		}
	}
	if c.Quiet.Since.IsZero() || len(inputs) == 0 || now.Sub(c.woke) < allowance {
		return 0, false
	}
	if c.Quiet.Event%int64(time.Second) == 0 { // its sender may count whole seconds
		allowance = max(allowance, time.Second)
	}
	passed := max(quietUntil.Sub(c.Quiet.Since), 0) - allowance
	return min(limit, Later(c.Quiet.Event, max(passed, 0))), passed > 0
}

// Later adds a duration that is not negative, without overflow.
func Later(t int64, d time.Duration) int64 {
	if sum := t + int64(d); sum >= t {
		return sum
	}
	return math.MaxInt64
}

// Between is the time from one moment to a later one, without overflow.
func Between(from, to int64) time.Duration { return time.Unix(0, to).Sub(time.Unix(0, from)) }
