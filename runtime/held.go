package runtime

// Events that are held for lateness wait in one of three places. One that is no earlier than any before
// it joins a ring, first in and first out. The others go into a calendar, and those few that the
// calendar turns away into a heap. So an event costs a constant, and at worst a logarithm.
//
// Of two events at one time, one in the ring came first: the other had a later event before it. The
// calendar and the heap number their events by arrival.

import (
	"math"
	"slices"
)

// heldQueue orders events by time, and then by arrival.
type heldQueue struct {
	len   int
	first int64 // the earliest time, if len > 0

	ring       []Waiting // its length is a power of two
	head, tail uint      // these count up, and are masked for use
	latest     int64

	firstStray int64 // the earliest time in calendar and overflow, or Never
	arrived    uint64
	calendar   calendar
	overflow   heap
}

func (q *heldQueue) init(lateness int64, reserve int) {
	*q = heldQueue{latest: math.MinInt64, firstStray: Never, calendar: calendar{span: max(lateness, 0)}}
	if lateness > 0 && reserve > 0 {
		q.growRing(reserve)
		q.calendar.resize(reserve)
		q.overflow = make(heap, 0, reserve)
	}
}

func (q *heldQueue) push(w Waiting) {
	inline(func() {
		if q.len++; q.len == 1 {
			q.first = w.At
		}
		if w.At < q.latest {
			q.pushStray(w)
			return
		}
		if q.tail-q.head == uint(len(q.ring)) {
			q.growRing(len(q.ring) + 1)
		}
		*q.inRing(q.tail), q.latest = w, w.At
		q.tail++
	})
}

func (q *heldQueue) inRing(i uint) *Waiting { return &q.ring[i&uint(len(q.ring)-1)] }

//go:noinline
func (q *heldQueue) growRing(least int) {
	ring := make([]Waiting, powerOfTwo(least))
	for i := range q.tail - q.head {
		ring[i] = *q.inRing(q.head + i)
	}
	q.ring, q.head, q.tail = ring, 0, q.tail-q.head
}

func (q *heldQueue) pushStray(w Waiting) {
	q.arrived++
	q.first, q.firstStray = min(q.first, w.At), min(q.firstStray, w.At)
	if !q.calendar.add(w, q.arrived) {
		q.overflow.push(heapItem{w.At, q.arrived, w.Kind, w.ID})
	}
}

// pop takes the earliest event. There must be one.
func (q *heldQueue) pop() (w Waiting) {
	inline(func() {
		if q.head != q.tail && q.inRing(q.head).At <= q.firstStray {
			w = *q.inRing(q.head)
			q.head++
		} else {
			w = q.popStray()
		}
		q.len--
		if q.first = q.firstStray; q.head != q.tail {
			q.first = min(q.first, q.inRing(q.head).At)
		}
	})
	return w
}

// likelyNext guesses, cheaply, which event pop will take.
func (q *heldQueue) likelyNext() (kind, id uint32, found bool) {
	inline(func() {
		if q.calendar.len > 0 {
			next := q.calendar.first()
			kind, id, found = next.kind, next.id, true
		} else if q.head != q.tail {
			next := q.inRing(q.head)
			kind, id, found = next.Kind, next.ID, true
		}
	})
	return kind, id, found
}

func (q *heldQueue) popStray() (w Waiting) {
	c := &q.calendar
	if len(q.overflow) > 0 && (c.len == 0 || q.overflow[0].before(&c.first().heapItem)) {
		item := q.overflow.pop()
		w = Waiting{item.at, item.kind, item.id}
	} else {
		w = c.pop()
	}
	if q.firstStray = Never; c.len > 0 {
		q.firstStray = c.first().at
	}
	if len(q.overflow) > 0 {
		q.firstStray = min(q.firstStray, q.overflow[0].at)
	}
	return w
}

// all returns the events in order, and leaves them.
func (q *heldQueue) all() []Waiting {
	rest := *q
	rest.calendar, rest.overflow = q.calendar.clone(), slices.Clone(q.overflow)
	all := make([]Waiting, q.len)
	for i := range all {
		all[i] = rest.pop()
	}
	return all
}
