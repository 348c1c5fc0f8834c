package scan

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"
)

// RFC 3339 and Unix seconds are tried first. Most times lie in the minute of the one before, so the
// first 16 bytes are compared with those of the latest, and only the seconds and the zone are read
// anew. Any other spelling is taken apart by date.go, and then placed in a zone and, if it has none,
// a year.

// The years that fit in an int64 of nanoseconds since 1970.
const (
	firstYear, lastYear     = 1678, 2261
	firstSecond, lastSecond = -9214560000, 9214646399

	outOfRange = "is outside the years 1678 to 2261"
)

// civil is a time as it was written.
type civil struct {
	year, month, day     int
	hour, minute, second int
	nanos                int
	hasYear, hasOffset   bool
	offset               int    // seconds east of UTC
	zone                 []byte // an abbreviation, which counts only if there is no offset
}

// Time reads RFC 3339 and its everyday variants, or Unix seconds. It gives nanoseconds since 1970.
func (v *Values) Time(b []byte) (int64, error) {
	if len(b) > 4 && b[4] == '-' {
		if ns, ok := v.plainTime(b); ok {
			v.previous = ns
			return ns, nil
		}
	} else if n, ok := PlainInt(b); ok && len(b) != len("20060102") && firstSecond <= n && n <= lastSecond {
		v.previous = n * 1e9
		return n * 1e9, nil
	}
	return v.remember(v.anyTime(b))
}

func (v *Values) remember(ns int64, err error) (int64, error) {
	if err == nil {
		v.previous = ns
	}
	return ns, err
}

// errFar says that a date out of range has been left in Values.far.
var errFar = errors.New(outOfRange)

// Date is Time, or with a layout LayoutTime, for a field that does not order its event. That may be
// of any year, since 9999-12-31 and 0001-01-01 often stand for never.
func (v *Values) Date(b []byte, layout string) (_ time.Time, err error) {
	var ns int64
	previous := v.previous
	if v.takesFar = true; layout == "" {
		ns, err = v.Time(b)
	} else {
		ns, err = v.LayoutTime(b, layout)
	}
	if v.takesFar, v.previous = false, previous; err == errFar {
		return v.far, nil
	}
	return time.Unix(0, ns).UTC(), err
}

// plainTime reads RFC 3339, perhaps with a space for its T, or with no zone.
func (v *Values) plainTime(b []byte) (ns int64, ok bool) {
	if len(b) < 19 || b[16] != ':' {
		return 0, false
	}
	if text := [2]uint64{word(b, 0), word(b, 8)}; text != v.minuteText {
		start, ok := plainMinute(b)
		if !ok {
			return 0, false
		}
		v.minuteText, v.minuteStart = text, start
	}
	second, nanos, rest := twoDigits(b, 17), 0, b[19:]
	if second > 60 {
		return 0, false
	}
	if len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		nanos, rest = fraction(rest[1:])
	}
	switch {
	case len(rest) == 1 && rest[0] == 'Z', len(rest) == 0 && (v.Location == nil || v.Location == time.UTC):
	case len(rest) != 6 || rest[3] != ':' || twoDigits(rest, 1) > 23 || twoDigits(rest, 4) > 59:
		return 0, false
	case rest[0] == '+':
		second -= twoDigits(rest, 1)*3600 + twoDigits(rest, 4)*60
	case rest[0] == '-':
		second += twoDigits(rest, 1)*3600 + twoDigits(rest, 4)*60
	default:
		return 0, false
	}
	return (v.minuteStart+int64(second))*1e9 + int64(nanos), true
}

// plainMinute reads the first 16 bytes of such a time as Unix seconds.
func plainMinute(b []byte) (seconds int64, ok bool) {
	c := civil{
		year: twoDigits(b, 0)*100 + twoDigits(b, 2), month: twoDigits(b, 5), day: twoDigits(b, 8),
		hour: twoDigits(b, 11), minute: twoDigits(b, 14),
	}
	if b[7] != '-' || b[10] != 'T' && b[10] != ' ' || b[13] != ':' || c.year < firstYear || c.year > lastYear || c.hour > 23 || !c.valid() {
		return 0, false
	}
	return c.seconds(), true
}

// twoDigits is too large for any part of a time if the bytes at i are not digits.
func twoDigits(b []byte, i int) int {
	if tens, ones := b[i]-'0', b[i+1]-'0'; tens <= 9 && ones <= 9 {
		return int(tens*10 + ones)
	}
	return 10000
}

