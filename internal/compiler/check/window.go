package check

import (
	"math"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// longestWindow keeps a deadline inside the years that a time can hold.
const longestWindow = 100 * 366 * 24 * time.Hour

func (q *query) setWindow(pos ir.Pos, w *syntax.Window) {
	switch {
	case w.Events && q.EventWindow != 0:
		q.report.Errorf(pos, "this query already has a window of events")
	case w.Events:
		q.EventWindow = q.eventCount(w.Size)
	case q.Window != ir.Forever || q.unbounded:
		q.report.Errorf(pos, "this query already has a time window")
	case w.Forever:
		q.unbounded = true
	case w.Each != nil:
		q.Window, q.Each = q.period(w.Each), true
	default:
		q.Window = q.duration(w.Size, "WITHIN")
	}
}

func (c *checker) period(size *syntax.Literal) time.Duration {
	const day = 24 * time.Hour
	before := c.report.ErrorCount()
	d := c.duration(size, "WITHIN EACH")
	if c.report.ErrorCount() == before && (d <= 0 || day%d != 0) {
		c.report.Errorf(size.Pos, "WITHIN EACH counts from midnight, so its duration must divide a day").Hintf("write one such as 15m, 1h, 8h or 1d")
	}
	return d
}

func (c *checker) eventCount(size *syntax.Literal) int {
	if value := size.Value; value.T.Kind != ir.Int || value.Int < 1 || value.Int > math.MaxInt32 {
		c.report.Errorf(size.Pos, "a window of events takes a whole number from 1 to %d", math.MaxInt32)
		return 1
	}
	return int(size.Value.Int)
}

func (c *checker) duration(size *syntax.Literal, clause string) time.Duration {
	d := time.Duration(size.Value.Int)
	switch {
	case size.Value.T.Kind != ir.Duration:
		note := c.report.Errorf(size.Pos, "%s needs a duration", clause)
		if clause == "WITHIN" {
			note.Hintf("add a unit, as in WITHIN 10s, or write WITHIN 10 EVENTS")
		}
		note.Hintf("add a unit, as in %s 10s", clause)
	case d > longestWindow:
		c.report.Errorf(size.Pos, "%s cannot be longer than 100 years", clause)
	default:
		return d
	}
	return 0
}
