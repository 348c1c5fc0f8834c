package check

import (
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/gopkg"
)

// warnOfFlaws names each part of a Go value that the matcher may keep, and cannot copy or store. Any field
// that a query uses is kept while its event is held for lateness.
func (c *checker) warnOfFlaws() {
	told := map[string]bool{}
	warn := func(pos ir.Pos, name string, t ir.Type) {
		for _, flaw := range c.loaded.Flaws(t.Go) {
			if !told[name+flaw.Path] {
				told[name+flaw.Path] = true
				c.warnOfFlaw(pos, name+flaw.Path, flaw)
			}
		}
	}
	for _, e := range c.program.Events {
		for _, f := range e.Fields {
			if f.Origin != nil {
				warn(f.Pos, strings.TrimSuffix(e.Name+"."+f.Name, "._"), f.Type)
			}
		}
	}
	// The results of the user's functions are kept too, by aggregates, histories and the queries that read a column.
	results := func(pos ir.Pos, e ir.Expr) {
		if call, ok := e.(*ir.Call); ok && call.Op == ir.OpGo && call.Func.Sort == ir.UserFunc && call.Func.Steps == nil {
			warn(pos, call.Func.Name+"(...)", call.T)
		}
	}
	for _, q := range c.program.Queries {
		for _, e := range q.Exprs() {
			ir.Inspect(e, func(e ir.Expr) {
				if a, ok := e.(*ir.Aggregate); ok && a.Field != nil {
					results(a.Field.Pos, a.Field.Formula)
				}
			})
		}
		for _, h := range q.Histories {
			for _, e := range h.Exprs {
				results(h.Pos, e)
			}
		}
		for i, e := range q.Exports {
			results(q.Output.Fields[i].Pos, e)
		}
	}
}

func (c *checker) warnOfFlaw(pos ir.Pos, name string, flaw gopkg.Flaw) {
	const shared, fails = "it shares what that refers to, so never change that after Push", "Snapshot fails while a run or a held event has one"
	verb, effect := "copy or store", shared+"; and "+fails
	if !flaw.Unstorable {
		verb, effect = "copy", shared
	} else if !flaw.Shared {
		verb, effect = "store", fails
	}
	c.report.Warnf(pos, "a run cannot %s %s, of the type %s: %s", verb, name, flaw.Type, effect).
		Hintf("return and pass only the fields that you need")
}
