package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

func setsName(name string) *jen.Statement { return jen.Qual(gosrc.Runtime+"/sets", name) }

var (
	columnKinds     = map[ir.Kind]string{ir.String: "String", ir.Int: "Int", ir.Float: "Float", ir.Bool: "Bool", ir.IP: "IP", ir.Time: "Time"}
	patternSyntaxes = map[ir.Syntax]string{ir.LikeSyntax: "Like", ir.GlobSyntax: "Glob", ir.RegexpSyntax: "Regexp"}
)

func columnKind(s *ir.Set, f *ir.Field) string {
	if f.Type.Kind == ir.IP && !s.Table {
		return "Network"
	}
	return columnKinds[f.Type.Kind]
}

func (g *generator) setValue(s *ir.Set) expr.Value {
	return expr.Value{Code: expr.Atom("m.sets[$]", slices.Index(g.Program.Sets, s))}
}

// firstSets and keptSets are members of a Matcher literal, as firstParams and keptParams are.
func (g *generator) firstSets() jen.Code {
	declared := g.names.Sets()
	if g.auxiliary {
		declared = goname.Names{}.Sets()
	}
	return g.setsMember(code("$($)", setsName("Start"), declared))
}

func (g *generator) keptSets() jen.Code { return g.setsMember(code("m.sets")) }

func (g *generator) setsMember(value jen.Code) jen.Code {
	if len(g.Program.Sets) == 0 {
		return jen.Null()
	}
	return code(", sets: $", value)
}

// setDecls declares the methods that replace the sets and tables.
func (g *generator) setDecls() (decls block) {
	if len(g.Program.Sets) == 0 {
		return nil
	}
	if g.fields.Add("sets []$", setsName("Set")); g.auxiliary {
		return nil
	}
	g.setup.Add("$(m.sets, &m.core)", setsName("Join"))
	for _, s := range g.Program.Sets {
		entry, add := code("$", g.names.Type(s.Fields[0].Type, false)), code("(*$).$", setsName("Builder"), columnKind(s, s.Fields[0]))
		if s.Table {
			entry = code("$", g.names.Row(s))
			add = code("func(b *$, row $) {\n$\n}", setsName("Builder"), entry, rowStatements(s))
			decls.Add("$\ntype $ struct {\n$\n}", gosrc.Comment("%s is a row of the table %s.", g.names.Row(s), s.Name), entry, g.fieldDecls(s.Fields))
		} else if s.Fields[0].Type.Kind == ir.IP {
			entry = code("netip.Prefix")
		}
		decls.Add("$\nfunc (m *$) $(entries []$) error {\nreturn $(&$, entries, $)\n}",
			gosrc.Comment("%s replaces the %s of %s. Open runs go on. After an error it is as it was.", goname.Replacer(s), s.Word(), place(s.Pos)),
			g.matcher, goname.Replacer(s), entry, setsName("Fill"), g.setValue(s).Code.Code(), add)
	}
	return append(decls, g.methodDecl("NamedSet", "returns the set or table of that name, to be replaced from a file.", `(name string) (*$, error) {
		i, err := $($, name)
		if err != nil {
			return nil, err
		}
		return &m.sets[i], nil
	}`, setsName("Set"), setsName("Find"), g.names.Sets()))
}

func rowStatements(s *ir.Set) (statements block) {
	for _, f := range s.Fields {
		value, method := expr.Atom("row.$", goname.Field(f)), columnKinds[f.Type.Kind]
		stored := value
		if f.Optional {
			stored = expr.Atom("$.Value", value)
		}
		if f.Type.Kind == ir.Time {
			method = "Int"
		}
		add := code("b.$($)", method, expr.Computed(stored, f.Type).Code())
		if f.Optional {
			add = code("if $.Valid {\n$\n} else {\nb.Null()\n}", value.Code(), add)
		}
		statements = append(statements, add)
	}
	return statements
}

// setData declares the sets and tables, with any entries that are built in.
func (g *generator) setData() block {
	if len(g.Program.Sets) == 0 || g.auxiliary {
		return nil
	}
	var all block
	for _, s := range g.Program.Sets {
		var members, columns, patterns block
		for _, f := range s.Fields {
			columns.Add("{Name: $, Kind: $$},", jen.Lit(f.Name), setsName(columnKind(s, f)), columnDetails(s, f))
		}
		for _, op := range s.Matches() {
			patterns.Add("{Syntax: $, Folds: $},", setsName(patternSyntaxes[op.Info().Match.Syntax]), jen.Lit(op.Info().Match.Folds))
		}
		members.Add("Name: $,\nTable: $,\nColumns: []${\n$\n},", jen.Lit(s.Name), jen.Lit(s.Table), setsName("Column"), columns)
		if patterns != nil {
			members.Add("Patterns: []${\n$\n},", setsName("Pattern"), patterns)
		}
		if s.File != "" {
			members.Add("File: $,", jen.Lit(s.File))
		} else {
			members.Add("Entries: $,", jen.Lit(s.Entries))
		}
		all.Add("{\n$\n},", members)
	}
	return lines("var $ = []*${\n$\n}", g.names.Sets(), setsName("Declared"), all)
}

func columnDetails(s *ir.Set, f *ir.Field) (text string) {
	if s.Table {
		text = fmt.Sprintf(", Optional: %t, Path: %#v", f.Optional, f.Steps())
	}
	if f.Layout != "" || f.Type.Unit != 0 {
		text += fmt.Sprintf(", Layout: %q, Unit: %d", f.Layout, f.Type.Unit)
	}
	return text
}
