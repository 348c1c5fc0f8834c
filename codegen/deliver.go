package codegen

import (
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

func deliverPending() block { return lines("if m.core.Pending() {\nm.core.Deliver()\n}") }

// emitDeliver declares the methods through which the runtime delivers the matches that have waited.
func (g *generator) emitDeliver() {
	var handle, derive block
	for _, m := range g.Queries {
		q, buffer := m.Query, g.buffers[m.Buffer]
		if m.AtOnce {
			continue
		}
		match := code("&m.$.Items[pending.Index]", buffer.field)
		if m.Buffer.First != m {
			match = code("(*$)($)", g.names.Match(q), match)
		}
		handle.Add("case $:\nif handle := m.handlers.$; handle != nil {\nhandle($)\n}", g.queryConstant(m), goname.Handler(q), match)
		var offers block
		if q.Output != nil {
			offers.Add("e := &m.$.Items[pending.Index]\nm.$(e, e.$.UnixNano())", buffer.events, goname.Offer(q.Output), goname.Field(q.Output.Time))
		}
		if m.Feeds {
			offers.Add("match := $\nm.$(match, match.End.UnixNano())", match, feedMethod(q))
		}
		if len(offers) > 0 {
			derive.Add("case $:\n$", g.queryConstant(m), offers)
		}
	}
	if !g.Outbox {
		return
	}
	const method = "(pending runtime.PendingMatch) {\nswitch pending.Query {\n$\n}\n}"
	g.method("handle", "hands a match to its handler.", method, handle)
	if len(derive) == 0 {
		g.setup.Add("m.core.DeliverBy(m.handle, nil)")
		return
	}
	g.method("derive", "offers a match to the queries that read it.", method, derive)
	g.setup.Add("m.core.DeliverBy(m.handle, m.derive)")
}
