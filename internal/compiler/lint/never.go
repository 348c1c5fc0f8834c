package lint

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/shape"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// obstacle is a proof that something cannot match.
type obstacle struct {
	pos    ir.Pos
	reason string
}

func (l linter) neverMatches() {
	found := l.blocked(l.Pattern)
	if fewest, _ := shape.Events(l.Pattern); l.EventWindow > 0 && fewest > l.EventWindow {
		found = &obstacle{l.Pos, fmt.Sprintf("it needs %d events, but its window holds %d", fewest, l.EventWindow)}
	}
	if found == nil && l.Having != nil {
		found = l.havingFails()
	}
	if found != nil {
		l.report.Warnf(found.pos, "query %s can never match: %s", l.Name, found.reason)
		return
	}
	for _, step := range ir.Find[*ir.Step](l.Pattern) {
		if found := l.blocked(step); found != nil {
			l.report.Warnf(found.pos, "step %s can never match: %s", step.Var.Name, found.reason)
		}
	}
}

// blocked finds a step that p cannot do without, and that no event can fill.
func (l linter) blocked(p ir.Pattern) *obstacle {
	switch p := p.(type) {
	case *ir.Step:
		return l.blockedStep(p)
	case *ir.Repeat:
		if p.Min == 0 {
			return nil
		}
	case *ir.Or:
		if slices.ContainsFunc(p.Parts, func(part ir.Pattern) bool { return l.blocked(part) == nil }) {
			return nil
		}
		return &obstacle{l.Pos, "no alternative of an OR can match"}
	}
	for _, part := range ir.Parts(p) {
		if found := l.blocked(part); found != nil {
			return found
		}
	}
	return nil
}

func (l linter) blockedStep(step *ir.Step) *obstacle {
	if l.Until != nil && l.Until.Event == step.Var.Event && l.Until.Conds == nil && !slices.Contains(shape.First[*ir.Step](l.Pattern), step) {
		return &obstacle{step.Pos, fmt.Sprintf("UNTIL ends the run at every %s, before a step can take it", step.Var.Event.Name)}
	}
	var known facts
	for _, cond := range step.Conds {
		switch {
		case cond.Awaits != nil:
		case !known.admit(cond.Expr):
			return &obstacle{cond.Pos, fmt.Sprintf("no event meets all the conditions on %s", step.Var.Name)}
		case l.defiesTime(step, cond.Expr):
			return &obstacle{cond.Pos, "this condition contradicts the order of the steps, or the window"}
		}
	}
	return nil
}

func (l linter) havingFails() *obstacle {
	var known facts
	for _, v := range l.Vars[:min(len(l.Vars), maxFacts/4)] {
		count := ir.FormatExpr(&ir.Aggregate{Func: ir.Count, Var: v}, nil)
		fewest, most := shape.EventsOf(l.Pattern, v)
		if l.EventWindow > 0 {
			most = min(most, l.EventWindow)
		}
		known = append(known, fact{count, ir.OpGe, &ir.Const{Int: int64(fewest)}})
		if most < shape.Many {
			known = append(known, fact{count, ir.OpLe, &ir.Const{Int: int64(most)}})
		}
	}
	for _, cond := range typing.Conds(l.Pos, l.Having) {
		if !known.admit(cond.Expr) {
			return &obstacle{l.Pos, "no match of its pattern meets HAVING"}
		}
	}
	return nil
}

// defiesTime spots b.ts < a.ts on a step after a, and b.ts - a.ts > d where the window is no longer than d.
func (l linter) defiesTime(step *ir.Step, e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	if !ok || call.Op != ir.OpLt && call.Op != ir.OpGt {
		return false
	}
	small, large := call.Args[0], call.Args[1]
	if call.Op == ir.OpGt {
		small, large = large, small
	}
	ownAndEarlier := func(own, earlier ir.Expr) bool {
		a, _ := own.(*ir.FieldRef)
		b, _ := earlier.(*ir.FieldRef)
		return a != nil && b != nil && a.Var == nil && a.Field == step.Var.Event.Time && b.Var != nil && b.Field == b.Var.Event.Time
	}
	limit, _ := small.(*ir.Const)
	span, _ := large.(*ir.Call)
	return ownAndEarlier(small, large) || limit != nil && span != nil && span.Op == ir.OpSub &&
		ownAndEarlier(span.Args[0], span.Args[1]) && l.Window != ir.Forever && !l.Each && limit.Int >= int64(l.Window)
}

// fact is a comparison of a value with a constant.
type fact struct {
	subject string
	op      ir.Op
	bound   *ir.Const
}

// facts are conditions that must all hold.
type facts []fact

// maxFacts bounds the work, which is quadratic.
const maxFacts = 200

// admit adds a condition, and reports false if it surely cannot hold along with the others.
func (known *facts) admit(e ir.Expr) bool {
	if _, constant := e.(*ir.Const); constant {
		return typing.IsTrue(e)
	}
	f := asFact(e)
	if slices.ContainsFunc(*known, func(g fact) bool { return f.subject == g.subject && (f.excludes(g) || g.excludes(f)) }) {
		return false
	}
	if len(*known) < maxFacts {
		*known = append(*known, f)
	}
	return true
}

func asFact(e ir.Expr) fact {
	if call, ok := e.(*ir.Call); ok {
		if call.Op == ir.OpNot {
			return fact{ir.FormatExpr(call.Args[0], nil), ir.OpEq, &ir.Const{}}
		}
		if info := call.Op.Info(); info.Compares {
			if bound, ok := call.Args[1].(*ir.Const); ok {
				return fact{ir.FormatExpr(call.Args[0], nil), call.Op, bound}
			}
			if bound, ok := call.Args[0].(*ir.Const); ok {
				return fact{ir.FormatExpr(call.Args[1], nil), info.Mirrored, bound}
			}
		}
	}
	return fact{ir.FormatExpr(e, nil), ir.OpEq, &ir.Const{Bool: true}}
}

func (f fact) excludes(g fact) bool {
	if f.op == ir.OpEq {
		return !typing.Holds(g.op, f.bound, g.bound)
	}
	if (f.op == ir.OpGt || f.op == ir.OpGe) && (g.op == ir.OpLt || g.op == ir.OpLe) {
		return !typing.Holds(g.op, f.bound, g.bound) || !typing.Holds(f.op, g.bound, f.bound)
	}
	return false
}
