package summary

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/reject"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/metrics"
)

// Metrics writes the latest figures.
func (s *Status) Metrics(page *metrics.Page) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.figures.Matching {
		s.writeQueries(page)
		page.Matcher(s.figures.Stats)
	}
	page.Events(s.figures.Stats.Events)
	rejected := page.Rejected()
	rejected.Add(float64(s.figures.Counts.Bad), "reason", reject.Bad)
	rejected.Add(float64(s.figures.Counts.Late), "reason", reject.Late)
	rejected.Add(float64(s.figures.Counts.Undelivered), "reason", reject.Undelivered)
	page.Counter("cepgen_passed_over_total", "Records that fitted no declaration.").Add(float64(s.figures.Counts.PassedOver))
	if s.newest != clock.NoTime {
		page.EventTime(s.newest)
	}
	if s.checkpoints.Count > 0 {
		page.Counter("cepgen_checkpoints_total", "Checkpoints written.").Add(float64(s.checkpoints.Count))
		page.Gauge("cepgen_checkpoint_time_seconds", "When the latest checkpoint was written.").Add(metrics.Seconds(s.checkpoints.Latest))
		page.Gauge("cepgen_checkpoint_duration_seconds", "How long it took.").Add(s.checkpoints.Took.Seconds())
	}
	s.writeSources(page)
}

func (s *Status) writeQueries(page *metrics.Page) {
	matches := page.Matches()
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
	s.ledger.mutex.Lock()
	for sharers, runs := range s.ledger.evicted {
		first, _, _ := strings.Cut(sharers, " and the ")
		evicted[first] += runs
	}
	s.ledger.mutex.Unlock()
	family := page.Evicted()
	for _, name := range slices.Sorted(maps.Keys(evicted)) {
		family.Add(float64(evicted[name]), "query", name)
	}
}

func (s *Status) writeSources(page *metrics.Page) {
	each := func(family metrics.Family, figure func(laneStatus, lane.Link) float64) {
		for _, l := range s.lanes {
			family.Add(figure(l, l.Link()), "source", l.Name, "index", fmt.Sprint(l.Rank))
		}
	}
	if len(s.lanes) == 0 {
		return
	}
	each(page.Gauge("cepgen_source_up", "1 while a source is connected."), func(_ laneStatus, l lane.Link) float64 { return float64(runtime.Pick[int64](l.Up, 1, 0)) })
	each(page.Counter("cepgen_source_disconnects_total", "Connections that were lost."), func(_ laneStatus, l lane.Link) float64 { return float64(l.Breaks) })
	each(page.Counter("cepgen_source_losses_total", "Times that input was lost, or may have been."), func(_ laneStatus, l lane.Link) float64 { return float64(l.Losses) })
	each(page.Counter("cepgen_source_lost_messages_total", "Messages known to be lost."), func(_ laneStatus, l lane.Link) float64 { return float64(l.Lost) })
	each(page.Gauge("cepgen_source_queued", "Pieces of input that wait for the matcher."), func(l laneStatus, _ lane.Link) float64 { return float64(l.Queued()) })
	each(page.Gauge("cepgen_source_allowance_seconds", "How long a source may be quiet before time goes on without it."), func(l laneStatus, _ lane.Link) float64 { return l.allowance.Seconds() })
}
