// Package match is the stage of a pipeline that hands events to the matcher, or to several.
package match

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/reject"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

// Stage takes events in order of time. It is a Matcher, or what sends them to matchers elsewhere.
type Stage interface {
	Push(b *decode.Batch, e *decode.Entry) error
	AdvanceTo(t time.Time) error
	Flush() error
	Drain() error
}

// Matcher is a generated matcher.
type Matcher interface {
	Stage
	Stats() runtime.Stats
}

// Forwarder is a Stage whose events are matched elsewhere.
type Forwarder interface {
	Stage
	// Forwarded counts the events that it has ever taken.
	Forwarded() int64
}

// Snapshotter is a Stage that has state to put in a checkpoint.
type Snapshotter interface {
	Snapshot(w io.Writer) error
	Restore(r io.Reader) error
}

// Scheduler is a Stage that knows when time matters to it. While live input is quiet, any other is
// advanced at every tick.
type Scheduler interface {
	// NextDue returns the earliest time, up to limit, to which advancing would do something.
	NextDue(limit int64) (int64, bool)
}

// Settler is a Stage that has work of its own to finish before the pipeline waits or writes a checkpoint.
type Settler interface{ Settle() error }

// LinkWatcher is a Stage that wants to know whether time stands still for a source that is disconnected,
// and will catch up.
type LinkWatcher interface{ SourceAway(away bool) }

// LateError is how a Stage refuses an event that no --lateness would have saved.
type LateError struct{ Cause string }

func (e *LateError) Error() string { return "late: " + e.Cause }

// Driver feeds a Stage from lanes.
type Driver struct {
	Stage   Stage
	Rejects *reject.Log
	MaxHeld int
	// Newest is the latest time that the stage has accepted.
	Newest int64
	// Changed says that there is something new to save. A checkpoint clears it.
	Changed bool
	// Seen says, by their numbers, which event types have come. It is as long as its owner needs.
	Seen []bool

	after   *lane.Lane // that brought Newest
	byClock bool
	ahead   runtime.Ahead
	lane    *lane.Lane // of the record that the stage is working on, if any
	line    int
}

// PushNext pushes the next entries of a lane, and reports whether any was accepted.
func (d *Driver) PushNext(l *lane.Lane, count int) (accepted bool) {
	for count > 0 {
		some := min(count, fetchEntries(d.Stage, &d.ahead, &l.Chunk.Batch, l.Rest))
		accepted = d.Push(l, l.Chunk, l.Rest[:some]) || accepted
		l.Rest, count = l.Rest[some:], count-some
	}
	return accepted
}

// Push is PushNext for any entries of one chunk. This is the event path.
func (d *Driver) Push(l *lane.Lane, p *lane.Chunk, entries []decode.Entry) (accepted bool) {
	b, before := &p.Batch, d.Newest
	d.lane = l
	for i := range entries {
		e := &entries[i]
		if d.line = e.Line; e.Type == decode.Rejected {
			d.Rejects.Record(l, p, e, reject.Rejection{Reason: reject.Bad, Cause: b.Cause(e)})
		} else if err := d.Stage.Push(b, e); err != nil {
			d.credit(before)
			d.Rejects.Record(l, p, e, d.refusal(e, err))
		} else {
			d.Newest, accepted = max(d.Newest, e.Time), true
		}
		if uint(e.Type) < uint(len(d.Seen)) {
			d.Seen[e.Type] = true
		}
	}
	d.credit(before)
	d.lane, d.Changed = nil, true
	return accepted
}

// credit notes that the lane at hand has moved time, if it has.
func (d *Driver) credit(before int64) {
	if d.Newest > before {
		d.after, d.byClock = d.lane, false
	}
}

func (d *Driver) refusal(e *decode.Entry, err error) reject.Rejection {
	switch _, late := err.(*LateError); {
	case late:
		return reject.Rejection{Reason: reject.Late, Cause: err}
	case errors.Is(err, runtime.ErrLate):
		return reject.Rejection{Reason: reject.Late, Late: reject.Lateness{Lag: clock.Between(e.Time, d.Newest), After: d.after, ByClock: d.byClock}}
	case errors.Is(err, runtime.ErrHeldLimit):
		return reject.Rejection{Reason: reject.Bad, Cause: heldLimit(d.MaxHeld)}
	}
	return reject.Rejection{Reason: reject.Bad, Cause: console.Plain(err)}
}

type heldLimit int

func (limit heldLimit) Error() string {
	return fmt.Sprintf("past the limit of %d events held for lateness; --max-held raises it", int(limit))
}

// Misdated rejects the next event of a lane.
func (d *Driver) Misdated(l *lane.Lane, cause error) {
	d.Rejects.Record(l, l.Chunk, &l.Rest[0], reject.Rejection{Reason: reject.Future, Cause: cause})
	l.Rest, d.Changed = l.Rest[1:], true
}

// Release ends a lane's chunk, if it has one, all of which has been pushed.
func (d *Driver) Release(l *lane.Lane) {
	if l.Chunk == nil {
		return
	}
	if s, ok := d.Stage.(*Shards); ok {
		s.settle() // they refer to its batch until then
	}
	l.Release()
	d.Changed = true
}

// Advance lets time pass, up to a limit. It goes no further than it must, so that as few events as
// possible turn out late.
func (d *Driver) Advance(limit int64) {
	scheduler, knows := d.Stage.(Scheduler)
	for reached := int64(clock.NoTime); reached < limit; {
		due, found := limit, true
		if knows {
			due, found = scheduler.NextDue(limit)
		}
		if !found || due <= reached || d.Stage.AdvanceTo(time.Unix(0, due)) != nil {
			return // past the year 2261, time stands still
		}
		if reached, d.Changed = due, true; due > d.Newest {
			d.Newest, d.after, d.byClock = due, nil, true
		}
	}
}

// Settle has the stage print the matches of all that was pushed.
func (d *Driver) Settle() error {
	if settler, ok := d.Stage.(Settler); ok {
		return settler.Settle()
	}
	return nil
}

// Stats returns the stage's figures, and whether they tell of matching or only count events.
func (d *Driver) Stats() (stats runtime.Stats, matches bool) {
	if m, ok := d.Stage.(Matcher); ok {
		return m.Stats(), true
	}
	return runtime.Stats{Events: d.Stage.(Forwarder).Forwarded()}, false
}
