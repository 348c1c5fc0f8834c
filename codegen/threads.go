package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// threads spells the strategy of nfa/plan/threads.go.
type threads struct {
	*family
	pool  string
	ended string // the queries for which the run at hand has completed
}

func (f *threads) declare() {
	f.pool, f.ended = f.field("Threads", code("runtime.Threads[$]", f.stateType)), f.field("Ended", jen.Id(f.setType))
	f.setup.Add("$.Init(&m.core)", f.pool)
}

func (f *threads) emit()              { f.emitAdd() }
func (f *threads) runState() jen.Code { return code("runtime.Bundle") }
func (f *threads) first() string      { return f.pool + ".At(r.State.First).State" }
func (f *threads) size() []string     { return []string{"int(r.State.Len) - 1"} }
func (f *threads) begin() block       { return lines("r.State.First, _ = $.Add()\nr.State.Len = 1", f.pool) }

func (f *threads) end(unlink block, _ bool) block {
	return append(lines("for r.State.First != 0 {\nr.State.First = $(r.State.First)\n}", f.freeThread()), unlink...)
}

func (f *threads) retire() block {
	return lines("$ = *queries\nreturn $(k, id, r, false)", f.ended, f.prune())
}

func (f *threads) settle(s site, q querySet, finish, stuck term) block {
	return append(expr.If(finish, q.addTo(f.ended)), expr.If(stuck, q.removeFrom(s.alive))...)
}

func (f *threads) atPlaces(at func(site, *nfa.Place) block) block {
	body := f.byPlace(atThread, f.Root, func(p *nfa.Place) block { return at(atThread, p) })
	if len(body) == 0 {
		return nil
	}
	return f.eachThread(let("t", code("&thread.State"), body))
}

func (f *threads) complete(completions plan.Completions) block {
	body := f.byPlace(atThread, f.Root, func(p *nfa.Place) block {
		return f.completeAt(atThread, completions[p], func(q *plan.Query, finish term) block { return expr.If(finish, setOf(q).addTo(f.ended)) })
	})
	before, each := f.visits()
	return slices.Concat(before, f.eachThread(append(each, body...)), lines("$ = ${}", f.ended, f.setType))
}

func (f *threads) advance(r *plan.Reaction) block {
	a := r.Advance.(*plan.ThreadsAdvance)
	return f.advanceEach(r.Event, a.RunAdvance, f.take(r.Event, a))
}

// take offers an event to each thread of a run, judges the new ones in order of
// preference, and prunes the run.
func (f *threads) take(e *plan.Event, a *plan.ThreadsAdvance) block {
	_, free := f.chronicleParameter()
	judge := f.byPlace(atThread, f.Root, func(p *nfa.Place) block {
		if arrive := f.arrive(atThread, a.Places[p.ID].Arrives); !arrive.IsFalse() {
			return block{arrive.Code()}
		}
		return nil
	})
	before, visit := f.visits()
	if len(judge) > 0 {
		judge = lines(`$
			for _, branch := range threads.Branches {
				if branch.Fresh() {
					thread := threads.At(branch.ID)
					$
					$
				}
			}`, before, visit, judge)
	}
	weave := lines("threads.Weave(&r.State)\n$\n$(k, id, r, true)", judge, f.prune())
	if f.Selection == ir.MatchAny {
		weave = lines("ties := threads.Weave(&r.State)\n$\n$(k, id, r, ties)", judge, f.prune())
	}
	return append(f.tellVisit(), code(`threads, lost := &$, false
		threads.Branches = threads.Branches[:0]
		for next := r.State.First; next != 0; {
			thread := threads.At(next)
			$(thread, &thread.State, e$)
			threads.Stay(next, thread)
			lost, next = lost || $, thread.Next
		}
		if len(threads.Branches) == int(r.State.Len) {
			if lost {
				$(k, id, r, false)
			}
			return false
		}
		$
		return true`, f.pool, f.emitFork(e, a), free, isEmpty("thread.State.alive").Code(), f.prune(), weave))
}

