package oracle

import (
	"maps"

	"github.com/cepgen/cepgen/compiler/ir"
)

// onList applies an operator whose first operand is a list.
func (sc scope) onList(call *ir.Call) Value {
	list, present := sc.eval(call.Args[0]).([]Value)
	switch {
	case !present:
		return nil
	case call.Op == ir.OpSize:
		return int64(len(list))
	case call.Op == ir.OpItem:
		if position, ok := sc.eval(call.Args[1]).(int64); ok && 1 <= position && position <= int64(len(list)) {
			return list[position-1]
		}
		return nil
	}
	var outcomes []Value
	for _, item := range list {
		inner := sc
		inner.items = map[ir.Expr]Value{call.Args[1]: item}
		maps.Copy(inner.items, sc.items)
		outcomes = append(outcomes, inner.eval(call.Args[2]))
	}
	return decide(outcomes, call.Op == ir.OpAny)
}
