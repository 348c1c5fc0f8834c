package plan

// The runs of a loop hold suffixes of one list of events, so an older run's count, maximum and span are
// at least a younger one's. If HAVING needs such a value to be large enough, judging can go from the
// oldest run and stop at the first that falls short. If it needs one to be small enough, judging can
// begin after the runs that have gone past the bound. A sum of floats also grows with age while no term is
// negative. A whole sum is a total of the key plus a value that the run has held since it entered, so
// there the runs that reach a bound are looked up by that value, whatever the signs. Failing all that,
// an average, an extreme or a percentile can pass a bound only in the runs that hold a value which does.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// Judging says which runs of a looping stage need be put to HAVING. The zero value stands for all.
type Judging struct {
	// OnlyOldest says that the others are not judged if the oldest fails, as under LONGEST.
	OnlyOldest bool
	// While, if set, fails for every run that is younger than one for which it fails.
	While ir.Expr
	// Past, if set, holds for every run that is older than one for which it holds, and HAVING fails for those.
	Past ir.Expr
	// Outlier, if set, limits While to the runs that hold no such value. With no While, they all fail.
	Outlier *Outlier

	// Sum, if set, is a whole sum that must compare with Lookup.Probe. List holds the runs by it.
	Sum    *nfa.Slot
	Lookup *Lookup
	List   *Waitlist
}

// Outlier is a value of a field that is not strictly below a bound, or above it.
type Outlier struct {
	Field *ir.Field
	High  bool
	Bound ir.Expr // nil for 0, which is itself no outlier
}

func (f queue) judging(st *nfa.Stage, a *Arrival) Judging {
	if a == nil || st.Loop == nil || !st.Loop.Gate.Open() {
		return Judging{} // a run is judged only a bounded number of times
	}
	q := f.Queries[a.Exits[0].Member.Bit]
	switch {
	case f.Sets && every(a.Exits, func(exit *nfa.Exit) bool { return exit.Member.Having == nil }) || !f.Sets && q.Having == nil:
		return Judging{} // every run that is judged ends
	case f.Sets:
		f.addCliff("queries that share their runs each have to judge them")
		return Judging{}
	case q.Context == ir.Longest:
		return Judging{OnlyOldest: true}
	}
	terms := []ir.Expr{q.Having}
	for i := 0; i < len(terms); i++ {
		if and, ok := terms[i].(*ir.Call); ok && and.Op == ir.OpAnd {
			terms = append(terms, and.Args...)
		}
	}
	loop := st.Place.Step.Var
	terms = slices.DeleteFunc(terms, func(term ir.Expr) bool {
		and, ok := term.(*ir.Call)
		return ok && and.Op == ir.OpAnd
	})
	for _, screen := range q.Screens {
		if j, found := f.judgingBySum(screen, loop); found {
			return j
		}
	}
	if slices.ContainsFunc(terms, readsRank) {
		f.addCliff("a percentile in HAVING that has no constant bound goes through the events of each run that is judged")
	}
	if j, rest := f.judgingByAge(st, terms); j.While != nil || len(rest) == 0 {
		if slices.ContainsFunc(rest, readsDistinct) {
			f.addCliff("a term of HAVING with DISTINCT is judged for each run that the other terms let through")
		}
		f.SkipsPast = f.SkipsPast || j.Past != nil
		return j
	}
	for _, term := range terms {
		if j, found := f.judgingBySum(term, loop); found {
			return j
		}
	}
	for _, term := range terms {
		if outlier := outlierFor(term, loop); outlier != nil {
			f.addCliff(fmt.Sprintf("HAVING is judged for each run that holds a %s beyond its bound", ir.FormatExpr(outlier.Field.Of(loop), nil)))
			return Judging{Outlier: outlier}
		}
	}
	if slices.ContainsFunc(terms, func(term ir.Expr) bool { return outgrown(term, loop) != nil }) {
		f.addCliff("an upper bound in HAVING does not help beside a minimum, a maximum, a deviation, a sum of floats or a term that is no bound")
		return Judging{}
	}
	f.addCliff(fmt.Sprintf("no term of HAVING compares an aggregate of %s with a bound", loop.Name))
	return Judging{}
}

