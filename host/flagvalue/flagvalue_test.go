package flagvalue

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/spf13/pflag"
)

func check[T comparable](t *testing.T, v pflag.Value, read func() T, good map[string]T, bad ...string) {
	t.Helper()
	for text, want := range good {
		if err := v.Set(text); err != nil || read() != want {
			t.Errorf("%q gives %v, %v; want %v", text, read(), err, want)
		}
	}
	for _, text := range bad {
		if v.Set(text) == nil {
			t.Errorf("%q is taken as %v", text, read())
		}
	}
}

func TestCount(t *testing.T) {
	var n int
	check(t, Count(&n, 5), func() int { return n }, map[string]int{"1": 1, "010": 10}, "0", "-1", "1.5", "", "99999999999")
}

func TestSize(t *testing.T) {
	var n int
	check(t, Size(&n, 5), func() int { return n }, map[string]int{"100": 100, "64MiB": 64 << 20, "2 kb": 2000},
		"0", "-1", "MiB", "1.5MiB", "3 parsecs", "9000000000000GiB")
}

func TestDuration(t *testing.T) {
	var d time.Duration
	check(t, Duration(&d), func() time.Duration { return d },
		map[string]time.Duration{"0": 0, "1h30m": 90 * time.Minute, "1.5d": 36 * time.Hour, "1d12h": 36 * time.Hour},
		"5", "-1s", "-1d", "d", "1d-1h", "1h2d", "200000d", "106751d24h", "")
}

func TestZone(t *testing.T) {
	var zone *time.Location
	offset := func() int {
		_, seconds := time.Date(2026, 7, 1, 0, 0, 0, 0, zone).Zone()
		return seconds
	}
	check(t, Zone(&zone), offset, map[string]int{"Europe/Paris": 7200, "+05:30": 19800, "-0330": -12600, "UTC-8": -28800}, "Mars/Olympus", "+25:00")
}
