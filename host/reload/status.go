package reload

import (
	"strings"
	"time"

	"github.com/cepgen/cepgen/runtime/metrics"
)

// longestCause bounds the label that tells why a reload failed.
const longestCause = 300

// record is what has become of the reloads.
type record struct {
	done, failed int
	latest       time.Time     // that succeeded
	pause        time.Duration // of the latest change of programs
	cause        string        // why the latest failed, if it did
}

func (p *Process) note(change func(*record)) record {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change(&p.record)
	return p.record
}

func (p *Process) metrics(page *metrics.Page) {
	p.gate.RLock()
	defer p.gate.RUnlock()
	if g := p.inForce(); g != nil {
		g.Metrics(page)
	}
	r := p.note(func(*record) {})
	page.Counter("cepgen_reloads_total", "Reloads of rules, sets and tables that took effect.").Add(float64(r.done))
	page.Counter("cepgen_reload_failures_total", "Reloads that failed, and left the old rules running.").Add(float64(r.failed))
	failing := page.Gauge("cepgen_reload_error", "1 while the latest reload has failed.")
	if r.cause == "" {
		failing.Add(0)
	} else {
		failing.Add(1, "cause", strings.ToValidUTF8(r.cause[:min(len(r.cause), longestCause)], ""))
	}
	page.Gauge("cepgen_reload_time_seconds", "When a reload last took effect, or 0.").Add(metrics.Seconds(r.latest))
	page.Gauge("cepgen_reload_pause_seconds", "How long matching paused for the latest change of rules.").Add(r.pause.Seconds())
}

func (p *Process) problems() []string {
	p.gate.RLock()
	defer p.gate.RUnlock()
	if g := p.inForce(); g != nil {
		return g.Problems()
	}
	return []string{"starting"}
}
