package expr

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

var (
	keyWords = map[ir.Kind]string{ir.String: "String", ir.Int: "Int", ir.IP: "IP"}
	getters  = map[ir.Kind]string{ir.String: "Text", ir.Int: "Int", ir.Float: "Float", ir.Bool: "Bool", ir.IP: "IP", ir.Time: "Int"}
)

// lookup asks the matcher's sets.Set, which Leaf spells.
func (s Speller) lookup(e *ir.Call) Value {
	l := e.Args[1].(*ir.Lookup)
	subject, set, key := s.Value(e.Args[0]), s.Leaf(l).Code, keyWords[l.Set.Fields[0].Type.Kind]
	switch {
	case l.Field != nil:
		row, column := Atom("$.By$($)", set, key, subject.Code), slices.Index(l.Set.Fields, l.Field)
		present := Atom("$.Found()", row)
		if l.Field.Optional {
			present = Atom("$.Has($)", row, column)
		}
		return Value{Code: Atom("$.$($)", row, getters[l.Field.Type.Kind], column), Valid: And(subject.Valid, present), Kept: true}
	case l.Match == ir.NoOp:
		return Value{Code: Atom("$.Has$($)", set, key, subject.Code), Valid: subject.Valid}
	}
	method := "FitsAny"
	if l.Match.NeedsAll() {
		method = "FitsAll"
	}
	return Value{Code: Atom("$.$($, $)", set, method, slices.Index(l.Set.Matches(), l.Match.Info().Match.Any), subject.Code), Valid: subject.Valid}
}
