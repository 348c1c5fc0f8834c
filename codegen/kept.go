package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// keptType is the struct in which events of a type are stored: it has the fields that runs read.
func (g *generator) keptType(e *ir.Event) string {
	if slices.Equal(g.Event(e).Kept, e.Fields) {
		return g.names.Event(e)
	}
	return g.global(e, "Kept"+goname.Exported(e.Name))
}

// lists is Go for the lists of an event type.
func (g *generator) lists(e *ir.Event) string { return g.kept(g.Event(e).Twin.Event) + ".Lists" }

// kept is Go for the store of an event type.
func (g *generator) kept(e *ir.Event) string {
	if twin := g.Event(e).Twin.Event; twin != e {
		return g.helper(e, "kept"+goname.Exported(e.Name), func(name string) jen.Code {
			return code("$\n\n$", g.keptStruct(e), g.methodDecl(name, "is the store that it shares with "+twin.Name+".",
				"() *runtime.Kept[$] { return (*runtime.Kept[$])(unsafe.Pointer(&$)) }", g.keptType(e), g.keptType(e), g.kept(twin)))
		}) + "()"
	}
	return g.helper(e, "kept"+goname.Exported(e.Name), func(name string) jen.Code {
		g.addField(name, code("runtime.Kept[$]", g.keptType(e)))
		g.setup.Add("$.Start(&m.core)", name)
		return g.keptStruct(e)
	})
}

func (g *generator) keptStruct(e *ir.Event) jen.Code {
	if g.keptType(e) == g.names.Event(e) {
		return jen.Null()
	}
	return code("$\ntype $ struct {\n$\n}", gosrc.Comment("%s is what runs read of a stored %s.", g.keptType(e), e.Name),
		g.keptType(e), g.fieldDecls(g.Event(e).Kept))
}

// copyFields makes a struct of some fields of the event e.
func (g *generator) copyFields(goType string, fields []*ir.Field) jen.Code {
	var members block
	for _, f := range fields {
		members.Add("$: $,", goname.Field(f), g.lastingOffered(f))
	}
	return code("${\n$\n}", goType, members)
}

// lastingCopy is the event that a pointer points to, in a form that outlives the push.
func (g *generator) lastingCopy(e *ir.Event, pointer string) term {
	if !hasStrings(e.Fields) {
		return expr.Atom("*$", pointer)
	}
	return expr.Atom("$($)", g.copyMethod(e), pointer)
}

func (g *generator) copyMethod(e *ir.Event) string {
	return g.helper(e, "copy"+goname.Exported(e.Name), func(name string) jen.Code {
		event := g.names.Event(e)
		return g.methodDecl(name, "returns a copy that borrows no text.", "(e *$) $ {\nreturn $\n}", event, event, g.copyFields(event, e.Fields))
	})
}

// appended is a list with the event on offer added.
func (g *generator) appended(e *ir.Event, list string) jen.Code {
	return code("$($, e)", g.helper(e, "append"+goname.Exported(e.Name), func(name string) jen.Code {
		return g.methodDecl(name, "adds the event on offer to a list. However many lists take it, it is stored once.", `(list runtime.List, e *$) runtime.List {
			if kept := $.Store(); kept != nil {
				*kept = $
			}
			return $.Append(list)
		}`, g.names.Event(e), g.kept(e), g.copyFields(g.keptType(e), g.Event(e).Kept), g.lists(e))
	}), list)
}

// listHas tests whether a list has an event whose field equals that of the event on offer.
func (g *generator) listHas(e *ir.Event, field *ir.Field, list string) term {
	return expr.Atom("$($, e)", g.helper(field, "has"+goname.Exported(e.Name)+goname.Field(field), func(name string) jen.Code {
		value := func(v expr.Value) jen.Code { return expr.Computed(v.Code, field.Type).Code() }
		return g.methodDecl(name, "reports whether a list already has this event's value.", `(list runtime.List, e *$) bool {
			for ; list != 0; list = $.Rest(list) {
				if $ == $ {
					return true
				}
			}
			return false
		}`, g.names.Event(e), g.lists(e), value(fieldOf(g.kept(e)+".Last(list)", field)), value(g.offered(field)))
	}), list)
}

// listed is a slice of the latest n events of a list, or of one of their fields, for a match.
func (g *generator) listed(e *ir.Event, field *ir.Field, list string, n jen.Code) term {
	base, itemType, item := "list"+goname.Exported(e.Name), ir.Type{Kind: ir.Record, Event: e}, expr.Value{}
	owner := nameKey{e, ""}
	if field != nil {
		base, itemType, item, owner.base = base+goname.Field(field), field.Type, fieldOf("kept", field), field.Name
	} else {
		item.Code = g.wholeKept(e, "kept")
	}
	return expr.Atom("$($, $)", g.helper(owner, base, func(name string) jen.Code {
		goType, buffer := g.names.Type(itemType, false), g.name(owner, base+"Items")
		g.addField(buffer, code("runtime.Buffer[$]", goType))
		g.setup.Add("$.Reserve(m.core.Reserve)", buffer)
		return g.methodDecl(name, "lays out the latest n events of a list, for a match.", `(list runtime.List, n int) []$ {
			items := $.Take(&m.core.Outbox, n)
			first := n
			for range n {
				kept := $.Last(list)
				$
				list = $.Rest(list)
			}
			return items[first:]
		}`, goType, buffer, g.kept(e), expr.If(item.Valid, lines("first--\nitems[first] = $", item.Code.Code())), g.lists(e))
	}), list, n)
}
