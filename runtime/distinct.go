package runtime

import (
	"math/bits"
	"net/netip"
	"slices"
)

// The runs that repeat one step in a queue hold suffixes of one list of events. A suffix has as many
// distinct values as it has events whose value does not come again. So a new event marks the last
// one with its value as repeated, and a run's count is its length less the marks in it. While the
// oldest run is short, the list is searched and the marks are one word. A longer list borrows an
// index, which is traded for another whenever it is full or the list is trimmed: see occurrences.go.

// mostSearched is the longest suffix that has no index. Its marks must fit Suffixes.repeated.
const mostSearched = 16

// DistinctValue is a field's value. Times, durations and flags are whole numbers.
type DistinctValue interface {
	int64 | float64 | string | netip.Addr
}

// isNaN reports whether v equals no value, and so is new each time.
func isNaN[V DistinctValue](v V) bool { return v != v }

// DistinctFloat hashes a float for Distinct.
func (s *Seed) DistinctFloat(f float64) uint32 { return s.HashInt(FloatKey(f)) }

// DistinctString hashes a string for Distinct.
func (s *Seed) DistinctString(text string) uint32 { return Narrow(s.HashString(text)) }

// Suffixes is what a key knows of the list that the runs of one stage share.
type Suffixes struct {
	// End counts the events that were added. A run remembers what it was on entry.
	End      int64
	index    uint32 // in Distinct.indexes, or 0
	repeated uint16 // without an index, the marks: the latest event's is the lowest bit
	stale    bool   // the list was restored, and has no marks yet
}

// Distinct serves the Suffixes of all keys for one field.
type Distinct[V DistinctValue] struct {
	indexPool
	lists *Lists
	value func(List) V // of a list's latest event
	hash  func(V) uint32
	// Runs that left a loop together hold one list. Once a second of them is listed, it gets an index.
	listed      List
	listedIndex uint32
	cells       []List
}

// Start prepares d, given how to read the field from a list's latest event, and how to hash it.
func (d *Distinct[V]) Start(core *Core, lists *Lists, value func(List) V, hash func(V) uint32) {
	*d = Distinct[V]{lists: lists, value: value, hash: hash, cells: make([]List, 0, core.Reserve)}
	d.start(core.Reserve)
	lists.weak = append(lists.weak, &d.listed)
}

// Admit offers a value to the runs that entered from oldest to newest. If one of them lacks it, the
// caller must append its event to the list, and then call Added.
func (d *Distinct[V]) Admit(s *Suffixes, list *List, oldest, newest int64, v V) bool {
	longest, shortest, before := int(s.End-oldest), int(s.End-newest), *list
	*list = d.lists.Trim(before, longest)
	if s.stale || s.index == 0 && longest >= mostSearched || s.index != 0 && (*list != before || d.indexes[s.index].full()) {
		d.mark(s, *list, longest)
	}
	if s.index != 0 {
		return d.admit(&d.indexes[s.index], v, shortest)
	}
	if depth := d.search(*list, longest, v); depth < shortest {
		return false
	} else if depth < longest {
		s.repeated |= 1 << depth
	}
	s.repeated <<= 1
	return true
}

// Added follows Admit, given the longer list.
func (d *Distinct[V]) Added(s *Suffixes, list List) {
	if s.End++; s.index != 0 {
		x := &d.indexes[s.index]
		x.cells = append(x.cells, list)
	}
}

// search returns how many events follow the last with a value among a list's latest n, or else n.
func (d *Distinct[V]) search(list List, n int, v V) int {
	for depth := range n {
		if d.value(list) == v {
			return depth
		}
		list = d.lists.Rest(list)
	}
	return n
}

// mark finds the repeated events among a list's latest n afresh.
func (d *Distinct[V]) mark(s *Suffixes, list List, n int) {
	if !s.stale && mostSearched <= n && n <= len(d.indexes[s.index].cells) {
		s.index = d.slide(s.index, d.latest(list, n))
		return
	}
	d.Release(s)
	if n < mostSearched {
		for depth := range n {
			v := d.value(list)
			list = d.lists.Rest(list)
			s.repeated |= 2 << (depth + d.search(list, n-depth-1, v))
		}
		s.repeated &= 1<<n - 1
		return
	}
	s.index = d.index(list, n, roomFor(n))
}

