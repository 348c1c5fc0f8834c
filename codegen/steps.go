package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// placeWords describes a place by the variables around it.
func placeWords(p *nfa.Place) string {
	switch {
	case p.Step != nil:
		return "After" + goname.Exported(p.Step.Var.Name)
	case p.Lanes != nil:
		return "In" + laneWord(p.Lanes[0]) + "And" + laneWord(p.Lanes[1])
	case p.Lane.Parent != nil:
		return "Before" + laneWord(p.Lane)
	}
	return "Start"
}

func laneWord(l *nfa.Lane) string {
	first := l.Places[1]
	if first.Step == nil {
		return laneWord(first.Lanes[0])
	}
	return goname.Exported(first.Step.Var.Name)
}

func (f *family) placeName(p *nfa.Place) string { return f.global(p, f.stem+placeWords(p)) }

func (f *family) emitPlaces(l *nfa.Lane) {
	names := lines("$ = iota", f.placeName(l.Places[0]))
	for _, p := range l.Places[1:] {
		names.Add(f.placeName(p))
	}
	f.decls.Add("// The values of $.$.\nconst (\n$\n)", f.stateType, f.slotName(l.Slot), names)
	for _, p := range l.Places {
		for _, inner := range p.Lanes {
			f.emitPlaces(inner)
		}
	}
}

// byPlace switches on a lane of a thread, with a case for each place that has code.
func (f *family) byPlace(s site, l *nfa.Lane, body func(*nfa.Place) block) block {
	var cases block
	for _, p := range l.Places {
		if inner := body(p); len(inner) > 0 {
			cases.Add("case $:\n$", f.placeName(p), inner)
		}
	}
	if len(cases) == 0 {
		return nil
	}
	return lines("switch $ {\n$\n}", f.slot(s.state, l.Slot), cases)
}

// tryEdges tries the wanted edges from a place and from inside it, and runs take for those that an
// event can use. It also reports whether one of them always can.
func (f *family) tryEdges(s site, p *nfa.Place, wanted func(*nfa.Edge) bool, take func(*nfa.Edge) block) (body block, always bool) {
	for _, lane := range p.Lanes {
		body.Append(f.byPlace(s, lane, func(inner *nfa.Place) block {
			tried, _ := f.tryEdges(s, inner, wanted, take)
			return tried
		}))
	}
	var branches []branch
	for _, edge := range p.Edges {
		if !wanted(edge) {
			continue
		}
		test, comments := f.usable(s, edge)
		b := branch{edge.To.Filter, test, append(comments, take(edge)...)}
		branches = append(branches, b)
		if always = always || f.unconditional(b); always && f.Strategy != nfa.Threads && !f.hasSets() {
			break
		}
	}
	return append(body, f.dispatch(branches)...), always
}

// usable tests all that an edge asks of a thread.
func (f *family) usable(s site, edge *nfa.Edge) (term, block) {
	step := edge.To
	test := expr.True
	if f.hasSets() && step.Owners != edge.From.Owners {
		test = setOf(f.In(step.Owners)...).meets(s.alive)
	}
	if step.Spent != nil && slices.Contains(edge.From.Top().Spent, step.Spent) {
		test = expr.And(test, expr.Not(expr.Atom(f.slot(s.state, step.Spent))))
	}
	conds, comments := f.holds(s, edge.Conds())
	return expr.And(test, f.gate(s, edge.Gate, step), conds), comments
}

