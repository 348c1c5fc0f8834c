package scan

import (
	"fmt"
	"io"
	"unicode/utf8"
)

// The JSON tokenizer does not recurse: it keeps a stack of the open objects and arrays, and the
// caller pulls members, items and values. After an error it looks for the next record by layout: the
// next line or, where records span lines, the next object at the broken one's indentation.

// Kind is the sort of a JSON value.
type Kind uint8

const (
	Invalid Kind = iota // there is an error
	Null
	Bool
	Number
	Text
	Object
	Array
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "a bool", "a number", "text", "an object", "an array"}[k]
}

// JSON reads records: values one after another, where an array at the top is a list of records.
type JSON struct {
	window
	// Lines makes a line break inside a record an error, so that a broken record cannot swallow the next.
	Lines bool

	open      []Kind
	first     bool // nothing has been read yet of the innermost object, array or list
	inList    bool
	lineStart int64 // the offset at which the current line starts
	indent    int64 // of the latest record; -1 for one in a list that does not start its line
	skipping  bool  // text is checked, but not unescaped
}

// Reset starts on data, which it never changes.
func (s *JSON) Reset(data []byte, at Position) { s.start(data, nil, at) }

// ResetReader starts on r.
func (s *JSON) ResetReader(r io.Reader, at Position) { s.start(nil, r, at) }

func (s *JSON) start(data []byte, r io.Reader, at Position) {
	s.reset(data, r, at)
	s.open, s.inList, s.indent, s.lineStart = s.open[:0], false, 0, at.Offset
}

// Line is the line of the latest token.
func (s *JSON) Line() int { return s.line }

// InList reports whether the latest record is an item of an array at the top.
func (s *JSON) InList() bool { return s.inList }

// ResumeList says that the input starts after such an item. It must follow a reset.
func (s *JSON) ResumeList() { s.inList, s.first, s.indent = true, false, -1 }

// Depth is the number of objects and arrays that are open in the record.
func (s *JSON) Depth() int { return len(s.open) }

// Record moves to the next record, of which the caller then reads exactly one value. After an error
// it goes on at the next line that can start a record. Once it is false, Err is nil or a new error.
func (s *JSON) Record() bool {
	if i := s.pos; s.err == nil && !s.inList && i+1 < len(s.buf) && s.buf[i] == '\n' && s.buf[i+1] == '{' {
		s.pos++
		s.line++
		s.lineStart = s.Offset()
		return true
	}
	if s.err != nil {
		if found := s.recover(); !found || !s.Lines {
			return found
		}
	}
	for {
		if s.inList {
			line := s.line
			if s.nextIn(']') {
				if s.indent = -1; s.line > line {
					s.indent = s.Offset() - s.lineStart
				}
				return true
			} else if s.err != nil {
				return true
			}
			s.inList, s.indent = false, 0
		}
		switch c := s.peek(); {
		case c == '[':
			s.pos++
			s.inList, s.first, s.indent = true, true, -1
		case c == byteOrderMark[0] && s.skipMark():
		default:
			return s.pos < len(s.buf)
		}
	}
}

// recover moves to the next line or, where records may span lines, to the next object that starts
// a line with the broken record's indentation. It reports whether there is one.
func (s *JSON) recover() bool {
	atRecord := s.pos < s.hiddenSize && s.Offset()-s.lineStart == s.indent
	s.resume()
	s.open, s.first = s.open[:0], false
	switch {
	case s.Lines:
		s.inList = false
		s.skipLine()
		return true
	case s.indent < 0:
		s.inList, s.indent = false, 0
		if s.need(1) {
			s.pos, s.readErr = len(s.buf), io.EOF
			s.failf("the rest of the array is not read: after an error, there is no telling where its next record starts")
		}
		return false
	}
	for !atRecord || !s.at("{") {
		if !s.skipTo('\n') {
			s.inList = false
			return false
		}
		s.peek()
		atRecord = s.Offset()-s.lineStart == s.indent
	}
	return true
}

// Peek gives the kind of the next value, going by its first byte.
func (s *JSON) Peek() Kind {
	switch c := s.peek(); {
	case c == '"':
		return Text
	case c == '{':
		return Object
	case c == '[':
		return Array
	case c == 't' || c == 'f':
		return Bool
	case c == 'n':
		return Null
	case c == '-' || isDigit(c):
		return Number
	}
	return Invalid
}

// Value reads a scalar and gives its text, or enters an object or array.
func (s *JSON) Value() (Kind, []byte) {
	buf, i := s.buf, s.pos
	if uint(i) < uint(len(buf)) {
		if c := buf[i]; c == '"' {
			if end := plainWordsEnd(buf, i+1); uint(end) < uint(len(buf)) && buf[end] == '"' {
				s.pos = end + 1
				return Text, buf[i+1 : end]
			}
		} else if c-'1' < 9 {
			end := skipDigits(buf, i+1)
			if end+1 < len(buf) && buf[end] == '.' && isDigit(buf[end+1]) {
				end = skipDigits(buf, end+2)
			}
			if uint(end) < uint(len(buf)) && (buf[end] == ',' || buf[end] == '}') {
				s.pos = end
				return Number, buf[i:end]
			}
		} else if c == '{' {
			return s.enter(Object), nil
		}
	}
	return s.anyValue()
}