// index borrows an index with some room, and fills it with a list's latest n events.
func (d *Distinct[V]) index(list List, n, room int) uint32 {
	id := d.borrow(room)
	x := &d.indexes[id]
	for _, cell := range d.latest(list, n) {
		d.admit(x, d.value(cell), 0)
		x.cells = append(x.cells, cell)
	}
	return id
}

// latest returns the lists that end at each of a list's latest n events, in order, until the next call.
func (d *Distinct[V]) latest(list List, n int) []List {
	d.cells = slices.Grow(d.cells[:0], n)[:n]
	for i := n - 1; i >= 0; i-- {
		d.cells[i], list = list, d.lists.Rest(list)
	}
	return d.cells
}

// Count returns the number of distinct values among the list's latest n events.
func (d *Distinct[V]) Count(s *Suffixes, list List, n int64) int64 {
	if s.stale {
		d.mark(s, list, d.lists.Len(list))
	}
	if s.index == 0 {
		return n - int64(bits.OnesCount16(s.repeated&(1<<uint(n)-1)))
	}
	d.counted = s.index
	return n - int64(d.indexes[s.index].repeatedIn(int(n)))
}

// Firsts returns the lists that end at the first event with each value, among a list's latest n events,
// which have count values. They are in order, and valid until d is next used.
func (d *Distinct[V]) Firsts(list List, n, count int64) []List {
	if count == n {
		return d.latest(list, int(n))
	}
	if x := d.indexOf(list, int(n)); x != nil {
		d.cells = x.appendFirsts(d.cells[:0], 1, x.from(int(n)))
		return d.cells
	}
	cells := d.latest(list, int(n))
	id := d.borrow(int(count))
	x := &d.indexes[id]
	for _, cell := range cells {
		if len(x.cells) == int(count) {
			break
		}
		if d.admit(x, d.value(cell), len(x.cells)) {
			x.cells = append(x.cells, cell)
		}
	}
	d.giveBack(id)
	return x.cells
}

// indexOf returns an index of at least a list's latest n events, or nil if none is worth building.
func (d *Distinct[V]) indexOf(list List, n int) *occurrences {
	if n <= mostSearched {
		return nil
	}
	if x := &d.indexes[d.counted]; n <= len(x.cells) && x.cells[len(x.cells)-1] == list {
		return x
	}
	if d.listedIndex != 0 && (list != d.listed || len(d.indexes[d.listedIndex].cells) < n) {
		d.giveBack(d.listedIndex)
		d.listedIndex = 0
	}
	if list != d.listed {
		d.listed = list
		return nil
	}
	if d.listedIndex == 0 {
		d.listedIndex = d.index(list, n, n)
	}
	return &d.indexes[d.listedIndex]
}

// Release forgets the marks of a list.
func (d *Distinct[V]) Release(s *Suffixes) {
	if s.index != 0 {
		d.giveBack(s.index)
	}
	*s = Suffixes{End: s.End}
}

// Restore joins a run's events, the latest n of own, to the list of the older runs, and returns where
// the run entered. It takes over the reference to own.
func (d *Distinct[V]) Restore(s *Suffixes, list *List, own List, n int64) int64 {
	switch {
	case *list == 0:
		*list, own = own, 0
	case *list != own:
		// The run had a list of its own. The older runs' events since it entered are all in that.
		cells, events := d.latest(own, int(n)), map[uint32]bool{}
		for _, cell := range cells {
			events[d.lists.EventID(cell)] = true
		}
		joined := *list
		for left := n; left > 0 && events[d.lists.EventID(joined)]; left-- {
			joined = d.lists.Rest(joined)
		}
		d.lists.Retain(joined)
		for _, cell := range cells {
			joined = d.lists.AppendLast(joined, cell)
		}
		d.lists.Release(*list)
		*list = joined
	}
	d.lists.Release(own)
	s.End, s.stale = int64(d.lists.Len(*list)), true
	return s.End - n
}
