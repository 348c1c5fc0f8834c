package codegen

import (
	"strings"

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

// boundPush declares the method that takes the user's struct, and copies out what the queries use.
func (g *generator) boundPush(e *ir.Event) block {
	body, decls := g.flatten(e)
	return append(block{g.methodDecl(goname.PublicPush(e), pushDoc, `(e *$) error {
		var flat $
		$
		return m.$(&flat)
	}`, boundType(e), g.names.Event(e), body, goname.Push(e))}, decls...)
}

func boundType(e *ir.Event) jen.Code { return gosrc.Go(e.Struct.Type.Code) }

// flatten returns code that copies the user's struct e into flat or returns an error, and those errors.
func (g *generator) flatten(e *ir.Event) (body, decls block) {
	for _, f := range e.Fields {
		source, present := readOrigin(f.Origin.Steps)
		var read block
		if f.Origin.Checked {
			failure := g.global(f, goname.Exported(e.Name)+goname.Field(f)+"TooLarge")
			decls.Add(`var $ = runtime.OutOfRange($)`, failure, jen.Lit(e.Name+"."+f.Name))
			read.Add("if uint64($) > math.MaxInt64 {\nreturn $\n}", source, failure)
		}
		switch value := g.fromGo(f.Origin.GoValue, source); {
		case f.Optional && f.Origin.Form != ir.NetIP:
			read.Add("flat.$.Set($)", goname.Field(f), value)
		default:
			read.Add("flat.$ = $", goname.Field(f), value)
		}
		if f == e.Time {
			body.Append(expr.If(expr.Not(present), lines("return runtime.ErrTimeRange")), read)
		} else {
			body.Append(expr.If(present, read))
		}
	}
	return body, decls
}

// readOrigin spells a field of the struct e, and a test that no pointer on the way to it is nil.
func readOrigin(steps []string) (source string, present term) {
	source, stars := "e", 1
	for _, step := range steps {
		if step == ir.Deref {
			present = expr.And(present, expr.Test("$ != nil", strings.Repeat("*", stars)+source))
			stars++
			continue
		}
		if stars > 1 {
			source = "(" + strings.Repeat("*", stars-1) + source + ")"
		}
		source, stars = source+"."+step, 0
	}
	return strings.Repeat("*", stars) + source, present
}

// fromGo converts a value of the user's to the type that holds its kind. A net.IP gives an Optional.
func (g *generator) fromGo(v ir.GoValue, source string) jen.Code {
	switch v.Form {
	case ir.Same:
		return jen.Id(source)
	case ir.NetIP:
		return code("runtime.SliceIP($)", source)
	}
	return code("$($)", g.names.Type(v.Type, false), source)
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

// copies names the matcher's store for copies of one type.
func (g *generator) copies(element ir.GoCode) string {
	return g.helper(element, "copies", func(name string) jen.Code {
		g.addField(name, code("runtime.Copies[$]", gosrc.Go(element)))
		return jen.Null()
	})
}
