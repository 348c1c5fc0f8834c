package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// goDecls declares all that joins the matcher to its user's Go types.
func (g *generator) goDecls() (decls block) {
	use := g.Program.Go
	if use == nil {
		return nil
	}
	for _, e := range g.Program.Events {
		if e.Struct != nil {
			decls.Append(g.boundPush(e))
		}
	}
	decls.Append(registrations(use))
	var pins block
	for _, pin := range use.Pins {
		pins.Add("var _ $ = $", gosrc.Go(pin.Type), gosrc.Go(pin.Value))
	}
	if len(pins) > 0 {
		decls.Add("// If this fails to compile, a Go declaration that the queries use has changed: run cepgen build again.\nfunc _() {\n$\n}", pins)
	}
	for _, t := range use.Types {
		if !t.Direct {
			decls.Add("type $ = $", g.names.GoType(t), gosrc.Go(t.Code))
		}
		if t.Keep != nil {
			decls = append(decls, g.methodDecl(keeper(t), "returns a copy that shares nothing with a pushed event.", "(v $) $ {\n$\nreturn v\n}",
				g.names.GoType(t), g.names.GoType(t), g.keepParts("v", t.Keep, 1)))
		}
	}
	return decls
}

// registrations make the messages and their enums known to the runtime.
func registrations(use *ir.GoUse) (decls block) {
	proto := func(name string) jen.Code { return jen.Qual(ir.ProtoPackage, name) }
	protojson := func(name string) jen.Code { return jen.Qual(ir.ProtoJSONPackage, name) }
	var messages, enums []jen.Code
	for _, t := range use.Messages {
		messages = append(messages, code("(*$)(nil)", gosrc.Go(t)))
	}
	for _, t := range use.Enums {
		enums = append(enums, code("$(0)", gosrc.Go(t)))
	}
	if messages != nil {
		decls.Add(`// The runtime does not import protobuf. It stores, reads and prints messages through these.
			var _ = runtime.RegisterMessages[$](runtime.Codec[$]{
				Clone: $,
				ToWire: ${AllowPartial: true, Deterministic: true}.Marshal,
				FromWire: ${AllowPartial: true}.Unmarshal,
				ToJSON: ${AllowPartial: true}.Marshal,
				FromJSON: ${AllowPartial: true, DiscardUnknown: true}.Unmarshal,
			}, $)`, proto("Message"), proto("Message"), proto("Clone"), proto("MarshalOptions"), proto("UnmarshalOptions"),
			protojson("MarshalOptions"), protojson("UnmarshalOptions"), gosrc.List(messages...))
	}
	if enums != nil {
		decls.Add("var _ = runtime.RegisterEnums($)", gosrc.List(enums...))
	}
	return decls
}

// boundPush declares the method that takes the user's struct, and copies out what the queries use.
func (g *generator) boundPush(e *ir.Event) block {
	body, decls := g.flatten(e)
	return append(block{g.methodDecl(goname.PublicPush(e), pushDoc, `(e *$) error {
		var flat $
		$
		return m.$(&flat)
	}`, boundType(e), g.names.Event(e), g.withSpares(g.receiver, e, body), goname.Push(e))}, decls...)
}

func boundType(e *ir.Event) jen.Code { return gosrc.Go(e.Struct.Type.Code) }

// withSpares lets the code of flatten gather lists in storage that a receiver keeps from one event to the next.
func (g *generator) withSpares(r *receiver, e *ir.Event, flatten block) (body block) {
	var after block
	for _, f := range e.Fields {
		if f.Type.List && !isSliceOfItems(f.Origin.Steps, f.Origin.GoValue) {
			spare := r.name(f, "spare"+goname.Exported(e.Name)+goname.Field(f))
			r.addField(spare, g.fieldType(f))
			body.Add("flat.$ = runtime.Spare(&m.core, $)", goname.Field(f), spare)
			after.Add("$ = flat.$", spare, goname.Field(f))
		}
	}
	body.Append(flatten, after)
	return body
}

// flatten returns code that copies the user's struct e into flat or returns an error, and what that needs.
func (g *generator) flatten(e *ir.Event) (body, decls block) {
	for _, f := range e.Fields {
		failure := ""
		if f.Origin.Checked {
			failure = g.global(f, goname.Exported(e.Name)+goname.Field(f)+"TooLarge")
			decls.Add(`var $ = runtime.OutOfRange($)`, failure, jen.Lit(e.Name+"."+f.Name))
		}
		body.Append(g.flattenField(f, f == e.Time, failure))
	}
	if e.Struct.Members == nil {
		return body, decls
	}
	name := g.names.Flatten(e) // the decoders call it too
	decls.Add("$\nfunc $(e *$, flat *$) error {\n$\nreturn nil\n}", gosrc.Comment("%s reads what the queries use of the event %s.", name, e.Name), name, boundType(e), g.names.Event(e), body)
	return lines("if err := $(e, &flat); err != nil {\nreturn err\n}", name), decls
}

