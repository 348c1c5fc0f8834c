package codegen

import (
	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

// matchBuffer is where matches of one shape wait to be delivered.
type matchBuffer struct {
	field, goType string
	events        string // for a query that others read: the events, in step with the matches
}

func feedMethod(q *ir.Query) string { return "feed" + goname.Exported(q.Name) }

func (g *generator) declareBuffers() {
	var reserved []string
	for _, m := range g.Queries {
		q := m.Query
		if m.AtOnce {
			g.fields.Add("$ $", g.soleMatch(m), g.names.Match(q))
			continue
		}
		if m.Buffer.First != m {
			continue
		}
		buffer := &matchBuffer{field: g.members.name(m, lower(q.Name)+"Matches"), goType: g.names.Match(q)}
		g.fields.Add("$ runtime.Buffer[$]", buffer.field, buffer.goType)
		if reserved = append(reserved, buffer.field); q.Output != nil {
			buffer.events = g.members.name(m, lower(q.Name)+"Events")
			g.fields.Add("$ runtime.Buffer[$]", buffer.events, g.names.Event(q.Output))
			reserved = append(reserved, buffer.events)
		}
		g.buffers[m.Buffer] = buffer
	}
	for _, field := range reserved {
		g.setup.Add("m.$.Reserve(m.core.Reserve)", field)
	}
	if g.Recases {
		g.setup.Add("if m.core.Reserve > 0 {\nm.core.Text.Reserve()\n}")
	}
}

// soleMatch is the matcher's field for the match of a query whose handler is called at once.
func (g *generator) soleMatch(m *plan.Query) string {
	return g.members.name(m, lower(m.Query.Name)+"Match")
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

// deliverPending delivers the matches that wait, if a further test holds.
func (g *generator) deliverPending(tests ...term) block {
	if !g.Outbox {
		return nil
	}
	return expr.If(expr.And(expr.Atom("m.core.Pending()"), expr.And(tests...)), lines("m.deliver()"))
}

func (g *generator) emitDeliver() {
	var handle, derive block
	for _, m := range g.Queries {
		q, buffer := m.Query, g.buffers[m.Buffer]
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
		if m.Feeds {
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
