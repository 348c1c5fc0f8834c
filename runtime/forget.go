package runtime

// A key is forgotten in the way that a limit ends its runs: one at a time, the oldest first. So whatever
// hangs on a run goes with it, and the key's entry with the last.

import (
	"iter"
	"reflect"
	"slices"
	"unsafe"
)

// KeyState is a RunSet, Memos or a History.
type KeyState interface {
	// ForgetKey ends all that it holds for the key with this id.
	ForgetKey(key uint32)
}

// ForgetKey is KeyState's.
func (p *RunSet[S]) ForgetKey(key uint32) {
	for p.Automaton.Chain(key).Len > 0 {
		p.evict(key)
	}
}

// ForgetKey is KeyState's.
func (p *Memos) ForgetKey(key uint32) {
	if chain, _ := p.Memo.Chain(key); chain.Len > 0 {
		for chain.Len > 0 {
			p.Forget(key)
		}
		p.freeIfIdle(key)
	}
}

// ForgetKey is KeyState's.
func (h *History[K, V, T]) ForgetKey(key uint32) {
	for h.Oldest(key) != 0 {
		h.dropOldest(key)
	}
}

// OfKey yields the runs of the key with this id, oldest first. With 0 it yields all.
func (p *RunSet[S]) OfKey(key uint32) iter.Seq2[uint32, *Run[S]] {
	if key == 0 {
		return p.All
	}
	return func(yield func(uint32, *Run[S]) bool) {
		for id := p.Automaton.Chain(key).Oldest; id != 0 && yield(id, p.At(id)); {
			id = p.At(id).Next
		}
	}
}

// IDs yields the id of every key in the table.
func (t *KeyLayout) IDs(yield func(uint32) bool) {
	chains := func(b *buckets, count uint32) bool {
		for i := range count {
			for id := *b.at(i); id != 0; id = t.entry(id).next {
				if !yield(id) {
					return false
				}
			}
		}
		return true
	}
	_ = chains(t.old, *t.unsplit) && chains(t.buckets, t.buckets.mask+1)
}

// ForgetHeld drops the unwanted among the events that are held for lateness.
func (c *Core) ForgetHeld(unwanted func(b *Inbox, e unsafe.Pointer) bool) {
	all := c.reorder.all()
	kept := slices.DeleteFunc(all, func(w Waiting) bool {
		b := c.inboxes[w.Kind]
		drop := unwanted(b, b.At(w.ID))
		if drop {
			reflect.NewAt(b.Type, b.At(w.ID)).Elem().SetZero()
			b.Free(w.ID)
		}
		return drop
	})
	if len(kept) < len(all) {
		c.reorder.init(int64(c.Lateness), c.Reserve)
		for _, w := range kept {
			c.reorder.push(w)
		}
	}
}

// Forget takes a string out of the table of recent copies.
func (t *Text) Forget(s string) {
	if t.recent == nil || s == "" {
		return
	}
	if set := t.recentSet(s); slices.Contains(set, s) {
		set[slices.Index(set, s)] = ""
	}
}
