package scan

import (
	"math"
	"time"
)

// Far from a change of the clocks, a local time has one offset, which is kept for the times that
// follow. Near one, the offsets of both sides are tried. When clocks go back both fit, and the reading
// nearer to the input's previous time is taken.

// changeMargin is more seconds than clocks have ever been moved by, with any zone's offset added.
const changeMargin = 2 * 24 * 3600

// steadySpan is a stretch of local time, in seconds as civil counts them, in which a zone has one offset.
type steadySpan struct {
	zone     *time.Location
	from, to int64
	offset   int
}

// localOffset gives the offset of a time in v.Location.
func (v *Values) localOffset(c *civil) int {
	wall := c.seconds()
	if s := &v.steady; s.zone == v.Location && s.from <= wall && wall < s.to {
		return s.offset
	}
	local := c.in(v.Location)
	offset := int(wall - local.Unix())
	span := steadySpan{v.Location, math.MinInt64, math.MaxInt64, offset}
	start, end := local.ZoneBounds()
	if !start.IsZero() {
		span.from = start.Unix() + changeMargin
	}
	if !end.IsZero() {
		span.to = end.Unix() - changeMargin
	}
	if span.from <= wall && wall < span.to {
		v.steady = span
		return offset
	}
	for _, side := range [...]time.Time{start.Add(-time.Second), end} {
		_, other := side.In(v.Location).Zone()
		if _, then := time.Unix(wall-int64(other), 0).In(v.Location).Zone(); other != offset && then == other {
			return v.nearerOffset(wall*1e9+int64(c.nanos), max(offset, other), min(offset, other))
		}
	}
	return offset
}

// nearerOffset chooses between the offsets of a local time's earlier and later readings.
func (v *Values) nearerOffset(wall int64, earlier, later int) int {
	if v.previous == 0 {
		v.guessed = true
		return earlier
	}
	if midway := wall - int64(earlier+later)*(1e9/2); v.previous < midway {
		return earlier
	}
	return later
}

func (c *civil) in(zone *time.Location) time.Time {
	return time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, c.second, 0, zone)
}

// Previous returns the latest time that Time or LayoutTime has read, or 0. Guessed says that a time in the
// hour that repeats came before there was one.
func (v *Values) Previous() (ns int64, guessed bool) { return v.previous, v.guessed }

// Computed tells v of an event's time that it has not read itself.
func (v *Values) Computed(ns int64) { v.previous = ns }

// SetPrevious makes v go on from what Previous returned.
func (v *Values) SetPrevious(ns int64) { v.previous, v.guessed = ns, false }
