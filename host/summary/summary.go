package summary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/host/console"
)

// Ending is how a run came to its end.
type Ending struct {
	Drain     bool
	Stop      error // why it ended early, if it did
	Clean     bool  // a signal is an ordinary end for it
	Resumable bool
	Unsent    int // matches that wait in the checkpoint
}

// Summarize prints the summary, and reports whether all went well.
func (g *Ledger) Summarize(f Figures, end Ending) (whole bool) {
	g.Driver.Rejects.TellHidden()
	g.Lanes.Describe()
	stats, counts := f.Stats, f.Counts
	rejected := fmt.Sprintf("%d bad, %d late, %d passed over", counts.Bad, counts.Late, counts.PassedOver)
	parts := []string{console.Count(stats.Events, "event", "events"), rejected}
	if f.Matching {
		parts = []string{
			parts[0], console.Count(counts.Matches, "match", "matches"), rejected, fmt.Sprintf("%d keyless", stats.Keyless),
			console.Count(stats.Evicted, "run evicted", "runs evicted"),
			console.Count(int64(stats.Waiting), "run waiting", "runs waiting") + " for a window",
		}
	}
	if stats.Suppressed > 0 {
		parts = slices.Insert(parts, 2, fmt.Sprintf("%d suppressed", stats.Suppressed))
	}
	g.Console.Print("%s", strings.Join(parts, ", "))
	g.describeSigma(f)
	g.advise(f, end)
	return g.Sigma.Refused == 0 && counts.Bad+counts.Late+counts.Losses+counts.Undelivered+stats.Evicted == 0 && !g.Lanes.CutShort && (end.Stop == nil || end.Clean)
}

func (g *Ledger) advise(f Figures, end Ending) {
	say, cutShort := g.Console.Say, g.Lanes.CutShort
	g.Driver.Rejects.Advise()
	if n := f.Counts.Losses; n > 0 && g.Lanes.Live {
		say("Live input was lost %s, so matches may be missing.", console.Count(n, "time", "times"))
	}
	if n := f.Counts.Undelivered; n > 0 {
		say("The output refused %s; see the file of --rejects.", console.Count(n, "match", "matches"))
	}
	if end.Unsent > 0 {
		say("The checkpoint holds %s that the output has not taken yet.", console.Count(int64(end.Unsent), "match", "matches"))
	}
	switch {
	case end.Stop != nil && end.Resumable:
		say("Stopped (%v). The same command resumes from the checkpoint.", end.Stop)
	case end.Stop != nil && g.Lanes.Live:
		say("Stopped (%v).", end.Stop)
	case end.Stop != nil:
		say("Stopped before the end of the input (%v).", end.Stop)
	case cutShort && end.Drain:
		say("No window was closed for --drain, since some input is missing.")
	case f.Stats.Waiting > 0 && !end.Drain && !cutShort:
		say("The end of the input closes no window. If the input is complete, --drain closes them.")
	}
}
