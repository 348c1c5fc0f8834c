package plan

import (
	"slices"

	"github.com/cepgen/cepgen/nfa"
)

const (
	fewestLabels = 3 // with fewer, a chain of tests is as fast as a switch
	mostGuards   = 4 // with more filters than this, testing them all first costs more than it saves
)

// Guard is a quick test that keeps out events which can do nothing behind it. The zero Guard lets
// none through.
type Guard struct {
	Any   []Tests // it holds if one of these does
	Cases Tests   // or one of these, which are many cases of one switch
}

// Always lets every event through.
var Always = Guard{Any: []Tests{nil}}

// IsAlways reports whether g tests nothing.
func (g Guard) IsAlways() bool { return len(g.Any) == 1 && len(g.Any[0]) == 0 }

// IsNever reports whether g lets nothing through.
func (g Guard) IsNever() bool { return len(g.Any)+len(g.Cases) == 0 }

// exactly is the guard for the events that pass a filter.
func (e *Event) exactly(filter *nfa.Filter) Guard { return Guard{Any: []Tests{e.TestsOf(filter)}} }

// mayPass holds at least for the events that pass one of the filters. Sides are not yet known where
// it is used, and are left out.
func (e *Event) mayPass(filters []*nfa.Filter) Guard {
	var distinct []Tests
	for _, f := range filters {
		tests := where(e.TestsOf(f), func(t *Test) bool { return t.Kind != Side })
		if len(tests) == 0 {
			return Always
		}
		if len(distinct) <= mostGuards && !slices.ContainsFunc(distinct, func(known Tests) bool { return slices.Equal(known, tests) }) {
			distinct = append(distinct, tests)
		}
	}
	if len(distinct) <= mostGuards {
		return Guard{Any: distinct}
	}
	if cases := e.commonCases(filters); cases != nil {
		return Guard{Cases: cases}
	}
	return Always
}

// commonCases returns the distinct cases of the filters, if all have one in the same switch.
func (e *Event) commonCases(filters []*nfa.Filter) (cases Tests) {
	seen := map[*Test]bool{}
	for _, f := range filters {
		c := e.TestsOf(f).Case()
		if c == nil || len(cases) > 0 && c.Switch != cases[0].Switch {
			return nil
		}
		if !seen[c] {
			cases, seen[c] = append(cases, c), true
		}
	}
	return cases
}

// Branch is something to do for the events that pass a guard.
type Branch[T any] struct {
	When  Guard
	Do    T
	Order int
	// within is the case of a switch that When starts with, if the branch may join such a switch.
	within *Test
}

func when[T any](tests Tests, do T) Branch[T] {
	return Branch[T]{Guard{Any: []Tests{tests}}, do, 0, tests.Case()}
}

// whenAny returns branches that do something once for an event that may pass one of the filters.
func whenAny[T any](e *Event, filters []*nfa.Filter, do T) (branches []Branch[T]) {
	cases := e.commonCases(filters)
	if cases == nil || len(cases) > mostGuards {
		return []Branch[T]{{When: e.mayPass(filters), Do: do}}
	}
	for _, c := range cases {
		branches = append(branches, when(Tests{c}, do))
	}
	return branches
}

// Dispatch takes every branch that applies, in no set order.
type Dispatch[T any] []Choice[T]

// Choice is one branch, or a switch with branches under its cases.
type Choice[T any] struct {
	Branch[T]
	Cases []Clause[T]
}

// Clause is one case of a switch. The guards of its branches leave that case out.
type Clause[T any] struct {
	Case     *Test
	Branches []Branch[T]
}

// dispatch gathers the branches that compare one expression with constants into a switch.
func dispatch[T any](branches []Branch[T]) (d Dispatch[T]) {
	clauses, position := map[*Switch][]Clause[T]{}, map[*Test]int{}
	for i := range branches {
		branches[i].Order = i
		b := branches[i]
		c := b.within
		if c == nil {
			continue
		}
		if _, known := position[c]; !known {
			position[c] = len(clauses[c.Switch])
			clauses[c.Switch] = append(clauses[c.Switch], Clause[T]{Case: c})
		}
		clause := &clauses[c.Switch][position[c]]
		clause.Branches = append(clause.Branches, Branch[T]{When: Guard{Any: []Tests{b.When.Any[0][1:]}}, Do: b.Do, Order: i})
	}
	done := map[*Switch]bool{}
	for _, b := range branches {
		switch c := b.within; {
		case c == nil || len(clauses[c.Switch]) < fewestLabels:
			d = append(d, Choice[T]{Branch: b})
		case !done[c.Switch]:
			d, done[c.Switch] = append(d, Choice[T]{Cases: clauses[c.Switch]}), true
		}
	}
	return d
}

// All yields what each branch does.
func (d Dispatch[T]) All(yield func(T) bool) {
	for _, choice := range d {
		if choice.Cases == nil && !yield(choice.Do) {
			return
		}
		for _, clause := range choice.Cases {
			for _, b := range clause.Branches {
				if !yield(b.Do) {
					return
				}
			}
		}
	}
}

// InOrder yields what each branch does, as the branches were written.
func (d Dispatch[T]) InOrder(yield func(T) bool) {
	var all []Branch[T]
	for _, choice := range d {
		if choice.Cases == nil {
			all = append(all, choice.Branch)
		}
		for _, clause := range choice.Cases {
			all = append(all, clause.Branches...)
		}
	}
	slices.SortFunc(all, func(a, b Branch[T]) int { return a.Order - b.Order })
	for _, b := range all {
		if !yield(b.Do) {
			return
		}
	}
}
