package draft

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/runtime/scan"
)

// clock is a way to read times.
type clock struct {
	typeName string
	values   scan.Values
	layout   string
	unit     time.Duration
	numeric  bool
}

func (c *clock) read(n *node) (ns int64, ok bool) {
	if !present(n) || !n.isValue() {
		return 0, false
	}
	var err error
	switch text := []byte(n.text); {
	case c.layout != "":
		ns, err = c.values.LayoutTime(text, c.layout)
	case c.unit != 0:
		ns, err = c.values.UnitTime(text, c.unit)
		ns *= int64(c.unit)
	case !c.numeric && !looksLikeDate(n.text):
		return 0, false
	default:
		ns, err = c.values.Time(text)
	}
	return ns, err == nil
}

func (c *clock) reads(n *node) bool {
	_, ok := c.read(n)
	return ok
}

// looksLikeDate rules out numbers and versions, some of which a time field would take.
func looksLikeDate(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err != nil && len(text) >= len("1/2/2006") && (len(text) >= len("01.02.2006") || strings.Count(text, ".") != 2)
}

var (
	timeNames = strings.Fields("timestamp ts time timeunixnano starttimeunixnano eventtime datetime systemtime timecreated date t at when")
	timeWords = strings.Fields("timestamp ts time datetime date at epoch created updated sent modified occurred")
)

// timeRank is 2 for a name that means the time, 1 for one that means some time, and otherwise 0.
func timeRank(c *column) int {
	switch {
	case slices.Contains(timeNames, squashed(c.word())):
		return 2
	case slices.ContainsFunc(split(c.word()), func(word string) bool { return among(timeWords, word) }):
		return 1
	}
	return 0
}

// clockFor tells from one value how a column would be read as a time. A number needs a name that says
// so, and a size that fits our times, unless the column is surely the time.
func clockFor(c *column, n *node, values scan.Values, surely bool) (*clock, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(n.text), 64)
	if err != nil {
		return &clock{typeName: "time", values: values}, true
	}
	if !surely && timeRank(c) == 0 {
		return nil, false
	}
	const year1990, year2100 = 631e6, 4102e6
	for _, layout := range []string{"20060102", "20060102150405"} {
		if t, err := time.Parse(layout, n.text); err == nil && t.Year() >= 1900 && t.Year() < 2100 {
			return &clock{typeName: "time(" + strconv.Quote(layout) + ")", values: values, layout: layout}, true
		}
	}
	for name, unit := range map[string]time.Duration{"ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond} {
		seconds := number * unit.Seconds()
		if year1990 <= seconds && seconds < year2100 {
			return &clock{typeName: "time(" + name + ")", values: values, unit: unit}, true
		}
	}
	if surely || year1990 <= number && number < year2100 {
		return &clock{typeName: "time", values: values, numeric: true}, true
	}
	return nil, false
}

// timing is the column that gives records their time.
type timing struct {
	column *column
	clock  *clock
	times  map[int]int64 // by record, where it can be read
}

// findTime chooses the column that gives most of some records a time, and of those the best named.
func (d *drafter) findTime(t *table, records []int, surely func(*column) bool) (best *timing) {
	for _, c := range t.columns {
		inList := c.repeated != "" && c.repeated != c.word() // then it is the time of an item, not of the record
		if c.problem != "" || strings.HasPrefix(c.path, "..") || d.Time != "" && !isNamed(c, d.Time) || inList && c.path != d.Time {
			continue
		}
		if found := d.timeFrom(c, records, d.Time != "" || surely(c)); found != nil && (best == nil || found.compare(best) > 0) {
			best = found
		}
	}
	return best
}

func isNamed(c *column, name string) bool { return c.path == name || strings.EqualFold(c.word(), name) }

// indirection is 1 for a column that is one of several, which is seldom the time of its record.
func (c *column) indirection() int {
	if c.repeated != "" || strings.HasSuffix(c.path, "]") || strings.Contains(c.path, "]/") {
		return 1
	}
	return 0
}

func (a *timing) compare(b *timing) int {
	mostly := func(x, y *timing) bool { return 10*len(x.times) >= 9*len(y.times) }
	if !mostly(a, b) || !mostly(b, a) {
		return cmp.Compare(len(a.times), len(b.times))
	}
	return cmp.Or(cmp.Compare(b.column.indirection(), a.column.indirection()), cmp.Compare(timeRank(a.column), timeRank(b.column)), cmp.Compare(len(a.times), len(b.times)),
		cmp.Compare(len(b.column.words), len(a.column.words)))
}

// timeFrom returns nil unless nearly all of a column's values are times.
func (d *drafter) timeFrom(c *column, records []int, surely bool) (best *timing) {
	given := slices.DeleteFunc(slices.Clone(records), func(r int) bool { return !present(c.cells[r]) })
	if len(given) == 0 {
		return nil
	}
	tolerated := (len(given) + 8) / 10
	for _, values := range d.spellings() {
		clock, ok := clockFor(c, c.cells[given[len(given)/2]], values, surely)
		if !ok {
			return nil
		}
		found := &timing{column: c, clock: clock, times: map[int]int64{}}
		for i := 0; i < len(given) && i-len(found.times) <= tolerated; i++ {
			if ns, ok := clock.read(c.cells[given[i]]); ok {
				found.times[given[i]] = ns
			}
		}
		if len(found.times) == len(given) {
			return found
		}
		if len(found.times) >= len(given)-tolerated && (best == nil || len(found.times) > len(best.times)) {
			best = found
		}
	}
	return best
}

// spellings lists the settings to try on dates, those that need no flag first.
func (d *drafter) spellings() []scan.Values {
	all := []scan.Values{d.values}
	for order := scan.DayMonthYear; order <= scan.YearMonthDay && d.values.DateOrder == scan.DateAuto; order++ {
		values := d.values
		values.DateOrder = order
		all = append(all, values)
	}
	if values := d.values; values.Year == 0 {
		values.Year = d.ThisYear
		all = append(all, values)
	}
	return all
}
