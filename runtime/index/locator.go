package index

// A locator finds a key's place among sorted keys by a radix search. A node cuts the span of its keys
// into equal buckets, about two for each key, and notes where each bucket's keys start. A bucket with
// more than a few has a node of its own, over a span at least 8 times smaller. Evenly spread keys thus
// take one step, any others a bounded number, and the last few are compared without a branch.

import (
	"math"
	"math/bits"
)

const bucketKeys = 4

type locator struct {
	root    radixNode
	nodes   []radixNode
	buckets []int32 // the number of keys before each, or the complement of its node
	keys    []int64 // and then bucketKeys of padding
}

type radixNode struct {
	low, high int64
	first     int32 // of its buckets
	shift     uint8
}

// newLocator takes keys that are sorted and distinct. The first must be math.MinInt64.
func newLocator(keys []int64) locator {
	l := locator{keys: append(make([]int64, 0, len(keys)+bucketKeys), keys[1:]...)}
	for range bucketKeys + 1 {
		l.keys = append(l.keys, math.MaxInt64)
	}
	l.root = l.addNode(0, max(len(keys)-1, 1))
	return l
}

func (l *locator) addNode(from, to int) radixNode {
	n := radixNode{low: l.keys[from], high: l.keys[to-1], first: int32(len(l.buckets))}
	span := uint64(n.high - n.low)
	n.shift = uint8(max(bits.Len64(span)-bits.Len(uint(to-from))-1, 0))
	l.buckets = append(l.buckets, make([]int32, span>>n.shift+1)...)
	for bucket := range span>>n.shift + 1 {
		end := from
		for end < to && uint64(l.keys[end]-n.low)>>n.shift == bucket {
			end++
		}
		entry := int32(from)
		if end-from > bucketKeys {
			child := l.addNode(from, end)
			entry, l.nodes = ^int32(len(l.nodes)), append(l.nodes, child)
		}
		l.buckets[uint64(n.first)+bucket], from = entry, end
	}
	return n
}

// find returns the place of the last key that is not above the given one.
func (l *locator) find(key int64) int {
	at := l.buckets[l.root.bucket(key)]
	for at < 0 {
		at = l.buckets[l.nodes[^at].bucket(key)]
	}
	near := l.keys[at:][:bucketKeys]
	place := int(at) + count(near[0] <= key) + count(near[1] <= key) + count(near[2] <= key) + count(near[3] <= key)
	return min(place, len(l.keys)-bucketKeys-1)
}

// bucket clamps the key by arithmetic, since the compiler keeps a branch whose result leads to a load.
func (n *radixNode) bucket(key int64) int {
	offset, span := uint64(key-n.low)&-uint64(count(key >= n.low)), uint64(n.high-n.low)
	offset -= (offset - span) & -uint64(count(offset > span))
	return int(n.first) + int(offset>>(n.shift&63))
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
