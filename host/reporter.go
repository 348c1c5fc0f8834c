package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

// Reporter makes the page of --report. It is a second matcher, which keeps each match's events.
type Reporter interface {
	Matcher
	// Rejected takes a bad or late record, and reports whether it wants more.
	Rejected(Reject) bool
	Write(io.Writer, *Outcome) error
}

// Reject is a bad or late record.
type Reject struct{ Place, Cause string }

// Outcome is how an execution ended.
type Outcome struct {
	state.Counts
	Stats    runtime.Stats
	Inputs   []string
	Notes    []string // what standard error said, but for the rejected records and the figures
	Partial  bool     // some input was not read
	Diverged bool     // limits hit the Reporter otherwise than the program's matcher
}

// maxPageNotes bounds the notes of an execution that never ends.
const maxPageNotes = 100

// WantsReport says whether the flags ask for a program that has a Reporter.
func (o *Options) WantsReport() bool { return o.report != "" }

// reportingMatcher is a matcher that passes on to a Reporter whatever it has taken.
type reportingMatcher struct {
	Matcher
	reporter Reporter
	file     *outputFile
	refused  bool // the reporter refused what the matcher took
	sated    bool // it wants no more rejected records

	mutex sync.Mutex
	notes []string
}

// addReporter sets a Reporter beside the execution's matcher, if --report asks for one.
func (r *execution) addReporter(p *Program, options runtime.Options) error {
	switch o := r.options; {
	case !o.WantsReport():
		return nil
	case o.keepsState():
		return errors.New("--report does not go with --state: a checkpoint lacks the events that the report shows")
	case o.report == stdinPath:
		return errors.New("--report takes a file, since standard output is for the matches")
	case samePath(o.report, o.out) || samePath(o.report, o.rejects):
		return fmt.Errorf("--report would overwrite the output %s", o.report)
	case p.NewReporter == nil:
		return errors.New("--report does not go with this kind of program")
	}
	options.OnLimit = nil
	w := &reportingMatcher{Matcher: r.matcher, reporter: p.NewReporter(options)}
	r.matcher, r.report.page = w, w
	return SetParams(w.reporter, r.options.params)
}

func (w *reportingMatcher) both(do func(Matcher) error) error {
	err := do(w.Matcher)
	if err == nil && do(w.reporter) != nil {
		w.refused = true
	}
	return err
}

func (w *reportingMatcher) Push(b *decode.Batch, e *decode.Entry) error {
	return w.both(func(m Matcher) error { return m.Push(b, e) })
}

func (w *reportingMatcher) AdvanceTo(t time.Time) error {
	return w.both(func(m Matcher) error { return m.AdvanceTo(t) })
}

func (w *reportingMatcher) Flush() error { return w.both(Matcher.Flush) }
func (w *reportingMatcher) Drain() error { return w.both(Matcher.Drain) }

// NextDue keeps the live clock as it is without a report.
func (w *reportingMatcher) NextDue(limit int64) (int64, bool) {
	if scheduler, ok := w.Matcher.(Scheduler); ok {
		return scheduler.NextDue(limit)
	}
	return limit, true
}

// note keeps a line of standard error. Any goroutine may call it.
func (w *reportingMatcher) note(text string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.notes) < maxPageNotes {
		w.notes = append(w.notes, text)
	} else {
		w.notes[maxPageNotes-1] = "There is more on standard error."
	}
}

// openReport opens the page's file, so that a wrong name shows before any input is read.
func (r *execution) openReport() (err error) {
	if w := r.report.page; w != nil {
		w.file, err = r.openFile("--report", r.options.report, nil)
	}
	return err
}

func (r *execution) reportRejected(s *source, e *decode.Entry, why rejection) {
	if w := r.report.page; w != nil && !w.sated {
		w.sated = !w.reporter.Rejected(Reject{fmt.Sprintf("%s:%d", s.name, e.Line), r.explain(e, why)})
	}
}

// writeReport writes the page, after the summary.
func (r *execution) writeReport(stats runtime.Stats, counts state.Counts, end ending) error {
	w := r.report.page
	if w == nil {
		return nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	o := &Outcome{
		Counts: counts, Stats: stats, Notes: w.notes,
		Partial:  r.report.cutShort || counts.Losses > 0 || r.inputErr != nil || end.stop != nil && !end.clean,
		Diverged: w.refused || w.reporter.Stats().Evicted != stats.Evicted,
	}
	for _, s := range r.sources {
		o.Inputs = append(o.Inputs, s.name)
	}
	if err := cmp.Or(w.file.rewind(), w.reporter.Write(w.file, o), w.file.Close()); err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	return nil
}
