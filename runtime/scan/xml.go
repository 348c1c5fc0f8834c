package scan

import (
	"bytes"
	"io"
)

// The XML tokenizer does not recurse: it keeps the names of the open elements and their namespaces
// on stacks, since the window may move past their tags. A token that runs off the end of the window
// is read again from its start once there is more. After an error, Recover finds a place to go on at
// the depth that the caller asks for.

// Token is the sort of a piece of XML.
type Token uint8

const (
	None  Token = iota // the input has ended, or there is an error
	Start              // a start tag, or an empty element's tag
	End                // an end tag; one follows an empty element's Start too
	Chars              // a piece of text, or a CDATA section

	ignored // a comment, a processing instruction, or a document type
	cut     // more input is needed to tell
)

// Attr is an attribute.
type Attr struct {
	Prefix, Name, Value []byte
}

// XML reads documents, one after another. It never expands an entity that a DTD declares.
type XML struct {
	window
	// Decoded says that the input is UTF-8, whatever it declares.
	Decoded bool
	// Taken, if set, returns the offset up to which the input has given results. Recover never goes back beyond it.
	Taken func() int64

	tokenAt int64
	tag     []byte // the latest start tag's name, with its prefix
	local   int    // where in tag the name starts, after any prefix
	attrs   []Attr
	text    []byte
	joined  []byte

	open     []element
	bindings []binding
	names    []byte // what open and bindings refer to
	broken   []byte // the name in a start tag that had an error

	due      duty
	unclosed bool
	recoder  recoder
	restart  restart
}

// element locates an open element's name in XML.names.
type element struct{ start, end int }

// binding locates a namespace's prefix, from start, and its URI, from split, in XML.names.
type binding struct{ start, split, end int }

// duty is what Next must do before it reads on.
type duty uint8

const (
	noDuty duty = iota
	closeEmpty
	detectUTF16
)

// Reset starts on data, which it never changes.
func (s *XML) Reset(data []byte, at Position) { s.start(data, nil, at) }

// ResetReader starts on r.
func (s *XML) ResetReader(r io.Reader, at Position) { s.start(nil, r, at) }

func (s *XML) start(data []byte, r io.Reader, at Position) {
	s.reset(data, r, at)
	s.lazyLines, s.tokenAt = true, at.Offset
	s.open, s.bindings, s.names, s.broken = s.open[:0], s.bindings[:0], s.names[:0], s.broken[:0]
	s.guard, s.restart.watching = s, false
	s.due, s.unclosed, s.recoder.decode = detectUTF16, false, nil
}

// Line is the line on which the latest token starts.
func (s *XML) Line() int { return s.lineAt(int(max(s.tokenAt-s.base, 0))) }

// Depth is the number of open elements.
func (s *XML) Depth() int { return len(s.open) }

// Unclosed reports whether the error is only that the input ended with elements open.
func (s *XML) Unclosed() bool { return s.unclosed }

// Name is the name in the latest start tag, without its prefix.
func (s *XML) Name() []byte { return s.tag[s.local:] }

// Prefix is the prefix of the name in the latest start tag.
func (s *XML) Prefix() []byte {
	if s.local == 0 {
		return nil
	}
	return s.tag[:s.local-1]
}

// Space is the namespace of the latest start tag. It is valid while that element is open.
func (s *XML) Space() []byte { return s.Resolve(s.Prefix()) }

// Resolve gives the namespace that a prefix stands for, or nil.
func (s *XML) Resolve(prefix []byte) []byte {
	for i := len(s.bindings) - 1; i >= 0; i-- {
		if b := s.bindings[i]; bytes.Equal(s.names[b.start:b.split], prefix) {
			return s.names[b.split:b.end]
		}
	}
	return nil
}

// Attrs lists the attributes of the latest start tag, without those that declare namespaces. The
// list is reused by the next pull.
func (s *XML) Attrs() []Attr { return s.attrs }

// Attr finds an attribute of the latest start tag, preferring one that has no prefix.
func (s *XML) Attr(name string) (value []byte, ok bool) {
	for i := range s.attrs {
		if a := &s.attrs[i]; string(a.Name) == name && (!ok || len(a.Prefix) == 0) {
			value, ok = a.Value, true
		}
	}
	return value, ok
}

// Text is the latest Chars.
func (s *XML) Text() []byte { return s.text }

