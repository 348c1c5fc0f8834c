package reject_test

import (
	"os"
	"testing"
	"time"

	"github.com/cepgen/cepgen/internal/hosttest"
)

func TestEachLateEventNamesItsRemedy(t *testing.T) {
	order := func(after time.Duration) string { return hosttest.Record("Order", 1, time.Now().Add(after)) }
	hosttest.Simulate(t, "out of order", func(t *testing.T, w *hosttest.World) {
		run := w.Start("nats://a")
		w.Write("a", order(0), order(-3*time.Second))
		time.Sleep(time.Second)
		run.Stop().Exits(1, "3s behind the newest; use --lateness 3s\n", "too, use --lateness 3s.")
	})
	hosttest.Simulate(t, "slow", func(t *testing.T, w *hosttest.World) {
		run := w.Start("nats://a")
		w.Write("a", order(0))
		slow := order(time.Second)
		time.Sleep(20 * time.Second)
		w.Write("a", slow)
		time.Sleep(time.Second)
		run.Stop().Exits(1, "on its way, so use --idle 26s", "too, use --idle 26s.")
	})
	hosttest.Simulate(t, "after a clock that is ahead", func(t *testing.T, w *hosttest.World) {
		run := w.Start("nats://a", "--max-jump=1h")
		w.Write("a", order(0), order(10*time.Minute))
		time.Sleep(time.Second)
		w.Write("a", order(0))
		time.Sleep(time.Second)
		run.Stop().Exits(1, "ahead of this machine's, so mend it, or use a lower --max-jump")
	})
	hosttest.Simulate(t, "in a file that has grown", func(t *testing.T, w *hosttest.World) {
		for i, text := range []string{order(0), order(0) + order(-time.Second)} {
			if err := os.WriteFile("in", []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			w.Start("in", "--lateness=5s", "--state=state").Wait().Exits(i, []string{"", "so use --follow"}[i])
		}
		w.Start("in").Wait().Exits(1, "use --lateness 1s or --sort")
	})
}