// visits returns the statements that come before judging a run's threads, and those that set up t
// for each thread. A visit is a run, or under MATCH ANY the threads that hold one and the same match.
func (f *threads) visits() (before, each block) {
	each.Add("t := &thread.State\nruntime.Subtract(t.alive[:], $[:])", f.ended)
	switch {
	case f.Selection == ir.MatchAny:
		before.Add("rank := uint32(0)")
		each.Add("if thread.Rank != rank {\nrank = thread.Rank\nm.core.Visit++\n}")
	case f.Ranks:
		before.Add("m.core.Visit++")
	}
	return before, each
}

// eachThread runs body with t for the threads of run r, the preferred one first.
func (f *threads) eachThread(each block) block {
	return lines(`for next := r.State.First; next != 0; {
		thread := $.At(next)
		next = thread.Next
		$
	}`, f.pool, each)
}

// emitFork declares the method that forks a thread for each step that can take an event.
func (f *threads) emitFork(e *plan.Event, a *plan.ThreadsAdvance) string {
	name := f.member("Fork" + goname.Exported(e.Event.Name))
	declared, _ := f.chronicleParameter()
	body := f.byPlaces(atThread, f.Root, a.Alike, func(p *nfa.Place) block {
		place := a.Places[p.ID]
		stay := &stay{f.family, place.Stay}
		forks, _ := f.try(atThread, e, place.Forks, func(edge *plan.Try) block {
			return append(f.fork(e, edge), stay.note(edge)...)
		})
		var all block
		if len(forks) > 0 {
			all = expr.If(f.chronicleTest(), slices.Concat(stay.declarations(), forks, stay.settle()))
		}
		switch all = append(f.tellRefusals(p, e), all...); {
		case f.Selection == ir.MatchStrict:
		case p != f.Start():
			all.Append(f.tellSpared(place.Watches), f.watch(atThread, e, place.Watches, nil))
		case len(all) > 0:
			all.Add("t.alive = ${}", f.setType)
		}
		return all
	})
	if f.Selection == ir.MatchStrict {
		body.Add("t.alive = ${}", f.setType)
	}
	f.method(name, "forks a thread for each step that takes the event, and decides whether the thread itself stays.",
		"(thread *runtime.Thread[$], t *$, e *$$) {\n$\n}", f.stateType, f.stateType, f.eventType(e.Event), declared, body)
	return name
}

func (f *threads) fork(e *plan.Event, edge *plan.Try) block {
	child := atThread
	child.state, child.pointer = "fork", "fork"
	body := f.retainLists("fork")
	if edge.Narrows {
		body.Add("fork.alive = $", setOf(edge.Owners...).literal(f.setType, "t.alive"))
	}
	body.Append(f.move(child, e, edge))
	told := f.tell("Took($)", jen.Lit(edge.To.Var.Name))
	if len(body) == 0 {
		return append(told, code("$.Fork(thread, $)", f.pool, edge.To.Order))
	}
	return append(told, code("{\nfork := $.Fork(thread, $)\n$\n}", f.pool, edge.To.Order, body))
}

// stay works out, under MATCH NEXT, for which queries a thread stays behind its forks.
type stay struct {
	*family
	plan.Stay
}

func (s *stay) openedFlag(step *nfa.Step) string { return s.slotName(step.Spent) + "Now" }

func (s *stay) declarations() block {
	var body block
	if s.Leaves {
		body.Add("var left $", s.setType)
	}
	if s.Tries {
		body.Add("var tried $ // an ANY step leaves a copy as it was", s.setType)
	}
	for _, step := range s.Opened {
		body.Add("$ := false", s.openedFlag(step))
	}
	return body
}

func (s *stay) note(edge *plan.Try) block {
	owners := setOf(edge.Owners...)
	switch {
	case edge.To.Any && s.Tries:
		return owners.addTo("tried")
	case edge.Opens:
		return lines("$ = true", s.openedFlag(edge.To))
	case !edge.To.Any && s.Leaves:
		return owners.addTo("left")
	}
	return nil
}

