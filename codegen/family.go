package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// family spells the automaton of queries that share their runs. Its strings are Go.
type family struct {
	*generator
	*receiver
	*plan.Family
	strategy strategy
	space    *space
	stem     string // the first query's Go name
	label    string // the queries' names, for people

	stateType, runType, setType string
	slots                       *scope

	runs, chain string
	seen        string // the key's count of events, for a count window
	cleared     string // the DISJOINT queries that have reported for the key at hand
	contexts    map[*plan.Query]string
	namesEvents bool    // of a shape: its rows must name their event types to snapshots
	meanings    [][]int // of a shape: by row and query, the number of what its runs mean to snapshots
	memos       map[*nfa.Memo]*memo
}

func (g *generator) addFamily(f *plan.Family, r *receiver) {
	e := &family{
		generator: g, receiver: r, Family: f, space: g.spaces[f.Table], stem: stemOf(f), label: labelOf(f),
		slots: newScope("alive"), contexts: map[*plan.Query]string{}, memos: map[*nfa.Memo]*memo{},
	}
	e.stateType, e.runType, e.setType = g.global(f, e.stem+"State"), g.global(f, e.stem+"Run"), g.global(f, e.stem+"Queries")
	e.strategy = strategies[f.Strategy](e)
	g.families[f], g.coded = e, append(g.coded, e)
}

func firstQuery(f *plan.Family) *ir.Query {
	return slices.MinFunc(f.Queries, func(a, b *plan.Query) int { return a.Index - b.Index }).Query
}

func stemOf(f *plan.Family) string { return goname.Exported(firstQuery(f).Name) }

func labelOf(f *plan.Family) string {
	if len(f.Members) > 1 {
		return fmt.Sprintf("%s and the %d that share its runs", firstQuery(f).Name, len(f.Members)-1)
	}
	return firstQuery(f).Name
}

// own is the base of a member's name. Only the matcher must tell one family's from another's.
func (f *family) own(base string) string {
	if f.Shape != nil {
		return goname.Unexported(base)
	}
	return lower(f.stem) + base
}

// member names a method or field that belongs to this family.
func (f *family) member(base string) string { return f.name(f.Family, f.own(base)) }

func (f *family) field(base string, goType jen.Code) string {
	f.addField(f.member(base), code("$", goType))
	return f.member(base)
}

// declareState declares what the family keeps in the matcher and in each key.
func (f *family) declareState() {
	if !f.Strategy.HasRuns {
		return
	}
	f.declareTracer()
	f.runs = f.field("Runs", code("runtime.RunSet[$]", f.strategy.runState()))
	f.chain = f.space.addChain(f.Family, cmp.Or(f.own(""), "runs"))
	if f.EventWindow > 0 {
		f.seen = f.space.addToKey(f.Family, f.own("Seen"), jen.Int64())
	}
	f.strategy.declare()
	f.declareWaitlists()
	if f.Disjoint {
		goType := jen.Bool()
		if f.Sets {
			goType = jen.Id(f.setType)
		}
		f.cleared = f.field("Cleared", goType)
	}
	for _, m := range f.Queries {
		f.declareMemberState(m)
	}
	for _, l := range f.Lookbacks {
		var listed *ir.Event
		if l.Events {
			listed = l.Var.Event
		}
		f.declareMemo(l.Lookback, f.stem+"Recent"+goname.Exported(l.Var.Name), listed)
		if l.Lookup != nil {
			f.setup.Add("$.Waits.Start(&m.core)", f.memos[l.Lookback].all)
		}
	}
}

func (f *family) emit() {
	if f.Strategy.HasRuns {
		f.emitTypes()
		f.strategy.emit()
		f.emitAutomaton()
	}
}

func (f *family) emitTypes() {
	var fields block
	if f.Sets {
		f.decls.Add("// $ has a bit for each query that shares these runs.\ntype $ = [$]uint64", f.setType, f.setType, f.SetWords())
		fields.Add("alive [$]uint64", f.SetWords())
	}
	for _, s := range f.Stored {
		fields.Add("$ $", f.slotName(s), f.slotType(s))
	}
	f.declareStruct(gosrc.Comment("%s is what a thread holds for %s. Strategy: %s.", f.stateType, f.label, f.Strategy), f.stateType, fields)
	f.decls.Add("type $ = runtime.Run[$]", f.runType, f.strategy.runState())
	f.emitPlaces(f.Root)
}

// add starts a run, as id and r, and goes on with then.
func (f *family) add(then block) block {
	body := append(f.space.counted("++"), f.strategy.begin()...)
	if f.Sets {
		body.Add("$.alive = $", f.strategy.first(), setOf(f.Queries...).literal(f.setType, ""))
	}
	if f.FirstSeen != nil {
		body.Add("$.$ = $", f.strategy.first(), f.slotName(f.FirstSeen), f.seen)
	}
	return declare(slices.Concat(body, f.tell("Begin(id)"), then), code("$.Open(&$, key, now)", f.runs, f.chain), "id", "r")
}

func (f *family) emitAdd() {
	parameter, _ := f.firstEvent()
	f.method(f.member("Add"), "starts a run that has no events yet.", "(key uint32, k *$, now int64$) (uint32, *$) {\n$\n}",
		f.space.state, parameter, f.runType, f.add(append(f.lookBack(), code("return id, r"))))
}

// drop ends run r.
func (f *family) drop() block {
	return lines("$(k, id, r)", f.helper(f.Family, f.own("Drop"), func(name string) jen.Code {
		return f.methodDecl(name, "ends a run.", "(k *$, id uint32, r *$) {\n$\n}", f.space.state, f.runType, f.end("Drop", false))
	}))
}

// dropOldest is a quicker drop, for the oldest run of its key.
func (f *family) dropOldest(inLastStage bool) block { return f.end("DropOldest", inLastStage) }

// end releases all that run r holds, and unlinks it with a method of runtime.RunSet.
func (f *family) end(method string, inLastStage bool) block {
	unlink := append(lines("$.$(&$, id, r)", f.runs, method, f.chain), f.space.counted("--")...)
	return slices.Concat(f.tell("End(id)"), f.leaveWaitlists(), f.strategy.end(unlink, inLastStage))
}

// walk runs body for the runs of a key, from one id up to another. The body may end its run.
func (f *family) walk(from, to string, body block) block {
	return lines(`for id, next := $, uint32(0); id != $; id = next {
		r := $.At(id)
		next = r.Next
		$
	}`, from, to, f.runs, body)
}

func (f *family) walkAll(body block) block { return f.walk(f.chain+".Oldest", "0", body) }
