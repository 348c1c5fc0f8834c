package merge

import (
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/runtime/decode"
)

const (
	// A wait as long as this means that the whole process stood still, and its sources with it.
	overslept = 250 * time.Millisecond
	// closingTime is how long a merge goes on after a signal, to match what it has already received.
	closingTime = 2 * time.Second
)

// liveMerge merges lanes that may never end, and lets time pass while they are quiet. The clock makes its decisions.
type liveMerge struct {
	*Merge
	lanes []*lane.Lane // that have not ended
	heads heads        // those of them that have an event ready
	turns []turn       // for each head, by its index
	views []clock.View
	// viewed says that views has the other lanes, for this step. No partition among them is awaited for what was written by cleared.
	viewed  bool
	cleared time.Time
	now     time.Time
	// closing says that a signal has come, so only what is already in the lanes is matched.
	closing bool
	// moved says that an event has been accepted since the last rest, and waited how long it had been there.
	moved  bool
	waited time.Duration
}

func (m *Merge) pushLive() {
	l := &liveMerge{Merge: m, lanes: slices.Clone(m.Lanes.Lanes)}
	timer := time.NewTimer(tick)
	defer timer.Stop()
	for rested := time.Now(); len(l.lanes) > 0 && !m.Stopped(); {
		l.now = time.Now()
		busy := l.step()
		if busy && l.now.Sub(rested) < tick {
			continue
		}
		l.passTime()
		m.Rest(!busy)
		// Time counts as quiet from here, since writing the matches may have taken long.
		if rested = time.Now(); l.moved {
			l.moved = false
			m.Clock.Matched(m.Driver.Newest, l.waited, rested)
		}
		if l.gather(); !busy {
			l.wait(timer)
		}
	}
	l.close()
}

// gather lists the lanes that go on, those too that sources have just started.
func (l *liveMerge) gather() {
	l.Lanes.Adopt()
	l.lanes = slices.DeleteFunc(append(l.lanes[:0], l.Lanes.Lanes...), func(s *lane.Lane) bool { return s.Ended })
}

