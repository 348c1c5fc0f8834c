//go:build long

package web

import (
	"errors"
	"testing"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/livetest"
)

func TestAServerThatNeverAnswersIsAskedAgain(t *testing.T) {
	t.Parallel()
	livetest.Start(t, serve(t, silence, events("data: 1\n\n"), silence), live.Settings{}).Gets("1").Logs("^down: .*timeout")
}

func TestALastingConflictMakesAMatchUnwanted(t *testing.T) {
	t.Parallel()
	sent, err := livetest.Sink(t, serve(t, reply(409, ""))).Send(t.Context(), livetest.Matches("{}"))
	if sent != 0 || !errors.As(err, new(live.Unwanted)) {
		t.Errorf("got %d and %v", sent, err)
	}
}
