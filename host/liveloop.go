package host

import (
	"math"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

const (
	// tick is how often the execution looks at the clock, and the longest that it keeps matches unwritten.
	tick = 25 * time.Millisecond
	// connectGrace is how long the other inputs wait for one that is making its first connection.
	connectGrace = 5 * time.Second
	// briefWait is the most that a sender waits for other inputs, if it sends no more until it has an answer.
	briefWait = 20 * time.Millisecond
	// A wait as long as this means that the whole process stood still, and its sources with it.
	overslept = 250 * time.Millisecond
	// closingTime is how long the execution goes on after a signal, to match what it has already received.
	closingTime = 2 * time.Second
)

// liveLoop merges inputs that may never end, and lets time pass while they are quiet.
type liveLoop struct {
	*execution
	lanes   []*lane
	now     time.Time
	started time.Time
	woke    time.Time // when the process last came back from standing still
	// closing says that a signal has come, so only what is already in the lanes is matched.
	closing bool
	// moved says that an event has been accepted since the execution last rested.
	moved bool
}

// lane is a source in a live merge.
type lane struct {
	*source
	ahead []*chunk  // taken from the queue, to be looked at
	heard time.Time // when it last had an event
	shut  bool      // no more is taken from the queue
	more  bool      // it had a backlog by then
	// vouched is the latest of its times that was believed, and refused one that was not, for lack of a next event.
	vouched, refused int64
}

func (r *execution) pushLive() {
	l := &liveLoop{execution: r, started: time.Now()}
	for _, s := range r.sources {
		l.lanes = append(l.lanes, &lane{source: s, vouched: noTime, refused: noTime})
		s.feed.start()
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for rested := l.started; len(l.lanes) > 0 && !r.stopped(); {
		l.now = time.Now()
		busy := l.step()
		if busy && l.now.Sub(rested) < tick {
			continue
		}
		l.passTime()
		r.rest(!busy)
		r.followRotation()
		// Time counts as quiet from here, since writing the matches may have taken long.
		if rested = time.Now(); l.moved {
			l.moved, r.quiet.Since = false, rested
		}
		if !busy {
			l.wait(ticker.C)
		}
	}
	l.close()
}

// close matches what had arrived when a signal came, since many sources will not send it again.
func (l *liveLoop) close() {
	l.closing, l.now = true, time.Now()
	for _, s := range l.lanes {
		s.feed.closing.Store(true)
	}
	for start := l.now; len(l.lanes) > 0 && !l.failed() && l.now.Sub(start) < closingTime; l.now = time.Now() {
		if allShut := l.shutLanes(); l.step() {
			l.settle()
		} else if allShut {
			return
		} else {
			time.Sleep(time.Millisecond)
		}
	}
}

// shutLanes takes the last chunks of each lane in which no sender is halfway, and reports whether that is all.
func (l *liveLoop) shutLanes() (all bool) {
	all = true
	for _, s := range l.lanes {
		if !s.shut && s.feed.senders.Load() == 0 {
			for range len(s.feed.queue) {
				s.peek(len(s.ahead))
			}
			s.shut, s.more = true, !s.kind.isLive() || s.feed.behind(l.now)
		}
		all = all && s.shut
	}
	return all
}

func (l *liveLoop) wait(ticks <-chan time.Time) {
	if len(l.receipts) > 0 && l.checkpointer != nil {
		ticks = time.After(min(l.checkpointer.took, tick))
	}
	start := time.Now()
	select {
	case <-l.sources[0].feed.wake:
	case <-ticks:
	case <-l.ctx.Done():
	}
	if time.Since(start) > overslept {
		l.woke = time.Now()
	}
}

// step does a little work, and reports whether there was any.
func (l *liveLoop) step() (busy bool) {
	var first, second *lane
	for _, s := range l.lanes {
		if l.refill(s) {
			busy = true
		}
		switch {
		case l.failed():
			return true
		case s.ended:
			l.retire(s)
			return true
		case len(s.rest) == 0:
		case s.rest[0].Type == decode.Rejected:
			l.pushNext(s.source, 1)
			return true
		case l.refuteJump(s):
			return true
		case first == nil || s.before(&s.rest[0], first.source):
			first, second = s, first
		case second == nil || s.before(&s.rest[0], second.source):
			second = s
		}
	}
	if first == nil || l.awaitsOthers(first) {
		return busy
	}
	return l.pushFrom(first, second) || busy
}

// refill gives s its next chunk if it has used up the last, and reports whether it did either.
func (l *liveLoop) refill(s *lane) bool {
	if len(s.rest) > 0 {
		return false
	}
	released := s.chunk != nil
	if released && len(s.pending) > 0 {
		s.heard = l.now
	}
	l.release(s.source)
	p := s.peek(0)
	if p == nil {
		return released
	}
	s.ahead = s.ahead[:copy(s.ahead, s.ahead[1:])]
	if p.last {
		// A file's workers also end when the execution is stopped.
		s.ended, l.inputErr = p.err == nil && !l.stopped(), p.err
		s.shut = true
		return true
	}
	s.take(p)
	l.report.account(s.source, p)
	if p.receipt != nil {
		for i := range s.rest {
			if s.rest[i].Type != decode.Rejected {
				p.receipt.Events++ // unless it is rejected later
			}
		}
	}
	return true
}

// peek returns a chunk that follows the current one, or nil if it has not come.
func (s *lane) peek(index int) *chunk {
	if index == len(s.ahead) {
		if s.shut {
			return nil
		}
		select {
		case p := <-s.feed.queue:
			s.ahead = append(s.ahead, p)
		default:
			return nil
		}
	}
	return s.ahead[index]
}

func (l *liveLoop) retire(s *lane) {
	var lanes []*lane
	for _, other := range l.lanes {
		if other != s {
			lanes = append(lanes, other)
		}
	}
	l.lanes = lanes
}

// expected reports whether s has input on its way that must be seen before time moves.
func (l *liveLoop) expected(s *lane, link link) bool {
	return !s.kind.isLive() || s.chunk != nil || len(s.ahead) > 0 || s.feed.behind(l.now) ||
		!link.tried && l.now.Sub(l.started) < connectGrace
}

// patience is how long the next event of s may wait for what could come before it.
func (l *liveLoop) patience(s *lane) time.Duration {
	if s.chunk.receipt != nil {
		return min(l.options.idle, briefWait)
	}
	return l.options.idle
}

// awaitsOthers reports whether a source that has no event now may yet bring an earlier one than s has.
func (l *liveLoop) awaitsOthers(s *lane) bool {
	if l.closing {
		return slices.ContainsFunc(l.lanes, func(other *lane) bool {
			return len(other.rest) == 0 && (other.more || other.chunk != nil || len(other.ahead) > 0)
		})
	}
	patience := l.patience(s)
	// Waiting puts events in order that cross on their way, but must not slow a busy source.
	fresh := s.chunk.receipt == nil && l.now.Sub(s.chunk.arrived) < patience &&
		len(s.feed.queue) < cap(s.feed.queue) && len(s.feed.large) < cap(s.feed.large)
	for _, other := range l.lanes {
		if len(other.rest) > 0 {
			continue
		}
		link := other.feed.linkNow()
		if fresh || l.expected(other, link) || l.now.Sub(other.heard) < patience || l.now.Sub(link.since) < l.options.idle {
			return true
		}
	}
	return false
}

// pushFrom pushes the events of s that come before those of next, which may be nil.
func (l *liveLoop) pushFrom(s, next *lane) (busy bool) {
	if settled, rejected := l.settleJump(s); !settled || rejected {
		return rejected
	}
	count := 1
	for ; count < len(s.rest); count++ {
		e := &s.rest[count]
		if e.Type == decode.Rejected || e.Time > later(s.vouched, l.jump()) || next != nil && !s.before(e, next.source) {
			break
		}
		s.vouched = max(s.vouched, e.Time)
	}
	rejected := l.report.counts.Bad + l.report.counts.Late
	l.pushNext(s.source, count)
	if l.report.counts.Bad+l.report.counts.Late-rejected < int64(count) {
		l.moved, l.quiet = true, state.Quiet{Event: l.newest, Since: l.now}
	}
	return true
}

// passTime moves the matcher on to the time of the latest event plus the quiet since then, less an
// allowance for events that are on their way.
func (l *liveLoop) passTime() {
	if l.moved || l.quiet.Since.IsZero() || len(l.lanes) == 0 || l.stopped() || l.now.Sub(l.woke) < l.options.idle {
		return
	}
	for _, s := range l.lanes {
		link := s.feed.linkNow()
		if l.expected(s, link) || !link.up && link.catchesUp || l.now.Sub(link.since) < l.options.idle {
			return
		}
	}
	allowance := l.options.idle
	if l.quiet.Event%int64(time.Second) == 0 { // its sender may count whole seconds
		allowance = max(allowance, time.Second)
	}
	if passed := l.now.Sub(l.quiet.Since) - allowance; passed > 0 {
		l.advance(later(l.quiet.Event, passed))
	}
}

// advance goes no further than it must, so that as few events as possible turn out late.
func (l *liveLoop) advance(limit int64) {
	scheduler, knows := l.matcher.(Scheduler)
	for reached := int64(noTime); reached < limit && l.err == nil; {
		due, found := limit, true
		if knows {
			due, found = scheduler.NextDue(limit)
		}
		if !found || due <= reached || l.matcher.AdvanceTo(time.Unix(0, due)) != nil {
			return // past the year 2261, time stands still
		}
		reached, l.newest = due, max(l.newest, due)
		l.checkpointer.touch()
	}
}

// noTime is earlier than every time.
const noTime = math.MinInt64

// later adds a duration that is not negative, without overflow.
func later(t int64, d time.Duration) int64 {
	if sum := t + int64(d); sum >= t {
		return sum
	}
	return math.MaxInt64
}
