package plan

import (
	"slices"

	"github.com/cepgen/cepgen/nfa"
)

// scope is a point on an event's path. It knows which guards the event has passed to get there, so
// that no guard behind them asks for the same again, and it counts how often each test is read.
type scope struct {
	*Event
	passed []Guard
	// often says that the point may be reached many times by one event, or lies in another function.
	often bool
}

// behind returns the scope that a guard leads to.
func (s scope) behind(g Guard) scope {
	s.passed = append(slices.Clip(s.passed), g)
	return s
}

func (s scope) repeated() scope {
	s.often = true
	return s
}

// exactly is the guard for the events that pass a filter.
func (s scope) exactly(filter *nfa.Filter) Guard {
	return s.ask(Guard{Any: []Tests{s.TestsOf(filter)}})
}

// ask returns what is left to ask of a guard here.
func (s scope) ask(g Guard) Guard {
	if slices.ContainsFunc(s.passed, func(passed Guard) bool { return s.implies(passed, g) }) {
		return Always
	}
	left := Guard{Cases: g.Cases}
	for _, tests := range g.Any {
		unknown := where(tests, func(t *Test) bool {
			// A call is computed under its given tests, and so is false where they are.
			return !s.knows(t) && (t.Kind == Case || !slices.ContainsFunc(tests, func(call *Test) bool { return slices.Contains(call.Given, t) }))
		})
		if len(unknown) == 0 {
			return Always
		}
		for _, t := range unknown {
			if t.reads++; s.often {
				t.reads++
			}
		}
		left.Any = append(left.Any, unknown)
	}
	return left
}

func (s scope) knows(t *Test) bool {
	return slices.ContainsFunc(s.passed, func(g Guard) bool {
		return len(g.Any) > 0 && every(g.Any, func(tests Tests) bool { return slices.Contains(tests, t) })
	})
}

// implies reports whether every event that gets here through one guard passes another.
func (s scope) implies(passed, g Guard) bool {
	if len(passed.Cases) > 0 {
		return slices.Equal(passed.Cases, g.Cases)
	}
	return every(passed.Any, func(held Tests) bool {
		return slices.ContainsFunc(g.Any, func(tests Tests) bool {
			return every(tests, func(t *Test) bool { return slices.Contains(held, t) || s.knows(t) })
		})
	})
}

func every[T any](all []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(all, func(item T) bool { return !holds(item) })
}

// on is a branch for the events that pass a filter.
func on[T any](s scope, filter *nfa.Filter, do T) Branch[T] { return Branch[T]{s.exactly(filter), do} }
