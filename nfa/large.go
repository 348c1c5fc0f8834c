package nfa

// A few rules are fastest as plain code: conditions inline, and one lookup in a key table that all
// share. That code, and each key's state, would grow with the rule set. So past a size, each family
// gets a key table of its own, and the plan wakes it through an index and lets it share its code.

import (
	"maps"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// The most that a program can have and not be large.
const (
	mostPlainFamilies = 24
	mostPlainQueries  = 128
	mostPlainTests    = 48 // of one event type, less those that a switch decides
)

func (a *Automaton) isLarge(kinships []kinship) bool {
	if a.options.Large || a.options.Unshared {
		return a.options.Large
	}
	families := map[kinship]bool{}
	for _, kin := range kinships {
		families[kin] = true
	}
	return len(families) > mostPlainFamilies || len(a.Members) > mostPlainQueries || a.hasManyTests()
}

func (a *Automaton) hasManyTests() bool {
	type predicate struct {
		event *ir.Event
		text  string
	}
	counted, tests := map[predicate]bool{}, map[*ir.Event]int{}
	for _, m := range a.Members {
		eachLeaf(m.normal.pattern, func(v **ir.Var, conds *[]*ir.Cond) {
			for _, c := range *conds {
				if !onEventAlone(c.Expr) || CaseOf(c.Expr) != nil {
					continue
				}
				if p := (predicate{(*v).Event, ir.FormatExpr(c.Expr, nil)}); !counted[p] {
					counted[p] = true
					tests[p.event] += CountTests(c.Expr)
				}
			}
		})
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(tests)), func(n int) bool { return n > mostPlainTests })
}

// CaseOf returns the constant that a predicate equates something with, if a switch could decide it.
func CaseOf(e ir.Expr) *ir.Const {
	if call, ok := e.(*ir.Call); ok && call.Op == ir.OpEq {
		if c, ok := call.Args[1].(*ir.Const); ok && !c.Null && (c.T.Kind == ir.Int || c.T.Kind == ir.String) {
			return c
		}
	}
	return nil
}

// CountTests returns the number of tests that a condition is made of.
func CountTests(e ir.Expr) (n int) {
	call, ok := e.(*ir.Call)
	switch {
	case ok && call.Op.Quantifies():
		return CountTests(call.Args[2])
	case ok && call.Op.Info().Match != nil:
		return len(call.Args) - 1
	case !ok || !slices.Contains([]ir.Op{ir.OpAnd, ir.OpOr, ir.OpNot, ir.OpIsTrue, ir.OpCoalesce}, call.Op):
		return 1
	}
	for _, arg := range call.Args {
		n += CountTests(arg)
	}
	return n
}

// partSpaces gives each family a key space of its own.
func (a *Automaton) partSpaces() {
	a.Spaces = nil
	for _, f := range a.Families {
		own := &KeySpace{Number: f.Number, Kinds: f.Space.Kinds, Families: []*Family{f}, Sides: map[*ir.Event][]*Side{}, twoSided: f.Space.twoSided, OnArrival: f.Space.OnArrival}
		for _, e := range f.Sees {
			own.Sides[e] = f.Space.Sides[e]
		}
		f.Space, a.Spaces = own, append(a.Spaces, own)
	}
}
