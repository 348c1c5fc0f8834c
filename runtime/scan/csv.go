package scan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A row is first tried by the quick ways of csv_fast.go. Any other is split cell by cell, and if it
// runs off the end of the window, split again once more has been read. A quote that does not close
// at the end of a cell makes the row an error, and reading goes on at the next line.

// Dialect describes a table.
type Dialect struct {
	Delimiter  byte     // 0 means a comma
	Header     []string // nil lets rows have any length
	Unquoted   bool     // a quote is a character like any other
	Directives Directives
}

func (d Dialect) delimiter() byte {
	if d.Delimiter == 0 {
		return ','
	}
	return d.Delimiter
}

// Column finds a column by its exact name, or else by one that differs in case and in surrounding
// spaces. It is -1 if there is none.
func (d Dialect) Column(name string) int {
	if i := slices.Index(d.Header, name); i >= 0 {
		return i
	}
	name = strings.TrimSpace(name)
	return slices.IndexFunc(d.Header, func(h string) bool { return strings.EqualFold(strings.TrimSpace(h), name) })
}

// CSV reads the rows of a table, after its header. Spaces around a cell are dropped unless they
// are inside its quotes. Blank rows, and rows that repeat the header, are passed over.
type CSV struct {
	rows
	Dialect Dialect
	// Fields holds the cells of the latest row: one for each column of the header.
	Fields [][]byte
	// NewHeader is set when a directive changes Dialect.Header, and Joined to the last line of a row that a
	// stray quote may have made of several. The caller clears them.
	NewHeader bool
	Joined    int

	rowErr  error // a fault in a row that was read to its end
	starts  []int // in the latest row that was split, of each cell and of the one that would follow
	dressed bool  // that row was not bare, so the next is unlikely to be
}

// Err is the fault in the latest row: an *Error, or the reader's own.
func (s *CSV) Err() error {
	if s.rowErr != nil {
		return s.rowErr
	}
	return s.rows.Err()
}

// Next moves to the next row, good or bad: Err tells. Once it is false, Err is nil or a new error.
func (s *CSV) Next() bool {
	s.rowErr = nil
	for {
		if s.Dialect.Directives.Present && !s.passDirectives() {
			return false
		}
		if !s.plainRow() {
			if !s.begin() {
				return false
			}
			if s.anyRow(); s.err != nil || s.rowErr != nil {
				s.Fields = s.Fields[:0]
				s.fit()
				return true
			}
		}
		if !s.blank() && !s.repeatsHeader() {
			if len(s.Fields) != len(s.Dialect.Header) {
				s.fit()
			}
			if s.Dialect.Directives.Present {
				s.readMarks()
			}
			return true
		}
	}
}

// Text returns the latest row as it is spelled, without its end. It takes an offset that was retained
// before the row was read.
func (s *CSV) Text(retained int64) []byte {
	text := s.Since(retained)
	for passedOver := bytes.Count(text, []byte{'\n'}) - (s.line - s.rowLine); passedOver > 0; passedOver-- {
		text = text[bytes.IndexByte(text, '\n')+1:]
	}
	return bytes.TrimRight(bytes.TrimPrefix(text, []byte(byteOrderMark)), "\r\n")
}

// anyRow reads the row at pos, whatever its form.
func (s *CSV) anyRow() {
	final := s.reader == nil
	end, state := s.cells(final)
	for state == cellCut {
		if final = !s.await('\n'); s.err != nil {
			return
		}
		end, state = s.cells(final)
	}
	if end-s.pos > s.Limits.RecordSize() {
		s.rowErr = s.Limits.TooLarge(s.line)
	}
	row := s.buf[s.pos:end]
	breaks := bytes.Count(row, []byte{'\n'})
	if state == cellWhole && breaks > 0 && (breaks > 1 || row[len(row)-1] != '\n') {
		s.doubtQuotes(row)
	}
	s.line += breaks
	s.pos = end
	if state == cellBroken {
		s.failf("invalid CSV: the quote that opens cell %d does not close at the end of a cell; write a quote inside it as \"\", or pass --quote=false", len(s.Fields)+1)
	}
}

// doubtQuotes sets Joined if most lines of a row have as many cells as a row should.
func (s *CSV) doubtQuotes(row []byte) {
	columns := cmp.Or(len(s.Dialect.Header), len(s.Fields))
	lines, alike := 0, 0
	for line := range bytes.Lines(row) {
		if lines++; bytes.Count(line, []byte{s.Dialect.delimiter()}) == columns-1 {
			alike++
		}
	}
	if columns > 1 && 2*alike > lines {
		s.Joined = s.line + lines - 1
	}
}

// cellState tells how a cell ends.
type cellState uint8

const (
	cellWhole  cellState = iota
	cellCut              // more input is needed to tell
	cellBroken           // its quote does not close where a cell ends
)

