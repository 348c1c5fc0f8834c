package host

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

// before reports whether e, an entry of s, comes before the next event of other.
func (s *source) before(e *decode.Entry, other *source) bool {
	next := other.rest[0].Time
	return e.Time < next || e.Time == next && s.rank < other.rank
}

// pushMerged pushes the events of all sources, always the earliest of those that are next.
func (r *execution) pushMerged() {
	var queue []*source // earliest first
	for _, s := range r.sources {
		if r.seekEvent(s) {
			queue = slices.Insert(queue, 0, s)
			requeue(queue)
		} else if r.stopped() {
			return
		}
	}
	for len(queue) > 0 {
		s := queue[0]
		count := len(s.rest)
		if len(queue) > 1 {
			count = 1
			for count < len(s.rest) && s.before(&s.rest[count], queue[1]) {
				count++
			}
		}
		r.pushNext(s, count)
		switch {
		case r.seekEvent(s):
			requeue(queue)
		case r.stopped():
			return
		default:
			queue = queue[1:]
		}
	}
}

// requeue moves the first source to its place among the others.
func requeue(queue []*source) {
	s, i := queue[0], 1
	for ; i < len(queue) && !s.before(&s.rest[0], queue[i]); i++ {
		queue[i-1] = queue[i]
	}
	queue[i-1] = s
}

// seekEvent moves s past bad records, which have no time, and reports whether an event is next.
func (r *execution) seekEvent(s *source) bool {
	for {
		switch {
		case len(s.rest) == 0:
			r.release(s)
			if r.rest(false); !r.fetch(s) {
				return false
			}
		case s.rest[0].Type == decode.Rejected:
			r.pushNext(s, 1)
		default:
			return true
		}
	}
}

// heldChunk is a chunk that waits for sorting.
type heldChunk struct {
	source *source
	chunk  *chunk
}

// heldEvent is an entry of a heldChunk. Events that came later have a later chunk or entry.
type heldEvent struct {
	time         int64
	chunk, entry int32
}

// sortedStride is how many sorted events are pushed between two looks at the output and at signals.
const sortedStride = 1 << 13

// sorting is a sort that is under way. An execution that resumes it reads the same input, and sorts again.
type sorting struct {
	began  []state.Place // of each source
	pushed state.Mark
	held   bool // all input has been read, and its bad records reported
}

// pushSorted reads all sources to their ends, and then pushes their events in order of time.
func (r *execution) pushSorted() error {
	for _, s := range r.sources {
		r.sorting.began = append(r.sorting.began, s.place)
	}
	chunks, events, err := r.holdAll()
	if err != nil || r.stopped() {
		return err
	}
	slices.SortFunc(events, func(a, b heldEvent) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(cmp.Compare(a.chunk, b.chunk), cmp.Compare(a.entry, b.entry))
	})
	r.sorting.held = true
	for skip := (skipper{until: r.sorting.pushed}); len(events) > 0; events = events[1:] {
		if covered, _ := skip.covers(events[0].time, false); !covered {
			break
		}
	}
	for stride := range slices.Chunk(events, sortedStride) {
		for _, e := range stride {
			p := chunks[e.chunk]
			r.push(p.source, p.chunk, p.chunk.batch.Entries[e.entry:e.entry+1])
			r.sorting.pushed.Add(e.time, false)
		}
		if r.rest(false); r.stopped() {
			return nil
		}
	}
	r.sorting = nil
	return nil
}

func (r *execution) holdAll() (chunks []heldChunk, events []heldEvent, err error) {
	reported := r.sorting.held // by the execution that this one resumes
	for _, s := range r.sources {
		for r.fetch(s) {
			p, before := s.chunk, len(events)
			for i := len(p.batch.Entries) - len(s.rest); i < len(p.batch.Entries); i++ {
				if e := &p.batch.Entries[i]; e.Type != decode.Rejected {
					events = append(events, heldEvent{e.Time, int32(len(chunks)), int32(i)})
				} else if !reported {
					r.push(s, p, p.batch.Entries[i:i+1])
				}
			}
			s.rest = nil
			if passedOver := s.pass(); !reported {
				r.report.passOver(s, passedOver)
			}
			r.settle()
			switch limit := r.options.matcher.MaxHeld; {
			case len(events) > limit:
				return nil, nil, fmt.Errorf("--sort: the input is past the limit of %d held events; --max-held raises it, and --lateness holds fewer", limit)
			case len(events) == before:
				s.spare.give(p)
			default:
				chunks = append(chunks, heldChunk{s, p})
			}
		}
	}
	return chunks, events, nil
}
