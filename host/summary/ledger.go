// Package summary tells how a pipeline is doing: as progress, as metrics and health, and at its end.
package summary

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/sink"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime"
)

const mostLimitsShown = 20

// Ledger adds up what the stages have counted since the last summary, in this run and in those that it resumes.
type Ledger struct {
	Console *console.Console
	Lanes   *lane.Set
	Driver  *match.Driver
	Output  *sink.Output
	// Earlier are the counts of those runs, and Told the matcher's own at the last summary.
	Earlier state.Counts
	Told    state.Summarized
	Sigma   Sigma

	mutex   sync.Mutex // shards meet limits at the same time
	limits  []runtime.LimitError
	evicted map[string]int64 // runs, by their queries
}

// Figures are the counts at one moment.
type Figures struct {
	Stats  runtime.Stats
	Counts state.Counts
	// Matching says that the events are matched in this process.
	Matching bool
}

// Figures returns the counts so far.
func (g *Ledger) Figures() (f Figures) {
	f.Stats, f.Matching = g.Driver.Stats()
	f.Stats.Events -= g.Told.Events
	f.Stats.Keyless -= g.Told.Keyless
	f.Stats.Suppressed -= g.Told.Suppressed
	f.Stats.Evicted -= g.Told.Evicted
	rejected, earlier := g.Driver.Rejects.Counts, g.Earlier
	f.Counts = state.Counts{
		Matches: earlier.Matches + g.Output.Matches, PassedOver: earlier.PassedOver + g.Lanes.PassedOver, Losses: earlier.Losses + g.Lanes.Losses(),
		Bad: earlier.Bad + rejected.Bad, Late: earlier.Late + rejected.Late, Undelivered: earlier.Undelivered + rejected.Undelivered,
	}
	return f
}

// Limit reports that a limit has ended a run, the first time that it does so for those queries.
func (g *Ledger) Limit(e *runtime.LimitError) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.evicted == nil {
		g.evicted = map[string]int64{}
	}
	g.evicted[e.Queries]++
	if len(g.limits) < mostLimitsShown && !slices.Contains(g.limits, *e) {
		g.limits = append(g.limits, *e)
		g.Console.Say("%s", DescribeLimit(e))
	}
}

// limitFlags gives the flag for each limit in runtime.Options.
var limitFlags = map[string]string{"MaxRunsPerKey": "--max-runs-per-key", "MaxRuns": "--max-runs", "MaxHeld": "--max-held"}

// DescribeLimit says that a limit has ended a run.
func DescribeLimit(e *runtime.LimitError) string {
	return fmt.Sprintf("%s: the limit of %d %s ended a run, so matches may be missing; %s raises it", e.Queries, e.Limit, e.What, limitFlags[e.Option])
}

// Progress is a line on how far the run has come.
func (g *Ledger) Progress() string {
	line := console.Count(g.Lanes.Records, "record", "records") + ", " + console.Count(g.Output.Matches, "match", "matches")
	if percent, known := g.Lanes.Progress(); known {
		return fmt.Sprintf("%d%% read, %s", percent, line)
	}
	return line
}
