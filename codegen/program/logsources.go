package program

import (
	"bytes"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/compiler/ir"
)

// logSources lists the event types of the queries whose META has a logsource, as a Sigma rule's does.
func logSources(p *ir.Program) (sources []jen.Code) {
	names, rules := map[*ir.Event]string{}, map[*ir.Event]int{}
	for _, q := range p.Queries {
		at := slices.IndexFunc(q.Meta, func(entry *ir.MetaEntry) bool { return entry.Name == "logsource" && !entry.List })
		if at >= 0 && len(q.Vars) == 1 && q.Vars[0].Event.Query == nil {
			names[q.Vars[0].Event] = q.Meta[at].Values[0].String
			rules[q.Vars[0].Event]++
		}
	}
	for i, e := range p.Events {
		if rules[e] > 0 {
			sources = append(sources, jen.Values(
				jen.Id("Name").Op(":").Lit(names[e]), jen.Id("Type").Op(":").Lit(i), jen.Id("Rules").Op(":").Lit(rules[e]),
			))
		}
	}
	return sources
}

// Refusals returns a file that tells a program how many Sigma rules were not translated.
func Refusals(p *ir.Program, count int) ([]byte, error) {
	f := jen.NewFile("main")
	f.HeaderComment(header(p))
	f.Func().Id("init").Params().Block(jen.Id("program").Dot("Refused").Op("=").Lit(count))
	var source bytes.Buffer
	err := f.Render(&source)
	return source.Bytes(), err
}
