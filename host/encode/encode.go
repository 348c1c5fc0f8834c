// Package encode appends values to a buffer, for generated output encoders. Nothing here allocates
// but to grow the buffer.
package encode

import (
	"math"
	"net/netip"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/cepgen/cepgen/runtime/convert"
)

// Int appends a whole number.
func Int(b []byte, v int64) []byte { return strconv.AppendInt(b, v, 10) }

// Bool appends true or false.
func Bool(b []byte, v bool) []byte { return strconv.AppendBool(b, v) }

// Time appends t in RFC 3339, in UTC.
func Time(b []byte, t time.Time) []byte { return convert.AppendTime(b, t) }

// Duration appends d as an exact number of seconds.
func Duration(b []byte, d time.Duration) []byte { return convert.AppendDuration(b, d) }

// Float appends the shortest number that reads back as v, or else NaN, Infinity or -Infinity.
func Float(b []byte, v float64) []byte { return convert.AppendFloat(b, v) }

// JSONFloat appends v as a number. JSON has none for NaN and the infinities, so those are strings.
func JSONFloat(b []byte, v float64) []byte {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return append(Float(append(b, '"'), v), '"')
	}
	return Float(b, v)
}

// JSONTime appends t as a JSON string.
func JSONTime(b []byte, t time.Time) []byte { return append(Time(append(b, '"'), t), '"') }

// JSONString appends s in quotes. Bytes that are not UTF-8 become U+FFFD.
func JSONString(b []byte, s string) []byte {
	return append(jsonEscapes.text(append(b, '"'), s), '"')
}

// JSONIP appends an address as a JSON string.
func JSONIP(b []byte, ip netip.Addr) []byte {
	return append(jsonEscapes.address(append(b, '"'), ip), '"')
}

// XMLText appends s as the text of an element, on one line. What XML cannot hold becomes U+FFFD.
func XMLText(b []byte, s string) []byte { return xmlEscapes.text(b, s) }

// XMLIP appends an address as the text of an element.
func XMLIP(b []byte, ip netip.Addr) []byte { return xmlEscapes.address(b, ip) }

// escapes says how one format spells the characters that cannot stand for themselves.
type escapes struct {
	ascii [utf8.RuneSelf]string
	wide  func(rune) string
}

const replacement = string(utf8.RuneError)

var jsonEscapes = func() *escapes {
	const hex = "0123456789abcdef"
	e := &escapes{wide: func(r rune) string {
		switch r { // some readers split lines at these
		case '\u0085':
			return `\u0085`
		case '\u2028':
			return `\u2028`
		case '\u2029':
			return `\u2029`
		}
		return ""
	}}
	for c := range byte(' ') {
		e.ascii[c] = `\u00` + string([]byte{hex[c>>4], hex[c&15]})
	}
	e.ascii['"'], e.ascii['\\'] = `\"`, `\\`
	e.ascii['\n'], e.ascii['\r'], e.ascii['\t'] = `\n`, `\r`, `\t`
	return e
}()

var xmlEscapes = func() *escapes {
	e := &escapes{wide: func(r rune) string {
		switch r {
		case '\u0085':
			return "&#x85;"
		case '\u2028':
			return "&#x2028;"
		case '\u2029':
			return "&#x2029;"
		case '\ufffe', '\uffff':
			return replacement
		}
		return ""
	}}
	for c := range ' ' {
		e.ascii[c] = replacement
	}
	e.ascii['&'], e.ascii['<'], e.ascii['>'] = "&amp;", "&lt;", "&gt;"
	e.ascii['\n'], e.ascii['\r'], e.ascii['\t'] = "&#xA;", "&#xD;", ""
	return e
}()

func (e *escapes) text(b []byte, s string) []byte {
	done := 0
	for i := 0; i < len(s); {
		escape, size := "", 1
		if c := s[i]; c < utf8.RuneSelf {
			escape = e.ascii[c]
		} else {
			var r rune
			if r, size = utf8.DecodeRuneInString(s[i:]); size == 1 {
				escape = replacement
			} else {
				escape = e.wide(r)
			}
		}
		if escape != "" {
			b = append(append(b, s[done:i]...), escape...)
			done = i + size
		}
		i += size
	}
	return append(b, s[done:]...)
}

// address escapes the zone, which may be any text.
func (e *escapes) address(b []byte, ip netip.Addr) []byte {
	zone := ip.Zone()
	if zone == "" {
		return ip.AppendTo(b)
	}
	return e.text(append(ip.WithZone("").AppendTo(b), '%'), zone)
}