// move makes a thread, which is as it was before the event, take an edge.
func (f *family) move(s site, edge *nfa.Edge) block {
	var body block
	for _, kept := range edge.Keeps {
		if kept.Gap.Var.Event == edge.To.Var.Event {
			body.Append(f.block(s, kept.Gap))
		}
	}
	for _, set := range edge.Sets {
		if set.Place != edge.From || set.Place == nil {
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
	return append(body, f.updates(s.state, edge.To.Updates)...)
}

// chronicleParameter is the parameter by which CHRONICLE keeps a used event from younger runs.
func (f *family) chronicleParameter() (declaration, argument string, free term) {
	if f.Context() == ir.Chronicle {
		return ", free bool", ", free", expr.Atom("free")
	}
	return "", "", expr.True
}

// emitAdvance declares the method that offers an event to one run, and returns its name.
func (f *family) emitAdvance(e *ir.Event) string {
	name := f.member("Take" + goname.Exported(e.Name))
	free, _, _ := f.chronicleParameter()
	var body block
	if f.Strategy == nfa.Threads {
		body = f.advanceThreads(e)
	} else {
		body = f.advanceSingle(e)
	}
	f.method(name, "offers an event to one run, and reports whether the run took it.", "(k *$, id uint32, r *$, e *$, now int64$) bool {\n$\n}",
		f.space.state, f.runType, f.names.Event(e), free, body)
	return name
}

func (f *family) advanceSingle(e *ir.Event) block {
	_, _, free := f.chronicleParameter()
	took := lines("return true")
	body := f.byPlace(atRun, f.Root, func(p *nfa.Place) block {
		tried, left := f.tryLeaves(atRun, p, e, took)
		if !left {
			var moves block
			moves, left = f.tryEdges(atRun, p, func(edge *nfa.Edge) bool { return edge.To.Var.Event == e && !edge.To.Leaf }, func(edge *nfa.Edge) block {
				arrived := expr.If(f.arrive(atRun, edge.To.Place.Top()), f.drop())
				return append(append(f.move(atRun, edge), arrived...), took...)
			})
			tried.Append(moves)
		}
		tried = expr.If(free, tried)
		switch {
		case left && free.IsTrue(), f.Selection == ir.MatchStrict:
		case p == f.Start() && len(tried) > 0:
			tried.Append(f.drop())
		case p != f.Start():
			tried.Append(f.watch(atRun, p, e, lines("return false")))
		}
		return tried
	})
	if f.Selection == ir.MatchStrict {
		body.Append(f.drop())
	}
	return append(body, code("return false"))
}

// tryLeaves tries the steps that complete their queries, in a run with one thread. Once the run has
// ended it does done. It also reports whether that always happens.
func (f *family) tryLeaves(s site, p *nfa.Place, e *ir.Event, done block) (block, bool) {
	body, always := f.tryEdges(s, p, func(edge *nfa.Edge) bool { return edge.To.Var.Event == e && edge.To.Leaf }, func(edge *nfa.Edge) block {
		owners := f.In(edge.To.Owners)
		if !f.hasSets() {
			return append(append(block{f.finish(owners[0], s, edge.To.Var).Code()}, f.drop()...), done...)
		}
		var calls block
		for _, m := range owners {
			alive := setOf(m).meets(s.alive)
			if len(owners) == 1 && edge.To.Owners != p.Owners {
				alive = expr.True // the edge has tested it
			}
			calls.Append(expr.If(alive, block{f.finish(m, s, edge.To.Var).Code()}))
		}
		return append(calls, setOf(owners...).removeFrom(s.alive)...)
	})
	if !f.hasSets() || len(body) == 0 {
		return body, always
	}
	return append(body, expr.If(isEmpty(s.alive), append(f.drop(), done...))...), false
}

// arrive is a call that judges a thread which has just come to a place, and reports whether no
// query wants it any more. It is false where no pattern ends.
func (f *family) arrive(s site, p *nfa.Place) term {
	exits := slices.DeleteFunc(slices.Clone(p.Exits), func(exit *nfa.Exit) bool { return exit.Now.Shut() })
	if len(exits) == 0 {
		return expr.False
	}
	var declared, passed string
	var last *ir.Var
	if p.Step != nil {
		declared, passed, last = ", e *"+f.names.Event(p.Step.Var.Event), ", e", p.Step.Var
	}
	name := f.helper(p, lower(f.stem)+"Judge"+placeWords(p), func(name string) jen.Code {
		inside := atThread
		inside.start = "start"
		var body block
		for _, exit := range exits {
			body.Append(f.judge(inside, exit, last))
		}
		if f.hasSets() {
			body.Add("return $", isEmpty(inside.alive).Code())
		}
		return f.methodDecl(name, "finishes the queries that end here, and reports whether none wants the thread any more.",
			"(k *$, t *$, start, now int64$) bool {\n$\n}", f.space.state, f.stateType, declared, body)
	})
	return expr.Atom("m.$(k, $, $, now$)", name, s.pointer, s.start, passed)
}

func (f *family) judge(s site, exit *nfa.Exit, last *ir.Var) block {
	reached, finish, stuck := f.gate(s, exit.Now, nil), f.finish(exit.Member, s, last), expr.Not(f.gate(s, exit.GoesOn, nil))
	if !f.hasSets() {
		if stuck.IsTrue() {
			return append(expr.If(reached, block{finish.Code()}), code("return $", reached.Code()))
		}
		return lines("return $", expr.And(reached, expr.Or(finish, stuck)).Code())
	}
	set := setOf(exit.Member)
	var body block
	switch {
	case f.Strategy == nfa.Threads:
		body = append(expr.If(finish, set.addTo(f.ended)), expr.If(stuck, set.removeFrom(s.alive))...)
	case stuck.IsTrue():
		body = append(block{finish.Code()}, set.removeFrom(s.alive)...)
	default:
		body = expr.If(expr.Or(finish, stuck), set.removeFrom(s.alive))
	}
	return expr.If(expr.And(set.meets(s.alive), reached), body)
}
