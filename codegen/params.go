package codegen

import (
	"path/filepath"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

const paramPath = gosrc.Runtime + "/param"

var paramParsers = map[ir.Kind]string{
	ir.Int: "Int", ir.Float: "Float", ir.String: "String", ir.Bool: "Bool", ir.IP: "IP", ir.Time: "Time", ir.Duration: "Duration",
}

func paramValue(p *ir.Param) expr.Value {
	return expr.Value{Code: expr.Atom("m.params.$", goname.Exported(p.Name)), Kept: true}
}

// paramDecls declares the parameters, and the methods that set them.
func (g *generator) paramDecls() block {
	if len(g.Program.Params) == 0 {
		return nil
	}
	var decls, fields, defaults, setters block
	for _, p := range g.Program.Params {
		name, goType, set := goname.Exported(p.Name), g.names.Type(p.Type(), false), goname.Setter(p)
		fields.Add("$ $", name, goType)
		defaults.Add("$: $,", name, g.eventSpeller().Stored(p.Default).Code.Code())
		setters.Add("$: $($, m.$),", jen.Lit(p.Name), jen.Qual(paramPath, "From"), jen.Qual(paramPath, paramParsers[p.Type().Kind]), set)
		decls.Add("$\nfunc (m *$) $(value $) {\nm.params.$ = value\nm.core.SettingsChanged()\n}",
			gosrc.Comment("%s changes the parameter of %s:%d, which starts as %s. Open runs go on.", set, filepath.Base(p.Pos.File), p.Pos.Line, ir.FormatExpr(p.Default, nil)),
			g.matcher, set, goType, name)
	}
	params := g.global(nil, "Params")
	g.fields.Add("params $", params)
	decls = append(decls, g.methodDecl("SetParam", "changes the parameter of that name to the value that text spells.", `(name, text string) error {
		return ${
			$
		}.Set(name, text)
	}`, jen.Qual(paramPath, "Setters"), setters))
	decls.Add("type $ struct {\n$\n}", params, fields)
	decls.Add("func $() $ {\nreturn ${\n$\n}\n}", g.global(nil, "FirstParams"), params, params, defaults)
	return decls
}

// firstParams and keptParams are members of a Matcher literal: for a new matcher, and for one that
// replaces m.
func (g *generator) firstParams() string { return g.paramsMember(g.global(nil, "FirstParams") + "()") }
func (g *generator) keptParams() string  { return g.paramsMember("m.params") }

func (g *generator) paramsMember(value string) string {
	if len(g.Program.Params) == 0 {
		return ""
	}
	return ", params: " + value
}
