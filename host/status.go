package host

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/metrics"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime"
)

// stalledAfter is how long a live execution may go without a rest before it counts as unhealthy.
const stalledAfter = 15 * time.Second

// restPerCount keeps counting to a small share of the time. It visits every query, which for
// thousands takes longer than matching a batch of events.
const restPerCount = 20

// status is a copy of an execution's figures, which other goroutines can read.
type status struct {
	queries  []string
	report   *report
	isLive   bool
	matching bool // the matcher is in this process

	mutex        sync.Mutex
	published    time.Time
	nextCount    time.Time
	stats        runtime.Stats
	counts       state.Counts
	newest       int64
	matches      []int64
	lastMatch    []time.Time
	feeds        []*feed
	checkpoints  int64
	checkpointAt time.Time
	took         time.Duration
}

// watch makes the execution's status known to listeners, and serves it for --metrics.
func (r *execution) watch(p *Program) error {
	if live.ServeStatus == nil && r.options.metrics != "" {
		return errors.New("this program was built without the network code for --metrics")
	}
	if r.options.metrics == "" && !r.isLive {
		return nil
	}
	r.status = &status{
		queries: p.Queries, report: r.report, isLive: r.isLive, matching: !r.options.Forwards, newest: noTime,
		matches: make([]int64, len(p.Queries)), lastMatch: make([]time.Time, len(p.Queries)),
	}
	r.settings.Status = live.Status{Metrics: r.status.write, Health: r.status.problems}
	if r.options.metrics == "" {
		return nil
	}
	stop, err := live.ServeStatus(r.options.metrics, r.options.Security, r.settings.Status, r.report.say)
	if err != nil {
		return fmt.Errorf("--metrics: %w", err)
	}
	r.cleanups = append(r.cleanups, stop)
	return nil
}

func (s *status) publish(r *execution) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.published, s.newest = time.Now(), r.newest
	if !s.published.Before(s.nextCount) || r.mayBlock() {
		s.count(r)
		s.nextCount = s.published.Add(restPerCount * time.Since(s.published))
	}
	if k := r.checkpointer; k != nil {
		s.checkpoints, s.checkpointAt, s.took = k.count, k.written, k.took
	}
	if s.feeds == nil && r.isLive {
		for _, source := range r.sources {
			s.feeds = append(s.feeds, source.feed)
		}
	}
}

func (s *status) count(r *execution) {
	s.stats, s.counts = r.figures()
	for i, n := range r.out.byQuery {
		if n > s.matches[i] {
			s.matches[i], s.lastMatch[i] = n, s.published
		}
	}
}

// mayBlock reports whether the execution may now wait for a pipe, and not publish again for long.
func (r *execution) mayBlock() bool {
	return !r.isLive && slices.ContainsFunc(r.sources, func(s *source) bool { return s.kind == finitePipe && s.in.Size == 0 })
}

func (s *status) problems() (problems []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.published.IsZero() {
		return []string{"starting"}
	}
	if stalled := time.Since(s.published); s.isLive && stalled > stalledAfter {
		problems = append(problems, fmt.Sprintf("the output or a checkpoint has blocked the run for %s", stalled.Round(time.Second)))
	}
	for _, f := range s.feeds {
		if link := f.linkNow(); !link.up {
			problems = append(problems, strings.TrimSuffix(f.source.name+" is not connected: "+link.cause, ": "))
		}
	}
	return problems
}

func (s *status) write(page *metrics.Page) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.matching {
		s.writeQueries(page)
		s.writeMatcher(page)
	}
	page.Counter("cepgen_events_total", "Events that the matcher took.").Add(float64(s.stats.Events))
	rejected := page.Counter("cepgen_rejected_total", "Records that changed nothing.")
	rejected.Add(float64(s.counts.Bad), "reason", badRecord)
	rejected.Add(float64(s.counts.Late), "reason", lateRecord)
	page.Counter("cepgen_passed_over_total", "Records that fitted no declaration.").Add(float64(s.counts.PassedOver))
	if s.newest != noTime {
		page.Gauge("cepgen_event_time_seconds", "The newest time that the matcher has seen.").Add(float64(s.newest) / 1e9)
	}
	if s.checkpoints > 0 {
		page.Counter("cepgen_checkpoints_total", "Checkpoints written.").Add(float64(s.checkpoints))
		page.Gauge("cepgen_checkpoint_time_seconds", "When the latest checkpoint was written.").Add(metrics.Seconds(s.checkpointAt))
		page.Gauge("cepgen_checkpoint_duration_seconds", "How long it took.").Add(s.took.Seconds())
	}
	s.writeSources(page)
}

func (s *status) writeMatcher(page *metrics.Page) {
	page.Counter("cepgen_keyless_total", "Events that some query did not see, for a null key.").Add(float64(s.stats.Keyless))
	page.Counter("cepgen_suppressed_total", "Matches that SUPPRESS kept back.").Add(float64(s.stats.Suppressed))
	page.Gauge("cepgen_runs", "Open runs.").Add(float64(s.stats.Runs))
	page.Gauge("cepgen_waiting_runs", "Runs that the closing of a window could complete.").Add(float64(s.stats.Waiting))
	page.Gauge("cepgen_keys", "Keys that have state.").Add(float64(s.stats.Keys))
	page.Gauge("cepgen_held_events", "Events held for lateness or in closures.").Add(float64(s.stats.Held))
}

func (s *status) writeQueries(page *metrics.Page) {
	matches := page.Counter("cepgen_matches_total", "Matches of each query.")
	for i, name := range s.queries {
		matches.Add(float64(s.matches[i]), "query", name)
	}
	last := page.Gauge("cepgen_last_match_time_seconds", "When each query last matched, or 0.")
	for i, name := range s.queries {
		last.Add(metrics.Seconds(s.lastMatch[i]), "query", name)
	}
	evicted := map[string]int64{}
	for _, name := range s.queries {
		evicted[name] = 0
	}
	s.report.mutex.Lock()
	for sharers, runs := range s.report.evicted {
		first, _, _ := strings.Cut(sharers, " and the ")
		evicted[first] += runs
	}
	s.report.mutex.Unlock()
	family := page.Counter("cepgen_evicted_runs_total", "Runs that a limit ended. Shared runs count for the first of their queries.")
	for _, name := range slices.Sorted(maps.Keys(evicted)) {
		family.Add(float64(evicted[name]), "query", name)
	}
}

func (s *status) writeSources(page *metrics.Page) {
	each := func(family metrics.Family, figure func(*feed, link) int64) {
		for _, f := range s.feeds {
			family.Add(float64(figure(f, f.linkNow())), "source", f.source.name, "index", fmt.Sprint(f.source.rank))
		}
	}
	if s.feeds == nil {
		return
	}
	each(page.Gauge("cepgen_source_up", "1 while a source is connected."), func(_ *feed, l link) int64 { return runtime.Pick[int64](l.up, 1, 0) })
	each(page.Counter("cepgen_source_disconnects_total", "Connections that were lost."), func(_ *feed, l link) int64 { return l.breaks })
	each(page.Counter("cepgen_source_losses_total", "Times that input was lost, or may have been."), func(_ *feed, l link) int64 { return l.losses })
	each(page.Counter("cepgen_source_lost_messages_total", "Messages known to be lost."), func(_ *feed, l link) int64 { return l.lost })
	each(page.Gauge("cepgen_source_queued", "Pieces of input that wait for the matcher."), func(f *feed, _ link) int64 { return int64(len(f.queue)) })
}
