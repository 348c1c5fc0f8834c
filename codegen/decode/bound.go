package decode

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// readBound spells the statement that reads a scalar field of an event that is bound to a struct.
func readBound(builder string, event *ir.Event, f *ir.Field, value jen.Code) jen.Code {
	mayLack, given := f.Optional || f.Origin.OmitsZero, value
	if mayLack {
		given = jen.Id("v")
	}
	read := gosrc.Code("$.$", builder, conversion(event, f, given))
	switch form := f.Origin.Form; {
	case f.Type.Kind == ir.Duration: // JSON holds its nanoseconds
		read = gosrc.Code("time.Duration($.Int($, $))", builder, given, jen.Lit(f.Name))
	case form == ir.Unsigned && !f.Origin.Checked:
		read = gosrc.Code("$.Unsigned($, $)", builder, given, jen.Lit(f.Name))
	case form == ir.Narrow || form == ir.Unsigned:
		read = gosrc.Code("$.InRange($, $, $, $)", builder, read, strconv.FormatInt(f.Origin.Min, 10), strconv.FormatInt(f.Origin.Max, 10), jen.Lit(f.Name))
	case form == ir.Single:
		read = gosrc.Code("$.Single($, $)", builder, read, jen.Lit(f.Name))
	}
	store := gosrc.Code("e.$ = $", goname.Field(f), read)
	if f.Optional {
		store = gosrc.Code("e.$.Set($)", goname.Field(f), read)
	}
	switch {
	case !mayLack:
		return store
	case f.Type.Kind == ir.String:
		return gosrc.Code("if v := $; v.HasText() {\n$\n}", value, store)
	}
	return gosrc.Code("if v := $; v.HasValue() {\n$\n}", value, store)
}

// assemble spells the statements that fill an event's Go values from their parts.
func (e *emitter) assemble(event *ir.Event) (body gosrc.Block) {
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

func (e *emitter) assemblePart(whole, part *ir.Field) (body gosrc.Block) {
	target, value := "e."+goname.Field(whole), "e."+goname.Field(part)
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
		return gosrc.Block{gosrc.Code("if e.$.Valid {\n$\n}", goname.Field(part), body)}
	}
	return body
}