var nanosPerDigit = [...]int{0, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// fraction reads the digits after a decimal mark as nanoseconds.
func fraction(b []byte) (nanos int, rest []byte) {
	i := 0
	for ; i < len(b) && i < 9 && isDigit(b[i]); i++ {
		nanos = nanos*10 + int(b[i]-'0')
	}
	return nanos * nanosPerDigit[i], b[skipDigits(b, i):]
}

var daysBeforeMonth = [...]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// valid allows a leap second, which becomes the first of the next minute, and 24:00:00, which ends its day.
func (c *civil) valid() bool {
	endsDay := c.hour == 24 && c.minute == 0 && c.second == 0 && c.nanos == 0
	if c.month < 1 || c.month > 12 || c.day < 1 || c.hour > 23 && !endsDay || c.minute > 59 || c.second > 60 {
		return false
	}
	return c.day <= daysBeforeMonth[c.month]-daysBeforeMonth[c.month-1] ||
		c.month == 2 && c.day == 29 && c.year%4 == 0 && (c.year%100 != 0 || c.year%400 == 0)
}

// roughDay is the day of the year, but for leap days.
func (c *civil) roughDay() int { return daysBeforeMonth[c.month-1] + c.day }

// seconds is the Unix time of c, if it were in UTC.
func (c *civil) seconds() int64 {
	const daysTo1970 = 719528
	leapYears := uint(c.year) // the last year whose leap day, if any, has passed
	if c.month <= 2 {
		leapYears--
	}
	days := c.year*365 + int(leapYears/4-leapYears/100+leapYears/400) + c.roughDay() - daysTo1970
	return int64(days)*86400 + int64(c.hour*3600+c.minute*60+c.second)
}

func (v *Values) anyTime(b []byte) (int64, error) {
	if mayHaveMarks(b) {
		space := unmarkedSpace.Get().(*[64]byte)
		defer unmarkedSpace.Put(space)
		b = WithoutDirectionMarks(space[:0], b)
	}
	b = bytes.TrimSpace(b)
	c, fault := readDate(b, v.DateOrder)
	if fault == "" && len(b) == len("20060102") && skipDigits(b, 0) == len(b) {
		return 0, v.refuse(b, `is ambiguous: declare the field as time("20060102") for a date, or time(s) for seconds since 1970`)
	} else if fault == "" {
		return v.instant(&c, b)
	}
	if ms, ok := dotNetMillis(b); ok {
		return v.fromMillis(ms, b)
	}
	var space [numberSpace]byte
	mark := v.Decimal
	if bytes.IndexByte(b, ',') < 0 {
		mark = DecimalPoint // it may be a number of JSON, which no option touches
	}
	text, numberFault := mark.standard(space[:0], b)
	if numberFault != "" {
		if numberFault != notNumber {
			fault = numberFault
		}
		return 0, v.refuse(b, fault)
	}
	if ns, _, fits := scaled(text, 9); fits && inRange(ns, time.Nanosecond) {
		return ns, nil
	}
	if v.quiet {
		return 0, errRefused
	}
	return 0, unitError(b, text, time.Second)
}

// instant places a time that was written as b.
func (v *Values) instant(c *civil, b []byte) (int64, error) {
	if !c.hasYear {
		if v.Year == 0 {
			return 0, v.refuse(b, "has no year; pass --year")
		}
		if c.year = v.yearOf(c.roughDay()); !c.valid() {
			return 0, v.refuse(b, fmt.Sprintf("is not a date in %d; see --year", c.year))
		}
	}
	far := c.year < firstYear || c.year > lastYear
	if far && !v.takesFar {
		return 0, v.refuse(b, outOfRange)
	}
	offset, ok := v.offsetOf(c)
	if !ok {
		return 0, v.refuse(b, "names a zone that is unknown or ambiguous; pass the --timezone that uses this name")
	}
	if far {
		v.far = time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, c.second-offset, c.nanos, time.UTC)
		return 0, errFar
	}
	return (c.seconds()-int64(offset))*1e9 + int64(c.nanos), nil
}

