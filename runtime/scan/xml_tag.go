package scan

import (
	"bytes"
	"slices"
)

// nameBytes holds the bytes of names, less the colon. Every character outside ASCII is allowed.
var nameBytes = func() (set [256]bool) {
	for i := range set {
		c := byte(i)
		set[i] = isLetter(c) || isDigit(c) || c >= 0x80 || c == '_' || c == '-' || c == '.'
	}
	return set
}()

// nameEnd finds the end of the name at i. It is i if no name starts there.
func nameEnd(b []byte, i int) int {
	if uint(i) < uint(len(b)) && b[i] < ':' {
		return i
	}
	for uint(i) < uint(len(b)) && (nameBytes[b[i]] || b[i] == ':') {
		i++
	}
	return i
}

func splitName(full []byte) (prefix, name []byte) {
	for i, c := range full {
		if c == ':' && i > 0 && i+1 < len(full) {
			return full[:i], full[i+1:]
		}
	}
	return nil, full
}

func (s *XML) startTag() Token {
	buf, start := s.buf, s.pos+1
	i, local := start, 0
	for uint(i) < uint(len(buf)) && nameBytes[buf[i]] {
		i++
	}
	if i < len(buf) && buf[i] == ':' { // most names have no prefix, and are scanned only once
		i = nameEnd(buf, start)
		_, name := splitName(buf[start:i])
		local = i - start - len(name)
	}
	switch {
	case start < len(buf) && (i == start || buf[start] < ':'):
		return s.invalid("a '<' starts no tag; write it as &lt;")
	case i == len(buf):
		return cut
	case len(s.open) >= s.Limits.depth():
		s.fail(s.Limits.tooDeep(s.lineAt(s.pos)))
		return None
	}
	s.tag, s.local, s.attrs = buf[start:i], local, s.attrs[:0]
	s.open = append(s.open, element{len(s.names), len(s.names) + len(s.tag)})
	if size := len(s.names); len(s.tag) <= 16 && start+16 <= len(buf) && size+16 <= cap(s.names) {
		*(*[16]byte)(s.names[size : size+16]) = [16]byte(buf[start:]) // a fixed size needs no call
		s.names = s.names[:size+len(s.tag)]
	} else {
		s.names = append(slices.Grow(s.names, 16), s.tag...)
	}
	if buf[i] == '>' {
		s.pos = i + 1
		return Start
	}
	token := s.attributes(i)
	if token != Start {
		s.dropTo(len(s.open) - 1)
	}
	if token == None {
		s.broken = append(s.broken[:0], s.tag...)
	}
	return token
}

// attributes reads the rest of a start tag, from i on.
func (s *XML) attributes(i int) Token {
	s.recycle()
	for buf := s.buf; ; {
		i = skipSpaces(buf, i)
		switch {
		case i == len(buf) || buf[i] == '/' && i+1 == len(buf):
			return cut
		case buf[i] == '>':
			s.pos = i + 1
			return Start
		case buf[i] == '/' && buf[i+1] == '>':
			s.pos, s.due = i+2, closeEmpty
			return Start
		}
		var token Token
		if i, token = s.attribute(i); token != Start {
			return token
		}
	}
}

// attribute reads the attribute at i. Its token is Start if the tag goes on at next.
func (s *XML) attribute(i int) (next int, token Token) {
	buf := s.buf
	name := buf[i:nameEnd(buf, i)]
	if len(name) == 0 {
		return 0, s.invalid("found %q in the tag <%s>", buf[i], s.tag)
	}
	if i = skipSpaces(buf, i+len(name)); i < len(buf) {
		if buf[i] != '=' {
			return 0, s.invalid("the attribute %s has no value", name)
		}
		i = skipSpaces(buf, i+1)
	}
	if i == len(buf) {
		return 0, cut
	}
	quote, start := buf[i], i+1
	if quote != '"' && quote != '\'' {
		return 0, s.invalid("the value of the attribute %s has no quotes", name)
	}
	end, plain := attributeEnd(buf, start, quote), true
	for end < len(buf) && (buf[end] == '&' || buf[end] < ' ') {
		end, plain = attributeEnd(buf, end+1, quote), false
	}
	if end == len(buf) {
		return 0, cut
	} else if buf[end] == '<' {
		return 0, s.invalid("the value of the attribute %s does not close, or has a '<'", name)
	}
	value := buf[start:end]
	if !plain {
		if value = s.resolve(value, inAttribute); s.err != nil {
			return 0, None
		}
	}
	s.addAttribute(name, value)
	return end + 1, Start
}

func (s *XML) addAttribute(full, value []byte) {
	prefix, name := splitName(full)
	switch {
	case string(full) == "xmlns":
		s.bind(nil, value)
	case string(prefix) == "xmlns":
		s.bind(name, value)
	default:
		s.attrs = append(s.attrs, Attr{prefix, name, value})
	}
}

func (s *XML) bind(prefix, space []byte) {
	start := len(s.names)
	s.names = append(append(s.names, prefix...), space...)
	s.bindings = append(s.bindings, binding{start, start + len(prefix), len(s.names)})
}

// closeAt reads the tag at i, if that plainly closes the innermost element.
func (s *XML) closeAt(i int) bool {
	depth := len(s.open) - 1
	if depth < 0 || i == gaveUp {
		return false
	}
	end := endTagEnd(s.buf, i, s.openName(depth))
	if end == gaveUp {
		return false
	}
	s.tokenAt, s.pos = s.base+int64(i), end
	s.dropTo(depth)
	return true
}

func (s *XML) endTag() Token {
	if s.closeAt(s.pos) {
		return End
	}
	depth := len(s.open) - 1
	name := s.buf[s.pos+2 : nameEnd(s.buf, s.pos+2)]
	end := skipSpaces(s.buf, s.pos+2+len(name))
	switch {
	case end == len(s.buf):
		return cut
	case s.buf[end] != '>':
		return s.invalid("found %q in the tag </%s>", s.buf[end], name)
	case depth < 0:
		return s.invalid("</%s> closes no element", name)
	case !bytes.Equal(name, s.openName(depth)):
		return s.invalid("found </%s> where </%s> should be", name, s.openName(depth))
	}
	s.pos = end + 1
	s.dropTo(depth)
	return End
}
