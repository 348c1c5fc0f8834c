package typing

import (
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

func (c *Checker) distance(e *syntax.Call) ir.Expr {
	if len(e.Args) != 4 {
		c.Report.Errorf(e.At(), "%s takes four arguments, not %d", e.Func.Text, len(e.Args)).
			Hintf("give two places, in degrees: distance_km(a.lat, a.lon, b.lat, b.lon)")
		return nil
	}
	args := c.operands(e.Args)
	if args == nil {
		return nil
	}
	for i, arg := range args {
		if arg = c.adapt(e.Args[i].At(), arg, &ir.Const{T: floatType}); !isNumber(arg) {
			c.Report.Errorf(e.Args[i].At(), "distance_km needs a number of degrees, but this is %s", describe(arg))
			return nil
		}
		args[i] = AsFloat(arg)
	}
	return apply(ir.OpDistance, floatType, args...)
}
