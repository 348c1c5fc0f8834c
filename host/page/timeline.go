package page

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	mostBars  = 150
	mostTicks = 7
	day       = 24 * time.Hour
)

// widths are those that a bar can have. Each divides the next, so bars merge exactly. After the
// last, they double.
var widths = []time.Duration{
	time.Millisecond, 5 * time.Millisecond, 10 * time.Millisecond, 50 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second, time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day,
}

func widthAt(level int) time.Duration {
	if level < len(widths) {
		return widths[level]
	}
	return day << (level - len(widths) + 1)
}

// timeline counts things over time, in bars that widen as the time that they span grows.
type timeline struct {
	level       int
	first, last int64 // the earliest and latest times, once begun
	begun       bool
	series      []*series
}

// series has a count for each bar, by its number since 1970.
type series struct{ counts map[int64]int64 }

func (t *timeline) newSeries() *series {
	t.series = append(t.series, &series{map[int64]int64{}})
	return t.series[len(t.series)-1]
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func (t *timeline) width() time.Duration { return widthAt(t.level) }
func (t *timeline) bar(time int64) int64 { return floorDiv(time, int64(t.width())) }
func (t *timeline) bars() int64          { return t.bar(t.last) - t.bar(t.first) + 1 }

func (t *timeline) add(s *series, time int64) {
	if !t.begun {
		t.first, t.last, t.begun = time, time, true
	}
	t.first, t.last = min(t.first, time), max(t.last, time)
	for t.bars() > mostBars {
		t.widen()
	}
	s.counts[t.bar(time)]++
}

func (t *timeline) widen() {
	factor := int64(widthAt(t.level+1) / t.width())
	t.level++
	for _, s := range t.series {
		merged := map[int64]int64{}
		for bar, count := range s.counts {
			merged[floorDiv(bar, factor)] += count
		}
		s.counts = merged
	}
}

// barTime is when a bar begins. In milliseconds, that cannot overflow.
func (t *timeline) barTime(bar int64) time.Time {
	return time.UnixMilli(bar * t.width().Milliseconds()).UTC()
}

// strip is a series as the page draws it.
type strip struct {
	Counts string // of all bars, with spaces between
	Path   string // in a box that is one unit a bar wide, and 100 high
	Peak   int64
}

func (t *timeline) strip(s *series) *strip {
	counts := make([]int64, t.bars())
	for bar, count := range s.counts {
		counts[bar-t.bar(t.first)] = count
	}
	var path strings.Builder
	peak := slices.Max(counts)
	for i, count := range counts {
		if count > 0 {
			fmt.Fprintf(&path, "M%d.1 100v-%dh.8V100z", i, max(100*count/peak, 5)) // even one must show
		}
	}
	return &strip{strings.Trim(fmt.Sprint(counts), "[]"), path.String(), peak}
}

type tick struct {
	Percent float64
	Text    string
}

// ticks marks round times.
func (t *timeline) ticks() (ticks []tick) {
	level, first := t.level, t.bar(t.first)
	for int64(widthAt(level)/t.width())*mostTicks < t.bars() {
		level++
	}
	step := int64(widthAt(level) / t.width())
	for bar := floorDiv(first+step-1, step) * step; bar <= first+t.bars()*92/100; bar += step { // the last needs room for its text
		ticks = append(ticks, tick{100 * float64(bar-first) / float64(t.bars()), tickText(t.barTime(bar), widthAt(level))})
	}
	return ticks
}

func tickText(at time.Time, step time.Duration) string {
	switch {
	case step >= day:
		return at.Format(time.DateOnly)
	case step < time.Second:
		return at.Format("15:04:05.000")
	case step < time.Minute:
		return at.Format(time.TimeOnly)
	case at.Hour()+at.Minute() == 0:
		return at.Format("Jan 2")
	}
	return at.Format("15:04")
}

// span spells a duration in its two largest units.
func span(d time.Duration) string {
	pair := func(large, small time.Duration, largeName, smallName string) string {
		text := fmt.Sprint(int64(d/large), largeName)
		if rest := int64(d % large / small); rest > 0 {
			text += fmt.Sprint(" ", rest, smallName)
		}
		return text
	}
	switch {
	case d >= day:
		return pair(day, time.Hour, "d", "h")
	case d >= time.Hour:
		return pair(time.Hour, time.Minute, "h", "m")
	case d >= time.Minute:
		return pair(time.Minute, time.Second, "m", "s")
	case d >= time.Second:
		d = d.Truncate(time.Millisecond)
	}
	return d.String()
}
