package decode

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/spell"
	"github.com/cepgen/cepgen/compiler/ir"
)

// readBound spells the statement that reads a scalar field of an event that is bound to a struct.
func readBound(builder string, event *ir.Event, f *ir.Field, value jen.Code) jen.Code {
	mayLack, given := f.Optional || f.Origin.OmitsZero, value
	if mayLack {
		given = jen.Id("v")
	}
	read := spell.Code("$.$", builder, conversion(event, f, given))
	switch form := f.Origin.Form; {
	case f.Type.Kind == ir.Duration: // JSON holds its nanoseconds
		read = spell.Code("time.Duration($.Int($, $))", builder, given, jen.Lit(f.Name))
	case form == ir.Unsigned && !f.Origin.Checked:
		read = spell.Code("$.Unsigned($, $)", builder, given, jen.Lit(f.Name))
	case form == ir.Narrow || form == ir.Unsigned:
		read = spell.Code("$.InRange($, $, $, $)", builder, read, strconv.FormatInt(f.Origin.Min, 10), strconv.FormatInt(f.Origin.Max, 10), jen.Lit(f.Name))
	case form == ir.Single:
		read = spell.Code("$.Single($, $)", builder, read, jen.Lit(f.Name))
	}
	store := spell.Code("e.$ = $", spell.Field(f), read)
	if f.Optional {
		store = spell.Code("e.$.Set($)", spell.Field(f), read)
	}
	switch {
	case !mayLack:
		return store
	case f.Type.Kind == ir.String:
		return spell.Code("if v := $; v.HasText() {\n$\n}", value, store)
	}
	return spell.Code("if v := $; v.HasValue() {\n$\n}", value, store)
}

// assemble spells the statements that fill an event's Go values from their parts.
func (e *emitter) assemble(event *ir.Event) (body spell.Block) {
	for _, whole := range event.Fields {
		if whole.Origin == nil {
			continue
		}
		for _, part := range whole.Origin.Parts {
			body.Append(e.assemblePart(whole, part))
		}
	}
	return body
}

func (e *emitter) assemblePart(whole, part *ir.Field) (body spell.Block) {
	target, value := "e."+spell.Field(whole), "e."+spell.Field(part)
	if whole.Optional {
		body.Add("$.Valid = true", target)
		target += ".Value"
	}
	for _, step := range part.Origin.Steps[len(whole.Origin.Steps):] {
		if step == ir.Deref {
			target = "(*ceq.Ensure(&" + target + "))"
		} else {
			target += "." + step
		}
	}
	if part.Optional {
		value += ".Value"
	}
	if part.Origin.Form == ir.NetIP {
		value += ".AsSlice()"
	}
	if part.Origin.Form != ir.Same {
		value = e.names.GoType(part.Origin.Declared) + "(" + value + ")"
	}
	if body.Add("$ = $", target, value); part.Optional {
		return spell.Block{spell.Code("if e.$.Valid {\n$\n}", spell.Field(part), body)}
	}
	return body
}
