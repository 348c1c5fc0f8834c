package web

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/cepgen/cepgen/host/live"
)

// conflictsLast is how long a match is tried again after a 409. That is the answer to an
// Idempotency-Key whose earlier request is still being worked on, but some servers never give another.
const conflictsLast = 30 * time.Second

// webhook POSTs each match by itself, in order.
type webhook struct {
	*client
	ctx      context.Context
	settings live.Settings
}

func openWebhook(ctx context.Context, a *live.Address, s live.Settings) (live.Sink, error) {
	c, err := newClient(a, s)
	if err != nil {
		return nil, err
	}
	c.Timeout = answerTimeout
	return &webhook{c, ctx, s}, nil
}

func (w *webhook) Send(stop context.Context, matches []live.Match) (int, error) {
	var firstConflict time.Time
	err := live.Deliver(stop, w.address, w.settings, func() error {
		err := w.post(matches[0])
		switch status, _ := errors.AsType[statusError](err); status {
		case http.StatusSeeOther: // it was taken, and the result is elsewhere
			return nil
		case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
			return live.Unwanted{Cause: status}
		case http.StatusConflict:
			if firstConflict.IsZero() {
				firstConflict = time.Now()
			} else if time.Since(firstConflict) > conflictsLast {
				return live.Unwanted{Cause: status}
			}
			return status
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return 1, nil
}

func (w *webhook) post(match live.Match) error {
	// The transport may read a body after the request has failed, so it gets a copy.
	request, err := http.NewRequestWithContext(w.ctx, http.MethodPost, w.address.URL(), bytes.NewReader(bytes.Clone(match.Text)))
	if err != nil {
		return live.Refuse(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if match.Text[0] == '<' {
		request.Header.Set("Content-Type", "application/xml")
	}
	request.Header.Set("Idempotency-Key", live.MatchID(w.settings.Identity, match.Number, match.Text))
	response, err := w.do(request)
	if err != nil {
		return err
	}
	// Reading the answer lets the connection be used again. The match has arrived in any case.
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	_ = response.Body.Close()
	return nil
}

func (w *webhook) Close() { w.CloseIdleConnections() }
