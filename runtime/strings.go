package runtime

import (
	"strings"
	"unicode/utf8"
)

// Concat joins texts. Like the result of Lower, its own lasts until Reset.
func (t *Text) Concat(parts ...string) string {
	made := t.Scratch()
	for _, part := range parts {
		made = append(made, part...)
	}
	return t.Made(made)
}

// Replace puts one text for each occurrence of another, which if it is empty occurs nowhere.
func (t *Text) Replace(s, old, with string) string {
	before, after, found := strings.Cut(s, old)
	if !found || old == "" {
		return s
	}
	made := t.Scratch()
	for ; found; before, after, found = strings.Cut(after, old) {
		made = append(append(made, before...), with...)
	}
	return t.Made(append(made, before...))
}

// Scratch returns the space that a new string is appended to. The result goes to Made.
func (t *Text) Scratch() []byte { return t.scratch }

// Made returns what was appended to Scratch, as a string that lasts until Reset.
func (t *Text) Made(scratch []byte) string {
	from := len(t.scratch)
	if t.scratch = scratch; from == len(scratch) {
		return ""
	}
	return t.scratchFrom(from)
}

// SubstrFrom is Substr up to the end.
func SubstrFrom(s string, from int64) string {
	if from >= 0 {
		return s[offsetOf(s, from-1):]
	}
	at := len(s)
	for ; from < 0 && at > 0; from++ {
		_, size := utf8.DecodeLastRuneInString(s[:at])
		at -= size
	}
	return s[at:]
}

// Substr returns what s has of n code points. They start at from, which counts from 1, or if it is
// negative from the end.
func Substr(s string, from, n int64) string {
	if from < 0 {
		from += int64(utf8.RuneCountInString(s)) + 1
	}
	if n = max(n, 0); from < 1 {
		from, n = 1, max(n+from, 1)-1
	}
	s = s[offsetOf(s, from-1):]
	return s[:offsetOf(s, n)]
}

// offsetOf returns where s goes on after some code points.
func offsetOf(s string, points int64) int {
	for at := range s {
		if points--; points < 0 {
			return at
		}
	}
	return len(s)
}

// SplitPart returns part n of s, counted from 1, or if n is negative from the end. An empty
// separator occurs nowhere.
func SplitPart(s, separator string, n int64) Optional[string] {
	if separator == "" {
		return Maybe(s, n == 1 || n == -1)
	}
	if n < 0 {
		n += int64(strings.Count(s, separator)) + 2
	}
	for found := true; found && n > 0; n-- {
		var part string
		if part, s, found = strings.Cut(s, separator); n == 1 {
			return Optional[string]{part, true}
		}
	}
	return Optional[string]{}
}
