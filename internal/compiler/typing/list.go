package typing

// any(list) and all(list) stand for one item of the list in the test that they are an operand of. That
// test is checked as any other, and then wrapped in an ir.OpAny or an ir.OpAll.

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

var quantifiers = map[string]ir.Op{"any": ir.OpAny, "all": ir.OpAll}

// listOperation checks e if it takes a list, and says whether it does.
func (c *Checker) listOperation(e *syntax.Operation) (result ir.Expr, found bool) {
	for _, operand := range tested(e) {
		call, ok := operand.(*syntax.Call)
		if !ok || c.items[call] != nil || quantifiers[strings.ToLower(call.Func.Text)] == ir.NoOp {
			continue
		}
		if list, found := c.listArgument(call); found {
			return c.quantify(quantifiers[strings.ToLower(call.Func.Text)], list, call, func(ir.Expr) ir.Expr { return c.operation(e) }), true
		}
	}
	switch e.Op {
	case "[]":
		return c.item(e), true
	case "IN NAME":
		return c.inList(e), true
	}
	return nil, false
}

// tested returns the operands of a test that may be any(list) or all(list).
func tested(e *syntax.Operation) []syntax.Expr {
	inner, _ := e.Args[0].(*syntax.Operation)
	switch {
	case e.Op == "NOT" && inner != nil && e.Pos == inner.Pos: // the NOT of x NOT IN or IS NOT NULL is part of the test
		return tested(inner)
	case slices.Contains([]string{"AND", "OR", "NOT", "+", "-", "*", "/", "%", "CASE", "[]"}, e.Op):
		return nil
	case comparisons[e.Op] != ir.NoOp:
		return e.Args
	}
	return e.Args[:1]
}

// listArgument returns the one argument of a call, if it is a list. With any other, the function is
// not one of lists, and may be the user's.
func (c *Checker) listArgument(call *syntax.Call) (list ir.Expr, found bool) {
	// With a slice, as with anything but a list, a function of the user's comes first.
	takesSlice := quantifiers[strings.ToLower(call.Func.Text)] != ir.NoOp && !c.isUsers(call.Func.Text)
	if len(call.Args) != 1 || call.Distinct || !takesSlice && !mayBeList(call.Args[0]) {
		return nil, false
	}
	value := c.expr(call.Args[0])
	if value != nil && !value.Type().List && !(takesSlice && value.Type().Kind == ir.Go) {
		return nil, false
	}
	return c.readable(value, call.Args[0]), true
}

// mayBeList keeps the arguments that are checked twice small.
func mayBeList(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Call:
		return len(e.Args) == 1 && isRef(e.Args[0])
	case *syntax.Operation:
		_, fixed := e.Args[len(e.Args)-1].(*syntax.Literal)
		return e.Op == "[]" && fixed && mayBeList(e.Args[0])
	}
	return isRef(e)
}

func isRef(e syntax.Expr) bool {
	_, ok := e.(*syntax.Ref)
	return ok
}

// readable returns a list that a field holds, or reports that value is something else.
func (c *Checker) readable(value ir.Expr, at syntax.Node) ir.Expr {
	aggregate, _ := value.(*ir.Aggregate)
	if value != nil && value.Type().Kind == ir.Go && !value.Type().List {
		if value = c.Go.Items(value, at.At()); value == nil || value.Type().List {
			return value
		}
	}
	switch {
	case value == nil:
	case !value.Type().List && value.Type().Kind == ir.Go:
		c.Report.Errorf(at.At(), "a list, a slice or an array is needed here, but this is %s", describe(value)).Hintf("a map has the key k if m[k] IS NOT NULL")
	case !value.Type().List:
		c.Report.Errorf(at.At(), "a list is needed here, but this is %s", describe(value)).Hintf("declare the field as a list, such as: []string")
	case value.Type().Kind == ir.Record || value.Type().Kind == ir.Go || aggregate != nil && aggregate.Func == ir.List:
		c.refuseList(value, at)
	default:
		return value
	}
	return nil
}

