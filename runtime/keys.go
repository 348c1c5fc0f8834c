package runtime

// Keys live in a chained hash table. Whether a key is known is as good as random, so a lookup and an
// insertion are done with masks and not with branches: a missing key is entry 0, whose state is zero,
// and a new key is always written into a free entry, which is taken only if the key was missing.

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
	entries pages[Entry[K, S]]
	buckets buckets
	old     buckets // those before the last doubling, until all have been split
	unsplit uint32  // the first so many of old are still in use
	free    uint32
	roomy   uint32 // with fewer keys than this, there is a free entry and the buckets need no work
	count   uint32
	pinned  uint32 // the key that an event is at, which a limit must not free
	Layout  KeyLayout
}

// buckets holds the id of each chain's first entry. Its size is a power of two.
type buckets struct {
	first *uint32
	mask  uint32
}

func newBuckets(size int) buckets { return buckets{&make([]uint32, size)[0], uint32(size - 1)} }

func (b *buckets) at(hash uint32) *uint32 {
	return (*uint32)(unsafe.Add(unsafe.Pointer(b.first), 4*uintptr(hash&b.mask)))
}

const (
	minBuckets     = 128
	splitPerInsert = 8
)

// Init makes room for reserve keys.
func (t *Keys[K, S]) Init(reserve int) {
	t.entries.init(1, reserve+1)
	size := minBuckets
	for capacity(size) <= reserve {
		size *= 2
	}
	t.buckets = newBuckets(size)
}

// Start makes the table empty, and registers it.
func (t *Keys[K, S]) Start(c *Core) {
	t.Init(c.Reserve)
	e := t.entries.at(0)
	t.Layout = KeyLayout{&t.entries.ids, unsafe.Sizeof(*e), unsafe.Offsetof(e.hash), &t.buckets, &t.old, &t.unsplit, t.Layout.runs}
	c.census = append(c.census, func(s *Stats) { s.Keys += t.Len() })
}

// KeyTable is any Keys.
type KeyTable interface {
	Release(id uint32)
	pin(id uint32)
	layout() *KeyLayout
}

func (t *Keys[K, S]) layout() *KeyLayout { return &t.Layout }

func (t *Keys[K, S]) pin(id uint32) { t.pinned = id }

// Release is Remove for a key that a window or a limit has left idle.
func (t *Keys[K, S]) Release(id uint32) {
	if id != t.pinned {
		t.Remove(id)
	}
}

// capacity is the most keys for a number of buckets. A smaller table is kept sparser: its buckets
// cost little, and every collision costs a branch.
func capacity(buckets int) int {
	return max(min(buckets/8, 1<<10), min(buckets/4, 1<<16), buckets/2-1<<16)
}

// Len returns the number of keys.
func (t *Keys[K, S]) Len() int { return int(t.count) }

// Bucket returns the place of the id of the first entry that may have a key with this hash. It is
// good until Grow.
func (t *Keys[K, S]) Bucket(hash uint32) *uint32 {
	if hash&t.old.mask < t.unsplit {
		return t.old.at(hash)
	}
	return t.buckets.at(hash)
}

// At returns the entry with this id. Entry 0 has a zero state and no successor.
func (t *Keys[K, S]) At(id uint32) *Entry[K, S] { return t.entries.at(id) }

// Find returns the id of a key and its state, or 0 and a zero state.
func (t *Keys[K, S]) Find(key K, hash uint32) (id uint32, state *S) {
	inline(func() {
		id, _ = t.seek(*t.Bucket(hash), key)
		state = &t.entries.at(id).State
	})
	return id, state
}

// FindOrInsert is Find, but adds a missing key if insert is set. It also reports whether it did.
func (t *Keys[K, S]) FindOrInsert(key K, hash uint32, insert bool) (id uint32, state *S, added bool) {
	inline(func() {
		if t.Full() {
			t.Grow()
		}
		bucket := t.Bucket(hash)
		found, last := t.seek(*bucket, key)
		fresh := t.InsertIf(key, hash, Mask(found == 0 && insert))
		last.Append(bucket, fresh)
		id, added = found|fresh, fresh != 0
		state = &t.entries.at(id).State
	})
	return id, state, added
}

// seek follows a chain to a key. If that is missing, it returns 0 and the chain's last entry.
func (t *Keys[K, S]) seek(id uint32, key K) (uint32, *Entry[K, S]) {
	for {
		e := t.entries.at(id)
		other := Mask(e.Key != key)
		if e.Next&other == 0 {
			return id &^ other, e
		}
		id = e.Next
	}
}

// Full reports whether Grow must come before a key is added.
func (t *Keys[K, S]) Full() bool { return t.count >= t.roomy }

// InsertIf writes a key into a free entry, and takes that entry if missing is all ones. It returns the
// id of the entry that it took, or 0.
func (t *Keys[K, S]) InsertIf(key K, hash, missing uint32) (id uint32) {
	id = t.free
	spare := t.entries.at(id)
	t.free ^= (id ^ spare.Next) & missing
	t.count -= missing
	spare.Key, spare.hash, spare.Next = key, hash, spare.Next&^missing
	return id & missing
}

// Append puts the entry with this id, unless that is 0, after the last of a bucket's chain. Keys
// tend to leave in the order in which they came, and Remove then finds each at once.
func (e *Entry[K, S]) Append(bucket *uint32, id uint32) {
	first := id & Mask(*bucket == 0)
	*bucket |= first
	e.Next |= id ^ first
}

// Add returns the id of a key, and adds it if need be.
func (t *Keys[K, S]) Add(key K, hash uint32) uint32 {
	id, _, _ := t.FindOrInsert(key, hash, true)
	return id
}

// Remove frees the entry with this id.
func (t *Keys[K, S]) Remove(id uint32) {
	inline(func() {
		e := t.entries.at(id)
		link := t.Bucket(e.hash)
		for *link != id {
			link = &t.entries.at(*link).Next
		}
		*link = e.Next
		*e = Entry[K, S]{Next: t.free}
		t.free = id
		t.count--
	})
}

// Grow makes room for one more key, and does a little of any doubling that is due.
func (t *Keys[K, S]) Grow() {
	if t.free == 0 {
		t.free = t.entries.ids.extend()
	}
	if size := int(t.buckets.mask) + 1; t.unsplit == 0 && t.Len() >= capacity(size) {
		t.old, t.unsplit, t.buckets = t.buckets, uint32(size), newBuckets(2*size)
	}
	for range min(splitPerInsert, t.unsplit) {
		t.unsplit--
		for id := *t.old.at(t.unsplit); id != 0; {
			e := t.entries.at(id)
			bucket := t.buckets.at(e.hash)
			id, e.Next, *bucket = e.Next, *bucket, id
		}
	}
	if t.roomy = 0; t.unsplit == 0 {
		t.old, t.roomy = buckets{}, min(t.entries.ids.used-1, uint32(capacity(int(t.buckets.mask)+1)))
	}
}
