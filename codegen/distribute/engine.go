package distribute

import (
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/topology"
)

// emitEngine declares a group's matcher as a worker drives it.
func (g *generator) emitEngine(one *group) {
	g.decls.Add("$\ntype $ struct {\n*$\n$\n}", gosrc.Comment("%s runs one partition of %s.", one.engine(), one.Name()), one.engine(), one.names.Public("Matcher"), one.listBuffers())
	g.decls.Add(`func $(o runtime.Options, out *$, r *$) $ {
			var handlers $
			$
			return &${$: $(handlers, o)}
		}`, one.constructor(), jen.Qual(hostPath, "Output"), wire("Router"), jen.Qual(clusterPath, "Engine"),
		one.names.Public("Handlers"), g.setHandlers(one), one.engine(), one.names.Public("Matcher"), one.names.Constructor())
	g.decls.Add("func (m *$) NextDue(limit int64) (int64, bool) { return m.core.NextDue(limit, m.core.Waits()) }", one.engine())

	choice := gosrc.Dispatch{
		Table: one.engine() + "Takes", Selector: "event.Kind", Result: jen.Error(),
		Params: gosrc.Code("m *$, f $, now int64", one.engine(), wire("Fields")), Args: "m, f, now",
	}
	add := func(kind int, body block) {
		choice.Cases = append(choice.Cases, gosrc.Case{Value: kind, Label: strconv.Itoa(kind), Body: body})
	}
	for _, f := range one.Feeds {
		add(kind(f), g.take(one, f, f.Fields))
		if f.Marked || f.NullKeys != nil {
			add(kind(f)+1, append(block{gosrc.Comment("A marker.")}, g.take(one, f, f.MarkerFields)...))
		}
	}
	statement, decls := choice.Code()
	g.decls.Add(`func (m *$) Take(event *$) error {
			m.core.Text.Borrowed = true // or else one kept string would keep its whole batch
			f, now := $(event.Fields), event.Stamp.Time
			$
			return $
		}`, one.engine(), wire("Event"), wire("ReadFields"), statement, wire("ErrDamaged"))
	g.decls.Append(decls)
}

// setHandlers has a group's matches printed, and sent on to the groups that read them.
func (g *generator) setHandlers(one *group) (code block) {
	if p := g.plan.Program; program.SharesPrinters(p) {
		bind, table := program.BindPrinters(p, one.Queries, one.engine()+"Printed")
		code, g.decls = block{bind}, append(g.decls, table)
	} else {
		for _, q := range one.Queries {
			if !q.Hidden {
				code.Add("handlers.$ = $", goname.Handler(q), one.printer(q))
			}
		}
	}
	for _, tap := range one.Taps {
		e, q := tap.Event, tap.Query
		code.Add("handlers.$ = func(m *$) {\nr.Derive($)\n$(r, &m.$)\n}", goname.Handler(q), one.names.Match(q),
			slices.Index(g.plan.Program.Queries, e.Query), g.emitSend(e, one.names), goname.Column(q.Columns[0]))
	}
	return code
}

// printer is the handler that prints a query's matches, as the whole program would.
func (g *group) printer(q *ir.Query) jen.Code {
	printer := gosrc.Code("printer{out}.$", goname.Handler(q))
	if g.names.Prefix == "" {
		return printer
	}
	match := gosrc.Code("m")
	if slices.ContainsFunc(q.Columns, func(c *ir.Column) bool { return c.Expr.Type().Kind == ir.Record }) {
		// The two structs are laid out alike, but Go converts them only if their events have one name.
		match = gosrc.Code("$(m)", jen.Qual("unsafe", "Pointer"))
	}
	return gosrc.Code("func(m *$) { $((*$)($)) }", g.names.Match(q), printer, gosrc.Names{}.Match(q), match)
}

// take reads an event's fields, and hands it to the matcher.
func (g *generator) take(one *group, f *topology.Feed, fields []*ir.Field) (code block) {
	e := f.Event
	if g.sendsLate(f) {
		code.Add("if lag := f.Int(); lag != 0 {\nm.core.Reach(now)\nnow -= lag\n}")
	}
	instant := gosrc.Code("runtime.Time(now)")
	if e.Time.Type.Unit != 0 {
		instant = gosrc.Code("runtime.TimeIn(now, $)", expr.Unit(e.Time.Type))
	}
	code.Add("e := ${$: $}", one.names.Event(e), goname.Field(e.Time), instant)
	for _, field := range fields {
		if field.Type.List {
			code.Append(one.readList(f, field))
		} else {
			code.Append(readField(field))
		}
	}
	code.Add("if err := f.Err(); err != nil {\nreturn err\n}")
	if g.sendsLate(f) {
		code.Add("return m.core.Forgive(m.$(&e), $)", goname.Push(e), jen.Lit(g.plan.NeedsOrder(e)))
		return code
	} else if f.From == nil {
		code.Add("return m.$(&e)", goname.Push(e))
		return code
	}
	code.Add(`err := m.AdvanceTo(runtime.Time(now))
		if err == nil {
			m.$(&e, now)
		}
		return err`, goname.Offer(e))
	return code
}

// listBuffer names the engine's room for a list that comes over the wire. The matcher copies what it keeps.
func (g *group) listBuffer(f *topology.Feed, field *ir.Field) string {
	return "list" + strconv.Itoa(slices.Index(g.Feeds, f)) + goname.Field(field)
}

func (g *group) listBuffers() (members block) {
	for _, f := range g.Feeds {
		for _, field := range f.Event.Fields {
			if field.Type.List && (slices.Contains(f.Fields, field) || slices.Contains(f.MarkerFields, field)) {
				members.Add("$ $", g.listBuffer(f, field), g.names.Type(field.Type, false))
			}
		}
	}
	return members
}

func (g *group) readList(f *topology.Feed, field *ir.Field) (code block) {
	list, buffer := "e."+goname.Field(field), "m."+g.listBuffer(f, field)
	code.Add("$ = $[:0]\nfor range f.Count() {\n$ = append($, f.$())\n}\n$ = $", buffer, buffer, buffer, buffer, suffix(field.Type), list, buffer)
	return code
}
