package expr

import "github.com/cepgen/cepgen/compiler/ir"

// listCall spells an operator that takes a list.
func (s Speller) listCall(e *ir.Call) Value {
	switch e.Op {
	case ir.OpSize:
		list := s.Value(e.Args[0])
		return Value{Code: Atom("int64(len($))", list.Code), Valid: list.Valid}
	case ir.OpItem:
		item := s.storedItem(e)
		item.Code = Computed(item.Code, e.T)
		return item
	}
	holds := s.quantified(e, true)
	if s.neverNull(e.Args[2]) {
		return Value{Code: holds, Valid: s.Value(e.Args[0]).Valid}
	}
	return Value{Code: holds, Valid: Or(holds, s.quantified(e, false))}
}

func (s Speller) storedItem(e *ir.Call) Value {
	list, index := s.Value(e.Args[0]), s.Value(e.Args[1])
	return Value{
		Code:  Atom("runtime.Item($, $)", list.Code, index.Code),
		Valid: And(list.Valid, index.Valid, Atom("runtime.HasItem($, $)", list.Code, index.Code)),
		Kept:  list.Kept,
	}
}

// quantified spells whether an OpAny or an OpAll has the wanted value. One item can make the first true,
// or the second false. For the other outcome, no item may fail to give it.
func (s Speller) quantified(e *ir.Call, want bool) Term {
	list, item, test := s.Value(e.Args[0]), e.Args[1].(*ir.Item), s.is(e.Args[2], want)
	some := func(test Term) Term {
		return Atom("slices.ContainsFunc($, func($ $) bool { return $ })", list.Code, item.Name(), s.Constants.Names.Type(item.T, false), test)
	}
	if e.Op == ir.OpAny == want {
		return And(list.Valid, some(test))
	}
	return And(list.Valid, Not(some(Not(test))))
}
