package host

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/runtime/decode"
)

// cursor is the place that a merge has reached in one source.
type cursor struct {
	source *source
	rank   int // of equal times, the lower rank goes first
	piece  *piece
	rest   []decode.Entry
}

// before reports whether e, an entry of c, comes before the next event of other.
func (c *cursor) before(e *decode.Entry, other *cursor) bool {
	next := other.rest[0].Time
	return e.Time < next || e.Time == next && c.rank < other.rank
}

// pushMerged pushes the events of all sources, always the earliest of those that are next.
func (r *run) pushMerged(sources []*source) {
	var queue []*cursor // earliest first
	for rank, s := range sources {
		if c := (&cursor{source: s, rank: rank}); r.seekEvent(c) {
			queue = slices.Insert(queue, 0, c)
			requeue(queue)
		}
	}
	for len(queue) > 0 {
		c := queue[0]
		count := len(c.rest)
		if len(queue) > 1 {
			count = 1
			for count < len(c.rest) && c.before(&c.rest[count], queue[1]) {
				count++
			}
		}
		r.push(c.source, &c.piece.batch, c.rest[:count])
		c.rest = c.rest[count:]
		switch {
		case r.seekEvent(c):
			requeue(queue)
		case r.stopped():
			return
		default:
			queue = queue[1:]
		}
	}
}

// requeue moves the first cursor to its place among the others.
func requeue(queue []*cursor) {
	c, i := queue[0], 1
	for ; i < len(queue) && !c.before(&c.rest[0], queue[i]); i++ {
		queue[i-1] = queue[i]
	}
	queue[i-1] = c
}

// seekEvent moves c past bad records, which have no time, and reports whether an event is next.
func (r *run) seekEvent(c *cursor) bool {
	for {
		switch {
		case len(c.rest) == 0:
			if c.piece = r.fetch(c.source, c.piece); c.piece == nil {
				return false
			}
			c.rest = c.piece.batch.Entries
		case c.rest[0].Type == decode.Rejected:
			r.push(c.source, &c.piece.batch, c.rest[:1])
			c.rest = c.rest[1:]
		default:
			return true
		}
	}
}

// heldPiece is a piece that waits for sorting.
type heldPiece struct {
	source *source
	batch  *decode.Batch
}

// heldEvent is an entry of a heldPiece. Events that came later have a later piece or entry.
type heldEvent struct {
	time         int64
	piece, entry int32
}

// sortedStride is how many sorted events are pushed between two looks at the output and at signals.
const sortedStride = 1 << 13

// pushSorted reads all sources to their ends, and then pushes their events in order of time.
func (r *run) pushSorted(sources []*source) error {
	pieces, events, err := r.holdAll(sources)
	if err != nil || r.stopped() {
		return err
	}
	slices.SortFunc(events, func(a, b heldEvent) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(cmp.Compare(a.piece, b.piece), cmp.Compare(a.entry, b.entry))
	})
	for stride := range slices.Chunk(events, sortedStride) {
		for _, e := range stride {
			p := pieces[e.piece]
			r.push(p.source, p.batch, p.batch.Entries[e.entry:e.entry+1])
		}
		if r.settle(); r.stopped() {
			break
		}
	}
	return nil
}

func (r *run) holdAll(sources []*source) (pieces []heldPiece, events []heldEvent, err error) {
	for _, s := range sources {
		for p := r.fetch(s, nil); p != nil; p = r.fetch(s, nil) {
			before := len(events)
			for i, e := range p.batch.Entries {
				if e.Type == decode.Rejected {
					r.push(s, &p.batch, p.batch.Entries[i:i+1])
				} else {
					events = append(events, heldEvent{e.Time, int32(len(pieces)), int32(i)})
				}
			}
			switch limit := r.options.matcher.MaxHeld; {
			case len(events) > limit:
				return nil, nil, fmt.Errorf("--sort: the input is past the limit of %d held events; --max-held raises it, and --lateness holds fewer", limit)
			case len(events) == before:
				s.recycle(p)
			default:
				pieces = append(pieces, heldPiece{s, &p.batch})
			}
		}
	}
	return pieces, events, nil
}
