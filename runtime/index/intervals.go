package index

// The intervals that hold a key are found by filtering search (Chazelle, 1986). The keys are cut into
// windows, and each window lists every interval that meets it. A window ends before its list grows to
// half as much again as the fewest intervals that hold any one of its keys. So a search reads little
// besides its answers, and the lists together are linear in size, however the intervals overlap.
//
// Lists are padded to whole blocks, which are filtered without a branch. Most are one block long.

import (
	"cmp"
	"math"
	"slices"
)

const blockSize = 4

type interval struct {
	keyRange
	id int32
}

type intervalIndex struct {
	windows locator
	lists   []int32 // where each window's blocks start, and where the last end
	blocks  []intervalBlock
}

type intervalBlock struct {
	lows  [blockSize]int64
	sizes [blockSize]uint64
	ids   [blockSize]int32
}

// newIntervalIndex returns nil if there are no intervals. It reorders them.
func newIntervalIndex(intervals []interval) *intervalIndex {
	if len(intervals) == 0 {
		return nil
	}
	for i, in := range intervals {
		if in.low == math.MinInt64 && in.high == math.MaxInt64 { // its size would not fit
			intervals[i].high = -1
			intervals = append(intervals, interval{keyRange{0, math.MaxInt64}, in.id})
		}
	}
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.low, b.low) })
	ends := endsOf(intervals)

	x := &intervalIndex{lists: []int32{0}}
	starts := []int64{math.MinInt64}
	var list []interval
	open, fewest := 0, math.MaxInt
	for key := int64(math.MinInt64); len(intervals)+len(ends) > 0; key = nextChange(intervals, ends) {
		opening := 0
		for opening < len(intervals) && intervals[opening].low == key {
			opening++
		}
		for open += opening; len(ends) > 0 && ends[0] == key; ends = ends[1:] {
			open--
		}
		if fewest = min(fewest, open); len(list)+opening > (fewest*3/2/blockSize+1)*blockSize {
			x.addWindow(list)
			starts, fewest = append(starts, key), open
			list = slices.DeleteFunc(list, func(in interval) bool { return in.high < key })
		}
		list, intervals = append(list, intervals[:opening]...), intervals[opening:]
	}
	x.addWindow(list)
	x.windows = newLocator(starts)
	return x
}

// endsOf returns the first key past each interval, in order.
func endsOf(intervals []interval) (ends []int64) {
	for _, in := range intervals {
		if in.high < math.MaxInt64 {
			ends = append(ends, in.high+1)
		}
	}
	slices.Sort(ends)
	return ends
}

func nextChange(intervals []interval, ends []int64) int64 {
	key := int64(math.MaxInt64)
	if len(ends) > 0 {
		key = ends[0]
	}
	if len(intervals) > 0 {
		key = min(key, intervals[0].low)
	}
	return key
}

func (x *intervalIndex) addWindow(list []interval) {
	for part := range slices.Chunk(list, blockSize) {
		var b intervalBlock
		for i, in := range part {
			b.lows[i], b.sizes[i], b.ids[i] = in.low, uint64(in.high-in.low)+1, in.id
		}
		x.blocks = append(x.blocks, b)
	}
	x.lists = append(x.lists, int32(len(x.blocks)))
}

// appendHolding adds the id of each interval that holds the key. There must be room for one more.
func (x *intervalIndex) appendHolding(ids []int32, key int64) []int32 {
	window := x.windows.find(key)
	blocks := x.blocks[x.lists[window]:x.lists[window+1]]
	found, ids := len(ids), ids[:cap(ids)]
	for i := range blocks {
		b := &blocks[i]
		ids[found] = b.ids[0]
		found += count(uint64(key-b.lows[0]) < b.sizes[0])
		ids[found] = b.ids[1]
		found += count(uint64(key-b.lows[1]) < b.sizes[1])
		ids[found] = b.ids[2]
		found += count(uint64(key-b.lows[2]) < b.sizes[2])
		ids[found] = b.ids[3]
		found += count(uint64(key-b.lows[3]) < b.sizes[3])
	}
	return ids[:found]
}
