package index

// A list of strings is a subject whose items are all scanned, so its atoms say that some item shows a
// literal. That decides any(list) before a test which is just a set of literals. For a test with more to
// it, the literals that it needs wake the condition, and compiled Go then looks for one item that fits.

import "github.com/cepgen/cepgen/compiler/ir"

// asItemTest reads e as any(list) before a test of a text, and gives that test with the list as its value.
func asItemTest(e *ir.Call) (t test, ok bool) {
	if list, isField := e.Args[0].(*ir.FieldRef); !isField || list.Var != nil || list.Type().Kind != ir.String {
		return t, false
	}
	t, ok = asTest(e.Args[2])
	ok = ok && t.value == e.Args[1] && t.op != ir.OpNe && t.op != ir.OpIsNull
	t.value = e.Args[0]
	return t, ok
}

// someItem returns a formula for e, which asItemTest has read. It is never null.
func (t *translator) someItem(s *subject, e ir.Expr, test test) formula {
	t.inexact = test.op.NeedsAll()
	shown := t.textTest(s, test)
	if t.inexact {
		return t.and(shown, t.opaque(e, t.exprs.id(e), true))
	}
	return shown
}
