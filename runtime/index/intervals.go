package index

// The intervals that hold a key are found by filtering search (Chazelle, 1986). The keys are cut into
// windows, and each window lists every interval that meets it. A window ends before its list grows to
// more than twice the fewest intervals that hold any one of its keys, and a few more. So a search reads
// little besides its answers, and the lists together are linear in size, however the intervals overlap.

import (
	"cmp"
	"math"
	"slices"
)

const windowSlack = 2

type interval struct {
	low, high int64
	atom      int32
}

type intervalIndex struct {
	windows locator
	lists   []int32 // where each window's list starts, and where the last ends
	listed  []interval
}

func newIntervalIndex(intervals []interval) *intervalIndex {
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.low, b.low) })
	var ends []int64 // the first key past each interval
	for _, in := range intervals {
		if in.high < math.MaxInt64 {
			ends = append(ends, in.high+1)
		}
	}
	slices.Sort(ends)

	x := &intervalIndex{lists: []int32{0}}
	starts := []int64{math.MinInt64}
	open, fewest := 0, math.MaxInt
	for key := int64(math.MinInt64); ; {
		opening := 0
		for opening < len(intervals) && intervals[opening].low == key {
			opening++
		}
		for open += opening; len(ends) > 0 && ends[0] == key; ends = ends[1:] {
			open--
		}
		list := x.listed[x.lists[len(x.lists)-1]:]
		if fewest = min(fewest, open); len(list)+opening > 2*fewest+windowSlack {
			starts, x.lists, fewest = append(starts, key), append(x.lists, int32(len(x.listed))), open
			for _, in := range list {
				if in.high >= key {
					x.listed = append(x.listed, in)
				}
			}
		}
		x.listed, intervals = append(x.listed, intervals[:opening]...), intervals[opening:]

		if len(intervals)+len(ends) == 0 {
			break
		}
		if key = math.MaxInt64; len(ends) > 0 {
			key = ends[0]
		}
		if len(intervals) > 0 {
			key = min(key, intervals[0].low)
		}
	}
	x.windows, x.lists = newLocator(starts), append(x.lists, int32(len(x.listed)))
	return x
}

// appendHolding adds the atom of each interval that holds the key. There must be room for one more.
func (x *intervalIndex) appendHolding(atoms []int32, key int64) []int32 {
	window := x.windows.find(key)
	found, atoms := len(atoms), atoms[:cap(atoms)]
	for _, in := range x.listed[x.lists[window]:x.lists[window+1]] {
		atoms[found] = in.atom
		found += count(uint64(key-in.low) <= uint64(in.high-in.low))
	}
	return atoms[:found]
}
