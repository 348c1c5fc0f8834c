package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// Query is how one query's matches are judged and delivered.
type Query struct {
	*nfa.Member
	Family *Family
	// Result is the query whose code judges and reports for this one, perhaps itself.
	Result *Query
	// Context is the one that its matches are judged in. With no runs, all come to the same.
	Context ir.Context
	Ranked  Ranked
	// CountWindow, if not 0, must be checked at a match, since the family's runs outlive it.
	CountWindow int
	// TimeWindow, if not 0, is its window, where that is shorter than its tier's.
	TimeWindow time.Duration
	// Buffer is where its matches wait, or nil if its handler is called at once.
	Buffer *Buffer
	// Asked says that some caller asks whether a match has ended its run.
	Asked bool
	// Feeds says that stream statements read its matches as documents.
	Feeds bool
}

// Ranked is where a query keeps what it has decided among the runs that complete together.
type Ranked uint8

const (
	NotRanked Ranked = iota
	// InMatcher serves runs that complete by an event, which meets one key at a time.
	InMatcher
	// InKey serves runs that complete by the clock: they come by age, so their keys alternate.
	InKey
)

// Buffer holds waiting matches whose structs are alike.
type Buffer struct {
	First  *Query // the struct is this query's
	Number int    // in Plan.Buffers
}

func (p *Plan) planQueries(members []*nfa.Member, large bool) {
	buffers, fed := map[string]*Buffer{}, map[*ir.Query]bool{}
	for _, e := range p.Program.Events {
		fed[e.Query] = fed[e.Query] || e.Query != nil && e != e.Query.Output
	}
	for _, m := range members {
		q := &Query{Member: m, Feeds: fed[m.Query]}
		if m.Family.Strategy.HasRuns {
			q.Context, q.Ranked = m.RunContext, ranked(m)
		}
		if window := m.Query.EventWindow; window < m.Family.EventWindow {
			q.CountWindow = window
		}
		if slices.ContainsFunc(m.Family.Tiers, func(t *nfa.Tier) bool { return t.Window != m.Query.Window && slices.Contains(t.Members, m) }) {
			q.TimeWindow = m.Query.Window
		}
		if p.Queries = append(p.Queries, q); m.AtOnce {
			continue
		}
		layout := p.columnLayout(m.Query, !large || q.Feeds)
		if m.Query.Output != nil {
			layout = m.Query.Name // its events lie in step with its matches
		}
		if buffers[layout] == nil {
			buffers[layout] = &Buffer{First: q, Number: len(p.Buffers)}
			p.Buffers = append(p.Buffers, buffers[layout])
		}
		q.Buffer, p.Outbox = buffers[layout], true
	}
	for _, q := range p.Queries {
		q.Result = p.Queries[q.SameResultAs.Index]
		q.Result.Asked = q.Result.Asked || q.Member.Family.Strategy.Splits
	}
	for _, m := range members {
		if m.Bit == 0 {
			p.findAsked(m.Family)
		}
	}
}

func ranked(m *nfa.Member) Ranked {
	switch ranks := m.Query.Context == ir.Recent || m.Query.Context == ir.Longest; {
	case ranks && (m.Timed || m.Ends):
		return InKey
	case ranks || m.Family.Selection == ir.MatchAny && m.Family.Strategy.Splits:
		return InMatcher
	}
	return NotRanked
}

// columnLayout is equal for queries whose match structs lie alike in memory, or if named, convert to
// one another.
func (p *Plan) columnLayout(q *ir.Query, named bool) string {
	var b strings.Builder
	for _, c := range q.Columns {
		t := c.Expr.Type()
		if named {
			b.WriteString(goname.Column(c))
		} else if t.Kind == ir.Record {
			t.Event = p.Event(t.Event).Twin.Event
		}
		fmt.Fprintf(&b, " %q %t\n", t, c.Nullable && !t.List)
	}
	return b.String()
}

// findAsked marks the queries that a thread can complete and yet go on with.
func (p *Plan) findAsked(f *nfa.Family) {
	for _, place := range f.Root.Places {
		for _, exit := range place.Exits {
			if !exit.Now.Shut() && !exit.GoesOn.Shut() {
				p.Queries[exit.Member.Index].Result.Asked = true
			}
		}
	}
}
