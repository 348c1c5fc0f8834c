package program

import (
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
		a.statements = append(a.statements, jen.Id("b").Op("=").Append(jen.Id("b"), literal(a.pending).Op("...")))
		a.pending = ""
	}
	return a.statements
}

// literal spells a text, without escapes if it can.
func literal(text string) *jen.Statement {
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return jen.Id("`" + text + "`")
	}
	return jen.Lit(text)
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
	jsonNotation = &notation{null: "null", open: "[", between: ",", close: "]", encoders: map[ir.Kind]string{
		ir.Int: "Int", ir.Float: "JSONFloat", ir.String: "JSONString", ir.Bool: "Bool",
		ir.Go: "JSONValue", ir.IP: "JSONIP", ir.Time: "JSONTime", ir.Duration: "Duration",
	}}
	xmlNotation = &notation{between: " ", encoders: map[ir.Kind]string{
		ir.Int: "Int", ir.Float: "Float", ir.String: "XMLText", ir.Bool: "Bool",
		ir.IP: "XMLIP", ir.Time: "Time", ir.Duration: "Duration",
	}}
)

// value appends v, whose Go type is the one that spell gives for t.
func (n *notation) value(a *appender, v *jen.Statement, t ir.Type, nullable bool) {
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

func eventEncoder(e *ir.Event) string { return "append" + names.Event(e) }

func emitEventEncoder(f *jen.File, e *ir.Event) {
	f.Line()
	f.Func().Id(eventEncoder(e)).Params(jen.Id("b").Index().Byte(), jen.Id("e").Op("*").Id(names.Event(e))).Index().Byte().Block(block(func(a *appender) {
		a.text("{")
		for i, field := range e.Fields {
			a.text(memberName(i, field.Name))
			jsonNotation.value(a, jen.Id("e").Dot(goname.Field(field)), field.Type, field.Optional)
		}
		a.text("}")
		a.add(jen.Return(jen.Id("b")))
	})...)
}
