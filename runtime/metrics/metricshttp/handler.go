// Package metricshttp serves a runner's figures to Prometheus. It stands apart so that other programs need not link net/http.
package metricshttp

import (
	"net/http"
	"strings"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/metrics"
	"github.com/cepgen/cepgen/runtime/operate"
	"github.com/cepgen/cepgen/runtime/runner"
)

// Matcher is a generated matcher, of any release.
type Matcher interface {
	runner.Matcher
	Stats() runtime.Stats
}

// Handler answers each request with the figures of that moment. Pushes wait while it reads them, but not while
// it answers. Once the runner has stopped, or a shard has failed, the status is 503.
func Handler[M Matcher](r *runner.Runner[M]) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var f figures
		f.shards, _ = r.Shards()
		if err := r.Do(func(m M) error { f.read(m); return nil }); err != nil {
			cause, _, _ := strings.Cut(err.Error(), ": an earlier call") // the rest may hold a stack, and events' values
			http.Error(w, cause, http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", metrics.ContentType)
		_, _ = w.Write(f.page()) // the scraper has gone
	})
}

type figures struct {
	stats   runtime.Stats
	queries []runtime.QueryStats
	newest  int64
	shards  int
}

func (f *figures) read(m Matcher) {
	f.stats = m.Stats()
	if described, ok := m.(operate.Describable); ok { // files of version 1 are not
		d := operate.Describe(described)
		f.queries, f.newest = d.QueryStats(), d.Core.Newest()
	}
}

func (f *figures) page() []byte {
	var page metrics.Page
	page.Events(f.stats.Events)
	page.Rejected().Add(float64(f.stats.Late), "reason", "late")
	page.Matcher(f.stats)
	page.Gauge("cepgen_shards", "Matchers that the keys are spread over.").Add(float64(f.shards))
	if f.queries == nil {
		page.Matches().Add(float64(f.stats.Matches))
		page.Evicted().Add(float64(f.stats.Evicted))
		return page.Bytes()
	}
	if f.newest > runtime.Earliest.UnixNano() {
		page.EventTime(f.newest)
	}
	each := func(family metrics.Family, figure func(runtime.QueryStats) int64) {
		for _, q := range f.queries {
			family.Add(float64(figure(q)), "query", q.Name)
		}
	}
	each(page.Matches(), func(q runtime.QueryStats) int64 { return q.Matches })
	each(page.Evicted(), func(q runtime.QueryStats) int64 { return q.Evicted })
	each(page.Counter("cepgen_query_suppressed_total", "Matches of each query that SUPPRESS kept back."), func(q runtime.QueryStats) int64 { return q.Suppressed })
	each(page.Gauge("cepgen_query_runs", "Open runs of each query. Shared runs count for all their queries."), func(q runtime.QueryStats) int64 { return int64(q.Runs) })
	return page.Bytes()
}
