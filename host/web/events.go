package web

import (
	"bufio"
	"bytes"
	"io"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/runtime/scan"
)

// fieldRoom is what a line may hold besides a record: the name of its field.
const fieldRoom = len("data: ")

// readEvents passes on the data of each server-sent event as one message. An event that the
// connection cuts short is dropped, as the standard says; a server that gives ids sends it again.
func (s *stream) readEvents(body io.Reader, r live.Receiver) error {
	lines := eventLines{source: bufio.NewReader(body), limit: s.maxRecord + fieldRoom}
	var data []byte
	cursor, tooLarge := s.cursor, false
	for first := true; ; first = false {
		line, err := lines.next()
		if err == io.EOF {
			return errStreamEnded
		} else if err != nil {
			return err
		}
		if first {
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case string(field) == "data":
			if tooLarge = tooLarge || len(data)+len(value) > s.maxRecord; !tooLarge {
				data = append(append(data, value...), '\n')
			}
		case string(field) == "id" && len(value) <= maxID && !bytes.ContainsFunc(value, isControl):
			cursor = eventCursor + string(value)
		case len(line) == 0 && (len(data) > 0 || tooLarge || cursor != s.cursor):
			if err := s.dispatch(r, data, cursor, tooLarge); err != nil {
				return err
			}
			data, tooLarge = data[:0], false
		}
	}
}

// maxID bounds an id, which goes into a header and the state file.
const maxID = 8 << 10

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

func (s *stream) dispatch(r live.Receiver, data []byte, cursor string, tooLarge bool) error {
	s.cursor = cursor
	message := live.Message{Data: data, Cursor: func() string { return cursor }}
	if tooLarge {
		message.Data, message.Err = nil, scan.Limits{MaxRecord: s.maxRecord}.TooLarge(0)
	}
	return r.Message(message)
}

// eventLines reads lines that end with LF, CRLF or CR. It cuts each a byte after the limit.
type eventLines struct {
	source  *bufio.Reader
	limit   int
	line    []byte
	afterCR bool
}

func (l *eventLines) next() ([]byte, error) {
	l.line = l.line[:0]
	for {
		if _, err := l.source.Peek(1); err != nil {
			return nil, err
		}
		text, _ := l.source.Peek(l.source.Buffered())
		end := bytes.IndexAny(text, "\r\n")
		if end < 0 {
			end = len(text)
		}
		l.line = append(l.line, text[:min(end, l.limit+1-len(l.line))]...)
		ended := end < len(text) && (end > 0 || text[0] == '\r' || !l.afterCR)
		l.afterCR = end < len(text) && text[end] == '\r'
		_, _ = l.source.Discard(min(end+1, len(text))) // they are in the buffer
		if ended {
			return l.line, nil
		}
	}
}
