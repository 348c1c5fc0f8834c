// Package topology splits a program for many machines: into groups of queries that share one
// partitioning, and the feeds of events between agents and groups. It divides only where the
// matches provably stay those of one matcher.
package topology

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// mostKeyedGroups bounds the partitions that an agent writes to. Queries with further keys share
// one partition.
const mostKeyedGroups = 24

// Plan is the topology of a program.
type Plan struct {
	Program *ir.Program
	Groups  []*Group // each after those that it reads
	Timed   bool     // the closing of a window can complete a match
	// Unordered says that some query takes late events, so that agents send them.
	Unordered bool
	// Lineages is what BuildApart was given, or nil.
	Lineages Lineages

	spread map[string][]int // for each query, the parts of its BY that pick the partition
	tied   []Move           // queries that must share a matcher with one of another lineage
}

// Group is the queries that one matcher runs, once for each partition.
type Group struct {
	Index   int
	Queries []*ir.Query // as declared
	Feeds   []*Feed
	Keyed   bool     // otherwise it has one partition
	Reasons []string // why it has only one

	stage   int
	keys    partitioning
	lineage int
}

// unit is queries that must run in one matcher.
type unit struct {
	queries []*ir.Query
	keys    partitioning // nil for one partition
	parts   keyParts     // that keys amounts to
	lineage int
	reason  string // why keys is nil
	stage   int    // how many repartitionings lie before it
}

type planner struct {
	program *ir.Program
	order   map[*ir.Query]int
	members map[*ir.Query]*nfa.Member
	readers map[*ir.Query][]*ir.Query
	used    map[*ir.Field]bool
}

// Build plans p. The result depends on nothing but p.
func Build(p *ir.Program) *Plan { return BuildApart(p, nil) }

// BuildApart is Build that gives queries of different lineages different groups, unless they must share a matcher.
func BuildApart(p *ir.Program, lineages Lineages) *Plan {
	b := &planner{
		program: p, order: map[*ir.Query]int{}, members: map[*ir.Query]*nfa.Member{},
		readers: map[*ir.Query][]*ir.Query{}, used: fieldsRead(p.Queries),
	}
	plan := &Plan{Program: p, Lineages: lineages, spread: map[string][]int{}}
	for i, m := range nfa.Build(p, nfa.Options{}).Members {
		plan.Timed, plan.Unordered = plan.Timed || m.Timed || m.Ends, plan.Unordered || m.Query.OnArrival()
		b.order[m.Query], b.members[m.Query] = i, m
		for _, producer := range producers(m.Query) {
			b.readers[producer] = append(b.readers[producer], m.Query)
		}
	}
	var units []unit
	for _, family := range b.connected(p.Queries, func(*ir.Query) bool { return true }) {
		units = append(units, b.split(family)...)
	}
	slices.SortStableFunc(units, func(a, b unit) int { return a.stage - b.stage })

	for _, u := range units {
		u.lineage = plan.lineageOf(u.queries)
		plan.place(u)
	}
	owners := map[*ir.Query]*Group{}
	for _, g := range plan.Groups {
		b.sort(g.Queries)
		for _, q := range g.Queries {
			owners[q] = g
		}
		g.planFeeds(owners)
	}
	return plan
}

// place adds a unit to the first group that it fits.
func (p *Plan) place(u unit) {
	at := slices.IndexFunc(p.Groups, func(g *Group) bool {
		return g.stage == u.stage && g.Keyed == (u.keys != nil) && g.keys.agrees(u.keys) &&
			(g.lineage == 0 || u.lineage == 0 || g.lineage == u.lineage)
	})
	if at < 0 {
		if u.keys != nil && len(p.Groups) >= mostKeyedGroups {
			u.keys, u.parts, u.reason = nil, nil, "the program has too many different keys"
			p.place(u)
			return
		}
		at = len(p.Groups)
		p.Groups = append(p.Groups, &Group{Index: at, Keyed: u.keys != nil, stage: u.stage, keys: partitioning{}})
	}
	g := p.Groups[at]
	g.Queries, g.lineage = append(g.Queries, u.queries...), cmp.Or(g.lineage, u.lineage)
	for _, q := range u.queries {
		p.spread[q.Name] = u.parts[q]
	}
	maps.Copy(g.keys, u.keys)
	if u.reason != "" && !slices.Contains(g.Reasons, u.reason) {
		g.Reasons = append(g.Reasons, u.reason)
	}
}

func (b *planner) sort(queries []*ir.Query) {
	slices.SortFunc(queries, func(x, y *ir.Query) int { return cmp.Compare(b.order[x], b.order[y]) })
}

// producers returns the queries that q reads.
func producers(q *ir.Query) (read []*ir.Query) {
	for _, e := range q.Inputs() {
		if e.Query != nil && !slices.Contains(read, e.Query) {
			read = append(read, e.Query)
		}
	}
	return read
}

// connected divides queries into the sets that are joined where a tied query reads another.
func (b *planner) connected(queries []*ir.Query, tied func(reader *ir.Query) bool) (sets [][]*ir.Query) {
	seen := map[*ir.Query]bool{}
	for _, first := range queries {
		var set []*ir.Query
		for todo := []*ir.Query{first}; len(todo) > 0; todo = todo[1:] {
			q := todo[0]
			if seen[q] {
				continue
			}
			seen[q], set = true, append(set, q)
			if tied(q) {
				todo = append(todo, producers(q)...)
			}
			for _, reader := range b.readers[q] {
				if tied(reader) {
					todo = append(todo, reader)
				}
			}
		}
		if set != nil {
			b.sort(set)
			sets = append(sets, set)
		}
	}
	return sets
}

// Exports returns the feeds that g supplies to other groups.
func (p *Plan) Exports(g *Group) (feeds []*Feed) {
	for _, other := range p.Groups {
		for _, f := range other.Feeds {
			if f.From == g {
				feeds = append(feeds, f)
			}
		}
	}
	return feeds
}

// NeedsOrder reports whether some query needs the events of a type in order.
func (p *Plan) NeedsOrder(e *ir.Event) bool {
	return slices.ContainsFunc(p.Program.Queries, func(q *ir.Query) bool { return !q.OnArrival() && slices.Contains(q.Inputs(), e) })
}
