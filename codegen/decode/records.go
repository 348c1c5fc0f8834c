package decode

import (
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// recordEmitter spells the readers of a source's flat records and lines.
type recordEmitter struct {
	*emitter
	source *tree.Source
	cells  map[int]string // the constant for each index in Names
}

// newRecordEmitter declares the constants for the cells.
func (e *emitter) newRecordEmitter(s *tree.Source) *recordEmitter {
	r := &recordEmitter{emitter: e, source: s, cells: map[int]string{}}
	var names []string
	counted := true // from 1, with no gaps
	for i, cell := range s.Cells {
		r.cells[cell] = e.name("Cell" + goname.Exported(s.Names[cell]))
		names, counted = append(names, r.cells[cell]), counted && cell == i+1
	}
	const doc = "The cells of a record. Each is the index of its name in the decoder's Names."
	if counted {
		e.enumerate(doc, "= iota + 1", names)
		return r
	}
	var constants gosrc.Block
	for _, cell := range s.Cells {
		constants.Add("$ = $", r.cells[cell], cell)
	}
	e.declare("// $\nconst (\n$\n)", doc, constants)
	return r
}

// readers spells the members of a decode.Program that read flat records.
func (e *recordEmitter) readers() (members gosrc.Block) {
	var readers []branch
	var rows gosrc.Block
	for _, event := range e.source.Events {
		reader := e.reader(event)
		readers = append(readers, when(jen.Lit(event.Name), "return $", reader))
		rows.Add("{Name: $, Read: $},", jen.Lit(event.Name), reader)
		if event == e.source.Untyped {
			members.Add("Untyped: $,", reader)
		}
	}
	if only := e.source.Untyped; only != nil && only.Struct != nil && only.Struct.HasType {
		return members // it takes every record
	} else if len(readers) > 1 && e.source.Tabled {
		members.Add("Reader: ceq.FindReader($),", e.table("Readers", "ceq.Reader", rows))
	} else if len(readers) > 0 {
		members.Add("Reader: func(name []byte) func(*ceq.Record) {\n$\n},", lookUp("string(name)", readers, "nil"))
	}
	return members
}

// lines spells the member of a decode.Program that reads lines, if it needs one.
func (e *recordEmitter) lines() (members gosrc.Block) {
	var lines gosrc.Block
	for _, event := range e.source.Lines {
		lines.Add("{Pattern: $, Read: $},", jen.Lit(event.Line), e.reader(event))
	}
	if len(lines) > 0 && e.source.Tabled {
		members.Add("Lines: $,", e.table("Lines", "ceq.Line", lines))
	} else if len(lines) > 0 {
		members.Add("Lines: []ceq.Line{\n$\n},", lines)
	}
	if x := e.source.LineIndex; x != nil {
		name := e.name("LineLiterals")
		e.declare("// $ finds the lines' expressions that may match.\nvar $ = $", name, name, conditions(x))
		members.Add("LineIndex: &$,", name)
	}
	return members
}

// reader declares the function that builds an event from a record's cells.
func (e *recordEmitter) reader(event *ir.Event) string {
	name := e.name("Decode" + goname.Exported(event.Name))
	read := reading{builder: "r", quote: "Quote()", parts: parts{parameters: "r *ceq.Record", arguments: "r"}, value: e.cellOf}
	read.gather = func(f *ir.Field) jen.Code { return gosrc.Code("r.Gather($)", e.cellOf(f)) }
	if e.source.Layouts[event] == nil {
		e.declare("func $(r *ceq.Record) {\n$\n}", name, e.build(read, event))
		return name
	}
	e.fromLayout(name, read, event, e.layout(event, "", func(f *ir.Field) jen.Code {
		if tree.FieldPath(f).Else != nil {
			return gosrc.Code("Cells: []int{$}", e.eitherCell(f))
		}
		cell, orAttribute := e.source.Cell(f)
		if orAttribute {
			return gosrc.Code("Cell: $", e.cells[cell])
		}
		return gosrc.Code("Cell: $, ChildOnly: true", e.cells[cell])
	}))
	return name
}

func (e *recordEmitter) cellOf(f *ir.Field) jen.Code {
	if tree.FieldPath(f).Else != nil {
		return gosrc.Code("r.Either($, $)", isString(f), e.eitherCell(f))
	}
	cell, orAttribute := e.source.Cell(f)
	if orAttribute {
		return gosrc.Code("r.Cell($)", e.cells[cell])
	}
	return gosrc.Code("r.ChildCell($)", e.cells[cell])
}

// isDescribed reports whether a layout would cover all of an event.
func isDescribed(event *ir.Event) bool { return len(tree.Described(event)) == len(event.Fields) }

// fromLayout declares the function that makes an event by a layout, given Go for the arguments of Build.
func (e *emitter) fromLayout(name string, r reading, event *ir.Event, arguments string) {
	if isDescribed(event) {
		e.declare("func $($) { $.Build($) }", name, r.parts.parameters, r.builder, arguments)
		return
	}
	e.declare("func $($) {\ne := (*$)($.Fill($))\n$\n}", name, r.parts.parameters, e.names.Event(event), r.builder, arguments, e.finish(r, event, nil))
}

// build spells the statements that make a declared event.
func (e *emitter) build(r reading, event *ir.Event) (body gosrc.Block) {
	if event.Struct != nil && event.Struct.Unreadable != "" {
		return gosrc.Block{gosrc.Code("$.Refuse($, $)", r.builder, jen.Lit(event.Name), jen.Lit(event.Struct.Unreadable))}
	}
	if event.Struct != nil && event.Struct.Members != nil {
		return slices.Concat(e.begin(r.builder, event), e.fillStruct(r, event), gosrc.Block{r.end(event)})
	}
	for _, f := range tree.Described(event) {
		if f.Origin != nil {
			if f.Type.Kind != ir.Go {
				body = append(body, readBound(r, event, f, storeField(f)))
			}
			continue
		}
		if !f.Optional {
			body.Add("e.$ = $.$", goname.Field(f), r.builder, conversion(event, f, r.value(f)))
			continue
		}
		has := "HasValue"
		if f.Type.Kind == ir.String {
			has = "HasText"
		}
		body.Add("if v := $; v.$() {\ne.$.Set($.$)\n}", r.value(f), has, goname.Field(f), r.builder, conversion(event, f, jen.Id("v")))
	}
	body.Append(e.assemble(event))
	return append(e.begin(r.builder, event), e.finish(r, event, body)...)
}

// finish follows some statements with those for the fields that no layout covers, and ends the event.
func (e *emitter) finish(r reading, event *ir.Event, body gosrc.Block) gosrc.Block {
	for _, f := range event.Fields {
		if f.Type.List {
			body = append(body, r.readList(f))
		}
	}
	return append(e.sequence(e.filling(r.parts, event), append(body, e.compute(r, event)...)), r.end(event))
}

func (r reading) end(event *ir.Event) jen.Code {
	nanoseconds := gosrc.Code("e.$.UnixNano()", goname.Field(event.Time))
	if unit := event.Time.Type.Unit; unit != 0 {
		nanoseconds = gosrc.Code("e.$*int64($)", goname.Field(event.Time), unitName(unit))
	}
	return gosrc.Code("$.End($, $)", r.builder, jen.Lit(event.Name), nanoseconds)
}

// begin spells the statements that start an event, as the variable e.
func (e *emitter) begin(builder string, event *ir.Event) (body gosrc.Block) {
	name := e.names.Event(event)
	if e.plan.ManyEvents {
		body.Add("e := (*$)($.Start($, (*$)(nil)))\n*e = ${}", name, builder, e.names.Kind(event), name, name)
	} else {
		body.Add("e := ceq.Begin[$](&$.Builder, $)", name, builder, e.names.Kind(event))
	}
	return body
}

// filling gives parts the event that they fill.
func (e *emitter) filling(p parts, event *ir.Event) parts {
	return parts{words: "Decode" + goname.Exported(event.Name), parameters: p.parameters + ", e *" + e.names.Event(event), arguments: p.arguments + ", e"}
}

func unitName(unit time.Duration) jen.Code {
	return jen.Qual("time", map[time.Duration]string{
		time.Second: "Second", time.Millisecond: "Millisecond", time.Microsecond: "Microsecond", time.Nanosecond: "Nanosecond",
	}[unit])
}

func conversion(event *ir.Event, f *ir.Field, value jen.Code) jen.Code {
	switch {
	case f.Type.Kind == ir.Time && f.Type.Unit == 0 && f.Name != event.Time.Name:
		return gosrc.Code("Date($, $, $)", value, jen.Lit(f.Name), jen.Lit(f.Layout))
	case f.Layout != "":
		return gosrc.Code("LayoutTime($, $, $)", value, jen.Lit(f.Name), jen.Lit(f.Layout))
	case f.Type.Unit != 0:
		return gosrc.Code("UnitTime($, $, $)", value, jen.Lit(f.Name), unitName(f.Type.Unit))
	}
	return gosrc.Code("$($, $)", converters[f.Type.Kind], value, jen.Lit(f.Name))
}

// converters are the methods of a decode.Builder that read each kind.
var converters = map[ir.Kind]string{
	ir.Int: "Int", ir.Float: "Float", ir.String: "String", ir.Bool: "Bool", ir.IP: "IP", ir.Time: "Time",
}
