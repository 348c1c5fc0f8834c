// Package flagvalue parses the values of flags: counts, sizes, durations and time zones.
package flagvalue

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// value is a flag that parse fills.
type value[T any] struct {
	target *T
	text   string // as given, or the default as help shows it
	parse  func(string) (T, error)
}

func (v *value[T]) String() string { return v.text }
func (v *value[T]) Type() string   { return "value" }

func (v *value[T]) Set(text string) error {
	parsed, err := v.parse(text)
	if err == nil {
		*v.target, v.text = parsed, text
	}
	return err
}

// Between is a whole number from least to most. The default may lie outside them.
func Between(target *int, preset, least, most int) pflag.Value {
	*target = preset
	return &value[int]{target, strconv.Itoa(preset), func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return n, nil
	}}
}

// Count is a positive whole number.
func Count(target *int, preset int) pflag.Value { return Between(target, preset, 1, math.MaxInt32) }

var sizeUnits = map[string]int{
	"": 1, "b": 1,
	"k": 1 << 10, "kib": 1 << 10, "kb": 1e3,
	"m": 1 << 20, "mib": 1 << 20, "mb": 1e6,
	"g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
}

// Size is a positive number of bytes, with an optional unit such as MiB.
func Size(target *int, preset int) pflag.Value {
	*target = preset
	shown := strconv.Itoa(preset)
	if preset%(1<<20) == 0 {
		shown = strconv.Itoa(preset>>20) + "MiB"
	}
	return &value[int]{target, shown, func(text string) (int, error) {
		suffix := strings.TrimLeft(text, "0123456789")
		n, err := strconv.Atoi(strings.TrimSuffix(text, suffix))
		unit := sizeUnits[strings.ToLower(strings.TrimSpace(suffix))]
		if err != nil || unit == 0 || n < 1 || n > math.MaxInt/4/unit {
			return 0, errors.New("want a size such as 500000 or 64MiB")
		}
		return n * unit, nil
	}}
}

// Duration is a Go duration that is not negative, and may start with days: 2d or 1d12h.
func Duration(target *time.Duration) pflag.Value {
	return &value[time.Duration]{target: target, parse: parseDuration}
}

// DurationOr is a Duration that has a default.
func DurationOr(target *time.Duration, preset time.Duration) pflag.Value {
	*target = preset
	return &value[time.Duration]{target, preset.String(), parseDuration}
}

// Noted is a value that also sets given, once the command line has given it.
func Noted(v pflag.Value, given *bool) pflag.Value { return noted{v, given} }

type noted struct {
	pflag.Value
	given *bool
}

func (n noted) Set(text string) error {
	*n.given = true
	return n.Value.Set(text)
}

func parseDuration(text string) (time.Duration, error) {
	invalid := errors.New("want a duration such as 500ms, 30s, 1h30m or 2d")
	var whole time.Duration
	if days, rest, found := strings.Cut(text, "d"); found {
		hours, err := time.ParseDuration(days + "h")
		if err != nil || strings.Trim(days, "0123456789.") != "" || hours > math.MaxInt64/24 {
			return 0, invalid
		}
		if whole, text = 24*hours, rest; rest == "" {
			return whole, nil
		}
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || whole+d < 0 {
		return 0, invalid
	}
	return whole + d, nil
}

// Zone is a time zone: a name such as Europe/Paris, Local, or an offset such as +05:30.
func Zone(target **time.Location) pflag.Value {
	return &value[*time.Location]{target: target, parse: parseZone}
}

func parseZone(text string) (*time.Location, error) {
	offset := regexp.MustCompile(`^(?:UTC)?([+-])([01]?\d)(?::?([0-5]\d))?$`).FindStringSubmatch(text)
	if offset != nil {
		d, err := time.ParseDuration(offset[1] + offset[2] + "h0" + offset[3] + "m")
		return time.FixedZone(text, int(d.Seconds())), err
	}
	zone, err := time.LoadLocation(text)
	if err != nil {
		return nil, errors.New("want a time zone such as Europe/Paris, UTC, Local or +05:30")
	}
	return zone, nil
}
