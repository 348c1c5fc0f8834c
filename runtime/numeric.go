package runtime

import (
	"math"
	"net/netip"
)

// Truncate drops a fraction. It is null for NaN, and where the result is no int64.
func Truncate(f float64) Optional[int64] { return Maybe(int64(f), -1<<63 <= f && f < 1<<63) }

// Network clears all but the first bits of an address, or for IPv6 the first bits6. It is null if
// the address has no such prefix.
func Network(ip netip.Addr, bits, bits6 int64) Optional[netip.Addr] {
	if ip.Is6() {
		bits = bits6
	}
	if bits < 0 || bits > Pick[int64](ip.Is6(), 128, 32) {
		return Optional[netip.Addr]{}
	}
	return Optional[netip.Addr]{netip.PrefixFrom(ip, int(bits)).Masked().Addr(), true}
}

// UnixTime returns seconds since 1970 as nanoseconds. It is null for a time that no event may have.
func UnixTime(seconds int64) Optional[int64] { return Maybe(EventTimeIn(seconds, 1e9)) }

// UnixTimeOfFloat is UnixTime to the nearest microsecond: at today's dates a float holds no more.
func UnixTimeOfFloat(seconds float64) Optional[int64] {
	whole, fraction := math.Modf(seconds)
	return Maybe(int64(whole)*1e9+int64(math.Round(fraction*1e6))*1e3, minSecond <= seconds && seconds < maxSecond+1)
}
