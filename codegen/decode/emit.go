// Package decode spells a program's decoders as Go. Package nfa/tree decides what they do, and
// runtime/decode holds the part that is the same for every program.
package decode

import (
	"path/filepath"
	"slices"
	"strconv"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// runtimePath is imported as ceq, since a user's package may well declare the name decode.
const runtimePath = gosrc.Runtime + "/decode"

// Emit adds the decoders of p to the matcher's file.
func Emit(f *jen.File, p *ir.Program, n gosrc.Names) { EmitPlan(f, p, tree.Build(p), n) }

// EmitPlan is Emit with a plan of the caller's.
func EmitPlan(f *jen.File, p *ir.Program, plan *tree.Plan, n gosrc.Names) {
	f.ImportAlias(runtimePath, "ceq")
	e := &emitter{
		names: n, program: p, plan: plan, taken: map[string]int{}, queries: map[string]bool{},
		constants: &expr.Constants{Names: n, Stem: "Tree"}, decoders: map[*tree.Source]jen.Code{},
		makers: map[*tree.Source]string{}, kinds: map[*ir.Event]int{},
	}
	for _, q := range p.Queries {
		e.queries[goname.Exported(q.Name)] = true
	}
	for _, s := range e.plan.Built {
		delete(e.queries, goname.Exported(s.Input.Name)) // it starts all the names of this decoder
	}
	e.declareKinds()
	for _, s := range e.plan.Sources {
		e.source(s)
	}
	e.newDecoder()
	api := e.api()
	for _, declaration := range slices.Concat(api, e.declarations, e.constants.Decls) {
		f.Add(declaration).Line()
	}
}

type emitter struct {
	names    gosrc.Names
	program  *ir.Program
	plan     *tree.Plan
	decoders map[*tree.Source]jen.Code // makes each source's decoder
	makers   map[*tree.Source]string   // the function that does, if there is one

	constants    *expr.Constants
	declarations gosrc.Block
	taken        map[string]int
	queries      map[string]bool // their Go names
	kinds        map[*ir.Event]int
}

// name returns a package-level name that is not yet taken.
func (e *emitter) name(words string) string {
	const longest = 60
	if runes := []rune(words); len(runes) > longest {
		words = string(runes[:longest])
	}
	base := e.names.Private(words)
	if e.startsWithQuery(words) {
		base += "_"
	}
	name := base
	for e.taken[name] > 0 {
		e.taken[base]++
		name = base + strconv.Itoa(e.taken[base])
	}
	e.taken[name] = 1
	return name
}

// startsWithQuery reports whether the matcher might have a name made of these words, as it has
// ceqCellState for a query called Cell.
func (e *emitter) startsWithQuery(words string) bool {
	for i, r := range words {
		if unicode.IsUpper(r) && e.queries[words[:i]] {
			return true
		}
	}
	return false
}

func (e *emitter) declare(format string, args ...any) { e.declarations.Add(format, args...) }

func (e *emitter) declareKinds() {
	var kinds []string
	for i, event := range e.program.Events {
		e.kinds[event] = i
		kinds = append(kinds, e.names.Kind(event))
		e.taken[e.names.Kind(event)] = 1
	}
	e.enumerate("The kinds of event.", "= iota", kinds)
}

func place(pos ir.Pos) string { return filepath.Base(pos.File) + ":" + strconv.Itoa(pos.Line) }

// source declares the parts of a decoder. The only one that reads bytes is made where it is asked
// for, and any other by a function of its own.
func (e *emitter) source(s *tree.Source) {
	stem := ""
	if s.Input != nil {
		stem = goname.Exported(s.Input.Name)
	}
	records := e.newRecordEmitter(s)
	names := stringSlice(s.Names)
	if s.Tabled {
		variable := e.name(stem + "ReadNames")
		e.declare("var $ = $", variable, names)
		names = variable
	}
	members := gosrc.Block{gosrc.Code("Names: $,", names)}
	if s.Sparse {
		members.Add("Sparse: true,")
	}
	if s.Automaton != nil {
		members.Add("Tree: $,", newTreeEmitter(e, s, stem).automaton(names))
	} else {
		members.Append(records.readers())
	}
	members.Append(records.lines(), provenanceMembers(s))
	decoder := gosrc.Code("ceq.New(ceq.Program{\n$\n})", members)
	if len(e.plan.Read) == 1 && e.plan.Read[0] == s {
		e.decoders[s] = decoder
		return
	}
	name := e.name("Make" + stem + "Decoder")
	e.declare("func $() *ceq.Decoder {\nreturn $\n}", name, decoder)
	e.decoders[s], e.makers[s] = gosrc.Code("$()", name), name
}
