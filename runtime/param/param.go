// Package param sets a matcher's parameters from text.
package param

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Setters holds, for the name of each parameter, a function that sets it from text.
type Setters map[string]func(text string) error

// Set sets one parameter. After an error, its value is as it was.
func (s Setters) Set(name, text string) error {
	set := s[name]
	if set == nil {
		return fmt.Errorf("there is no parameter %s; the parameters are %s", name, strings.Join(slices.Sorted(maps.Keys(s)), ", "))
	}
	if err := set(text); err != nil {
		return fmt.Errorf("parameter %s: %q is not %w", name, text, err)
	}
	return nil
}

// From joins a parser to the method that takes its result.
func From[T any](parse func(string) (T, error), set func(T)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil {
			set(value)
		}
		return err
	}
}

// checked turns a parser's error into the words for what was wanted.
func checked[T any](value T, ok bool, wanted string) (T, error) {
	if !ok {
		return value, errors.New(wanted)
	}
	return value, nil
}

func digits(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "_", "") }

// Int reads a decimal number, or a hexadecimal one after 0x.
func Int(text string) (int64, error) {
	base := 10 // 010 is ten
	if strings.Contains(text, "0x") {
		base = 0
	}
	n, err := strconv.ParseInt(digits(text), base, 64)
	return checked(n, err == nil, "a whole number of 64 bits")
}

// Float reads a number or a percentage.
func Float(text string) (float64, error) {
	text = digits(text)
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		text = percent + "e-2"
	}
	f, err := strconv.ParseFloat(text, 64)
	return checked(f, err == nil && !math.IsNaN(f), "a number such as 1.5 or 20%")
}

// String takes text as it is.
func String(text string) (string, error) { return text, nil }

// Bool reads true or false.
func Bool(text string) (bool, error) {
	b, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(text)))
	return checked(b, err == nil, "true or false")
}

// IP reads an address.
func IP(text string) (netip.Addr, error) {
	addr, err := netip.ParseAddr(strings.TrimSpace(text))
	return checked(addr.Unmap(), err == nil, "an IP address")
}

// Time reads a time as a query would spell it. With no zone, it is in UTC.
func Time(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("a time such as 2026-03-01 or 2026-03-01T12:00:00Z")
}

// Duration reads a duration in Go's spelling, which may start with days.
func Duration(text string) (time.Duration, error) {
	const wanted = "a duration such as 500ms, 1h30m or 2d"
	text = strings.TrimSpace(text)
	days, rest, found := strings.Cut(text, "d")
	if !found {
		d, err := time.ParseDuration(text)
		return checked(d, err == nil, wanted)
	}
	hours, err := time.ParseDuration(days + "h")
	part, partErr := time.ParseDuration("0s" + rest)
	d := 24*hours.Abs() + part
	ok := err == nil && partErr == nil && strings.Trim(days, "-0123456789.") == "" && hours.Abs() <= math.MaxInt64/24 && d >= 0
	if strings.HasPrefix(days, "-") {
		d = -d
	}
	return checked(d, ok, wanted)
}
