package page

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/runtime"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

const (
	busiestOfAll = 15
	busiestOfOne = 5
	mostOpen     = 10 // with no more matches than this, their events show without a click
	mostLanes    = 8  // of queries, that show without a click
)

var functions = template.FuncMap{
	"number":  number,
	"span":    span,
	"time":    func(t time.Time) string { return strings.TrimSuffix(t.UTC().Format(time.DateTime+".000"), ".000") },
	"count":   count,
	"percent": func(part, whole int64) int64 { return 100 * part / whole },
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// view is what the template reads.
type view struct {
	Style      template.CSS
	Script     template.JS
	ScriptHash string

	Title, Inputs string
	Alerts, Notes []string
	Figures       []figure
	Timeline      *timelineView
	Keys          keysView
	Rejected      int64
	Rejects       []match.Reject

	Fired   []queryView // empty where the timeline names them all, and none has a level
	Queries []queryView // those with details
	Open    bool
	Silent  []string
}

type figure struct {
	Name    string
	Count   int64
	Section string
	Wrong   bool // unless it is zero
}

type timelineView struct {
	First, Last, Start time.Time
	Width              time.Duration
	Bars               int64
	Lanes, More        []lane
	Ticks              []tick
}

type lane struct {
	Name, Anchor string
	Count        int64
	Strip        *strip
	Bars         int64
}

type keysView struct {
	Top                 []rankedCount
	Distinct, Forgotten int64
}

type queryView struct {
	Query
	Anchor      string // or empty, if it is only counted
	Count       int64
	First, Last time.Time
	Keys        keysView
	Matches     []*Match
}

// Write writes the page for a run that has ended.
func (p *Page) Write(w io.Writer, o *match.Outcome) error {
	t, err := template.New("page").Funcs(functions).Parse(layout)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	if err := t.Execute(buffered, p.view(o)); err != nil {
		return err
	}
	return buffered.Flush()
}

func (p *Page) view(o *match.Outcome) *view {
	text := strings.ReplaceAll(script, "\r\n", "\n") // a browser hashes it so
	hash := sha256.Sum256([]byte(text))
	v := &view{
		Style: template.CSS(style), Script: template.JS(text), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
		Title: brief(p.files), Inputs: brief(o.Inputs), Alerts: p.alerts(o), Notes: o.Notes, Figures: figures(o),
		Keys: p.keys.view(busiestOfAll), Rejected: o.Bad + o.Late, Rejects: p.rejects, Open: p.matches <= mostOpen,
	}
	if t := &p.timeline; t.begun {
		v.Timeline = &timelineView{
			First: time.Unix(0, t.first), Last: time.Unix(0, t.last), Start: t.barTime(t.bar(t.first)), Width: t.width(), Bars: t.bars(),
			Ticks: t.ticks(), Lanes: []lane{{Name: "All events", Count: o.Stats.Events, Strip: t.strip(p.events), Bars: t.bars()}},
		}
	}
	p.addQueries(v)
	return v
}

func (p *Page) addQueries(v *view) {
	for i, q := range slices.SortedStableFunc(slices.Values(p.queries), gravestFirst) {
		if q.count == 0 {
			v.Silent = append(v.Silent, q.Label())
			continue
		}
		shown := queryView{Query: q.Query, Count: q.count, First: q.first, Last: q.last, Matches: q.kept}
		if q.series != nil {
			for _, m := range q.kept {
				slices.SortStableFunc(m.Events, func(a, b Event) int { return a.Time.Compare(b.Time) })
			}
			shown.Anchor, shown.Keys = fmt.Sprint("query-", i+1), q.keys.view(busiestOfOne)
			v.Queries = append(v.Queries, shown)
			lanes := runtime.Pick(len(v.Queries) <= mostLanes, &v.Timeline.Lanes, &v.Timeline.More)
			*lanes = append(*lanes, lane{q.Label(), shown.Anchor, q.count, p.timeline.strip(q.series), v.Timeline.Bars})
		}
		v.Fired = append(v.Fired, shown)
	}
	if len(v.Fired) <= mostLanes && !slices.ContainsFunc(v.Fired, func(q queryView) bool { return q.Level != "" }) {
		v.Fired = nil
	}
}

func (p *Page) alerts(o *match.Outcome) (alerts []string) {
	if o.Partial {
		alerts = append(alerts, "Some input was not read, so matches may be missing. The input's problems say why.")
	}
	if p.matches != o.Matches || o.Diverged {
		alerts = append(alerts, fmt.Sprintf("This page has %s and the output %s, and they may not be the same ones. "+
			"Keeping each match's events took more room than the limits allow: raise --max-held or --max-runs.",
			count(p.matches, "match", "matches"), number(o.Matches)))
	}
	return alerts
}

func figures(o *match.Outcome) []figure {
	counted := func(n int64, one, many, section string, wrong bool) figure {
		return figure{runtime.Pick(n == 1, one, many), n, section, wrong}
	}
	all := []figure{
		counted(o.Stats.Events, "event", "events", "timeline", false),
		counted(o.Matches, "match", "matches", "matches", false),
		counted(o.Bad, "bad record", "bad records", "problems", true),
		counted(o.Late, "late event", "late events", "problems", true),
		{"passed over", o.PassedOver, "problems", false},
		{"keyless", o.Stats.Keyless, "problems", false},
		counted(o.Stats.Evicted, "run evicted", "runs evicted", "problems", true),
		counted(int64(o.Stats.Waiting), "run waiting", "runs waiting", "problems", false),
	}
	if o.Stats.Suppressed > 0 {
		all = slices.Insert(all, 2, figure{"suppressed", o.Stats.Suppressed, "matches", false})
	}
	return all
}

func (r *ranking) view(n int) keysView {
	return keysView{r.top(n), int64(len(r.counts)), r.forgotten}
}

// Size is the number of the match's events, shown or not.
func (m *Match) Size() int64 {
	size := int64(len(m.Events))
	for _, o := range m.Omissions {
		size += o.Count
	}
	return size
}

func brief(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
