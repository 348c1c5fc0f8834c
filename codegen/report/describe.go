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
	types := map[string]int{}
	typeOf := func(description string) int {
		if _, known := types[description]; !known {
			types[description] = len(types)
			events.Add("$,", description)
		}
		return types[description]
	}
	places := map[string]int{}
	for _, r := range queries {
		text := r.layout(typeOf)
		if _, known := places[text]; !known {
			places[text] = len(places)
			layouts.Add("$,", text)
		}
		rows.Add("$,", fmt.Sprintf("{Name: %q, Key: %q, Handler: %d, Layout: %d, Text: %q}", r.query.Name, r.by(), r.handler, places[text], clipped(r.query.Text)))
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
		ceqPageMember = $
		ceqPageVariable = $
	)`, page("Program"), files, page("Query"), rows, page("Layout"), layouts, page("EventType"), events, page("Member"), page("Variable"))
}

// mostText is how much of a query's text a page shows, in bytes. One with a long list has megabytes.
const mostText = 20_000

func clipped(text string) string {
	if len(text) <= mostText {
		return text
	}
	return strings.ToValidUTF8(text[:mostText], "") + "…"
}

func (r *reportColumns) layout(typeOf func(description string) int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "{Columns: %s, Variables: []ceqPageVariable{\n", columnMembers(r.returned))
	for _, v := range r.vars {
		fmt.Fprintf(&b, "{Name: %q, Count: %q, Key: %s, ", v.Name, goname.Column(v.count), columnMembers(v.key))
		if v.events != nil {
			fmt.Fprintf(&b, "Events: %q, Type: %d},\n", goname.Column(v.events), typeOf(eventType(v.Event)))
		} else {
			fmt.Fprintf(&b, "Type: %d},\n", typeOf(latestType(v)))
		}
	}
	return b.String() + "}}"
}

// eventType describes an event in its own struct.
func eventType(e *ir.Event) string {
	var all []string
	for _, f := range append([]*ir.Field{e.Time}, shownFields(e)...) {
		all = append(all, member(fieldName(f), goname.Field(f), f.Optional, f.Origin))
	}
	return describeEvent(e, all)
}

// latestType describes an event whose fields are columns of a match.
func latestType(v variable) string {
	var all []string
	for _, c := range v.latest {
		f := fieldOf(c.Expr)
		all = append(all, member(fieldName(f), goname.Column(c), c.Nullable, f.Origin))
	}
	return describeEvent(v.Event, all)
}

func describeEvent(e *ir.Event, timeThenFields []string) string {
	return fmt.Sprintf("{Name: %q, Time: ceqPageMember%s, Unit: %d, Fields: %s}", typeName(e), timeThenFields[0], e.Time.Type.Unit, members(timeThenFields[1:]))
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
	return "[]ceqPageMember{" + strings.Join(all, ", ") + "}"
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
