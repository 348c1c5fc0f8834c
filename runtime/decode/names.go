package decode

import (
	"encoding/binary"
	"math/bits"
)

// A program's names are found in a hash table with linear probing, which is at most a quarter full.
// A name of up to eight bytes is told from all others of its length by the word that holds it, so
// most are found with one load and one probe, and no comparison of text.

// spread is 2⁶⁴ over the golden ratio. Multiplying by it mixes every bit into the highest ones.
const spread = 0x9e3779b97f4a7c15

// nameTable finds the index of a name in Program.Names.
type nameTable struct {
	names []string
	slots []nameSlot
	shift uint8 // leaves the bits of a hash that pick a slot
}

type nameSlot struct {
	word  uint64
	size  int
	index int // -1 in a free slot
}

func newNameTable(names []string) nameTable {
	width := bits.Len(uint(4 * len(names)))
	t := nameTable{names: names, slots: make([]nameSlot, 1<<width), shift: uint8(64 - width)}
	for i := range t.slots {
		t.slots[i].index = -1
	}
	for index, name := range names {
		word := nameWord(bytesOf(name))
		i := t.home(word)
		for t.slots[i].index >= 0 {
			i = t.next(i)
		}
		t.slots[i] = nameSlot{word, len(name), index}
	}
	return t
}

func (t *nameTable) home(word uint64) int { return int(word * spread >> (t.shift & 63)) }
func (t *nameTable) next(i int) int       { return (i + 1) & (len(t.slots) - 1) }

// find returns the index of name, or -1.
func (t *nameTable) find(name []byte) int {
	if uint(len(name)-1) < 8 && cap(name) >= 8 {
		word := binary.LittleEndian.Uint64(name[:8]) << (-8 * len(name) & 63) // drops the bytes after name
		if s := &t.slots[t.home(word)]; s.word == word && s.size == len(name) || s.index < 0 {
			return s.index
		}
	}
	return t.search(name)
}

func (t *nameTable) search(name []byte) int {
	word := nameWord(name)
	for i := t.home(word); ; i = t.next(i) {
		if s := &t.slots[i]; s.index < 0 || s.word == word && t.names[s.index] == string(name) {
			return s.index
		}
	}
}

// nameWord holds a name of up to eight bytes in its highest ones, and hashes a longer name.
func nameWord(name []byte) (word uint64) {
	if len(name) < 8 {
		for _, c := range name {
			word = word>>8 | uint64(c)<<56
		}
		return word
	}
	word = binary.LittleEndian.Uint64(name[len(name)-8:])
	for ; len(name) > 8; name = name[8:] {
		word = bits.RotateLeft64(word*spread, 32) ^ binary.LittleEndian.Uint64(name)
	}
	return word
}
