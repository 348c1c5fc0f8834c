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

func (w *webhook) Send(lines []byte) error {
	for line := range bytes.Lines(lines) {
		w.settings.Sent++
		if err := live.Deliver(w.ctx, w.address, w.settings, func() error { return w.post(line) }); err != nil {
			return err
		}
	}
	return nil
}

func (w *webhook) post(match []byte) error {
	// The transport may read a body after the request has failed, so it gets a copy.
	request, err := http.NewRequestWithContext(w.ctx, http.MethodPost, w.address.URL(), bytes.NewReader(bytes.Clone(match)))
	if err != nil {
		return live.Refuse(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if match[0] == '<' {
		request.Header.Set("Content-Type", "application/xml")
	}
	request.Header.Set("Idempotency-Key", live.MatchID(w.settings.Identity, w.settings.Sent, match))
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
