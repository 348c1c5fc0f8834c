// Package typing turns written expressions into typed ones, with conversions made explicit and
// constants folded. What names mean is left to a Scope.
//
// A nil expression stands for an error that has been reported, so that one mistake gives one message.
package typing

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// Scope gives meaning to the leaves of an expression. It reports its own errors.
type Scope interface {
	Ref(*syntax.Ref) ir.Expr
	Path(*syntax.Path) ir.Expr
	// Summary resolves a call that reads a variable, not a value: an aggregate, prev or tag.
	Summary(name string, call *syntax.Call) ir.Expr
}

// Node is how a Scope returns the text of a tree's node, whose type depends on its use: it is a
// number beside a number. No Node is left in a checked expression.
type Node struct{ Text ir.Expr }

// Type implements ir.Expr.
func (Node) Type() ir.Type { return stringType }

var (
	intType      = ir.Type{Kind: ir.Int}
	floatType    = ir.Type{Kind: ir.Float}
	stringType   = ir.Type{Kind: ir.String}
	boolType     = ir.Type{Kind: ir.Bool}
	timeType     = ir.Type{Kind: ir.Time}
	durationType = ir.Type{Kind: ir.Duration}
)

// operatorsPerLevel is how many operators of a chain such as a + b + c count as one level of nesting.
const operatorsPerLevel = 10

// Checker checks expressions in one scope.
type Checker struct {
	Report *diag.Reporter
	Scope  Scope
	Funcs  Funcs    // or nil
	Sets   Sets     // or nil
	Go     GoValues // nil where no value is one
	// Expand, if set, replaces the definitions in an expression. It returns nil after an error.
	Expand   func(syntax.Expr) syntax.Expr
	MaxDepth int
	depth    int
	items    map[*syntax.Call]*ir.Item // what each any(list) and all(list) stands for, while its test is checked
	lists    map[*ir.Item]ir.Expr      // that each item is of
}

// Column checks an expression whose value may be a list or an event.
func (c *Checker) Column(e syntax.Expr) ir.Expr { return text(c.expr(e)) }

// Value checks an expression that must give a single value.
func (c *Checker) Value(e syntax.Expr) ir.Expr { return text(c.operand(e)) }

// Condition checks an expression that must be true or false.
func (c *Checker) Condition(e syntax.Expr) ir.Expr { return c.truth(c.operand(e), e) }

// As gives a value the type that something needs, or reports that it cannot.
func (c *Checker) As(pos ir.Pos, needs string, value ir.Expr, t ir.Type) ir.Expr {
	wanted, before := &ir.Const{T: t}, c.Report.ErrorCount()
	adapted := c.adapt(pos, value, &ir.Param{Default: wanted})
	switch kind := adapted.Type().Kind; {
	case c.Report.ErrorCount() > before:
		return nil
	case kind == ir.Int && t.Kind == ir.Float:
		return AsFloat(adapted)
	case kind != t.Kind:
		hintMismatch(c.Report.Errorf(pos, "%s needs %s, but this is %s", needs, describe(wanted), describe(value)), wanted, value)
		return nil
	}
	return adapted
}

func (c *Checker) truth(value ir.Expr, at syntax.Node) ir.Expr {
	if node, ok := value.(Node); ok {
		if path, ok := node.Text.(*ir.NodeText); ok {
			return &ir.NodeExists{Path: path.Path}
		}
	}
	switch {
	case value == nil:
		return nil
	case isNull(value):
		return null(boolType)
	case value.Type().Kind != ir.Bool:
		c.Report.Errorf(at.At(), "a condition must be true or false, but this is %s", describe(value)).Hintf("compare it with something")
		return nil
	}
	return value
}

func (c *Checker) operand(e syntax.Expr) ir.Expr {
	value := c.expr(e)
	switch {
	case value == nil:
	case value.Type().Kind == ir.Record:
		c.Report.Errorf(e.At(), "this is a whole event, where a value is needed").Hintf("name one of its fields")
		return nil
	case value.Type().List:
		c.refuseList(value, e)
		return nil
	}
	return value
}

// operands checks them all, to report every error, and returns nil if any has one.
func (c *Checker) operands(args []syntax.Expr) []ir.Expr {
	values := make([]ir.Expr, len(args))
	for i, arg := range args {
		values[i] = c.operand(arg)
	}
	if slices.Contains(values, nil) {
		return nil
	}
	return values
}

