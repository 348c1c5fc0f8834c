package oracle

import (
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Evaluate computes an expression whose nodes, but for constants and calls, come from leaf.
func Evaluate(e ir.Expr, leaf func(ir.Expr) Value) Value {
	switch e := e.(type) {
	case *ir.Const:
		return constant(e)
	case *ir.Call:
		args := make([]Value, len(e.Args))
		for i, arg := range e.Args {
			args[i] = Evaluate(arg, leaf)
		}
		return apply(e.Op, args, time.UTC)
	}
	return leaf(e)
}