// yearOf gives the year of a day that came without one. A long step back is a new year, and the
// last days of December, just after New Year, are stragglers from the old one.
func (v *Values) yearOf(day int) int {
	const halfYear, straggling = 183, 358
	switch {
	case v.lastDay > 0 && day-v.lastDay > straggling:
		return v.Year + v.newYears - 1
	case v.lastDay-day > halfYear:
		v.newYears++
	}
	v.lastDay = day
	return v.Year + v.newYears
}

// zoneHours holds the abbreviations that have one everyday meaning. CST, IST and BST have several.
var zoneHours = map[string]int{
	"Z": 0, "z": 0, "UT": 0, "UTC": 0, "utc": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
	"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}

func (v *Values) offsetOf(c *civil) (offset int, ok bool) {
	if c.hasOffset {
		return c.offset, true
	}
	if v.Location != nil {
		if len(c.zone) == 0 {
			return v.localOffset(c), true
		}
		local := c.in(v.Location)
		// Around a change of the clocks, the name tells which side is meant.
		for _, shift := range [...]time.Duration{0, -2 * time.Hour, 2 * time.Hour} {
			if name, offset := local.Add(shift).Zone(); name == string(c.zone) {
				return offset, true
			}
		}
	}
	hours, known := zoneHours[string(c.zone)]
	return hours * 3600, known || len(c.zone) == 0
}

// unzoned marks the times for which a layout found no zone. No real zone has its offset.
var unzoned = time.FixedZone("", 1)

// LayoutTime reads a time in a layout of package time. It gives nanoseconds since 1970.
func (v *Values) LayoutTime(b []byte, layout string) (int64, error) {
	t, err := time.ParseInLocation(layout, String(b), unzoned)
	if err != nil {
		if t, err = time.ParseInLocation(layout, String(Trim(WithoutDirectionMarks(nil, b))), unzoned); err != nil {
			return 0, valueError(b, fmt.Sprintf("is not a time in the layout %q", layout))
		}
	}
	c := civil{year: t.Year(), month: int(t.Month()), day: t.Day(), nanos: t.Nanosecond(), hasYear: t.Year() != 0}
	c.hour, c.minute, c.second = t.Clock()
	switch name, offset := t.Zone(); {
	case t.Location() == unzoned:
		c.hasOffset = strings.HasSuffix(layout, "Z")
	case offset == 0 && name != "" && !strings.Contains(layout, "-07") && !strings.Contains(layout, "Z07"):
		c.zone = []byte(name) // package time takes any name that it does not know for UTC
	default:
		c.offset, c.hasOffset = offset, true
	}
	return v.remember(v.instant(&c, b))
}

// UnitTime reads a whole number of units since 1970, and gives that number.
func (v *Values) UnitTime(b []byte, unit time.Duration) (int64, error) {
	if n, ok := PlainInt(b); ok && inRange(n, unit) {
		return n, nil
	}
	var space [numberSpace]byte
	text, fault := v.Decimal.standard(space[:0], b)
	if fault == notNumber {
		return 0, valueError(b, "is not a number; for dates, declare the field as time, with no unit")
	} else if fault != "" {
		return 0, valueError(b, fault)
	}
	switch n, exact, fits := scaled(text, 0); {
	case !fits || !inRange(n, unit):
		return 0, unitError(b, text, unit)
	case !exact:
		return 0, valueError(b, "is not a whole number of its unit; a field declared as time takes seconds with a fraction")
	default:
		return n, nil
	}
}

// inRange multiplies floats, since dividing integers is slow, and is exact only near the ends.
func inRange(n int64, unit time.Duration) bool {
	if ns := float64(n) * float64(unit); -9e18 < ns && ns < 9e18 {
		return true
	}
	perSecond := int64(time.Second / unit)
	return firstSecond*perSecond <= n && n < (lastSecond+1)*perSecond
}

// unitError says which finer unit would bring a number into range.
func unitError(b, text []byte, unit time.Duration) error {
	names := map[time.Duration]string{time.Second: "s", time.Millisecond: "ms", time.Microsecond: "us", time.Nanosecond: "ns"}
	n, _, fits := scaled(text, 0)
	for finer := unit / 1000; fits && finer > 0; finer /= 1000 {
		if inRange(n, finer) {
			date := time.Unix(0, n*int64(finer)).UTC().Format(time.DateOnly)
			return valueError(b, fmt.Sprintf("%s; declared as time(%s), it would be %s", outOfRange, names[finer], date))
		}
	}
	return valueError(b, outOfRange+" in every unit")
}
