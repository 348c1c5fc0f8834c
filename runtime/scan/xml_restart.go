package scan

import "bytes"

// When a writer is killed in the middle of a record, the records that follow seem to lie inside that
// one. This shows only later: at an end tag that does not fit, at a limit, or at the end of the input.
// Reading then goes on from the first later line inside the record that opens with the record's own
// tag. The window moves on meanwhile, so before each read the text from such a line on is copied.
// Hardly any sound record has one.

// restart is what XML keeps in order to read a part of a broken record again.
type restart struct {
	watching bool
	depth    int   // of the record
	start    int64 // of the record
	indent   int   // of the record; known once end has passed start
	// text starts at the line break before such a line, or before one that may yet prove to be one.
	text  []byte
	end   int64 // of text
	tagAt int   // in text, or -1 if there is no such line
}

// BeginRecord says that the element which has just started is a record, until EndRecord.
func (s *XML) BeginRecord() {
	r := &s.restart
	r.watching, r.depth, r.start, r.end = true, len(s.open)-1, s.tokenAt, s.tokenAt
}

// EndRecord follows a record that was read to its end.
func (s *XML) EndRecord() { s.restart.watching = false }

// RestartsAt tells where Recover will go on, if that is before the error.
func (s *XML) RestartsAt() (at Position, ok bool) {
	if !s.findRestart() {
		return at, false
	}
	again := s.restart.text[s.restart.tagAt:]
	return Position{Line: s.lineAt(s.pos) - bytes.Count(again, []byte{'\n'}), Offset: s.Offset() - int64(len(again))}, true
}

// findRestart takes in what has been read of the record, and reports whether it has a line to restart at.
func (s *XML) findRestart() bool {
	r := &s.restart
	if !r.watching || len(s.open) <= r.depth {
		return false
	}
	from := int(max(r.end-s.base, 0))
	if r.end == r.start {
		r.text, r.indent = r.text[:0], from-len(bytes.TrimRight(s.buf[:from], " \t"))
	}
	r.text, r.end = append(r.text, s.buf[from:s.pos]...), s.Offset()
	text := r.text
	if s.Taken != nil {
		text = text[len(text)-int(min(max(r.end-s.Taken(), 0), int64(len(text)))):]
	}
	if text, r.tagAt = lineOpening(text, s.openName(r.depth)); len(text) < len(r.text) {
		r.text = append(r.text[:0], text...)
	}
	return r.tagAt >= 0
}

// lineOpening drops the text before the line break of the first line that opens with a start tag of that
// name, and finds the tag. If there is none, it leaves a last line that is blank so far.
func lineOpening(text, name []byte) (rest []byte, tagAt int) {
	for {
		end := bytes.IndexByte(text, '\n')
		if end < 0 {
			return nil, -1
		}
		i := skipSpaces(text, end)
		if text, i = text[end:], i-end; i == len(text) {
			return text, -1
		}
		if text[i] == '<' && bytes.HasPrefix(text[i+1:], name) && nameEnd(text, i+1) == i+1+len(name) {
			return text, i
		}
		text = text[i:]
	}
}

// mayRead reports whether the record can go on. It cannot once a line that is indented no deeper than
// itself has been followed by more than a record may hold, with nothing taken from that.
func (s *XML) mayRead() bool {
	r := &s.restart
	if found := s.findRestart(); len(r.text) <= s.Limits.RecordSize() || !r.watching {
		return true
	} else if found && r.tagAt-1-bytes.LastIndexByte(r.text[:r.tagAt], '\n') <= r.indent {
		return false
	}
	r.text = r.text[:0]
	return true
}

// rewind goes back to the line to restart at, if there is one.
func (s *XML) rewind() bool {
	at, ok := s.RestartsAt()
	if s.restart.watching = false; !ok {
		return false
	}
	if r := &s.restart; at.Offset < s.base {
		s.buf = append(r.text, s.buf[s.pos:]...)
		s.base = at.Offset - int64(r.tagAt)
		s.own, r.text = s.buf, s.own[:0]
	}
	s.pos = int(at.Offset - s.base)
	s.line, s.counted, s.tokenAt = at.Line, s.pos, at.Offset
	s.dropTo(s.restart.depth)
	return true
}

// passBrokenTag moves to the '>' of a start tag that had an error. It reports false at a tag that shows
// that one to be cut short: the first of a line, or one whose name starts alike.
func (s *XML) passBrokenTag() bool {
	own := "<" + string(s.broken)
	for opensLine := false; s.need(1) && s.buf[s.pos] != '>'; s.pos++ {
		c := s.buf[s.pos]
		if c == '<' && (opensLine || s.at(own)) {
			return false
		}
		if opensLine = c == '\n' || opensLine && isSpace(c); c == '/' && s.at("/>") {
			s.pos += len("/>")
			s.broken = s.broken[:0]
			break
		}
	}
	return true
}
