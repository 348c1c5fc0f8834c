package scan

import "bytes"

// Records of one input tend to have the same keys in the same order. The text that led up to each
// value of the latest object is kept, with its first 16 bytes as two masked words. If the input at
// hand starts with it, one comparison passes the comma, the key and the colon, and tells what the
// key means. If not, the key is read and takes that place.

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

// These bound the memory of a Picker and of a Guess.
const (
	mostLeads  = 256
	longestKey = 256
)

// shortText is how far a string is searched without a call.
const shortText = 16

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
			if end = plainWordsEnd(b[:min(start+shortText, len(b))], start); end == start+shortText {
				end = plainRun(b, end)
			}
			if end < len(b) && b[end] != '"' && b[end] != '\\' {
				end = plainEnd(b, end) // near the end of the window
			}
			switch {
			case end < len(b) && b[end] == '"':
				i = end + 1
			case l.number < 0:
				i = escapedEnd(b, end)
			default:
				var text []byte
				text, i = s.escapedText(b, start)
				picked, kind = append(picked, Pick{l.number, Text, text}), Invalid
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
	l.set(b[start:], end+2-start)
	return true
}

// set makes the lead the first size bytes of b, which has at least 16.
func (l *lead) set(b []byte, size int) {
	l.text = append(l.text[:0], b[:size]...)
	for w := range l.words {
		l.words[w], l.masks[w] = word(b, 8*w), 1<<(8*max(size-8*w, 0))-1
	}
}

// Guess is a key that is likely to come next. Its zero value is no key.
type Guess struct {
	lead
	key   []byte
	first bool
}

// Key is valid until the guess changes.
func (g *Guess) Key() []byte { return g.key }

// Guessed is Member, if the next key is written just as g was. Otherwise it reads nothing.
func (s *JSON) Guessed(g *Guess) bool {
	rest, size := s.buf[s.pos:], len(g.text)
	if len(rest) < 16 || (word(rest, 0)^g.words[0])&g.masks[0]|(word(rest, 8)^g.words[1])&g.masks[1] != 0 ||
		size == 0 || g.first != s.first || size > 16 && !bytes.HasPrefix(rest, g.text) {
		return false
	}
	s.pos, s.first = s.pos+size, false
	return true
}

// Learn is Member, and makes g a guess of that key if it can. It reports whether g has changed.
func (s *JSON) Learn(g *Guess) (key []byte, ok, learnt bool) {
	start, first, base, line := s.pos, s.first, s.base, s.line
	if key, ok = s.Member(); !ok || s.base != base || s.line != line || start+16 > len(s.buf) || s.pos-start > longestKey {
		return key, ok, false
	}
	g.set(s.buf[start:], s.pos-start)
	g.key, g.first = append(g.key[:0], key...), first
	return key, true, true
}