// close matches what had arrived when a signal came, since many sources will not send it again.
func (l *liveMerge) close() {
	l.closing, l.now = true, time.Now()
	for start := l.now; len(l.lanes) > 0 && !l.failed() && l.now.Sub(start) < closingTime; l.now = time.Now() {
		allShut := true
		for _, s := range l.lanes {
			allShut = s.Shut(l.now) && allShut
		}
		if l.step() {
			continue
		} else if allShut {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func (l *liveMerge) wait(timer *time.Timer) {
	timer.Reset(l.Patience(tick))
	l.StandStill(func() {
		select {
		case <-l.Lanes.Wake():
		case <-timer.C:
		case <-l.ctx.Done():
		}
	})
}

// StandStill waits for something. If that takes long, the inputs do not count as having been quiet.
func (m *Merge) StandStill(wait func()) {
	start := time.Now()
	if wait(); time.Since(start) > overslept {
		m.Clock.Woke(time.Now())
	}
}

// step does a little work, and reports whether there was any.
func (l *liveMerge) step() (busy bool) {
	l.gather()
	l.heads, l.turns, l.viewed, l.cleared = l.heads[:0], l.turns[:0], false, time.Time{}
	for _, s := range l.lanes {
		switch busy = l.refill(s) || busy; {
		case l.failed() || s.Ended:
			return true
		case len(s.Rest) == 0:
		case s.Rest[0].Type == decode.Rejected:
			l.Driver.PushNext(s, 1)
			return true
		default:
			trusted := l.Clock.Trusted(&s.Pace, l.Driver.Newest, l.now)
			if s.Rest[0].Time > trusted && l.refute(s) {
				return true
			}
			l.heads.add(s)
			l.turns = append(l.turns, turn{trusted: trusted, newest: clock.NoTime})
		}
	}
	return len(l.heads) > 0 && l.push() || busy
}

// refill gives s its next chunk if it has used up the last, and reports whether it did either.
func (l *liveMerge) refill(s *lane.Lane) bool {
	if len(s.Rest) > 0 {
		return false
	}
	released := s.Chunk != nil
	if released && s.HadEvents() {
		s.Heard(l.now)
	}
	l.Driver.Release(s)
	found, err := s.Poll(l.now)
	// Once the run is stopped, a file's workers and a source's lanes end as well.
	if s.Ended = s.Ended && !l.Stopped(); err != nil {
		l.Err = err
	}
	return released || found
}

// awaitsOthers reports whether a lane that has no event now may yet bring an earlier one than s has.
func (l *liveMerge) awaitsOthers(s *lane.Lane) bool {
	if l.closing {
		if slices.ContainsFunc(l.lanes, func(other *lane.Lane) bool { return len(other.Rest) == 0 && other.HasMore() }) {
			return true
		} else if slices.ContainsFunc(l.lanes, (*lane.Lane).MustFinish) {
			return false
		}
	}
	if !l.viewed {
		l.viewed, l.views = true, l.views[:0]
		for _, other := range l.lanes {
			if len(other.Rest) == 0 {
				l.views = append(l.views, other.View(l.now))
			}
		}
	}
	e := s.Event()
	for i := range l.views {
		// Among many partitions, this spares asking for each pair. Only Written counts there, and an earlier one waits less.
		v := &l.views[i]
		if spared := v.Partition && !e.Written.IsZero() && !e.Written.After(l.cleared); !spared && l.Clock.Awaits(e, *v, l.now) {
			return true
		}
	}
	if e.Written.After(l.cleared) {
		l.cleared = e.Written
	}
	return false
}

func (l *liveMerge) trial(s *lane.Lane) clock.Trial {
	return clock.Trial{Event: s.Event(), Witnesses: s.Following, Last: s.IsEnding, Newest: l.Driver.Newest, Closing: l.closing, Resent: s.Chunk.Resent()}
}

// refute rejects the next event of s if it is known to be misdated, and reports whether it did.
func (l *liveMerge) refute(s *lane.Lane) bool {
	err := l.Clock.Refute(l.trial(s), l.now)
	if err != nil {
		l.Driver.Misdated(s, err)
	}
	return err != nil
}

// turn is what a step has settled about a lane.
type turn struct {
	trusted int64 // its events need no trial up to this time
	cleared bool  // no lane that lacks events is awaited for its chunk
	newest  int64 // of those that were pushed
}

// push merges the lanes' chunks until one is used up, or has an event that the next step must look at. The clock
// is thus asked once for each lane, and not each time that they take turns, which may be at every event.
func (l *liveMerge) push() (busy bool) {
	if s := l.heads[0].Lane; s.Rest[0].Time > l.turns[l.heads[0].index].trusted {
		if l.awaitsOthers(s) {
			return false
		}
		settled, err := l.Clock.Settle(l.trial(s), l.now)
		if err != nil {
			l.Driver.Misdated(s, err)
		}
		if !settled || err != nil {
			return settled
		}
	}
	var latest *lane.Lane // of which an event was accepted
	for {
		s, t := l.heads[0].Lane, &l.turns[l.heads[0].index]
		if !t.cleared && l.awaitsOthers(s) || s.Rest[0].Time > t.trusted && busy {
			break
		}
		t.cleared = true
		count := 1
		for t.newest = max(t.newest, s.Rest[0].Time); len(l.heads) == 1 && count < len(s.Rest); count++ {
			e := &s.Rest[count]
			if e.Type == decode.Rejected || e.Time > t.trusted {
				break
			}
			t.newest = max(t.newest, e.Time)
		}
		if busy = true; l.Driver.PushNext(s, count) {
			latest = s
		}
		if len(s.Rest) == 0 || s.Rest[0].Type == decode.Rejected {
			break
		}
		l.heads.advance()
	}
	if latest != nil {
		l.moved, l.waited = true, l.now.Sub(latest.Chunk.Arrived)
		l.Clock.Matched(l.Driver.Newest, l.waited, l.now)
	}
	for _, h := range l.heads {
		if newest := l.turns[h.index].newest; newest != clock.NoTime {
			h.Believe(newest)
		}
	}
	return busy
}

// passTime moves the matcher on while the lanes are quiet.
func (l *liveMerge) passTime() {
	l.views = l.views[:0]
	for _, s := range l.lanes {
		if !s.Ended {
			l.views = append(l.views, s.View(l.now))
		}
	}
	if watcher, ok := l.Driver.Stage.(match.LinkWatcher); ok {
		watcher.SourceAway(slices.ContainsFunc(l.views, func(v clock.View) bool { return v.Away }))
	}
	if limit, found := l.Clock.Limit(l.views, l.now); found && !l.moved && !l.Stopped() {
		l.Driver.Advance(limit)
	}
}
