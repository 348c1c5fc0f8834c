package lane

import (
	"cmp"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime/decode"
)

// connectGrace is how long the other lanes wait for one that is making its first connection.
const connectGrace = 5 * time.Second

// queue is a live merge's end of a feed. Nothing in this file waits.
type queue struct {
	ahead []*Chunk // taken from the feed, to be looked at
	shut  bool     // no more is taken from the feed
	more  bool     // it had a backlog by then
}

// peek returns a chunk that follows the current one, or nil if it has not come.
func (l *Lane) peek(index int) *Chunk {
	if index == len(l.ahead) {
		if l.shut {
			return nil
		}
		select {
		case p := <-l.feed.queue:
			if l.ahead = append(l.ahead, p); p.batch != nil {
				l.feed.partition.decodeBatch(p)
			}
		default:
			return nil
		}
	}
	return l.ahead[index]
}

// Poll makes the next chunk the current one, and reports whether it had come. After the last, Ended is
// set, unless the error says why the source gave up.
func (l *Lane) Poll(now time.Time) (found bool, err error) {
	p := l.peek(0)
	if p == nil {
		return false, nil
	}
	if hold := l.Pace.Hold(now); hold > 0 && !l.shut {
		if p = l.earliestSender(); now.Sub(p.Arrived) < hold {
			return false, nil
		} else if len(l.ahead) == 1 && !p.concurrent {
			l.Pace.Alone()
		}
	}
	l.ahead = l.ahead[:copy(l.ahead, l.ahead[1:])]
	if p.last {
		l.Ended, l.shut = p.err == nil, true
		return true, p.err
	}
	l.take(p)
	l.account(p)
	if at := first(l.Rest); at != clock.NoTime {
		l.Pace.Arrive(at, p.Arrived)
	}
	if p.receipt != nil {
		events(l.Rest, func(int64) bool { p.receipt.Events++; return true }) // unless it is rejected later
	}
	return true, nil
}

// earliestSender puts in order of time the short bodies that senders have posted at once, and returns the first.
func (l *Lane) earliestSender() *Chunk {
	whole := 0
	for ; whole < queuedChunks; whole++ {
		if p := l.peek(whole); p == nil || !p.closes || p.config != nil || len(p.block.Data) == 0 {
			break
		}
	}
	slices.SortStableFunc(l.ahead[:whole], func(a, b *Chunk) int { return cmp.Compare(first(a.Batch.Entries), first(b.Batch.Entries)) })
	return l.ahead[0]
}

// HadEvents reports whether the current chunk had any entries to match.
func (l *Lane) HadEvents() bool { return len(l.pending) > 0 }

// Following yields the times of the events that have come after the next one.
func (l *Lane) Following(yield func(int64) bool) {
	entries := l.Rest[1:]
	for next := 0; events(entries, yield) && next < queuedChunks; next++ {
		p := l.peek(next)
		if p == nil {
			return
		}
		entries = p.Batch.Entries
	}
}

// IsEnding reports whether Following has met the end of the input.
func (l *Lane) IsEnding() bool { return len(l.ahead) > 0 && l.ahead[len(l.ahead)-1].last }

// Heard tells the clock that the current chunk has been matched. A sender may have been held up until
// now. A file's writer was not, so each file of a backlog need not be waited for in turn.
func (l *Lane) Heard(now time.Time) {
	if l.Chunk.batch != nil {
		l.Pace.Grew(l.Chunk.batch.written)
	} else if !l.Chunk.written.IsZero() {
		now = l.Chunk.Arrived
	}
	l.Pace.Heard(now)
}

// Believe tells the clock of the newest time in the current chunk. A file that is read long after it
// was written must not pass for one whose clock is behind.
func (l *Lane) Believe(newest int64) {
	arrived := l.Chunk.Arrived
	if written := l.Chunk.written; !written.IsZero() && written.Before(l.feed.began) && newest < arrived.UnixNano() {
		arrived = time.Unix(0, max(written.UnixNano(), newest))
	}
	l.Pace.Believe(newest, arrived)
}

// Event describes the next event to the clock.
func (l *Lane) Event() clock.Event {
	f := l.feed
	e := clock.Event{
		From: &l.Pace, Time: l.Rest[0].Time, Arrived: l.Chunk.Arrived, Awaited: l.Chunk.receipt != nil,
		Crowded: len(f.queue) == cap(f.queue) || len(f.large) == cap(f.large),
	}
	if l.Chunk.batch != nil {
		e.Written = l.Chunk.batch.written
	}
	return e
}

// View describes the lane to the clock.
func (l *Lane) View(now time.Time) clock.View {
	link := l.Link()
	v := clock.View{
		Input: &l.Pace, Next: clock.NoTime, Away: !link.Up && link.CatchesUp, Since: link.Since,
		Replays: l.Kind != source.Network && l.Kind != source.LivePipe || l.cursor != nil, Empty: l.feed.branches.Load(),
	}
	if p := l.feed.partition; p != nil { // before the look at the queue, which fills first
		v.Partition, v.Through = true, *p.through.Load()
	}
	if v.Reconnects = v.Away && l.Kind == source.Network; len(l.Rest) > 0 && l.Rest[0].Type != decode.Rejected {
		v.Next = l.Rest[0].Time
	}
	v.Expected = !l.Kind.IsLive() || l.Chunk != nil || len(l.ahead) > 0 || l.feed.behind(now) ||
		!link.Tried && now.Sub(l.feed.began) < connectGrace || v.Empty && l.set.hasStarted()
	if link.Up && !v.Expected {
		l.Pace.Idle()
	}
	return v
}

// Shut keeps new senders out. Once none is halfway, it takes the last chunks, and reports that it has.
func (l *Lane) Shut(now time.Time) bool {
	if !l.feed.closing.Swap(true) && l.held != nil {
		l.held.source.Shut()
	}
	if !l.shut && l.feed.senders.Load() == 0 {
		for range len(l.feed.queue) {
			l.peek(len(l.ahead))
		}
		l.shut, l.more = true, !l.Kind.IsLive() || l.feed.behind(now)
	}
	return l.shut
}

// HasMore reports whether a lane that is being shut has events to come, in this run or the next.
func (l *Lane) HasMore() bool { return l.more || l.Chunk != nil || len(l.ahead) > 0 }

// MustFinish reports whether a lane that is being shut has events which cannot wait for the next run.
func (l *Lane) MustFinish() bool {
	return len(l.Rest) > 0 && (!l.set.Durable || !l.Chunk.isKept() && l.Kind != source.File)
}
