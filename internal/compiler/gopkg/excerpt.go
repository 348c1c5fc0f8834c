package gopkg

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/cepgen/cepgen/compiler/ir"
)

// excerpt is the declarations of a package that some of its names need. A generated program cannot
// import the package itself, which may be a program, or lack its generated file.
type excerpt struct {
	*packages.Package
	declares map[types.Object][]ast.Node // a type's methods too
	needed   map[types.Object]bool
	taken    map[ast.Node]bool
}

// Finish completes Use and the bound events, once the queries have been checked. Used has the fields
// that their expressions read, and held the types that they have.
func (w *World) Finish(used map[*ir.Field]bool, held map[*ir.GoType]bool) {
	for _, b := range w.bindings {
		b.finish(used)
		for _, f := range b.Event.Fields {
			held[f.Type.Go] = true
		}
	}
	// The types of the fields that were dropped need no code.
	w.Use.Types = slices.DeleteFunc(w.Use.Types, func(t *ir.GoType) bool { return !held[t] && t.Keep != nil && !t.Comparable })
	for _, t := range w.Use.Types {
		if held[t] {
			w.register(w.types[t])
		}
	}
	imports := maps.Clone(w.Use.Imports)
	if len(w.roots) > 0 {
		w.extract(imports)
	}
	for path := range imports {
		w.Use.NeedsModule = w.Use.NeedsModule || w.byPath[path] != nil && w.byPath[path].Module != nil
	}
}

// extract fills in the excerpt, and adds its imports to a set.
func (w *World) extract(imports map[string]string) {
	e := excerpt{w.own, map[types.Object][]ast.Node{}, map[types.Object]bool{}, map[ast.Node]bool{}}
	initializers := e.index()
	for _, root := range w.roots {
		e.need(root)
	}
	for size := 0; size != len(e.taken); {
		size = len(e.taken)
		for _, init := range initializers {
			if e.touchesNeededVariable(init) {
				e.take(init)
			}
		}
	}
	var err error
	if w.Use.Excerpt, err = e.files(imports); err != nil {
		w.Use.Obstacle = err.Error()
	}
}

// index notes what declares each object, and returns the code that runs only for its effects.
func (e excerpt) index() (initializers []ast.Node) {
	declare := func(object types.Object, node ast.Node) { e.declares[object] = append(e.declares[object], node) }
	for _, file := range e.Syntax {
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && function.Recv != nil {
				declare(e.TypesInfo.Uses[receiverName(function)], decl)
			} else if ok && function.Name.Name == "init" {
				initializers = append(initializers, decl)
				continue
			}
			for _, node := range pieces(decl) {
				for _, name := range nodeNames(node) {
					if declare(e.TypesInfo.Defs[name], node); name.Name == "_" {
						initializers = append(initializers, node)
					}
				}
			}
		}
	}
	return initializers
}

// pieces splits a declaration into what can be left out. Constants depend on their place in a group.
func pieces(decl ast.Decl) (nodes []ast.Node) {
	group, ok := decl.(*ast.GenDecl)
	if !ok || group.Tok == token.CONST {
		return []ast.Node{decl}
	}
	for _, spec := range group.Specs {
		nodes = append(nodes, spec)
	}
	return nodes
}

func nodeNames(node ast.Node) []*ast.Ident {
	if decl, ok := node.(ast.Decl); ok {
		return declaredNames(decl)
	}
	return specNames(node.(ast.Spec))
}

func (e excerpt) uses(node ast.Node, visit func(types.Object)) {
	for n := range ast.Preorder(node) {
		if name, ok := n.(*ast.Ident); ok && e.TypesInfo.Uses[name] != nil {
			visit(e.TypesInfo.Uses[name])
		}
	}
}

func (e excerpt) need(object types.Object) {
	if e.needed[object] {
		return
	}
	e.needed[object] = true
	for _, node := range e.declares[object] {
		e.take(node)
	}
}

func (e excerpt) take(node ast.Node) {
	if !e.taken[node] {
		e.taken[node] = true
		e.uses(node, e.need)
	}
}

// touchesNeededVariable reports whether code, or anything that it calls, might set one.
func (e excerpt) touchesNeededVariable(node ast.Node) bool {
	reached := excerpt{e.Package, e.declares, map[types.Object]bool{}, map[ast.Node]bool{}}
	reached.take(node)
	for object := range reached.needed {
		if _, variable := object.(*types.Var); variable && e.needed[object] && e.declares[object] != nil {
			return true
		}
	}
	return false
}