func (g *generator) flattenField(f *ir.Field, isTime bool, failure string) block {
	target, steps := "flat."+goname.Field(f), f.Origin.Steps
	if isSliceOfItems(steps, f.Origin.GoValue) {
		return g.guarded(behind("e"), steps[:len(steps)-1], func(slice operand) block { return lines("$ = $", target, slice.value()) })
	}
	store := func(source operand) (body block) {
		if failure != "" {
			body.Add("if uint64($) > math.MaxInt64 {\nreturn $\n}", source.value(), failure)
		}
		switch value := g.fromGo(f.Origin.GoValue, source.value()); {
		case f.Type.List:
			body.Append(appendItem(target, f.Origin.GoValue, value))
		case f.Optional && f.Origin.Form != ir.NetIP:
			body.Add("$.Set($)", target, value)
		default:
			body.Add("$ = $", target, value)
		}
		return body
	}
	if !isTime {
		return g.guarded(behind("e"), steps, store)
	}
	if slices.ContainsFunc(steps, func(a ir.Access) bool { return a.Sort != ir.ToField && a.Sort != ir.ToPointee }) {
		timed := g.guarded(behind("e"), steps, func(source operand) block { return append(store(source), code("timed = true")) })
		return lines("var timed bool\n$\nif !timed {\nreturn runtime.ErrTimeRange\n}", timed)
	}
	present, read := g.access(behind("e"), steps, store)
	return append(expr.If(expr.Not(present), lines("return runtime.ErrTimeRange")), read...)
}

// fromGo converts a value of the user's to the type that holds its kind. A net.IP gives an Optional.
func (g *generator) fromGo(v ir.GoValue, source string) jen.Code {
	switch v.Form {
	case ir.Same:
		return jen.Id(source)
	case ir.NetIP:
		return code("runtime.SliceIP($)", source)
	}
	return code("$($)", g.names.Type(v.Type.Element(), false), source)
}

func keeper(t *ir.GoType) string { return "keepGo" + t.Stem }

// borrows reports whether a value of the user's refers to anything that its event's owner may change.
func borrows(t ir.Type) bool { return t.Kind == ir.Go && !t.List && t.Go.Keep != nil }

// lastingGo is a value for which borrows holds, in a form that outlives the event on offer.
func lastingGo(v expr.Value, t ir.Type) term {
	if v.Kept {
		return v.Code
	}
	return expr.Atom("m.$($)", keeper(t.Go), v.Code)
}

func lastingGoField(selector string, f *ir.Field) jen.Code {
	v := unwrap(selector, f.Optional)
	if f.Optional {
		return code("runtime.Maybe($, $)", lastingGo(v, f.Type).Code(), v.Valid.Code())
	}
	return lastingGo(v, f.Type).Code()
}

// keepParts replaces what a variable refers to with copies.
func (g *generator) keepParts(variable string, plan []*ir.Keep, depth int) (body block) {
	for _, k := range plan {
		part, i := variable+k.Selector, "i"+expr.Whole(int64(depth))
		switch k.Sort {
		case ir.KeepText:
			body.Add("runtime.KeepIn(&m.core.Text, &$)", part)
		case ir.KeepPointer:
			body.Add("if $ != nil {\n$ = $.One($)\n$\n}", part, part, g.copies(k.Element), part, g.keepParts("(*"+part+")", k.Inner, depth+1))
		case ir.KeepMessage:
			body.Add("$ = $", part, cloned(part, k.Element))
		case ir.KeepPrivate:
			body.Add("runtime.Detach(&$)", part)
		case ir.KeepMap:
			item := "item" + i[1:]
			body.Add("$ = $($)", part, jen.Qual("maps", "Clone"), part)
			if k.Inner != nil {
				body.Add("for $, $ := range $ {\n$\n$[$] = $\n}", i, item, part, g.keepParts(item, k.Inner, depth+1), part, i, item)
			}
		default:
			if k.Sort == ir.KeepSlice {
				body.Add("$ = $.All($)", part, g.copies(k.Element), part)
			}
			if k.Inner != nil {
				body.Add("for $ := range $ {\n$\n}", i, part, g.keepParts(part+"["+i+"]", k.Inner, depth+1))
			}
		}
	}
	return body
}

// cloned is a deep copy of a message, or nil for nil.
func cloned(pointer string, message ir.GoCode) jen.Code {
	return code("$($).(*$)", jen.Qual(ir.ProtoPackage, "Clone"), pointer, gosrc.Go(message))
}

// cloneMessages gives the Clone of a match its own copies of the messages in a column, which it can then change.
func cloneMessages(c *ir.Column) block {
	t, column := c.Expr.Type(), "clone."+goname.Column(c)
	switch {
	case t.Kind != ir.Go || !t.Go.Indirect || len(t.Go.Keep) != 1 || t.Go.Keep[0].Sort != ir.KeepMessage:
		return nil
	case c.Nullable:
		column += ".Value"
	case t.List:
		return lines("for i := range $ {\nruntime.Detach(&$[i])\n}", column, column)
	}
	return lines("runtime.Detach(&$)", column)
}

// copies names the matcher's store for copies of one type.
func (g *generator) copies(element ir.GoCode) string {
	return g.helper(element, "copies", func(name string) jen.Code {
		g.addField(name, code("runtime.Copies[$]", gosrc.Go(element)))
		return jen.Null()
	})
}
