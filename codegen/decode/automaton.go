package decode

import (
	"cmp"
	"slices"
	"strconv"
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
	patterns  map[*tree.Matcher]*pattern
	slots     []string // the constant for each of the source's Slots
	bindings  map[*ir.Binding]string
	memos     map[string]string // constants, by meaning
	memoNames []string
}

func newTreeEmitter(e *emitter, s *tree.Source, stem string) *treeEmitter {
	return &treeEmitter{
		emitter: e, source: s, stem: stem, states: map[*tree.State]string{nil: "0"}, functions: map[string]string{},
		tags:  map[string]string{"": "ceq.Any"},
		memos: map[string]string{}, patterns: map[*tree.Matcher]*pattern{}, bindings: map[*ir.Binding]string{},
	}
}

// automaton declares all that a decode.Automaton needs, and spells it. Names spells the source's.
func (e *treeEmitter) automaton(names string) jen.Code {
	a := e.source.Automaton
	lookup := e.declareTags(names)
	e.declareStates()
	slots := e.declareSlots()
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
	if a.Joins {
		members.Add("States: $,", len(a.States))
	}
	switch {
	case e.source.Input != nil:
		members.Append(e.streams())
	case e.source.Index == nil:
		members.Add("Select: $,", e.selection())
	default:
		if members.Add("Selectors: $,", e.selectors()); e.source.Tagged != nil {
			members.Add("IsEvent: $,", e.tagSet("IsEventTag", e.source.Tagged))
		}
	}
	if x := e.source.Index; x != nil {
		members.Add("Index: $,", e.index(e.stem+"PatternProbes", x))
	}
	if slots != "" {
		members.Add("Bindings: $,", slots)
	}
	if len(e.memos) > 0 {
		count := e.name(e.stem + "Memos")
		e.enumerate("The results that the tree remembers, and their number.", "= iota", append(e.memoNames, count))
		members.Add("Memos: $,", count)
	}
	return gosrc.Code("&ceq.Automaton{\n$\n}", members)
}

// declareTags declares a constant for each name, and returns the function that looks one up.
func (e *treeEmitter) declareTags(allNames string) string {
	var constants []string
	var names []branch
	for _, name := range e.source.Names {
		e.tags[name] = e.name(e.stem + "Tag" + goname.Exported(name))
		constants, names = append(constants, e.tags[name]), append(names, when(jen.Lit(name), "return $", e.tags[name]))
	}
	e.enumerate("The tags of the names that are read, in the order of the decoder's Names.", "ceq.Tag = iota + 1", constants)
	if e.source.Tabled {
		return "ceq.FindTag(" + allNames + ")"
	}
	lookup := e.name(e.stem + "FindTag")
	e.declare("func $(name []byte) ceq.Tag {\n$\n}", lookup, lookUp("string(name)", names, "0"))
	return lookup
}

func (e *treeEmitter) tagList(names []string) (tags []jen.Code) {
	for _, name := range names {
		tags = append(tags, jen.Id(e.tags[name]))
	}
	return tags
}

// declareSlots declares a constant for each slot, and returns the one for their number, if any.
func (e *treeEmitter) declareSlots() string {
	if len(e.source.Slots) == 0 {
		return ""
	}
	for _, slot := range e.source.Slots {
		stem := "Bound" + goname.Exported(slot.Matcher.Name)
		if b := slot.Binding; b != nil {
			e.bindings[b] = e.name(stem + goname.Exported(b.Name))
			e.slots = append(e.slots, e.bindings[b])
		} else {
			e.slots = append(e.slots, e.name(stem+itemName(slices.Index(slot.Matcher.Items, slot.Item))))
		}
	}
	count := e.name(e.stem + "Bindings")
	e.enumerate("The lists of nodes that patterns bind, and their number.", "= iota", append(slices.Clone(e.slots), count))
	return count
}

func itemName(index int) string { return "Item" + strconv.Itoa(index+1) }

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
	if e.source.Tabled {
		return "ceq.FindChild(" + e.rows() + ")"
	}
	var parents []branch
	for _, row := range e.source.Automaton.Rows() {
		var states []jen.Code
		for _, s := range row {
			states = append(states, jen.Id(e.states[s]))
		}
		var tags []branch
		for _, c := range row[0].Cases {
			tags = append(tags, branch{e.tagList(c.Names), gosrc.Code("return $", e.states[c.To])})
		}
		parents = append(parents, branch{states, gosrc.Code("$", lookUp("tag", tags, e.states[row[0].Other]))})
	}
	name := e.name(e.stem + "ChildState")
	e.declare(`// $ gives the state of a child or an attribute. One in state 0 is skipped.
		func $(parent ceq.State, tag ceq.Tag) ceq.State {
			$
		}`, name, name, lookUp("parent", parents, "0"))
	return name
}

