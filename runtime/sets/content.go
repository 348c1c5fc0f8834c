package sets

// Rows lie end to end in one array, a word for each value. The word of a text or an address is its
// place in one string. Keys are found by linear probing, in slots that hold a row's number and half of
// its hash, so a key that is absent seldom costs more than the slot. None of it holds a pointer for the
// collector to follow.

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"io"
	"math/bits"
	"net/netip"

	"github.com/cepgen/cepgen/runtime/index"
)

// Content is the entries of a set or a table. It never changes.
type Content struct {
	declared *Declared
	width    int
	cells    []uint64
	nulls    []bool // by cell
	texts    string
	slots    []slot // a power of two, and at most half full

	networks *index.AddressSet // or nil
	patterns []*patterns       // as in Declared.Patterns
}

type slot struct {
	hash uint32
	row  int32 // from 1
}

const noRow = -1

var (
	textSeed = maphash.MakeSeed()
	intSeed  = maphash.String(textSeed, "seed")
)

func hashText(key string) uint32 { return uint32(maphash.String(textSeed, key)) }

func hashInt(key uint64) uint32 {
	high, low := bits.Mul64(key^intSeed, 0x9e3779b97f4a7c15)
	return uint32((high ^ low) * 0xd6e8feb86659fd93 >> 32)
}

// Len is the number of distinct entries.
func (c *Content) Len() int { return len(c.cells) / c.width }

func (c *Content) key(row int) uint64      { return c.cells[row*c.width] }
func (c *Content) text(cell uint64) string { return c.texts[cell>>32:][:uint32(cell)] }

func (c *Content) findText(key string) int {
	hash, mask := hashText(key), uint32(len(c.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		if s := c.slots[at]; s.row == 0 || s.hash == hash && c.text(c.key(int(s.row-1))) == key {
			return int(s.row - 1)
		}
	}
}

func (c *Content) findInt(key uint64) int {
	hash, mask := hashInt(key), uint32(len(c.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		if s := c.slots[at]; s.row == 0 || s.hash == hash && c.key(int(s.row-1)) == key {
			return int(s.row - 1)
		}
	}
}

// An address is stored as its 16 bytes, and a network with one more for its length.
const addressBytes = 16

func addressOf(stored string) netip.Addr {
	var bytes [addressBytes]byte
	copy(bytes[:], stored)
	return netip.AddrFrom16(bytes).Unmap()
}

func networkOf(stored string) netip.Prefix {
	a := addressOf(stored)
	if len(stored) == addressBytes {
		return netip.PrefixFrom(a, a.BitLen())
	}
	return netip.PrefixFrom(a, int(stored[addressBytes]))
}

// Digest is the same for two contents with the same entries in the same order.
func (c *Content) Digest() string {
	sum := sha256.New()
	_ = binary.Write(sum, binary.LittleEndian, c.cells) // a hash never fails
	_ = binary.Write(sum, binary.LittleEndian, c.nulls)
	_, _ = io.WriteString(sum, c.texts)
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}
