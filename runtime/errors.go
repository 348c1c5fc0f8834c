package runtime

import (
	"errors"
	"fmt"
)

// The errors of a matcher's methods. They are constants, so that refusing an event allocates nothing.
var (
	ErrLate      = errors.New("cepgen: the event is late: it is further behind the newest time than Options.Lateness allows")
	ErrTimeRange = errors.New("cepgen: the time is unset or outside the years 1678 to 2261")
	ErrBusy      = errors.New("cepgen: the matcher was called from one of its own handlers")
	ErrFailed    = errors.New("cepgen: the matcher has failed: an earlier call ended in a panic")
	ErrHeldLimit = errors.New("cepgen: the limit on events held for lateness is reached: raise Options.MaxHeld (16,000,000 by default)")
)

// LimitError describes a limit on state that ended a run.
type LimitError struct {
	Queries string // whose run it was
	What    string // such as "runs of one key"
	Limit   int
	Option  string // the field of Options that raises it
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("%s: the limit of %d %s ended a run; Options.%s raises it", e.Queries, e.Limit, e.What, e.Option)
}
