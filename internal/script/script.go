// Package script describes a session with a matcher, and what came of it, in a form that both the
// plain evaluator and generated code can play.
package script

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Script is the options of a new matcher, and the calls made on it.
type Script struct {
	Lateness time.Duration
	Zone     time.Duration // east of UTC
	Reserve  int
	// The limits on state, which only generated code has. Zero means the default.
	MaxRunsPerKey, MaxRuns, MaxHeld int

	Calls []Call
	// Settle lets decades pass after the last call, which must leave the matcher with no state.
	Settle bool
}

// Call is one call of a matcher's method.
type Call struct {
	Method string // one of the constants below
	Time   int64  // of AdvanceTo, in nanoseconds since 1970
	Event  string // of Push
	// Fields holds the text of each field that is not null. A time is a number in the field's unit,
	// or else in nanoseconds.
	Fields map[string]string
	// JSON, if set, is the same event as a record. Generated code is then given that, through PushJSON.
	JSON string
}

// ItemEnd follows each item in the text of a list.
const ItemEnd = "|"

// Items splits the text of a list.
func Items(text string) []string {
	items := strings.Split(text, ItemEnd)
	return items[:len(items)-1]
}

// The methods that a Call may name.
const (
	Push      = "Push"
	AdvanceTo = "AdvanceTo"
	Flush     = "Flush"
	Drain     = "Drain"
	Restart   = "Restart" // take a snapshot, and go on with a new matcher that has restored it
)

// Settled is the time to which Settle advances, in the year 2096.
const Settled = 4e18

// Location is the matcher's time zone.
func (s Script) Location() *time.Location { return time.FixedZone("", int(s.Zone.Seconds())) }

func (s Script) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "lateness %v, zone %v, reserve %d, limits %d %d %d\n", s.Lateness, s.Zone, s.Reserve, s.MaxRunsPerKey, s.MaxRuns, s.MaxHeld)
	for i, c := range s.Calls {
		fmt.Fprintf(&b, "%d: %v\n", i, c)
	}
	return b.String()
}

func (c Call) String() string {
	text := c.Method + c.Event
	if c.JSON != "" {
		text += " (as JSON)"
	}
	if c.Method == AdvanceTo {
		text += " " + Time(c.Time)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		value := c.Fields[name]
		if _, err := strconv.ParseFloat(value, 64); err != nil {
			value = strconv.Quote(value)
		}
		text += " " + name + "=" + value
	}
	return text
}

// Line is one thing that happened: a match, an error, or the closing counts.
type Line struct {
	Call  int    // during which it happened
	Query string // of a match: its field in Handlers
	Text  string
}

func (l Line) String() string { return fmt.Sprintf("%d: %s %s", l.Call, l.Query, l.Text) }

// The spellings of a Line's text, which both players share.
const (
	Null = "null"
	Late = "late"
	// Limited stands for all the matches of a matcher that reached a limit on state.
	Limited = "a limit was reached"
)

// Dropped spells that a restart lost some of a query's state.
func Dropped(query string) string { return query + " lost its state" }

// Time spells nanoseconds since 1970.
func Time(ns int64) string { return "@" + time.Duration(ns).String() }

// Float keeps few enough digits that the order of a sum's terms does not show.
func Float(f float64) string {
	if f == 0 {
		return "0"
	}
	return strconv.FormatFloat(f, 'g', 10, 64)
}

// Record spells the members of a match or an event.
func Record(members []string) string { return "{" + strings.Join(members, " ") + "}" }

// List spells the items of a list.
func List(items []string) string { return "[" + strings.Join(items, " ") + "]" }

// Counts spells the statistics that do not depend on how runs are stored.
func Counts(events, late, matches, suppressed int64) string {
	return fmt.Sprintf("events=%d late=%d matches=%d suppressed=%d", events, late, matches, suppressed)
}
