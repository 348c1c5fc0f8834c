package runtime

import (
	"cmp"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"
	"unsafe"
)

// Events' times lie in the years 1678 to 2261, so that nanoseconds since 1970 fit 64 bits.
const (
	minSecond = -9214560000
	maxSecond = 9214646399
)

// Earliest is the first time that a matcher takes. Advancing to it changes no match.
var Earliest = time.Unix(minSecond, 0)

// EventTime returns a time in nanoseconds, and whether an event may have it.
func EventTime(t time.Time) (int64, bool) {
	second := t.Unix()
	return second*1e9 + int64(t.Nanosecond()), uint64(second-minSecond) <= maxSecond-minSecond
}

// EventTimeIn is EventTime for a number of units, each of so many nanoseconds.
func EventTimeIn(n, unit int64) (int64, bool) {
	first, limit := minSecond*1e9/unit, (maxSecond+1)*1e9/unit
	return n * unit, uint64(n-first) < uint64(limit-first)
}

// Nanos returns a time in nanoseconds. One out of range is before or after all others.
func Nanos(t time.Time) int64 {
	if ns, ok := EventTime(t); ok {
		return ns
	}
	return saturate(t.Unix())
}

// NanosIn is Nanos for a number of units.
func NanosIn(n, unit int64) int64 {
	if ns, ok := EventTimeIn(n, unit); ok {
		return ns
	}
	return saturate(n)
}

// Plus adds a duration to a time, and stops at the ends of the range instead of wrapping around.
func Plus(a, b int64) int64 {
	if sum := a + b; (a^sum)&(b^sum) >= 0 {
		return sum
	}
	return saturate(a)
}

// Minus is Plus for taking a time or a duration from a time.
func Minus(a, b int64) int64 {
	if difference := a - b; (a^b)&(a^difference) >= 0 {
		return difference
	}
	return saturate(a)
}

func saturate(sign int64) int64 {
	if sign < 0 {
		return math.MinInt64
	}
	return math.MaxInt64
}

// Time is the inverse of Nanos, in UTC.
func Time(ns int64) time.Time { return time.Unix(0, ns).UTC() }

// SetSpan sets the start and end of a match. It writes them in place, which spares each match two
// calls and a copy.
func SetSpan(start, end *time.Time, from, to int64) {
	inline(func() {
		if from|to < 0 {
			*start, *end = Time(from), Time(to)
			return
		}
		*start = time.Unix(int64(uint64(from)/1e9), int64(uint64(from)%1e9)).UTC()
		*end = time.Unix(int64(uint64(to)/1e9), int64(uint64(to)%1e9)).UTC()
	})
}

// TimeIn is the inverse of NanosIn, rounded down.
func TimeIn(ns, unit int64) int64 {
	if ns%unit < 0 {
		return ns/unit - 1
	}
	return ns / unit
}

// Hour returns the hour of a time in the matcher's zone.
func (c *Core) Hour(ns int64) int64 { return int64(time.Unix(0, ns).In(c.Location).Hour()) }

// Weekday returns the day of a time in the matcher's zone, from 0 for Sunday.
func (c *Core) Weekday(ns int64) int64 { return int64(time.Unix(0, ns).In(c.Location).Weekday()) }

// Maybe returns v if it is valid, and otherwise null.
func Maybe[T any](v T, valid bool) Optional[T] {
	if !valid {
		return Optional[T]{}
	}
	return Optional[T]{v, true}
}

// Pick returns a if first is true, and otherwise b.
func Pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// Mod is a % b, or 0 where that is null.
func Mod(a, b int64) int64 {
	if b == 0 {
		return 0
	}
	return a % b
}

// Abs returns the magnitude of n.
func Abs(n int64) int64 { return max(n, -n) }

// Whole truncates f, alike on every machine: it saturates, and NaN is 0.
func Whole(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case math.Abs(f) >= 1<<63:
		return saturate(int64(math.Copysign(1, f)))
	}
	return int64(f)
}