// Next reads a token.
func (s *XML) Next() Token {
	if s.due != noDuty {
		due := s.due
		s.due = noDuty
		if due == detectUTF16 {
			s.detectUTF16()
		} else if s.err == nil {
			s.dropTo(len(s.open) - 1)
			return End
		}
	}
	for s.pos < len(s.buf) || s.fill() {
		s.tokenAt = s.Offset()
		var token Token
		switch rest := s.buf[s.pos:]; {
		case rest[0] != '<':
			token = s.chars()
		case len(rest) == 1:
			token = cut
		case rest[1] == '/':
			token = s.endTag()
		case rest[1] == '!' || rest[1] == '?':
			token = s.markup()
		default:
			token = s.startTag()
		}
		if token < ignored {
			return token
		}
		if token == cut && !s.await('>') {
			return s.invalid("the input ends inside a tag, a comment or a CDATA section")
		}
	}
	return s.endOfInput()
}

func (s *XML) endOfInput() Token {
	if s.err == nil && len(s.open) > 0 {
		s.unclosed = true
		s.invalid("the input ends before </%s>", s.openName(len(s.open)-1))
	}
	return None
}

// Child moves to the next child of the open element, or else past its end.
func (s *XML) Child() bool {
	for {
		if s.due == noDuty {
			buf := s.buf
			i := skipSpaces(buf, s.pos)
			if s.pos = i; i+1 < len(buf) && buf[i] == '<' {
				s.tokenAt = s.Offset()
				if isLetter(buf[i+1]) {
					if token := s.startTag(); token != cut {
						return token == Start
					}
				} else if s.closeAt(i) {
					return false
				}
			}
		}
		if token := s.Next(); token != Chars {
			return token == Start
		}
	}
}

// Skip passes over the rest of the open element, checking its syntax.
func (s *XML) Skip() {
	const triedLevels = 4 // bounds how often the same bytes are tried in vain
	entered := true
	for depth := max(len(s.open), 1); len(s.open) >= depth && s.err == nil; {
		if entered && s.due == noDuty && len(s.open) < depth+triedLevels && s.closeAt(contentEnd(s.buf, s.pos, s.Limits.depth()-len(s.open))) {
			entered = false
		} else {
			entered = s.Child()
		}
	}
}

// Content reads the rest of the open element, and gives its text with that of its descendants.
func (s *XML) Content() []byte {
	if start, end := s.pos, textWordsEnd(s.buf, s.pos); s.due == noDuty && s.closeAt(end) {
		return s.buf[start:end]
	}
	if s.held {
		return s.gather()
	}
	s.recycle()
	s.Hold()
	text := s.gather()
	s.Release()
	return text
}

// gather joins pieces of text in a buffer of their own, since reading them uses the arena.
func (s *XML) gather() []byte {
	joined := s.joined[:0]
	for depth := max(len(s.open), 1); len(s.open) >= depth && s.err == nil; {
		if s.Next() == Chars {
			joined = append(joined, s.text...)
		}
	}
	s.joined = joined
	return s.keep(joined)
}

func (s *XML) openName(depth int) []byte { return s.names[s.open[depth].start:s.open[depth].end] }

// dropTo forgets the open elements from depth on.
func (s *XML) dropTo(depth int) {
	size := s.open[depth].start
	s.open, s.names = s.open[:depth], s.names[:size]
	for n := len(s.bindings); n > 0 && s.bindings[n-1].start >= size; n-- {
		s.bindings = s.bindings[:n-1]
	}
}

// Recover goes on after an error in a document whose parents are the first depth open elements:
// where RestartsAt says, or else after its end tag or at the next start tag with its name. It reports
// whether any input is left.
func (s *XML) Recover(depth int) bool {
	s.resume()
	s.due, s.unclosed = noDuty, false
	switch {
	case s.rewind():
		s.broken = s.broken[:0]
		return true
	case len(s.open) > depth:
		s.broken = append(s.broken[:0], s.openName(depth)...)
		s.dropTo(depth)
	case s.need(1):
		if s.pos++; len(s.broken) > 0 && !s.passBrokenTag() {
			s.broken = s.broken[:0]
		}
	}
	name := string(s.broken)
	s.broken = s.broken[:0]
	for ; s.skipTo('<'); s.pos++ {
		if name == "" || s.atTag("<"+name) {
			return true
		}
		if s.atTag("</"+name) && s.skipTo('>') {
			s.pos++
			return true
		}
		if s.pos == len(s.buf) {
			break
		}
	}
	return s.err != nil // Next then gives None, and Err the reader's error
}

func (s *XML) atTag(opening string) bool {
	return s.at(opening) && s.need(len(opening)+1) && !nameBytes[s.buf[s.pos+len(opening)]]
}

func (s *XML) invalid(format string, args ...any) Token {
	s.failf("invalid XML: "+format, args...)
	return None
}
