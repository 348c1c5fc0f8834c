package plan

// In a large rule set an event has no routes of its own. All its filters, those of every family, are
// conditions of one index. Each family that sees the event has a visit, which is made if one of its
// conditions holds, and which then takes its model's route. There a filter is only a bit to test.

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/index"
)

// mostInline is the most tests of an event type that are faster one by one than through an index.
const mostInline = 8

// mostUnlisted is the most filters of a family that are faster to test one by one than to list.
const mostUnlisted = 8

// Wake is how an event finds the families that it can move.
type Wake struct {
	Conds  []Cond       // those of each visit in turn
	Index  *index.Index // of Conds; nil if they are few
	Visits []*Visit
	Calls  []*EntryCall // those that the visits make
	// Ends are the places in Visits of the families in which END can happen, each after those that it reads.
	Ends []int
}

// Cond is one filter, as a whole.
type Cond struct {
	Expr  ir.Expr
	Pos   ir.Pos
	Visit *Visit
}

// Visit is one family's part in an event type.
type Visit struct {
	Family  *Family
	Call    int // in Wake.Calls
	Filters int
	Due     Due
}

// Due is when a visit is made.
type Due uint8

const (
	WhenFit     Due = iota // the event fits one of its filters
	WhenRunning            // that, or the family has runs, since it has a step with no filter
	EveryEvent
)

// EntryCall takes an event into a shape's code.
type EntryCall struct {
	*Entry
	Arguments []*ir.Field // of the event, for the entry's Fields
}

// Entry is the way into a shape's code for one of the model's event types.
type Entry struct {
	*Route
	Family *Family   // the model
	End    *EndRoute // or nil
	Due    Due
	// View says that the rows differ in their event types or in the Fields that they read, so that the
	// code takes a struct of just those. Otherwise it takes its own event, or a twin of that.
	View   bool
	Fields []*ir.Field
	// Lists says that there are so many filters that those which are fit come as a list.
	Lists bool
	// Rouses says that a run may start, after which some visits of the family are due for every event.
	Rouses bool
}

func hasConditions(f *nfa.Filter) bool {
	return f != everyEvent && slices.ContainsFunc(f.Predicates, func(p *nfa.Predicate) bool { return p.Side == nil })
}

func (f *Family) filtersOn(e *ir.Event) []*nfa.Filter {
	return where(f.own.filters, func(filter *nfa.Filter) bool { return filter.Event == e })
}

func (p *Plan) planWakes() {
	p.findShapes()
	for _, e := range p.Events {
		e.Wake = &Wake{}
	}
	for _, s := range p.Shapes {
		p.planEntries(s.Model())
	}
	type call struct {
		event     *Event
		entry     *Entry
		arguments string
	}
	calls := map[call]int{}
	for _, f := range p.Families {
		for role, entry := range f.Shape.Model().Entries {
			e := p.Event(f.own.events[role])
			arguments := f.own.fields[e.Event]
			entry.View = entry.View || !f.takesWholeEvents() && (e != entry.Event || !slices.Equal(arguments, entry.Fields))
			c := call{e, entry, fmt.Sprint(arguments)}
			if _, known := calls[c]; !known {
				calls[c], e.Wake.Calls = len(e.Wake.Calls), append(e.Wake.Calls, &EntryCall{entry, arguments})
			}
			e.addVisit(&Visit{Family: f, Call: calls[c], Due: entry.Due})
			e.Delivers = e.Delivers || entry.Family.completes(entry.Event)
		}
	}
	for _, e := range p.Events {
		e.finishWake()
	}
}

func (p *Plan) planEntries(model *Family) {
	for _, event := range model.own.events {
		e := p.Event(event)
		filters, wanted := model.filtersOn(event), model.wants(e)
		entry := &Entry{Family: model, Fields: model.own.fields[event], Lists: len(filters) > mostUnlisted, Due: model.due(e)}
		e.numberFilters(filters, entry.Lists && model.Sets)
		s := scope{Event: e}
		if len(filters) == len(distinct(wanted)) && entry.Due == WhenFit {
			s = s.behind(e.mayPass(wanted)) // or there would be no visit
		}
		entry.Route = model.Table.route(s)
		if entry.Sole = len(entry.Sides) == 1; model.Members[0].Ends {
			entry.End = model.endRoute(e)
		}
		model.Entries = append(model.Entries, entry)
		model.Watches = model.Watches || entry.Due == WhenRunning
	}
	for _, entry := range model.Entries {
		entry.Rouses = model.Watches && len(model.starts(entry.Event)) > 0
	}
}

