package runtime

// A history keeps each key's events in a queue. Its totals need no subtraction, so that a huge value or a NaN
// leaves no trace, and a minimum is as cheap as a sum. The queue has two parts: each event of the older holds the
// totals from itself to the end of that part, and the key holds those of the newer. When the older part is used
// up, the newer becomes it, in one pass from the back. So an event is added twice, and a read is one merge.
//
// Events leave as their key is read or added to, and each new event also sweeps a few from the keys that have gone
// quiet. There is no timer, so draining a matcher leaves its histories.

import "time"

// Summary says what a history keeps. V is the values of one event, and T their totals.
type Summary[V, T any] struct {
	Queries string // whose it is, for people
	// It holds the events that are at most Age old, or if Events is not 0, the last so many.
	Age    time.Duration
	Events uint32
	// Add and Merge are nil if there are no totals.
	Add   func(t *T, v *V)
	Merge func(t, later *T)
	// Note, if set, is told of each event that comes, with 1, and that goes, with -1.
	Note func(key, id uint32, v *V, change int32)
}

// Past is one event of a history.
type Past[V, T any] struct {
	Values V
	totals T
}

// Queue is one key's history.
type Queue[T any] struct {
	chain Chain
	older uint32 // how many events are in the older part
	newer T
}

// Recalled is one key's history at one time. It is good until the history is next used.
type Recalled[V, T any] struct {
	Key         uint32 // 0 if it is empty
	Len         int64
	Totals      T
	First, Last *V // zero if it is empty
}

// History is the histories of all keys, for one HISTORY clause. K is a key.
type History[K comparable, V, T any] struct {
	Keys     Keys[K, Queue[T]]
	Events   Runs[Past[V, T]]
	summary  Summary[V, T]
	core     *Core
	largest  uint32 // the key that holds the most, so that a flood pays for the room that it takes
	recalled Recalled[V, T]
	stale    bool
}

// sweptPerEvent is more than one, so that sweeping catches up.
const sweptPerEvent = 2

// Start makes the history empty, and registers it.
func (h *History[K, V, T]) Start(c *Core, s Summary[V, T]) {
	h.core, h.summary, h.stale = c, s, true
	c.census = append(c.census, func(stats *Stats) {
		if !c.InHandler() { // or else the clock may be ahead of the event at hand
			stats.Held -= h.sweep(c.Reached(), h.Events.Len)
		}
	})
	h.Keys.Start(c)
	h.Events.Init(1, c.Reserve)
}

func (h *History[K, V, T]) isOld(e *Run[Past[V, T]], now int64) bool {
	return h.summary.Events == 0 && Expired(e.Start, now, int64(h.summary.Age))
}

// sweep drops old events of any key, up to some number, and returns how many it has.
func (h *History[K, V, T]) sweep(now int64, most int) (dropped int) {
	for _, e := h.Events.First(0); e != nil && dropped < most && h.isOld(e, now); _, e = h.Events.First(0) {
		h.dropOldest(e.Key)
		dropped++
	}
	return dropped
}

// Record adds an event to a key of Keys.
func (h *History[K, V, T]) Record(key uint32, now int64, v V) {
	q := h.Restore(key, now, v)
	if q.chain.Len > h.Keys.At(h.largest).State.chain.Len {
		h.largest = key
	}
	if c := h.core; h.sweep(now, sweptPerEvent) == 0 && c.Held > c.MaxHeld {
		victim := h.largest
		if h.Keys.At(victim).State.chain.Len < 2 {
			_, oldest := h.Events.First(0)
			victim = oldest.Key
		}
		h.dropOldest(victim)
		c.EvictedMemo(h.summary.Queries)
	}
}

// Restore is Record with no regard for the matcher's limits.
func (h *History[K, V, T]) Restore(key uint32, now int64, v V) *Queue[T] {
	q := &h.Keys.At(key).State
	h.Events.Prepare()
	id, e := h.Events.Add(&q.chain, key, now)
	if e.State.Values = v; h.summary.Add != nil {
		h.summary.Add(&q.newer, &e.State.Values)
	}
	if h.summary.Note != nil {
		h.summary.Note(key, id, &e.State.Values, 1)
	}
	h.core.Held++
	if h.stale = true; h.summary.Events > 0 && q.chain.Len > h.summary.Events {
		h.dropOldest(key)
	}
	return q
}

// dropOldest drops a key's oldest event, and the key with its last.
func (h *History[K, V, T]) dropOldest(key uint32) {
	q := &h.Keys.At(key).State
	if h.summary.Add != nil {
		if q.older == 0 {
			h.turn(q)
		}
		q.older--
	}
	id := q.chain.Oldest
	e := h.Events.At(id)
	if h.summary.Note != nil {
		h.summary.Note(key, id, &e.State.Values, -1)
	}
	if h.Events.Remove(&q.chain, id, e); q.chain.Len == 0 {
		h.Keys.Remove(key)
	}
	h.core.Held--
	h.stale = true
}

// turn makes the newer part of a queue the older.
func (h *History[K, V, T]) turn(q *Queue[T]) {
	var later *T
	for id := q.chain.Newest; q.older < q.chain.Len; q.older++ {
		e := h.Events.At(id)
		if h.summary.Add(&e.State.totals, &e.State.Values); later != nil {
			h.summary.Merge(&e.State.totals, later)
		}
		id, later = e.Prev, &e.State.totals
	}
	q.newer = *new(T)
}

// At returns a key's history as of a time.
func (h *History[K, V, T]) At(value K, hash uint32, now int64) *Recalled[V, T] {
	key, q := h.Keys.Find(value, hash)
	// As an event arrives out of turn, no query that needs order uses what is computed for it.
	for q.chain.Len > 0 && h.isOld(h.Events.At(q.chain.Oldest), now) && !h.core.Arriving {
		h.dropOldest(key)
	}
	r := &h.recalled
	if key = Only(q.chain.Len > 0, key); key == r.Key && !h.stale {
		return r
	}
	first := &h.Events.At(q.chain.Oldest).State
	*r, h.stale = Recalled[V, T]{key, int64(q.chain.Len), first.totals, &first.Values, &h.Events.At(q.chain.Newest).State.Values}, false
	if h.summary.Merge != nil {
		h.summary.Merge(&r.Totals, &q.newer)
	}
	return r
}

// Oldest returns the id of a key's oldest event in Events, or 0.
func (h *History[K, V, T]) Oldest(key uint32) uint32 { return h.Keys.At(key).State.chain.Oldest }
