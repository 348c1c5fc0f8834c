package runtime

import "math/bits"

// Entry is one key and what the queries keep for it.
type Entry[K comparable, S any] struct {
	Key   K
	hash  uint32
	next  uint32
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
	Len     int
}

const (
	minBuckets     = 64
	splitPerInsert = 8
	// A small table is kept sparser: its buckets cost little, and every collision costs a branch.
	sparseBuckets = 1 << 17
)

// Init makes room for reserve keys.
func (t *Keys[K, S]) Init(reserve int) {
	t.entries.init(1, reserve)
	size := minBuckets
	if reserve > 0 {
		size = max(size, 1<<bits.Len(uint(2*reserve-1)))
	}
	for crowded(reserve, size) {
		size *= 2
	}
	t.buckets = make([]uint32, size)
}

func crowded(keys, buckets int) bool {
	return 2*keys > buckets || buckets < sparseBuckets && 8*keys > buckets
}

func (t *Keys[K, S]) bucket(hash uint32) *uint32 {
	if t.old != nil {
		if i := hash & uint32(len(t.old)-1); i >= t.split {
			return &t.old[i]
		}
	}
	return &t.buckets[hash&uint32(len(t.buckets)-1)]
}

// At returns the entry with this id.
func (t *Keys[K, S]) At(id uint32) *Entry[K, S] { return t.entries.at(id) }

// Find returns the id and state of a key, or 0 and nil.
func (t *Keys[K, S]) Find(key K, hash uint32) (uint32, *S) {
	for id := *t.bucket(hash); id != 0; {
		e := t.entries.at(id)
		if e.Key == key {
			return id, &e.State
		}
		id = e.next
	}
	return 0, nil
}

// Insert adds a key that is not in the table, with a zero state.
func (t *Keys[K, S]) Insert(key K, hash uint32) (uint32, *S) {
	t.Len++
	if t.old != nil || crowded(t.Len, len(t.buckets)) {
		t.grow()
	}
	id := t.free
	if id == 0 {
		id = t.entries.extend()
	}
	e, bucket := t.entries.at(id), t.bucket(hash)
	t.free = e.next
	e.Key, e.hash, e.next = key, hash, *bucket
	*bucket = id
	return id, &e.State
}

// Remove frees the entry with this id.
func (t *Keys[K, S]) Remove(id uint32) {
	e := t.entries.at(id)
	link := t.bucket(e.hash)
	for *link != id {
		link = &t.entries.at(*link).next
	}
	*link = e.next
	*e = Entry[K, S]{next: t.free}
	t.free = id
	t.Len--
}

func (t *Keys[K, S]) grow() {
	if t.old == nil {
		t.old, t.split = t.buckets, 0
		t.buckets = make([]uint32, 2*len(t.old))
	}
	for range splitPerInsert {
		for id := t.old[t.split]; id != 0; {
			e := t.entries.at(id)
			bucket := &t.buckets[e.hash&uint32(len(t.buckets)-1)]
			id, e.next, *bucket = e.next, *bucket, id
		}
		t.split++
	}
	if int(t.split) == len(t.old) {
		t.old = nil
	}
}
