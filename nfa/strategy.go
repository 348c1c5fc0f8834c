package nfa

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Strategy is how a family's runs are stored and advanced. Each is more general than the one before.
type Strategy uint8

const (
	// Instant has no runs: one event is a match.
	Instant Strategy = iota
	// Queue moves all the runs at one place together, and keeps their aggregates as running totals.
	Queue
	// Single updates each run in place, since it never has a second thread.
	Single
	// Threads lets a run split.
	Threads
)

func (s Strategy) String() string {
	return [...]string{"instant", "queue", "single thread", "threads"}[s]
}

func (f *Family) chooseStrategy(plain bool) {
	if f.Strategy, f.Why = Threads, "asked for"; plain {
		return
	}
	if f.Why = f.whyThreads(); f.Why != "" {
		return
	}
	if f.Strategy = Instant; f.isInstant() {
		return
	}
	if f.Strategy, f.Why = Single, f.whyNoQueue(); f.Why == "" {
		f.Strategy = Queue
		f.planStages()
	}
}

func (f *Family) whyThreads() string {
	for _, p := range f.Root.Places {
		edges := p.AllEdges()
		for i, e := range edges {
			name := e.To.Var.Name
			switch {
			case p != f.Start() && (f.Selection == ir.MatchAny || e.To.Any && f.Selection == ir.MatchNext):
				return fmt.Sprintf("%s tries every event", name)
			case e.Opens:
				return fmt.Sprintf("%s only opens an alternative or a round", name)
			case e.To.Owners != p.Owners && !e.To.Leaf:
				return fmt.Sprintf("the queries part at %s", name)
			}
			for _, other := range edges[:i] {
				if other.To.Owners.meets(e.To.Owners) && !disjoint(other.To, e.To) && !e.excludes(other) {
					return fmt.Sprintf("one event may fit both %s and %s", other.To.Var.Name, name)
				}
			}
		}
	}
	return ""
}

func (f *Family) isInstant() bool {
	return len(f.Slots) == 1 && len(f.Gaps) == 0 && !f.Space.twoSided &&
		!slices.ContainsFunc(f.Steps, func(s *Step) bool { return !s.Leaf || len(s.Conds) > 0 }) &&
		!slices.ContainsFunc(f.Members, func(m *Member) bool { return m.Query.Suppress != ir.Never || m.Lift != nil })
}

// disjoint reports whether no event can qualify for both steps in one thread.
func disjoint(a, b *Step) bool {
	return a.Var.Event != b.Var.Event || clash(demands(a.Filter, a.Conds), demands(b.Filter, b.Conds))
}

func demands(filter *Filter, conds []*Cond) []ir.Expr {
	var all []ir.Expr
	for _, fact := range filter.Facts {
		if fact.Expr != nil {
			all = append(all, fact.Expr)
		}
	}
	for _, c := range conds {
		if len(c.Awaits) == 0 {
			all = append(all, c.Source)
		}
	}
	return all
}

func clash(these, those []ir.Expr) bool {
	for _, a := range these {
		for _, b := range those {
			if asComparison(a).excludes(asComparison(b)) {
				return true
			}
		}
	}
	return false
}

// comparison is a condition as the outcomes of comparing two operands for which it holds.
type comparison struct {
	left, right ir.Expr
	outcomes    uint8
}

const (
	less uint8 = 1 << iota
	equal
	greater
	unordered // a NaN
)

var outcomesOf = map[ir.Op]uint8{
	ir.OpLt: less, ir.OpLe: less | equal, ir.OpEq: equal,
	ir.OpGe: greater | equal, ir.OpGt: greater, ir.OpNe: less | greater | unordered,
}

func asComparison(e ir.Expr) comparison {
	if call, ok := e.(*ir.Call); ok {
		if outcomes, ok := outcomesOf[call.Op]; ok {
			return comparison{call.Args[0], call.Args[1], outcomes}
		}
		if call.Op == ir.OpNot {
			c := asComparison(call.Args[0])
			c.outcomes ^= less | equal | greater | unordered
			return c
		}
	}
	return comparison{e, &ir.Const{T: ir.Type{Kind: ir.Bool}, Bool: true}, equal}
}

func (c comparison) excludes(other comparison) bool {
	text := func(e ir.Expr) string {
		return ir.FormatExpr(e, func(v *ir.Var) string { return fmt.Sprintf("%p", v) })
	}
	if text(c.left) != text(other.left) {
		return false
	}
	if text(c.right) == text(other.right) {
		return c.outcomes&other.outcomes == 0
	}
	x, _ := c.right.(*ir.Const)
	y, _ := other.right.(*ir.Const)
	if x == nil || y == nil || x.Null || y.Null || c.outcomes&other.outcomes&unordered != 0 {
		return false
	}
	order := cmp.Or(cmp.Compare(x.Int, y.Int), cmp.Compare(x.Float, y.Float), cmp.Compare(x.String, y.String), x.IP.Compare(y.IP))
	switch {
	case order < 0:
		return c.outcomes&greater == 0 && other.outcomes&less == 0
	case order > 0:
		return c.outcomes&less == 0 && other.outcomes&greater == 0
	}
	return x.Bool != y.Bool && c.outcomes == equal && other.outcomes == equal
}
