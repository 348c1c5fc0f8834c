package runtime

import "math"

// ValueCounts counts how often each value stands in each key's history, for DISTINCT. D is a value, as a key holds it.
type ValueCounts[D comparable] struct {
	values   Keys[keyed[D], valueCount]
	distinct []int64 // by key
	listing  uint32
}

type keyed[D comparable] struct {
	key   uint32
	value D
}

type valueCount struct {
	events int32
	listed uint32
}

// Start makes room for the values that core's options reserve.
func (c *ValueCounts[D]) Start(core *Core) {
	c.values.Init(core.Reserve)
	c.distinct = make([]int64, 1, idsFor(core.Reserve))
}

// idsFor is one more than the highest id among so many reserved items.
func idsFor(reserve int) int { return Pick(reserve > 0, reserve+2*pageSize, 1) }

// reaching returns items, with a place for an id.
func reaching[T any](items []T, id uint32) []T {
	if more := int(id) + 1 - len(items); more > 0 {
		return append(items, make([]T, more)...)
	}
	return items
}

func keyedHash(key, hash uint32) uint32 { return hash + key*0x9e3779b9 }

// Note counts a value that comes, with 1, or that goes, with -1.
func (c *ValueCounts[D]) Note(key uint32, value D, hash uint32, change int32) {
	id, count, added := c.values.FindOrInsert(keyed[D]{key, value}, keyedHash(key, hash), true)
	if added {
		c.distinct = reaching(c.distinct, key)
		c.distinct[key]++
	}
	if count.events += change; count.events == 0 {
		c.values.Remove(id)
		c.distinct[key]--
	}
}

// Len returns the number of a key's different values.
func (c *ValueCounts[D]) Len(key uint32) int64 {
	if int(key) >= len(c.distinct) {
		return 0
	}
	return c.distinct[key]
}

// BeginList starts a list, in which First holds once for each value.
func (c *ValueCounts[D]) BeginList() { c.listing++ }

// First reports whether a value of a key is new to the list.
func (c *ValueCounts[D]) First(key uint32, value D, hash uint32) bool {
	_, count := c.values.Find(keyed[D]{key, value}, keyedHash(key, hash))
	first := count.listed != c.listing
	count.listed = c.listing
	return first
}

// DistinctFloat is FloatKey for the value of an event with this id. A NaN equals no other.
func DistinctFloat(value float64, id uint32) int64 {
	if math.IsNaN(value) {
		return 0x7ff8<<48 | int64(id)
	}
	return FloatKey(value)
}