func distinct[T comparable](all []T) map[T]bool {
	set := map[T]bool{}
	for _, item := range all {
		set[item] = true
	}
	return set
}

func (f *Family) due(e *Event) Due {
	unfiltered := func(filter *nfa.Filter) bool { return !hasConditions(filter) }
	unmutes := func(q *Query) bool {
		return q.SuppressUntil != nil && q.SuppressUntil.Event == e.Event && unfiltered(q.SuppressUntil)
	}
	switch {
	case slices.ContainsFunc(f.opensKey(e), unfiltered) || slices.ContainsFunc(f.Queries, unmutes):
		return EveryEvent
	case f.Strategy.HasRuns && slices.ContainsFunc(f.wants(e), unfiltered):
		return WhenRunning
	}
	return WhenFit
}

// numberFilters gives each of a model's filters its one test. If they are to be cases of a switch, a
// dispatch goes through those that are fit, and not through all.
func (e *Event) numberFilters(filters []*nfa.Filter, asCases bool) {
	var fit *Switch
	if asCases {
		fit = &Switch{}
	}
	for number, filter := range filters {
		cond := conditionOf(filter)
		t := &Test{Predicate: &nfa.Predicate{Expr: cond.Expr, Pos: cond.Pos}, Kind: Indexed, Number: number, Switch: fit}
		if asCases {
			fit.Cases = append(fit.Cases, t)
		}
		e.filters[filter] = append(Tests{t}, e.filters[filter]...)
	}
}

// CheapestFirst returns the predicates of a filter, less its side.
func CheapestFirst(filter *nfa.Filter) []*nfa.Predicate {
	predicates := where(filter.Predicates, func(p *nfa.Predicate) bool { return p.Side == nil })
	slices.SortStableFunc(predicates, func(a, b *nfa.Predicate) int { return costs[kindOf(a)] - costs[kindOf(b)] })
	return predicates
}

func conditionOf(filter *nfa.Filter) Cond {
	predicates := CheapestFirst(filter)
	if len(predicates) == 1 {
		return Cond{Expr: predicates[0].Expr, Pos: predicates[0].Pos}
	}
	all := &ir.Call{Op: ir.OpAnd, T: ir.Type{Kind: ir.Bool}}
	for _, p := range predicates {
		all.Args = append(all.Args, p.Expr)
	}
	return Cond{Expr: all, Pos: predicates[0].Pos}
}

func (e *Event) addVisit(v *Visit) {
	w := e.Wake
	for _, filter := range v.Family.filtersOn(e.Event) {
		cond := conditionOf(filter)
		cond.Visit, v.Filters = v, v.Filters+1
		w.Conds = append(w.Conds, cond)
	}
	if w.Calls[v.Call].End != nil {
		w.Ends = append(w.Ends, len(w.Visits))
	}
	w.Visits, e.Read = append(w.Visits, v), true
	// Families that were parted from one key space still have its sides.
	if sides := v.Family.Table.Sides[e.Event]; sides[0].Declared && !slices.ContainsFunc(e.Keyed, func(t *Table) bool { return t.Sides[e.Event][0] == sides[0] }) {
		e.Keyed = append(e.Keyed, v.Family.Table)
	}
}

func (e *Event) finishWake() {
	w := e.Wake
	slices.SortStableFunc(w.Ends, func(a, b int) int { return w.Visits[a].Family.Members[0].Level - w.Visits[b].Family.Members[0].Level })
	exprs, tests := make([]ir.Expr, len(w.Conds)), 0
	for i, cond := range w.Conds {
		exprs[i], tests = cond.Expr, tests+nfa.CountTests(cond.Expr)
	}
	if tests > mostInline {
		w.Index = index.Build(exprs)
	}
}