func (c *Checker) expr(e syntax.Expr) ir.Expr {
	if c.depth == 0 && c.Expand != nil {
		e = c.Expand(e)
	}
	c.depth++
	defer func() { c.depth-- }()
	switch e := e.(type) {
	case *syntax.Literal:
		return e.Value
	case *syntax.Ref:
		return c.Scope.Ref(e)
	case *syntax.Path:
		return c.Scope.Path(e)
	case *syntax.Call:
		return c.call(e)
	case *syntax.Operation:
		if c.depth/operatorsPerLevel > c.MaxDepth {
			c.Report.Limit(e.At(), "the nesting of this chain of operators", c.MaxDepth, " levels", "--max-query-depth")
			return nil
		}
		return c.operation(e)
	}
	return nil
}

func (c *Checker) operation(e *syntax.Operation) ir.Expr {
	if result, found := c.setOperation(e); found {
		return result
	}
	if result, found := c.listOperation(e); found {
		return result
	}
	if e.Op == "IS NULL" {
		return c.isNull(e.Args[0])
	}
	if textMatches[e.Op] != ir.NoOp {
		return c.textMatch(e)
	}
	args := c.operands(e.Args)
	if args == nil {
		return nil
	}
	switch e.Op {
	case "AND", "OR", "NOT", "IS TRUE":
		return c.logic(e, args)
	case "+", "-", "*", "/", "%":
		return c.arithmetic(e, args)
	case "IN":
		return c.in(e, args)
	case "IN CIDR":
		return c.inCIDR(e, args)
	case "CASE":
		return c.choice(e, args)
	case "BETWEEN":
		return c.between(e, args)
	}
	return c.comparison(e, args)
}

func (c *Checker) logic(e *syntax.Operation, args []ir.Expr) ir.Expr {
	for i := range args {
		args[i] = c.truth(args[i], e.Args[i])
	}
	switch {
	case slices.Contains(args, nil):
		return nil
	case e.Op == "AND":
		return And(args...)
	case e.Op == "OR":
		return Or(args...)
	case e.Op == "IS TRUE":
		return apply(ir.OpIsTrue, boolType, args[0])
	}
	return Not(args[0])
}

func (c *Checker) isNull(arg syntax.Expr) ir.Expr {
	switch value := c.expr(arg).(type) {
	case nil:
		return nil
	case *ir.VarRef:
		return NoEvents(value.Var)
	default:
		if value.Type().List {
			c.Report.Errorf(arg.At(), "a list is never null").Hintf("it is empty if len(list) = 0")
			return nil
		}
		if value.Type().Kind == ir.Go {
			if value = c.Go.Presence(value, arg.At()); value == nil {
				return nil
			}
		}
		return apply(ir.OpIsNull, boolType, text(value))
	}
}

// FewerEvents holds while a variable has fewer than n events.
func FewerEvents(v *ir.Var, n int) ir.Expr {
	if n == 1 {
		return NoEvents(v)
	}
	return apply(ir.OpLt, boolType, &ir.Aggregate{Func: ir.Count, Var: v}, &ir.Const{T: intType, Int: int64(n)})
}

// NoEvents is the condition that v has taken no event.
func NoEvents(v *ir.Var) ir.Expr {
	return apply(ir.OpEq, boolType, &ir.Aggregate{Func: ir.Count, Var: v}, &ir.Const{T: intType})
}

// text settles a node as a string.
func text(e ir.Expr) ir.Expr {
	if node, ok := e.(Node); ok {
		return node.Text
	}
	return e
}

// Number settles a node as a number, and leaves other expressions as they are.
func Number(e ir.Expr) ir.Expr {
	if node, ok := e.(Node); ok {
		return apply(ir.OpNumber, floatType, node.Text)
	}
	return e
}

func isNode(e ir.Expr) bool {
	_, ok := e.(Node)
	return ok
}

func isNumber(e ir.Expr) bool { return e.Type().Kind == ir.Int || e.Type().Kind == ir.Float }

func isNull(e ir.Expr) bool {
	c, ok := e.(*ir.Const)
	return ok && c.Null
}

func null(t ir.Type) ir.Expr { return &ir.Const{T: t, Null: true} }

// describe names a value's type, for a message.
func describe(e ir.Expr) string {
	switch kind := e.Type().Kind; {
	case isNull(e):
		return "null"
	case isNode(e):
		return "a node's text"
	case kind == ir.Int || kind == ir.IP:
		return "an " + kind.String()
	}
	return "a " + e.Type().String()
}
