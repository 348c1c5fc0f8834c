package scan

import (
	"bytes"
	"math"
	"strconv"
)

// A number is first tried as plain digits, which for a whole one are joined eight at a time. Any other
// spelling is rewritten into the standard one, by number_spelling.go, and read from that.

// Decimal is the mark before a number's fraction. The other mark may group thousands.
type Decimal uint8

const (
	// DecimalAuto reads 1.234 with a decimal point, and 1,5 with a decimal comma. It refuses 1,234.
	DecimalAuto Decimal = iota
	DecimalPoint
	DecimalComma
	// DecimalUnsure refuses 1.234 too. It is for input that may well use decimal commas.
	DecimalUnsure
)

var decimalNames = []string{"", "point", "comma", "unsure"}

func (d Decimal) String() string { return decimalNames[d] }

// Set reads the value of a flag.
func (d *Decimal) Set(name string) error { return choose(d, decimalNames[:DecimalUnsure], name) }

// Type names the value of a flag in help text.
func (*Decimal) Type() string { return "mark" }

// DecimalOf tells which mark b proves. It is DecimalAuto if b is no number, or fits both marks.
func DecimalOf(b []byte) Decimal {
	var space [numberSpace]byte
	_, point := respell(space[:0], b, '.')
	_, comma := respell(space[:0], b, ',')
	switch {
	case point && !comma:
		return DecimalPoint
	case comma && !point:
		return DecimalComma
	}
	return DecimalAuto
}

// Int reads a whole number that has a decimal point, if any, as JSON's numbers have.
func Int(b []byte) (int64, error) {
	if n, ok := PlainInt(b); ok {
		return n, nil
	}
	return DecimalPoint.anyInt(b)
}

// Float reads a finite number that has a decimal point, if any, as JSON's numbers have.
func Float(b []byte) (float64, error) {
	if f, ok := plainFloat(b); ok {
		return f, nil
	}
	return DecimalPoint.anyFloat(b)
}

// Int reads a whole number, which may have a fraction of zero, or be hexadecimal after 0x.
func (v *Values) Int(b []byte) (int64, error) {
	if n, ok := PlainInt(b); ok {
		return n, nil
	}
	return v.Decimal.anyInt(b)
}

// Float reads a finite number.
func (v *Values) Float(b []byte) (float64, error) {
	if v.Decimal <= DecimalPoint {
		if f, ok := plainFloat(b); ok {
			return f, nil
		}
	}
	return v.Decimal.anyFloat(b)
}

// Number reads text that need not be a number. It is an error only if it might be one of two.
func (v *Values) Number(b []byte) (f float64, ok bool, err error) {
	if v.Decimal <= DecimalPoint {
		if f, ok := plainFloat(b); ok {
			return f, true, nil
		}
	}
	var space [numberSpace]byte
	switch text, fault := v.Decimal.standard(space[:0], b); fault {
	case "":
		f, err := strconv.ParseFloat(String(text), 64)
		return f, err == nil, nil
	case notNumber:
		return 0, false, nil
	default:
		return 0, false, valueError(b, fault)
	}
}

