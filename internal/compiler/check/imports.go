package check

import (
	"go/build"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/gopkg"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// goSide is the user's Go code. Nothing of it is read until a query needs it.
type goSide struct {
	site     gopkg.Site
	scanned  *gopkg.Folder
	loaded   *gopkg.World
	failed   bool
	paths    []string
	packages map[string]*types.Package // by the name that queries use; nil after an error
	bindings map[*ir.Event]*gopkg.Binding

	selections map[*ir.Call]located
}

func (c *checker) folder() *gopkg.Folder {
	if c.scanned == nil {
		c.scanned = gopkg.Scan(c.site, c.program.Files)
	}
	return c.scanned
}

// world returns nil after an error, which is reported where it is first needed.
func (c *checker) world(pos ir.Pos) *gopkg.World {
	if c.loaded == nil && !c.failed {
		var err error
		if c.loaded, err = c.folder().Load(c.paths); err != nil {
			c.failed = true
			c.report.Errorf(pos, "cannot load Go packages: %v", err)
		}
	}
	return c.loaded
}

// declareImports loads all the packages at once. Like other names, theirs hold in every file.
func (c *checker) declareImports(files []*syntax.File) {
	var imports []*syntax.Import
	for _, file := range files {
		for _, s := range file.Statements {
			if s.Import == nil {
				continue
			}
			if c.site.NoImports != "" {
				c.report.Errorf(s.Import.Path.Pos, "%s", c.site.NoImports)
				c.packages[importName(s.Import, nil)] = nil
				continue
			}
			if written := s.Import.Path; !isImportPath(written.Value) {
				c.report.Errorf(written.Pos, "%q is not the import path of one package", written.Value).Hintf(`write it as in Go: "example.com/shop/geo"`)
				c.packages[importName(s.Import, nil)] = nil
				continue
			}
			imports, c.paths = append(imports, s.Import), append(c.paths, s.Import.Path.Value)
		}
	}
	for _, s := range imports {
		c.declareImport(s)
	}
}

// isImportPath turns away what the go command would take for a flag, a folder, a query or a pattern.
func isImportPath(p string) bool {
	return p != "" && !build.IsLocalImport(p) && !strings.ContainsAny(p[:1], "-/") && !strings.ContainsAny(p, "=@:\\ \t\r\n\x00") &&
		!strings.Contains(p, "...") && !strings.HasSuffix(p, ".go") && !slices.Contains([]string{"all", "std", "cmd", "tool", "work", "main", "C"}, p)
}

func importName(s *syntax.Import, p *types.Package) string {
	switch {
	case s.Name != nil:
		return s.Name.Text
	case p != nil:
		return p.Name()
	}
	return path.Base(s.Path.Value)
}

func (c *checker) declareImport(s *syntax.Import) {
	var p *types.Package
	if w := c.world(s.Path.Pos); w != nil {
		var err error
		if p, err = w.Package(s.Path.Value); err != nil {
			c.report.Errorf(s.Path.Pos, "%v", err)
		}
	}
	name := importName(s, p)
	if other := c.packages[name]; other != nil && p != nil && other != p {
		c.report.Errorf(s.Path.Pos, "%s already names the package %s", name, other.Path()).Hintf("give one another name: IMPORT other %q", s.Path.Value)
		return
	}
	c.packages[name] = p
}

// goObject finds Name in the generated file's package, or package.Name. It returns nil after an error.
func (c *checker) goObject(pos ir.Pos, parts []string, what string) types.Object {
	name := parts[len(parts)-1]
	var p *types.Package
	if len(parts) > 1 {
		var imported bool
		if p, imported = c.packages[parts[0]]; !imported && !c.broken[""] {
			c.report.Errorf(pos, "unknown package %s", parts[0]).Suggest(parts[0], slices.Sorted(maps.Keys(c.packages))).Hintf(`import it by its whole path, as in IMPORT "strings" or IMPORT "example.com/shop/geo"`)
		}
		if p == nil {
			return nil
		}
	}
	w := c.world(pos)
	if w == nil {
		return nil
	}
	where := "the Go package in " + c.site.Dir
	if len(parts) == 1 {
		p = w.Own()
	} else {
		where = "package " + p.Path()
	}
	object := w.Lookup(p, name)
	if object == nil {
		note := c.report.Errorf(pos, "%s has no %s %s", where, what, name).Suggest(name, w.Names(p))
		if len(parts) == 1 {
			note.Hintf("IMPORT the package that has it, or name the generated file's folder with --package-dir")
		}
	}
	return object
}

// goConstant resolves a name that may be a constant of the user's. The value is nil after an error.
func (c *checker) goConstant(r *syntax.Ref) (value ir.Expr, found bool) {
	first := r.Parts[0].Text
	_, imported := c.packages[first]
	if !(imported && len(r.Parts) == 2 || len(r.Parts) == 1 && c.folder().Has(token.CONST, first)) {
		return nil, false
	}
	object := c.goObject(r.At(), texts(r.Parts), "constant")
	if object == nil {
		return nil, true
	}
	constant, err := c.loaded.Constant(object, r.String())
	if err != nil {
		c.report.Errorf(r.At(), "%v", err).Hintf("a value that changes is a PARAM")
		return nil, true
	}
	return constant, true
}

func texts(names []syntax.Name) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = name.Text
	}
	return all
}

// finishGo records what the program takes from Go.
func (c *checker) finishGo() {
	if c.loaded == nil || c.report.ErrorCount() > 0 {
		return
	}
	used, held := map[*ir.Field]bool{}, map[*ir.GoType]bool{}
	for _, q := range c.program.Queries {
		checkUnsigned(q)
		for _, e := range q.Exprs() {
			ir.NoteFields(e, used)
			ir.InspectAll(e, func(e ir.Expr) { held[e.Type().Go] = true })
		}
	}
	c.loaded.Finish(used, held)
	c.warnOfFlaws()
	c.program.Go = c.loaded.Use
}
