package rulesets

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
)

// Lists are three queries, which look for a listed text, address and network.
type Lists struct {
	texts     []string
	addresses []netip.Addr
	networks  []netip.Prefix
}

// NewLists returns lists of n items each. A tenth of the addresses and networks are IPv6.
func NewLists(n int) Lists {
	rng := rand.New(rand.NewPCG(4, 4))
	var l Lists
	for range n {
		l.texts, l.addresses = append(l.texts, newDomain(rng)), append(l.addresses, newAddress(rng))
		base := newAddress(rng)
		l.networks = append(l.networks, netip.PrefixFrom(base, base.BitLen()/4+14+rng.IntN(9)).Masked())
	}
	return l
}

func newDomain(rng *rand.Rand) string {
	name := make([]byte, 6+rng.IntN(14))
	for i := range name {
		name[i] = byte('a' + rng.IntN(26))
	}
	return string(name) + ".example"
}

func newAddress(rng *rand.Rand) netip.Addr {
	var b [16]byte
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	if rng.IntN(10) > 0 {
		return netip.AddrFrom4([4]byte(b[:4]))
	}
	b[0] = 0x20
	return netip.AddrFrom16(b)
}

func quoted[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf("'%v'", item)
	}
	return strings.Join(texts, ",\n")
}

// Text is the query file.
func (l Lists) Text() string {
	return "EVENT P { ts time(ms), n int, name string, source ip, target ip }\n" +
		"QUERY Text PATTERN P(name IN (" + quoted(l.texts) + ")) p RETURN p.n\n" +
		"QUERY Address PATTERN P(source IN (" + quoted(l.addresses) + ")) p RETURN p.n\n" +
		"QUERY Network PATTERN P(target IN CIDR(" + quoted(l.networks) + ")) p RETURN p.n\n"
}

// Records returns JSON lines, and their matches by Go's maps. One value in twenty is from anywhere
// in its list, and the others are random.
func (l Lists) Records(n int) (lines [][]byte, want []Match) {
	rng := rand.New(rand.NewPCG(5, 5))
	texts, addresses, networks := setOf(l.texts), setOf(l.addresses), setOf(l.networks)
	for i := range int64(n) {
		name, source := sometimes(rng, l.texts, newDomain(rng)), sometimes(rng, l.addresses, newAddress(rng))
		other := newAddress(rng)
		target := sometimes(rng, l.networks, netip.PrefixFrom(other, other.BitLen())).Addr()
		lines = append(lines, fmt.Appendf(nil, `{"ts":%d,"n":%[1]d,"name":%q,"source":"%v","target":"%v"}`+"\n", i, name, source, target))
		inside := false
		for bits := range target.BitLen() + 1 {
			inside = inside || networks[netip.PrefixFrom(target, bits).Masked()]
		}
		for query, listed := range []bool{texts[name], addresses[source], inside} {
			if listed {
				want = append(want, Match{query, i, i})
			}
		}
	}
	return lines, want
}

func sometimes[T any](rng *rand.Rand, listed []T, usually T) T {
	if rng.IntN(20) == 0 {
		return listed[rng.IntN(len(listed))]
	}
	return usually
}

func setOf[T comparable](items []T) map[T]bool {
	set := map[T]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}
