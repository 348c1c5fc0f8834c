package scan

import (
	"bytes"
	"encoding/binary"
	"strconv"
)

// The documents of one input tend to differ only in their values. A skeleton is a document with
// those cut out: gaps of constant text, with a hole between each and the next. Text that has the
// same gaps, and a plain value of the same sort in each hole, is a well-formed document of the same
// structure. One loop finds that out, with no tokens and no stack.

// Skeleton is a document without its values.
type Skeleton struct {
	// Holes has the place of each value in the latest document that fitted, from its start.
	Holes []Hole

	gaps  []gap    // one more than Holes
	text  []byte   // of all the gaps
	words []uint64 // the same, with each gap padded to whole words
	depth int
}

// Hole is the place of a value.
type Hole struct {
	Start, End int
	// Unread says that the value is of no interest, so that it may have escapes.
	Unread bool
	sort   holeSort
}

type holeSort uint8

const (
	elementText holeSort = iota // without the space around it
	attributeText
	jsonText
	jsonNumber
	jsonBool
)

type gap struct {
	start, size int    // in text
	word        int    // its first in words
	mask        uint64 // of its last word
}

func (k *Skeleton) reset() {
	*k = Skeleton{Holes: k.Holes[:0], gaps: k.gaps[:0], text: k.text[:0], words: k.words[:0]}
}

// cut adds a gap that is not empty, and the hole after it.
func (k *Skeleton) cut(text []byte, sort holeSort) {
	k.addGap(text)
	k.Holes = append(k.Holes, Hole{sort: sort})
}

func (k *Skeleton) addGap(text []byte) {
	k.gaps = append(k.gaps, gap{len(k.text), len(text), len(k.words), ^uint64(0) >> (-8 * len(text) & 63)})
	k.text = append(k.text, text...)
	for len(text) > 0 {
		var padded [8]byte
		text = text[copy(padded[:], text):]
		k.words = append(k.words, binary.LittleEndian.Uint64(padded[:]))
	}
}

func (k *Skeleton) gapText(g *gap) []byte { return k.text[g.start : g.start+g.size] }

// CutJSON makes k the skeleton of a well-formed object, and reports whether it could. The value of
// the object's own member with the key tag, which is given with its quotes and colon, is not cut out.
func (k *Skeleton) CutJSON(b []byte, tag string) bool {
	k.reset()
	if len(b) == 0 || b[0] != '{' || bytes.IndexByte(b, '\n') >= 0 {
		return false
	}
	from, depth := 0, 0
	for i := 0; i < len(b); {
		start, sort := i, jsonNumber
		switch c := b[i]; {
		case c == '"':
			for i = plainEnd(b, i+1); b[i] == '\\'; {
				i = plainEnd(b, i+2)
			}
			if i, sort = i+1, jsonText; b[skipSpaces(b, i)] == ':' {
				continue
			}
		case c == '-' || isDigit(c):
			i, _ = numberEnd(b, i)
		case c == 't':
			i, sort = i+len("true"), jsonBool
		case c == 'f':
			i, sort = i+len("false"), jsonBool
		default:
			if i++; c == '{' || c == '[' {
				depth++
			} else if c == '}' || c == ']' {
				depth--
			}
			k.depth = max(k.depth, depth)
			continue
		}
		switch {
		case depth == 1 && bytes.HasSuffix(Trim(b[:start]), []byte(tag)):
		case sort == jsonText:
			k.cut(b[from:start+1], sort)
			from = i - 1
		default:
			k.cut(b[from:start], sort)
			from = i
		}
	}
	k.addGap(b[from:])
	return true
}

// CutXML makes k the skeleton of a well-formed element, and reports whether it could. Its holes are
// the values of attributes, and the texts of elements that have no children.
func (k *Skeleton) CutXML(b []byte) bool {
	k.reset()
	from, depth := 0, 0
	for i := 0; i < len(b); {
		i += bytes.IndexByte(b[i:], '<') + 1
		if b[i] == '!' || b[i] == '?' {
			return false
		}
		isEnd := b[i] == '/'
		for ; b[i] != '>'; i++ {
			if quote := b[i]; quote == '"' || quote == '\'' {
				k.cut(b[from:i+1], attributeText)
				i += 1 + bytes.IndexByte(b[i+1:], quote)
				from = i
			}
		}
		if i++; isEnd {
			depth--
			continue
		}
		if k.depth = max(k.depth, depth+1); b[i-2] == '/' {
			continue
		}
		depth++
		if end := i + bytes.IndexByte(b[i:], '<'); b[end+1] == '/' {
			k.cut(b[from:i], elementText)
			from = end
		}
	}
	k.addGap(b[from:])
	return true
}

