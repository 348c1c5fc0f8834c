package codegen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

func (f *family) declareMemberState(m *plan.Query) {
	stem := goname.Exported(m.Query.Name)
	if m.Quiet != nil {
		f.declareMemo(m.Quiet, stem+"Quiet", nil)
	}
	switch m.Ranked {
	case plan.InKey:
		f.contexts[m] = f.space.addToKey(m, lower(stem)+"Context", code("runtime.ContextState"))
	case plan.InMatcher:
		name := f.name(m, lower(stem)+"Context")
		f.addField(name, code("runtime.ContextState"))
		f.contexts[m] = name
	}
}

func (f *family) finishMethod(m *plan.Query) string {
	return f.name(m, "finish"+goname.Exported(m.Query.Name))
}

// passingNames returns the parameter for a passing variable's event, and a test of whether it has one.
func passingNames(m *plan.Query, v *ir.Var) (event string, present term) {
	event = fmt.Sprintf("last%s", goname.Exported(v.Name))
	if len(m.Passing) > 1 {
		event += fmt.Sprint("_", slices.Index(m.Passing, v)+1)
	}
	if m.Sure[v] {
		return event, expr.True
	}
	return event, expr.Atom(event + "Came")
}

// finisher is the parameters that a query's finish method turned out to need.
type finisher struct{ key, thread bool }

// finish is a call that judges and reports a thread at the end of a query's pattern. If the plan asks,
// it says whether the run is over. The variable, if any, is the one that took the event on offer.
func (f *family) finish(m *plan.Query, s site, last *ir.Var) term {
	return f.finishAs(f.queryNumber(m), m, s, last)
}

// finishAs is finish for any query that has m's result, given Go for its number.
func (f *family) finishAs(query string, m *plan.Query, s site, last *ir.Var) term {
	var args []jen.Code
	if m.Result.SharesResult {
		args = append(args, code(query))
	}
	if f.finishers[m.Result].key {
		args = append(args, code("k"))
	}
	if f.finishers[m.Result].thread {
		args = append(args, code(s.pointer))
	}
	args = append(args, code("$, $", s.start, s.end))
	for _, v := range m.Result.Passing {
		event := code("e")
		if v != last {
			event = code("&${}", f.eventType(v.Event))
		}
		if args = append(args, event); !m.Result.Sure[v] {
			args = append(args, jen.Lit(v == last))
		}
	}
	return expr.Atom("$($)", f.finishMethod(m.Result), gosrc.List(args...))
}

// leave returns from a finish method, with whether the run is over.
func leave(m *plan.Query, over string) block {
	if !m.Asked {
		return lines("return")
	}
	return lines("return $", over)
}

func (f *family) emitFinish(m *plan.Query) {
	var parameters []jen.Code
	query := f.queryNumber(m)
	if m.SharesResult {
		parameters, query = append(parameters, code("query int32")), "query"
	}
	s, over := site{state: "t", start: "start", end: "end", member: m}, strconv.FormatBool(f.Selection != ir.MatchAny)
	body, fails := slices.Concat(f.checkWindows(m), f.checkRivals(m)), expr.False
	if m.Having != nil {
		holds := expr.True
		for _, term := range append(slices.Clip(m.Screens), m.Having) {
			holds = expr.And(holds, f.at(s).Holds(f.withColumns(term)))
		}
		fails = expr.Not(holds)
		body.Append(block{origin(m.Query.Pos, m.Query.Having)}, expr.If(fails, append(f.tellHaving(m, s), leave(m, "false")...)))
	}
	doc, result := "reports it if it stands.", ""
	if m.Asked {
		doc, result = "reports it if it stands, and says whether its run is over.", "bool"
	}
	if !fails.IsTrue() {
		if body.Append(f.consume(m, over), f.report(m, s, query)); m.Asked {
			body.Append(leave(m, over))
		}
	}
	needs := finisher{key: body.Mentions("k"), thread: body.Mentions("t")}
	if f.finishers[m] = needs; needs.key {
		parameters = append(parameters, code("k *$", f.space.state))
	}
	if needs.thread {
		parameters = append(parameters, code("t *$", f.stateType))
	}
	parameters = append(parameters, code("start, end int64"))
	for _, v := range m.Passing {
		event, present := passingNames(m, v)
		if parameters = append(parameters, code("$ *$", event, f.eventType(v.Event))); !present.IsTrue() {
			parameters = append(parameters, code("$ bool", present.Code()))
		}
	}
	f.method(f.finishMethod(m), fmt.Sprintf("judges a match of %s, and %s", m.Query.Name, doc), "($) $ {\n$\n}", gosrc.List(parameters...), result, body)
}

func (f *family) checkWindows(m *plan.Query) block {
	closed := expr.False
	if m.ChecksWindow {
		closed = expr.Atom("runtime.Expired(start, end, $)", code("int64($)", f.length(&m.Query.Window)))
	}
	if m.CountWindow > 0 {
		closed = expr.Or(closed, f.pastCount("t", "", m.CountWindow))
	}
	return expr.If(closed, leave(m, "true"))
}

