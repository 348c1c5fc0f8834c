package decode

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// api spells what joins the decoders to the matcher and to its users.
func (e *emitter) api() gosrc.Block {
	declarations := e.intakeMethods()
	declarations.Append(e.decoding(), e.newDecoder(), e.pushEntry())
	for _, p := range e.plan.Producers {
		declarations = append(declarations, e.feed(p.Query, p.Readers))
	}
	return declarations
}

func inputName(s *tree.Source) string {
	if s.Input == nil {
		return ""
	}
	return s.Input.Name
}

var intakeMethods = []struct{ name, argument, doc string }{
	{"PushJSON", "data", "pushes the events of the JSON records in data"},
	{"PushXML", "data", "pushes the events of the XML documents in data"},
	{"ReadJSON", "r", "pushes the events of the JSON records in r as they arrive"},
	{"ReadXML", "r", "pushes the events of the XML documents in r as they arrive"},
}

func (e *emitter) intakeMethods() (methods gosrc.Block) {
	matcher := e.names.Public("Matcher")
	for _, m := range intakeMethods {
		parameter := gosrc.Code("data []byte")
		if m.argument == "r" {
			parameter = jen.Id("r").Qual("io", "Reader")
		}
		if e.plan.Default != nil && !e.isPushed(m.name) {
			methods.Add(`$
				// It goes on past bad and late records, and then returns an error that names the first.
				func (m *$) $($) error { return m.Intake().$($, $) }`,
				gosrc.Comment("%s %s.", m.name, m.doc), matcher, m.name, parameter, m.name, jen.Lit(inputName(e.plan.Default)), m.argument)
		}
		if e.plan.Named {
			methods.Add("$\nfunc (m *$) $From(input string, $) error { return m.Intake().$(input, $) }",
				gosrc.Comment("%sFrom %s, as those of the named input.", m.name, m.doc), matcher, m.name, parameter, m.name, m.argument)
		}
	}
	return methods
}

// isPushed reports whether a method's name is taken by an event, as PushJSON is by one called JSON.
func (e *emitter) isPushed(method string) bool {
	return slices.ContainsFunc(e.program.Events, func(event *ir.Event) bool { return goname.Push(event) == method })
}

func builtField(s *tree.Source) string { return "built" + goname.Exported(s.Input.Name) }

func (e *emitter) decoding() (declarations gosrc.Block) {
	var fields, values gosrc.Block
	for _, s := range e.plan.Built {
		fields.Add("$ *ceq.Built", builtField(s))
		values.Add("$: ceq.NewBuilt($()),", builtField(s), e.constructors[s])
	}
	declarations.Add(`// Intake holds the settings and the counts of the methods that take JSON and XML.
		func (m *$) Intake() *$ { return m.decoders().intake }`, e.names.Public("Matcher"), jen.Qual(runtimePath, "Intake"))
	decoding := e.names.Private("Decoding")
	declarations.Add("type $ struct {\nintake *ceq.Intake\n$\n}", decoding, fields)
	declarations.Add(`func (m *$) decoders() *$ {
			if m.decoding == nil {
				m.decoding = &${
					intake: ceq.NewIntake($, m.pushEntry),
					$
				}
			}
			return m.decoding
		}`, e.names.Public("Matcher"), decoding, decoding, e.names.Private("NewDecoder"), values)
	return declarations
}

func (e *emitter) newDecoder() gosrc.Block {
	var cases gosrc.Block
	for _, s := range e.plan.Read {
		cases.Add("case $:\nreturn $()", jen.Lit(inputName(s)), e.constructors[s])
	}
	return gosrc.Block{gosrc.Code(`func $(input string) *ceq.Decoder {
			switch input {
			$
			}
			return nil
		}`, e.names.Private("NewDecoder"), cases)}
}

func (e *emitter) pushEntry() gosrc.Block {
	var cases gosrc.Block
	for _, event := range e.plan.Pushed {
		cases.Add("case $:\nerr = m.$(ceq.Event[$](b, e))", e.names.Kind(event), goname.Push(event), e.names.Event(event))
	}
	return gosrc.Block{gosrc.Code(`// pushEntry pushes a decoded event, whose strings belong to its batch.
		func (m *$) pushEntry(b *ceq.Batch, e *ceq.Entry) (err error) {
			borrowed := m.core.Text.Borrowed
			m.core.Text.Borrowed = true
			switch e.Type {
			$
			}
			m.core.Text.Borrowed = borrowed
			return err
		}`, e.names.Public("Matcher"), cases)}
}

// feed spells the method that hands q's matches, as documents, to the streams that read them.
func (e *emitter) feed(q *ir.Query, sources []*tree.Source) jen.Code {
	var body gosrc.Block
	for i, s := range sources {
		var cases gosrc.Block
		for _, event := range s.Events {
			cases.Add("case $:\nm.$(ceq.Event[$](b, e), now)", e.names.Kind(event), goname.Offer(event), e.names.Event(event))
		}
		assign := "="
		if i == 0 {
			assign = ":="
		}
		body.Add(`d $ m.decoders().$
			d.Begin(now)
			$
			for b, i := d.Batch(), 0; i < len(b.Entries); i++ {
				switch e := &b.Entries[i]; e.Type {
				$
				default:
					m.core.Counts.Evicted++ // a pattern took more work than the limit allows
				}
			}`, assign, builtField(s), construct(q.Constructor), cases)
	}
	return gosrc.Code(`func (m *$) feed$(match *$, now int64) {
			borrowed := m.core.Text.Borrowed
			m.core.Text.Borrowed = true
			$
			m.core.Text.Borrowed = borrowed
		}`, e.names.Public("Matcher"), goname.Exported(q.Name), e.names.Match(q), body)
}

func construct(element *ir.Element) (calls gosrc.Block) {
	column := element.Column
	switch {
	case element.Tag != "":
		prefix, name, ok := strings.Cut(element.Tag, ":")
		if !ok {
			prefix, name = "", prefix
		}
		calls.Add("d.Open($, $)", jen.Lit(prefix), jen.Lit(name))
		for _, part := range element.Parts {
			calls.Append(construct(part))
		}
		calls.Add("d.Close()")
	case column == nil:
		calls.Add("ceq.Write(d, $)", jen.Lit(element.Text))
	case column.Expr.Type().List:
		calls.Add("ceq.WriteList(d, match.$)", goname.Column(column))
	case column.Nullable:
		calls.Add("if match.$.Valid {\nceq.Write(d, match.$.Value)\n}", goname.Column(column), goname.Column(column))
	default:
		calls.Add("ceq.Write(d, match.$)", goname.Column(column))
	}
	return calls
}
