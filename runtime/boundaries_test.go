package runtime

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestBoundariesFollowTheZonesClock(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		zone       string
		period     time.Duration
		from, want string
	}{
		{"UTC", time.Hour, "2026-03-01T10:00:00Z", "2026-03-01T11:00:00Z"},
		{"UTC", time.Hour, "1969-12-31T22:59:59.5Z", "1969-12-31T23:00:00Z"},
		{"Asia/Kathmandu", time.Hour, "2026-03-01T10:00:00Z", "2026-03-01T16:00:00+05:45"},
		{"America/New_York", day, "2026-03-08T00:00:00-05:00", "2026-03-09T00:00:00-04:00"},
		{"America/New_York", day, "2026-11-01T00:00:00-04:00", "2026-11-02T00:00:00-05:00"},
		{"America/New_York", 2 * time.Hour, "2026-03-08T00:30:00-05:00", "2026-03-08T03:00:00-04:00"},
		{"America/New_York", 2 * time.Hour, "2026-11-01T00:30:00-04:00", "2026-11-01T02:00:00-05:00"},
		{"America/New_York", time.Hour, "2026-11-01T01:30:00-04:00", "2026-11-01T01:00:00-05:00"},
		{"America/New_York", day, "2040-12-31T12:00:00-05:00", "2041-01-01T00:00:00-05:00"},
		{"America/Sao_Paulo", day, "2018-11-03T12:00:00-03:00", "2018-11-04T01:00:00-02:00"},
		{"America/Sao_Paulo", day, "2019-02-16T12:00:00-02:00", "2019-02-17T00:00:00-03:00"},
		{"Australia/Lord_Howe", time.Hour, "2026-04-05T01:10:00+11:00", "2026-04-05T02:00:00+10:30"},
		{"Pacific/Apia", day, "2011-12-29T12:00:00-10:00", "2011-12-31T00:00:00+14:00"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		from, _ := time.Parse(time.RFC3339, c.from)
		if got := Time(nextBoundary(from.UnixNano(), int64(c.period), zone)).In(zone).Format(time.RFC3339Nano); got != c.want {
			t.Errorf("in %s, each %v from %s ends at %s, want %s", c.zone, c.period, c.from, got, c.want)
		}
	}
}
