package codegen

import (
	"github.com/dave/jennifer/jen"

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
			g.addField(g.soleMatch(m), code("$", g.names.Match(q)))
			continue
		}
		if m.Buffer.First != m {
			continue
		}
		buffer := &matchBuffer{field: g.name(m, lower(q.Name)+"Matches"), goType: g.names.Match(q)}
		g.addField(buffer.field, code("runtime.Buffer[$]", buffer.goType))
		if reserved = append(reserved, buffer.field); q.Output != nil {
			buffer.events = g.name(m, lower(q.Name)+"Events")
			g.addField(buffer.events, code("runtime.Buffer[$]", g.names.Event(q.Output)))
			reserved = append(reserved, buffer.events)
		}
		g.buffers[m.Buffer] = buffer
	}
	for _, field := range reserved {
		g.setup.Add("$.Reserve(m.core.Reserve)", field)
	}
	if g.Recases {
		g.setup.Add("if m.core.Reserve > 0 {\nm.core.Text.Reserve()\n}")
	}
}

// soleMatch is the matcher's field for the match of a query whose handler is called at once.
func (g *generator) soleMatch(m *plan.Query) string {
	return g.name(m, lower(m.Query.Name)+"Match")
}

func deliverPending() block { return lines("if m.core.Pending() {\nm.core.Deliver()\n}") }

// emitDeliver declares the methods through which the runtime delivers the matches that have waited.
func (g *generator) emitDeliver() {
	if !g.Outbox {
		return
	}
	s := signature{code("pending runtime.PendingMatch"), "pending"}
	var derive []clause
	for _, m := range g.Queries {
		var offers block
		if q := m.Query; q.Output != nil {
			offers.Add("e := &$.Items[pending.Index]\nm.$(e, m.core.TurnOf(e.$))", g.buffers[m.Buffer].events, goname.Offer(q.Output), goname.Field(q.Output.Time))
		}
		if m.Feeds {
			offers.Add("match := $\nm.$(match, m.core.TurnOf(match.End))", g.pendingMatch(m), feedMethod(m.Query))
		}
		if len(offers) > 0 {
			derive = append(derive, clause{g.queryConstant(m), offers})
		}
	}
	g.method("handle", "hands a match to its handler.", "($) {\n$\n}", s.parameters, g.handle(s))
	if len(derive) == 0 {
		g.setup.Add("m.core.DeliverBy(m.handle, nil)")
		return
	}
	g.method("derive", "offers a match to the queries that read it.", "($) {\n$\n}", s.parameters, g.switchInParts("derive", s, "pending.Query", derive))
	g.setup.Add("m.core.DeliverBy(m.handle, m.derive)")
}

// pendingMatch points to a query's match in its buffer.
func (g *generator) pendingMatch(m *plan.Query) jen.Code {
	match := code("&$.Items[pending.Index]", g.buffers[m.Buffer].field)
	if m.Buffer.First != m {
		return code("(*$)($)", g.names.Match(m.Query), match)
	}
	return match
}

func (g *generator) handle(s signature) block {
	if g.Shapes != nil {
		return g.handleByBuffer(s)
	}
	var clauses []clause
	for _, m := range g.Queries {
		if !m.AtOnce {
			clauses = append(clauses, clause{g.queryConstant(m), lines("if handle := m.handlers.$; handle != nil {\nhandle($)\n}", goname.Handler(m.Query), g.pendingMatch(m))})
		}
	}
	return g.switchInParts("handle", s, "pending.Query", clauses)
}

// handleByBuffer has code for each buffer, and none for each query.
func (g *generator) handleByBuffer(s signature) block {
	var bodies []block
	for _, b := range g.Buffers {
		bodies = append(bodies, lines("runtime.Handle(&m.handlers, pending.Query, unsafe.Pointer($))", g.pendingMatch(b.First)))
	}
	table := g.global(nil, "BufferOf")
	if len(bodies) > 1 {
		numbers := make([]int, len(g.Queries))
		for i, q := range g.Queries {
			numbers[i] = q.Buffer.Number
		}
		g.extras.Add("// $ gives the buffer of each query's matches.\nvar $ = [...]int32{$}", table, table, numberList(numbers))
	}
	return g.chooseInParts("handle", s, table+"[pending.Query]", bodies)
}
