package web

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/runtime/scan"
)

// fieldRoom is what a line may hold besides a record: the name of its field.
const fieldRoom = len("data: ")

var errNoField = errors.New(`a line of an event stream lacks "data:" before its record`)

func (s *stream) serveEvents(response *http.Response, r live.Receiver) error {
	var body io.Reader = response.Body
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip", "x-gzip":
		body = &gzipMembers{source: bufio.NewReader(body)}
	default:
		return live.Refuse(fmt.Errorf("the event stream has the encoding %q, and only gzip can be read", encoding))
	}
	r.Up()
	if !strings.HasPrefix(s.cursor, eventCursor) {
		if err := s.send(r, live.Message{}, eventCursor); err != nil {
			return err
		}
	}
	return s.readEvents(body, r)
}

// gzipMembers differs from a gzip.Reader in that it gives the end of a member before the next one has begun.
type gzipMembers struct {
	source *bufio.Reader
	member gzip.Reader
	within bool
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	if !g.within {
		if err := g.member.Reset(g.source); err != nil {
			return 0, err
		}
		g.member.Multistream(false)
	}
	n, err := g.member.Read(p)
	if g.within = err != io.EOF; !g.within {
		err = nil
	}
	return n, err
}

// readEvents passes on the data of each server-sent event as one message. An event that the
// connection cuts short is dropped, as the standard says; a server that gives ids sends it again.
func (s *stream) readEvents(body io.Reader, r live.Receiver) error {
	lines := eventLines{source: bufio.NewReader(body), limit: s.settings.MaxRecord + fieldRoom}
	var data []byte
	var name string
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
			if tooLarge = tooLarge || len(data)+len(value) > s.settings.MaxRecord; !tooLarge {
				data = append(append(data, value...), '\n')
			}
		case string(field) == "id" && len(value) <= maxID && !bytes.ContainsFunc(value, isControl):
			cursor = eventCursor + string(value)
		case string(field) == "event":
			name = string(value)
		case string(field) == "retry":
			if millis, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				s.retry = time.Duration(millis) * time.Millisecond
			}
		case startsRecord(line):
			err = r.Message(live.Message{Err: errNoField})
		case len(line) == 0:
			if len(data) > 0 || tooLarge || cursor != s.cursor {
				err = s.send(r, s.message(name, data, tooLarge), cursor)
			}
			name, data, tooLarge = "", data[:0], false
		}
		if err != nil {
			return err
		}
	}
}

func startsRecord(text []byte) bool { return len(text) > 0 && strings.IndexByte("{[<", text[0]) >= 0 }

// maxID bounds an id, which goes into a header and the state file.
const maxID = 8 << 10

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

func (s *stream) message(name string, data []byte, tooLarge bool) live.Message {
	switch {
	case slices.Contains(s.address.Options["skip"], name):
		return live.Message{}
	case tooLarge:
		return live.Message{Err: scan.Limits{MaxRecord: s.settings.MaxRecord}.TooLarge(0)}
	case isPing(name, data):
		if !s.saidPing {
			s.saidPing = true
			s.settings.Say("%s: events named %s that hold no JSON or XML record are skipped", s.address, name)
		}
		return live.Message{}
	}
	return live.Message{Data: data}
}

// isPing reports whether an event only keeps the connection open. The name alone does not tell,
// since rules may well be about heartbeats.
func isPing(name string, data []byte) bool {
	switch strings.ToLower(name) {
	case "ping", "heartbeat", "keepalive", "keep-alive":
		data = bytes.TrimSpace(data)
		return !startsRecord(data) || string(data) == "{}"
	}
	return false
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
