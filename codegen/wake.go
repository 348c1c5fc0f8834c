package codegen

// This file spells nfa/plan/wake.go.

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/index"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/plan"
)

var dueNames = map[plan.Due]string{plan.WhenFit: "runtime.WhenFit", plan.WhenRunning: "runtime.WhenRunning", plan.EveryEvent: "runtime.Always"}

func (g *generator) declareWatchers() {
	if slices.ContainsFunc(g.Shapes, func(s *plan.Shape) bool { return s.Model().Watches }) {
		g.fields.Add("watchers runtime.Watchers")
		g.setup.Add("m.watchers = make(runtime.Watchers, $)", len(g.Families)+1)
	}
}

// wake finds the filters that an event fits, and makes the visits that are due.
func (g *generator) wake(e *plan.Event) block {
	w, stem := e.Wake, goname.Exported(e.Event.Name)
	waker, table, watchers := g.name(e, "wake"+stem), g.global(e, stem+"Visits"), "nil"
	var visits block
	for _, v := range w.Visits {
		if v.Due == plan.WhenRunning {
			watchers = "m.watchers"
		}
		due := code("")
		if v.Due != plan.WhenFit {
			due = code(", Due: " + dueNames[v.Due])
		}
		if w.Calls[v.Call].Lists {
			due = code("$, Lists: true", due)
		}
		if e.MayArrive() && !v.Family.Table.OnArrival {
			due = code("$, Ordered: true", due)
		}
		visits.Add("{Automaton: $, Code: $, Row: $, Filters: $$},", v.Family.Number, v.Call, v.Family.Row, v.Filters, due)
	}
	g.extras.Add("var $ = [...]runtime.Visit{\n$\n}", table, visits)
	g.addField(waker, code("runtime.Waker"))
	g.setup.Add("$.Start($[:], $)", waker, table, watchers)

	body := append(lines("$.Begin()", waker), g.fitFilters(e, waker)...)
	if len(w.Ends) > 0 {
		ends := g.global(e, stem+"Ends")
		g.extras.Add("var $ = [...]int32{$}", ends, numberList(w.Ends))
		body.Append(inOrder(e, lines("for _, i := range $ {\nv := $.Visit(i)\n$\n$\n}", ends, waker, g.visit(e, "endBefore"+stem, (*family).endEntry), deliverPending())))
	}
	if e.Stored { // only now, since the matches of END may have brought a twin
		body.Add("$.Begin()", g.lists(e.Event))
	}
	visit := g.visit(e, "visit"+stem, (*family).entry)
	if e.MayArrive() && e.Ordered {
		visit = append(lines("if v.Ordered && m.core.Arriving {\ncontinue\n}"), visit...)
	}
	body.Add("for _, v := range $.Due() {\n$\n}", waker, visit)
	return body
}

func (g *generator) fitFilters(e *plan.Event, waker string) (body block) {
	if e.Wake.Index == nil {
		for i, cond := range e.Wake.Conds {
			body.Append(expr.If(g.eventSpeller().Holds(cond.Expr).From(place(cond.Pos)), lines("$.Fit($)", waker, i)))
		}
		return body
	}
	stem := goname.Exported(e.Event.Name)
	test, state := g.name(e, "fit"+stem+"Filters"), g.name(e, "index"+stem)
	emitted := index.Emit(e.Wake.Index, index.Site{
		Speller: g.eventSpeller(), Receiver: "m *" + g.matcher, Name: g.bare(test), State: state, Data: g.global(e, stem+"Index"),
		Params: []index.Param{{Name: "e", Type: code("*$", g.names.Event(e.Event))}},
	})
	g.addField(state, index.StateType())
	g.setup = append(g.setup, emitted.Prepare)
	g.extras.Append(emitted.Decls)
	return lines("$.Fit($(e)...)", waker, test)
}

