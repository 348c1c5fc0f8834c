package index

// Addresses get int64 keys in the order of netip.Addr.Compare, so that =, < and networks are all
// ranges. An IPv4 address is its own key. IPv6 has too many, so a subject lists as cuts the addresses
// that its tests name, and a key is the rank of the last cut at or below the address, with an offset:
// 0 for the cut itself, 1 for the cut with a zone, and more for all that lies before the next cut.
// The block of IPv4-mapped addresses is a single cut with two offsets for each address, as every IPv4
// network takes in a part of it.
//
// runtime/index computes the same keys.

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

const (
	rankShift = 34
	pastCut   = 1 << 33
)

var firstMapped = netip.AddrFrom16([16]byte{10: 0xff, 11: 0xff})

// namedAddresses returns the IPv6 addresses at which the result of a test can change.
func namedAddresses(t test) (named []netip.Addr) {
	for _, c := range t.constants {
		if t.op == ir.OpInCIDR {
			first, last := ends(netip.MustParsePrefix(c.String))
			named = append(named, first, last)
		} else {
			named = append(named, c.IP)
		}
	}
	return slices.DeleteFunc(named, func(a netip.Addr) bool { return !a.Is6() || a.Is4In6() })
}

func cutsAt(named []netip.Addr) []netip.Addr {
	cuts := append(named, netip.IPv6Unspecified(), firstMapped)
	slices.SortFunc(cuts, netip.Addr.Compare)
	return slices.Compact(cuts)
}

// addressKey returns the key of an address that has no zone.
func addressKey(cuts []netip.Addr, a netip.Addr) int64 {
	if !a.IsValid() {
		return -1
	}
	bytes := a.As16()
	low := int64(binary.BigEndian.Uint32(bytes[12:]))
	if a.Is4() {
		return low
	}
	rank, isCut := slices.BinarySearchFunc(cuts, a, netip.Addr.Compare)
	if isCut {
		rank++
	}
	key := int64(rank) << rankShift
	switch {
	case a.Is4In6():
		return key + 2*low
	case isCut:
		return key
	}
	return key + pastCut
}

// appendNetwork adds the keys of the addresses that runtime.InPrefixes finds in a network.
func appendNetwork(ranges []Range, cuts []netip.Addr, network netip.Prefix) []Range {
	first, last := ends(network)
	if first.Is4() {
		ranges = append(ranges, Range{addressKey(cuts, first), addressKey(cuts, last)})
		first, last = netip.AddrFrom16(first.As16()), netip.AddrFrom16(last.As16())
	}
	const withZone = 1
	return append(ranges, Range{addressKey(cuts, first), addressKey(cuts, last) + withZone})
}

func ends(network netip.Prefix) (first, last netip.Addr) {
	first = network.Masked().Addr()
	bytes := first.AsSlice()
	for bit := network.Bits(); bit < first.BitLen(); bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ = netip.AddrFromSlice(bytes)
	return first, last
}
