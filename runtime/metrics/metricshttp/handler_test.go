package metricshttp_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/cepgen/cepgen/generated/unpaid"
	"github.com/cepgen/cepgen/runtime/metrics/metricshttp"
	"github.com/cepgen/cepgen/runtime/runner"
)

func scrape(h http.Handler) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return answer
}

func expect(t *testing.T, h http.Handler, samples ...string) {
	t.Helper()
	page := scrape(h).Body.String()
	for _, sample := range samples {
		if !strings.Contains(page, "\n"+sample+"\n") {
			t.Errorf("no %s in:\n%s", sample, page)
		}
	}
}

func orders() *unpaid.Matcher {
	m := unpaid.NewMatcher(unpaid.Handlers{}, unpaid.Options{})
	for id, second := range []int64{1, 2, 5000, 3, 5001, 5002} {
		_ = m.PushOrder(&unpaid.Order{Ts: time.Unix(second, 0), OrderID: int64(id)}) // one is late
	}
	return m
}

func TestFiguresOfShards(t *testing.T) {
	r := runner.NewSharded(orders(), 2, runner.Options{EventTime: true})
	h := metricshttp.Handler(r)
	expect(t, h, "cepgen_events_total 5", `cepgen_rejected_total{reason="late"} 1`, "cepgen_runs 3", "cepgen_keys 3", "cepgen_shards 2",
		"cepgen_event_time_seconds 5002", `cepgen_matches_total{query="Unpaid"} 2`, `cepgen_query_runs{query="Unpaid"} 3`,
		`cepgen_evicted_runs_total{query="Unpaid"} 0`, `cepgen_query_suppressed_total{query="Unpaid"} 0`)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := r.Run(ended); err != nil || scrape(h).Code != http.StatusServiceUnavailable {
		t.Errorf("after the end: %v, %v", scrape(h), err)
	}
}

// A file of the first release has no counts for its queries.
func TestFiguresOfAReleasedMatcher(t *testing.T) {
	type released struct{ metricshttp.Matcher }
	expect(t, metricshttp.Handler(runner.New(released{orders()}, runner.Options{})), "cepgen_matches_total 2", "cepgen_runs 3", "cepgen_shards 1")
}
