package scan

import (
	"bytes"
	"strings"
	"time"
)

// A date in no fixed format is read in two passes. The first takes numbers, words, a clock and a
// zone in whatever order they come. The second decides which number is the year, the month and the
// day, from their sizes, a month's name and the DateOrder, and refuses a date that could mean two
// days.

// DateOrder is the order of day, month and year in a date that is all digits.
type DateOrder uint8

const (
	// DateAuto reads a date only if it can mean just one day.
	DateAuto DateOrder = iota
	DayMonthYear
	MonthDayYear
	YearMonthDay
)

var dateOrderNames = []string{"", "dmy", "mdy", "ymd"}

func (o DateOrder) String() string { return dateOrderNames[o] }

// Set reads the value of a flag.
func (o *DateOrder) Set(name string) error { return choose(o, dateOrderNames, name) }

// Type names the value of a flag in help text.
func (*DateOrder) Type() string { return "order" }

// DateOrderOf tells which order b proves. It is DateAuto if b is no date, or fits several orders.
func DateOrderOf(b []byte) DateOrder {
	proved := DateAuto
	for order := DayMonthYear; order <= YearMonthDay; order++ {
		if _, fault := readDate(Trim(b), order); fault == "" && proved != DateAuto {
			return DateAuto
		} else if fault == "" {
			proved = order
		}
	}
	return proved
}

const (
	notTime       = `is not a time; write it like 2026-03-01T11:00:00Z, or declare its layout with time("...")`
	noSuchDate    = "is not a date or time that exists"
	ambiguousDate = "is ambiguous: its day, month and year may stand in several orders; pass --date-order dmy, mdy or ymd"
)

// datePart is a number of a date, as written.
type datePart struct{ value, digits int }

// dateReader gathers the parts of a time in whatever order they come.
type dateReader struct {
	civil
	rest      []byte
	parts     [3]datePart
	count     int
	separator byte // after the first part
	hasClock  bool
}

// readDate reads a date with a time of day or none, or else names its fault.
func readDate(b []byte, order DateOrder) (c civil, fault string) {
	r := dateReader{rest: b}
	for len(r.rest) > 0 {
		if !r.step() {
			return c, notTime
		}
	}
	switch {
	case r.month != 0:
		fault = r.placeAroundMonth(order)
	case r.count == 3:
		fault = r.placeDigits(order)
	default:
		fault = notTime
	}
	return r.civil, fault
}

func (r *dateReader) step() bool {
	switch c := r.rest[0]; {
	case isDigit(c):
		return r.number()
	case c == 'm' && r.hasOffset && (r.take("m=+") || r.take("m=-")): // Go's monotonic clock
		seconds := r.rest
		r.rest = nil
		return len(seconds) > 0 && len(bytes.Trim(seconds, "0123456789.")) == 0
	case isLetter(c):
		return r.word()
	case r.hasClock && (c == '+' || c == '-'):
		return r.zoneOffset()
	case r.hasOffset && (c == '(' || c == '['): // the zone's name, after its offset
		last := r.rest[len(r.rest)-1]
		r.rest = nil
		return last == ')' || last == ']'
	}
	if r.count == 1 && r.separator == 0 {
		r.separator = r.rest[0]
	}
	for _, separator := range [...]string{" ", "-", "/", ".", ",", ":", "_", "@", "\t", "\u00a0", "\u202f", "年", "月", "日"} {
		if r.take(separator) {
			return true
		}
	}
	return false
}

func (r *dateReader) take(text string) (found bool) {
	r.rest, found = bytes.CutPrefix(r.rest, []byte(text))
	return found
}

// digits reads up to n digits.
func (r *dateReader) digits(n int) (part datePart) {
	for part.digits < n && len(r.rest) > 0 && isDigit(r.rest[0]) {
		part.value, part.digits, r.rest = part.value*10+int(r.rest[0]-'0'), part.digits+1, r.rest[1:]
	}
	return part
}

func (r *dateReader) number() bool {
	size := skipDigits(r.rest, 0)
	complete := r.count == 3 || r.count == 2 && r.month != 0
	switch {
	case complete || size <= 2 && size < len(r.rest) && r.rest[size] == ':':
		return !r.hasClock && r.clock(size)
	case r.count == 0 && (size == len("20060102") || size == len("20060102150405")):
		r.parts, r.count = [3]datePart{r.digits(4), r.digits(2), r.digits(2)}, 3
		return r.parts[0].value >= 1900 && r.parts[0].value < 2100 && !r.take(".") && !r.take(",")
	case size == 3 || size > 4:
		return false
	}
	r.parts[r.count] = r.digits(size)
	r.count++
	return true
}

