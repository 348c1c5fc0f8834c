package runtime

import "math/bits"

// occurrences indexes the end of a list for Distinct. A hash table finds the last event with each
// value. A bit marks each event whose value came again, and a Fenwick tree over the words of those
// bits counts the marks before any position. An event is the first with its value in a suffix if the
// one before it with that value lies outside, so a tree of the earliest such finds k firsts in
// k log n steps. An index never grows: it is traded for another.
type occurrences struct {
	cells    []List       // by position, the list that ends there
	last     []occurrence // open addressing, at most half full
	repeated []uint64
	sums     []uint32 // the tree, from 1
	// earliest is a binary tree from 1, with a leaf for each position. A leaf has the complement of the end
	// of the previous occurrence, and a node the greatest below it. So 0 stands for no events.
	earliest []uint32
	marks    int
	nextFree uint32
}

// occurrence is the last event with a value. An empty one has an end of 0.
type occurrence struct{ hash, end uint32 }

func (x *occurrences) full() bool { return len(x.cells) == cap(x.cells) }

// indexPool lends indexes, by their ids.
type indexPool struct {
	indexes []occurrences
	free    [32]uint32  // by the logarithm of their size
	counted uint32      // the index that Distinct.Count last used, while it is borrowed
	spare   occurrences // reserved memory, from which new indexes are cut
}

// start makes room to index so many held events. A list that grows leaves two indexes of each size behind.
func (d *indexPool) start(events int) {
	d.indexes = make([]occurrences, 1, 1+events/8)
	size, words := 6*events, events/2
	d.spare = occurrences{
		cells: make([]List, size), last: make([]occurrence, 2*size), earliest: make([]uint32, 2*size),
		repeated: make([]uint64, words), sums: make([]uint32, words),
	}
}

// cut takes n items from spare, or allocates them if it has too few.
func cut[T any](spare *[]T, n int) (items []T) {
	if n > len(*spare) {
		return make([]T, n)
	}
	items, *spare = (*spare)[:n:n], (*spare)[n:]
	return items
}

// roomFor is the least size for an index of n events, so that those to come pay for building it.
func roomFor(n int) int { return n + n/2 }

// slide trades an index for one of only its latest events, which are now in these cells. It reads no values.
func (d *indexPool) slide(id uint32, cells []List) uint32 {
	next := d.borrow(roomFor(len(cells)))
	old, x := &d.indexes[id], &d.indexes[next]
	from, mask := uint32(old.from(len(cells))), uint32(len(x.last)-1)
	for i, leaf := range old.earliest[cap(old.cells)+int(from):][:len(cells)] {
		previous := max(^leaf, from) - from
		if previous != 0 {
			x.mark(previous - 1)
		}
		x.follow(previous)
		x.cells = append(x.cells, cells[i])
	}
	for _, o := range old.last {
		if o.end > from {
			i := o.hash & mask
			for x.last[i].end != 0 {
				i = (i + 1) & mask
			}
			x.last[i] = occurrence{o.hash, o.end - from}
		}
	}
	d.giveBack(id)
	return next
}

// borrow returns an empty index with room for n events.
func (d *indexPool) borrow(n int) uint32 {
	class := bits.Len(uint(max(n, 2) - 1))
	id := d.free[class]
	if id == 0 {
		size, spare := 1<<class, &d.spare
		d.indexes = append(d.indexes, occurrences{
			cells: cut(&spare.cells, size)[:0], last: cut(&spare.last, 2*size), earliest: cut(&spare.earliest, 2*size),
			repeated: cut(&spare.repeated, size/64+1), sums: cut(&spare.sums, size/64+1),
		})
		return uint32(len(d.indexes) - 1)
	}
	x := &d.indexes[id]
	d.free[class], x.cells, x.marks = x.nextFree, x.cells[:0], 0
	clear(x.last)
	clear(x.earliest)
	clear(x.repeated)
	clear(x.sums)
	return id
}

func (d *indexPool) giveBack(id uint32) {
	x := &d.indexes[id]
	class := bits.Len(uint(cap(x.cells) - 1))
	x.nextFree, d.free[class] = d.free[class], id
	d.counted = Pick(d.counted == id, 0, d.counted)
}

// admit gives a value the next position, unless one of the latest events, so many, has it already.
func (d *Distinct[V]) admit(x *occurrences, v V, latest int) bool {
	if isNaN(v) {
		x.follow(0)
		return true
	}
	hash, mask := d.hash(v), uint32(len(x.last)-1)
	for i := hash & mask; ; i = (i + 1) & mask {
		o := &x.last[i]
		if o.end != 0 {
			if o.hash != hash || d.value(x.cells[o.end-1]) != v {
				continue
			}
			if len(x.cells)-int(o.end) < latest {
				return false
			}
			x.mark(o.end - 1)
		}
		x.follow(o.end)
		*o = occurrence{hash, uint32(len(x.cells) + 1)}
		return true
	}
}

func (x *occurrences) mark(position uint32) {
	x.marks++
	x.repeated[position/64] |= 1 << (position % 64)
	for i := int(position/64) + 1; i < len(x.sums); i += i & -i {
		x.sums[i]++
	}
}

// follow notes where the previous occurrence of the next position's value ends.
func (x *occurrences) follow(end uint32) {
	for node := cap(x.cells) + len(x.cells); node > 0 && x.earliest[node] < ^end; node /= 2 {
		x.earliest[node] = ^end
	}
}

// from is the first position of the latest n events.
func (x *occurrences) from(n int) uint { return uint(max(len(x.cells)-n, 0)) }

// appendFirsts appends the events below a node that are the first with their value from a position on.
func (x *occurrences) appendFirsts(firsts []List, node, from uint) []List {
	size := uint(cap(x.cells))
	end := (node+1)<<(bits.Len(size)-bits.Len(node)) - size
	switch {
	case end <= from || uint(^x.earliest[node]) > from:
		return firsts
	case node >= size:
		return append(firsts, x.cells[node-size])
	}
	return x.appendFirsts(x.appendFirsts(firsts, 2*node, from), 2*node+1, from)
}

// repeatedIn counts the marks among the latest n events.
func (x *occurrences) repeatedIn(n int) int {
	from := x.from(n)
	before := bits.OnesCount64(x.repeated[from/64] & (1<<(from%64) - 1))
	for i := from / 64; i > 0; i &= i - 1 {
		before += int(x.sums[i])
	}
	return x.marks - before
}
