package scan

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// A string is searched eight bytes at a time for a quote, a backslash or a control character. One
// with no escapes is returned as a slice of the input, and any other is unescaped into the arena.

// maskUnplain marks quotes, backslashes and control characters. Flipping bit 1 puts the quote just
// above the control characters.
func maskUnplain(x uint64) uint64 {
	return ((x ^ 2*eachByte - 0x21*eachByte) | (x ^ '\\'*eachByte - eachByte)) &^ x & highBits
}

// plainEnd finds the first quote, backslash or control character from i on, or the end of b.
func plainEnd(b []byte, i int) int {
	i = plainWordsEnd(b, i)
	for i < len(b) && b[i] != '"' && b[i] != '\\' && b[i] >= ' ' {
		i++
	}
	return i
}

// text reads the string that starts at pos.
func (s *JSON) text() []byte {
	size, escaped := 1, false
	for {
		end := plainEnd(s.buf, s.pos+size)
		size = end - s.pos
		switch {
		case end == len(s.buf):
			if !s.fill() {
				s.invalid("the input ends inside a string")
				return nil
			}
		case s.buf[end] == '"':
			raw := s.buf[s.pos+1 : end]
			s.pos = end + 1
			if escaped && !s.skipping {
				return s.unescape(raw)
			}
			return raw
		case s.buf[end] == '\\':
			n := s.escapeSize(size)
			if n == 0 {
				s.invalid(`a string has a backslash that starts no escape; write it as \\`)
				return nil
			}
			size, escaped = size+n, true
		case s.buf[end] == '\n' || s.buf[end] == '\r':
			s.invalid("the line ends inside a string")
			return nil
		default:
			s.invalid(fmt.Sprintf("a string has the control character %q", s.buf[end]))
			return nil
		}
	}
}

// escapeSize measures the escape that lies at bytes from pos. It is 0 for a wrong one.
func (s *JSON) escapeSize(at int) int {
	if !s.need(at + 2) {
		return 0
	}
	switch c := s.buf[s.pos+at+1]; {
	case meanings[c] != 0:
		return 2
	case c == 'u':
		for i := at + 2; i < at+6; i++ {
			if !s.need(i+1) || hexDigit(s.buf[s.pos+i]) > 15 {
				return 0
			}
		}
		return 6
	}
	return 0
}

// unescape resolves escapes that are known to be right.
func (s *JSON) unescape(raw []byte) []byte {
	s.recycle()
	out := s.arena
	for {
		out = slices.Grow(out, len(raw))
		written, read := unescapeRun(out[len(out):cap(out)], raw)
		out, raw = out[:len(out)+written], raw[read:]
		i := bytes.IndexByte(raw, '\\')
		if i < 0 {
			break
		}
		var size int
		out, size = appendEscape(append(out, raw[:i]...), raw[i:])
		raw = raw[i+size:]
	}
	start := len(s.arena)
	s.arena = append(out, raw...)
	return s.arena[start:]
}

// appendEscape resolves the escape that b starts with, which is known to be right, and measures it.
// Half a surrogate pair becomes U+FFFD.
func appendEscape(out, b []byte) (_ []byte, size int) {
	if b[1] != 'u' {
		return append(out, meanings[b[1]]), 2
	}
	r := hexRune(b[2:6])
	if utf16.IsSurrogate(r) && len(b) >= 12 && isUnicodeEscape(b[6:]) {
		if pair := utf16.DecodeRune(r, hexRune(b[8:12])); pair != utf8.RuneError {
			return utf8.AppendRune(out, pair), 12
		}
	}
	return utf8.AppendRune(out, r), 6
}

func hexRune(digits []byte) (r rune) {
	for _, c := range digits {
		r = r<<4 | hexDigit(c)
	}
	return r
}

func (s *JSON) literal(word string) []byte {
	if end := s.pos + len(word); (end > len(s.buf) || string(s.buf[s.pos:end]) != word) && !s.at(word) {
		s.unexpected("a value")
		return nil
	}
	s.pos += len(word)
	return s.buf[s.pos-len(word) : s.pos]
}

func (s *JSON) number() []byte {
	end, ok := numberEnd(s.buf, s.pos)
	for end == len(s.buf) {
		more := s.fill()
		end, ok = numberEnd(s.buf, s.pos)
		if !more {
			break
		}
	}
	if !ok {
		s.invalid("a number is malformed")
		return nil
	}
	text := s.buf[s.pos:end]
	s.pos = end
	return text
}

// numberEnd finds where the number at i ends, or where it goes wrong.
func numberEnd(b []byte, i int) (end int, ok bool) {
	if i < len(b) && b[i] == '-' {
		i++
	}
	end = skipDigits(b, i)
	if end == i || b[i] == '0' && end > i+1 {
		return end, false
	}
	if end < len(b) && b[end] == '.' {
		i = end + 1
		if end = skipDigits(b, i); end == i {
			return end, false
		}
	}
	if end < len(b) && b[end]|0x20 == 'e' {
		if i = end + 1; i < len(b) && (b[i] == '+' || b[i] == '-') {
			i++
		}
		end = skipDigits(b, i)
	}
	return end, end > i
}