// cells splits the row at pos. It gives the row's end, or the start of a broken cell.
func (s *CSV) cells(final bool) (end int, state cellState) {
	s.recycle()
	s.Fields = s.Fields[:0]
	buf, delimiter := s.buf, s.Dialect.delimiter()
	if s.Dialect.Directives.Present { // no quote reaches past its line
		if size := bytes.IndexByte(buf[s.pos:], '\n'); size >= 0 {
			buf, final = buf[:s.pos+size+1], true
		}
	}
	for i := s.pos; ; i = end + 1 {
		i = skipPadding(buf, i, delimiter)
		if i < len(buf) && buf[i] == '"' && !s.Dialect.Unquoted {
			var quote int
			if quote, end, state = quotedCell(buf, i, delimiter, final); state != cellWhole {
				return i, state
			}
			s.Fields = append(s.Fields, s.unquote(buf[i+1:quote]))
		} else {
			for end = i; end < len(buf) && buf[end] != delimiter && buf[end] != '\n'; {
				end++
			}
			if end == len(buf) && !final {
				return i, cellCut
			}
			s.Fields = append(s.Fields, Trim(buf[i:end]))
		}
		if end == len(buf) || buf[end] == '\n' {
			return min(end+1, len(buf)), cellWhole
		}
	}
}

func isPadding(c, delimiter byte) bool { return isSpace(c) && c != '\n' && c != delimiter }

func skipPadding(b []byte, i int, delimiter byte) int {
	for i < len(b) && isPadding(b[i], delimiter) {
		i++
	}
	return i
}

// quotedCell finds the quote that closes the one at open, and the end of its cell.
func quotedCell(b []byte, open int, delimiter byte, final bool) (quote, end int, state cellState) {
	for quote = open + 1; ; quote += 2 {
		i := bytes.IndexByte(b[quote:], '"')
		if i < 0 && final {
			return 0, 0, cellBroken
		} else if i < 0 {
			return 0, 0, cellCut
		}
		if quote += i; quote+1 == len(b) || b[quote+1] != '"' {
			break
		}
	}
	switch end = skipPadding(b, quote+1, delimiter); {
	case end == len(b) && !final:
		state = cellCut
	case end < len(b) && b[end] != delimiter && b[end] != '\n':
		state = cellBroken
	}
	return quote, end, state
}

// unquote halves doubled quotes, and turns CR LF into LF.
func (s *CSV) unquote(raw []byte) []byte {
	i := 0
	for i < len(raw) && raw[i] != '"' && raw[i] != '\r' {
		i++
	}
	if i == len(raw) {
		return raw
	}
	start := len(s.arena)
	for s.arena = append(s.arena, raw[:i]...); i < len(raw); i++ {
		if raw[i] == '"' || raw[i] == '\r' && i+1 < len(raw) && raw[i+1] == '\n' {
			i++
		}
		s.arena = append(s.arena, raw[i])
	}
	return s.arena[start:]
}

func (s *CSV) blank() bool { return allEmpty(s.Fields) }

func allEmpty(cells [][]byte) bool {
	for _, cell := range cells {
		if len(cell) > 0 {
			return false
		}
	}
	return true
}

func (s *CSV) repeatsHeader() bool {
	header := s.Dialect.Header
	if len(s.Fields) > len(header) {
		return false
	}
	for i, cell := range s.Fields {
		if name := header[i]; len(cell) != len(name) || len(cell) > 0 && cell[0] != name[0] || string(cell) != name {
			return false
		}
	}
	return len(s.Fields) == len(header) || header[len(s.Fields)] == "" // a last column with no name
}

// fit gives the row as many cells as the header has. It drops only empty ones.
func (s *CSV) fit() {
	columns := len(s.Dialect.Header)
	if columns == 0 {
		return
	}
	for len(s.Fields) < columns {
		s.Fields = append(s.Fields, nil)
	}
	if !allEmpty(s.Fields[columns:]) {
		cause := fmt.Sprintf("the row has %d cells and the header has %d; put quotes around a cell that holds %q", len(s.Fields), columns, s.Dialect.delimiter())
		s.rowErr = &Error{Line: s.rowLine, Cause: cause}
	}
	s.Fields = s.Fields[:columns]
}

// WholeRows measures the longest start of data that ends with a row. Data must start with one.
// It looks only at quotes, and so is much faster than reading the rows.
func (d Dialect) WholeRows(data []byte) int {
	if d.Unquoted || d.Directives.Present {
		return bytes.LastIndexByte(data, '\n') + 1
	}
	delimiter, whole := d.delimiter(), 0
	for i := 0; ; {
		plain, _, quoted := bytes.Cut(data[i:], []byte{'"'})
		if last := bytes.LastIndexByte(plain, '\n'); last >= 0 {
			whole = i + last + 1
		}
		if !quoted {
			return whole
		}
		open := i + len(plain)
		if i = open + 1; !startsCell(data[whole:open], delimiter) {
			continue
		}
		_, end, state := quotedCell(data, open, delimiter, false)
		if state == cellBroken { // as in Next, the row ends with this line
			end = open + bytes.IndexByte(data[open:], '\n')
		}
		if state == cellCut || end < open {
			return whole
		}
		i = end
	}
}

// startsCell reports whether a cell starts right after the given start of a row.
func startsCell(row []byte, delimiter byte) bool {
	row = bytes.TrimPrefix(row, []byte(byteOrderMark))
	for len(row) > 0 && isPadding(row[len(row)-1], delimiter) {
		row = row[:len(row)-1]
	}
	return len(row) == 0 || row[len(row)-1] == delimiter
}
