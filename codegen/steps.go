package codegen

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// placeWords describes a place by the variables around it.
func placeWords(p *nfa.Place) string {
	switch {
	case p.Step != nil:
		return "After" + goname.Exported(p.Step.Var.Name)
	case p.Regions != nil:
		return "In" + regionWord(p.Regions[0]) + "And" + regionWord(p.Regions[1])
	case p.Region.Parent != nil:
		return "Before" + regionWord(p.Region)
	}
	return "Start"
}

func regionWord(l *nfa.Region) string {
	first := l.Places[1]
	if first.Step == nil {
		return regionWord(first.Regions[0])
	}
	return goname.Exported(first.Step.Var.Name)
}

func (f *family) placeName(p *nfa.Place) string { return f.global(p, f.stem+placeWords(p)) }

func (f *family) emitPlaces(l *nfa.Region) {
	names := lines("$ = iota", f.placeName(l.Places[0]))
	for _, p := range l.Places[1:] {
		names.Add(f.placeName(p))
	}
	doc := gosrc.Comment("The places of %s.", f.label)
	if l.Parent != nil {
		doc = gosrc.Comment("The values of %s.%s.", f.stateType, f.slotName(l.Slot))
	}
	f.decls.Add("$\nconst (\n$\n)", doc, names)
	for _, p := range l.Places {
		for _, inner := range p.Regions {
			f.emitPlaces(inner)
		}
	}
}

// byPlace switches on a region of a thread, with a case for each place that has code.
func (f *family) byPlace(s site, l *nfa.Region, body func(*nfa.Place) block) block {
	return f.byPlaces(s, l, slices.Collect(slices.Chunk(l.Places, 1)), body)
}

// byPlaces is byPlace for groups of places, each of which has the code of its first.
func (f *family) byPlaces(s site, l *nfa.Region, groups [][]*nfa.Place, body func(*nfa.Place) block) block {
	var cases block
	for _, group := range groups {
		if inner := body(group[0]); len(inner) > 0 {
			labels := make([]string, len(group))
			for i, p := range group {
				labels[i] = f.placeName(p)
			}
			cases.Add("case $:\n$", strings.Join(labels, ", "), inner)
		}
	}
	if len(cases) == 0 {
		return nil
	}
	return lines("switch $ {\n$\n}", f.slot(s.state, l.Slot), cases)
}

// try tries edges, and runs take for those that an event can use. It also reports whether one of them
// always can.
func (f *family) try(s site, e *plan.Event, tries *plan.Tries, take func(*plan.Try) block) (body block, always bool) {
	for i, region := range tries.Place.Regions {
		body.Append(f.byPlace(s, region, func(inner *nfa.Place) block {
			tried, _ := f.try(s, e, tries.Inside[i][inner.ID], take)
			return tried
		}))
	}
	edges, always := dispatch(f.generator, e, tries.Edges, func(t *plan.Try) (term, block) {
		test, comments := f.usable(s, t)
		return test, append(comments, take(t)...)
	})
	return append(body, edges...), always
}

// usable tests all that an edge asks of a thread.
func (f *family) usable(s site, edge *plan.Try) (term, block) {
	conds, comments := f.holds(s, edge.Conds())
	return expr.And(f.serves(s, edge), f.gate(s, edge.Gate, edge.To), conds), comments
}

// serves tests whether a thread is still there for an edge's step.
func (f *family) serves(s site, edge *plan.Try) (test term) {
	step := edge.To
	if f.Sets && edge.Narrows {
		test = setOf(edge.Owners...).meets(s.alive)
	}
	if edge.Spendable {
		test = expr.And(test, expr.Not(expr.Atom(f.slot(s.state, step.Spent))))
	}
	return test
}

// move makes a thread, which is as it was before the event, take an edge.
func (f *family) move(s site, e *plan.Event, edge *plan.Try) block {
	var body block
	for _, b := range edge.Blocks {
		body.Append(f.block(s, e, b))
	}
	return slices.Concat(body, f.steer(s, edge), f.updates(s.state, edge.To.Updates))
}

