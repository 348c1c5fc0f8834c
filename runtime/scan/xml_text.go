package scan

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// charsEnd finds the first stop, '<', '&' or carriage return from i on, or the end of b.
func charsEnd(b []byte, i int, stop byte) int {
	for ; i+8 <= len(b); i += 8 {
		x := word(b, i)
		if mask := maskMarkup(x) | maskZero(x^eachByte*uint64(stop)); mask != 0 {
			return i + firstByte(mask)
		}
	}
	for i < len(b) && b[i] != stop && b[i] != '<' && b[i] != '&' && b[i] != '\r' {
		i++
	}
	return i
}

// attributeEnd is charsEnd for an attribute's value. It stops at any control character.
func attributeEnd(b []byte, i int, quote byte) int {
	for quotes := uint64(quote) * eachByte; i+8 <= len(b); i += 8 {
		x := word(b, i)
		marks := (x ^ '<'*eachByte - eachByte) | (x ^ '&'*eachByte - eachByte) | (x ^ quotes - eachByte) | (x - ' '*eachByte)
		if mask := marks & (^x & highBits); mask != 0 {
			return i + firstByte(mask)
		}
	}
	for i < len(b) && b[i] != quote && b[i] != '<' && b[i] != '&' && b[i] >= ' ' {
		i++
	}
	return i
}

// chars reads the text at pos, up to the next tag.
func (s *XML) chars() Token {
	if len(s.open) == 0 {
		return s.betweenDocuments()
	}
	if end := textWordsEnd(s.buf, s.pos); end < len(s.buf) && s.buf[end] == '<' {
		s.text, s.pos = s.buf[s.pos:end], end
		return Chars
	}
	size := bytes.IndexByte(s.buf[s.pos:], '<')
	if size < 0 && s.await('<') {
		return ignored
	} else if size < 0 {
		size = len(s.buf) - s.pos
	}
	s.recycle()
	if s.text = s.resolve(s.buf[s.pos:s.pos+size], inElement); s.err != nil {
		return None
	}
	s.pos += size
	return Chars
}

func (s *XML) betweenDocuments() Token {
	if end := skipSpaces(s.buf, s.pos); end > s.pos {
		s.pos = end
	} else if !s.skipMark() {
		return s.invalid("there is text outside any element")
	}
	return ignored
}

// textPlace says how text is to be read.
type textPlace uint8

const (
	inCDATA     textPlace = iota // every line end is LF
	inElement                    // and references are replaced
	inAttribute                  // and line ends and tabs are spaces, unless they are references (XML 1.0, 3.3.3)
)

// resolve copies what raw stands for to the arena.
func (s *XML) resolve(raw []byte, place textPlace) []byte {
	start := len(s.arena)
	for {
		var i int
		if place == inAttribute {
			i = attributeEnd(raw, 0, '&')
		} else {
			i = charsEnd(raw, 0, '&')
		}
		s.arena, raw = append(s.arena, raw[:i]...), raw[i:]
		if len(raw) == 0 {
			return s.arena[start:]
		}
		r, size := rune(raw[0]), 1
		switch {
		case r == '\r':
			if r = '\n'; len(raw) > 1 && raw[1] == '\n' {
				size = 2
			}
		case r == '&' && place != inCDATA:
			if r, size = s.reference(raw); size == 0 {
				return nil
			}
		}
		if place == inAttribute && isSpace(raw[0]) {
			r = ' '
		}
		s.arena, raw = utf8.AppendRune(s.arena, r), raw[size:]
	}
}

// reference reads the reference that raw starts with. Its size is 0 after an error.
func (s *XML) reference(raw []byte) (r rune, size int) {
	end := 1
	for end < len(raw) && (nameBytes[raw[end]] || raw[end] == '#') {
		end++
	}
	if end == 1 || end == len(raw) || raw[end] != ';' {
		s.invalidAt(raw, "an '&' starts no reference; write it as &amp;")
		return 0, 0
	}
	name := raw[1:end]
	switch r = character(name); {
	case r > 0:
		return r, end + 1
	case name[0] == '#':
		s.invalidAt(raw, "&%.40s; is no character", name)
	default:
		s.invalidAt(raw, "the entity &%.40s; is not built into XML, and those of a DTD are never expanded", name)
	}
	return 0, 0
}

// invalidAt is invalid for a fault at the start of rest, which lies in the token at pos.
func (s *XML) invalidAt(rest []byte, format string, args ...any) {
	line := s.lineAt(s.pos)
	if at := cap(s.buf) - cap(rest); s.pos < at && at <= len(s.buf) {
		line += bytes.Count(s.buf[s.pos:at], []byte{'\n'})
	}
	s.fail(&Error{Line: line, Cause: "invalid XML: " + fmt.Sprintf(format, args...)})
}

// character is what a reference stands for, or 0.
func character(name []byte) (r rune) {
	switch string(name) {
	case "lt":
		return '<'
	case "gt":
		return '>'
	case "amp":
		return '&'
	case "apos":
		return '\''
	case "quot":
		return '"'
	}
	if name[0] != '#' {
		return 0
	}
	digits, base := name[1:], rune(10)
	if len(digits) > 0 && digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	for _, c := range digits {
		if r = r*base + hexDigit(c); hexDigit(c) >= base || r > utf8.MaxRune {
			return 0
		}
	}
	return r
}

// markup reads what starts with "<!" or "<?".
func (s *XML) markup() Token {
	switch {
	case s.at("<?"):
		body, token := s.section("<?", "?>")
		if token == ignored && bytes.HasPrefix(body, []byte("xml")) && !s.Decoded {
			return s.followDeclaration(body)
		}
		return token
	case s.at("<!--"):
		_, token := s.section("<!--", "-->")
		return token
	case s.at("<![CDATA["):
		if len(s.open) == 0 {
			return s.invalid("there is text outside any element")
		}
		return s.cdata()
	case s.at("<!DOCTYPE") || s.at("<!doctype"):
		size := doctypeSize(s.buf[s.pos:])
		if size == 0 {
			return cut
		}
		s.pos += size
		return ignored
	}
	return s.invalid("'<!' starts no comment, CDATA section or document type")
}

// section passes over the text between two delimiters, of which the first is at pos.
func (s *XML) section(opening, closing string) ([]byte, Token) {
	body, _, found := bytes.Cut(s.buf[s.pos+len(opening):], []byte(closing))
	if !found {
		return nil, cut
	}
	s.pos += len(opening) + len(body) + len(closing)
	return body, ignored
}

func (s *XML) cdata() Token {
	body, token := s.section("<![CDATA[", "]]>")
	if token == cut {
		return cut
	}
	if s.text = body; bytes.IndexByte(body, '\r') >= 0 {
		s.recycle()
		s.text = s.resolve(body, inCDATA)
	}
	return Chars
}

// doctypeSize measures the document type that b starts with. It is 0 if b ends first.
func doctypeSize(b []byte) int {
	depth := 0
	for i := 0; i < len(b); i++ {
		opening, closing := 1, ""
		switch rest := b[i:]; {
		case rest[0] == '"':
			closing = `"`
		case rest[0] == '\'':
			closing = "'"
		case bytes.HasPrefix(rest, []byte("<!--")):
			opening, closing = 4, "-->"
		case bytes.HasPrefix(rest, []byte("<?")):
			opening, closing = 2, "?>"
		case rest[0] == '<':
			depth++
		case rest[0] == '>':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		if closing != "" {
			size := bytes.Index(b[i+opening:], []byte(closing))
			if size < 0 {
				return 0
			}
			i += opening + size + len(closing) - 1
		}
	}
	return 0
}
