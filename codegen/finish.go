package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

func (f *family) declareMemberState(m *plan.Query) {
	stem := goname.Exported(m.Query.Name)
	if m.Quiet != nil {
		f.declareMemo(m.Quiet, stem+"Quiet", false, nil)
	}
	if m.Ends && m.Query.Window == ir.Forever {
		f.lastSeen = f.field("LastSeen", jen.Int64())
		f.setup.Add("$ = m.core.Clock", f.lastSeen)
	}
	switch m.Ranked {
	case plan.InKey:
		f.verdicts[m] = f.space.addField(m, lower(stem)+"Verdict", code("runtime.Verdict"))
	case plan.InMatcher:
		name := f.members.name(m, lower(stem)+"Verdict")
		f.fields.Add("$ runtime.Verdict", name)
		f.verdicts[m] = "m." + name
	}
}

func (f *family) finishMethod(m *plan.Query) string {
	return f.members.name(m, "finish"+goname.Exported(m.Query.Name))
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

// finish is a call that judges and reports a thread at the end of a query's pattern, and says
// whether its run is over. The variable, if any, is the one that took the event on offer.
func (f *family) finish(m *plan.Query, s site, last *ir.Var) term {
	var args []jen.Code
	if m.Result.SharesResult {
		args = append(args, code("$", m.Index))
	}
	if f.Strategy.HasRuns {
		args = append(args, jen.Id("k"), jen.Id(s.pointer))
	}
	args = append(args, jen.Id(s.start), jen.Id(s.end))
	for _, v := range m.Result.Passing {
		event := jen.Id("e")
		if v != last {
			event = code("&${}", f.names.Event(v.Event))
		}
		if args = append(args, event); !m.Result.Sure[v] {
			args = append(args, jen.Lit(v == last))
		}
	}
	return expr.Atom("m.$($)", f.finishMethod(m.Result), jen.List(args...))
}

func (f *family) emitFinish(m *plan.Query) {
	var parameters []jen.Code
	query := code("$", m.Index)
	if m.SharesResult {
		parameters, query = append(parameters, code("query int32")), jen.Id("query")
	}
	if f.Strategy.HasRuns {
		parameters = append(parameters, code("k *$, t *$", f.space.state, f.stateType))
	}
	parameters = append(parameters, code("start, end int64"))
	for _, v := range m.Passing {
		event, present := passingNames(m, v)
		if parameters = append(parameters, code("$ *$", event, f.names.Event(v.Event))); !present.IsTrue() {
			parameters = append(parameters, code("$ bool", present.Code()))
		}
	}
	s := site{state: "t", start: "start", end: "end", member: m}
	over := jen.Lit(f.Selection != ir.MatchAny)
	body := slices.Concat(f.checkWindows(m), f.checkRivals(m))
	if m.Having != nil {
		fails := expr.Not(f.at(s).Holds(m.Having))
		if body.Append(block{origin(m.Query.Pos, m.Query.Having)}, expr.If(fails, append(f.tellHaving(m, s), code("return false")))); fails.IsTrue() {
			body = append(body[:len(body)-1], code("if true {\nreturn false\n}"))
		}
	}
	body.Append(f.consume(m, over), f.report(m, s, query))
	f.method(f.finishMethod(m), fmt.Sprintf("judges a thread at the end of %s, reports it if it stands, and says whether its run is over.", m.Query.Name),
		"($) bool {\n$\nreturn $\n}", jen.List(parameters...), body, over)
}

func (f *family) checkWindows(m *plan.Query) block {
	closed := expr.False
	if m.ChecksWindow {
		closed = expr.Atom("runtime.Expired(start, end, $)", duration(m.Query.Window))
	}
	if m.CountWindow > 0 {
		closed = expr.Or(closed, f.pastCount("t", "", m.CountWindow))
	}
	return expr.If(closed, lines("return true"))
}

// checkRivals turns a thread away for what another has already done on this occasion.
func (f *family) checkRivals(m *plan.Query) block {
	verdict := f.verdicts[m]
	switch {
	case f.Selection == ir.MatchAny && verdict != "":
		return lines("if $.Visit == m.core.Visit {\nreturn false // the same match, by another way\n}\n$.Visit = m.core.Visit", verdict, verdict)
	case m.Context == ir.Disjoint && f.Sets:
		return expr.If(setOf(m).meets(f.cleared), append(f.unreported(lostToDisjoint), code("return true")))
	case m.Context == ir.Disjoint:
		return expr.If(expr.Atom(f.cleared), lines("return true"))
	case m.Context == ir.Longest:
		younger := expr.Test("$.Turn == m.core.Turn", verdict)
		if f.Strategy.Splits {
			younger = expr.And(younger, expr.Test("$.Visit != m.core.Visit", verdict))
		}
		yields := append(f.unreported("an older run did too (CONTEXT LONGEST)"), code("return $.Held // only the oldest run is judged", verdict))
		return append(expr.If(younger, yields),
			code("$ = runtime.Verdict{Turn: m.core.Turn, Visit: m.core.Visit}", verdict))
	}
	return nil
}

// consume records a match for its context, and returns early if it is not to be reported.
func (f *family) consume(m *plan.Query, over jen.Code) block {
	verdict, suppress := f.verdicts[m], f.suppress(m, over)
	switch m.Context {
	case ir.Longest:
		return append(lines("$.Held = true", verdict), suppress...)
	case ir.Disjoint:
		if f.Sets {
			return append(setOf(m).addTo(f.cleared), suppress...)
		}
		return append(lines("$ = true", f.cleared), suppress...)
	case ir.Recent:
		return lines(`switch {
			case $.Turn != m.core.Turn:
				$ = runtime.Verdict{Turn: m.core.Turn}
				$
			case $.Held:
				m.core.Letters[$.Letter].Query = runtime.Withdrawn // this run is newer
				$
			default:
				$
				return true
			}
			$.Held, $.Letter = true, len(m.core.Letters)`, verdict, verdict, suppress, verdict, verdict,
			f.tell("Withdrawn($.Letter)", verdict), f.unreported(suppressed), verdict, verdict)
	}
	return suppress
}

func (f *family) suppress(m *plan.Query, over jen.Code) block {
	if m.Quiet == nil {
		return nil
	}
	quiet := f.memos[m.Quiet]
	kept := expr.And(expr.Test("$.Len > 0", quiet.chain), quiet.current(quiet.runs+".At("+quiet.chain+".Oldest)", "end"))
	return slices.Concat(expr.If(kept, append(f.unreported(suppressed), code("m.core.Counts.Suppressed++\nreturn $", over))), lines("key := $", f.currentKey()), quiet.note("end"))
}

// currentKey is Go for the id of key k, which has a run.
func (f *family) currentKey() string { return f.runs + ".At(" + f.chain + ".Oldest).Key" }

// report fills a match, and the event that it becomes, and posts it.
func (f *family) report(m *plan.Query, s site, query jen.Code) block {
	q, buffer := m.Query, f.buffers[m.Buffer]
	var body block
	if m.AtOnce {
		body.Add("match := &m.$", f.soleMatch(m))
	} else {
		body.Add("match, index := m.$.Next(&m.core.Outbox)", buffer.field)
	}
	body.Add("runtime.SetSpan(&match.Start, &match.End, start, end)")
	for i, c := range q.Columns {
		body.Add("match.$ = $", goname.Column(c), f.column(s, m.Columns[i], c.Nullable))
	}
	if m.AtOnce {
		return append(body, handleAtOnce(q)...)
	}
	if q.Output != nil {
		body.Add("event, _ := m.$.Next(&m.core.Outbox)\nevent.$ = match.End", buffer.events, goname.Field(q.Output.Time))
		for _, export := range m.Exports {
			value := f.column(s, export.Expr, export.Field.Optional)
			if _, empty := export.Expr.(*ir.Const); export.Field.Type.List && !empty {
				// Readers may keep the event for longer than the buffer that its list lies in.
				value = code("slices.Clone($)", value)
			}
			if export.Field != q.Output.Time {
				body.Add("event.$ = $", goname.Field(export.Field), value)
			}
		}
	}
	body.Append(f.tell("Matched(len(m.core.Letters))"))
	return append(body, code("m.core.Post($, index)", query))
}

// column spells a value in the Go type of its column.
func (f *family) column(s site, e ir.Expr, nullable bool) jen.Code {
	t := e.Type()
	if c, ok := e.(*ir.Const); ok && c.Null {
		if t.List {
			return jen.Nil()
		}
		return code("${}", f.names.Type(t, true))
	}
	v := f.at(s).Stored(e)
	if t.Kind == ir.String && !t.List {
		v.Code = lasting(v)
	} else if borrows(t) {
		v.Code = lastingGo(v, t)
	}
	if nullable && !t.List {
		return code("runtime.Maybe[$]($, $)", f.names.Type(t, false), v.Code.Code(), v.Valid.Code())
	}
	return v.Code.Code()
}
