// Package decode spells a program's decoders as Go. Package nfa/tree decides what they do, and
// runtime/decode holds the part that is the same for every program.
package decode

import (
	"path/filepath"
	"strconv"
	"strings"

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
func Emit(f *jen.File, p *ir.Program, n gosrc.Names) {
	f.ImportAlias(runtimePath, "ceq")
	e := &emitter{
		names: n, program: p, plan: tree.Build(p), taken: map[string]int{},
		constants: &expr.Constants{Names: n, Stem: "Tree"}, constructors: map[*tree.Source]string{},
	}
	e.declareKinds()
	for _, s := range e.plan.Sources {
		e.constructors[s] = e.source(s)
	}
	for _, declaration := range e.api() {
		f.Add(declaration).Line()
	}
	for _, declaration := range append(e.declarations, e.constants.Decls...) {
		f.Add(declaration).Line()
	}
}

type emitter struct {
	names        gosrc.Names
	program      *ir.Program
	plan         *tree.Plan
	constructors map[*tree.Source]string

	constants    *expr.Constants
	declarations gosrc.Block
	taken        map[string]int
}

// name returns a package-level name that is not yet taken.
func (e *emitter) name(words string) string {
	const longest = 60
	if runes := []rune(words); len(runes) > longest {
		words = string(runes[:longest])
	}
	base := e.names.Private(words)
	name := base
	for e.taken[name] > 0 {
		e.taken[base]++
		name = base + strconv.Itoa(e.taken[base])
	}
	e.taken[name] = 1
	return name
}

func (e *emitter) declare(format string, args ...any) { e.declarations.Add(format, args...) }

// enumerate declares constants that count up from first, which is Go that uses iota.
func (e *emitter) enumerate(doc, first string, names []string) {
	switch len(names) {
	case 0:
	case 1:
		e.declare("// $\nconst $ $", doc, names[0], strings.NewReplacer("iota + 1", "1", "iota", "0").Replace(first))
	default:
		e.declare("// $\nconst (\n$ $\n$\n)", doc, names[0], first, strings.Join(names[1:], "\n"))
	}
}

func (e *emitter) declareKinds() {
	var kinds []string
	for _, event := range e.program.Events {
		kinds = append(kinds, e.names.Kind(event))
		e.taken[e.names.Kind(event)] = 1
	}
	e.enumerate("The kinds of event.", "= iota", kinds)
}

func place(pos ir.Pos) string { return filepath.Base(pos.File) + ":" + strconv.Itoa(pos.Line) }

func literals(texts []string) jen.Code {
	return jen.ListFunc(func(g *jen.Group) {
		for _, text := range texts {
			g.Lit(text)
		}
	})
}

// source declares a decoder, and returns the name of the function that makes one.
func (e *emitter) source(s *tree.Source) string {
	stem := ""
	if s.Input != nil {
		stem = goname.Exported(s.Input.Name)
	}
	name := e.name("MakeDecoder" + stem)
	members := gosrc.Block{gosrc.Code("Names: []string{$},", literals(s.Names))}
	if s.Automaton != nil {
		members.Add("Tree: $,", newTreeEmitter(e, s, stem).automaton())
	} else {
		members.Append(e.flat(s))
	}
	if len(s.Lines) > 0 {
		var lines gosrc.Block
		for _, event := range s.Lines {
			lines.Add("{Pattern: $, Read: $},", jen.Lit(event.Line), e.recordReader(s, event))
		}
		members.Add("Lines: []ceq.Line{\n$\n},", lines)
	}
	e.declare("func $() *ceq.Decoder {\nreturn ceq.New(ceq.Program{\n$\n})\n}", name, members)
	return name
}
