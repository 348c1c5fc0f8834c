package scan

import (
	"bytes"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

// unmarkedSpace holds buffers for WithoutDirectionMarks. One on the stack would escape through readDate.
var unmarkedSpace = sync.Pool{New: func() any { return new([64]byte) }}

// mayHaveMarks looks for the first byte of all direction marks but the Arabic, which is in no date that can be read.
func mayHaveMarks(b []byte) bool { return bytes.IndexByte(b, 0xe2) >= 0 }

// WithoutDirectionMarks drops the invisible marks that Windows and browsers put between the parts of
// a date. If there are any, the result is appended to space.
func WithoutDirectionMarks(space, b []byte) []byte {
	if !mayHaveMarks(b) {
		return b
	}
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		if !unicode.Is(unicode.Bidi_Control, r) {
			space = append(space, b[:size]...)
		}
		b = b[size:]
	}
	return space
}

// dotNetMillis reads /Date(1772355600000)/, as .NET and PowerShell write a time in JSON. An offset
// after the number only says where it was written.
func dotNetMillis(b []byte) (ms int64, ok bool) {
	b, opens := bytes.CutPrefix(bytes.TrimPrefix(b, []byte(`\`)), []byte("/Date("))
	if !opens {
		return 0, false
	}
	b, end, _ := bytes.Cut(b, []byte(")"))
	if at := len(b) - len("+0100"); at > 0 && (b[at] == '+' || b[at] == '-') && skipDigits(b, at+1) == len(b) {
		b = b[:at]
	}
	digits := bytes.TrimPrefix(b, []byte("-"))
	ms, err := Int(b)
	return ms, err == nil && skipDigits(digits, 0) == len(digits) && oneOf(end, "/", `\/`)
}

// fromMillis places a time that was written as b.
func (v *Values) fromMillis(ms int64, b []byte) (int64, error) {
	if inRange(ms, time.Millisecond) {
		return ms * 1e6, nil
	}
	if v.far = time.UnixMilli(ms).UTC(); !v.takesFar || v.far.Year() < 0 || v.far.Year() > 9999 {
		return 0, v.refuse(b, outOfRange)
	}
	return 0, errFar
}
