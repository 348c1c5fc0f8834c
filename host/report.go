package host

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

const (
	maxRejectsShown = 20
	maxLimitsShown  = 20
	maxSeenShown    = 5
)

// report is what a run tells on standard error.
type report struct {
	w        io.Writer
	sources  []*source
	progress *progress

	bad, late int64
	lag       time.Duration // how far behind the latest of the late events was
	cutShort  bool          // an input could not be read to its end

	mutex  sync.Mutex // shards meet limits at the same time
	limits []runtime.LimitError
}

func newReport(w io.Writer, sources []*source) *report {
	return &report{w: w, sources: sources, progress: newProgress(w, sources)}
}

// say prints one line. If that fails, there is nowhere left to say so.
func (r *report) say(format string, args ...any) {
	r.progress.clear()
	fmt.Fprintf(r.w, format+"\n", args...)
}

// account notes what a piece holds besides its entries.
func (r *report) account(s *source, p *piece) {
	r.progress.records += int64(len(p.batch.Entries)) + p.batch.PassedOver
	if !s.fitted && len(p.batch.Entries) > 0 {
		if doubt := input.Doubt(time.Unix(0, p.batch.Entries[0].Time)); doubt != "" {
			r.say("%s: %s", s.in.Name, doubt)
		}
	}
	s.fitted = s.fitted || len(p.batch.Entries) > 0
	s.passedOver += p.batch.PassedOver
	for _, seen := range p.batch.Seen {
		if len(s.seen) < maxSeenShown && !slices.Contains(s.seen, seen) {
			s.seen = append(s.seen, seen)
		}
	}
	if p.err != nil {
		r.cutShort = true
		r.say("%s: the rest cannot be read: %v", s.in.Name, p.err)
	}
}

func (r *report) badRecord(s *source, line int, cause error) {
	if r.bad++; r.bad+r.late <= maxRejectsShown {
		r.say("%s:%d: %v", s.in.Name, line, cause)
	}
}

// refused reports an event that the matcher did not take.
func (r *report) refused(s *source, e *decode.Entry, err error, newest int64, maxHeld int) {
	switch {
	case errors.Is(err, runtime.ErrLate):
		r.lateEvent(s, e, newest)
	case r.bad+r.late >= maxRejectsShown:
		r.bad++
	case errors.Is(err, runtime.ErrHeldLimit):
		r.badRecord(s, e.Line, fmt.Errorf("past the limit of %d events held for lateness; --max-held raises it", maxHeld))
	default:
		r.badRecord(s, e.Line, errors.New(strings.TrimPrefix(err.Error(), "cepgen: ")))
	}
}

func (r *report) lateEvent(s *source, e *decode.Entry, newest int64) {
	lag := time.Duration(newest - e.Time)
	if lag < 0 { // more than 292 years
		lag = math.MaxInt64
	}
	r.lag = max(r.lag, lag)
	if r.late++; r.bad+r.late <= maxRejectsShown {
		r.say("%s:%d: late: its time %s is %s behind the newest; use --lateness %[4]s or --sort",
			s.in.Name, e.Line, time.Unix(0, e.Time).UTC().Format(time.RFC3339Nano), formatDuration(lag))
	}
}

// limit reports that a limit has ended a run, the first time that it does so for those queries.
func (r *report) limit(e *runtime.LimitError) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.limits) < maxLimitsShown && !slices.Contains(r.limits, *e) {
		r.limits = append(r.limits, *e)
		r.say("%s: the limit of %d %s ended a run, so matches may be missing; %s raises it", e.Queries, e.Limit, e.What, limitFlags[e.Option])
	}
}

// summarize closes the report, and returns the exit status. stop is why the run ended early, if it did.
func (r *report) summarize(stats runtime.Stats, matches int64, drain bool, stop error) int {
	if hidden := r.bad + r.late - maxRejectsShown; hidden > 0 {
		r.say("... and %s", count(hidden, "more rejected record", "more rejected records"))
	}
	passedOver := r.describeInputs()
	figures := []string{
		count(stats.Events, "event", "events"),
		count(matches, "match", "matches"),
		fmt.Sprintf("%d bad, %d late, %d passed over, %d keyless", r.bad, r.late, passedOver, stats.Keyless),
		count(stats.Evicted, "run evicted", "runs evicted"),
		count(int64(stats.Waiting), "run waiting", "runs waiting") + " for a window",
	}
	if stats.Suppressed > 0 {
		figures = slices.Insert(figures, 2, fmt.Sprintf("%d suppressed", stats.Suppressed))
	}
	r.say("%s", strings.Join(figures, ", "))
	if r.late > 0 {
		r.say("Late events were left out. To match them too, use --sort, or --lateness %s.", formatDuration(r.lag))
	}
	switch {
	case stop != nil:
		r.say("Stopped before the end of the input (%v).", stop)
	case r.cutShort && drain:
		r.say("No window was closed for --drain, since some input is missing.")
	case stats.Waiting > 0 && !drain && !r.cutShort:
		r.say("The end of the input closes no window. If the input is complete, --drain closes them.")
	}
	if r.bad+r.late+stats.Evicted > 0 || r.cutShort || stop != nil {
		return ExitPartial
	}
	return ExitOK
}

// describeInputs tells of guesses and of inputs that gave nothing, and counts the records passed over.
func (r *report) describeInputs() (passedOver int64) {
	for _, s := range r.sources {
		for _, note := range s.in.Notes() {
			r.say("%s: %s", s.in.Name, note)
		}
		if !s.fitted && s.passedOver > 0 {
			r.say("%s: no record fitted any declaration. Read as %s, it has %s; the first are: %s",
				s.in.Name, s.in.Config.Format, count(s.passedOver, "record", "records"), strings.Join(s.seen, "; "))
		}
		passedOver += s.passedOver
	}
	return passedOver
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
