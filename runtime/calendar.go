package runtime

// A calendar queue cuts time into slots of one width, and keeps a sorted list for each in a ring of
// buckets that spans the lateness. The buckets double as the events do, so most lists are empty or
// short, and two levels of bits lead to the next that is not empty. An event whose place is deep in a
// long list, or which the ring does not reach, is turned away, so no input makes a step slow.

import (
	"math"
	"math/bits"
	"slices"
)

const (
	fewestSlots = 64
	mostSlots   = 1 << 19
	longestWalk = 8
)

type calendar struct {
	len       int
	span      int64 // how far apart its events are expected to be
	shift     uint8 // a time's slot is the time shifted by this
	low, high int64 // the slots of the earliest and the latest event, if len > 0

	buckets []calendarBucket
	filled  []uint64 // a bit for each bucket that has events
	summary []uint64 // a bit for each word of filled that may have any
	nodes   []calendarNode
	free    uint32
}

// calendarBucket is a list of nodes. Node 0 stands for none, and is earlier than any.
type calendarBucket struct{ head, tail uint32 }

type calendarNode struct {
	heapItem
	next uint32
}

// powerOfTwo rounds a positive number up to one.
func powerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

func (c *calendar) index(slot int64) uint { return uint(slot) & uint(len(c.buckets)-1) }

// add reports whether it took an event, which must have arrived after all that it holds.
func (c *calendar) add(w Waiting, order uint64) bool {
	if 2*c.len >= len(c.buckets) && len(c.buckets) < mostSlots {
		c.resize(c.len + 1)
	}
	slot := w.At >> (c.shift & 63)
	low, high := slot, slot
	if c.len > 0 {
		low, high = min(c.low, slot), max(c.high, slot)
	}
	if uint64(high-low) >= uint64(len(c.buckets)) {
		return false
	}
	if c.free == 0 {
		c.free, c.nodes = uint32(len(c.nodes)), append(c.nodes, calendarNode{})
	}
	i, id, nodes := c.index(slot), c.free, c.nodes
	b, next := &c.buckets[i], uint32(0)
	if last := &nodes[b.tail]; last.at <= w.At {
		last.next = id
		b.head, b.tail = b.head|id&Mask(b.head == 0), id
	} else {
		link := &b.head
		for steps := 0; nodes[*link].at <= w.At; steps++ {
			if steps == longestWalk {
				return false
			}
			link = &nodes[*link].next
		}
		next, *link = *link, id
	}
	n := &nodes[id]
	c.free, n.next = n.next, next
	n.at, n.order, n.kind, n.id = w.At, order, w.Kind, w.ID
	c.filled[i/64] |= 1 << (i % 64)
	c.summary[i/64/64] |= 1 << (i / 64 % 64)
	c.low, c.high = low, high
	c.len++
	return true
}

// first returns the earliest event. There must be one.
func (c *calendar) first() *calendarNode { return &c.nodes[c.buckets[c.index(c.low)].head] }

// pop takes the earliest event. There must be one.
func (c *calendar) pop() Waiting {
	i := c.index(c.low)
	b := &c.buckets[i]
	id := b.head
	n := &c.nodes[id]
	emptied := Mask(n.next == 0)
	b.head, b.tail = n.next, b.tail&^emptied
	n.next, c.free = c.free, id
	c.filled[i/64] &^= uint64(emptied&1) << (i % 64)
	c.len--
	if rest := c.filled[i/64] >> (i % 64); rest != 0 {
		c.low += int64(bits.TrailingZeros64(rest))
	} else if c.len > 0 {
		c.low += int64(c.index(int64(c.nextFilled(i/64+1) - i)))
	}
	return Waiting{n.at, n.kind, n.id}
}

// nextFilled returns the first bucket with events from a word of filled on, going round the ring.
func (c *calendar) nextFilled(word uint) uint {
	for {
		if word >= uint(len(c.filled)) {
			word = 0
		}
		rest := c.summary[word/64] >> (word % 64)
		if rest == 0 {
			word = (word/64 + 1) * 64
			continue
		}
		if word += uint(bits.TrailingZeros64(rest)); c.filled[word] != 0 {
			return word*64 + uint(bits.TrailingZeros64(c.filled[word]))
		}
		c.summary[word/64] &^= 1 << (word % 64)
	}
}

// resize makes buckets for so many events.
func (c *calendar) resize(events int) {
	old, size := *c, powerOfTwo(min(max(2*events, fewestSlots), mostSlots))
	*c = calendar{
		span: c.span, buckets: make([]calendarBucket, size),
		filled: make([]uint64, size/64), summary: make([]uint64, (size/64+63)/64),
		nodes: append(make([]calendarNode, 0, size/2+1), calendarNode{heapItem: heapItem{at: math.MinInt64}}),
	}
	for c.span>>c.shift > int64(size-2) {
		c.shift++
	}
	c.shift = max(c.shift, max(old.shift, 1)-1)
	// The slots are at least half as wide and twice as many, and the events come in order: all fit.
	for old.len > 0 {
		order := old.first().order
		c.add(old.pop(), order)
	}
}

func (c calendar) clone() calendar {
	c.buckets, c.nodes = slices.Clone(c.buckets), slices.Clone(c.nodes)
	c.filled, c.summary = slices.Clone(c.filled), slices.Clone(c.summary)
	return c
}
