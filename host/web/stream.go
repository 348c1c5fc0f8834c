package web

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/live"
)

// A cursor is the id of a server-sent event, the version of a document, or the media type of any other stream.
const eventCursor, documentCursor, streamCursor = "event ", "document ", "stream "

const eventStream = "text/event-stream"

var errStreamEnded = errors.New("the server ended the stream")

// stream reads the answers to a GET.
type stream struct {
	*client
	ctx      context.Context
	settings live.Settings
	cursor   string
	retry    time.Duration // the pause before a new connection that an event stream has asked for
	saidPing bool
}

func openStream(ctx context.Context, a *live.Address, s live.Settings) (live.Source, error) {
	c, err := newClient(a, s, "skip", "within")
	if err != nil {
		return nil, err
	}
	reader := &stream{client: c, ctx: ctx, settings: s, cursor: s.Cursor}
	var broken error // of a document, which is not asked for again
	source := live.Reconnect(ctx, a, live.Connection{
		Serve:     func(r live.Receiver) error { return reader.serve(r, &broken) },
		CatchesUp: func() bool { return reader.lastEvent() != "" },
	})
	return func(r live.Receiver) error {
		if err := source(r); err != nil || broken == nil {
			return err
		}
		return fmt.Errorf("the rest cannot be read: %w", a.Hide(broken))
	}, nil
}

func (s *stream) lastEvent() string {
	if id, found := strings.CutPrefix(s.cursor, eventCursor); found {
		return id
	}
	return ""
}

func (s *stream) serve(r live.Receiver, broken *error) error {
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, s.address.URL(), nil)
	if err != nil {
		return live.Refuse(err)
	}
	request.Header.Set("Accept", "text/event-stream, */*")
	request.Header.Set("Accept-Encoding", "identity") // a compressor would hold events back
	if id := s.lastEvent(); id != "" {
		request.Header.Set("Last-Event-ID", id)
	}
	response, err := s.do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNoContent {
		r.Up()
		return nil
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	version := cmp.Or(response.Header.Get("Etag"), response.Header.Get("Last-Modified"))
	isDocument := version != "" && response.ContentLength >= 0
	body := bufio.NewReader(response.Body)
	isPage := mediaType == "text/html" && startsPage(body)
	was, wasStream := s.streamType()
	switch {
	case mediaType == eventStream:
		err := s.serveEvents(response, r)
		return live.Postpone(err, s.retry)
	case wasStream && (was == eventStream || isPage || isDocument && mediaType != was):
		// Such as a page that tells of maintenance.
		return live.Postpone(fmt.Errorf("the server answered with %q in place of the stream", mediaType), retryAfter(response.Header))
	case isDocument && !wasStream:
		r.Up()
		cursor := fmt.Sprint(documentCursor, response.ContentLength, " ", version)
		*broken = r.Stream(live.Stream{Reader: body, Cursor: func() string { return cursor }, Resumes: cursor == s.cursor})
		return nil
	}
	r.Up()
	// A page at the first connection says nothing of what the address usually gives.
	if !isPage {
		if err := s.send(r, live.Message{}, streamCursor+mediaType); err != nil {
			return err
		}
	}
	return cmp.Or(r.Stream(live.Stream{Reader: body}), errStreamEnded)
}

var pageStart = regexp.MustCompile(`(?is)^\W*?(<[!?].*?>\s*)*<(!doctype html|html|head|body|h1)[\s>]`)

// startsPage looks at the first bytes to come, since servers that guess a type take some XML for HTML.
func startsPage(body *bufio.Reader) bool {
	if _, err := body.Peek(1); err != nil {
		return true // nor is it a stream
	}
	start, _ := body.Peek(body.Buffered())
	return pageStart.Match(start)
}

// streamType returns the media type of the stream that the address has given before, if it has.
func (s *stream) streamType() (mediaType string, found bool) {
	if strings.HasPrefix(s.cursor, eventCursor) {
		return eventStream, true
	}
	return strings.CutPrefix(s.cursor, streamCursor)
}

// send passes on a message, and the cursor after it.
func (s *stream) send(r live.Receiver, m live.Message, cursor string) error {
	s.cursor, m.Cursor = cursor, func() string { return cursor }
	return r.Message(m)
}
