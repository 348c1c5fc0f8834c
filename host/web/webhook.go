package web

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/cepgen/cepgen/host/live"
)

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
	if err := live.Deliver(stop, w.address, w.settings, func() error { return w.post(matches[0]) }); err != nil {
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
