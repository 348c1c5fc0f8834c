package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// mostOwnPrinters is how many queries get a printer each. Those of a larger program share them.
const mostOwnPrinters = 32

// sharedPrinters names the host.Printers of such a program.
const sharedPrinters = "ceqPrinters"

// SharesPrinters reports whether p's handlers are set by BindPrinters. Otherwise the type printer has
// a method for each query.
func SharesPrinters(p *ir.Program) bool { return len(printed(p)) > mostOwnPrinters }

// BindPrinters returns a statement that makes the variable handlers print to out, and the declaration
// of the table that it needs. The first fields of handlers are those of queries.
func BindPrinters(p *ir.Program, queries []*ir.Query, table string) (statement, decl jen.Code) {
	places := map[*ir.Query]int{}
	for i, q := range printed(p) {
		places[q] = i
	}
	var items []jen.Code
	for _, q := range queries {
		place, isPrinted := places[q]
		if !isPrinted {
			place = -1
		}
		items = append(items, jen.Lit(place))
	}
	return gosrc.Code("$.Bind(&handlers, out, $)", sharedPrinters, table), gosrc.Code("var $ = []int{$}", table, jen.List(items...))
}

func emitOwnPrinters(f *jen.File, queries []*ir.Query) {
	f.Comment("printer has a handler for each query, which prints a match as one line.")
	f.Type().Id("printer").Struct(jen.Id("out").Op("*").Qual(hostPath, "Output"))
	for index, q := range queries {
		l := newLine(q)
		if l.named() {
			l.texts[0] = `{"query":` + quoteJSON(q.Name) + l.texts[0]
			if q.Meta != nil {
				l.text(`,"meta":` + q.MetaJSON())
			}
			l.text("}\n")
		}
		f.Line()
		f.Add(gosrc.Code("func (p printer) $(m *$) {\nb := p.out.Buffer()\n$\np.out.CommitFor($, b)\n}",
			goname.Handler(q), names.Match(q), l.statements("p.out", func(a *appender, i int) { a.text(l.texts[i]) }), index))
	}
}

// statements appends the line of the match m to b, which is the buffer of out.
func (l *line) statements(out string, text func(a *appender, i int)) gosrc.Block {
	return append(l.appendKey(out), block(func(a *appender) {
		for i, v := range l.values {
			text(a, i)
			l.notation.value(a, jen.Id("m").Dot(v.name), v.t, v.nullable)
		}
		text(a, len(l.values))
	})...)
}

// emitSharedPrinters declares a function for each shape of line, and a table of the texts.
func emitSharedPrinters(f *jen.File, queries []*ir.Query) {
	var (
		functions           = map[string]string{} // by shape
		forms               = map[string]int{}    // by function and texts
		named, formOf, rows gosrc.Block
	)
	for _, q := range queries {
		l := newLine(q)
		shape := l.shape(q)
		if functions[shape] == "" {
			functions[shape] = fmt.Sprint("ceqPrint", len(functions)+1)
			emitSharedPrinter(f, functions[shape], q, l)
		}
		form := fmt.Sprintf("%s%q", functions[shape], l.texts)
		if _, known := forms[form]; !known {
			forms[form] = len(forms)
			var texts []jen.Code
			for _, text := range l.texts {
				texts = append(texts, literal(text))
			}
			rows.Add("{NewHandler: $, Named: $, Texts: []string{$}},", functions[shape], jen.Lit(l.named()), jen.List(texts...))
		}
		named, formOf = append(named, jen.Lit(q.Name)), append(formOf, jen.Lit(forms[form]))
	}
	var meta gosrc.Block
	if slices.ContainsFunc(queries, func(q *ir.Query) bool { return q.Meta != nil }) {
		meta.Add("Meta: $.JSON,", names.MetaTable())
	}
	f.Add(gosrc.Code("var $ = ${\nQueries: []string{$},\nFormOf: []int{$},\nForms: []${\n$\n},\n$\n}",
		sharedPrinters, jen.Qual(hostPath, "Printers"), jen.List(named...), jen.List(formOf...), jen.Qual(hostPath, "Form"), rows, meta))
}

// shape is the same for two queries if one function can print both: their matches are laid out
// alike, and their lines take the same columns in the same order.
func (l *line) shape(q *ir.Query) string {
	var b strings.Builder
	places := map[string]int{}
	for i, c := range q.Columns {
		t := c.Expr.Type()
		fmt.Fprintf(&b, "%q %p %p %t %t, ", t, t.Event, t.Go, c.Nullable, c.Key)
		places[goname.Column(c)] = i
	}
	if !l.named() {
		b.WriteString("XML")
		for _, v := range l.values {
			fmt.Fprint(&b, " ", places[v.name])
		}
	}
	return b.String()
}

func emitSharedPrinter(f *jen.File, name string, q *ir.Query, l *line) {
	body := l.statements("p.Out", func(a *appender, i int) { a.add(gosrc.Code("b = append(b, p.Texts[$]...)", i)) })
	f.Add(gosrc.Comment("%s prints the matches of %s, and of each query whose columns have the same types.", name, q.Name))
	f.Add(gosrc.Code(`func $(p *$) any {
		return func(m *$) {
			b := p.Out.Buffer()
			$
			p.Out.CommitFor(p.Query, b)
		}
	}
	`, name, jen.Qual(hostPath, "Printer"), names.Match(q), body))
}

// printedWhole lists the types of event that some column holds.
func printedWhole(queries []*ir.Query) (events []*ir.Event) {
	for _, q := range queries {
		for _, c := range q.Columns {
			if e := c.Expr.Type().Event; e != nil && !slices.Contains(events, e) {
				events = append(events, e)
			}
		}
	}
	return events
}