// clock reads a time of day whose first run of digits has the given size.
func (r *dateReader) clock(size int) bool {
	r.hasClock, r.hour = true, r.digits(2).value
	compact := size == 4 || size == 6
	if size > 2 && !compact {
		return false
	}
	mark := ":"
	if len(r.rest) > 0 && r.rest[0] == '.' {
		mark = "."
	}
	for _, field := range [...]*int{&r.minute, &r.second} {
		if size -= 2; compact && size == 0 || !compact && !r.take(mark) {
			return field == &r.second || r.atHalfOfDay()
		}
		part := r.digits(2)
		if *field = part.value; part.digits != 2 {
			return false
		}
	}
	if len(r.rest) > 1 && (r.rest[0] == '.' || r.rest[0] == ',') && isDigit(r.rest[1]) {
		r.nanos, r.rest = fraction(r.rest[1:])
	}
	return len(r.rest) == 0 || !isDigit(r.rest[0]) && r.rest[0] != ':'
}

// atHalfOfDay reports whether AM or PM comes next, which lets an hour stand alone.
func (r *dateReader) atHalfOfDay() bool { return oneOf(Trim(r.rest), "am", "pm") }

func (r *dateReader) zoneOffset() bool {
	sign := 1
	if r.take("-") {
		sign = -1
	} else {
		r.take("+")
	}
	hours := r.digits(2)
	colon := r.take(":")
	minutes := r.digits(2)
	offset := sign * (hours.value*3600 + minutes.value*60)
	// Go writes the offset twice for a zone that has no name.
	ok := (!r.hasOffset || offset == r.offset) && (len(r.zone) == 0 || oneOf(r.zone, "utc", "gmt"))
	r.offset, r.hasOffset = offset, true
	return ok && hours.digits > 0 && hours.value < 24 && minutes.value < 60 && (minutes.digits == 2 || minutes.digits == 0 && !colon)
}

func (r *dateReader) word() bool {
	size := 1
	for size < len(r.rest) && isLetter(r.rest[size]) {
		size++
	}
	word := r.rest[:size]
	r.rest = r.rest[size:]
	if oneOf(word, "a", "p") && (r.take(".m") || r.take(".M")) || oneOf(word, "am", "pm") {
		return r.halfOfDay(word[0]|0x20 == 'p')
	}
	if oneOf(word, "t", "at", "of", "st", "nd", "rd", "th") {
		return true
	}
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) && r.month == 0 {
			r.month = int(month)
			return true
		}
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	ok := r.hasClock && r.zone == nil && size <= 5
	r.zone = word
	return ok
}

func abbreviates(word []byte, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(String(word), name[:len(word)])
}

func (r *dateReader) halfOfDay(afternoon bool) bool {
	ok := r.hasClock && r.hour <= 12
	if r.hour %= 12; afternoon {
		r.hour += 12
	}
	return ok
}

// placeAroundMonth finds the day and year of a date whose month has a name.
func (r *dateReader) placeAroundMonth(order DateOrder) (fault string) {
	day, year := r.parts[0], r.parts[1]
	if day.digits == 4 || order == YearMonthDay && year.digits == 2 {
		day, year = year, day
	}
	if r.count == 3 || day.digits == 0 {
		return notTime
	}
	if !r.place(year, datePart{r.month, 2}, day) {
		return noSuchDate
	}
	return ""
}

// placeDigits finds the order of a date that has three numbers.
func (r *dateReader) placeDigits(order DateOrder) (fault string) {
	if r.parts[0].digits == 4 {
		if !r.placeIn(YearMonthDay) {
			return noSuchDate
		}
		return ""
	}
	if order == DateAuto && r.separator == '.' && r.placeIn(DayMonthYear) {
		return "" // where dates have dots, the day comes first
	}
	if order != DateAuto {
		if !r.placeIn(order) {
			return "is not a date in the order " + order.String() + "; see --date-order"
		}
		return ""
	}
	found, fault := r.civil, noSuchDate
	for order := DayMonthYear; order <= YearMonthDay; order++ {
		if !r.placeIn(order) {
			continue
		}
		if fault == "" && r.seconds() != found.seconds() {
			return ambiguousDate
		}
		found, fault = r.civil, ""
	}
	r.civil = found
	return fault
}

func (r *dateReader) placeIn(order DateOrder) bool {
	switch a, b, c := r.parts[0], r.parts[1], r.parts[2]; order {
	case DayMonthYear:
		return r.place(c, b, a)
	case MonthDayYear:
		return r.place(c, a, b)
	default:
		return r.place(a, b, c)
	}
}

// place reports whether the parts make a date. Years of two digits run from 1969, as in package time.
func (r *dateReader) place(year, month, day datePart) bool {
	r.year, r.month, r.day, r.hasYear = year.value, month.value, day.value, year.digits > 0
	if year.digits == 2 {
		r.year = 1969 + (year.value+31)%100
	}
	return year.digits != 1 && month.digits <= 2 && day.digits <= 2 && r.valid()
}
