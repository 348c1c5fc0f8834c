package topology

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// A sender tries its conditions one by one, where a matcher indexes them. Past these bounds on one
// feed's filter, the matcher is the cheaper place for them.
const (
	mostFilters     = 32  // alternatives
	mostCalls       = 256 // operators; a list of any length is one lookup
	mostCostlyCalls = 16  // those that scan a text, and the like
)

// Feed is one type of event on its way to a group.
type Feed struct {
	Event *ir.Event
	From  *Group // nil for the agents
	To    *Group
	Key   []ir.Expr // picks the partition

	// Wanted lists the ways in which an event can be of use, each a list of conditions that must all
	// hold. It is nil if every event is.
	Wanted [][]ir.Expr
	Fields []*ir.Field // sent besides the time

	// An event that is not wanted is sent as a marker if Marked is set, since it breaks strict runs
	// or fills count windows, or if one of NullKeys is null, since it is counted.
	Marked   bool
	NullKeys []ir.Expr
	// MarkerFields give a marker its keys, and make it fail in the matcher as it did at the sender.
	MarkerFields []*ir.Field

	costly bool // Wanted has too many operators
}

// Filtered reports whether the sender applies Wanted. If not, it sends every event whole. A feed
// whose filter is only too costly keeps its markers, which deployments of version 1 may hold.
func (f *Feed) Filtered() bool { return f.Wanted != nil && !f.costly }

func isCostly(filters [][]ir.Expr) bool {
	all, costly := 0, 0
	for _, cond := range slices.Concat(filters...) {
		ir.Inspect(cond, func(e ir.Expr) {
			if call, ok := e.(*ir.Call); ok {
				if all++; call.Op.Info().Costly {
					costly++
				}
			}
		})
	}
	return all > mostCalls || costly > mostCostlyCalls
}

func (g *Group) planFeeds(owners map[*ir.Query]*Group) {
	used := fieldsRead(g.Queries)
	readers := map[*ir.Event][]*ir.Query{}
	for _, q := range g.Queries {
		for _, e := range q.Inputs() {
			if readers[e] == nil && owners[e.Query] != g {
				g.Feeds = append(g.Feeds, &Feed{Event: e, From: owners[e.Query], To: g, Key: g.keys[e], Fields: chosenFields(e, used)})
			}
			readers[e] = append(readers[e], q)
		}
	}
	for _, f := range g.Feeds {
		f.planFilter(readers[f.Event])
	}
}

func (f *Feed) planFilter(readers []*ir.Query) {
	tested, known := map[*ir.Field]bool{}, map[string]bool{}
	for _, q := range readers {
		f.Marked = f.Marked || q.Selection == ir.MatchStrict || q.EventWindow > 0
		for _, u := range uses(q) {
			if u.event == f.Event && !f.addUse(u, tested, known) {
				f.Wanted, f.Marked, f.NullKeys = nil, false, nil
				return
			}
		}
	}
	f.costly = isCostly(f.Wanted)
	if f.MarkerFields = chosenFields(f.Event, tested); calls(readers, isGo) {
		f.MarkerFields = f.Fields // the user's functions must never get values that no event had
	}
}

func isGo(call *ir.Call) bool { return call.Op == ir.OpGo }

// addUse reports false if the sender cannot tell that an event is of no use. Known holds the texts
// of the filters so far.
func (f *Feed) addUse(u use, tested map[*ir.Field]bool, known map[string]bool) bool {
	var filter []ir.Expr
	for _, c := range u.conds {
		if len(c.Awaits) == 0 && portable(c.Expr) {
			filter = append(filter, c.Expr)
			ir.NoteFields(c.Expr, tested)
		}
	}
	if text := joinExprs(filter, "\n"); !known[text] {
		known[text], f.Wanted = true, append(f.Wanted, filter)
	}
	for _, part := range u.key {
		ir.NoteFields(part, tested)
		if ir.Nullable(part, nil) && portable(part) && !slices.ContainsFunc(f.NullKeys, func(key ir.Expr) bool { return sameExpr(key, part) }) {
			f.NullKeys = append(f.NullKeys, part)
		}
	}
	return filter != nil && len(f.Wanted) <= mostFilters
}

// use is a place where a query is offered events: a step, a NOT or a trigger.
type use struct {
	event *ir.Event
	key   []ir.Expr
	conds []*ir.Cond
}

func uses(q *ir.Query) (all []use) {
	for _, node := range ir.Find[ir.Pattern](q.Pattern) {
		switch node := node.(type) {
		case *ir.Step:
			all = append(all, use{node.Var.Event, node.Var.Key, node.Conds})
		case *ir.Not:
			all = append(all, use{node.Var.Event, node.Var.Key, node.Conds})
		}
	}
	for _, t := range q.Triggers() {
		all = append(all, use{t.Event, t.Key, t.Conds})
	}
	for _, h := range q.Histories {
		all = append(all, use{h.Var.Event, h.Var.Key, h.Conds})
	}
	return all
}

func fieldsRead(queries []*ir.Query) map[*ir.Field]bool {
	used := map[*ir.Field]bool{}
	for _, q := range queries {
		for _, e := range q.Exprs() {
			ir.NoteFields(e, used)
		}
	}
	return used
}

func chosenFields(e *ir.Event, chosen map[*ir.Field]bool) []*ir.Field {
	return slices.DeleteFunc(slices.Clone(e.Fields), func(f *ir.Field) bool { return f == e.Time || !chosen[f] })
}

// ReadsZone reports whether the time zone can change the matches of any query.
func (p *Plan) ReadsZone() bool {
	return calls(p.Program.Queries, readsZone) || slices.ContainsFunc(p.Program.Queries, func(q *ir.Query) bool { return q.Each })
}

func calls(queries []*ir.Query, sought func(*ir.Call) bool) (found bool) {
	for _, q := range queries {
		for _, e := range q.Exprs() {
			ir.InspectAll(e, func(e ir.Expr) {
				call, ok := e.(*ir.Call)
				found = found || ok && sought(call)
			})
		}
	}
	return found
}
