package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/cepgen/cepgen/examples/service/pb"
	"github.com/cepgen/cepgen/runtime/runner"
)

const (
	lateness = time.Minute
	patience = 10 * time.Second // with a slow client
)

type service struct {
	runner         *runner.Runner[*Matcher]
	pushPayment    func(*pb.Payment) error
	pushSettlement func(*pb.Settlement) error
	blockedFile    string
}

// serve runs until ctx ends or the matcher fails, and then takes a snapshot.
func serve(ctx context.Context, listener net.Listener, folder string, shards int, alerts io.Writer) error {
	m := NewMatcher(handlers(slog.New(slog.NewJSONHandler(alerts, nil))), Options{Lateness: lateness})
	snapshotFile, blockedFile := filepath.Join(folder, "snapshot"), filepath.Join(folder, "blocked.txt")
	setBlocked := func(r io.Reader) error {
		cards, err := readCards(r)
		if err != nil {
			return err
		}
		return m.SetBlocked(cards)
	}
	if err := errors.Join(os.MkdirAll(folder, 0o700), load(snapshotFile, m.Restore), load(blockedFile, setBlocked)); err != nil {
		return err
	}

	// Time follows the events, so those that queued up during a restart are not late.
	r := runner.NewSharded(m, shards, runner.Options{EventTime: true, KeepHeld: true})
	s := &service{r, runner.Pusher(r, m.PushPayment), runner.Pusher(r, m.PushSettlement), blockedFile}
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: patience}

	// The runner stops after the server, so that it takes every event that a client was told it had.
	matching, stopMatching := context.WithCancel(context.Background())
	defer stopMatching()
	served := make(chan error, 1)
	go func() {
		served <- serveUntil(ctx, server, listener)
		stopMatching()
	}()
	if err := r.Run(matching); err != nil {
		return errors.Join(err, server.Close())
	}
	return errors.Join(<-served, save(snapshotFile, m.Snapshot))
}

func handlers(alerts *slog.Logger) Handlers {
	return Handlers{
		CardTesting: func(m *CardTestingMatch) { alerts.Warn("card testing", "customer", m.Customer, "cents", m.Cents) },
		BlockedCard: func(m *BlockedCardMatch) { alerts.Warn("blocked card", "customer", m.Customer, "card", m.Card) },
		Unsettled:   func(m *UnsettledMatch) { alerts.Warn("unsettled", "customer", m.Customer, "payment", m.ID) },
	}
}

// serveUntil lets the requests that are under way finish once ctx ends.
func serveUntil(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		return server.Shutdown(grace)
	}
}