// refuseList reports a list that stands where it cannot.
func (c *Checker) refuseList(list ir.Expr, at syntax.Node) {
	if aggregate, ok := list.(*ir.Aggregate); ok && aggregate.Func == ir.List || list.Type().Kind == ir.Record || list.Type().Kind == ir.Go {
		c.Report.Errorf(at.At(), "a list can only be a whole column of RETURN")
		return
	}
	c.Report.Errorf(at.At(), "this is a list, where one value is needed").Hintf("write any(list) or all(list) before a test, x IN list, len(list) or list[1]")
}

// quantify applies a test to the items of a list. Meanwhile the call, if there is one, stands for the item.
func (c *Checker) quantify(op ir.Op, list ir.Expr, call *syntax.Call, test func(item ir.Expr) ir.Expr) ir.Expr {
	if list == nil {
		return nil
	}
	item := &ir.Item{T: list.Type().Element(), Depth: len(c.items)}
	if c.items == nil {
		c.items, c.lists = map[*syntax.Call]*ir.Item{}, map[*ir.Item]ir.Expr{}
	}
	if c.lists[item] = list; call != nil {
		c.items[call] = item
		defer delete(c.items, call)
	}
	holds := test(item)
	if holds == nil {
		return nil
	}
	return &ir.Call{Op: op, Args: []ir.Expr{list, item, holds}, T: boolType}
}

func (c *Checker) inList(e *syntax.Operation) ir.Expr {
	value, list := c.operand(e.Args[0]), c.readable(c.expr(e.Args[1]), e.Args[1])
	if value == nil {
		return nil
	}
	return c.quantify(ir.OpAny, list, nil, func(item ir.Expr) ir.Expr { return c.compare(e.Pos, ir.OpEq, value, item) })
}

// item checks x[index], and the names after it.
func (c *Checker) item(e *syntax.Operation) ir.Expr {
	value := c.expr(e.Args[0])
	isGo := value != nil && value.Type().Kind == ir.Go && !value.Type().List
	if !isGo && value != nil && e.Members != nil && ir.OriginOf(value) == nil {
		c.Report.Errorf(e.Args[0].At(), "this must be the name of a table")
		return nil
	} else if !isGo {
		value = c.readable(value, e.Args[0])
	}
	switch index := c.operand(e.Args[1]); {
	case value == nil || index == nil:
		return nil
	case isGo:
		value = c.Go.Subscript(c, value, index, e.Args[1].At())
	default:
		if index = c.Position(e.Args[1].At(), index); index == nil {
			return nil
		}
		value = apply(ir.OpItem, value.Type().Element(), value, index)
	}
	for i := 0; i < len(e.Members) && value != nil; i++ {
		value = c.Go.Member(value, e.Members[i])
	}
	return value
}

// Position checks the place of an item.
func (c *Checker) Position(pos ir.Pos, index ir.Expr) ir.Expr {
	index = c.As(pos, "a position in a list", index, intType)
	if constant, ok := index.(*ir.Const); ok && !constant.Null && constant.Int < 1 {
		c.Report.Errorf(pos, "the items of a list count from 1").Hintf("the last is list[len(list)]")
		return nil
	}
	return index
}

// listCall checks e if it is a function of a list, and says whether it is.
func (c *Checker) listCall(name string, e *syntax.Call) (result ir.Expr, found bool) {
	if item := c.items[e]; item != nil {
		return item, true
	}
	if name != "len" && quantifiers[name] == ir.NoOp {
		return nil, false
	}
	switch list, found := c.listArgument(e); {
	case list == nil:
		return nil, found
	case name == "len":
		return apply(ir.OpSize, intType, list), true
	}
	c.Report.Errorf(e.At(), "%s(list) must stand right before a comparison or a test", name).Hintf("write it as in: %s(ports) < 1024", name)
	return nil, true
}
