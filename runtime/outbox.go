package runtime

import (
	"cmp"
	"slices"
)

// Outbox holds matches until the event that completed them has been through every query. They are
// then delivered in an order that does not depend on what the queries share. Delivering one may
// offer it to other queries, whose matches stack on top.
type Outbox struct {
	Letters []Letter
	base    int    // the letters below it are being delivered
	epoch   uint64 // moves on when the last letter is delivered, which frees every Buffer
}

// Letter is a match: its query, and its place in that query's Buffer.
type Letter struct{ Query, Index int32 }

// Withdrawn is the Query of a letter that a newer run's match has replaced.
const Withdrawn = -1

func (o *Outbox) init(reserve int) { o.Letters = make([]Letter, 0, reserve) }

// Post adds a match.
func (o *Outbox) Post(query, index int32) { o.Letters = append(o.Letters, Letter{query, index}) }

// Pending reports whether there are matches to deliver.
func (o *Outbox) Pending() bool { return len(o.Letters) > o.base }

// Open sorts the pending letters by query, and returns their range. Close must follow.
func (o *Outbox) Open() (from, to int) {
	from, to = o.base, len(o.Letters)
	o.base = to
	for i := from + 1; i < to; i++ {
		if o.Letters[i].Query < o.Letters[i-1].Query {
			slices.SortStableFunc(o.Letters[from:], func(a, b Letter) int { return cmp.Compare(a.Query, b.Query) })
			break
		}
	}
	return from, to
}

// Close discards the letters that Open returned.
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

// Verdict is what a query has decided among the runs that complete together.
type Verdict struct {
	Turn, Visit uint64
	Letter      int  // RECENT: the match to withdraw for a newer one
	Held        bool // LONGEST: HAVING held for the oldest run; RECENT: Letter is set
}
