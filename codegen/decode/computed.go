package decode

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// provenanceMembers spells the members of a decode.Program that say what its computed fields ask for.
func provenanceMembers(s *tree.Source) (members gosrc.Block) {
	for p, member := range []string{ir.Arrival: "AsksArrival", ir.RecordText: "AsksText", ir.RecordNumber: "AsksNumber"} {
		asks := func(e *ir.Event) bool { return e.Asks(ir.Provenance(p)) }
		if member != "" && slices.ContainsFunc(slices.Concat(s.Events, s.Lines), asks) {
			members.Add("$: true,", member)
		}
	}
	return members
}

// compute spells the statements that fill an event's computed fields.
func (e *emitter) compute(r reading, event *ir.Event) (body gosrc.Block) {
	if len(event.Computed) == 0 {
		return nil
	}
	s := expr.Speller{Constants: e.constants, Text: r.builder + ".Made", Core: r.builder + ".Core()", Settings: r.builder + ".Settings()", Leaf: r.leaf}
	body.Add("$.Made.Reset()", r.builder)
	for _, f := range event.Computed {
		body.Add("$\n$", gosrc.Comment("%s: %s", place(f.Pos), ir.FormatExpr(f.Computed, nil)), r.assign(s, f, f == event.Time))
	}
	return body
}

func (r reading) leaf(e ir.Expr) expr.Value {
	if p, ok := e.(ir.Provenance); ok {
		call := [...]string{ir.Arrival: "Arrival()", ir.RecordOrigin: "Origin()", ir.RecordText: r.quote, ir.RecordNumber: "RecordNumber()"}[p]
		return expr.Value{Code: expr.Atom("$.$", r.builder, call), Kept: true}
	}
	f := e.(*ir.FieldRef).Field
	if f.Optional {
		return expr.Value{Code: expr.Atom("e.$.Value", goname.Field(f)), Valid: expr.Atom("e.$.Valid", goname.Field(f)), Kept: true}
	}
	return expr.Value{Code: expr.Atom("e.$", goname.Field(f)), Kept: true}
}

func (r reading) assign(s expr.Speller, f *ir.Field, isEventTime bool) jen.Code {
	v, name := s.Stored(f.Computed), jen.Lit(f.Name)
	switch unit := f.Type.Unit; {
	case f.Type.Kind == ir.String && (!v.Kept || v.Scratch):
		v.Code = expr.Atom("$.Lasting($)", r.builder, v.Code)
	case f.Type.Kind == ir.Time && (isEventTime || f.Computed.Type() != f.Type):
		if v.Code = s.Value(f.Computed).Code; isEventTime {
			v.Code = expr.Atom("$.EventTime($, $)", r.builder, v.Code, name)
		}
		if unit == 0 {
			v.Code = expr.Atom("runtime.Time($)", v.Code)
		} else {
			v.Code = expr.Atom("runtime.TimeIn($, $)", v.Code, expr.Unit(f.Type))
		}
	}
	target := "e." + goname.Field(f)
	switch {
	case f.Optional:
		return gosrc.Code("$ = runtime.Maybe[$]($, $)", target, s.Constants.Names.Type(f.Type, false), v.Code.Code(), v.Valid.Code())
	case v.Valid.IsTrue():
		return gosrc.Code("$ = $", target, v.Code.Code())
	}
	refuse := "ComputedNull"
	if isEventTime {
		refuse = "ComputedNoTime"
	}
	return gosrc.Code("if $ {\n$ = $\n} else {\n$.$($)\n}", v.Valid.Code(), target, v.Code.Code(), r.builder, refuse, name)
}