// Fill appends a document with a number in each hole: first, and those that follow it. In place of
// a bool it is a string.
func (k *Skeleton) Fill(b []byte, first int) []byte {
	for i, h := range k.Holes {
		b = append(b, k.gapText(&k.gaps[i])...)
		if h.sort == jsonBool {
			b = append(strconv.AppendInt(append(b, '"'), int64(first+i), 10), '"')
		} else {
			b = strconv.AppendInt(b, int64(first+i), 10)
		}
	}
	return append(b, k.gapText(&k.gaps[len(k.Holes)])...)
}

// Fits reports whether b is a document that fits k.
func (k *Skeleton) Fits(b []byte) bool { return k.end(b) == len(b) }

// end finds the end of the document that b starts with, if that fits, and notes its holes.
func (k *Skeleton) end(b []byte) int {
	i, words := 0, k.words
	for n := range k.gaps {
		g := &k.gaps[n]
		end := i + g.size
		if end+8 <= len(b) {
			w := g.word
			for ; i+8 < end; i, w = i+8, w+1 {
				if word(b, i) != words[w] {
					return gaveUp
				}
			}
			if word(b, i)&g.mask != words[w] {
				return gaveUp
			}
		} else if !bytes.HasPrefix(b[i:], k.gapText(g)) {
			return gaveUp
		}
		if i = end; n >= len(k.Holes) {
			break
		}
		// A value that is not plain ends early, and then the next gap does not fit.
		h := &k.Holes[n]
		switch h.Start = i; h.sort {
		case elementText:
			i = textWordsEnd(b, i)
			if h.End = i; i+8 > len(b) || b[i] != '<' || b[end] <= ' ' || b[i-1] <= ' ' {
				i = h.anyEnd(b, i)
			}
		case jsonText:
			i = plainWordsEnd(b, i)
			if h.End = i; i >= len(b) || b[i] != '"' {
				i = h.anyEnd(b, i)
			}
		default:
			i = h.anyEnd(b, i)
		}
		if i == gaveUp {
			break
		}
	}
	return i
}

// anyEnd finds the end of the hole, whose value is plain up to i, and notes where that lies.
func (h *Hole) anyEnd(b []byte, i int) int {
	switch h.sort {
	case elementText:
		for i = charsEnd(b, i, '<'); h.Unread && i < len(b) && b[i] != '<'; i = charsEnd(b, i, '<') {
			if i = passedOver(b, i); i == gaveUp {
				return gaveUp
			}
		}
		h.Start = skipSpaces(b[:i], h.Start)
		h.End = h.Start + len(Trim(b[h.Start:i]))
		return i
	case attributeText:
		i = attributeEnd(b, i, b[i-1])
	case jsonText:
		if i = plainEnd(b, i); h.Unread && i < len(b) && b[i] == '\\' {
			i = max(escapedEnd(b, i)-1, gaveUp)
		}
	case jsonNumber:
		var ok bool
		if i, ok = numberEnd(b, i); !ok {
			return gaveUp
		}
	case jsonBool:
		if bytes.HasPrefix(b[i:], []byte("true")) {
			i += len("true")
		} else if bytes.HasPrefix(b[i:], []byte("false")) {
			i += len("false")
		} else {
			return gaveUp
		}
	}
	h.End = i
	return i
}

// Fitted reads the next value, if that fits k and has at most so many bytes. Otherwise it reads
// nothing and returns nil.
func (s *JSON) Fitted(k *Skeleton, most int) []byte {
	if len(s.open)+k.depth > s.Limits.depth() {
		return nil
	}
	return s.fitted(k, s.pos, most)
}

// Fitted reads the next element, if that fits k and has at most so many bytes. Its start tag then
// counts as the latest token. Otherwise it reads nothing and returns nil.
func (s *XML) Fitted(k *Skeleton, most int) []byte {
	if s.due != noDuty || len(s.open)+k.depth > s.Limits.depth() {
		return nil
	}
	start := skipSpaces(s.buf, s.pos)
	document := s.fitted(k, start, most)
	if document != nil {
		s.tokenAt = s.base + int64(start)
	}
	return document
}

// TokenOffset is the offset at which the latest token starts.
func (s *XML) TokenOffset() int64 { return s.tokenAt }

func (w *window) fitted(k *Skeleton, start, most int) []byte {
	b := w.buf[start:min(len(w.buf), start+most)]
	size := k.end(b)
	if size == gaveUp {
		return nil
	}
	w.pos = start + size
	return b[:size]
}

// Since returns what has been read from that offset on, or nil if the window has moved past it.
func (w *window) Since(offset int64) []byte {
	if offset < w.base {
		return nil
	}
	return w.buf[offset-w.base : w.pos]
}
