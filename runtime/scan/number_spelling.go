package scan

import (
	"bytes"
	"unicode/utf8"
)

// numberSpace is the size of a buffer that holds nearly any number.
const numberSpace = 64

const (
	notNumber       = "is not a number"
	ambiguousNumber = "is ambiguous: its mark may group thousands or start a fraction; pass --decimal point or --decimal comma"
)

// standard appends the number b to dst as strconv would spell it, or else names its fault.
func (d Decimal) standard(dst, b []byte) (text []byte, fault string) {
	text, point := respell(dst, b, '.')
	if point && (d == DecimalPoint || d == DecimalAuto && bytes.IndexByte(b, ',') < 0) {
		return text, ""
	}
	text, comma := respell(dst, b, ',')
	switch {
	case !point && !comma:
		return nil, notNumber
	case d == DecimalPoint:
		return nil, "has a decimal comma, but the input is read with decimal points; see --decimal"
	case d == DecimalComma && !comma:
		return nil, "has a decimal point, but the input is read with decimal commas; see --decimal"
	case d != DecimalComma && point && comma && bytes.ContainsAny(b, ".,"):
		return nil, ambiguousNumber
	case !comma:
		text, _ = respell(dst, b, '.')
	}
	return text, ""
}

// respell appends b to dst in standard spelling, if it is a number with the given decimal mark.
func respell(dst, b []byte, mark byte) (text []byte, ok bool) {
	b = bytes.TrimSpace(b)
	switch sign, size := utf8.DecodeRune(b); sign {
	case '-', '−':
		dst, b = append(dst, '-'), b[size:]
	case '+':
		b = b[size:]
	}
	before := len(dst)
	if dst, b, ok = ungroup(dst, b, mark); !ok {
		return nil, false
	}
	digits := len(dst) - before
	if len(b) > 0 && b[0] == mark {
		end := skipDigits(b, 1)
		dst, b, digits = append(append(dst, '.'), b[1:end]...), b[end:], digits+end-1
	}
	if len(b) > 1 && b[0]|0x20 == 'e' {
		start := 1
		if b[1] == '+' || b[1] == '-' {
			start++
		}
		if end := skipDigits(b, start); end > start {
			dst, b = append(append(dst, 'e'), b[1:end]...), b[end:]
		}
	}
	return dst, digits > 0 && len(b) == 0
}

// ungroup appends the digits that b starts with, which may stand in groups: of three, or as in
// India, of two before the last.
func ungroup(dst, b []byte, mark byte) (text, rest []byte, ok bool) {
	size := skipDigits(b, 0)
	dst, rest = append(dst, b[:size]...), b[size:]
	separator, width := utf8.DecodeRune(rest)
	switch separator {
	case rune(mark):
		return dst, rest, true
	case ',', '.', ' ', '\u00a0', '\u202f', '\u2009', '\'', '’':
	default:
		return dst, rest, true
	}
	if size == 0 || size > 3 || b[0] == '0' {
		return nil, nil, false
	}
	groups := 1
	for prefix := rest[:width]; bytes.HasPrefix(rest, prefix); groups++ {
		size = skipDigits(rest, width) - width
		if size != 3 && (size != 2 || separator != ',') {
			return nil, nil, false
		}
		dst, rest = append(dst, rest[width:width+size]...), rest[width+size:]
	}
	isAddress := separator == '.' && groups == 4 && len(rest) == 0 // such as 10.100.200.250
	return dst, rest, size == 3 && !isAddress
}
