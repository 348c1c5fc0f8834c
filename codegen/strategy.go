package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// strategy spells all that depends on how a family's runs are stored. Its statements are about the
// run r, with the id id, of the key k.
type strategy interface {
	// declare adds what the strategy keeps in the matcher and in each key, and emit its own methods.
	declare()
	emit()

	// runState is the type of r.State, and first is Go for the state of r's first thread.
	runState() jen.Code
	first() string
	// begin follows the linking of a new run.
	begin() block
	// end releases all that r holds, around the statements that unlink it.
	end(unlink block, inLastStage bool) block
	// size is the terms that count what r holds besides the lists of its first thread.
	size() []string

	// advance offers the event e to the runs of k.
	advance(*plan.Reaction) block
	// atPlaces runs code for the place of each of r's threads.
	atPlaces(func(site, *nfa.Place) block) block
	// complete finishes the queries that r completes with no event.
	complete(plan.Completions) block
	// settle finishes a query for a thread that has just moved, and takes it out of the threads that are done with it.
	settle(s site, q querySet, finish, stuck term) block
	// retire ends r for the set *queries, and returns whether others still want it.
	retire() block

	// table makes a snapshot.Table of the runs, given their snapshot.Layout.
	table(layout jen.Code) jen.Code
}

var strategies = map[*nfa.Strategy]func(*family) strategy{
	nfa.Instant: func(f *family) strategy { return instant{oneThread{f}} },
	nfa.Queue:   func(f *family) strategy { return &queue{oneThread: oneThread{f}} },
	nfa.Single:  func(f *family) strategy { return single{oneThread{f}} },
	nfa.Graph:   func(f *family) strategy { return &graph{oneThread: oneThread{f}} },
	nfa.Threads: func(f *family) strategy { return &threads{family: f} },
}

// oneThread is what the strategies have in common in which a run is its only thread.
type oneThread struct{ *family }

func (oneThread) declare()             {}
func (oneThread) emit()                {}
func (f oneThread) runState() jen.Code { return jen.Id(f.stateType) }
func (oneThread) first() string        { return "r.State" }
func (oneThread) begin() block         { return nil }
func (oneThread) size() []string       { return nil }

func (f oneThread) end(unlink block, _ bool) block {
	return append(f.releaseLists("r.State"), unlink...)
}

func (f oneThread) atPlaces(at func(site, *nfa.Place) block) block {
	return f.byPlace(atRun, f.Root, func(p *nfa.Place) block { return at(atRun, p) })
}

func (f oneThread) complete(completions plan.Completions) block {
	return f.strategy.atPlaces(func(s site, p *nfa.Place) block {
		return f.completeAt(s, completions[p], func(_ *plan.Query, finish term) block { return block{finish.Code()} })
	})
}

func (oneThread) settle(s site, q querySet, finish, stuck term) block {
	if stuck.IsTrue() {
		return append(block{finish.Code()}, q.removeFrom(s.alive)...)
	}
	return expr.If(expr.Or(finish, stuck), q.removeFrom(s.alive))
}

func (f oneThread) retire() block {
	return lines("runtime.Subtract(r.State.alive[:], queries[:])\nif $ {\n$\nreturn false\n}\nreturn true", isEmpty("r.State.alive").Code(), f.drop())
}
