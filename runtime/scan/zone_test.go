package scan

import (
	"testing"
	"time"
)

func TestLocalTimesInOrderAreExact(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/Chicago", "Australia/Lord_Howe", "Europe/Dublin", "Asia/Tokyo"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		v := Values{Location: zone}
		for at := time.Date(2026, 1, 1, 0, 0, 0, 0, zone); at.Year() == 2026; at = at.Add(13 * time.Minute) {
			if got, err := v.Time([]byte(at.Format(time.DateTime))); got != at.UnixNano() {
				t.Fatalf("%s in %s was read as %s, %v", at, name, time.Unix(0, got).In(zone), err)
			}
		}
	}
}

func TestTheHourThatRepeats(t *testing.T) {
	for name, c := range map[string]struct{ before, text, want string }{
		"Europe/Berlin":   {"", "2026-10-25 02:10:00", "2026-10-25 00:10:00"},
		"America/Chicago": {"", "2026-11-01 01:10:00", "2026-11-01 06:10:00"},
		"Europe/Paris":    {"2026-10-25T00:40:00Z", "2026-10-25 02:10:00", "2026-10-25 01:10:00"},
		"Europe/Rome":     {"2026-10-25T00:39:59Z", "2026-10-25 02:10:00", "2026-10-25 00:10:00"},
	} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		v := Values{Location: zone}
		v.Time([]byte(c.before))
		v.Date([]byte("2030-01-01"), "") // it orders no event, and so does not count
		checkValues(t, inUTC(v.Time), map[string]string{c.text: c.want})
	}
}
