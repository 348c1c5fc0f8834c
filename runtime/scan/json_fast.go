package scan

import "bytes"

// The functions here read a whole value in one loop, with their state in registers. They give up at
// the end of the window, at a line break and at any fault, and the tokenizer then starts over.

// gaveUp is the end of a value that could not be read in one go.
const gaveUp = -1

// plainWordsEnd is plainEnd for text that ends well inside b. Unlike that, it is inlined.
func plainWordsEnd(b []byte, i int) int {
	for ; i+8 <= len(b); i += 8 {
		if mask := maskUnplain(word(b, i)); mask != 0 {
			return i + firstByte(mask)
		}
	}
	return i
}

// escapedEnd finds the end of a string from a place inside it.
func escapedEnd(b []byte, i int) int {
	for {
		switch i = plainEnd(b, i); {
		case i+6 > len(b):
			return gaveUp
		case b[i] == '"':
			return i + 1
		case b[i] != '\\':
			return gaveUp
		case isEscapeLetter(b[i+1]):
			i += 2
		case b[i+1] == 'u' && hexDigit(b[i+2])|hexDigit(b[i+3])|hexDigit(b[i+4])|hexDigit(b[i+5]) < 16:
			i += 6
		default:
			return gaveUp
		}
	}
}

// bareEnd finds the end of the number or literal at i.
func bareEnd(b []byte, i int) (end int, kind Kind) {
	switch rest := b[i:]; {
	case len(rest) < 5:
	case string(rest[:4]) == "true":
		return i + 4, Bool
	case string(rest[:5]) == "false":
		return i + 5, Bool
	case string(rest[:4]) == "null":
		return i + 4, Null
	default:
		if end, ok := numberEnd(b, i); ok && end < len(b) {
			return end, Number
		}
	}
	return gaveUp, Invalid
}

// valueEnd finds the end of the value at i, which may nest to the given depth.
func valueEnd(b []byte, i, maxDepth int) int {
	var (
		objects uint64 // a bit for each open bracket, set for an object; the lowest is the innermost
		depth   int
		isKey   bool
	)
	for i+1 < len(b) {
		switch c := b[i]; {
		case c == '"':
			if i = plainWordsEnd(b, i+1); i < len(b) && b[i] == '"' {
				i++
			} else if i = escapedEnd(b, i); i < 0 {
				return gaveUp
			}
			if isKey {
				if i >= len(b) || b[i] != ':' {
					return gaveUp
				}
				i, isKey = i+1, false
				continue
			}
		case c == ' ':
			i++
			continue
		case isKey:
			return gaveUp
		case c|0x20 != '{':
			if i, _ = bareEnd(b, i); i < 0 {
				return gaveUp
			}
		case depth >= min(maxDepth, 64):
			return gaveUp
		case b[i+1] == c+2: // an empty object or array
			i += 2
		default:
			i, depth, objects, isKey = i+1, depth+1, objects<<1|uint64(c>>5&1), c == '{'
			continue
		}
		for ; depth > 0 && i < len(b) && b[i] == ']'|byte(objects&1)<<5; i++ {
			depth, objects = depth-1, objects>>1
		}
		if depth == 0 {
			return i
		} else if i >= len(b) || b[i] != ',' {
			return gaveUp
		}
		i, isKey = i+1, objects&1 != 0
	}
	return gaveUp
}

// Picker reads chosen members of objects. Records tend to have the keys of the one before, in the
// same order, so it checks for those and need not look them up.
type Picker struct {
	// Choose gives a key's number, which is negative if the member is not wanted.
	Choose func(key []byte) int

	leads  []lead
	picked []Pick
}

// Pick is a chosen member, with a scalar value.
type Pick struct {
	Number int // from Choose
	Kind   Kind
	Text   []byte
}

// lead is what comes before a member's value: a bracket or comma, the key, and a colon.
type lead struct {
	words, masks [2]uint64 // of the first 16 bytes of text
	text         []byte
	number       int
}

// mostLeads bounds a Picker's memory.
const mostLeads = 256

// Pick reads the next value, if it is an object on one line whose chosen members are scalars, and
// lists those in order. Otherwise it reads nothing. The caller must Hold, and the list is reused.
func (s *JSON) Pick(p *Picker) (picked []Pick, ok bool) {
	b, i, picked := s.buf, s.pos, p.picked[:0]
	for n := 0; i+16 <= len(b); n++ {
		known := false
		if n < len(p.leads) {
			l, next := &p.leads[n], b[i:i+16]
			known = (word(next, 0)^l.words[0])&l.masks[0]|(word(next, 8)^l.words[1])&l.masks[1] == 0 &&
				(len(l.text) <= 16 || bytes.HasPrefix(b[i:], l.text))
		}
		if !known && !p.learn(n, b, i) {
			break
		}
		l := &p.leads[n]
		if i += len(l.text); i+1 >= len(b) {
			break
		} else if b[i] == ' ' {
			i++
		}
		start, end, kind := i, i, Number
		switch c := b[i]; {
		case l.number < 0 && c != '"':
			i = valueEnd(b, i, s.Limits.depth()-len(s.open)-1)
		case c == '"':
			start, kind = i+1, Text
			if end = plainWordsEnd(b, start); end < len(b) && b[end] == '"' {
				i = end + 1
			} else if i = escapedEnd(b, end); i >= 0 && l.number >= 0 {
				picked = append(picked, Pick{l.number, Text, s.unescape(b[start : i-1])})
				kind = Invalid
			}
		default:
			if end = skipDigits(b, i); c == '0' || end == i || end == len(b) || b[end] != ',' && b[end] != '}' {
				end, kind = bareEnd(b, i)
			}
			i = end
		}
		if uint(i) >= uint(len(b)) {
			break
		}
		if l.number >= 0 && kind != Invalid {
			picked = append(picked, Pick{l.number, kind, b[start:end]})
		}
		if b[i] == '}' {
			s.pos, p.picked = i+1, picked
			return picked, true
		}
	}
	return nil, false
}

// learn notes the lead at i as that of an object's nth member, if it is a plain one.
func (p *Picker) learn(n int, b []byte, i int) bool {
	const longestKey = 256
	start, before := i, byte(',')
	if n == 0 {
		before = '{'
	}
	if i++; b[i] == ' ' {
		i++
	}
	end := plainEnd(b, i+1)
	if b[start] != before || b[i] != '"' || end+1 >= len(b) || b[end] != '"' || b[end+1] != ':' || end-i > longestKey || n >= mostLeads {
		return false
	}
	if n == len(p.leads) {
		p.leads = append(p.leads, lead{})
	}
	l := &p.leads[n]
	l.number = p.Choose(b[i+1 : end])
	l.text = append(l.text[:0], b[start:end+2]...)
	for w := range l.words {
		l.words[w], l.masks[w] = word(b, start+8*w), 1<<(8*max(len(l.text)-8*w, 0))-1
	}
	return true
}
