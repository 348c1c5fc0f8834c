package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/cepgen/cepgen/host/live"
)

// A cursor is the id of a server-sent event, or the version of a document.
const eventCursor, documentCursor = "event ", "document "

var errStreamEnded = errors.New("the server ended the stream")

// stream reads the answers to a GET.
type stream struct {
	*client
	ctx       context.Context
	cursor    string
	maxRecord int
}

func openStream(ctx context.Context, a *live.Address, s live.Settings) (live.Source, error) {
	c, err := newClient(a, s)
	if err != nil {
		return nil, err
	}
	reader := &stream{c, ctx, s.Cursor, s.MaxRecord}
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
	r.Up()
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	version := cmp.Or(response.Header.Get("Etag"), response.Header.Get("Last-Modified"))
	switch {
	case response.StatusCode == http.StatusNoContent:
		return nil
	case mediaType == "text/event-stream":
		return s.readEvents(response.Body, r)
	case version != "" && response.ContentLength >= 0:
		cursor := fmt.Sprint(documentCursor, response.ContentLength, " ", version)
		*broken = r.Stream(live.Stream{Reader: response.Body, Cursor: func() string { return cursor }, Resumes: cursor == s.cursor})
		return nil
	}
	return cmp.Or(r.Stream(live.Stream{Reader: response.Body}), errStreamEnded)
}
