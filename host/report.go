package host

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime"
)

const (
	maxRejectsShown = 20
	maxLimitsShown  = 20
	maxSeenShown    = 5
)

// report is what an execution tells on standard error.
type report struct {
	w        io.Writer
	sources  []*source
	progress *progress
	page     *reportingMatcher // nil without --report
	isLive   bool

	counts   state.Counts
	losses   atomic.Int64  // times that a live source has lost input
	lag      time.Duration // how far behind the latest of the late events was
	cutShort bool          // an input could not be read to its end

	shown, hidden int64     // rejected records
	shownSince    time.Time // when shown was last 0

	mutex   sync.Mutex // shards meet limits at the same time
	limits  []runtime.LimitError
	evicted map[string]int64 // runs, by their queries
}

func newReport(w io.Writer, sources []*source, isLive bool) *report {
	return &report{w: w, sources: sources, progress: newProgress(w, sources), isLive: isLive, evicted: map[string]int64{}}
}

// say prints one line. If that fails, there is nowhere left to say so. Any goroutine may call it.
func (r *report) say(format string, args ...any) {
	if r.print(format, args...); r.page != nil {
		r.page.note(fmt.Sprintf(format, args...))
	}
}

// print is say for a line that the page of --report has no use for.
func (r *report) print(format string, args ...any) {
	_, _ = r.progress.replace(r.w, fmt.Appendf(nil, format+"\n", args...))
}

// account notes what a chunk holds besides its entries.
func (r *report) account(s *source, p *chunk) {
	r.progress.records += int64(len(p.batch.Entries)-p.batch.Unselected) + p.batch.PassedOver
	fits := len(p.batch.Entries) > p.batch.Unselected
	if !s.fitted && fits {
		if doubt := input.Doubt(time.Unix(0, p.batch.Entries[0].Time)); doubt != "" {
			r.say("%s: %s", s.name, doubt)
		}
	}
	s.fitted, s.byArrival = s.fitted || fits, s.byArrival || p.batch.ByArrival
	seenBefore := len(s.seen)
	for _, seen := range p.batch.Seen {
		if len(s.seen) < maxSeenShown && !slices.Contains(s.seen, seen) {
			s.seen = append(s.seen, seen)
		}
	}
	// The summary says so too, but that may be months away.
	if s.kind.isLive() && !s.fitted && seenBefore == 0 && len(s.seen) > 0 {
		r.say("%s: no record has fitted any declaration yet; the first are: %s", s.name, strings.Join(s.seen, "; "))
	}
	if p.err != nil && !s.kind.isLive() {
		r.cutShort = true
		r.say("%s: the rest cannot be read: %v", s.name, p.err)
	}
}

func (r *report) passOver(s *source, records int64) {
	s.passedOver += records
	r.counts.PassedOver += records
}

// countRejected reports whether to name the record. Live input gets a new allowance each minute.
func (r *report) countRejected(why rejection) bool {
	if why.kind == lateRecord {
		r.counts.Late++
		r.lag = max(r.lag, why.lag)
	} else {
		r.counts.Bad++
	}
	if r.isLive && time.Since(r.shownSince) > time.Minute {
		r.tellHidden()
		r.shown, r.shownSince = 0, time.Now()
	}
	if r.shown++; r.shown > maxRejectsShown {
		r.hidden++
	}
	return r.shown <= maxRejectsShown
}

func (r *report) tellHidden() {
	if r.hidden > 0 {
		r.print("... and %s", count(r.hidden, "more rejected record", "more rejected records"))
		r.hidden = 0
	}
}

// limit reports that a limit has ended a run, the first time that it does so for those queries.
func (r *report) limit(e *runtime.LimitError) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.evicted[e.Queries]++
	if len(r.limits) < maxLimitsShown && !slices.Contains(r.limits, *e) {
		r.limits = append(r.limits, *e)
		r.say("%s", DescribeLimit(e))
	}
}

// ending is how an execution came to its end.
type ending struct {
	drain     bool
	stop      error // why it ended early, if it did
	clean     bool  // a signal is an ordinary end for it
	resumable bool
	forwards  bool
}

// summarize closes the report, and returns the exit status.
func (r *report) summarize(stats runtime.Stats, counts state.Counts, end ending) int {
	r.tellHidden()
	r.describeInputs()
	figures := []string{
		count(stats.Events, "event", "events"),
		count(counts.Matches, "match", "matches"),
		fmt.Sprintf("%d bad, %d late, %d passed over, %d keyless", counts.Bad, counts.Late, counts.PassedOver, stats.Keyless),
		count(stats.Evicted, "run evicted", "runs evicted"),
		count(int64(stats.Waiting), "run waiting", "runs waiting") + " for a window",
	}
	if end.forwards {
		figures = []string{figures[0], fmt.Sprintf("%d bad, %d late, %d passed over", counts.Bad, counts.Late, counts.PassedOver)}
	} else if stats.Suppressed > 0 {
		figures = slices.Insert(figures, 2, fmt.Sprintf("%d suppressed", stats.Suppressed))
	}
	r.print("%s", strings.Join(figures, ", "))
	r.advise(stats, counts, end)
	if counts.Bad+counts.Late+counts.Losses+stats.Evicted > 0 || r.cutShort || end.stop != nil && !end.clean {
		return ExitPartial
	}
	return ExitOK
}

func (r *report) advise(stats runtime.Stats, counts state.Counts, end ending) {
	if r.lag > 0 && r.isLive {
		r.say("Late events were left out. To match them too, use --lateness %s.", formatDuration(r.lag))
	} else if r.lag > 0 {
		r.say("Late events were left out. To match them too, use --sort, or --lateness %s.", formatDuration(r.lag))
	}
	if counts.Losses > 0 {
		r.say("Live input was lost %s, so matches may be missing.", count(counts.Losses, "time", "times"))
	}
	switch {
	case end.stop != nil && end.resumable:
		r.say("Stopped (%v). The same command resumes from the checkpoint.", end.stop)
	case end.stop != nil && r.isLive:
		r.say("Stopped (%v).", end.stop)
	case end.stop != nil:
		r.say("Stopped before the end of the input (%v).", end.stop)
	case r.cutShort && end.drain:
		r.say("No window was closed for --drain, since some input is missing.")
	case stats.Waiting > 0 && !end.drain && !r.cutShort:
		r.say("The end of the input closes no window. If the input is complete, --drain closes them.")
	}
}

// describeInputs tells of guesses and of inputs that gave nothing.
func (r *report) describeInputs() {
	for _, s := range r.sources {
		if s.in != nil {
			for _, note := range s.in.Notes() {
				r.say("%s: %s", s.name, note)
			}
		}
		if s.in != nil && s.byArrival {
			r.say("%s: no time was found in it, so events were given the time of their arrival; see the time clause of in", s.name)
		}
		if !s.fitted && s.passedOver > 0 && s.readBefore == 0 {
			r.say("%s: no record fitted any declaration. Read as %s, it has %s; the first are: %s",
				s.name, cmp.Or(s.place.Format, "messages"), count(s.passedOver, "record", "records"), strings.Join(s.seen, "; "))
		}
	}
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// formatDuration spells d as --lateness takes it, without zeros at the end: 2h, not 2h0m0s.
func formatDuration(d time.Duration) string {
	text := d.String()
	if d >= time.Minute && d%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if d >= time.Hour && d%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
