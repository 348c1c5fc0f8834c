package decode

import (
	"cmp"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// treeEmitter spells one source's tree automaton, and the tests on the nodes that it holds.
type treeEmitter struct {
	*emitter
	source *tree.Source
	stem   string

	tags      map[string]string
	states    map[*tree.State]string
	functions map[string]string // by meaning, so that equal paths and predicates are spelled once
	memos     map[string]int
	patterns  map[*tree.Matcher]*pattern
	bindings  map[*ir.Binding]int
}

func newTreeEmitter(e *emitter, s *tree.Source, stem string) *treeEmitter {
	return &treeEmitter{
		emitter: e, source: s, stem: stem, states: map[*tree.State]string{nil: "0"}, functions: map[string]string{},
		tags:  map[string]string{"": "ceq.Any"},
		memos: map[string]int{}, patterns: map[*tree.Matcher]*pattern{}, bindings: map[*ir.Binding]int{},
	}
}

// automaton declares all that a decode.Automaton needs, and spells it.
func (e *treeEmitter) automaton() jen.Code {
	a := e.source.Automaton
	lookup := e.declareTags()
	e.declareStates()
	var members gosrc.Block
	members.Add("XMLStart: $,\nRecordStart: $,\nAnyRecord: $,", e.states[a.XMLStart], e.states[a.RecordStart], e.states[a.AnyRecord])
	members.Add("Tag: $,\nChild: $,", lookup, e.transitions())
	if a.AnyDocument {
		members.Add("Document: func(ceq.Tag) bool { return true },")
	} else {
		members.Add("Document: $,", e.tagSet("IsDocument", a.Documents))
	}
	if a.Shadowed != "" {
		members.Add("Shadowed: $,", jen.Lit(a.Shadowed))
	}
	if a.Prefixed {
		members.Add("Prefixed: true,")
	}
	if e.source.Input == nil {
		members.Add("Select: $,", e.selection())
	} else {
		members.Append(e.streams())
	}
	if len(e.source.Slots) > 0 {
		members.Add("Bindings: $,", len(e.source.Slots))
	}
	if len(e.memos) > 0 {
		members.Add("Memos: $,", len(e.memos))
	}
	return gosrc.Code("&ceq.Automaton{\n$\n}", members)
}

// declareTags declares a constant for each name, and returns the function that looks one up.
func (e *treeEmitter) declareTags() string {
	var constants, cases gosrc.Block
	for i, name := range e.source.Names {
		e.tags[name] = e.name(e.stem + "Tag" + goname.Exported(name))
		if i == 0 {
			constants.Add("$ ceq.Tag = iota + 1", e.tags[name])
		} else {
			constants.Add("$", e.tags[name])
		}
		cases.Add("case $:\nreturn $", jen.Lit(name), e.tags[name])
	}
	lookup := e.name(e.stem + "FindTag")
	e.declare("const (\n$\n)", constants)
	e.declare(`func $(name []byte) ceq.Tag {
			switch string(name) {
			$
			}
			return 0
		}`, lookup, cases)
	return lookup
}

func (e *treeEmitter) tagList(names []string) string {
	tags := make([]string, len(names))
	for i, name := range names {
		tags[i] = e.tags[name]
	}
	return strings.Join(tags, ", ")
}

func (e *treeEmitter) declareStates() {
	a := e.source.Automaton
	var constants gosrc.Block
	for _, s := range a.States {
		name := "At"
		for _, tag := range s.Way {
			name += goname.Exported(cmp.Or(tag, "any"))
		}
		switch {
		case len(s.Way) == 0:
			name = "AtTop"
		case s.Leaf() && s.Valued && !s.Candidate:
			name = [...]string{tree.KeepNone: "AtText", tree.KeepFirst: "AtFirstText", tree.KeepAll: "AtKeptText"}[s.Keep]
		}
		e.states[s] = e.name(e.stem + name)
		constants.Add("$ = $*ceq.Numbered$ $", e.states[s], s.Number, flags(s), gosrc.Comment("%s", a.Describe(s)))
	}
	e.declare("// The states of the tree automaton.\nconst (\n$\n)", constants)
}

func flags(s *tree.State) string {
	var b strings.Builder
	for _, flag := range []struct {
		set  bool
		name string
	}{
		{s.Named, "Named"}, {s.Valued, "Valued"}, {s.Leaf(), "Leaf"}, {s.Candidate, "Candidate"},
		{s.Keep != tree.KeepNone, "Context"}, {s.Keep == tree.KeepFirst, "FirstOnly"},
	} {
		if flag.set {
			b.WriteString(" | ceq." + flag.name)
		}
	}
	return b.String()
}

func (e *treeEmitter) transitions() string {
	var parents gosrc.Block
	for _, s := range e.source.Automaton.States {
		if s.Leaf() {
			continue
		}
		var body, cases gosrc.Block
		for _, c := range s.Cases {
			cases.Add("case $:\nreturn $", e.tagList(c.Names), e.states[c.To])
		}
		if len(cases) > 0 {
			body.Add("switch tag {\n$\n}", cases)
		}
		if s.Other != nil {
			body.Add("return $", e.states[s.Other])
		}
		parents.Add("case $:\n$", e.states[s], body)
	}
	name := e.name(e.stem + "ChildState")
	e.declare(`func $(parent ceq.State, tag ceq.Tag) ceq.State {
			switch parent {
			$
			}
			return 0
		}`, name, parents)
	return name
}

// tagSet declares a function that says whether a tag is one of the given.
func (e *treeEmitter) tagSet(purpose string, tags []string) string {
	return e.once(purpose, e.stem+purpose, func(name string) {
		var body gosrc.Block
		if len(tags) > 0 {
			body.Add("switch tag {\ncase $:\nreturn true\n}", e.tagList(tags))
		}
		e.declare("func $(tag ceq.Tag) bool {\n$\nreturn false\n}", name, body)
	})
}

// once names the function with that meaning, and has it declared the first time.
func (e *treeEmitter) once(meaning, words string, declare func(name string)) string {
	if e.functions[meaning] == "" {
		e.functions[meaning] = e.name(words)
		declare(e.functions[meaning])
	}
	return e.functions[meaning]
}

// selection declares the function that builds each declared event that a node stands for.
func (e *treeEmitter) selection() string {
	var body gosrc.Block
	for _, event := range e.source.Events {
		body.Add("if $ {\nt.Fields(n, $)\n}", e.selects(event), e.nodeReader(event))
	}
	name := e.name("SelectEvents")
	e.declare("func $(t *ceq.Tree, n ceq.Node) {\n$\n}", name, body)
	return name
}

func (e *treeEmitter) selects(event *ir.Event) jen.Code {
	if m := e.source.Selectors[event]; m != nil {
		p := e.pattern(m)
		if len(m.Slots) == 0 {
			return gosrc.Code("$(t, n)", p.function)
		}
		return gosrc.Code("t.Matches(n, $, $, $)", p.FirstSlot, p.FirstSlot+len(p.Slots), p.function)
	}
	test := gosrc.Code("t.IsRecord(n, $) || t.IsOutermost(n, $, $)", jen.Lit(event.Name), e.tags[event.Name], e.tagSet("IsEventTag", e.source.Tagged))
	if event == e.source.Untyped {
		return gosrc.Code(`t.IsRecord(n, "") || $`, test)
	}
	return test
}

func (e *treeEmitter) nodeReader(event *ir.Event) string {
	name := e.name("Decode" + goname.Exported(event.Name))
	e.declare("func $(t *ceq.Tree, n ceq.Node) {\n$\n}", name, e.build("t", event, func(f *ir.Field) jen.Code {
		return gosrc.Code("t.Value($)", e.first(tree.FieldPath(f)))
	}))
	return name
}

// streams spells the members of a decode.Automaton that serve stream statements.
func (e *treeEmitter) streams() (members gosrc.Block) {
	var streams gosrc.Block
	for _, s := range e.source.Streams {
		streams.Add("{Fit: $, Read: $, Patterns: $},", e.streamFit(s), e.streamReader(s), len(s.Patterns))
	}
	members.Add("Streams: []ceq.Stream{\n$\n},", streams)
	if path := e.source.Input.Time; path != nil {
		members.Add("Time: func(t *ceq.Tree, n ceq.Node) ceq.Node { return $ },", e.first(path))
	}
	if unit := e.source.Input.TimeUnit; unit != 0 {
		members.Add("TimeUnit: $,", unitName(unit))
	} else if layout := e.source.Input.TimeLayout; layout != "" {
		members.Add("TimeLayout: $,", jen.Lit(layout))
	}
	return members
}

func (e *treeEmitter) streamFit(s tree.Stream) string {
	var body gosrc.Block
	for i, planned := range s.Patterns {
		p := e.pattern(planned.Matcher)
		body.Add("fits[$] = t.Try(n, $, $, $)", i, p.FirstSlot, p.FirstSlot+len(p.Slots), p.function)
	}
	name := e.name("Fit" + goname.Exported(s.Event.Name))
	e.declare("func $(t *ceq.Tree, n ceq.Node, fits []ceq.Fit) {\n$\n}", name, body)
	return name
}

func (e *treeEmitter) streamReader(s tree.Stream) string {
	event := s.Event
	var body gosrc.Block
	body.Add("e := ceq.Begin[$](&t.Builder, $)\ne.$ = at", e.names.Event(event), e.names.Kind(event), goname.Field(event.Time))
	for i, p := range s.Patterns {
		for _, f := range p.Flags {
			body.Add("e.$ = fits[$] == ceq.Selected", goname.Field(f), i)
		}
		var captures gosrc.Block
		for _, f := range p.Values {
			captures = append(captures, e.capture(f))
		}
		if len(captures) > 0 {
			body.Add("if fits[$] != ceq.Unfit {\n$\n}", i, captures)
		}
	}
	name := e.name("Decode" + goname.Exported(event.Name))
	e.declare("func $(t *ceq.Tree, fits []ceq.Fit, at time.Time) {\n$\nt.End($, at.UnixNano())\n}", name, body, jen.Lit(event.Name))
	return name
}

func (e *treeEmitter) capture(f *ir.Field) jen.Code {
	value, optional := e.bindingValue(f.Capture.Value)
	if f.Type.Kind == ir.String {
		value = gosrc.Code("t.Keep($)", value)
	}
	switch {
	case optional == f.Optional:
		return gosrc.Code("e.$ = $", goname.Field(f), value)
	case optional:
		return gosrc.Code("e.$ = $.Value", goname.Field(f), value)
	}
	return gosrc.Code("e.$.Set($)", goname.Field(f), value)
}
