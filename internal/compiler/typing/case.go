package typing

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// choice checks a CASE. Its operands are each condition and its result, and then perhaps the ELSE.
func (c *Checker) choice(e *syntax.Operation, args []ir.Expr) ir.Expr {
	var conds, results []ir.Expr
	var written []syntax.Expr
	for i, arg := range args {
		if i%2 == 0 && i+1 < len(args) {
			conds = append(conds, c.truth(arg, e.Args[i]))
		} else {
			results, written = append(results, arg), append(written, e.Args[i])
		}
	}
	if !c.mix("mix", written, results) || slices.Contains(conds, nil) {
		return nil
	}
	t := results[0].Type()
	if slices.ContainsFunc(results, func(result ir.Expr) bool { return result.Type() != t }) {
		t.Unit = 0
	}
	results = append(results, null(t))
	otherwise := results[len(conds)]
	var kept []ir.Expr
	for i, cond := range conds {
		if IsTrue(cond) {
			otherwise = results[i]
			break
		} else if !isConst(cond) {
			kept = append(kept, cond, results[i])
		}
	}
	if kept == nil {
		return otherwise
	}
	return &ir.Call{Op: ir.OpCase, Args: append(kept, otherwise), T: t}
}

// mix gives some values, in place, the one type that can hold them all.
func (c *Checker) mix(verb string, written []syntax.Expr, args []ir.Expr) bool {
	model := args[0]
	for i, arg := range args {
		if model = c.wider(written[i].At(), verb, model, arg); model == nil {
			return false
		}
	}
	for i, arg := range args {
		if args[i], _ = c.unify(written[i].At(), verb, arg, model); args[i] == nil {
			return false
		}
		args[i] = convert(args[i], model.Type())
	}
	return true
}

// wider returns a value whose type can hold both.
func (c *Checker) wider(pos ir.Pos, verb string, a, b ir.Expr) ir.Expr {
	switch {
	case isNull(b) || a == b:
		return a
	case isNumber(a) && b.Type().Kind == ir.Float:
		return b
	case a.Type().Kind == ir.Float && isNumber(b):
		return a
	}
	left, _ := c.unify(pos, verb, a, b)
	return left
}
