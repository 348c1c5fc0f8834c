package codegen

import (
	"slices"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// matchBuffer is where matches of one shape wait to be delivered.
type matchBuffer struct {
	field, goType string
	events        string // for a query that others read: the events, in step with the matches
}

func feedMethod(q *ir.Query) string { return "feed" + goname.Exported(q.Name) }

func (g *generator) planBuffers() {
	var reserved []string
	for _, m := range g.Members {
		q := m.Query
		if m.AtOnce {
			g.buffers[m] = &matchBuffer{field: g.members.name(m, lower(q.Name)+"Match")}
			g.fields.Add("$ $", g.buffers[m].field, g.names.Match(q))
			continue
		}
		buffer := g.shapes[shape(q)]
		if buffer == nil || q.Output != nil {
			buffer = &matchBuffer{field: g.members.name(m, lower(q.Name)+"Matches"), goType: g.names.Match(q)}
			g.fields.Add("$ runtime.Buffer[$]", buffer.field, buffer.goType)
			reserved = append(reserved, buffer.field)
		}
		if q.Output == nil {
			g.shapes[shape(q)] = buffer
		} else {
			buffer.events = g.members.name(m, lower(q.Name)+"Events")
			g.fields.Add("$ runtime.Buffer[$]", buffer.events, g.names.Event(q.Output))
			reserved = append(reserved, buffer.events)
		}
		g.buffers[m] = buffer
	}
	for _, field := range reserved {
		g.setup.Add("m.$.Reserve(m.core.Reserve)", field)
	}
	if g.recases() {
		g.setup.Add("if m.core.Reserve > 0 {\nm.core.Text.Reserve()\n}")
	}
}

// handleAtOnce calls a query's handler with match. It ends a function, as it defers.
func handleAtOnce(q *ir.Query) block {
	return lines(`if handle := m.handlers.$; handle != nil {
		returned := false
		defer m.core.FailUnless(&returned)
		handle(match)
		returned = true
	}
	m.core.Counts.Matches++`, goname.Handler(q))
}

// usesOutbox reports whether any query's matches wait to be delivered.
func (g *generator) usesOutbox() bool {
	return slices.ContainsFunc(g.Members, func(m *nfa.Member) bool { return !m.AtOnce })
}

// deliverPending delivers the matches that wait, if a further test holds.
func (g *generator) deliverPending(tests ...term) block {
	if !g.usesOutbox() {
		return nil
	}
	return expr.If(expr.And(expr.Atom("m.core.Pending()"), expr.And(tests...)), lines("m.deliver()"))
}

func (g *generator) emitDeliver() {
	var handle, derive block
	for _, m := range g.Members {
		q, buffer := m.Query, g.buffers[m]
		if m.AtOnce {
			continue
		}
		match := code("&m.$.Items[letter.Index]", buffer.field)
		if buffer.goType != g.names.Match(q) {
			match = code("(*$)($)", g.names.Match(q), match)
		}
		handle.Add("case $:\nif handle := m.handlers.$; handle != nil {\nhandle($)\n}", m.Index, goname.Handler(q), match)
		var offers block
		if q.Output != nil {
			offers.Add("e := &m.$.Items[letter.Index]\nm.$(e, e.$.UnixNano())", buffer.events, goname.Offer(q.Output), goname.Field(q.Output.Time))
		}
		if slices.ContainsFunc(g.Program.Events, func(e *ir.Event) bool { return e.Query == q && e != q.Output }) {
			offers.Add("match := $\nm.$(match, match.End.UnixNano())", match, feedMethod(q))
		}
		if len(offers) > 0 {
			derive.Add("case $:\n$", m.Index, offers)
		}
	}
	if len(handle) == 0 {
		return
	}
	if len(derive) > 0 {
		derive = lines("for _, letter := range letters {\nswitch letter.Query {\n$\n}\n}", derive)
	}
	g.method("deliver", "hands the pending matches to their handlers, and then to any queries that read them.", `() {
		returned := false
		defer m.core.FailUnless(&returned)
		from, to := m.core.Open()
		letters := m.core.Letters[from:to]
		for _, letter := range letters {
			switch letter.Query {
			$
			default:
				continue
			}
			m.core.Counts.Matches++
		}
		$
		m.core.Close(from)
		returned = true
	}`, handle, derive)
}
