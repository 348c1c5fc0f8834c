package scan

import (
	"bytes"
	"errors"
	"net/netip"
	"strconv"
	"time"
)

// Settings reads what Values reads, where a bad value is routine. It only says whether a value is
// good, and so allocates no error. It remembers no value.
type Settings struct {
	Location  *time.Location
	Year      int
	DateOrder DateOrder
	Decimal   Decimal

	input *Values // whose previous time settles the hour that repeats, or nil
}

// Settings returns how v would read its next value.
func (v *Values) Settings() Settings {
	return Settings{v.Location, v.Year + v.newYears, v.DateOrder, v.Decimal, v}
}

var errRefused = errors.New("is bad")

// refuse is valueError, unless nobody will read the error.
func (v *Values) refuse(b []byte, problem string) error {
	if v.quiet {
		return errRefused
	}
	return valueError(b, problem)
}

// Int reads an int.
func (s Settings) Int(b []byte) (int64, bool) {
	if n, ok := PlainInt(b); ok {
		return n, true
	}
	n, fault := s.Decimal.readInt(b)
	return n, fault == ""
}

// Float reads a float.
func (s Settings) Float(b []byte) (float64, bool) {
	if f, ok := plainFloat(b); ok && s.Decimal <= DecimalPoint {
		return f, true
	}
	var space [numberSpace]byte
	text, fault := s.Decimal.standard(space[:0], b)
	if fault != "" {
		return 0, false
	}
	f, err := strconv.ParseFloat(String(text), 64)
	return f, err == nil
}

// Time reads a time, and gives nanoseconds since 1970.
func (s Settings) Time(b []byte) (int64, bool) {
	v := Values{Location: s.Location, Year: s.Year, DateOrder: s.DateOrder, Decimal: s.Decimal, quiet: true}
	if s.input != nil {
		v.previous, v.steady = s.input.previous, s.input.steady
	}
	ns, err := v.Time(b)
	if s.input != nil {
		s.input.guessed, s.input.steady = s.input.guessed || v.guessed, v.steady
	}
	return ns, err == nil
}

// IP reads an address.
func (Settings) IP(b []byte) (netip.Addr, bool) {
	if !looksLikeIP(Trim(b)) {
		return netip.Addr{}, false
	}
	v := Values{quiet: true}
	addr, err := v.IP(b)
	return addr, err == nil
}

// looksLikeIP spares package netip the names, times of day and MAC addresses that it would allocate
// an error for.
func looksLikeIP(b []byte) bool {
	b, _, _ = bytes.Cut(b, []byte("%"))
	switch colons := bytes.Count(b, []byte(":")); {
	case colons < 2:
		return bytes.Count(b, []byte(".")) == 3 && len(bytes.Trim(b, "0123456789.:[]")) == 0
	case colons < 6 && !bytes.Contains(b, []byte("::")):
		return false
	}
	return len(bytes.Trim(b, "0123456789abcdefABCDEF.:[]")) == 0
}