// checkRivals turns a thread away for what another has already done on this occasion.
func (f *family) checkRivals(m *plan.Query) block {
	state := f.contexts[m]
	switch {
	case f.Selection == ir.MatchAny && state != "":
		return lines("if $.Visit == m.core.Visit { // the same match, by another way\n$\n}\n$.Visit = m.core.Visit", state, leave(m, "false"), state)
	case m.Context == ir.Disjoint && f.Sets:
		return expr.If(setOf(m).meets(f.cleared), append(f.unreported(lostToDisjoint), leave(m, "true")...))
	case m.Context == ir.Disjoint:
		return expr.If(expr.Atom(f.cleared), leave(m, "true"))
	case m.Context == ir.Longest:
		younger := expr.Test("$.Turn == m.core.Turn", state)
		if f.Strategy.Splits {
			younger = expr.And(younger, expr.Test("$.Visit != m.core.Visit", state))
		}
		yields := append(f.unreported("an older run did too (CONTEXT LONGEST)"), leave(m, state+".Held")...)
		return append(expr.If(younger, yields),
			code("$ = runtime.ContextState{Turn: m.core.Turn, Visit: m.core.Visit}", state))
	}
	return nil
}

// consume records a match for its context, and returns early if it is not to be reported.
func (f *family) consume(m *plan.Query, over string) block {
	state, suppress := f.contexts[m], f.suppress(m, over)
	switch m.Context {
	case ir.Longest:
		return append(lines("$.Held = true", state), suppress...)
	case ir.Disjoint:
		if f.Sets {
			return append(setOf(m).addTo(f.cleared), suppress...)
		}
		return append(lines("$ = true", f.cleared), suppress...)
	case ir.Recent:
		return lines(`switch {
			case $.Turn != m.core.Turn:
				$ = runtime.ContextState{Turn: m.core.Turn}
				$
			case $.Held:
				m.core.Withdraw($.Position) // this run is newer
				$
			default:
				$
				$
			}
			$.Held, $.Position = true, m.core.Enqueued()`, state, state, suppress, state, state,
			f.tell("Withdrawn($.Position)", state), f.unreported(suppressed), leave(m, "true"), state, state)
	}
	return suppress
}

func (f *family) suppress(m *plan.Query, over string) block {
	if m.Quiet == nil {
		return nil
	}
	quiet := f.memos[m.Quiet]
	return lines(`if $.Remembers(&$, end) {
			$
			m.core.Suppress($)
			$
		}
		$.Note($.At($.Oldest).Key, end, 0)`, quiet.all, quiet.chain, f.unreported(suppressed), f.queryNumber(m), leave(m, over), quiet.all, f.runs, f.chain)
}

// report fills a match, and the event that it becomes, and posts it.
func (f *family) report(m *plan.Query, s site, query string) block {
	q, buffer := m.Query, f.buffers[m.Buffer]
	var body block
	switch {
	case m.AtOnce:
		body.Add("match := &$", f.soleMatch(m))
	case f.Shape != nil && m.Buffer.First != m:
		body.Add("next, index := $.Next(&m.core.Outbox)\nmatch := (*$)(unsafe.Pointer(next))", buffer.field, f.names.Match(q))
	default:
		body.Add("match, index := $.Next(&m.core.Outbox)", buffer.field)
	}
	body.Add("runtime.SetSpan(&match.Start, &match.End, start, end)")
	for i, c := range q.Columns {
		body.Add("match.$ = $", goname.Column(c), f.column(s, m.Columns[i], c.Nullable))
	}
	if m.AtOnce {
		return append(body, code("runtime.Report(&m.core, $, m.handlers.$, match)", query, goname.Handler(q)))
	}
	if q.Output != nil {
		body.Add("event, _ := $.Next(&m.core.Outbox)\nevent.$ = match.End", buffer.events, goname.Field(q.Output.Time))
		for _, export := range m.Exports {
			value := f.column(s, export.Expr, export.Field.Optional)
			if _, empty := export.Expr.(*ir.Const); export.Field.Type.List && !empty && (isGathered(export.Expr) || !isLent(export.Field.Type)) {
				// Readers may keep the event for longer than the buffer that its list lies in.
				value = code("slices.Clone($)", value)
			}
			if export.Field != q.Output.Time {
				body.Add("event.$ = $", goname.Field(export.Field), value)
			}
		}
	}
	body.Append(f.tell("Matched(m.core.Enqueued())"))
	return append(body, code("m.core.Enqueue($, index)", query))
}

// column spells a value in the Go type of its column.
func (f *family) column(s site, e ir.Expr, nullable bool) jen.Code {
	return f.storedValue(f.at(s), f.withColumns(e), nullable)
}

// storedValue spells a value in the Go type of a field, and in a form that outlives the event on offer.
func (g *generator) storedValue(s expr.Speller, e ir.Expr, nullable bool) jen.Code {
	t := e.Type()
	if c, ok := e.(*ir.Const); ok && c.Null {
		if t.List {
			return jen.Nil()
		}
		return code("${}", g.names.Type(t, true))
	}
	v := s.Stored(e)
	if t.Kind == ir.String && !t.List {
		v.Code = lasting(v)
	} else if isLent(t) && !isGathered(e) {
		v.Code = lastingList(v, t)
	} else if borrows(t) {
		v.Code = lastingGo(v, t)
	}
	if nullable && !t.List {
		return code("runtime.Maybe[$]($, $)", g.names.Type(t, false), v.Code.Code(), v.Valid.Code())
	}
	return v.Code.Code()
}
