package index

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/cepgen/cepgen/runtime"
)

func randomAddress(random *rand.Rand) netip.Addr {
	var bytes [16]byte
	for _, at := range []int{0, 7, 8, 11, 12, 15} {
		bytes[at] = []byte{0, 0, 0, 1, 0x80, 0xff}[random.IntN(6)]
	}
	a := netip.AddrFrom4([4]byte(bytes[12:]))
	switch random.IntN(3) {
	case 0:
		a = netip.AddrFrom16(a.As16())
	case 1:
		a = netip.AddrFrom16(bytes)
	}
	return a.WithZone([]string{"", "", "", "a", "b"}[random.IntN(5)])
}

func TestAddressSetsAgreeWithInPrefixes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		var addresses []netip.Addr
		var networks []netip.Prefix
		for range random.IntN(40) {
			addresses = append(addresses, randomAddress(random))
		}
		for range random.IntN(5) {
			a := randomAddress(random)
			networks = append(networks, netip.PrefixFrom(a, a.BitLen()-random.IntN(1+a.BitLen()>>random.IntN(4))))
		}
		set := NewAddressSet(addresses, networks)
		for i := range 100 {
			a := runtime.Pick(i == 0, netip.Addr{}, randomAddress(random))
			if want := slices.Contains(addresses, a) || runtime.InPrefixes(a, networks); set.Has(a) != want {
				t.Fatalf("%v in %v or %v should be %t", a, addresses, networks, want)
			}
		}
	}
}

func TestTextSetsHoldJustTheirTexts(t *testing.T) {
	for _, count := range []int{0, 1, 2, 1000} {
		var texts []string
		for i := range count {
			texts = append(texts, fmt.Sprint(2*i), "")
		}
		set := NewTextSet(texts)
		for i := range 2*count + 2 {
			if set.Has(fmt.Sprint(i)) != (i%2 == 0 && i < 2*count) || set.Has("") != (count > 0) {
				t.Fatalf("a set of %d is wrong about %d, or the empty text", count, i)
			}
		}
	}
}

func BenchmarkSets(b *testing.B) {
	const probes = 1 << 17
	random := rand.New(rand.NewPCG(3, 3))
	numbers, texts, addresses, networks := []int64{}, []string{}, []netip.Addr{}, []netip.Prefix{}
	for range probes {
		n := random.Uint32()
		a := netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
		numbers, texts = append(numbers, int64(n)), append(texts, fmt.Sprintf("host-%x.example", n))
		addresses, networks = append(addresses, a), append(networks, netip.PrefixFrom(a, 24))
	}
	for _, size := range []int{10, 50_000} {
		benchmarkSet(b, fmt.Sprint("ints/", size), NewIntSet(numbers[:size]).HasInt, numbers)
		benchmarkSet(b, fmt.Sprint("texts/", size), NewTextSet(texts[:size]).Has, texts)
		benchmarkSet(b, fmt.Sprint("addresses/", size), NewAddressSet(addresses[:size], nil).Has, addresses)
		benchmarkSet(b, fmt.Sprint("networks/", size), NewAddressSet(nil, networks[:size]).Has, addresses)
	}
}

func benchmarkSet[T any](b *testing.B, name string, has func(T) bool, probes []T) {
	b.Run(name, func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			has(probes[i&(len(probes)-1)])
		}
	})
}
