package checkpoint_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/hosttest"
)

var addSample = flag.Bool("add-sample", false, "write the sample of version 2, if there is none")

// The sample has a match that was not sent, and an open run. It must never be rewritten.
func TestAStateFileOfVersion2StillResumes(t *testing.T) {
	sample, _ := filepath.Abs("testdata/v2.state")
	hosttest.Simulate(t, "sample", func(t *testing.T, w *hosttest.World) {
		now, args := time.Now(), []string{"nats://a", "--state=state", "--out=nats://out"}
		w.Write("a", hosttest.Record("Order", 1, now), hosttest.Record("Pay", 1, now), hosttest.Record("Order", 2, now))
		data, err := os.ReadFile(sample)
		if err != nil && *addSample {
			w.Send = func(context.Context, live.Match) error { return errors.New("refused") }
			w.Start(args...).Wait().Exits(2)
			data, _ = os.ReadFile("state")
			err = os.WriteFile(sample, data, 0o644)
		}
		if err := errors.Join(err, os.WriteFile("state", data, 0o600)); err != nil {
			t.Fatal(err)
		}
		var got []string
		w.Send = func(_ context.Context, m live.Match) error {
			got = append(got, string(m.Text))
			return nil
		}
		run := w.Start(args...)
		time.Sleep(time.Minute)
		if run.Stop().Exits(0, "Resuming"); !slices.Equal(got, []string{hosttest.Match("Paid", 1), hosttest.Match("Unpaid", 2)}) {
			t.Errorf("the sink got %q", got)
		}
	})
}
