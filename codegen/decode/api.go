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
	declarations.Append(e.decoding(), e.pushEntry())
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

// decoding spells the type of the matcher's field of that name, and the methods that fill it.
func (e *emitter) decoding() (declarations gosrc.Block) {
	const doc = "// Intake holds the settings and the counts of the methods that take JSON and XML."
	matcher, decoding := e.names.Public("Matcher"), e.names.Private("Decoding")
	intake := gosrc.Code("ceq.NewIntake($, m.pushEntry)", e.names.Private("NewDecoder"))
	if len(e.plan.Built) == 0 {
		declarations.Add(`$
			func (m *$) Intake() *$ {
				if m.decoding == nil {
					m.decoding = $
				}
				return m.decoding
			}`, doc, matcher, jen.Qual(runtimePath, "Intake"), intake)
		declarations.Add("type $ = ceq.Intake", decoding)
		return declarations
	}
	var fields, values gosrc.Block
	for _, s := range e.plan.Built {
		fields.Add("$ *ceq.Built", builtField(s))
		values.Add("m.decoding.$ = ceq.NewBuilt($)", builtField(s), e.decoders[s])
	}
	values = e.sequence(parts{words: "Decoders", parameters: "m *" + matcher, arguments: "m"}, values)
	declarations.Add("$\nfunc (m *$) Intake() *$ { return m.decoders().intake }", doc, matcher, jen.Qual(runtimePath, "Intake"))
	declarations.Add(`// $ holds the decoders of input, and of the documents that queries build.
		type $ struct {
			intake *ceq.Intake
			$
		}`, decoding, decoding, fields)
	declarations.Add(`func (m *$) decoders() *$ {
			if m.decoding == nil {
				m.decoding = &${intake: $}
				$
			}
			return m.decoding
		}`, matcher, decoding, decoding, intake, values)
	return declarations
}

// newDecoder declares the function that makes the decoder of an input.
func (e *emitter) newDecoder() {
	var body gosrc.Block
	if read := e.plan.Read; len(read) == 1 {
		body.Add("if input != $ {\nreturn nil\n}\nreturn $", jen.Lit(inputName(read[0])), e.decoders[read[0]])
	} else if len(read) > e.plan.Limits.Function {
		var rows gosrc.Block
		for _, s := range read {
			rows.Add("{Name: $, New: $},", jen.Lit(inputName(s)), e.makers[s])
		}
		body.Add("return ceq.NewNamed($, input)", e.table("Inputs", "ceq.Input", rows))
	} else {
		var inputs []branch
		for _, s := range read {
			inputs = append(inputs, when(jen.Lit(inputName(s)), "return $", e.decoders[s]))
		}
		body = lookUp("input", inputs, "nil")
	}
	name := e.names.Private("NewDecoder")
	e.declare(`// $ returns a decoder for the named input, or nil. The EVENT declarations are named "".
		func $(input string) *ceq.Decoder {
			$
		}`, name, name, body)
}

func (e *emitter) pushEntry() gosrc.Block {
	var kinds []numbered
	for _, event := range e.plan.Pushed {
		kinds = append(kinds, e.onKind(event, gosrc.Code("err = m.$($)", goname.Push(event), e.entryEvent(event))))
	}
	p := parts{
		words: "PushEntry", parameters: "m *" + e.names.Public("Matcher") + ", b *ceq.Batch, e *ceq.Entry", arguments: "m, b, e",
		result: "err", resultType: "error",
	}
	return gosrc.Block{gosrc.Code(`// pushEntry pushes a decoded event, whose strings belong to its batch.
		func (m *$) pushEntry(b *ceq.Batch, e *ceq.Entry) (err error) {
			borrowed := m.core.Text.Borrowed
			m.core.Text.Borrowed = true
			$
			m.core.Text.Borrowed = borrowed
			return err
		}`, e.names.Public("Matcher"), e.choice(p, "e.Type", kinds))}
}

func (e *emitter) onKind(event *ir.Event, body jen.Code) numbered {
	return numbered{e.kinds[event], jen.Id(e.names.Kind(event)), body}
}

// entryEvent spells the event of the entry e in the batch b.
func (e *emitter) entryEvent(event *ir.Event) jen.Code {
	if e.plan.ManyEvents {
		return gosrc.Code("(*$)(b.Pointer(e))", e.names.Event(event))
	}
	return gosrc.Code("ceq.Event[$](b, e)", e.names.Event(event))
}

// feed spells the method that hands q's matches, as documents, to the streams that read them.
func (e *emitter) feed(q *ir.Query, sources []*tree.Source) jen.Code {
	var body gosrc.Block
	for i, s := range sources {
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
				case ceq.Rejected: // a pattern took more work than the limit allows
					m.core.Counts.Evicted++
				}
			}`, assign, builtField(s), construct(q.Constructor), e.offers(s))
	}
	name := "feed" + goname.Exported(q.Name)
	return gosrc.Code(`// $ hands a match, as a document, to the streams that read it.
		func (m *$) $(match *$, now int64) {
			borrowed := m.core.Text.Borrowed
			m.core.Text.Borrowed = true
			$
			m.core.Text.Borrowed = borrowed
		}`, name, e.names.Public("Matcher"), name, e.names.Match(q), body)
}

// offers spells the cases that hand the events of a built stream to the matcher.
func (e *emitter) offers(s *tree.Source) (cases gosrc.Block) {
	var kinds []numbered
	for _, event := range s.Events {
		kinds = append(kinds, e.onKind(event, gosrc.Code("m.$($, now)", goname.Offer(event), e.entryEvent(event))))
	}
	if len(kinds) > e.plan.Limits.Function {
		p := parts{words: "OfferEntry", parameters: "m *" + e.names.Public("Matcher") + ", b *ceq.Batch, e *ceq.Entry, now int64", arguments: "m, b, e, now"}
		cases.Add("default:\n$", e.choice(p, "e.Type", kinds))
		return cases
	}
	for _, kind := range kinds {
		cases.Add("case $:\n$", kind.value, kind.body)
	}
	return cases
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