// judgingByAge narrows judging to the runs between two ages. It also returns the terms that may fail for those.
func (f queue) judgingByAge(st *nfa.Stage, terms []ir.Expr) (j Judging, rest []ir.Expr) {
	join := func(op ir.Op, all, one ir.Expr) ir.Expr {
		if all == nil || one == nil {
			return cmp.Or(all, one)
		}
		return &ir.Call{Op: op, Args: []ir.Expr{all, one}, T: all.Type()}
	}
	// The key remembers a run, which must not leave the stage. To read a young run would fold them all.
	skips := st == f.Stages[len(f.Stages)-1] && st.Unfolded == nil
	for _, term := range terms {
		while, past := easesWithAge(term, st.Place.Step.Var), ir.Expr(nil)
		if skips {
			past = outgrown(term, st.Place.Step.Var)
		}
		j.While, j.Past = join(ir.OpAnd, j.While, while), join(ir.OpOr, j.Past, past)
		if past == nil && while != term {
			rest = append(rest, term)
		}
	}
	return j, rest
}

// outgrown returns a condition that rules out term, and that holds for a run if it does for any younger
// one. It is nil if there is none.
func outgrown(term ir.Expr, loop *ir.Var) ir.Expr {
	call, ok := term.(*ir.Call)
	if !ok {
		return nil
	}
	for _, op := range contraries[call.Op] {
		if past := easesWithAge(&ir.Call{Op: op, Args: call.Args, T: call.T}, loop); past != nil {
			return past
		}
	}
	return nil
}

// contraries are the comparisons that cannot hold together with each.
var contraries = map[ir.Op][]ir.Op{
	ir.OpLt: {ir.OpGe}, ir.OpLe: {ir.OpGt}, ir.OpGt: {ir.OpLe}, ir.OpGe: {ir.OpLt}, ir.OpEq: {ir.OpGt, ir.OpLt},
}

func readsDistinct(e ir.Expr) (found bool) {
	ir.Inspect(e, func(e ir.Expr) {
		if read, ok := e.(*nfa.Read); ok {
			found = found || read.Slot != nil && read.Slot.Count != nil
		}
	})
	return found
}

func readsRank(e ir.Expr) (found bool) {
	ir.Inspect(e, func(e ir.Expr) {
		if read, ok := e.(*nfa.Read); ok {
			a, _ := read.Source.(*ir.Aggregate)
			found = found || a != nil && a.Func.Info().Rank != ir.NoRank
		}
	})
	return found
}

// trend says how a value of an older run compares with a younger run's.
type trend uint8

const (
	unknown trend = iota
	steady
	rises
	falls
)

var opposite = [...]trend{unknown: unknown, steady: steady, rises: falls, falls: rises}

func (t trend) plus(other trend) trend {
	switch {
	case t == steady:
		return other
	case other == steady || other == t:
		return t
	}
	return unknown
}

func isSteady(e ir.Expr) bool {
	r := readsOf(e)
	return !r.run && !r.calls
}

func trendOf(e ir.Expr, loop *ir.Var) trend {
	switch e := e.(type) {
	case *ir.Bound:
		return map[bool]trend{true: steady, false: falls}[e.End]
	case *nfa.Read:
		if a, ok := e.Source.(*ir.Aggregate); ok && a.Var == loop {
			return map[ir.AggregateFunc]trend{ir.Count: rises, ir.Max: rises, ir.Min: falls}[a.Func]
		}
	case *ir.Call:
		switch {
		case isSteady(e):
		case e.Op == ir.OpConvert && e.T.Kind == ir.Float:
			return trendOf(e.Args[0], loop)
		case e.Op == ir.OpSub && e.Args[0].Type().Kind == ir.Time: // which stops at the ends, and does not wrap around
			return trendOf(e.Args[0], loop).plus(opposite[trendOf(e.Args[1], loop)])
		}
	}
	if isSteady(e) {
		return steady
	}
	return unknown
}

