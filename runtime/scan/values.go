package scan

import (
	"bytes"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// Values reads the values of fields from text. Its zero value works, and refuses what is ambiguous.
// It remembers the latest time, so each goroutine needs its own copy. With a Year or a Location,
// feed it in order.
type Values struct {
	// Location is the zone of times that name none. Nil means UTC.
	Location *time.Location
	// Year is the year of the first time that has none. Later ones roll over at New Year.
	Year int
	// DateOrder settles dates such as 03/04/2026.
	DateOrder DateOrder
	// Decimal settles numbers such as 1,234.
	Decimal Decimal

	newYears int // that have passed since Year
	lastDay  int // of the latest time without a year, as civil.roughDay

	// Most times lie in the minute of the one before.
	minuteText  [2]uint64
	minuteStart int64

	steady   steadySpan
	previous int64 // the latest time that orders an event, or 0
	guessed  bool

	quiet    bool // errors say nothing
	takesFar bool // for the call of Date that is under way
	far      time.Time
}

// Missing reports whether b is one of the ways in which tables spell the lack of a value.
func Missing(b []byte) bool {
	b = Trim(b)
	return len(b) <= len("null") && oneOf(b, "", "null", "nil", "none", "na", "n/a", "#n/a", "nan", "nat", "-", `\N`)
}

// Bool reads true and false, yes and no, their first letters, on and off, or 1 and 0, in any case.
func (*Values) Bool(b []byte) (bool, error) {
	switch string(b) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	switch b = Trim(b); {
	case oneOf(b, "true", "t", "yes", "y", "on", "1", "1.0"):
		return true, nil
	case oneOf(b, "false", "f", "no", "n", "off", "0", "0.0"):
		return false, nil
	}
	return false, valueError(b, "is not true or false")
}

// IP reads an address, and drops any port. An IPv4 address that is written as IPv6 (::ffff:10.0.0.1) becomes IPv4.
func (v *Values) IP(b []byte) (netip.Addr, error) {
	b = Trim(b)
	text := String(b)
	if bytes.IndexByte(b, '%') >= 0 {
		text = string(b) // the address keeps its zone
	}
	addr, err := netip.ParseAddr(withoutPort(text))
	if err != nil {
		return netip.Addr{}, v.refuse(b, "is not an IP address")
	}
	return addr.Unmap(), nil
}

// withoutPort gives the address in 10.0.0.1:443, [::1]:443 or [::1], and any other text as it is.
func withoutPort(text string) string {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 {
		return text
	}
	address, port := text[:colon], text[colon+1:]
	switch {
	case text[0] == '[' && text[len(text)-1] == ']':
		return text[1 : len(text)-1]
	case text[0] == '[' && strings.HasSuffix(address, "]"):
		address = address[1 : len(address)-1]
	case strings.IndexByte(address, ':') >= 0:
		return text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return text
	}
	return address
}

func valueError(b []byte, problem string) error {
	const longest = 60
	if len(b) > longest {
		return fmt.Errorf("%q... %s", string(b[:longest]), problem)
	}
	return fmt.Errorf("%q %s", string(b), problem)
}
