package host

import (
	"fmt"
	"math"
	"time"

	"github.com/cepgen/cepgen/runtime/decode"
)

// One record that is dated far ahead would make all later ones late. But a backlog has real gaps,
// and so has a quiet night. The wall clock tells some of them apart, and the next events the others.
const (
	witnesses = 16 // how many of those are asked
	// A jump that nothing confirms is believed up to this many times --max-jump.
	loneJumps = 24
	// A longer one waits for a witness this long.
	witnessWait = 2 * time.Second
	// easternmost is the furthest that a time zone is ahead of UTC.
	easternmost = 14 * time.Hour
)

// jump is how far an event may be ahead without question.
func (l *liveLoop) jump() time.Duration {
	if l.options.maxJump == 0 {
		return math.MaxInt64
	}
	return time.Duration(later(int64(l.options.maxJump), l.options.matcher.Lateness))
}

// present returns the time that s has reached, with the quiet since the latest event, or noTime.
func (l *liveLoop) present(s *lane) int64 {
	present := max(s.vouched, l.newest)
	if !l.quiet.Since.IsZero() {
		present = max(present, later(l.quiet.Event, max(l.now.Sub(l.quiet.Since), 0)))
	}
	return present
}

// jumps reports whether the next event of s is in question.
func (l *liveLoop) jumps(s *lane) bool {
	return l.options.maxJump > 0 && s.rest[0].Time > later(l.present(s), l.jump())
}

// refuteJump rejects the next event of s if it is known to be misdated, and reports whether it did.
func (l *liveLoop) refuteJump(s *lane) bool {
	if !l.jumps(s) {
		return false
	}
	if s.rest[0].Time > later(l.now.UnixNano(), l.jump()) {
		aheadOf := "the clock of this machine"
		if s.rest[0].Time <= later(l.now.UnixNano(), easternmost) {
			aheadOf += " (if it is a local time, give --timezone)"
		}
		l.rejectJump(s, aheadOf)
		return true
	}
	// Against the very first event, one witness may itself be misdated.
	back, ahead, _ := l.askWitnesses(s)
	if back > ahead && (back > 1 || l.present(s) != noTime) {
		l.rejectJump(s, "the events around it")
		return true
	}
	return false
}

// settleJump decides on the next event of s, whose turn has come, unless it has to wait for a witness.
func (l *liveLoop) settleJump(s *lane) (settled, rejected bool) {
	at, present := s.rest[0].Time, l.present(s)
	if l.jumps(s) && present != noTime && !l.agrees(at, s.refused) {
		_, ahead, ended := l.askWitnesses(s)
		likely := l.agrees(at, l.now.UnixNano()) || (at/loneJumps-present/loneJumps) <= int64(l.jump())
		waited := l.now.Sub(s.chunk.arrived)
		switch {
		case ahead > 0 || ended || likely && (l.closing || waited >= l.patience(s)):
		case likely || waited < witnessWait && !(l.closing && s.chunk.onlyOnce()):
			return false, false
		default:
			l.rejectJump(s, "the events before it, and none came to confirm it")
			s.refused = at
			return true, true
		}
	}
	s.vouched, s.refused = max(s.vouched, at), noTime
	return true, false
}

// agrees reports whether an event at one time bears out another time: it is not far behind that.
func (l *liveLoop) agrees(at, other int64) bool {
	return other != noTime && later(at, l.jump()) >= other
}

// askWitnesses counts the events that have come after the next one of s, by whether they bear it out.
func (l *liveLoop) askWitnesses(s *lane) (back, ahead int, ended bool) {
	at, entries := s.rest[0].Time, s.rest[1:]
	for next := 0; ; next++ {
		for i := 0; i < len(entries) && back+ahead < witnesses; i++ {
			switch e := &entries[i]; {
			case e.Type == decode.Rejected:
			case l.agrees(e.Time, at):
				ahead++
			case later(e.Time, l.options.matcher.Lateness) >= l.newest: // or it would be late anyway
				back++
			}
		}
		if back+ahead == witnesses || next == queuedChunks {
			return back, ahead, false
		}
		p := s.peek(next)
		if p == nil || p.last {
			return back, ahead, p != nil
		}
		entries = p.batch.Entries
	}
}

func (l *liveLoop) rejectJump(s *lane, aheadOf string) {
	e := &s.rest[0]
	cause := fmt.Errorf("in the future: its time %s is more than the limit of %s ahead of %s; --max-jump raises it",
		FormatTime(e.Time), formatDuration(l.options.maxJump), aheadOf)
	l.reject(s.source, s.chunk, e, rejection{kind: futureRecord, cause: cause})
	s.rest = s.rest[1:]
	l.checkpointer.touch()
}