func (e excerpt) files(allImports map[string]string) (map[string][]byte, error) {
	files := map[string][]byte{}
	if err := e.checkSetters(); err != nil {
		return nil, err
	}
	for _, file := range e.Syntax {
		var body bytes.Buffer
		imports := map[string]string{}
		path := e.Fset.File(file.Pos()).Name()
		text, _ := os.ReadFile(path)
		for _, decl := range file.Decls {
			for _, node := range pieces(decl) {
				if !e.taken[node] {
					continue
				}
				if err := e.check(decl, node, len(text)); err != nil {
					return nil, err
				}
				e.write(&body, decl, node, text)
				e.noteImports(node, imports)
			}
		}
		if body.Len() > 0 {
			files[fmt.Sprintf("excerpt%03d.go", len(files)+1)] = append(header(file, e.TypesInfo.FileVersions[file], imports), body.Bytes()...)
			maps.Copy(allImports, imports)
		}
	}
	return files, nil
}

// checkSetters refuses a variable that only the user's own program fills, and so would be empty here.
func (e excerpt) checkSetters() (err error) {
	for _, file := range e.Syntax {
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); !ok || e.taken[function] {
				continue
			}
			for n := range ast.Preorder(decl) {
				if name := e.assigned(n); name != nil && err == nil {
					err = fmt.Errorf("%s sets %s, which the queries depend on, and that code would not run", e.place(name), name.Name)
				}
			}
		}
	}
	return err
}

// assigned returns the needed variable that a statement sets, or takes the address of.
func (e excerpt) assigned(n ast.Node) *ast.Ident {
	var targets []ast.Expr
	if assignment, ok := n.(*ast.AssignStmt); ok {
		targets = assignment.Lhs
	} else if address, ok := n.(*ast.UnaryExpr); ok && address.Op == token.AND {
		targets = []ast.Expr{address.X}
	}
	for _, target := range targets {
		for inner := range ast.Preorder(target) {
			if name, ok := inner.(*ast.Ident); ok {
				if object, ok := e.TypesInfo.Uses[name].(*types.Var); ok && e.needed[object] && e.declares[object] != nil {
					return name
				}
				break // the others are indexes
			}
		}
	}
	return nil
}

func (e excerpt) place(node ast.Node) string {
	at := e.Fset.Position(node.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

func (e excerpt) check(decl ast.Decl, node ast.Node, size int) error {
	if e.Fset.Position(node.End()).Offset > size || len(e.CompiledGoFiles) != len(e.GoFiles) {
		return fmt.Errorf("%s cannot be copied out of its package, which uses cgo or has just changed", e.place(node))
	}
	for _, fault := range e.TypeErrors {
		if node.Pos() <= fault.Pos && fault.Pos < node.End() {
			return fmt.Errorf("%s has an error, or needs the generated file: %s", e.place(node), fault.Msg)
		}
	}
	if spec, ok := node.(*ast.ValueSpec); ok && (embeds(spec.Doc) || embeds(decl.(*ast.GenDecl).Doc)) {
		return fmt.Errorf("%s embeds a file; move it to a package that the queries IMPORT", e.place(node))
	}
	return nil
}

func embeds(doc *ast.CommentGroup) bool {
	return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//go:embed") })
}

// write copies a declaration, with a directive that makes panics name its true place.
func (e excerpt) write(out *bytes.Buffer, decl ast.Decl, node ast.Node, text []byte) {
	from, to := e.Fset.Position(node.Pos()), e.Fset.Position(node.End())
	fmt.Fprintf(out, "\n//line %s:%d\n", from.Filename, from.Line)
	if group, ok := decl.(*ast.GenDecl); ok && node != ast.Node(decl) {
		out.WriteString(group.Tok.String() + " ")
	}
	out.Write(text[from.Offset:to.Offset])
	out.WriteByte('\n')
}

// noteImports maps the name of each package that a node uses to its path.
func (e excerpt) noteImports(node ast.Node, imports map[string]string) {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			name, _ := n.X.(*ast.Ident)
			if imported, ok := e.TypesInfo.Uses[name].(*types.PkgName); ok {
				imports[imported.Imported().Path()] = imported.Name()
				return false
			}
		case *ast.Ident:
			if o := e.TypesInfo.Uses[n]; o != nil && o.Pkg() != nil && o.Pkg() != e.Types && o.Parent() == o.Pkg().Scope() {
				imports[o.Pkg().Path()] = "."
			}
		}
		return true
	})
}

// header keeps a file's language version, on which the meaning of a loop's variable depends.
func header(file *ast.File, goVersion string, imports map[string]string) (text []byte) {
	if language := version.Lang(goVersion); language != "" {
		text = fmt.Appendf(text, "//go:build %s\n\n", language)
	}
	text = append(text, "package main\n\n"...)
	for _, spec := range file.Imports {
		if path, _ := strconv.Unquote(spec.Path.Value); spec.Name != nil && spec.Name.Name == "_" && imports[path] == "" {
			imports[path] = "_"
		}
	}
	for _, path := range slices.Sorted(maps.Keys(imports)) {
		text = fmt.Appendf(text, "import %s %q\n", imports[path], path)
	}
	return text
}
