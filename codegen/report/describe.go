package report

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// describe declares the page.Program of a report. Its rows name no package, so they are plain text,
// and equal layouts are found by that text.
func describe(p *ir.Program, queries []*reportColumns) jen.Code {
	var files, rows, layouts, events gosrc.Block
	for _, file := range p.Files {
		files.Add("$,", jen.Lit(filepath.Base(file)))
	}
	types := map[*ir.Event]int{}
	typeOf := func(e *ir.Event) int {
		if _, known := types[e]; !known {
			types[e] = len(types)
			events.Add("$,", eventType(e))
		}
		return types[e]
	}
	places := map[string]int{}
	for _, r := range queries {
		text := r.layout(typeOf)
		if _, known := places[text]; !known {
			places[text] = len(places)
			layouts.Add("$,", text)
		}
		rows.Add("$,", fmt.Sprintf("{Name: %q, Key: %q, Handler: %d, Layout: %d, Text: %q%s}",
			r.query.Name, r.by(), r.handler, places[text], clipped(r.query.Text), labels(r.query)))
	}
	return code(`var ceqReported = ${
		Files: []string{
			$
		},
		Queries: []${
			$
		},
		Layouts: []${
			$
		},
		Events: []${
			$
		},
	}

	type (
		ceqPageMembers = []$
		ceqPageVariables = []$
	)`, page("Program"), files, page("Query"), rows, page("Layout"), layouts, page("EventType"), events, page("Member"), page("Variable"))
}

// labels spells the members of a page.Query that come from META.
func labels(q *ir.Query) (text string) {
	for _, member := range []string{"Title", "Level", "Author"} {
		if value := q.MetaText(strings.ToLower(member)); value != "" {
			text += fmt.Sprintf(", %s: %q", member, value)
		}
	}
	return text
}

// mostText is how much of a query's text a page shows, in bytes. One with a long list has megabytes.
const mostText = 20_000

func clipped(text string) string {
	if len(text) <= mostText {
		return text
	}
	return strings.ToValidUTF8(text[:mostText], "") + "…"
}

func (r *reportColumns) layout(typeOf func(*ir.Event) int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "{Columns: %s, Variables: ceqPageVariables{\n", columnMembers(r.returned))
	for _, v := range r.vars {
		fmt.Fprintf(&b, "{Name: %q, Type: %d, Count: %q, Events: %q, Key: %s},\n",
			v.Name, typeOf(v.Event), goname.Column(v.count), goname.Column(v.events), columnMembers(v.key))
	}
	return b.String() + "}}"
}

func eventType(e *ir.Event) string {
	var shown []string
	for _, f := range e.Fields {
		if f != e.Time && isShown(f) {
			shown = append(shown, member(fieldName(f), goname.Field(f), f.Optional, f.Origin))
		}
	}
	return fmt.Sprintf("{Name: %q, Time: %q, Unit: %d, Fields: %s}", typeName(e), goname.Field(e.Time), e.Time.Type.Unit, members(shown))
}

func columnMembers(columns []*ir.Column) string {
	var all []string
	for _, c := range columns {
		all = append(all, member(c.Name, goname.Column(c), c.Nullable, ir.OriginOf(c.Expr)))
	}
	return members(all)
}

func members(all []string) string {
	if all == nil {
		return "nil"
	}
	return "ceqPageMembers{" + strings.Join(all, ", ") + "}"
}

// member spells a page.Member. The origin is nil unless the value is that of a struct's field.
func member(name, field string, optional bool, origin *ir.Origin) string {
	text := "{Name: " + strconv.Quote(name) + ", Field: " + strconv.Quote(field)
	if optional {
		text += ", Optional: true"
	}
	if declared := gosrc.ShownType(origin); declared != "" {
		text += ", As: " + declared + "(0)"
	}
	return text + "}"
}
