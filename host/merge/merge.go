// Package merge is the stage of a pipeline that puts the events of all lanes in one order of time.
package merge

import (
	"context"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/runtime/decode"
)

// tick is how often a merge that waits looks at the clock, and the longest that it keeps matches unwritten.
const tick = 25 * time.Millisecond

// Pipeline is what a merge asks of the whole, between events.
type Pipeline interface {
	// Rest is a pause in which matches are written, and perhaps a checkpoint. Idle says that the merge is about to wait.
	Rest(idle bool)
	// Failed reports whether nothing more can be matched.
	Failed() bool
	// Patience is how long the merge may wait before the next Rest, given the longest that it would.
	Patience(time.Duration) time.Duration
}

// Merge takes the events of some lanes to a driver.
type Merge struct {
	Pipeline
	Lanes  *lane.Set
	Clock  *clock.Clock
	Driver *match.Driver
	// Sort, if set, has all input read first.
	Sort *Sort
	// Err is why a live source gave up.
	Err error

	ctx context.Context
}

// Run pushes all input, or that up to the end of ctx.
func (m *Merge) Run(ctx context.Context) error {
	m.ctx = ctx
	switch m.Lanes.Start(ctx); {
	case m.Lanes.Live:
		m.pushLive()
	case m.Sort != nil:
		return m.pushSorted()
	default:
		m.pushMerged()
	}
	return nil
}

// Stopped reports whether the merge ends before its input does.
func (m *Merge) Stopped() bool { return m.failed() || m.ctx.Err() != nil }

func (m *Merge) failed() bool { return m.Err != nil || m.Failed() }

// pushMerged pushes the events of lanes that have ends, always the earliest of those that are next.
func (m *Merge) pushMerged() {
	var queue heads
	for _, l := range m.Lanes.Lanes {
		if m.seekEvent(l) {
			queue.add(l)
		} else if m.Stopped() {
			return
		}
	}
	for len(queue) > 0 {
		l := queue[0].Lane
		count := len(l.Rest)
		if next := queue.second(); next != nil {
			count = 1
			for count < len(l.Rest) && l.Before(&l.Rest[count], next) {
				count++
			}
		}
		m.Driver.PushNext(l, count)
		switch {
		case m.seekEvent(l):
			queue.advance()
		case m.Stopped():
			return
		default:
			queue.drop()
		}
	}
}

// seekEvent moves l past bad records, which have no time, and reports whether an event is next.
func (m *Merge) seekEvent(l *lane.Lane) bool {
	for {
		switch {
		case len(l.Rest) == 0:
			m.Driver.Release(l)
			if m.Rest(false); !m.fetch(l) {
				return false
			}
		case l.Rest[0].Type == decode.Rejected:
			m.Driver.PushNext(l, 1)
		default:
			return true
		}
	}
}

// fetch waits for a lane's next chunk, and reports whether there is one. It rests while a pipe is silent.
func (m *Merge) fetch(l *lane.Lane) bool {
	for pause := time.Millisecond; !m.Stopped() && !l.Await(pause); pause = min(2*pause, tick) {
		m.Rest(true)
	}
	if m.Stopped() {
		return false
	}
	more := l.Fetch()
	l.Ended = !more && !m.Stopped()
	return more
}
