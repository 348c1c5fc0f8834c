package summary

import (
	"maps"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

// Handover is the figures that a checkpoint lacks, and that go on when the rules change. Queries go by their names.
type Handover struct {
	Matches   map[string]int64
	LastMatch map[string]time.Time
	Evicted   map[string]int64
	Limits    []runtime.LimitError // that have been told of
	Seen      map[string]bool      // log sources
}

// Handover returns those figures. The status may be nil.
func (g *Ledger) Handover(queries []string, s *Status) Handover {
	g.mutex.Lock()
	h := Handover{Matches: map[string]int64{}, LastMatch: map[string]time.Time{}, Evicted: maps.Clone(g.evicted), Limits: g.limits, Seen: map[string]bool{}}
	g.mutex.Unlock()
	for i, name := range queries {
		if n := g.Output.ByQuery[i]; n > 0 && s != nil { // only this goroutine writes to the status
			h.Matches[name], h.LastMatch[name] = n, s.lastMatch[i]
			if n > s.matches[i] {
				h.LastMatch[name] = time.Now()
			}
		}
	}
	for _, source := range g.Sigma.Sources {
		h.Seen[source.Name] = g.Driver.Seen[source.Type]
	}
	return h
}

// TakeOver goes on from them, before anything has been matched or published.
func (g *Ledger) TakeOver(h Handover, queries []string, s *Status) {
	g.evicted, g.limits = h.Evicted, h.Limits
	for i, name := range queries {
		if g.Output.ByQuery[i] = h.Matches[name]; s != nil {
			s.matches[i], s.lastMatch[i] = h.Matches[name], h.LastMatch[name]
		}
	}
	for _, source := range g.Sigma.Sources {
		g.Driver.Seen[source.Type] = h.Seen[source.Name]
	}
}
