package compiler_test

import (
	"math"
	"slices"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/shape"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// checkInvariants holds a program to what the comments of package ir promise.
func checkInvariants(t *testing.T, p *ir.Program) {
	for _, e := range p.Events {
		if !slices.Contains(e.Fields, e.Time) || e.Time.Optional {
			t.Errorf("event %s has no sure time", e.Name)
		}
	}
	for _, q := range p.Queries {
		c := contract{t, q, map[ir.Pattern]bool{}}
		c.pattern(q.Pattern)
		c.keys()
		c.results()
	}
}

type contract struct {
	t    *testing.T
	q    *ir.Query
	seen map[ir.Pattern]bool
}

func (c contract) require(holds bool, what string) {
	if !holds {
		c.t.Errorf("broken promise: %s, in\n%s", what, c.q.Text)
	}
}

func closes(p ir.Pattern) bool { return ir.Find[*ir.Timeout](p) != nil || ir.Find[*ir.End](p) != nil }

func (c contract) pattern(p ir.Pattern) {
	c.require(p != nil && !c.seen[p], "nodes form a tree")
	c.seen[p] = true
	parts := ir.Parts(p)
	switch p := p.(type) {
	case *ir.Step:
		c.require(!p.Var.Negated && slices.Contains(c.q.Vars, p.Var), "a step's variable is listed, and not negated")
		c.conds(p.Conds, p.Var.Event, false)
	case *ir.Not:
		c.require(p.Var.Negated && slices.Contains(c.q.Vars, p.Var), "a NOT's variable is listed, and negated")
		c.conds(p.Conds, p.Var.Event, true)
	case *ir.Seq:
		c.require(len(parts) > 1 && !slices.ContainsFunc(parts[:len(parts)-1], closes), "nothing follows TIMEOUT or END")
	case *ir.And:
		for _, part := range parts {
			_, most := shape.Events(part)
			c.require(len(parts) > 1 && most > 0 && !closes(part), "each operand of AND takes events")
		}
	case *ir.Repeat:
		fewest, most := shape.Events(p.Body)
		c.require(most > 0 && (fewest > 0 || p.Min == 0), "every round takes an event")
		c.require(p.Max == 1 || !closes(p.Body) && (p.Max == ir.Unbounded || p.Max >= max(p.Min, 1)), "a repetition's counts fit")
	case *ir.Guard:
		c.require(!closes(p) && ir.Find[*ir.Step](p.Absent) == nil, "a guard's second part is only absences")
	case *ir.Timeout:
		c.require(c.q.Window != ir.Forever, "TIMEOUT has a window")
	case *ir.End:
		c.require(c.q.Selection == ir.MatchStrict, "END is strict")
	}
	for _, part := range parts {
		c.pattern(part)
	}
}

func (c contract) conds(conds []*ir.Cond, atHand *ir.Event, negated bool) {
	for _, cond := range conds {
		c.require(cond.Expr.Type() == ir.Type{Kind: ir.Bool}, "a condition is a bool")
		c.expr(cond.Expr, atHand)
		ir.Inspect(cond.Expr, func(e ir.Expr) {
			switch e := e.(type) {
			case *ir.FieldRef:
				c.require(negated || !e.Ahead, "only a NOT reads ahead")
			case *ir.Prev:
				c.require(e.Before == nil, "prev in a condition has no Before")
			case *ir.Bound, *ir.VarRef:
				c.require(false, "a condition reads neither the match's bounds nor whole events")
			}
		})
	}
}

func (c contract) keys() {
	model := c.q.Vars[0].Key
	check := func(key []ir.Expr, event *ir.Event) {
		c.require(slices.EqualFunc(key, model, func(a, b ir.Expr) bool { return a.Type().Kind == b.Type().Kind }), "keys agree")
		for _, part := range key {
			c.expr(part, event)
		}
	}
	for _, v := range c.q.Vars {
		check(v.Key, v.Event)
	}
	for _, trigger := range c.q.Triggers() {
		check(trigger.Key, trigger.Event)
		c.conds(trigger.Conds, trigger.Event, false)
	}
}

func (c contract) results() {
	c.expr(c.q.Having, nil)
	for _, column := range c.q.Columns {
		c.expr(column.Expr, nil)
	}
	for i, e := range c.q.Exports {
		c.require(e.Type() == c.q.Output.Fields[i].Type, "an export has its field's type")
		c.expr(e, nil)
	}
}

func (c contract) expr(e ir.Expr, atHand *ir.Event) {
	ir.Inspect(e, func(e ir.Expr) {
		switch e := e.(type) {
		case typing.Node:
			c.require(false, "no untyped node is left")
		case *ir.Const:
			c.require(!math.IsInf(e.Float, 0) && !math.IsNaN(e.Float), "constants are finite")
		case *ir.FieldRef:
			owner := atHand
			if e.Var != nil {
				owner = e.Var.Event
			}
			c.require(owner != nil && slices.Contains(owner.Fields, e.Field), "a field belongs to its event")
		case *ir.Call:
			c.require(operandsFit(e), "the operands of "+expr(e)+" fit")
		}
	})
}

func operandsFit(call *ir.Call) bool {
	all := func(kinds ...ir.Kind) bool {
		return !slices.ContainsFunc(call.Args, func(e ir.Expr) bool { return e.Type().List || !slices.Contains(kinds, e.Type().Kind) })
	}
	first, whole := call.Args[0].Type().Kind, []ir.Kind{ir.Int, ir.Time, ir.Duration}
	switch call.Op {
	case ir.OpAnd, ir.OpOr, ir.OpNot, ir.OpIsTrue:
		return all(ir.Bool)
	case ir.OpEq, ir.OpNe, ir.OpIn:
		return all(first)
	case ir.OpLookup:
		return first == call.Args[1].(*ir.Lookup).Set.Fields[0].Type.Kind
	case ir.OpSize:
		return call.Args[0].Type().List
	case ir.OpItem:
		return call.Args[0].Type().List && call.Args[1].Type().Kind == ir.Int
	case ir.OpAny, ir.OpAll:
		return call.Args[0].Type().List && call.Args[1].Type() == call.Args[0].Type().Element() && call.Args[2].Type().Kind == ir.Bool
	case ir.OpCoalesce:
		return all(call.T.Kind)
	case ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe:
		return all(first) && first != ir.Bool
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpNeg, ir.OpAbs:
		return all(ir.Float) && call.T.Kind == ir.Float || all(whole...) && slices.Contains(whole, call.T.Kind)
	case ir.OpDiv, ir.OpDistance:
		return all(ir.Float)
	case ir.OpMod:
		return all(whole...)
	case ir.OpConvert:
		return (first == ir.Float) != (call.T.Kind == ir.Float) && all(append(whole, ir.Float)...)
	case ir.OpHour, ir.OpWeekday:
		return all(ir.Time)
	case ir.OpCase:
		return first == ir.Bool && len(call.Args)%2 == 1 && !slices.ContainsFunc(call.Results(), func(e ir.Expr) bool { return e.Type().Kind != call.T.Kind })
	case ir.OpSubstr, ir.OpSplitPart:
		return first == ir.String && all(ir.String, ir.Int)
	case ir.OpNetwork:
		return first == ir.IP && all(ir.IP, ir.Int)
	case ir.OpSqrt, ir.OpLn, ir.OpFloor, ir.OpCeil:
		return all(ir.Float)
	case ir.OpBitAnd:
		return all(ir.Int)
	case ir.OpToInt, ir.OpToTime, ir.OpToString:
		return first != call.T.Kind && first < ir.Record
	case ir.OpRound:
		return first == ir.Float
	case ir.OpInCIDR:
		return first == ir.IP
	case ir.OpIsNull:
		return first != ir.Record
	}
	return all(ir.String)
}
