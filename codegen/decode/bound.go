package decode

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// readBound spells the statement that reads a scalar field of an event that is bound to a struct.
func readBound(r reading, event *ir.Event, f *ir.Field, storeOf func(read jen.Code) jen.Code) jen.Code {
	builder, value := r.builder, r.value(f)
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
	store := storeOf(read)
	switch {
	case !mayLack:
		return store
	case f.Type.Kind == ir.String:
		return gosrc.Code("if v := $; v.HasText() {\n$\n}", value, store)
	}
	return gosrc.Code("if v := $; v.HasValue() {\n$\n}", value, store)
}

func storeField(f *ir.Field) func(read jen.Code) jen.Code {
	return func(read jen.Code) jen.Code {
		if f.Optional {
			return gosrc.Code("e.$.Set($)", goname.Field(f), read)
		}
		return gosrc.Code("e.$ = $", goname.Field(f), read)
	}
}

// fillStruct spells the statements that fill the members of the user's struct, and the event from that.
func (e *emitter) fillStruct(r reading, event *ir.Event) (body gosrc.Block) {
	body.Add("whole := new($)", e.names.GoType(event.Struct.Type))
	if event.Asks(ir.RecordText) {
		body.Add("record := $.$", r.builder, r.quote)
	}
	for _, f := range event.Struct.Members {
		target, name := ensured("(*whole)", f.Origin.Steps), jen.Lit(f.Name)
		if !f.Origin.ReadsItself {
			body = append(body, readBound(r, event, f, func(read jen.Code) jen.Code { return gosrc.Code("$ = $", target, e.declared(f, read)) }))
			continue
		}
		if f.Origin.Parts != nil {
			body = append(body, readMessage(r, f))
			continue
		}
		find := gosrc.Code("Whole(record)")
		if steps := tree.FieldPath(f).Steps; len(steps) > 0 {
			args := []jen.Code{r.value(f), jen.Id("record"), name, jen.Lit(!f.Optional && !f.Origin.OmitsZero)}
			for _, step := range steps {
				args = append(args, jen.Lit(step.Name))
			}
			find = gosrc.Code("Raw($)", gosrc.List(args...))
		}
		body.Add("if text, isJSON := $.$; text != nil {\n$.Check($, $(text, isJSON, $))\n}", r.builder, find, r.builder, name, gojson("Read"), address(target))
	}
	time := "e." + goname.Field(event.Time)
	inRange := gosrc.Code("runtime.EventTime($)", time)
	if event.Time.Type.Unit != 0 {
		inRange = gosrc.Code("runtime.EventTimeIn($, $)", time, expr.Unit(event.Time.Type))
	}
	body.Add("if $.Sound() {\nerr := $(whole, e)\n_, inRange := $\n$.Flattened(err, $, inRange)\n}",
		r.builder, e.names.Flatten(event), inRange, r.builder, jen.Lit(event.Time.Name))
	return body
}

func gojson(name string) jen.Code { return jen.Qual(gosrc.Runtime+"/gojson", name) }

// readMessage spells the reading of an event that is a message: from its JSON, or else from cells.
func readMessage(r reading, message *ir.Field) jen.Code {
	var cells gosrc.Block
	for _, cell := range message.Origin.Parts {
		cells.Add("{Name: $, Text: $.Content($, $)},", jen.Lit(cell.Name), r.builder, r.value(cell), jen.Lit(cell.Name))
	}
	return gosrc.Code(`if $.IsJSON() {
		$.Check("", $([]byte(record), true, whole))
	} else {
		$.Check("", $(whole, []${
			$
		}))
	}`, r.builder, r.builder, gojson("Read"), r.builder, gojson("ReadCells"), gojson("Cell"), cells)
}

// ensured spells a part of a struct, so that the pointers on the way to it are set.
func ensured(target string, steps []ir.Access) string {
	for _, step := range steps {
		if step.Sort == ir.ToPointee {
			target = "(*ceq.Ensure(&" + target + "))"
		} else {
			target += "." + step.Name
		}
	}
	return strings.Replace(target, "(*whole).", "whole.", 1)
}

func address(target string) string {
	if strings.HasPrefix(target, "(*") && strings.HasSuffix(target, ")") {
		return target[len("(*") : len(target)-len(")")]
	}
	return "&" + target
}

// declared converts a scalar to the type of its field in the user's struct.
func (e *emitter) declared(f *ir.Field, value jen.Code) jen.Code {
	if f.Origin.Form == ir.NetIP {
		value = gosrc.Code("$.AsSlice()", value)
	}
	if f.Origin.Form != ir.Same {
		value = gosrc.Code("$($)", e.names.GoType(f.Origin.Declared), value)
	}
	return value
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
	if part.Optional {
		value += ".Value"
	}
	if body.Add("$ = $", ensured(target, part.Origin.Steps[len(whole.Origin.Steps):]), e.declared(part, jen.Id(value))); part.Optional {
		return gosrc.Block{gosrc.Code("if e.$.Valid {\n$\n}", goname.Field(part), body)}
	}
	return body
}
