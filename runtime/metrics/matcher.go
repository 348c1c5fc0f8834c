package metrics

import "github.com/cepgen/cepgen/runtime"

// The families that a program from cepgen and a service of the user's both have.

// Matcher writes the figures of a matcher, but for those of its queries and of refused events.
func (p *Page) Matcher(stats runtime.Stats) {
	p.Counter("cepgen_keyless_total", "Events that some query did not see, for a null key.").Add(float64(stats.Keyless))
	p.Counter("cepgen_suppressed_total", "Matches that SUPPRESS kept back.").Add(float64(stats.Suppressed))
	p.Gauge("cepgen_runs", "Open runs.").Add(float64(stats.Runs))
	p.Gauge("cepgen_waiting_runs", "Runs that the closing of a window could complete.").Add(float64(stats.Waiting))
	p.Gauge("cepgen_keys", "Keys that have state.").Add(float64(stats.Keys))
	p.Gauge("cepgen_held_events", "Events held for lateness or in closures.").Add(float64(stats.Held))
}

// Events writes their count.
func (p *Page) Events(count int64) {
	p.Counter("cepgen_events_total", "Events that the matcher took.").Add(float64(count))
}

// EventTime writes the newest time, given in nanoseconds.
func (p *Page) EventTime(newest int64) {
	p.Gauge("cepgen_event_time_seconds", "The newest time that the matcher has seen.").Add(float64(newest) / 1e9)
}

// Rejected starts a family with the label "reason".
func (p *Page) Rejected() Family {
	return p.Counter("cepgen_rejected_total", "Records that changed nothing, and matches that the output refused.")
}

// Matches starts a family with the label "query".
func (p *Page) Matches() Family { return p.Counter("cepgen_matches_total", "Matches of each query.") }

// Evicted starts a family with the label "query".
func (p *Page) Evicted() Family {
	return p.Counter("cepgen_evicted_runs_total", "Runs that a limit ended. Shared runs count for the first of their queries.")
}
