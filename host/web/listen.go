package web

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/live"
)

const (
	// smallBody is the most that is read whole before any of it is taken. Any other body streams.
	smallBody = 64 << 10
	// maxStreams is how many of those are read at once. The rest wait.
	maxStreams = 16
	// bodyTimeout is how long a sender may pause in a body.
	bodyTimeout = time.Minute
)

// listener takes the POSTs for one input.
type listener struct {
	ctx      context.Context
	started  chan struct{} // closed once receiver is set
	receiver live.Receiver
	streams  chan struct{}
}

func openListener(ctx context.Context, a *live.Address, settings live.Settings) (live.Source, error) {
	if err := a.Allow(); err != nil {
		return nil, err
	}
	s, err := acquire(a.Host, settings.Security, settings.Status)
	if err != nil {
		return nil, err
	}
	release := sync.OnceFunc(s.release)
	context.AfterFunc(ctx, release)
	l := &listener{ctx: ctx, started: make(chan struct{}), streams: make(chan struct{}, maxStreams)}
	path := strings.Trim(a.Path, "/")
	return func(r live.Receiver) error {
		l.receiver = r
		close(l.started)
		r.Up()
		settings.Say("listening on %s/%s", s.url, path)
		<-ctx.Done()
		release()
		return nil
	}, s.add(path, l)
}

// serve answers once the records have been matched and, if there is a state file, saved.
func (l *listener) serve(w http.ResponseWriter, r *http.Request) {
	taken := make(chan live.Tally, 1)
	var err error
	select {
	case <-l.started:
		err = l.submit(patientBody{r.Body, http.NewResponseController(w)}, r.ContentLength, func(t live.Tally) { taken <- t })
	case <-l.ctx.Done():
	}
	if err != nil && l.ctx.Err() == nil {
		http.Error(w, "the body cannot be read: "+err.Error(), http.StatusBadRequest)
		return
	}
	select {
	case tally := <-taken:
		answer(w, tally)
	case <-l.ctx.Done():
		if len(taken) > 0 {
			answer(w, <-taken)
		} else {
			http.Error(w, "stopping; send it again", http.StatusServiceUnavailable)
		}
	}
}

func (l *listener) submit(body io.Reader, length int64, done func(live.Tally)) error {
	if length >= 0 && length <= smallBody {
		data, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		return l.receiver.Message(live.Message{Data: data, Done: done})
	}
	select {
	case l.streams <- struct{}{}:
		defer func() { <-l.streams }()
		return l.receiver.Stream(live.Stream{Reader: body, Done: done})
	case <-l.ctx.Done():
		return l.ctx.Err()
	}
}

func answer(w http.ResponseWriter, tally live.Tally) {
	w.Header().Set("Content-Type", "application/json")
	if tally.Bad > 0 && tally.Events+tally.Late+tally.PassedOver == 0 {
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = json.NewEncoder(w).Encode(tally) // a sender that has left cannot be told
}

// patientBody limits each wait for the sender, and not the time that the sender is kept waiting.
type patientBody struct {
	io.Reader
	connection *http.ResponseController
}

func (b patientBody) Read(p []byte) (int, error) {
	if err := b.connection.SetReadDeadline(time.Now().Add(bodyTimeout)); err != nil {
		return 0, err
	}
	return b.Reader.Read(p)
}
