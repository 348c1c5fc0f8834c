package distribute

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/topology"
)

// emitRoute declares what an agent does with each event. It returns the function that sends each type.
func (g *generator) emitRoute() (senders map[*ir.Event]string) {
	senders = map[*ir.Event]string{}
	var names gosrc.Names
	choice := gosrc.Dispatch{
		Table: "ceqAgentRoutes", Selector: "e.Type", Args: "r, b, e",
		Params: gosrc.Code("r *$, b *$, e *$", wire("Router"), jen.Qual(decodePath, "Batch"), jen.Qual(decodePath, "Entry")),
	}
	for i, e := range g.plan.Program.Events {
		if e.Query == nil && len(g.plan.FeedsOf(e)) > 0 {
			senders[e] = g.emitSend(e, names)
			send := gosrc.Code("$(r, $[$](b, e))", senders[e], jen.Qual(decodePath, "Event"), names.Event(e))
			choice.Cases = append(choice.Cases, gosrc.Case{Value: i, Label: names.Kind(e), Body: block{send}})
		}
	}
	statement, decls := choice.Code()
	g.decls.Add("// ceqRoute sends a decoded event to the groups that need it.\nfunc ceqRoute($) {\n$\n}", choice.Params, statement)
	g.decls.Append(decls)
	return senders
}

// emitEventTypes describes the events to the programs of other versions. Rules with Go code have no others.
func (g *generator) emitEventTypes(senders map[*ir.Event]string) {
	var names gosrc.Names
	var types block
	for i, e := range g.plan.Program.Events {
		if g.plan.Program.Go != nil || e.Query != nil {
			continue
		}
		var fields []jen.Code
		feeds := g.plan.FeedsOf(e)
		for _, f := range e.Fields {
			read := slices.ContainsFunc(feeds, func(feed *topology.Feed) bool { return slices.Contains(feed.Fields, f) })
			fields = append(fields, gosrc.Code("{Name: $, GoName: $, Optional: $, Read: $}",
				jen.Lit(strings.TrimSuffix(nfa.FieldMeaning(f), "?")), jen.Lit(goname.Field(f)), jen.Lit(f.Optional), jen.Lit(read)))
		}
		send := gosrc.Code("nil")
		if feeds != nil {
			send = gosrc.Code("func(r *$, e $) { $(r, (*$)(e)) }", wire("Router"), jen.Qual("unsafe", "Pointer"), senders[e], names.Event(e))
		}
		types.Add("$: {Name: $, Struct: $(${}), Fields: []${$}, Send: $},", i, jen.Lit(e.Name), jen.Qual("reflect", "TypeOf"), names.Event(e), wire("Field"), jen.List(fields...), send)
	}
	g.decls.Add("var ceqEventTypes = []${\n$\n}", wire("EventType"), types)
}

// emitSend declares the function that sends one type of event, and returns its name.
func (g *generator) emitSend(e *ir.Event, names gosrc.Names) string {
	var body block
	for _, f := range g.plan.FeedsOf(e) {
		body.Append(g.sendTo(f))
	}
	name := "ceqSend" + names.Event(e)
	g.decls.Add("func $(r *$, e *$) {\nr.Text.Reset()\n$\n}", name, wire("Router"), names.Event(e), body)
	return name
}

func (g *generator) speller() expr.Speller {
	return expr.Speller{Constants: g.constants, Text: "r.Text", Leaf: leaf}
}

// leaf spells a field of the event e, or its bytes as a string.
func leaf(e ir.Expr) expr.Value {
	if bytes := ir.BytesIn(e); bytes != nil {
		v := leaf(bytes)
		return expr.Value{Code: expr.Atom("runtime.BytesView($[:])", v.Code), Valid: v.Valid}
	}
	field := e.(*ir.FieldRef).Field
	if name := goname.Field(field); field.Optional {
		return expr.Value{Code: expr.Atom("e.$.Value", name), Valid: expr.Atom("e.$.Valid", name)}
	}
	return expr.Value{Code: expr.Atom("e.$", goname.Field(field))}
}

