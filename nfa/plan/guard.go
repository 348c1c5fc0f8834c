package plan

import (
	"slices"

	"github.com/cepgen/cepgen/nfa"
)

const mostGuards = 4 // with more filters than this, testing them all first costs more than it saves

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

// leadingCase returns the case of a switch that g starts by asking for, or nil.
func (g Guard) leadingCase() *Test {
	if len(g.Any) != 1 {
		return nil
	}
	return g.Any[0].Case()
}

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
