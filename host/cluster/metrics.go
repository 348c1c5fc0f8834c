package cluster

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/metrics"
)

// serveMetrics serves those of a worker, which is nil until it has joined.
func serveMetrics(address string, security live.Security, watched *atomic.Pointer[worker], say func(string, ...any)) (stop func(), err error) {
	if live.ServeStatus == nil {
		return nil, errors.New("this program was built without the network code for it")
	}
	return live.ServeStatus(address, security, live.Status{
		Metrics: func(page *metrics.Page) {
			if w := watched.Load(); w != nil {
				w.writeMetrics(page)
			}
		},
		Health: func() []string {
			switch w := watched.Load(); {
			case w == nil:
				return []string{"waiting for JetStream, or for the first agent"}
			case w.link.Failing():
				return []string{"waiting for JetStream"}
			default:
				var problems []string
				for _, agent := range w.members.awaited() {
					_, alive := w.members.agent(agent)
					problems = append(problems, describeAwaited(agent, alive))
				}
				return problems
			}
		},
	}, say)
}

// writeMetrics uses the names of one process. A partition's figures move with it between workers.
func (w *worker) writeMetrics(page *metrics.Page) {
	up := page.Gauge("cepgen_agent_up", "1 while an agent's heartbeats are heard.")
	for _, name := range w.Agents {
		_, alive := w.members.agent(name)
		up.Add(runtime.Pick(alive, 1.0, 0), "agent", name)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.writeQueries(page)
	w.writePartitions(page)
	page.Counter("cepgen_checkpoints_total", "Commits written.").Add(float64(w.commits))
	page.Gauge("cepgen_checkpoint_time_seconds", "When the latest commit was written, or 0.").Add(metrics.Seconds(w.committed))
	page.Gauge("cepgen_checkpoint_duration_seconds", "How long it took.").Add(w.took.Seconds())
}

func (w *worker) writeQueries(page *metrics.Page) {
	matches := page.Counter("cepgen_matches_total", "Matches of each query that this worker has committed.")
	for i, name := range w.program.Queries {
		matches.Add(float64(w.queries[i].matches), "query", name)
	}
	last := page.Gauge("cepgen_last_match_time_seconds", "When each query last matched in this worker, or 0.")
	for i, name := range w.program.Queries {
		last.Add(metrics.Seconds(w.queries[i].last), "query", name)
	}
	evicted := page.Counter("cepgen_evicted_runs_total", "Runs that a limit ended. Shared runs count for the first of their queries.")
	for _, name := range slices.Sorted(maps.Keys(w.evicted)) {
		evicted.Add(float64(w.evicted[name]), "query", name)
	}
}

func (w *worker) writePartitions(page *metrics.Page) {
	page.Gauge("cepgen_partitions", "Partitions that this worker holds.").Add(float64(len(w.latest)))
	held := slices.SortedFunc(maps.Keys(w.latest), func(a, b partitionID) int { return strings.Compare(a.String(), b.String()) })
	each := func(family metrics.Family, figure func(counts) int64) {
		for _, id := range held {
			family.Add(float64(figure(w.latest[id].Counts)), "partition", id.String())
		}
	}
	each(page.Counter("cepgen_events_total", "Events and markers from agents that the matcher took."), func(c counts) int64 { return c.Events })
	each(page.Counter("cepgen_keyless_total", "Events that some query did not see, for a null key."), func(c counts) int64 { return c.Keyless })
	each(page.Counter("cepgen_suppressed_total", "Matches that SUPPRESS kept back."), func(c counts) int64 { return c.Suppressed })
	each(page.Gauge("cepgen_runs", "Open runs."), func(c counts) int64 { return c.Runs })
	each(page.Gauge("cepgen_waiting_runs", "Runs that the closing of a window could complete."), func(c counts) int64 { return c.Waiting })
	each(page.Gauge("cepgen_keys", "Keys that have state."), func(c counts) int64 { return c.Keys })
	each(page.Gauge("cepgen_held_events", "Events held in closures."), func(c counts) int64 { return c.Held })
	clocks := page.Gauge("cepgen_event_time_seconds", "The time up to which events have been matched.")
	for _, id := range held {
		if clock := w.latest[id].Clock; clock != math.MinInt64 {
			clocks.Add(float64(clock)/1e9, "partition", id.String())
		}
	}
}