// tagSet declares a function that says whether a tag is one of the given.
func (e *treeEmitter) tagSet(purpose string, tags []string) string {
	return e.once(purpose, e.stem+purpose, func(name string) {
		if e.source.Tabled && len(tags) > mostCompared {
			list := e.name(e.stem + purpose + "List")
			e.declare("var $ = $\n\nvar $ = ceq.HasTag($)", list, e.tagSlice(tags), name, list)
			return
		}
		var body gosrc.Block
		switch {
		case len(tags) == 0:
			body.Add("return false")
		case len(tags) <= mostCompared:
			body.Add("return $", isOneOf("tag", e.tagList(tags)))
		default:
			body = lookUp("tag", []branch{{e.tagList(tags), jen.Return(jen.True())}}, "false")
		}
		e.declare("func $(tag ceq.Tag) bool {\n$\n}", name, body)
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
	if matchers := e.source.Selectors[event]; matchers != nil {
		return gosrc.Code("$", e.anySelects(matchers).Code())
	}
	test := gosrc.Code("t.IsRecord(n, $) || t.IsOutermost(n, $, $)", jen.Lit(event.Name), e.tags[event.Name], e.tagSet("IsEventTag", e.source.Tagged))
	if event == e.source.Untyped {
		return gosrc.Code(`t.IsRecord(n, "") || $`, test)
	}
	return test
}

func (e *treeEmitter) nodeReader(event *ir.Event) string {
	name := e.name("Decode" + goname.Exported(event.Name))
	read := reading{builder: "t", quote: "Quote(n)", parts: parts{parameters: "t *ceq.Tree, n ceq.Node", arguments: "t, n"}, value: e.fieldValue, gather: e.gather}
	if l := e.source.Layouts[event]; l != nil {
		e.fromLayout(name, read, event, "n, "+e.nodeLayout(event, l))
	} else {
		e.declare("func $(t *ceq.Tree, n ceq.Node) {\n$\n}", name, e.build(read, event))
	}
	return name
}

func (e *treeEmitter) nodeLayout(event *ir.Event, l *tree.Layout) string {
	fieldIndex := ""
	if l.Index != nil {
		fieldIndex = e.index("ProbesOf"+goname.Exported(event.Name), l.Index)
	}
	return e.layout(event, fieldIndex, func(f *ir.Field) jen.Code {
		path := tree.FieldPath(f)
		if path.Else != nil {
			return gosrc.Code("Paths: $", e.alternatives(f))
		}
		if e.isMember(path) {
			return gosrc.Code("Tag: $", e.tags[path.Steps[0].Name])
		}
		if e.isData(path) {
			return gosrc.Code("Path: $", e.steps(path))
		}
		if tree.MayFindSeveral(path) {
			return gosrc.Code("Path: $, Find: $", e.steps(path), e.finder(path))
		}
		return gosrc.Code("Find: $", e.finder(path))
	})
}

// streams spells the members of a decode.Automaton that serve stream statements.
func (e *treeEmitter) streams() (members gosrc.Block) {
	var streams gosrc.Block
	for _, s := range e.source.Streams {
		if e.source.Index == nil {
			streams.Add("{Fit: $, Read: $, Patterns: $},", e.streamFit(s), e.streamReader(s), len(s.Patterns))
			continue
		}
		var tries gosrc.Block
		for _, p := range s.Patterns {
			tries.Add("$,", e.pattern(p.Matcher).row())
		}
		streams.Add("{Read: $, Tries: []ceq.Pattern{\n$\n}},", e.streamReader(s), tries)
	}
	if e.source.Index == nil {
		members.Add("Streams: []ceq.Stream{\n$\n},", streams)
	} else {
		members.Add("Streams: $,", e.table(e.stem+"Streams", "ceq.Stream", streams))
	}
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
		if shape := planned.Shape; shape == nil {
			p := e.pattern(planned.Matcher)
			body.Add("fits[$] = t.Try(n, $, $)", i, p.slotRange(), p.function)
		} else if len(shape.Patterns) == len(s.Patterns) {
			return e.shapeFit(s, shape)
		} else if shape.Patterns[0] == i {
			body.Add("$(t, n, fits)", e.shapeFit(s, shape))
		}
	}
	name := e.name("Fit" + goname.Exported(s.Event.Name))
	e.declare("func $(t *ceq.Tree, n ceq.Node, fits []ceq.Fit) {\n$\n}", name, body)
	return name
}

func (e *treeEmitter) streamReader(s tree.Stream) string {
	event := s.Event
	body := e.begin("t", event)
	body.Add("e.$ = at", goname.Field(event.Time))
	fits := e.filling(parts{parameters: "t *ceq.Tree, fits []ceq.Fit", arguments: "t, fits"}, event)
	var statements gosrc.Block
	var cases []numbered
	for i, p := range s.Patterns {
		var fills, captures gosrc.Block
		for _, f := range p.Flags {
			fills.Add("e.$ = fits[$] == ceq.Selected", goname.Field(f), i)
		}
		for _, f := range p.Values {
			captures = append(captures, e.capture(f))
		}
		if captures = e.sequence(fits, captures); s.Sparse {
			cases = append(cases, numbered{i, jen.Lit(i), gosrc.Code("$", append(fills, captures...))})
		} else if statements.Append(fills); len(captures) > 0 {
			statements.Add("if fits[$] != ceq.Unfit {\n$\n}", i, captures)
		}
	}
	if s.Sparse {
		fits.parameters, fits.arguments = fits.parameters+", pattern int", fits.arguments+", pattern"
		statements.Add("for _, pattern := range t.Fitting() {\n$\n}", e.choice(fits, "pattern", cases))
	}
	body.Append(statements)
	name := e.name("Decode" + goname.Exported(event.Name))
	e.declare("func $(t *ceq.Tree, fits []ceq.Fit, at time.Time) {\n$\nt.End($, at.UnixNano())\n}", name, body, jen.Lit(event.Name))
	return name
}

func (e *treeEmitter) capture(f *ir.Field) jen.Code {
	value, optional := e.bindingValue(f.Capture.Value, nodes{})
	if node := e.boundNode(f.Capture.Value, nodes{}); node != "" {
		value = "t.KeepText(" + node + ")"
	} else if f.Type.Kind == ir.String {
		value = "t.Keep(" + value + ")"
	}
	switch {
	case optional == f.Optional:
		return gosrc.Code("e.$ = $", goname.Field(f), value)
	case optional:
		return gosrc.Code("e.$ = $.Value", goname.Field(f), value)
	}
	return gosrc.Code("e.$.Set($)", goname.Field(f), value)
}