// kind is the number of a feed's events on the wire. That of its markers is one more.
func kind(f *topology.Feed) int { return 2 * slices.Index(f.To.Feeds, f) }

// sendsLate reports whether a feed may have late events. Each event then says how far it is behind its stamp.
func (g *generator) sendsLate(f *topology.Feed) bool { return g.plan.Unordered && f.From == nil }

func (g *generator) sendTo(f *topology.Feed) block {
	s := g.speller()
	hash := gosrc.Code("0")
	for _, part := range f.Key {
		hash = gosrc.Code("$($, $)", wire("Hash"+hashSuffix(part.Type())), hash, s.Value(part).Code.Code())
	}
	send := func(kind int, fields []*ir.Field) (body block) {
		if body.Add("b := r.Fields()"); g.sendsLate(f) {
			body.Add("b = $(b, r.Lag)", wire("AppendInt"))
		}
		for _, field := range fields {
			body.Append(appendField(field))
		}
		body.Add("r.Send($, $, $, b)", f.To.Index, hash, kind)
		return body
	}
	var code block
	code = append(code, gosrc.Comment("To %s.", f.To.Name()))
	if !f.Filtered() {
		code.Add("{\n$\n}", send(kind(f), f.Fields))
		return code
	}
	wanted, marked := expr.Atom("r.Unfiltered"), expr.False
	for _, filter := range f.Wanted {
		var terms []expr.Term
		for _, cond := range filter {
			terms = append(terms, s.Holds(cond))
		}
		wanted = expr.Or(wanted, expr.And(terms...))
	}
	for _, part := range f.NullKeys {
		marked = expr.Or(marked, expr.Not(s.Value(part).Valid))
	}
	if f.Marked {
		marked = expr.True
	}
	choice := gosrc.Code("if $ {\n$\n}", wanted.Code(), send(kind(f), f.Fields))
	if marker := expr.If(marked, send(kind(f)+1, f.MarkerFields)); marker != nil {
		choice = gosrc.Code("$ else {\n$\n}", choice, marker)
	}
	return append(code, choice)
}

// suffix is how package wire names a field's type.
func suffix(t ir.Type) string {
	if t.Unit != 0 {
		return "Int"
	}
	return map[ir.Kind]string{
		ir.Int: "Int", ir.Float: "Float", ir.String: "String", ir.Bool: "Bool", ir.IP: "IP", ir.Time: "Time", ir.Duration: "Duration",
	}[t.Kind]
}

// hashSuffix is suffix for a computed value.
func hashSuffix(t ir.Type) string {
	if t.Kind == ir.Time || t.Kind == ir.Duration {
		return "Int"
	}
	return suffix(t)
}

func appendField(f *ir.Field) (code block) {
	field, value := selectors(f)
	write := gosrc.Code("b = $(b, $)", wire("Append"+suffix(f.Type)), value)
	if f.Type.List {
		write = gosrc.Code("b = $(b, $, $)", wire("AppendList"), value, wire("Append"+suffix(f.Type)))
	} else if f.Type.Kind == ir.Go {
		write = gosrc.Code("b = $(r, b, $)", wire("AppendValue"), value)
	}
	if f.Optional {
		write = gosrc.Code("if b = $(b, $.Valid); $.Valid {\n$\n}", wire("AppendBool"), field, field, write)
	}
	return append(code, write)
}

// selectors spells a field of the event e, and its value if it has one.
func selectors(f *ir.Field) (field, value string) {
	if field = "e." + goname.Field(f); f.Optional {
		return field, field + ".Value"
	}
	return field, field
}

func readField(f *ir.Field) (code block) {
	field, value := selectors(f)
	read := gosrc.Code("$ = f.$()", value, suffix(f.Type))
	if f.Type.Kind == ir.Go {
		read = gosrc.Code("$ = $(&f, $)", value, wire("ReadValue"), value)
	}
	if f.Optional {
		read = gosrc.Code("if $.Valid = f.Bool(); $.Valid {\n$\n}", field, field, read)
	}
	return append(code, read)
}
