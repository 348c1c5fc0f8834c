package expr

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/index"
)

// IndexRuntime is the import path of the package that holds large sets.
const IndexRuntime = gosrc.Runtime + "/index"

// listForm is how a large list of one kind is written, read back and asked.
type listForm struct {
	item       func(*ir.Const) string
	parse, has string
}

var (
	intList     = listForm{func(c *ir.Const) string { return strconv.FormatInt(c.Int, 10) }, "MustParseInts", "HasInt"}
	networkList = listForm{func(c *ir.Const) string { return c.String }, "MustParseNetworks", "Has"}

	listForms = map[ir.Kind]listForm{
		ir.Int: intList, ir.Time: intList, ir.Duration: intList,
		ir.Float:  {func(c *ir.Const) string { return strconv.FormatFloat(c.Float, 'g', -1, 64) }, "MustParseFloats", "HasFloat"},
		ir.String: {func(c *ir.Const) string { return index.Quote(c.String) }, "MustParseTexts", "Has"},
		ir.IP:     {func(c *ir.Const) string { return index.Quote(string(c.IP.AppendTo(nil))) }, "MustParseAddresses", "Has"},
	}
)

// inLargeList spells IN or IN CIDR as a lookup in a set, which is made from one string at start-up.
func (s Speller) inLargeList(e *ir.Call) Value {
	form := listForms[e.Args[0].Type().Kind]
	if e.Op == ir.OpInCIDR {
		form = networkList
	}
	var items strings.Builder
	for _, arg := range e.Args[1:] {
		items.WriteString(form.item(arg.(*ir.Const)))
		items.WriteByte('\n')
	}
	set := s.Constants.declare("Set", form.parse+items.String(), func(name string) jen.Code {
		return gosrc.Code("var $ = $($)", name, jen.Qual(IndexRuntime, form.parse), "`\n"+items.String()+"`")
	})
	v := s.Value(e.Args[0])
	return Value{Code: Atom("$.$($)", set, form.has, v.Code), Valid: v.Valid}
}
