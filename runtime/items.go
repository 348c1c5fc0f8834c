package runtime

// The slice in a pushed event is its owner's, so a list that must last is copied. As with strings, a copy
// is never overwritten, which lets runs, held events and matches share it without counting references. A
// list that was copied lately is not copied again, and the others are made many to an allocation.

import (
	"hash/maphash"
	"net/netip"
	"slices"
	"time"
	"unsafe"
)

// HasItem reports whether a list has an item at a position, which counts from 1.
func HasItem[T any](list []T, position int64) bool { return uint64(position-1) < uint64(len(list)) }

// Item returns the item at a position, or else a zero value.
func Item[T any](list []T, position int64) (item T) {
	if HasItem(list, position) {
		item = list[position-1]
	}
	return item
}

const (
	recentLists = 1 << 13
	// longestRecent keeps the table of recent lists from holding on to much memory.
	longestRecent = 256
)

// listCopies makes the lasting lists of one type.
type listCopies[T any] struct {
	Copies[T]
	recent *[recentLists][]T
}

// keptLists has a listCopies for each type of item.
type keptLists struct {
	seed      maphash.Seed
	strings   listCopies[string]
	ints      listCopies[int64]
	floats    listCopies[float64]
	bools     listCopies[bool]
	ips       listCopies[netip.Addr]
	times     listCopies[time.Time]
	durations listCopies[time.Duration]
}

func (t *Text) keptLists() *keptLists {
	if t.lists == nil {
		t.lists = &keptLists{seed: maphash.MakeSeed()}
	}
	return t.lists
}

// keep returns a copy of a list that is not empty, and says whether it has just been made.
func (c *listCopies[T]) keep(list []T, hash uint64, equal func(a, b []T) bool) (kept []T, made bool) {
	if len(list) > longestRecent {
		return c.All(list), true
	}
	if c.recent == nil {
		c.recent = new([recentLists][]T)
	}
	const ways = 4
	set := c.recent[hash%recentLists&^(ways-1):][:ways]
	for _, known := range set {
		if equal(known, list) {
			return known, false
		}
	}
	copy(set[1:], set)
	set[0] = c.All(list)
	return set[0], true
}

// keepPlain compares items by their bytes, since == takes 0 for -0, and no NaN for itself.
func (c *listCopies[T]) keepPlain(seed maphash.Seed, list []T) []T {
	if len(list) == 0 {
		return nil
	}
	kept, _ := c.keep(list, maphash.String(seed, bytesOfList(list)), func(a, b []T) bool { return bytesOfList(a) == bytesOfList(b) })
	return kept
}

func bytesOfList[T any](list []T) string {
	return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(list))), uintptr(len(list))*unsafe.Sizeof(list[0]))
}

// KeepStrings returns a pushed list in a form that may outlive the push, as do the other Keep methods.
func (t *Text) KeepStrings(list []string) []string {
	if len(list) == 0 {
		return nil
	}
	k, hash := t.keptLists(), uint64(0)
	for _, s := range list {
		hash = 31*hash + maphash.String(k.seed, s)
	}
	kept, made := k.strings.keep(list, hash, slices.Equal)
	if made && t.Borrowed {
		for i, s := range kept {
			kept[i] = t.Copy(s)
		}
	}
	return kept
}

// KeepInts is KeepStrings for ints.
func (t *Text) KeepInts(list []int64) []int64 {
	k := t.keptLists()
	return k.ints.keepPlain(k.seed, list)
}

// KeepFloats is KeepStrings for floats.
func (t *Text) KeepFloats(list []float64) []float64 {
	k := t.keptLists()
	return k.floats.keepPlain(k.seed, list)
}

// KeepBools is KeepStrings for bools.
func (t *Text) KeepBools(list []bool) []bool {
	k := t.keptLists()
	return k.bools.keepPlain(k.seed, list)
}

// KeepIPs is KeepStrings for addresses.
func (t *Text) KeepIPs(list []netip.Addr) []netip.Addr {
	k := t.keptLists()
	return k.ips.keepPlain(k.seed, list)
}

// KeepTimes is KeepStrings for times.
func (t *Text) KeepTimes(list []time.Time) []time.Time {
	k := t.keptLists()
	return k.times.keepPlain(k.seed, list)
}

// KeepDurations is KeepStrings for durations.
func (t *Text) KeepDurations(list []time.Duration) []time.Duration {
	k := t.keptLists()
	return k.durations.keepPlain(k.seed, list)
}