// visit takes an event into the code of the visit v, by a method that entry returns, if any.
func (g *generator) visit(e *plan.Event, name string, entry func(*family, *plan.Entry) string) block {
	var clauses []clause
	for i, call := range e.Wake.Calls {
		f, event := g.families[call.Family], code("e")
		if call.View {
			values := make([]string, len(call.Arguments))
			for j, field := range call.Arguments {
				values[j] = "e." + goname.Field(field)
			}
			event = code("&${$}", f.eventType(call.Event.Event), strings.Join(values, ", "))
		} else if call.Event != e {
			event = code("(*$)(unsafe.Pointer(e))", g.names.Event(call.Event.Event))
		}
		if method := entry(f, call.Entry); method != "" {
			clauses = append(clauses, clause{strconv.Itoa(i), lines("$[v.Row].$(v, $, now)", f.rows(), f.bare(method), event)})
		}
	}
	if len(clauses) == 1 {
		return clauses[0].body
	}
	return g.switchInParts(name, signature{code("v *runtime.Woken, e *$, now int64", g.names.Event(e.Event)), "v, e, now"}, "v.Code", clauses)
}

func (f *family) entry(in *plan.Entry) string {
	return f.entryMethod(in, "Offer", "takes an event to this automaton.", func() block {
		body := f.space.offer(in.Route)
		if in.Rouses {
			body.Add("m.watchers.Rouse(q.number)")
		}
		return body
	})
}

func (f *family) endEntry(in *plan.Entry) string {
	if in.End == nil {
		return ""
	}
	return f.entryMethod(in, "OfferEnd", "lets END happen in the runs that cannot use an event.", func() block { return f.endsBefore(in.End) })
}

func (f *family) entryMethod(in *plan.Entry, verb, doc string, body func() block) string {
	return f.helper(in, f.own(verb+goname.Exported(in.Event.Event.Name)), func(name string) jen.Code {
		fits := lines("q.fits = v.Fits")
		if in.Lists {
			fits.Add("q.listed = v.Listed")
		}
		return f.methodDecl(name, doc, "(v *runtime.Woken, e *$, now int64) {\n$\n$\n}", f.eventType(in.Event.Event), fits, body())
	})
}

// fits tests one of the filters of the automaton q.
func fits(t *plan.Test) term {
	if t.Number >= 64 {
		return expr.Atom("slices.Contains(q.listed, $)", t.Number).From(place(t.Pos))
	}
	return expr.Test("q.fits&(1<<$) != 0", t.Number).From(place(t.Pos))
}

// leafTable finishes the queries whose last steps an event fits.
func (f *family) leafTable(s site, t *plan.LeafTable) block {
	table := f.global(t, f.stem+"Leaves"+goname.Exported(t.Model.To.Var.Name))
	var spans block
	for _, filter := range slices.Sorted(maps.Keys(t.Owners)) {
		spans.Add("$: {Lo: $, Hi: $},", filter, t.Owners[filter].Lo, t.Owners[filter].Hi)
	}
	f.extras.Add("// $ gives, by filter, the queries that end with its step.\nvar $ = [$]runtime.Span{\n$\n}", table, table, t.Filters, spans)
	return expr.If(f.gate(s, t.Model.Gate, t.Model.To), lines(`for _, filter := range q.listed {
		for bit := $[filter].Lo; bit < $[filter].Hi; bit++ {
			if runtime.Take($[:], bit) {
				$
			}
		}
	}`, table, table, s.alive, f.finishAs("q.queries[bit]", t.Model.Owners[0], s, t.Model.To.Var).Code()))
}

// numberList spells many numbers, some to a line.
func numberList(numbers []int) string {
	const perLine = 32
	var lines []string
	for line := range slices.Chunk(numbers, perLine) {
		lines = append(lines, strings.ReplaceAll(strings.Trim(fmt.Sprint(line), "[]"), " ", ", "))
	}
	if len(lines) > 1 {
		return "\n" + strings.Join(lines, ",\n") + ",\n"
	}
	return strings.Join(lines, "")
}
