package gosrc

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// Runtime is the import path of the package that matchers link against.
const Runtime = "github.com/cepgen/cepgen/runtime"

// Names spells the package-level names of one generated file, and the types that they make up.
type Names struct{ goname.Names }

// NewNames returns the names of a file with this --prefix.
func NewNames(prefix string) Names { return Names{goname.Names{Prefix: prefix}} }

// Type spells the Go type that holds a field or a column. A list is never null.
func (n Names) Type(t ir.Type, nullable bool) *jen.Statement {
	switch {
	case t.List:
		return jen.Index().Add(n.Type(t.Element(), false))
	case nullable:
		return jen.Id(n.Public("Optional")).Types(n.Type(t, false))
	}
	switch t.Kind {
	case ir.Float:
		return jen.Float64()
	case ir.String:
		return jen.String()
	case ir.Bool:
		return jen.Bool()
	case ir.IP:
		return jen.Qual("net/netip", "Addr")
	case ir.Duration:
		return jen.Qual("time", "Duration")
	case ir.Go:
		return jen.Id(n.GoType(t.Go))
	case ir.Record:
		return jen.Id(n.Event(t.Event))
	case ir.Time:
		if t.Unit == 0 {
			return jen.Qual("time", "Time")
		}
	}
	return jen.Int64()
}
