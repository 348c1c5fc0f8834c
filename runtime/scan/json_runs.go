package scan

import (
	"encoding/binary"
	"slices"
)

// Logs are full of long strings, such as paths and command lines, with an escape every few bytes.
// These are read in one pass, a block at a time. Each block is copied before it is known how much of
// it is plain, and the next one starts right after its first escape. On amd64, assembly does the same
// as the functions that end in Words, with larger blocks.

// runBlock is at least the size of a block. A run stops when less than that is left.
const runBlock = 32

// meanings gives the byte that a backslash and a letter stand for, or 0.
var meanings = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescapeWords copies src to dst and resolves escapes of two bytes. It stops at a quote, a control
// character or any other backslash, or earlier when src or dst has less than runBlock left.
func unescapeWords(dst, src []byte) (written, read int) {
	for read+runBlock < len(src) && written+runBlock <= len(dst) {
		x := word(src, read)
		binary.LittleEndian.PutUint64(dst[written:], x)
		plain := firstByte(maskUnplain(x))
		if written, read = written+plain, read+plain; plain == 8 {
			continue
		}
		meaning := meanings[src[read+1]]
		if src[read] != '\\' || meaning == 0 {
			break
		}
		dst[written] = meaning
		written, read = written+1, read+2
	}
	return written, read
}

// escapedEnd finds the end of a string from a place inside it.
func escapedEnd(b []byte, i int) int {
	for {
		switch i = plainEnd(b, plainRun(b, i)); {
		case i+6 > len(b):
			return gaveUp
		case b[i] == '"':
			return i + 1
		case b[i] != '\\':
			return gaveUp
		case meanings[b[i+1]] != 0:
			i += 2
		case isUnicodeEscape(b[i:]):
			i += 6
		default:
			return gaveUp
		}
	}
}

// isUnicodeEscape reports whether b, which has six bytes or more, starts with \u and four digits.
func isUnicodeEscape(b []byte) bool {
	return b[0] == '\\' && b[1] == 'u' && hexDigit(b[2])|hexDigit(b[3])|hexDigit(b[4])|hexDigit(b[5]) < 16
}

// escapedText reads the string whose content starts at start into the arena, and finds its end as
// escapedEnd does.
func (s *JSON) escapedText(b []byte, start int) (text []byte, end int) {
	s.recycle()
	out, i := s.arena, start
	for {
		out = slices.Grow(out, 2*runBlock)
		written, read := unescapeRun(out[len(out):cap(out)], b[i:])
		switch out, i = out[:len(out)+written], i+read; {
		case i == len(b):
			return nil, gaveUp
		case b[i] == '"':
			text, s.arena = out[len(s.arena):], out
			return text, i + 1
		case b[i] >= ' ' && b[i] != '\\':
			out, i = append(out, b[i]), i+1
		case b[i] != '\\' || i+6 > len(b) || meanings[b[i+1]] == 0 && !isUnicodeEscape(b[i:]):
			return nil, gaveUp
		default:
			var size int
			out, size = appendEscape(out, b[i:])
			i += size
		}
	}
}
