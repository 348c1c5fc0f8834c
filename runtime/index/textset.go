package index

// A TextSet is a hash table with linear probing, at most half full. A slot holds part of its text's
// hash, so that a text which is absent is seldom compared with any. The seed is random, so input
// cannot aim at a long run of slots.

import (
	"hash/maphash"
	"math/bits"
)

// TextSet is a set of strings. It never changes.
type TextSet struct {
	seed    maphash.Seed
	slots   []textSlot
	texts   []string
	longest int
}

type textSlot struct {
	hash uint32
	text int32 // one more than its place, or 0 in a free slot
}

// NewTextSet returns a set of the texts, and keeps the slice.
func NewTextSet(texts []string) *TextSet {
	s := &TextSet{seed: maphash.MakeSeed(), slots: make([]textSlot, 2<<bits.Len(uint(len(texts)))), texts: texts}
	for i, text := range texts {
		if slot, hash := s.probe(text); slot.text == 0 {
			*slot, s.longest = textSlot{hash, int32(i + 1)}, max(s.longest, len(text))
		}
	}
	return s
}

// probe returns the slot that holds a text, or the free one that would.
func (s *TextSet) probe(text string) (*textSlot, uint32) {
	hash := maphash.String(s.seed, text)
	for at := hash >> 32; ; at++ {
		slot := &s.slots[at&uint64(len(s.slots)-1)]
		if slot.text == 0 || slot.hash == uint32(hash) && s.texts[slot.text-1] == text {
			return slot, uint32(hash)
		}
	}
}

// find returns a text's first place among those that the set was made of, or -1.
func (s *TextSet) find(text string) int32 {
	if len(text) > s.longest {
		return -1
	}
	slot, _ := s.probe(text)
	return slot.text - 1
}

// Has reports whether text is in the set.
func (s *TextSet) Has(text string) bool { return s.find(text) >= 0 }
