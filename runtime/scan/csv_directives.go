package scan

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// The logs of Zeek, and those in the W3C's extended format, describe themselves in lines that start with
// '#'. One of these names the columns, and may come again with others. Each row is one line.

// Directives is what such a log has said of its cells. The zero value stands for any other table.
type Directives struct {
	Present bool
	Unset   string // the cell that stands for no value
	Empty   string // the cell that stands for empty text, if there is one
	Escapes bool   // cells have \xNN and \\
}

// FieldsDirective returns the columns that a line such as "#Fields: date time" names, and the delimiter
// between those. For any other line it returns nil.
func FieldsDirective(line string) (names []string, delimiter byte) {
	const word = "#fields"
	if line = strings.TrimRight(line, "\r\n"); len(line) <= len(word)+1 || !strings.EqualFold(line[:len(word)], word) {
		return nil, 0
	}
	delimiter, list := line[len(word)], line[len(word)+1:]
	if delimiter == ':' {
		list, delimiter = strings.TrimSpace(list), ' '
		if i := strings.IndexAny(list, "\t,"); i >= 0 {
			delimiter = list[i]
		}
	} else if nameBytes[delimiter] {
		return nil, 0
	}
	if delimiter == ' ' {
		return strings.Fields(list), delimiter
	}
	names = strings.Split(list, string(rune(delimiter)))
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return names, delimiter
}

// Follow takes in a directive that names a mark, and ignores any other.
func (d *Directives) Follow(line string) {
	line = strings.TrimRight(line, "\r\n")
	if mark, ok := strings.CutPrefix(line, "#unset_field"); ok && mark != "" {
		d.Unset = mark[1:]
	} else if mark, ok := strings.CutPrefix(line, "#empty_field"); ok && mark != "" {
		d.Empty = mark[1:]
	}
}

// passDirectives moves to the next line that is no directive, and reports whether there is one.
func (s *CSV) passDirectives() bool {
	for s.begin() {
		if s.buf[s.pos] != '#' {
			s.recycle()
			return true
		}
		if bytes.IndexByte(s.buf[s.pos:], '\n') < 0 && !s.await('\n') && s.err != nil {
			return false
		}
		line, _, _ := bytes.Cut(s.buf[s.pos:], []byte{'\n'})
		s.Follow(string(line))
		s.skipLine()
	}
	return false
}

// Follow takes in a directive, as if it had been read.
func (s *CSV) Follow(line string) {
	s.Dialect.Directives.Follow(line)
	if names, _ := FieldsDirective(line); len(names) > 0 && !slices.Equal(names, s.Dialect.Header) {
		s.Dialect.Header, s.NewHeader = names, true
	}
}

// Restated returns directives, one to a line, that turn the dialect from into d. There are none if both are alike.
func (d Dialect) Restated(from Dialect) string {
	if d.Directives == from.Directives && slices.Equal(d.Header, from.Header) {
		return ""
	}
	return "#fields\t" + strings.Join(d.Header, "\t") + "\n#unset_field\t" + d.Directives.Unset + "\n#empty_field\t" + d.Directives.Empty
}

// emptyText stands behind the cells that hold the mark for it.
var emptyText [1]byte

// IsBlank reports whether a cell holds nothing, not even the mark for empty text.
func IsBlank(cell []byte) bool { return len(cell) == 0 && unsafe.SliceData(cell) != &emptyText[0] }

// readMarks turns the marks and escapes in the latest row into what they stand for.
func (s *CSV) readMarks() {
	d := &s.Dialect.Directives
	for i, cell := range s.Fields {
		switch {
		case len(cell) == 0:
		case string(cell) == d.Unset:
			s.Fields[i] = nil
		case string(cell) == d.Empty:
			s.Fields[i] = emptyText[:0]
		case d.Escapes && bytes.IndexByte(cell, '\\') >= 0:
			s.Fields[i] = s.unescape(cell)
		}
	}
}

// unescape leaves a cell as it is if its bytes are not text.
func (s *CSV) unescape(cell []byte) []byte {
	start := len(s.arena)
	for i := 0; i < len(cell); i++ {
		c := cell[i]
		switch rest := cell[i+1:]; {
		case c != '\\':
		case len(rest) >= 3 && rest[0] == 'x' && hexDigit(rest[1]) < 16 && hexDigit(rest[2]) < 16:
			c, i = byte(hexDigit(rest[1])<<4|hexDigit(rest[2])), i+3
		case len(rest) >= 1 && rest[0] == '\\':
			i++
		}
		s.arena = append(s.arena, c)
	}
	if !utf8.Valid(s.arena[start:]) {
		return cell
	}
	return s.arena[start:]
}
