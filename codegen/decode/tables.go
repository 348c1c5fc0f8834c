package decode

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/index"
	"github.com/cepgen/cepgen/nfa/tree"
)

// The tables of a large decoder are variables of the package that hold only constants and functions,
// so the compiler lays them out as data.

// table declares a slice with a row on each line, and returns its name.
func (e *emitter) table(words, element string, rows gosrc.Block) string {
	name := e.name(words)
	e.declare("var $ = []${\n$\n}", name, element, rows)
	return name
}

// layout declares the description of an event, and spells its address. Source gives the members of a
// decode.Field that say where it is found.
func (e *emitter) layout(event *ir.Event, fieldIndex string, source func(*ir.Field) jen.Code) string {
	var members, fields gosrc.Block
	members.Add("Event: $, Kind: $, Struct: (*$)(nil),", jen.Lit(event.Name), e.names.Kind(event), e.names.Event(event))
	for i, f := range tree.Described(event) {
		row := gosrc.Code("Name: $, Go: $, $", jen.Lit(f.Name), jen.Lit(goname.Field(f)), source(f))
		if f.Layout != "" {
			row = gosrc.Code("$, Layout: $", row, jen.Lit(f.Layout))
		} else if f.Type.Unit != 0 {
			row = gosrc.Code("$, Unit: $", row, unitName(f.Type.Unit))
		}
		if fields.Add("{$},", row); f == event.Time && i > 0 {
			members.Add("Time: $,", i)
		}
	}
	if fieldIndex != "" {
		members.Add("Index: $,", fieldIndex)
	}
	name := e.name("LayoutOf" + goname.Exported(event.Name))
	e.declare("var $ = ceq.Layout{\n$\nFields: []ceq.Field{\n$\n},\n}", name, members, fields)
	return "&" + name
}

// rows declares the transitions of the automaton.
func (e *treeEmitter) rows() string {
	var rows gosrc.Block
	for _, row := range e.source.Automaton.Rows() {
		var from []string
		for _, s := range row {
			from = append(from, e.states[s])
		}
		members := gosrc.Block{gosrc.Code("From: $,", wrapped("[]ceq.State", from))}
		var cases gosrc.Block
		for _, c := range row[0].Cases {
			cases.Add("{Tags: $, To: $},", e.tagSlice(c.Names), e.states[c.To])
		}
		if cases != nil {
			members.Add("Cases: []ceq.Case{\n$\n},", cases)
		}
		if like := row[0].Like; like != nil {
			members.Add("Like: $,", e.states[like])
		} else if other := row[0].Other; other != nil {
			members.Add("Other: $,", e.states[other])
		}
		rows.Add("{\n$\n},", members)
	}
	return e.table(e.stem+"ChildStates", "ceq.Row", rows)
}

func (e *treeEmitter) tagSlice(names []string) string {
	var tags []string
	for _, name := range names {
		tags = append(tags, e.tags[name])
	}
	return wrapped("[]ceq.Tag", tags)
}

// index declares a decode.Index, and spells its address.
func (e *treeEmitter) index(words string, x *tree.Index) string {
	var members, probes gosrc.Block
	members.Add("Entries: $,", len(x.Entries))
	if x.Always != nil {
		members.Add("Always: $,", entryList(x.Always))
	}
	for _, p := range x.Probes {
		probes.Add("{$},", e.probe(p))
	}
	members.Add("Probes: []ceq.Probe{\n$\n},", probes)
	if x.Conditions != nil {
		members.Add("Wakes: $,\nConditions: &$,", entryList(x.Wakes), conditions(x.Conditions))
	}
	name := e.name(words)
	e.declare("var $ = ceq.Index{\n$\n}", name, members)
	return "&" + name
}

func (e *treeEmitter) probe(p *tree.Probe) string {
	var members []string
	add := func(wanted bool, name, value string) {
		if wanted {
			members = append(members, name+": "+value)
		}
	}
	number := func(n int, negative string) string {
		if n < 0 {
			return negative
		}
		return strconv.Itoa(n)
	}
	add(p.Up != 0, "Up", number(p.Up, "ceq.Unbounded"))
	add(true, "Anchor", e.tags[p.Anchor])
	add(p.Down != 0, "Down", number(p.Down, "ceq.Unbounded"))
	add(p.Down != 0, "Tag", e.tags[p.Name])
	add(p.Attribute, "Attribute", "true")
	add(p.Reads != tree.ReadsNothing, "Reads", "ceq.Reads"+p.Reads.String())
	add(p.Reads != tree.ReadsNothing, "Subject", number(p.Subject, "ceq.NoSubject"))
	add(p.Entries != nil, "Entries", entryList(p.Entries))
	add(p.Joint != nil, "Joint", entryList(p.Joint))
	return strings.Join(members, ", ")
}

func conditions(x *index.Index) string { return "ceq.Conditions{V1: `\n" + x.String() + "`}" }

func entryList(entries []int) string {
	var numbers []string
	for _, entry := range entries {
		numbers = append(numbers, strconv.Itoa(entry))
	}
	return wrapped("[]int32", numbers)
}

// selectors declares the table of the declared events, for an automaton with an index.
func (e *treeEmitter) selectors() string {
	var rows gosrc.Block
	for _, event := range e.source.Events {
		takes := "Tag: " + e.tags[event.Name]
		if matchers := e.source.Selectors[event]; matchers != nil {
			takes = "Pattern: ceq.Pattern" + e.selectorRow(matchers)
		}
		if l := e.source.Layouts[event]; l != nil && isDescribed(event) {
			rows.Add("{$, Layout: $},", takes, e.nodeLayout(event, l))
		} else {
			rows.Add("{$, Read: $},", takes, e.nodeReader(event))
		}
	}
	return e.table("Selectors", "ceq.Selector", rows)
}

// row spells the members of a decode.Pattern.
func (p *pattern) row() string {
	if len(p.Slots) == 0 {
		return "{Matches: " + p.function + "}"
	}
	first, end, _ := strings.Cut(p.slotRange(), ", ")
	return "{Matches: " + p.function + ", First: " + first + ", End: " + end + "}"
}
