package plan

// Each predicate of an event type becomes one test, computed before any run is visited. Predicates
// that compare one expression with different constants become the cases of a switch, and cost nothing
// more. A test that is only ever asked for beside some of those cases is computed under them, and a
// costly one only once the cheap tests that always go with it have held.

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// Event is what happens to each event of one type.
type Event struct {
	*nfa.Input
	// Read says that some query sees it. The others only move the clock.
	Read bool

	Switches []*Switch
	Tests    []*Test         // in an order in which they can be computed
	Nested   Dispatch[*Test] // those of Tests that are computed under cases

	// Keyed are the tables for which a null key is worth counting.
	Keyed []*Table
	// Ends come first, each with its matches delivered before the next.
	Ends   []*EndRoute
	Routes []*Route
	// Histories are those that it may join once the routes are done.
	Histories []*History
	// Arrives says that some query takes it as it arrives, and Ordered that some query needs it in order.
	Arrives, Ordered bool
	// Delivers says that matches may be waiting once the routes are done.
	Delivers bool
	// Inline says that all this is so short that a call would be a good part of the event's time.
	Inline bool

	Wake *Wake // in a large rule set
	// Twin is the first type whose events, whole and as stored, lie in memory as these do. The two
	// share a store, and code that takes one whole can take the other. In a small program it is itself.
	Twin *Event

	filters map[*nfa.Filter]Tests
}

// Test is a predicate, and how it is computed.
type Test struct {
	*nfa.Predicate
	Kind TestKind

	// A Case has its switch, its constant, and its number there, from 1. An Indexed test has its number
	// in its family, from 0, and perhaps a switch.
	Switch *Switch
	Value  *ir.Const
	Number int

	Under Tests // cases of one switch, outside which nothing asks for it
	Given Tests // cheap tests that hold wherever this call is asked for

	Kept Kept

	users    []*nfa.Filter
	reads    int  // for one event, where 2 stands for any more
	searched bool // a Search asks for it, which has a function of its own
}

// TestKind is how a test is computed.
type TestKind uint8

const (
	Case       TestKind = iota // by its switch
	Comparison                 // in a few instructions
	Call                       // by a search, a function or a regular expression
	Side                       // by the route, as it offers the event under each of its keys
	Indexed                    // as a whole filter, before the family is woken
)

var costs = [...]int{Case: 0, Comparison: 1, Side: 1, Call: 2}

// Kept is where a test's result is kept.
type Kept uint8

const (
	Nowhere Kept = iota // it is computed where it is asked for
	InLocal             // only the event's own function asks for it
	InField
)

// Tests must all hold. A case of a switch comes first.
type Tests []*Test

// Case returns the first test if it is a case of a switch, or nil.
func (t Tests) Case() *Test {
	if len(t) > 0 && t[0].Switch != nil {
		return t[0]
	}
	return nil
}

// Switch is an expression that many predicates compare with different constants. With no Expr, it goes
// through the filters of a family that the event fits.
type Switch struct {
	Expr  ir.Expr
	Cases []*Test
	// Direct says that Expr is a plain whole number, and so as cheap to switch on as a case's number.
	Direct bool
}

const (
	fewestCases = 3 // with fewer, plain tests are as fast
	mostCopies  = 4 // of a test, in the cases that it stands under
)

// TestsOf returns the tests of a filter, the cheapest first.
func (e *Event) TestsOf(filter *nfa.Filter) Tests { return e.filters[filter] }

func newEvent(in *nfa.Input, large bool) *Event {
	e := &Event{Input: in, filters: map[*nfa.Filter]Tests{}}
	e.Twin = e
	tests := map[*nfa.Predicate]*Test{}
	for _, predicate := range in.Predicates {
		if !large || predicate.Side != nil {
			tests[predicate] = &Test{Predicate: predicate, Kind: kindOf(predicate), Kept: InField}
			e.Tests = append(e.Tests, tests[predicate])
		}
	}
	e.findSwitches()
	for _, filter := range in.Filters {
		for _, predicate := range filter.Predicates {
			if test := tests[predicate]; test != nil {
				e.filters[filter], test.users = append(e.filters[filter], test), append(test.users, filter)
			}
		}
		slices.SortStableFunc(e.filters[filter], byCost)
	}
	slices.SortStableFunc(e.Tests, byCost)
	e.nestTests()
	return e
}

