package wire

import (
	"encoding/binary"
	"math"
	"net/netip"
)

// HashInt adds one part of a key to the hash of the parts before it. These hashes decide which
// partition holds a key's state, so they must be the same on every machine and in every release.
func HashInt(before uint64, part int64) uint64 {
	h := (before ^ uint64(part)) * 0x9e3779b97f4a7c15
	return (h ^ h>>32) * 0xd6e8feb86659fd93
}

// HashString is HashInt for a string.
func HashString(before uint64, part string) uint64 {
	h := uint64(0xcbf29ce484222325) // FNV-1a
	for i := range len(part) {
		h = (h ^ uint64(part[i])) * 0x100000001b3
	}
	return HashInt(before, int64(h))
}

// HashFloat is HashInt for a float. The two zeros are one key.
func HashFloat(before uint64, part float64) uint64 {
	if part == 0 {
		return HashInt(before, 0)
	}
	return HashInt(before, int64(math.Float64bits(part)))
}

// HashBool is HashInt for a bool.
func HashBool(before uint64, part bool) uint64 {
	if part {
		return HashInt(before, 1)
	}
	return HashInt(before, 0)
}

// HashIP is HashInt for an address.
func HashIP(before uint64, part netip.Addr) uint64 {
	b := part.As16()
	return HashInt(HashInt(before, int64(binary.BigEndian.Uint64(b[:8]))), int64(binary.BigEndian.Uint64(b[8:])))
}
