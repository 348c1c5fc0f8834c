package scan

import (
	"bytes"
	"io"
)

// Lines reads the lines of a text that are not blank.
type Lines struct {
	rows
	text []byte
}

// rows is what the formats with one record to a line share.
type rows struct {
	window
	rowLine int
}

// Reset starts on data, which it never changes.
func (s *rows) Reset(data []byte, at Position) { s.reset(data, nil, at) }

// ResetReader starts on r.
func (s *rows) ResetReader(r io.Reader, at Position) { s.reset(nil, r, at) }

// Line is the first line of the latest record.
func (s *rows) Line() int { return s.rowLine }

// begin moves to the start of a record, dropping the line on which an error left the tokenizer.
func (s *rows) begin() bool {
	if s.err != nil {
		s.resume()
		s.skipLine()
	}
	s.skipMark()
	s.rowLine = s.line
	return s.need(1)
}

// Next moves to the next line, good or bad: Err tells. Once it is false, Err is nil or a new error.
func (s *Lines) Next() bool {
	for s.begin() {
		size := bytes.IndexByte(s.buf[s.pos:], '\n')
		if size < 0 && s.await('\n') {
			size = bytes.IndexByte(s.buf[s.pos:], '\n')
		}
		if size < 0 {
			size = len(s.buf) - s.pos
		}
		if size > s.Limits.RecordSize() {
			s.failTooLarge()
		}
		if s.err != nil {
			s.text = nil
			return true
		}
		s.text = bytes.TrimRight(s.buf[s.pos:s.pos+size], "\r")
		s.pos = min(s.pos+size+1, len(s.buf))
		s.line++
		if skipSpaces(s.text, 0) < len(s.text) {
			return true
		}
	}
	return false
}

// Text is the latest line, without its end.
func (s *Lines) Text() []byte { return s.text }