func kindOf(p *nfa.Predicate) TestKind {
	if p.Side != nil {
		return Side
	}
	kind := Comparison
	ir.Inspect(p.Expr, func(e ir.Expr) {
		if call, ok := e.(*ir.Call); ok && call.Op.Info().Costly {
			kind = Call
		}
	})
	return kind
}

func byCost(a, b *Test) int {
	if a.Kind == Case && b.Kind == Case {
		return len(b.Switch.Cases) - len(a.Switch.Cases)
	}
	return costs[a.Kind] - costs[b.Kind]
}

func (e *Event) findSwitches() {
	type subject struct {
		text  string
		owner *nfa.Family
	}
	switches := map[subject]*Switch{}
	var all []*Switch
	for _, test := range e.Tests {
		constant := nfa.CaseOf(test.Expr)
		if constant == nil {
			continue
		}
		call := test.Expr.(*ir.Call)
		key := subject{ir.FormatExpr(call.Args[0], nil), test.Owner}
		if switches[key] == nil {
			ref, isField := call.Args[0].(*ir.FieldRef)
			switches[key] = &Switch{Expr: call.Args[0], Direct: isField && ref.Field.Type.Kind == ir.Int && !ref.Field.Optional}
			all = append(all, switches[key])
		}
		test.Value, switches[key].Cases = constant, append(switches[key].Cases, test)
	}
	e.Switches = where(all, func(s *Switch) bool { return len(s.Cases) >= fewestCases })
	for _, s := range e.Switches {
		for i, test := range s.Cases {
			test.Kind, test.Switch, test.Number = Case, s, i+1
		}
	}
}

// nestTests spares each test the events for which nothing would ask for it.
func (e *Event) nestTests() {
	var nested []Branch[*Test]
	for _, test := range e.Tests {
		if test.Kind == Comparison || test.Kind == Call {
			test.Under = e.casesAbove(test)
		}
		for _, above := range test.Under {
			nested = append(nested, when(Tests{above}, test))
		}
	}
	e.Nested = dispatch(nested)
	for _, test := range e.Tests {
		if test.Kind != Call || test.Under != nil {
			continue
		}
		test.Given = where(e.filters[test.users[0]], func(cheap *Test) bool {
			return (cheap.Kind == Case || cheap.Kind == Comparison && cheap.Under == nil) &&
				!slices.ContainsFunc(test.users, func(f *nfa.Filter) bool { return !slices.Contains(e.filters[f], cheap) })
		})
	}
}

func (e *Event) casesAbove(test *Test) (cases Tests) {
	for _, filter := range test.users {
		c := e.filters[filter].Case()
		if c == nil || len(cases) > 0 && c.Switch != cases[0].Switch {
			return nil
		}
		if !slices.Contains(cases, c) {
			cases = append(cases, c)
		}
		if len(cases) > mostCopies {
			return nil
		}
	}
	return cases
}

// keepTests decides where the results go, once all that read them are planned.
func (e *Event) keepTests() {
	oneFunction := len(e.Ends) == 0 && every(e.Routes, (*Route).isInline)
	for _, t := range e.Tests {
		for _, given := range t.Given {
			given.reads++
		}
	}
	for _, t := range e.Tests {
		switch {
		case t.Kind == Side || t.Under != nil:
		case t.Kind == Case || isFlag(t.Expr) || oneFunction && t.reads <= 1:
			t.Kept = Nowhere
		case oneFunction && !t.searched:
			t.Kept = InLocal
		}
	}
}

// isFlag reports whether a condition is a field or its negation, and so no dearer than its result.
func isFlag(e ir.Expr) bool {
	if not, ok := e.(*ir.Call); ok && not.Op == ir.OpNot {
		e = not.Args[0]
	}
	_, isField := e.(*ir.FieldRef)
	return isField
}
