package program

import (
	"encoding/json"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// appender writes statements that append to b. Neighbouring pieces of fixed text become one.
type appender struct {
	statements []jen.Code
	pending    string
}

func (a *appender) text(s string) { a.pending += s }

func (a *appender) add(statement jen.Code) { a.statements = append(a.finish(), statement) }

// call appends a value through function(b, value).
func (a *appender) call(function *jen.Statement, value jen.Code) {
	a.add(jen.Id("b").Op("=").Add(function).Call(jen.Id("b"), value))
}

func (a *appender) finish() []jen.Code {
	if a.pending != "" {
		literal := jen.Lit(a.pending)
		if strings.Contains(a.pending, `"`) && strconv.CanBackquote(a.pending) {
			literal = jen.Id("`" + a.pending + "`")
		}
		a.statements = append(a.statements, jen.Id("b").Op("=").Append(jen.Id("b"), literal.Op("...")))
		a.pending = ""
	}
	return a.statements
}

func block(fill func(*appender)) []jen.Code {
	var a appender
	fill(&a)
	return a.finish()
}

// notation is how JSON or XML spells values.
type notation struct {
	null                 string
	open, between, close string // of a list
	encoders             map[ir.Kind]string
}

var (
	jsonNotation = notation{null: "null", open: "[", between: ",", close: "]", encoders: map[ir.Kind]string{
		ir.Int: "Int", ir.Float: "JSONFloat", ir.String: "JSONString", ir.Bool: "Bool",
		ir.Go: "JSONValue", ir.IP: "JSONIP", ir.Time: "JSONTime", ir.Duration: "Duration",
	}}
	xmlNotation = notation{between: " ", encoders: map[ir.Kind]string{
		ir.Int: "Int", ir.Float: "Float", ir.String: "XMLText", ir.Bool: "Bool",
		ir.IP: "XMLIP", ir.Time: "Time", ir.Duration: "Duration",
	}}
)

// value appends v, whose Go type is the one that spell gives for t.
func (n notation) value(a *appender, v *jen.Statement, t ir.Type, nullable bool) {
	switch {
	case t.List:
		a.text(n.open)
		a.add(jen.For(jen.Id("i").Op(":=").Range().Add(v)).Block(block(func(a *appender) {
			a.add(jen.If(jen.Id("i").Op(">").Lit(0)).Block(block(func(a *appender) { a.text(n.between) })...))
			n.value(a, v.Clone().Index(jen.Id("i")), t.Element(), false)
		})...))
		a.text(n.close)
	case nullable:
		choice := jen.If(v.Clone().Dot("Valid")).Block(block(func(a *appender) { n.value(a, v.Clone().Dot("Value"), t, false) })...)
		if n.null != "" {
			choice.Else().Block(block(func(a *appender) { a.text(n.null) })...)
		}
		a.add(choice)
	case t.Kind == ir.Record:
		a.call(jen.Id(eventEncoder(t.Event)), jen.Op("&").Add(v))
	case t.Unit != 0:
		a.call(jen.Qual(encodePath, "Int"), v)
	default:
		a.call(jen.Qual(encodePath, n.encoders[t.Kind]), v)
	}
}

func emitPrinters(f *jen.File, p *ir.Program) {
	f.Comment("printer has a handler for each query, which prints a match as one line.")
	f.Type().Id("printer").Struct(jen.Id("out").Op("*").Qual(hostPath, "Output"))
	var events []*ir.Event // that are printed whole
	for index, q := range printed(p) {
		emitPrinter(f, index, q)
		for _, c := range q.Columns {
			if e := c.Expr.Type().Event; e != nil && !slices.Contains(events, e) {
				events = append(events, e)
			}
		}
	}
	for _, e := range events {
		emitEventEncoder(f, e)
	}
}

func emitPrinter(f *jen.File, index int, q *ir.Query) {
	f.Line()
	f.Func().Params(jen.Id("p").Id("printer")).Id(goname.Handler(q)).Params(jen.Id("m").Op("*").Id(names.Match(q))).Block(block(func(a *appender) {
		a.add(jen.Id("b").Op(":=").Id("p").Dot("out").Dot("Buffer").Call())
		if q.Constructor != nil {
			appendElement(a, q.Constructor)
		} else {
			appendMatch(a, q)
		}
		a.add(jen.Id("p").Dot("out").Dot("CommitFor").Call(jen.Lit(index), jen.Append(jen.Id("b"), jen.LitRune('\n'))))
	})...)
}

func appendMatch(a *appender, q *ir.Query) {
	a.text(`{"query":` + quoteJSON(q.Name))
	for _, bound := range []string{"Start", "End"} {
		a.text(`,"` + strings.ToLower(bound) + `":`)
		jsonNotation.value(a, jen.Id("m").Dot(bound), ir.Type{Kind: ir.Time}, false)
	}
	a.text(`,"match":{`)
	for i, c := range q.Columns {
		appendMemberName(a, i, c.Name)
		appendColumn(a, jsonNotation, c)
	}
	a.text("}}")
}

func appendColumn(a *appender, n notation, c *ir.Column) {
	n.value(a, jen.Id("m").Dot(goname.Column(c)), c.Expr.Type(), c.Nullable)
}

func appendMemberName(a *appender, place int, name string) {
	if place > 0 {
		a.text(",")
	}
	a.text(quoteJSON(name) + ":")
}

func eventEncoder(e *ir.Event) string { return "append" + names.Event(e) }

func emitEventEncoder(f *jen.File, e *ir.Event) {
	f.Line()
	f.Func().Id(eventEncoder(e)).Params(jen.Id("b").Index().Byte(), jen.Id("e").Op("*").Id(names.Event(e))).Index().Byte().Block(block(func(a *appender) {
		a.text("{")
		for i, field := range e.Fields {
			appendMemberName(a, i, field.Name)
			jsonNotation.value(a, jen.Id("e").Dot(goname.Field(field)), field.Type, field.Optional)
		}
		a.text("}")
		a.add(jen.Return(jen.Id("b")))
	})...)
}

func appendElement(a *appender, e *ir.Element) {
	switch {
	case e.Tag != "":
		a.text("<" + e.Tag + ">")
		for _, part := range e.Parts {
			appendElement(a, part)
		}
		a.text("</" + e.Tag + ">")
	case e.Column != nil:
		appendColumn(a, xmlNotation, e.Column)
	default:
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(e.Text)) // a Builder never fails
		a.text(escaped.String())
	}
}

func quoteJSON(s string) string {
	quoted, _ := json.Marshal(s) // a string never fails
	return string(quoted)
}