// PlainInt reads up to 18 digits, after a minus sign or none.
func PlainInt(b []byte) (n int64, ok bool) {
	if uint(len(b)-1) < 8 && cap(b) >= 8 {
		// The bytes after b are shifted out. This spares a loop whose length is hard to predict.
		if x := (word(b[:8], 0) ^ '0'*eachByte) << ((64 - 8*len(b)) & 63); allDigits(x) {
			return joinDigits(x), true
		}
	}
	negative := len(b) > 0 && b[0] == '-'
	if negative {
		b = b[1:]
	}
	if uint(len(b)-1) >= 18 {
		return 0, false
	}
	for ; len(b) >= 8; b = b[8:] {
		x := word(b, 0) ^ '0'*eachByte
		if !allDigits(x) {
			return 0, false
		}
		n = n*1e8 + joinDigits(x)
	}
	for _, c := range b {
		if !isDigit(c) {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	if negative {
		n = -n
	}
	return n, true
}

// allDigits reports whether each byte of x is at most 9.
func allDigits(x uint64) bool { return (x+0x76*eachByte|x)&highBits == 0 }

// joinDigits joins neighbours: digits into pairs, those into fours, and those into one number.
func joinDigits(x uint64) int64 {
	x = (x*10 + x>>8) & 0x00ff00ff00ff00ff
	x = (x*100 + x>>16) & 0x0000ffff0000ffff
	return int64(uint32(x*10000 + x>>32))
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// plainFloat reads a few digits with a point or none. Where they and the power of ten are both
// exact, one division rounds rightly.
func plainFloat(b []byte) (f float64, ok bool) {
	digits, sign := b, 1.0
	if len(b) > 0 && b[0] == '-' {
		digits, sign = b[1:], -1
	}
	if uint(len(digits)-1) >= uint(len(powersOfTen)) {
		return 0, false
	}
	n, places := uint64(0), 0
	for i, c := range digits {
		switch {
		case isDigit(c):
			n = n*10 + uint64(c-'0')
		case c == '.' && places == 0 && i+1 < len(digits):
			places = len(digits) - i - 1
		default:
			return 0, false
		}
	}
	if n > 1<<53 {
		f, err := strconv.ParseFloat(String(b), 64)
		return f, err == nil
	}
	return sign * float64(int64(n)) / powersOfTen[places], true
}

func (d Decimal) anyFloat(b []byte) (float64, error) {
	var space [numberSpace]byte
	text, fault := d.standard(space[:0], b)
	if fault != "" {
		return 0, valueError(b, fault)
	}
	f, ok := plainFloat(text)
	if ok {
		return f, nil
	}
	f, err := strconv.ParseFloat(String(text), 64)
	if err != nil {
		return 0, valueError(b, "is too large for a float")
	}
	return f, nil
}

func (d Decimal) anyInt(b []byte) (int64, error) {
	n, fault := d.readInt(b)
	if fault != "" {
		return 0, valueError(Trim(b), fault)
	}
	return n, nil
}

func (d Decimal) readInt(b []byte) (n int64, fault string) {
	const tooLarge = "is too large for an int; declare the field as float or string"
	if b = Trim(b); len(b) > 2 && b[0] == '0' && b[1]|0x20 == 'x' && hexDigit(b[2]) < 16 {
		n, err := strconv.ParseInt(String(b[2:]), 16, 64)
		if err != nil {
			return 0, "is not a hexadecimal number that fits an int; declare the field as string"
		}
		return n, ""
	}
	var space [numberSpace]byte
	text, fault := d.standard(space[:0], b)
	if fault != "" {
		return 0, fault
	}
	switch n, exact, fits := scaled(text, 0); {
	case !fits:
		return 0, tooLarge
	case !exact:
		return 0, "is not a whole number; declare the field as float"
	default:
		return n, ""
	}
}

// scaled multiplies a number in standard spelling by ten to the given power, without rounding
// errors. It is exact if no fraction had to be dropped.
func scaled(text []byte, power int) (n int64, exact, fits bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	if e := bytes.IndexByte(text, 'e'); e >= 0 {
		exponent, _ := strconv.ParseInt(String(text[e+1:]), 10, 16) // the nearest, if it is out of range
		text, power = text[:e], power+int(exponent)
	}
	wholeDigits := skipDigits(text, 0) + power
	size, exact := uint64(0), true
	for i := 0; i < len(text) || wholeDigits > 0 && size > 0; i++ {
		digit := uint64(0)
		if i < len(text) && text[i] == '.' {
			continue
		} else if i < len(text) {
			digit = uint64(text[i] - '0')
		}
		if wholeDigits--; wholeDigits < 0 {
			exact = exact && digit == 0
		} else if size > math.MaxInt64/10 {
			return 0, false, false
		} else {
			size = size*10 + digit
		}
	}
	if negative {
		return -int64(size), exact, size <= 1<<63
	}
	return int64(size), exact, size < 1<<63
}
