package match

import (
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

// Outcome is how a run ended.
type Outcome struct {
	state.Counts
	Stats    runtime.Stats
	Inputs   []string
	Notes    []string // what standard error said, but for the rejected records and the figures
	Partial  bool     // some input was not read
	Diverged bool     // limits hit the Reporter otherwise than the program's matcher
}

// maxPageNotes bounds the notes of a run that never ends.
const maxPageNotes = 100

// Reporting is a matcher that passes on to a Reporter whatever it has taken.
type Reporting struct {
	Matcher
	Reporter Reporter
	refused  bool // the reporter refused what the matcher took

	mutex sync.Mutex
	notes []string
}

func (w *Reporting) both(do func(Matcher) error) error {
	err := do(w.Matcher)
	if err == nil && do(w.Reporter) != nil {
		w.refused = true
	}
	return err
}

func (w *Reporting) Push(b *decode.Batch, e *decode.Entry) error {
	return w.both(func(m Matcher) error { return m.Push(b, e) })
}

func (w *Reporting) AdvanceTo(t time.Time) error {
	return w.both(func(m Matcher) error { return m.AdvanceTo(t) })
}

func (w *Reporting) Flush() error { return w.both(Matcher.Flush) }
func (w *Reporting) Drain() error { return w.both(Matcher.Drain) }

// NextDue keeps the live clock as it is without a report.
func (w *Reporting) NextDue(limit int64) (int64, bool) {
	if scheduler, ok := w.Matcher.(Scheduler); ok {
		return scheduler.NextDue(limit)
	}
	return limit, true
}

// Note keeps a line of standard error. Any goroutine may call it.
func (w *Reporting) Note(text string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.notes) < maxPageNotes {
		w.notes = append(w.notes, text)
	} else {
		w.notes[maxPageNotes-1] = "There is more on standard error."
	}
}

// Write writes the page.
func (w *Reporting) Write(page io.Writer, o *Outcome) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	o.Notes, o.Diverged = w.notes, w.refused || w.Reporter.Stats().Evicted != o.Stats.Evicted
	return w.Reporter.Write(page, o)
}
