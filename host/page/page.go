// Package page gathers what a run found, within fixed bounds, and writes it as one HTML page.
// The matcher that codegen/report generates fills it in.
package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/match"
)

// What a page keeps. It counts the rest, and says that it was left out.
const (
	mostDetailed  = 200     // queries with more than a count: the gravest, and then the first to match
	mostMatches   = 2000    // shared evenly among those queries
	mostBytes     = 4 << 20 // of the kept matches' text, shared likewise
	mostKeys      = 100_000 // counted at once, shared likewise
	mostRejects   = 200
	mostValueSize = 200 // bytes of one value
	mostCauseSize = 1000
)

// Query describes a query whose matches are printed.
type Query struct {
	Name, Text string
	Key        string // BY, or empty
	Handler    int    // its field in Handlers
	Layout     int    // in Program.Layouts

	Title, Level, Author string // from META
}

// levels are Sigma's, from the mildest up.
var levels = []string{"informational", "low", "medium", "high", "critical"}

// Gravity orders queries by level. It is 0 for one with no known level.
func (q Query) Gravity() int { return 1 + slices.Index(levels, strings.ToLower(q.Level)) }

// Label is what the page calls the query.
func (q Query) Label() string { return cmp.Or(q.Title, q.Name) }

// Page is a report in the making.
type Page struct {
	files    []string
	queries  []*tally
	detailed []*tally
	timeline timeline
	events   *series
	keys     *ranking // of all queries
	matches  int64
	rejects  []match.Reject
}

// tally is what is known of one query's matches.
type tally struct {
	Query
	count       int64
	first, last time.Time // of the matches' ends
	details
}

// details are zero unless a query is among the detailed.
type details struct {
	series *series
	keys   *ranking
	kept   []*Match
	size   int // of kept, in bytes
}

// New returns an empty page for the queries of these files.
func New(files []string, queries []Query) *Page {
	p := &Page{files: files, keys: newRanking(mostKeys)}
	p.events = p.timeline.newSeries()
	for _, q := range queries {
		p.queries = append(p.queries, &tally{Query: q})
	}
	return p
}

// share is one query's part of a budget.
func (p *Page) share(budget int) int { return budget / min(len(p.queries), mostDetailed) }

// Accepted counts an event of the input.
func (p *Page) Accepted(time int64) { p.timeline.add(p.events, time) }

// Rejected keeps a bad or late record, and reports whether there is room for another.
func (p *Page) Rejected(r match.Reject) bool {
	if len(p.rejects) < mostRejects {
		p.rejects = append(p.rejects, match.Reject{Place: r.Place, Cause: clip(r.Cause, mostCauseSize)})
	}
	return len(p.rejects) < mostRejects
}

// Add counts a match of a query. If there is room to show it, it returns a Match to fill in.
func (p *Page) Add(query int, start, end time.Time, key string) *Match {
	q := p.queries[query]
	p.matches++
	q.count++
	if q.Key != "" {
		p.keys.add(rankedKey{q.Key, key})
	}
	if q.count == 1 {
		q.first, q.last = end, end
		p.detail(q)
	}
	if end.Before(q.first) { // unordered queries report in any order
		q.first = end
	}
	if end.After(q.last) {
		q.last = end
	}
	if q.series == nil {
		return nil
	}
	p.timeline.add(q.series, end.UnixNano())
	if q.Key != "" {
		q.keys.add(rankedKey{q.Key, key})
	}
	if len(q.kept) == p.share(mostMatches) || q.size >= p.share(mostBytes) {
		return nil
	}
	q.kept = append(q.kept, &Match{Start: start, End: end, Key: key, spent: &q.size})
	return q.kept[len(q.kept)-1]
}

// detail gives a query a place among the detailed, if one is free or a milder query has one.
func (p *Page) detail(q *tally) {
	if len(p.detailed) == mostDetailed {
		mildest := p.detailed[mostDetailed-1]
		if mildest.Gravity() >= q.Gravity() {
			return
		}
		mildest.details, p.detailed = details{}, p.detailed[:mostDetailed-1]
	}
	q.series, q.keys = p.timeline.newSeries(), newRanking(p.share(mostKeys))
	p.detailed = append(p.detailed, q)
	slices.SortStableFunc(p.detailed, gravestFirst)
}

func gravestFirst(a, b *tally) int { return b.Gravity() - a.Gravity() }

// Match is a match that the page shows.
type Match struct {
	Start, End time.Time
	Key        string
	Columns    []Field
	Events     []Event
	Omissions  []Omission

	spent *int // the bytes that its query has used
}

// Event is one event of a match.
type Event struct {
	Variable, Type string
	Time           time.Time
	Fields         []Field
}

// Omission says how many of a variable's earlier events are not shown.
type Omission struct {
	Variable string
	Count    int64
}

// Field is a named value, as text.
type Field struct {
	Name, Text string
	Null       bool
}

// markupSize is about what the page spends on the tags around a field.
const markupSize = 40

func (m *Match) spend(fields []Field) {
	for _, f := range fields {
		*m.spent += len(f.Name) + len(f.Text) + markupSize
	}
}

// Return gives the match its columns.
func (m *Match) Return(columns ...Field) {
	m.Columns = columns
	m.spend(columns)
}

// Bind adds a variable's latest events to a match. It has taken count in all.
func (m *Match) Bind(variable string, count int64, events []Event) {
	for _, e := range events {
		e.Variable = variable
		m.Events = append(m.Events, e)
		m.spend(e.Fields)
		*m.spent += 4 * markupSize
	}
	if left := count - int64(len(events)); left > 0 {
		m.Omissions = append(m.Omissions, Omission{variable, left})
	}
}