func (s *JSON) anyValue() (Kind, []byte) {
	var text []byte
	kind := s.Peek()
	switch kind {
	case Object, Array:
		return s.enter(kind), nil
	case Text:
		text = s.text()
	case Number:
		text = s.number()
	case Null:
		text = s.literal("null")
	case Bool:
		if s.buf[s.pos] == 't' {
			text = s.literal("true")
		} else {
			text = s.literal("false")
		}
	default:
		s.unexpected("a value")
	}
	if s.err != nil {
		return Invalid, nil
	}
	return kind, text
}

func (s *JSON) enter(kind Kind) Kind {
	if len(s.open) >= s.Limits.depth() {
		s.fail(s.Limits.tooDeep(s.line))
		return Invalid
	}
	s.pos++
	s.open, s.first = append(s.open, kind), true
	return kind
}

// Member gives the next key of the open object, or closes it. The caller then reads one value.
func (s *JSON) Member() (key []byte, ok bool) {
	buf, i := s.buf, s.pos
	if i+3 >= len(buf) {
		return s.anyMember()
	}
	if !s.first {
		if buf[i] == '}' {
			s.pos, s.open = i+1, s.open[:len(s.open)-1]
			return nil, false
		} else if buf[i] != ',' {
			return s.anyMember()
		}
		if i++; buf[i] == ' ' {
			i++
		}
	}
	if buf[i] == '"' {
		if end := plainWordsEnd(buf, i+1); end+2 < len(buf) && buf[end] == '"' && buf[end+1] == ':' {
			s.pos, s.first = end+2, false
			if buf[end+2] == ' ' {
				s.pos++
			}
			return buf[i+1 : end], true
		}
	}
	return s.anyMember()
}

// Closes is Member, if the open object ends at the very next byte. Otherwise it reads nothing.
func (s *JSON) Closes() bool {
	if s.pos >= len(s.buf) || s.buf[s.pos] != '}' {
		return false
	}
	s.pos, s.open, s.first = s.pos+1, s.open[:len(s.open)-1], false
	return true
}

func (s *JSON) anyMember() (key []byte, ok bool) {
	if !s.nextIn('}') {
		s.leave()
		return nil, false
	}
	if s.peek() != '"' {
		s.unexpected("a key in double quotes")
		return nil, false
	}
	key = s.text()
	if s.pos == len(s.buf) || s.buf[s.pos] != ':' {
		s.recycle()
		key = s.keep(key) // looking for the colon may move the window
		if s.peek() != ':' {
			s.unexpected("':'")
			return nil, false
		}
	}
	s.pos++
	return key, true
}

// Item moves to the next item of the open array, or closes it. The caller then reads one value.
func (s *JSON) Item() bool {
	if s.nextIn(']') {
		return true
	}
	s.leave()
	return false
}

// nextIn reads the comma before a member or item, or else the closing bracket.
func (s *JSON) nextIn(bracket byte) bool {
	c, first := s.peek(), s.first
	s.first = false
	switch {
	case c == bracket:
		s.pos++
		return false
	case first:
	case c == ',':
		s.pos++
		s.peek()
	default:
		s.unexpected("',' or '" + string(rune(bracket)) + "'")
	}
	return s.err == nil
}

func (s *JSON) leave() {
	if s.err == nil {
		s.open = s.open[:len(s.open)-1]
	}
}

// Skip passes over one value, checking its syntax.
func (s *JSON) Skip() {
	if end := valueEnd(s.buf, s.pos, s.Limits.depth()-len(s.open)); end != gaveUp {
		s.pos = end
		return
	}
	s.skipping = true
	if kind, _ := s.Value(); kind >= Object {
		s.Leave()
	}
	s.skipping = false
}

// Leave passes over the rest of the innermost open object or array.
func (s *JSON) Leave() {
	s.skipping = true
	for depth := max(len(s.open), 1); len(s.open) >= depth && s.err == nil; {
		var more bool
		if s.open[len(s.open)-1] == Object {
			_, more = s.Member()
		} else {
			more = s.Item()
		}
		if !more {
			continue
		}
		// A shallow try bounds how often the same bytes are tried in vain.
		if end := valueEnd(s.buf, s.pos, min(s.Limits.depth()-len(s.open), 4)); end != gaveUp {
			s.pos = end
		} else {
			s.Value()
		}
	}
	s.skipping = false
}

// peek gives the next byte that is not white space, or 0 at the end.
func (s *JSON) peek() byte {
	if s.pos < len(s.buf) && s.buf[s.pos] > ' ' {
		return s.buf[s.pos]
	}
	return s.peekPastSpace()
}

func (s *JSON) peekPastSpace() byte {
	for ; s.pos < len(s.buf) || s.fill(); s.pos++ {
		switch c := s.buf[s.pos]; c {
		case ' ', '\t', '\r':
		case '\n':
			if s.Lines && (len(s.open) > 0 || s.inList) {
				s.invalid("the line ends inside the record")
				return 0
			}
			s.line++
			s.lineStart = s.Offset() + 1
		default:
			return c
		}
	}
	return 0
}

func (s *JSON) unexpected(want string) {
	switch {
	case s.err != nil:
	case s.pos == len(s.buf):
		s.invalid("the input ends inside the record")
	default:
		found, _ := utf8.DecodeRune(s.buf[s.pos:])
		s.invalid(fmt.Sprintf("found %q where %s should be", found, want))
	}
}

func (s *JSON) invalid(cause string) {
	if s.err == nil {
		s.fail(&Error{Line: s.line, Cause: "invalid JSON: " + cause})
	}
}
