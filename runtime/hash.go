package runtime

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"net/netip"
	"unsafe"
)

// Seed makes a matcher's hashes unpredictable, so that input cannot choose keys that collide.
// Nothing that a matcher reports depends on it.
type Seed struct {
	a, b uint64
	text maphash.Seed
}

func newSeed() Seed { return Seed{rand.Uint64(), rand.Uint64(), maphash.MakeSeed()} }

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Mix hashes two words. A key of several parts feeds each result into the next call.
func (s *Seed) Mix(x, y uint64) uint64 { return fold(x^s.a, y^s.b) }

// Narrow makes a key table's hash of the last result of Mix. The low half alone would do, but for
// the one seed in a hundred that crowds evenly spaced keys.
func Narrow(hash uint64) uint32 { return uint32(hash ^ hash>>32) }

// HashInt hashes a key that is one number.
func (s *Seed) HashInt(key int64) uint32 { return Narrow(s.Mix(uint64(key), 0)) }

// HashText hashes a key that is one text.
func (s *Seed) HashText(key TextKey) uint32 { return Narrow(s.Mix(key.Lo, key.Hi)) }

// HashIP hashes a key that is one address.
func (s *Seed) HashIP(key netip.Addr) uint32 { return Narrow(s.Mix(s.IP(key), 0)) }

// IP hashes an address.
func (s *Seed) IP(ip netip.Addr) uint64 {
	b := ip.As16()
	return s.Mix(binary.LittleEndian.Uint64(b[:8]), binary.LittleEndian.Uint64(b[8:]))
}

// FloatKey is a float as a key: both zeros are one.
func FloatKey(f float64) int64 { return int64(math.Float64bits(f + 0)) }

// TextKey is a string as a key. A short one is packed into the words, so it is compared without
// following a pointer and needs no copy.
type TextKey struct {
	Lo, Hi uint64
	Long   string
}

const longestPacked = 15

// Text makes a key of a string.
func (s *Seed) Text(text string) TextKey {
	b, n := unsafe.Slice(unsafe.StringData(text), len(text)), uint(len(text))
	key := TextKey{Hi: uint64(n) << 56}
	switch {
	case n > longestPacked:
		return TextKey{maphash.String(s.text, text), math.MaxUint64, text}
	case n >= 8:
		key.Lo = binary.LittleEndian.Uint64(b)
		key.Hi |= binary.LittleEndian.Uint64(b[n-8:]) >> (8 * (16 - n))
	case n >= 4:
		key.Lo = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4))
	case n > 0:
		key.Lo = uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)) | uint64(b[n-1])<<(8*(n-1))
	}
	return key
}

// Equal is ==, without the call that compares Long if the keys are short.
func (k TextKey) Equal(other TextKey) bool {
	return k.Lo == other.Lo && k.Hi == other.Hi && (k.Hi != math.MaxUint64 || k.Long == other.Long)
}

// String returns the text that the key was made of.
func (k TextKey) String() string {
	if k.Long != "" {
		return k.Long
	}
	b := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, k.Lo), k.Hi)
	return string(b[:b[15]])
}
