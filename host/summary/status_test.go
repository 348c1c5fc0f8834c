package summary_test

import (
	"strings"
	"testing"
	"time"

	"github.com/cepgen/cepgen/internal/hosttest"
	"github.com/cepgen/cepgen/runtime/metrics"
)

func TestStatus(t *testing.T) {
	hosttest.Simulate(t, "the allowance is shown", func(t *testing.T, w *hosttest.World) {
		run := w.Start("nats://a")
		time.Sleep(time.Second)
		var page metrics.Page
		w.Status().Metrics(&page)
		if run.Stop(); !strings.Contains(string(page.Bytes()), `cepgen_source_allowance_seconds{source="nats://a",index="0"} 5`) {
			t.Errorf("%s", page.Bytes())
		}
	})
	hosttest.Simulate(t, "reading nothing is not healthy", func(t *testing.T, w *hosttest.World) {
		run := w.Start("nats://a")
		for _, c := range []struct{ event, want string }{{"Other", "no record has fitted any declaration"}, {"Pay", ""}} {
			w.Write("a", strings.Repeat(hosttest.Record(c.event, 1, time.Now()), 1000))
			time.Sleep(time.Second)
			if got := strings.Join(w.Status().Health(), "; "); got != c.want {
				t.Errorf("after %s: %q", c.event, got)
			}
		}
		run.Stop()
	})
}
