package index

// Addresses are looked up as int64 keys that keep their order. An IPv4 address is its own key. An
// IPv6 address is ranked among the cuts, which are the addresses that tests name, and has an offset:
// 0 for the cut itself, 1 for the cut with a zone, and pastCut for all that lies before the next cut.
// The block of IPv4-mapped addresses is a single cut, with two offsets for each address.
//
// nfa/index computes the same keys.

import (
	"encoding/binary"
	"math"
	"net/netip"
	"slices"
)

const (
	rankShift = 34
	pastCut   = 1 << 33
)

var firstMapped = netip.AddrFrom16([16]byte{10: 0xff, 11: 0xff})

// addressKeys finds a cut by the upper half of an address, and then by the lower among those alike.
type addressKeys struct {
	uppers locator
	groups []cutGroup
	lowers []uint64 // of each cut
}

type cutGroup struct {
	upper    int64
	from, to int32
}

// halves shifts the upper half so that its order is that of an int64.
func halves(a netip.Addr) (upper int64, lower uint64) {
	bytes := a.As16()
	return int64(binary.BigEndian.Uint64(bytes[:8])) ^ math.MinInt64, binary.BigEndian.Uint64(bytes[8:])
}

// newAddressKeys takes cuts that are sorted and distinct, with :: and firstMapped among them.
func newAddressKeys(cuts []netip.Addr) *addressKeys {
	k := &addressKeys{}
	var uppers []int64
	for i, cut := range cuts {
		upper, lower := halves(cut)
		if i == 0 || upper != uppers[len(uppers)-1] {
			uppers, k.groups = append(uppers, upper), append(k.groups, cutGroup{upper: upper, from: int32(i)})
		}
		k.groups[len(k.groups)-1].to, k.lowers = int32(i+1), append(k.lowers, lower)
	}
	k.uppers = newLocator(uppers)
	return k
}

func (k *addressKeys) key(a netip.Addr) int64 {
	switch {
	case a.Is4():
		bytes := a.As4()
		return int64(binary.BigEndian.Uint32(bytes[:]))
	case !a.IsValid():
		return -1
	}
	upper, lower := halves(a)
	group := k.groups[k.uppers.find(upper)]
	rank, isCut := int(group.to), false
	if group.upper == upper {
		rank, isCut = slices.BinarySearch(k.lowers[group.from:group.to], lower)
		rank += int(group.from) + count(isCut)
	}
	key, zoned := int64(rank)<<rankShift, int64(count(a.Zone() != ""))
	switch {
	case a.Is4In6():
		return key + 2*int64(uint32(lower)) + zoned
	case isCut:
		return key + zoned
	}
	return key + pastCut
}

// AddressSet is a set of addresses and networks. It never changes.
type AddressSet struct {
	keys    *addressKeys
	members *NumberSet
	zoned   map[netip.Addr]bool
}

// NewAddressSet returns the set of those that equal one of the addresses, or that runtime.InPrefixes
// finds in the networks.
func NewAddressSet(addresses []netip.Addr, networks []netip.Prefix) *AddressSet {
	cuts := append([]netip.Addr{netip.IPv6Unspecified()}, addresses...)
	for _, network := range networks {
		first, last := ends(network)
		cuts = append(cuts, first, last)
	}
	cuts = append(slices.DeleteFunc(cuts, func(a netip.Addr) bool { return !a.Is6() || a.Is4In6() || a.Zone() != "" }), firstMapped)
	slices.SortFunc(cuts, netip.Addr.Compare)

	s := &AddressSet{keys: newAddressKeys(slices.Compact(cuts)), zoned: map[netip.Addr]bool{}}
	var ranges []keyRange
	for _, a := range addresses {
		if a.Zone() != "" {
			s.zoned[a] = true
		} else {
			ranges = append(ranges, keyRange{s.keys.key(a), s.keys.key(a)})
		}
	}
	for _, network := range networks {
		first, last := ends(network)
		if first.Is4() {
			ranges = append(ranges, keyRange{s.keys.key(first), s.keys.key(last)})
			first, last = netip.AddrFrom16(first.As16()), netip.AddrFrom16(last.As16())
		}
		if first.IsValid() {
			const withZone = 1
			ranges = append(ranges, keyRange{s.keys.key(first), s.keys.key(last) + withZone})
		}
	}
	s.members = newRangeSet(ranges)
	return s
}

func ends(network netip.Prefix) (first, last netip.Addr) {
	first = network.Masked().Addr()
	bytes := first.AsSlice()
	for bit := max(network.Bits(), 0); bit < first.BitLen(); bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ = netip.AddrFromSlice(bytes)
	return first, last
}

// Has reports whether a is in the set.
func (s *AddressSet) Has(a netip.Addr) bool {
	return s.members.HasInt(s.keys.key(a)) || len(s.zoned) > 0 && s.zoned[a]
}
