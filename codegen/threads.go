package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

// advanceThreads offers an event to each thread of a run, judges the new ones in order of
// preference, and prunes the run.
func (f *family) advanceThreads(e *ir.Event) block {
	_, free, _ := f.chronicleParameter()
	judge := f.byPlace(atThread, f.Root, func(p *nfa.Place) block {
		if p.Step != nil && p.Step.Var.Event != e {
			return nil
		}
		if arrive := f.arrive(atThread, p); !arrive.IsFalse() {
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
	weave := lines("threads.Weave(&r.State)\n$\nm.$(k, id, r, true)", judge, f.prune())
	if f.Selection == ir.MatchAny {
		weave = lines("ties := threads.Weave(&r.State)\n$\nm.$(k, id, r, ties)", judge, f.prune())
	}
	return append(f.tellVisit(), code(`threads, lost := &$, false
		threads.Branches = threads.Branches[:0]
		for next := r.State.First; next != 0; {
			thread := threads.At(next)
			m.$(thread, &thread.State, e$)
			threads.Stay(next, thread)
			lost, next = lost || $, thread.Next
		}
		if len(threads.Branches) == int(r.State.Len) {
			if lost {
				m.$(k, id, r, false)
			}
			return false
		}
		$
		return true`, f.threads, f.emitFork(e), free, isEmpty("thread.State.alive").Code(), f.prune(), weave))
}

// visits returns the statements that come before judging a run's threads, and those that set up t
// for each thread. A visit is a run, or under MATCH ANY the threads that hold one and the same match.
func (f *family) visits() (before, each block) {
	each.Add("t := &thread.State\nruntime.Subtract(t.alive[:], $[:])", f.ended)
	switch {
	case f.Selection == ir.MatchAny:
		before.Add("rank := uint32(0)")
		each.Add("if thread.Rank != rank {\nrank = thread.Rank\nm.core.Visit++\n}")
	case len(f.verdicts) > 0:
		before.Add("m.core.Visit++")
	}
	return before, each
}

// eachThread runs body with t for the threads of run r, the preferred one first.
func (f *family) eachThread(each block) block {
	return lines(`for next := r.State.First; next != 0; {
		thread := $.At(next)
		next = thread.Next
		$
	}`, f.threads, each)
}

// emitFork declares the method that forks a thread for each step that can take an event.
func (f *family) emitFork(e *ir.Event) string {
	name := f.member("Fork" + goname.Exported(e.Name))
	declared, _, free := f.chronicleParameter()
	body := f.byPlace(atThread, f.Root, func(p *nfa.Place) block {
		stay := f.newStay(p, edgesOn(p, e))
		forks, _ := f.tryEdges(atThread, p, func(edge *nfa.Edge) bool { return edge.To.Var.Event == e }, func(edge *nfa.Edge) block {
			return append(f.fork(edge), stay.note(edge)...)
		})
		var all block
		if len(forks) > 0 {
			all = expr.If(free, slices.Concat(stay.declarations(), forks, stay.settle()))
		}
		switch all = append(f.tellRefusals(p, e), all...); {
		case f.Selection == ir.MatchStrict:
		case p != f.Start():
			all.Append(f.tellSpared(p, e), f.watch(atThread, p, e, nil))
		case len(all) > 0:
			all.Add("t.alive = ${}", f.setType)
		}
		return all
	})
	if f.Selection == ir.MatchStrict {
		body.Add("t.alive = ${}", f.setType)
	}
	f.method(name, "forks a thread for each step that takes the event, and decides whether the thread itself stays.",
		"(thread *runtime.Thread[$], t *$, e *$$) {\n$\n}", f.stateType, f.stateType, f.names.Event(e), declared, body)
	return name
}

func (f *family) fork(edge *nfa.Edge) block {
	child := atThread
	child.state, child.pointer = "fork", "fork"
	body := f.retainLists("fork")
	if edge.To.Owners != edge.From.Owners {
		body.Add("fork.alive = $", setOf(f.In(edge.To.Owners)...).literal(f.setType, "t.alive"))
	}
	body.Append(f.move(child, edge))
	told := f.tell("Took($)", jen.Lit(edge.To.Var.Name))
	if len(body) == 0 {
		return append(told, code("$.Fork(thread, $)", f.threads, edge.To.Order))
	}
	return append(told, code("{\nfork := $.Fork(thread, $)\n$\n}", f.threads, edge.To.Order, body))
}

// stay works out, under MATCH NEXT, for which queries a thread stays behind its forks.
type stay struct {
	*family
	leaves, tries bool
	opened        []*nfa.Step
}

func (f *family) newStay(p *nfa.Place, edges []*nfa.Edge) *stay {
	s := &stay{family: f}
	if f.Selection != ir.MatchNext || p == f.Start() {
		return s
	}
	for _, edge := range edges {
		switch {
		case edge.To.Any:
			s.tries = true
		case !edge.Opens:
			s.leaves = true
		case !slices.Contains(s.opened, edge.To):
			s.opened = append(s.opened, edge.To)
		}
	}
	s.tries = s.tries && (s.leaves || len(s.opened) > 0)
	return s
}

func (s *stay) openedFlag(step *nfa.Step) string { return s.slotName(step.Spent) + "Now" }

func (s *stay) declarations() block {
	var body block
	if s.leaves {
		body.Add("var left $", s.setType)
	}
	if s.tries {
		body.Add("var tried $ // an ANY step leaves a copy as it was", s.setType)
	}
	for _, step := range s.opened {
		body.Add("$ := false", s.openedFlag(step))
	}
	return body
}

func (s *stay) note(edge *nfa.Edge) block {
	owners := setOf(s.In(edge.To.Owners)...)
	switch {
	case edge.To.Any && s.tries:
		return owners.addTo("tried")
	case edge.Opens:
		return lines("$ = true", s.openedFlag(edge.To))
	case !edge.To.Any && s.leaves:
		return owners.addTo("left")
	}
	return nil
}

func (s *stay) settle() block {
	var body block
	if s.leaves {
		body.Add("runtime.Subtract(t.alive[:], left[:])")
	}
	for _, step := range s.opened {
		body.Add("if $ {\n$ = true\n}", s.openedFlag(step), s.slot("t", step.Spent))
	}
	switch {
	case !s.tries:
		return body
	case len(s.opened) > 0: // such a query is alone in its family
		return expr.If(isEmpty("tried"), body)
	}
	return append(lines("runtime.Subtract(left[:], tried[:])"), body...)
}

func (f *family) freeThread() string {
	return f.helper(f.Family, lower(f.stem)+"Free", func(name string) jen.Code {
		return f.methodDecl(name, "frees a thread, and returns the next.", `(id uint32) uint32 {
			thread := $.At(id)
			next := thread.Next
			$
			$.Remove(id)
			return next
		}`, f.threads, f.releaseLists("thread.State"), f.threads)
	})
}

// declareFuture declares the struct of all that later conditions can read, and returns it filled from t.
func (f *family) declareFuture() (goType string, value jen.Code) {
	goType = f.global(f.Family, f.stem+"Future")
	var fields, members block
	for _, s := range f.Layout() {
		if s.Decides && s.Field != nil && s.Field.Type.Kind == ir.Go && !s.Field.Type.Go.Comparable {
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

func (f *family) prune() string {
	return f.helper(f.Family, lower(f.stem)+"Prune", func(name string) jen.Code {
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
					*link = m.$(*link)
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
		}`, f.space.state, f.runType, futures, f.threads, f.ended, futures, future, f.freeThread(), f.ended, f.setType,
			f.tell(`Instead("it passed the limit on threads")`), jen.Lit(f.label), f.tellExpected(), f.drop())
	})
}
