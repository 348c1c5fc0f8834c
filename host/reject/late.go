package reject

import (
	"fmt"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/runtime/decode"
)

// Lateness is how an event came to be late.
type Lateness struct {
	Lag time.Duration // behind the newest time
	// After is the lane that brought the newest time, if that is known. ByClock says that quiet did.
	After   *lane.Lane
	ByClock bool
}

// remedy is what would have saved a late event.
type remedy int

const (
	allowDisorder remedy = iota
	waitLonger
	followFile
	limitJumps
	remedies
)

// remedyFor finds the cause of lateness, and the duration that its remedy must allow.
func (g *Log) remedyFor(l *lane.Lane, e *decode.Entry, late Lateness) (remedy, time.Duration) {
	if !g.Live {
		if late.Lag <= g.Clock.Lateness {
			return followFile, late.Lag
		}
		return allowDisorder, late.Lag
	}
	now := time.Now()
	lead := clock.Between(now.UnixNano(), clock.Later(e.Time, late.Lag))
	inOrder := late.After != l && clock.Later(e.Time, g.Clock.Lateness) >= l.Pace.Newest
	switch {
	case lead > clock.LeastAllowance && lead > late.Lag/2 && late.Lag > lead/2:
		return limitJumps, lead
	case inOrder && (late.ByClock || late.After != nil && !late.After.Listens()):
		need := max(l.Pace.Delay, g.Clock.Allowance(&l.Pace, now)+min(late.Lag, 24*time.Hour))
		return waitLonger, need.Truncate(time.Second) + time.Second
	case l.Listens():
		l.Pace.Overtaken(late.Lag, now)
	}
	return allowDisorder, late.Lag
}

func (g *Log) explainLate(l *lane.Lane, e *decode.Entry, lag time.Duration, r remedy, need time.Duration) string {
	text := fmt.Sprintf("late: its time %s is %s behind the newest; ", console.Time(e.Time), console.Duration(lag))
	switch {
	case r == waitLonger:
		return text + "time went on while it was on its way, so use --idle " + console.Duration(need)
	case r == followFile:
		return text + "the end of the input released the held events, so use --follow for a file that grows"
	case r == limitJumps:
		return text + fmt.Sprintf("that came from a clock which is %s ahead of this machine's, so mend it, or use a lower --max-jump", console.Duration(need.Round(time.Second)))
	case !g.Live:
		return text + "use --lateness " + console.Duration(need) + " or --sort"
	case l.Listens():
		return text + "use --lateness " + console.Duration(need) + ", or send the events in order of time, one request after another"
	}
	return text + "use --lateness " + console.Duration(need)
}

// Advise says, for each cause of late events, how to match them too.
func (g *Log) Advise() {
	for r, need := range g.needs {
		advice := "use --lateness " + console.Duration(need)
		switch r := remedy(r); {
		case need == 0:
			continue
		case r == waitLonger:
			advice = "use --idle " + console.Duration(need)
		case r == followFile:
			advice = "use --follow"
		case r == limitJumps:
			advice = "mend the clock that is ahead, or use a lower --max-jump"
		case !g.Live:
			advice = "use --sort, or --lateness " + console.Duration(need)
		}
		g.Console.Say("Late events were left out. To match them too, %s.", advice)
	}
}
