package index

// Three-valued conditions become two-valued formulas by asking of each expression either whether it
// is true or whether it is false. NOT swaps the question, and a null answers no to both.

import (
	"math"
	"net/netip"

	"github.com/cepgen/cepgen/compiler/ir"
)

type translator struct {
	*formulas
	exprs    *exprTable
	subjects map[exprID]*subject
	answers  map[question]formula
	inexact  bool // the formula for a list may hold though no item passes the test
}

type question struct {
	e    ir.Expr
	want bool
}

func newTranslator(conds []ir.Expr) *translator {
	exprs := newExprTable()
	return &translator{formulas: newFormulas(), exprs: exprs, subjects: findSubjects(conds, exprs), answers: map[question]formula{}}
}

// is returns a formula that holds when e has the wanted value.
func (t *translator) is(e ir.Expr, want bool) formula {
	f, known := t.answers[question{e, want}]
	if !known {
		f = t.translate(e, want)
		t.answers[question{e, want}] = f
	}
	return f
}

func (t *translator) translate(e ir.Expr, want bool) formula {
	switch e := e.(type) {
	case *ir.Const:
		return always.negatedIf(e.Null || e.Bool != want)
	case *ir.Call:
		if f, ok := t.logic(e, want); ok {
			return f
		}
	}
	if test, ok := asTest(e); ok {
		if s := t.subjects[t.exprs.id(test.value)]; s != nil && s.isList() {
			return t.someItem(s, e, test).negatedIf(!want)
		} else if s != nil {
			return t.test(s, test, want)
		}
	}
	return t.opaque(e, t.exprs.id(e), want)
}

// logic translates the calls that only combine conditions.
func (t *translator) logic(e *ir.Call, want bool) (f formula, ok bool) {
	switch e.Op {
	case ir.OpNot:
		return t.is(e.Args[0], !want), true
	case ir.OpIsTrue:
		return t.is(e.Args[0], true).negatedIf(!want), true
	case ir.OpAnd, ir.OpOr:
		operands := make([]formula, len(e.Args))
		for i, arg := range e.Args {
			operands[i] = t.is(arg, want)
		}
		if e.Op == ir.OpAnd == want {
			return t.and(operands...), true
		}
		return t.or(operands...), true
	}
	if len(e.Args) != 2 {
		return never, false
	}
	c, isConst := e.Args[1].(*ir.Const)
	if !isConst || c.Null || c.T.Kind != ir.Bool {
		return never, false
	}
	switch e.Op {
	case ir.OpCoalesce:
		if c.Bool == want {
			return t.is(e.Args[0], !want).not(), true
		}
		return t.is(e.Args[0], want), true
	case ir.OpEq, ir.OpIn:
		return t.is(e.Args[0], want == c.Bool), true
	case ir.OpNe:
		return t.is(e.Args[0], want != c.Bool), true
	}
	return never, false
}

func (t *translator) test(s *subject, test test, want bool) formula {
	switch {
	case test.op == ir.OpIsNull:
		return t.present(s).negatedIf(want)
	case s.Domain != Texts:
		ranges := rangesOf(s, test)
		if !want {
			ranges = complement(ranges)
		}
		return t.inRanges(s, ranges)
	case want == (test.op == ir.OpNe):
		return t.and(t.present(s), t.textTest(s, test).not())
	}
	return t.textTest(s, test)
}

// rangesOf returns the keys for which a test is true.
func rangesOf(s *subject, t test) (ranges []Range) {
	switch t.op {
	case ir.NoOp:
		return []Range{{1, 1}}
	case ir.OpIn:
		for _, c := range t.constants {
			key := keyOf(s, c)
			ranges = append(ranges, Range{key, key})
		}
		return union(ranges)
	case ir.OpInCIDR:
		for _, c := range t.constants {
			ranges = appendNetwork(ranges, s.Cuts, netip.MustParsePrefix(c.String))
		}
		return union(ranges)
	}
	top := int64(math.MaxInt64)
	if s.Domain == Floats {
		top = floatKey(math.Inf(1))
	}
	return compared(t.op, keyOf(s, t.constants[0]), top)
}

func keyOf(s *subject, c *ir.Const) int64 {
	switch {
	case s.Domain == Floats:
		return floatKey(c.Float)
	case s.Domain == Addresses:
		return addressKey(s.Cuts, c.IP)
	case s.Domain == Bools && c.Bool:
		return 1
	}
	return c.Int
}