// easesWithAge returns a condition that follows from term, and that holds for a run if it does for any
// younger one. It is term itself if that will do, and nil if there is none.
func easesWithAge(term ir.Expr, loop *ir.Var) ir.Expr {
	call, ok := term.(*ir.Call)
	switch {
	case !ok:
		return nil
	case call.Op == ir.OpOr:
		either := &ir.Call{Op: ir.OpOr, T: call.T}
		for _, arg := range call.Args {
			if either.Args = append(either.Args, easesWithAge(arg, loop)); either.Args[len(either.Args)-1] == nil {
				return nil
			}
		}
		if slices.Equal(either.Args, call.Args) {
			return call
		}
		return either
	case !call.Op.Info().Compares || call.Op == ir.OpNe:
		return nil
	}
	left, right := trendOf(call.Args[0], loop), trendOf(call.Args[1], loop)
	if left != steady && right != steady {
		return nil // a NaN on one side could hide a younger run
	}
	switch t := left.plus(opposite[right]); {
	case t == rises && (call.Op == ir.OpGt || call.Op == ir.OpGe), t == falls && (call.Op == ir.OpLt || call.Op == ir.OpLe):
		return call
	case t == rises && call.Op == ir.OpEq:
		return &ir.Call{Op: ir.OpGe, Args: call.Args, T: call.T}
	case t == falls && call.Op == ir.OpEq:
		return &ir.Call{Op: ir.OpLe, Args: call.Args, T: call.T}
	}
	return nil
}

// boundOn takes apart a term that compares one of some aggregates of the loop with a steady value.
func boundOn(term ir.Expr, loop *ir.Var, funcs ...ir.AggregateFunc) (*Lookup, *ir.Aggregate) {
	var found *ir.Aggregate
	l := sides{probe: isSteady, stored: func(e ir.Expr) bool {
		if read, ok := e.(*nfa.Read); ok {
			found, _ = read.Source.(*ir.Aggregate)
			return found != nil && found.Var == loop && slices.Contains(funcs, found.Func)
		}
		return false
	}}.lookup(term)
	if l == nil || l.Offset != nil {
		return nil, nil
	}
	return l, found
}

func (f queue) judgingBySum(term ir.Expr, loop *ir.Var) (j Judging, found bool) {
	l, a := boundOn(term, loop, ir.Sum)
	if l == nil {
		return j, false
	}
	if sum := l.Stored.(*nfa.Read).Running[0]; sum.InLoop() == nfa.Subtracted {
		j = Judging{Sum: sum, Lookup: l, List: &Waitlist{}}
		f.Waitlists = append(f.Waitlists, j.List)
		return j, true
	}
	if l.Op == ir.OpEq {
		return j, false
	}
	j = Judging{While: term, Outlier: &Outlier{Field: a.Field, High: l.Op == ir.OpLt || l.Op == ir.OpLe}}
	f.addCliff(fmt.Sprintf("a sum of floats is judged for each run that holds a %s %s", map[bool]string{false: "negative", true: "positive"}[j.Outlier.High], ir.FormatExpr(a.Field.Of(loop), nil)))
	return j, true
}

// outlierFor returns what a run must hold for a term to be true of its average, minimum, maximum or percentile.
func outlierFor(term ir.Expr, loop *ir.Var) *Outlier {
	l, a := boundOn(term, loop, ir.Avg, ir.Min, ir.Max, ir.Median, ir.Percentile)
	if l == nil || a.Field.Type.Kind != ir.Int && a.Field.Type.Kind != ir.Float {
		return nil
	}
	return &Outlier{Field: a.Field, High: l.Op != ir.OpLt && l.Op != ir.OpLe, Bound: l.Probe}
}
