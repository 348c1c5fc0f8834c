package codegen

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// api declares the types that users see.
func (g *generator) api() block {
	n := g.names
	var decls, handlers block
	decls.Add(`// If either line fails to compile, this file and the runtime do not fit: run cepgen build again.
		const (
			_ = uint($ - runtime.MinVersion)
			_ = uint(runtime.MaxVersion - $)
		)`, runtimeVersion, runtimeVersion)
	decls.Add("// $ configures a matcher. Its zero value works.\ntype $ = runtime.Options", n.Public("Options"), n.Public("Options"))
	decls.Add("// $ counts what a matcher has done, and what it holds.\ntype $ = runtime.Stats", n.Public("Stats"), n.Public("Stats"))
	decls.Add("// $ is a value that may be null.\ntype $[T any] = runtime.Optional[T]", n.Public("Optional"), n.Public("Optional"))
	for _, in := range g.Events {
		e := in.Event
		doc := gosrc.Comment("%s is the event %s.", n.Event(e), e.Name)
		if e.Struct != nil {
			doc = gosrc.Comment("%s is what the queries use of the event %s.", n.Event(e), e.Name)
		}
		if e.Query != nil {
			doc = gosrc.Comment("%s is a match of %s, as other queries see it.", n.Event(e), e.Query.Name)
		}
		decls.Add("$\ntype $ struct {\n$\n}", doc, n.Event(e), g.fieldDecls(e.Fields))
	}
	for _, q := range g.Program.Queries {
		decls.Append(g.matchDecls(q))
		handlers.Add("$ func(*$)", goname.Handler(q), n.Match(q))
	}
	decls.Add(`// $ receive the matches of each query. A match is valid until its handler returns. Any may be nil.
		type $ struct {
			$
		}`, n.Public("Handlers"), n.Public("Handlers"), handlers)
	return decls
}

func (g *generator) fieldDecls(fields []*ir.Field) block {
	var decls block
	for _, f := range fields {
		if f.Type.Unit != 0 {
			decls.Add("$ $ // $", goname.Field(f), g.fieldType(f), f.Type.String())
		} else {
			decls.Add("$ $", goname.Field(f), g.fieldType(f))
		}
	}
	return decls
}

func (g *generator) fieldType(f *ir.Field) jen.Code { return g.names.Type(f.Type, f.Optional) }

func (g *generator) matchDecls(q *ir.Query) block {
	name := g.names.Match(q)
	if first := g.matchLike(q); first != name {
		return lines("type $ = $", name, first)
	}
	doc := block{gosrc.Comment("%s is a match of this query, from %s:%d:", name, filepath.Base(q.Pos.File), q.Pos.Line), gosrc.Comment("")}
	for line := range strings.Lines(strings.TrimSpace(q.Text)) {
		doc = append(doc, gosrc.Comment("\t%s", line))
	}
	var columns, copies block
	for _, c := range q.Columns {
		columns.Add("$ $", goname.Column(c), g.names.Declared(c.Expr.Type(), c.Nullable))
		if c.Expr.Type().List {
			copies.Add("clone.$ = slices.Clone(match.$)", goname.Column(c), goname.Column(c))
		}
		copies.Append(cloneMessages(c))
	}
	return block{
		code("$\ntype $ struct {\nStart, End time.Time\n$\n}", doc, name, columns),
		code(`// Clone returns a copy that stays valid after the handler returns.
			func (match *$) Clone() *$ {
				clone := *match
				$
				return &clone
			}`, name, name, copies),
	}
}

// matchLike returns the type that q's match can be. For each struct and its Clone, the Go compiler makes two functions,
// and with thousands of queries those are most of its work. So in a sealed file, equal matches are one type.
func (g *generator) matchLike(q *ir.Query) string {
	if !g.sealed {
		return g.names.Match(q)
	}
	columns := "match"
	for _, c := range q.Columns {
		t := c.Expr.Type()
		columns += fmt.Sprintln(goname.Column(c), t, t.Kind, c.Nullable)
	}
	g.structs[columns] = cmp.Or(g.structs[columns], g.names.Match(q))
	return g.structs[columns]
}

// matcherDecls declares the Matcher and its exported methods.
func (g *generator) matcherDecls() block {
	n := g.names
	var pushes block
	for _, e := range g.Program.Events {
		if e.Query == nil {
			pushes.Append(g.pushDecls(g.Event(e)))
		}
	}
	pushes.Append(g.clockDecls(), g.paramDecls(), g.setDecls(), g.goDecls(), g.batchDecls())
	return append(block{
		code(`// $ runs the queries over the events that are pushed to it. Use it from one goroutine at a time.
			type $ struct {
				core runtime.Core
				$
				handlers $
				decoding *$
				$
			}`, g.matcher, g.matcher, g.fields, n.Public("Handlers"), n.Private("Decoding"), g.methods()),
		code(`// $ returns a matcher that has seen no events.
			func $(handlers $, options $) *$ {
				m := &${handlers: handlers$$}
				m.init(options)
				return m
			}`, n.Constructor(), n.Constructor(), n.Public("Handlers"), n.Public("Options"), g.matcher, g.matcher, g.firstParams(), g.firstSets()),
		g.methodDecl("init", "sets up the pools and tables.", "(options $) {\nm.core.Start(options)\n$\n}", n.Public("Options"), g.inParts("init", signature{code(""), ""}, g.setup)),
	}, pushes...)
}

func hasStrings(fields []*ir.Field) bool {
	return slices.ContainsFunc(fields, func(f *ir.Field) bool { return f.Type.Kind == ir.String || borrows(f.Type) || isLent(f.Type) })
}
