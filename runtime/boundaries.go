package runtime

// WITHIN EACH cuts time at boundaries: the instants at which the clock of the matcher's zone shows a multiple
// of the period, or jumps forward over one. They do not depend on any run, so runs still close in the order
// in which they started. A window's last instant is the nanosecond before its boundary.

import (
	"math"
	"time"
)

// boundaryLevel closes such windows after all others with the same last instant, whose matches they can
// still take, and together, since their own matches come at the boundary and so belong to the next window.
const boundaryLevel = math.MaxUint32

// boundaries finds the ends of windows, and remembers the latest, which most runs share.
type boundaries struct {
	zone       *time.Location
	period     int64
	from, last int64 // instants of one window
}

// lastInstant returns that of the window which holds start.
func (b *boundaries) lastInstant(start int64) int64 {
	if start < b.from || start > b.last {
		b.from, b.last = start, nextBoundary(start, b.period, b.zone)-1
	}
	return b.last
}

// nextBoundary returns the first boundary after t. The period divides a day.
func nextBoundary(t, period int64, zone *time.Location) int64 {
	if t > Never-int64(7*24*time.Hour) { // only draining comes so far
		return Never - 1
	}
	for offset, change := zoneAt(t, zone); ; {
		shown := (TimeIn(t+offset, period) + 1) * period
		if shown-offset < change {
			return shown - offset
		}
		t = change
		if offset, change = zoneAt(t, zone); t+offset >= shown || (t+offset)%period == 0 {
			return t
		}
	}
}

// zoneAt returns a zone's offset from UTC at t, and when that may next change.
func zoneAt(t int64, zone *time.Location) (offset, change int64) {
	local := time.Unix(0, t).In(zone)
	_, seconds := local.Zone()
	_, end := local.ZoneBounds()
	// For a zone given by a rule, ZoneBounds ends each year after 365 days, even on the day after those.
	if change = Nanos(end); change <= t {
		change = Never
	}
	return int64(seconds) * int64(time.Second), change
}
