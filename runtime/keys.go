package runtime

import "unsafe"

// Entry is one key and what the queries keep for it.
type Entry[K comparable, S any] struct {
	Key   K
	hash  uint32
	Next  uint32
	State S
}

// Keys is a chained hash table whose entries never move. It doubles a few buckets at a time, so
// that no one event pays for it.
type Keys[K comparable, S any] struct {
	buckets []uint32
	old     []uint32 // the buckets before the last doubling, until all have been split
	split   uint32   // how many of old are done
	entries pages[Entry[K, S]]
	free    uint32
	roomy   int // with fewer keys than this, the buckets need no work
	Len     int
}

const (
	minBuckets     = 64
	splitPerInsert = 8
)

// Init makes room for reserve keys.
func (t *Keys[K, S]) Init(reserve int) {
	t.entries.init(1, reserve+1)
	size := minBuckets
	for capacity(size) <= reserve {
		size *= 2
	}
	t.buckets, t.roomy = make([]uint32, size), capacity(size)
}

// capacity is the most keys for a number of buckets. A smaller table is kept sparser: its buckets
// cost little, and every collision costs a branch.
func capacity(buckets int) int {
	return max(min(buckets/8, 1<<10), min(buckets/4, 1<<16), buckets/2-1<<16)
}

func (t *Keys[K, S]) bucket(hash uint32) *uint32 {
	buckets := t.buckets
	if t.old != nil && hash&uint32(len(t.old)-1) >= t.split {
		buckets = t.old
	}
	return (*uint32)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(buckets)), 4*uintptr(hash&uint32(len(buckets)-1))))
}

// Head returns the id of the first entry that may have a key with this hash, or 0. Entry 0 has a
// zero state and no successor.
func (t *Keys[K, S]) Head(hash uint32) uint32 { return *t.bucket(hash) }

// At returns the entry with this id.
func (t *Keys[K, S]) At(id uint32) *Entry[K, S] { return t.entries.at(id) }

// Find returns the id of a key, or 0. Generated code spells this loop out, to spare the call.
func (t *Keys[K, S]) Find(key K, hash uint32) uint32 {
	id := t.Head(hash)
	for id != 0 && t.At(id).Key != key {
		id = t.At(id).Next
	}
	return id
}

// Full reports whether Grow must come before Claim.
func (t *Keys[K, S]) Full() bool { return t.free == 0 || t.Len >= t.roomy }

// Claim returns found, the result of looking a key up; or if that is 0, adds the key with a zero state.
func (t *Keys[K, S]) Claim(found uint32, key K, hash uint32) uint32 {
	missing, free := mask(found == 0), t.free
	spare, bucket := t.entries.at(free), t.bucket(hash)
	head, nextFree := *bucket, spare.Next
	spare.Key, spare.hash, spare.Next = key, hash, blend(missing, head, nextFree)
	*bucket, t.free = blend(missing, free, head), blend(missing, nextFree, free)
	t.Len += int(missing & 1)
	return found | free&missing
}

// Add returns the id of a key, and adds it if need be.
func (t *Keys[K, S]) Add(key K, hash uint32) uint32 {
	if t.Full() {
		t.Grow()
	}
	return t.Claim(t.Find(key, hash), key, hash)
}

// Remove frees the entry with this id.
func (t *Keys[K, S]) Remove(id uint32) {
	e := t.entries.at(id)
	link := t.bucket(e.hash)
	for *link != id {
		link = &t.entries.at(*link).Next
	}
	*link = e.Next
	*e = Entry[K, S]{Next: t.free}
	t.free = id
	t.Len--
}

// Grow makes room for one more key, and does a little of any doubling that is due.
func (t *Keys[K, S]) Grow() {
	if t.free == 0 {
		t.free = t.entries.extend()
	}
	if t.Len < t.roomy {
		return
	}
	if t.old == nil {
		t.old, t.split, t.roomy = t.buckets, 0, 0
		t.buckets = make([]uint32, 2*len(t.old))
	}
	for range splitPerInsert {
		for id := t.old[t.split]; id != 0; {
			e := t.entries.at(id)
			bucket := &t.buckets[e.hash&uint32(len(t.buckets)-1)]
			id, e.Next, *bucket = e.Next, *bucket, id
		}
		t.split++
	}
	if int(t.split) == len(t.old) {
		t.old, t.roomy = nil, capacity(len(t.buckets))
	}
}
