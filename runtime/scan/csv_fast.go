package scan

import (
	"bytes"
	"slices"
)

// The functions here read a row by its delimiters alone. It must be one line that lies well inside
// the window, with the expected number of cells.

// NextBare is Next for a caller that wants only some cells, and a row with no padding or quotes around
// them. Cell i is row[starts[i]:starts[i+1]-1]. For any other row it reads nothing, and gives nil.
func (s *CSV) NextBare() (row []byte, starts []int) {
	header := s.Dialect.Header
	if len(header) == 0 || s.dressed || s.Dialect.Directives.Present {
		return nil, nil
	}
	row, bare := s.split(len(header))
	if !bare {
		return nil, nil
	}
	// The first cell tells that the row is neither blank nor the header.
	if size := s.starts[1] - 1; size == 0 || size == len(header[0]) && row[0] == header[0][0] && string(row[:size]) == header[0] {
		return nil, nil
	}
	s.rowErr = nil
	s.passLine(row)
	return row, s.starts
}

// plainRow reads a row that has as many cells as the last, and no delimiter or quote inside quotes.
func (s *CSV) plainRow() bool {
	row, bare := s.split(len(s.Fields))
	if row == nil {
		return false
	}
	for i := range s.Fields {
		s.Fields[i] = row[s.starts[i] : s.starts[i+1]-1]
	}
	if s.dressed = !bare; !bare && s.Dialect.Unquoted {
		for i, cell := range s.Fields {
			s.Fields[i] = Trim(cell)
		}
	} else if !bare && !strip(row, s.Fields) {
		return false
	}
	s.passLine(row)
	return true
}

func (s *CSV) passLine(row []byte) {
	s.rowLine = s.line
	s.pos += len(row)
	s.line++
}

// split notes where each cell of the line at pos starts. It gives the line with its line break, or nil
// unless it has that many cells. They are bare if none can have padding or quotes around it.
func (s *CSV) split(cells int) (row []byte, bare bool) {
	if len(s.starts) != cells+1 {
		s.starts = slices.Grow(s.starts[:0], cells+1)[:cells+1]
	}
	rest := s.buf[s.pos:]
	end, found, dressed := splitLine(rest, s.Dialect.delimiter(), s.starts)
	if found != cells || end <= 0 || end > s.Limits.RecordSize() || rest[0] == byteOrderMark[0] {
		return nil, false
	}
	if row = rest[:end+1]; end > s.starts[cells-1] && row[end-1] == '\r' {
		end--
	}
	s.starts[cells] = end + 1
	return row, !dressed && (end == s.starts[cells-1] || row[end-1] > '"')
}

// strip drops the padding and quotes around cells, and reports whether row has no other quotes.
func strip(row []byte, cells [][]byte) bool {
	quotes := 0
	for i, cell := range cells {
		if last := len(cell) - 1; last >= 0 && (cell[0] <= ' ' || cell[last] <= ' ') {
			cell = Trim(cell)
		}
		if last := len(cell) - 1; last > 0 && cell[0] == '"' && cell[last] == '"' {
			cell, quotes = cell[1:last], quotes+2
		}
		cells[i] = cell
	}
	return quotes == bytes.Count(row, []byte{'"'})
}
