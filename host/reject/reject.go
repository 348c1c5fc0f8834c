// Package reject accounts for the records that change nothing, and for the matches that cannot be delivered.
package reject

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

const mostShown = 20

// The reasons for which something is rejected, as --rejects and the metrics spell them.
const (
	Bad         = "bad"
	Late        = "late"
	Future      = "future"
	Undelivered = "undelivered"
)

// Rejection says why a record changed nothing.
type Rejection struct {
	Reason string
	Cause  error    // nil for a late event that Lateness explains
	Late   Lateness // so that nothing is spelled for the millions that are only counted
}

// Log counts what is rejected, and tells all who should know.
type Log struct {
	Console *console.Console
	Clock   *clock.Clock
	Live    bool
	File    io.Writer // of --rejects, or nil
	// Page, if set, is given each record for --report, until it reports false.
	Page   func(place, cause string) bool
	Counts state.Counts

	shown, hidden int64
	shownSince    time.Time // when shown was last 0
	lastLate      lateMark
	needs         [remedies]time.Duration // the most that each remedy must allow
}

// lateMark tells a late record from others.
type lateMark struct {
	lane         *lane.Lane
	line         int
	offset, time int64
	eventType    int32
	arrived      time.Time
}

// repeatsLate reports whether e is another event of the record that was last found late.
func (g *Log) repeatsLate(l *lane.Lane, p *lane.Chunk, e *decode.Entry) bool {
	last := g.lastLate
	g.lastLate = lateMark{l, e.Line, e.Offset, e.Time, e.Type, p.Arrived}
	if last.eventType >= e.Type { // one record's events come in the order of their types
		return false
	}
	last.eventType = e.Type
	return last == g.lastLate
}

// Record rejects an entry of a lane's chunk.
func (g *Log) Record(l *lane.Lane, p *lane.Chunk, e *decode.Entry, why Rejection) {
	tally := p.Tally()
	if tally != nil && e.Type != decode.Rejected {
		tally.Events--
	}
	if why.Reason == Late && g.repeatsLate(l, p, e) {
		return
	}
	explain := func() string { return why.Cause.Error() }
	if why.Cause == nil {
		remedy, need := g.remedyFor(l, e, why.Late)
		g.needs[remedy] = max(g.needs[remedy], need)
		explain = func() string { return g.explainLate(l, e, why.Late.Lag, remedy, need) }
	}
	if why.Reason == Late {
		g.Counts.Late++
	} else {
		g.Counts.Bad++
	}
	if tally != nil {
		tally.Reject(why.Reason == Late, explain)
	}
	if g.shows() {
		g.Console.Print("%s: %s", l.Locate(e.Line), explain())
	}
	if g.Page != nil && !g.Page(l.Locate(e.Line), explain()) {
		g.Page = nil
	}
	if g.File != nil {
		g.keep(kept{l.Name, int64(e.Line), why.Reason, explain(), string(p.Quote(e))})
	}
}

// Match sets aside a match that a sink will never take, if there is a file for it.
func (g *Log) Match(target string, m live.Match, cause error) bool {
	if g.File == nil {
		return false
	}
	if g.Counts.Undelivered++; g.shows() {
		g.Console.Print("%s: match %d, of %s, was refused: %v", target, m.Number, m.Query, cause)
	}
	g.keep(kept{target, m.Number, Undelivered, cause.Error(), strings.TrimSuffix(string(m.Text), "\n")})
	return true
}

// kept is a line of --rejects.
type kept struct {
	Input  string `json:"input"`
	Line   int64  `json:"line"`
	Reason string `json:"reason"`
	Cause  string `json:"cause"`
	Record string `json:"record"`
}

func (g *Log) keep(line kept) {
	encoder := json.NewEncoder(g.File)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(line) // the writer keeps its error for the next flush
}

// shows reports whether to name one more on the console. Live input gets a new allowance each minute.
func (g *Log) shows() bool {
	if g.Live && time.Since(g.shownSince) > time.Minute {
		g.TellHidden()
		g.shown, g.shownSince = 0, time.Now()
	}
	if g.shown++; g.shown > mostShown {
		g.hidden++
	}
	return g.shown <= mostShown
}

// TellHidden counts those that were not named.
func (g *Log) TellHidden() {
	if g.hidden > 0 {
		g.Console.Print("... and %s", console.Count(g.hidden, "more rejected record", "more rejected records"))
		g.hidden = 0
	}
}

// Handover is what a Log has yet to say when the rules change.
type Handover struct {
	Shown, Hidden int64
	ShownSince    time.Time
	Needs         [remedies]time.Duration
}

func (g *Log) Handover() Handover { return Handover{g.shown, g.hidden, g.shownSince, g.needs} }

func (g *Log) TakeOver(h Handover) {
	g.shown, g.hidden, g.shownSince, g.needs = h.Shown, h.Hidden, h.ShownSince, h.Needs
}
