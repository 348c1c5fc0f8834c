package runtime

import "time"

// Default limits on a matcher's state.
const (
	DefaultMaxRunsPerKey = 100_000
	DefaultMaxRuns       = 4_000_000
	DefaultMaxHeld       = 16_000_000
)

// Options configures a matcher. The zero value works.
type Options struct {
	// Lateness is how far behind the newest time an event may arrive and still be put in its place.
	Lateness time.Duration
	// Reserve is the number of runs, keys and held events to make room for at the start, so that
	// not even the first events allocate.
	Reserve int
	// Location is the time zone of hour, weekday and WITHIN EACH. Nil means UTC.
	Location *time.Location

	// MaxRunsPerKey limits the runs that one key has in one automaton, and the threads of one run.
	MaxRunsPerKey int
	// MaxRuns limits the runs of the whole matcher.
	MaxRuns int
	// MaxHeld limits the events that are held in closures, and those held for lateness.
	MaxHeld int
	// OnLimit, if set, is told each time that a limit ends a run. The value is valid during the call.
	OnLimit func(*LimitError)

	// CarryOver lets Restore give an edited query the runs that it had, if its steps and key are the
	// same and those runs hold all that it now reads. An edited query with no open runs is never refused.
	CarryOver bool
	// StartEmpty names the queries that Restore may start with no runs if they have changed since
	// the snapshot, and their runs are not carried over. "*" stands for all.
	StartEmpty []string
	// OnDropped, if set, is told of each query whose state Restore left out: it has changed, or is gone.
	OnDropped func(query string)
}

// Stats counts what a matcher has done, and what it holds now.
type Stats struct {
	Events     int64 // accepted by Push
	Late       int64 // refused by Push as late
	Keyless    int64 // not seen by some query, for a null key
	Matches    int64
	Suppressed int64 // matches that SUPPRESS kept back
	Evicted    int64 // runs that a limit ended

	Runs    int // open now
	Waiting int // of Runs, those that Drain could complete
	Keys    int
	Held    int // events held for lateness or in closures
}

// Optional is a value that may be null.
type Optional[T any] struct {
	Value T
	Valid bool
}

// Set stores v, and makes o not null.
func (o *Optional[T]) Set(v T) { o.Value, o.Valid = v, true }
