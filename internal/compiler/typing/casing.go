package typing

import (
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

var recasings = map[ir.Op]func(string) string{ir.OpLower: strings.ToLower, ir.OpUpper: strings.ToUpper}

// warnOfCase warns of the first constant that the result of lower or upper is tested for, and can
// never show. The subject is args[0].
func (c *Checker) warnOfCase(op ir.Op, written []syntax.Expr, args []ir.Expr) {
	subject, ok := args[0].(*ir.Call)
	match := op.Info().Match
	if !ok || recasings[subject.Op] == nil || match != nil && (match.Folds || match.Syntax == ir.RegexpSyntax) {
		return
	}
	recase := recasings[subject.Op]
	for i, arg := range args {
		constant, ok := arg.(*ir.Const)
		if !ok {
			continue
		}
		needed := constant.String
		if match != nil {
			needed, _ = match.AsLike(needed)
		}
		if recase(needed) == needed {
			continue
		}
		outcome := "never holds"
		if op == ir.OpNe {
			outcome = "is never false"
		}
		c.Report.Warnf(written[i].At(), "this text is not in %s case, so the test of %[1]s(...) for it %s", subject.Op, outcome).
			Hintf("write %.100s", ir.FormatExpr(&ir.Const{T: stringType, String: recase(constant.String)}, nil))
		return
	}
}