// Round rounds to a number of decimal places, halves away from zero.
func Round(f float64, places int) float64 {
	scale := math.Pow10(places)
	if scaled := f * scale; !math.IsInf(scaled, 0) && !math.IsNaN(scaled) && scale != 0 {
		return math.Round(scaled) / scale
	}
	return Pick(scale == 0, 0, f)
}

// Sum adds floats with compensation for rounding, so that its total does not depend on how the
// terms were grouped.
type Sum struct{ High, Low float64 }

// Add adds a term.
func (s *Sum) Add(f float64) {
	high := s.High + f
	if part := high - s.High; !math.IsInf(high, 0) && !math.IsNaN(high) {
		s.Low += (s.High - (high - part)) + (f - part)
	}
	s.High = high
}

// Merge adds another sum.
func (s *Sum) Merge(other Sum) {
	s.Add(other.High)
	s.Low += other.Low
}

// Total returns the sum.
func (s Sum) Total() float64 { return s.High + s.Low }

// Mean returns the sum divided by its number of terms.
func (s Sum) Mean(terms int64) float64 { return s.Total() / float64(terms) }

// InPrefixes reports whether an address lies in any of the prefixes.
func InPrefixes(ip netip.Addr, prefixes []netip.Prefix) bool {
	plain := ip.WithZone("")
	for _, prefix := range prefixes {
		if prefix.Contains(plain) || prefix.Contains(plain.Unmap()) {
			return true
		}
	}
	return false
}

// Number reads text that spells a decimal number, and is null for any other.
func Number(text string) Optional[float64] {
	text = strings.TrimSpace(text)
	if !spellsDecimal(text) {
		return Optional[float64]{}
	}
	f, err := strconv.ParseFloat(text, 64)
	return Maybe(f, err == nil)
}

// spellsDecimal spares ParseFloat the texts that it would allocate an error for.
func spellsDecimal(text string) bool {
	rest, whole := skipDigits(skipSign(text))
	fraction := 0
	if strings.HasPrefix(rest, ".") {
		rest, fraction = skipDigits(rest[1:])
	}
	exponent := 1
	if rest != "" && rest[0]|0x20 == 'e' {
		rest, exponent = skipDigits(skipSign(rest[1:]))
	}
	return rest == "" && whole+fraction > 0 && exponent > 0
}

func skipSign(text string) string {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:]
	}
	return text
}

func skipDigits(text string) (rest string, count int) {
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return text[count:], count
}

// CompareText orders two texts: as numbers if both spell one.
func CompareText(a, b string) int64 {
	x, y := Number(a), Number(b)
	if !x.Valid || !y.Valid {
		return int64(strings.Compare(a, b))
	}
	return CompareSpelled(x.Value, y.Value, a, b)
}

// CompareInt orders a text and a whole number. It is null if the text spells no number.
func CompareInt(text string, n int64) Optional[int64] {
	var digits [20]byte
	x, spelled := Number(text), strconv.AppendInt(digits[:0], n, 10)
	return Maybe(CompareSpelled(x.Value, float64(n), text, unsafe.String(&digits[0], len(spelled))), x.Valid)
}

// CompareSpelled orders two numbers that were read from the texts a and b. Long identifiers differ
// beyond a float's precision, and their digits then decide.
func CompareSpelled(x, y float64, a, b string) int64 {
	if x != y || math.Abs(x) < 1<<53 {
		return int64(cmp.Compare(x, y))
	}
	a, b = strings.TrimLeft(strings.TrimSpace(a), "+-0"), strings.TrimLeft(strings.TrimSpace(b), "+-0")
	if _, digits := skipDigits(a); digits < len(a) {
		return 0
	}
	if _, digits := skipDigits(b); digits < len(b) {
		return 0
	}
	return int64(math.Copysign(1, x)) * int64(cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)))
}
