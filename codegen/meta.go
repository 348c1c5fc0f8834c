package codegen

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
)

const metaPath = gosrc.Runtime + "/meta"

// metaDecls declares the queries' META clauses, as data.
func (g *generator) metaDecls() block {
	if g.auxiliary || !g.Program.HasMeta() {
		return nil
	}
	var rows []string
	for _, q := range g.Program.Queries {
		if q.Meta != nil {
			rows = append(rows, q.Name+"\x00"+q.MetaJSON())
		}
	}
	lookup, table := g.names.MetaLookup(), g.names.MetaTable()
	return block{
		code("// $ returns the META of the query of that name, or nil if it has none.\nfunc $(query string) $ { return $.Values(query) }",
			lookup, lookup, jen.Qual(metaPath, "Values"), table),
		code("var $ = ${Lines: $}", table, jen.Qual(metaPath, "Table"), jen.Lit(strings.Join(rows, "\n"))),
	}
}
