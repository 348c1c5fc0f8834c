package runtime

import (
	"cmp"
	"slices"
	"unsafe"
)

// Outbox holds matches until the event that completed them has been through every query. They are
// then delivered in an order that does not depend on what the queries share. Delivering one may
// offer it to other queries, whose matches stack on top.
type Outbox struct {
	Letters []PendingMatch // files of version 1 know it by this name
	base    int            // the matches below it are being delivered
	epoch   uint64         // moves on when the last match is delivered, which frees every Buffer

	handle, derive func(PendingMatch)
}

// PendingMatch is a match: its query, and its place in that query's Buffer.
type PendingMatch struct{ Query, Index int32 }

// Withdrawn is the Query of a match that a newer run's match has replaced.
const Withdrawn = -1

func (o *Outbox) init(reserve int) { o.Letters = make([]PendingMatch, 0, reserve) }

// Enqueue adds a match.
func (o *Outbox) Enqueue(query, index int32) {
	o.Letters = append(o.Letters, PendingMatch{query, index})
}

// Enqueued returns the position that the next match will have.
func (o *Outbox) Enqueued() int { return len(o.Letters) }

// Withdraw takes back the match at a position.
func (o *Outbox) Withdraw(position int) { o.Letters[position].Query = Withdrawn }

// DeliverBy sets the function that hands a match to its handler, and the one that then offers it to
// the queries that read it, which is nil if none does.
func (o *Outbox) DeliverBy(handle, derive func(PendingMatch)) { o.handle, o.derive = handle, derive }

// Deliver hands the pending matches to their handlers, and then to any queries that read them.
func (c *Core) Deliver() {
	returned := false
	defer c.FailUnless(&returned)
	from, to := c.Open()
	for _, match := range c.Letters[from:to] {
		if match.Query != Withdrawn && !c.hasReported(match.Query) {
			c.handle(match)
			c.countMatch(match.Query)
		}
	}
	for i := from; i < to && c.derive != nil; i++ {
		c.derive(c.Letters[i])
	}
	c.Close(from)
	returned = true
}

// Report hands a match that need not wait to its handler, which may be nil.
func Report[M any](c *Core, query int32, handle func(*M), match *M) {
	if handle != nil {
		returned := false
		defer c.FailUnless(&returned)
		handle(match)
		returned = true
	}
	c.countMatch(query)
}

// Pending reports whether there are matches to deliver.
func (o *Outbox) Pending() bool { return len(o.Letters) > o.base }

// Open sorts the pending matches by query, and returns their range. Close must follow.
func (o *Outbox) Open() (from, to int) {
	from, to = o.base, len(o.Letters)
	o.base = to
	for i := from + 1; i < to; i++ {
		if o.Letters[i].Query < o.Letters[i-1].Query {
			slices.SortStableFunc(o.Letters[from:], func(a, b PendingMatch) int { return cmp.Compare(a.Query, b.Query) })
			break
		}
	}
	return from, to
}

// Close discards the matches that Open returned.
func (o *Outbox) Close(from int) {
	o.Letters, o.base = o.Letters[:from], from
	if from == 0 {
		o.epoch++
	}
}

// Buffer holds matches of one shape, or the items of their lists, until they are delivered.
type Buffer[T any] struct {
	Items []T
	epoch uint64
}

// Reserve makes room for n items.
func (b *Buffer[T]) Reserve(n int) { b.Items = make([]T, 0, n) }

// Next returns one item to overwrite, and its index.
func (b *Buffer[T]) Next(o *Outbox) (*T, int32) {
	used := len(b.Items)
	if b.epoch != o.epoch {
		used, b.epoch = 0, o.epoch
	}
	if used < cap(b.Items) {
		b.Items = b.Items[:used+1]
	} else {
		b.Items = append(b.Items, make([]T, 1)...)
	}
	return &b.Items[used], int32(used)
}

// Take returns n items to overwrite.
func (b *Buffer[T]) Take(o *Outbox, n int) []T {
	used := len(b.Items)
	if b.epoch != o.epoch {
		used, b.epoch = 0, o.epoch
	}
	if used+n > cap(b.Items) {
		b.Items = slices.Grow(b.Items[:used], n)
	}
	b.Items = b.Items[:used+n]
	return b.Items[used : used+n : used+n]
}

// ContextState is what a query's context has decided among the runs that complete together.
type ContextState struct {
	Turn, Visit uint64
	Position    int  // RECENT: of the match to withdraw for a newer one
	Held        bool // LONGEST: HAVING held for the oldest run; RECENT: Position is set
}

// Handle hands a match to a query's handler, if it has one. H is a struct with one handler for each
// query, as declared, and that of this query takes a struct that is laid out as the match is. A switch over the
// queries would do the same, but its code would grow with them.
func Handle[H any](handlers *H, query int32, match unsafe.Pointer) {
	if handle := unsafe.Slice((*func(unsafe.Pointer))(unsafe.Pointer(handlers)), unsafe.Sizeof(*handlers)/pointerSize)[query]; handle != nil {
		handle(match)
	}
}