// steer is the part of move that sets a thread's places, counters and flags.
func (f *family) steer(s site, edge *plan.Try) (body block) {
	for _, set := range edge.Sets {
		if set.Place != edge.From || set.Place == nil || edge.ForOthers {
			body.Append(f.assign(s.state, set))
		}
	}
	if round := edge.Round; round != nil {
		counter, counts := f.slot(s.state, round.Slot), expr.True
		if round.Max == ir.Unbounded {
			counts = expr.Test("$ < $", counter, round.Min)
		}
		body.Append(expr.If(counts, lines("$++", counter)))
	}
	for _, kept := range edge.Keeps {
		body.Append(expr.If(expr.Not(f.gate(s, kept.Waiting, nil)), f.assign(s.state, nfa.Assign{Slot: kept.Gap.Slot})))
	}
	return body
}

// tryLeaves tries the steps that complete their queries, in a run with one thread. Once no query wants
// the run it runs end. It also reports whether that always happens.
func (f *family) tryLeaves(s site, e *plan.Event, leaves *plan.Tries, end block) (block, bool) {
	body, always := f.try(s, e, leaves, func(edge *plan.Try) block {
		owners := edge.Owners
		if !f.Sets {
			return append(block{f.finish(owners[0], s, edge.To.Var).Code()}, end...)
		}
		var calls block
		for _, m := range owners {
			alive := setOf(m).meets(s.alive)
			if len(owners) == 1 && edge.Narrows {
				alive = expr.True // the edge has tested it
			}
			calls.Append(expr.If(alive, block{f.finish(m, s, edge.To.Var).Code()}))
		}
		return append(calls, setOf(owners...).removeFrom(s.alive)...)
	})
	for _, table := range leaves.Tables {
		body.Append(f.leafTable(s, table))
	}
	if !f.Sets || len(body) == 0 {
		return body, always
	}
	return append(body, expr.If(isEmpty(s.alive), end)...), false
}

// arrive is a call that judges a thread which has just come to a place, and reports whether no
// query wants it any more. It is false where no pattern ends.
func (f *family) arrive(s site, a *plan.Arrival) term {
	if a == nil {
		return expr.False
	}
	p := a.Place
	var declared, passed string
	var last *ir.Var
	if p.Step != nil {
		declared, passed, last = ", e *"+f.eventType(p.Step.Var.Event), ", e", p.Step.Var
	}
	name := f.helper(p, f.own("Judge"+placeWords(p)), func(name string) jen.Code {
		inside := atThread
		inside.start = "start"
		var body block
		for _, exit := range a.Exits {
			body.Append(f.judge(inside, exit, last))
		}
		if f.Sets {
			body.Add("return $", isEmpty(inside.alive).Code())
		}
		return f.methodDecl(name, "finishes the queries that end here, and reports whether none wants the thread any more.",
			"(k *$, t *$, start, now int64$) bool {\n$\n}", f.space.state, f.stateType, declared, body)
	})
	return expr.Atom("$(k, $, $, now$)", name, s.pointer, s.start, passed)
}

func (f *family) judge(s site, exit *nfa.Exit, last *ir.Var) block {
	q := f.Queries[exit.Member.Bit]
	reached, finish, stuck := f.gate(s, exit.Now, nil), f.finish(q, s, last), expr.Not(f.gate(s, exit.GoesOn, nil))
	if !f.Sets {
		if stuck.IsTrue() {
			return append(expr.If(reached, block{finish.Code()}), code("return $", reached.Code()))
		}
		return lines("return $", expr.And(reached, expr.Or(finish, stuck)).Code())
	}
	return expr.If(expr.And(setOf(q).meets(s.alive), reached), f.strategy.settle(s, setOf(q), finish, stuck))
}
