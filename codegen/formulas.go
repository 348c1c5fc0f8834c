package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// This file spells compiler/ir/formula.go. The event on offer has no member for a formula. A stored event has
// one for each that is read from a list, so those are read with fieldOf.

// offered reads a field of the event on offer, or computes a formula.
func (g *generator) offered(field *ir.Field) expr.Value {
	if field.Formula == nil {
		return fieldOf("e", field)
	}
	return g.eventSpeller().Stored(field.Formula)
}

// lastingOffered is lastingField for the event on offer, whose field may be a formula.
func (g *generator) lastingOffered(field *ir.Field) jen.Code {
	if field.Formula == nil {
		return lastingField("e", field)
	}
	return g.storedValue(g.eventSpeller(), field.Formula, field.Optional)
}

// wholeKept is the event that a pointer into its store points to, without the formulas that are stored with it.
func (g *generator) wholeKept(e *ir.Event, pointer string) term {
	if g.keptType(e) == g.names.Event(e) {
		return expr.Atom("*$", pointer)
	}
	return expr.Atom("$($)", g.helper(e, "whole"+goname.Exported(e.Name), func(name string) jen.Code {
		var members block
		for _, f := range e.Fields {
			members.Add("$: kept.$,", goname.Field(f), goname.Field(f))
		}
		return g.methodDecl(name, "returns a stored event as it came.", "(kept *$) $ {\nreturn ${\n$\n}\n}", g.keptType(e), g.names.Event(e), g.names.Event(e), members)
	}), pointer)
}