func (s *stay) settle() block {
	var body block
	if s.Leaves {
		body.Add("runtime.Subtract(t.alive[:], left[:])")
	}
	for _, step := range s.Opened {
		body.Add("if $ {\n$ = true\n}", s.openedFlag(step), s.slot("t", step.Spent))
	}
	switch {
	case !s.Tries:
		return body
	case len(s.Opened) > 0: // such a query is alone in its family
		return expr.If(isEmpty("tried"), body)
	}
	return append(lines("runtime.Subtract(left[:], tried[:])"), body...)
}

func (f *threads) freeThread() string {
	return f.helper(f.Family, f.own("Free"), func(name string) jen.Code {
		return f.methodDecl(name, "frees a thread, and returns the next.", `(id uint32) uint32 {
			thread := $.At(id)
			next := thread.Next
			$
			$.Remove(id)
			return next
		}`, f.pool, f.releaseLists("thread.State"), f.pool)
	})
}

// declareFuture declares the struct of all that later conditions can read, and returns it filled from t.
func (f *threads) declareFuture() (goType string, value jen.Code) {
	goType = f.global(f.Family, f.stem+"Future")
	var fields, members block
	for _, s := range f.Stored {
		if s.Decides && s.Field != nil && (s.Field.Type.List || s.Field.Type.Kind == ir.Go && !s.Field.Type.Go.Comparable) {
			// == may not apply, but threads that took one event hold the same bytes.
			bytes := code("[$(*new($))]byte", jen.Qual("unsafe", "Sizeof"), f.slotType(s))
			fields.Add("$ $", f.slotName(s), bytes)
			members.Add("*(*$)($(&$)),", bytes, jen.Qual("unsafe", "Pointer"), f.slot("t", s))
		} else if s.Decides {
			fields.Add("$ $", f.slotName(s), f.slotType(s))
			members.Add("$,", f.slot("t", s))
		}
	}
	if f.Selection == ir.MatchAny {
		fields.Add("Rank uint32 // only threads that hold the same events are merged")
		members.Add("thread.Rank,")
	}
	f.extras.Add("// $ is all that can tell threads apart from here on.\ntype $ struct {\n$\n}", goType, goType, fields)
	return goType, code("${\n$\n}", goType, members)
}

func (f *threads) prune() string {
	return f.helper(f.Family, f.own("Prune"), func(name string) jen.Code {
		futureType, future := f.declareFuture()
		futures := f.field("Futures", code("runtime.Futures[$, $]", futureType, f.setType))
		f.setup.Add("$.Init(m.core.Reserve)", futures)
		return f.methodDecl(name, "frees the threads that no query wants, or that a preferred one can stand for. It reports whether the run is still alive.",
			`(k *$, id uint32, r *$, merge bool) bool {
			$.Reset()
			for link := &r.State.First; *link != 0; {
				thread := $.At(*link)
				t := &thread.State
				runtime.Subtract(t.alive[:], $[:])
				if merge && r.State.Len > 1 && !runtime.Empty(t.alive[:]) {
					served := $.Served($)
					runtime.Subtract(t.alive[:], served[:])
					runtime.Unite(served[:], t.alive[:])
				}
				if runtime.Empty(t.alive[:]) {
					*link = $(*link)
					r.State.Len--
				} else {
					link = &thread.Next
				}
			}
			$ = ${}
			if int(r.State.Len) > m.core.MaxRunsPerKey {
				$
				m.core.EvictedThreads($)
			} else if r.State.Len > 0 {
				$
				return true
			}
			$
			return false
		}`, f.space.state, f.runType, futures, f.pool, f.ended, futures, future, f.freeThread(), f.ended, f.setType,
			f.tell(`Instead("it passed the limit on threads")`), f.labelValue(), f.tellExpected(), f.drop())
	})
}

func (f *threads) table(layout jen.Code) jen.Code {
	return code("snapshot.Threads(&$, &$, $)", f.runs, f.pool, layout)
}
