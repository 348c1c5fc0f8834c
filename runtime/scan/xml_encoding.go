package scan

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The tokenizer reads only UTF-8. When the first bytes or the declaration name another encoding, the
// rest of a slice is converted at once, and a reader is wrapped in one that converts as it goes.

// DeclaredEncoding gives the encoding that an XML declaration names, or nothing.
func DeclaredEncoding(declaration []byte) []byte {
	_, rest, _ := bytes.Cut(declaration, []byte("encoding"))
	rest = bytes.TrimLeft(rest, "= \t\r\n")
	if len(rest) == 0 || rest[0] != '"' && rest[0] != '\'' {
		return nil
	}
	name, _, _ := bytes.Cut(rest[1:], rest[:1])
	return name
}

var (
	// A declaration that could be read byte by byte is not in UTF-16, whatever it says.
	unicodeNames = []string{"", "utf-8", "utf8", "us-ascii", "ascii", "utf-16", "utf-16le", "utf-16be"}
	westernNames = []string{"iso-8859-1", "iso8859-1", "iso_8859-1", "latin1", "latin-1", "windows-1252", "cp1252"}
)

func oneOf(b []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return len(w) == len(b) && strings.EqualFold(w, String(b)) })
}

func (s *XML) followDeclaration(declaration []byte) Token {
	switch name := DeclaredEncoding(declaration); {
	case s.recoder.decode != nil || oneOf(name, unicodeNames...):
	case oneOf(name, westernNames...):
		s.recode(decodeWindows1252)
	default:
		s.pos = len(s.buf) // none of it can be trusted
		s.readErr = io.EOF
		return s.invalid("the encoding %q is not one of UTF-8, UTF-16, ISO-8859-1 and Windows-1252; convert the text first", name)
	}
	return ignored
}

func (s *XML) detectUTF16() {
	if s.Decoded || !s.need(2) {
		return
	}
	switch a, b := s.buf[s.pos], s.buf[s.pos+1]; {
	case a == 0xff && b == 0xfe || a != 0 && b == 0:
		s.recode(decodeUTF16LE)
	case a == 0xfe && b == 0xff || a == 0 && b != 0:
		s.recode(decodeUTF16BE)
	}
}

// recode converts the rest of the input to UTF-8.
func (s *XML) recode(decode decoder) {
	c, rest := &s.recoder, s.buf[s.pos:]
	c.decode = decode
	if s.reader == nil {
		s.lineAt(s.pos)
		c.out, _ = decode(c.out[:0], rest)
		s.base += int64(s.pos)
		s.buf, s.pos, s.counted = c.out, 0, 0
		return
	}
	c.source, c.err = s.reader, s.readErr
	c.raw, c.ready = append(c.raw[:0], rest...), nil
	s.buf, s.reader, s.readErr = s.buf[:s.pos], c, nil
}

// decoder appends the whole characters of src to dst as UTF-8, and says how much of src they were.
type decoder func(dst, src []byte) (out []byte, used int)

// recoder reads its source as UTF-8.
type recoder struct {
	decode decoder
	source io.Reader
	err    error
	raw    []byte
	out    []byte
	ready  []byte // the end of out that has not been read
}

func (c *recoder) Read(p []byte) (int, error) {
	for len(c.ready) == 0 {
		var used int
		c.out, used = c.decode(c.out[:0], c.raw)
		c.raw, c.ready = append(c.raw[:0], c.raw[used:]...), c.out
		if used > 0 {
			break
		} else if c.err != nil {
			return 0, c.err
		}
		c.raw = slices.Grow(c.raw, windowSize)
		n, err := c.source.Read(c.raw[len(c.raw):cap(c.raw)])
		if c.raw, c.err = c.raw[:len(c.raw)+n], err; n == 0 {
			return 0, err
		}
	}
	n := copy(p, c.ready)
	c.ready = c.ready[n:]
	return n, nil
}

// windows1252 holds the characters from 0x80 to 0x9F. The others are those of ISO-8859-1.
var windows1252 = []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ")

func decodeWindows1252(dst, src []byte) ([]byte, int) {
	for _, c := range src {
		r := rune(c)
		if c-0x80 < 0x20 {
			r = windows1252[c-0x80]
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, len(src)
}

func decodeUTF16LE(dst, src []byte) ([]byte, int) { return decodeUTF16(dst, src, 1) }

func decodeUTF16BE(dst, src []byte) ([]byte, int) { return decodeUTF16(dst, src, 0) }

// decodeUTF16 takes the place of the high byte in each unit.
func decodeUTF16(dst, src []byte, high int) ([]byte, int) {
	unit := func(i int) rune { return rune(src[i+high])<<8 | rune(src[i+1-high]) }
	i := 0
	for ; i+2 <= len(src); i += 2 {
		r := unit(i)
		if utf16.IsSurrogate(r) {
			if i+4 > len(src) {
				break
			}
			if r = utf16.DecodeRune(r, unit(i+2)); r != utf8.RuneError {
				i += 2
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, i
}
