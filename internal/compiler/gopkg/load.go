package gopkg

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/cepgen/cepgen/compiler/ir"
)

// World is the generated file's package and those that the queries import, type-checked.
type World struct {
	Use *ir.GoUse

	folder   *Folder
	own      *packages.Package // nil if the folder holds no code
	imported []string
	byPath   map[string]*packages.Package
	roots    []types.Object // what queries name in the own package

	described typeutil.Map // from a type to its *ir.GoType
	types     map[*ir.GoType]types.Type
	pinned    map[ir.Pin]bool
	funcs     map[string]*ir.Func

	bindings []*Binding
	messages typeutil.Map // from a message to its []member
	enums    map[*ir.GoType]*ir.Enum
	flaws    map[*ir.GoType][]Flaw
}

// Load checks the packages from source, so they need not compile: the user's code usually calls the
// generated file, which is left out.
func (f *Folder) Load(imports []string) (*World, error) {
	if f.Dir == "" {
		return nil, errors.New("there is no folder to find Go packages from")
	}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("the go command is not on the PATH")
	}
	config := &packages.Config{
		Mode: packages.LoadAllSyntax | packages.NeedModule | packages.NeedEmbedFiles, Dir: existingAncestor(f.Dir),
		Overlay: map[string][]byte{}, ParseFile: f.parse,
	}
	patterns := slices.Clone(imports)
	if f.hasCode {
		patterns = append(patterns, ".")
		for _, path := range f.stale {
			config.Overlay[path] = []byte("package " + f.Package + "\n")
		}
	}
	w := &World{
		Use:    &ir.GoUse{Dir: f.Dir, Module: findModule(f.Dir), Imports: map[string]string{}},
		folder: f, imported: imports, byPath: map[string]*packages.Package{},
		types: map[*ir.GoType]types.Type{}, pinned: map[ir.Pin]bool{}, funcs: map[string]*ir.Func{},
		enums: map[*ir.GoType]*ir.Enum{}, flaws: map[*ir.GoType][]Flaw{},
	}
	if len(patterns) == 0 {
		return w, nil
	}
	if f.hasCode && w.Use.Module == "" {
		config.Overlay[filepath.Join(f.Dir, "go.mod")] = []byte("module queries\n\ngo 1.26\n") // so loose files can be checked too
	}
	roots, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, errors.New(oneLine(err.Error()))
	}
	w.Use.Print = fingerprint(roots)
	for p := range packages.Postorder(roots) {
		if w.byPath[p.PkgPath] = p; f.hasCode && sameFolder(p.Dir, f.Dir) {
			w.own = p
		}
	}
	if f.hasCode && w.own == nil {
		return nil, fmt.Errorf("go list finds no package in %s%s", f.Dir, firstError(roots...))
	}
	return w, nil
}

func fingerprint(roots []*packages.Package) string {
	sum := sha256.New()
	for p := range packages.Postorder(roots) {
		if p.Module == nil {
			continue
		}
		if fmt.Fprintln(sum, p.PkgPath, p.Module.Version, p.Module.GoVersion); p.Module.Version != "" && p.Module.Replace == nil {
			continue
		}
		for _, path := range slices.Concat(p.GoFiles, p.OtherFiles, p.EmbedFiles) {
			text, _ := os.ReadFile(path) // the build will report it
			fmt.Fprintf(sum, "%s %d %s", filepath.Base(path), len(text), text)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// parse drops the bodies of other packages' functions, which are most of the work and tell nothing.
func (f *Folder) parse(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
	if sameFolder(filepath.Dir(path), f.Dir) {
		return parser.ParseFile(fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
	}
	file, err := parser.ParseFile(fset, path, text, parser.SkipObjectResolution)
	if file != nil {
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				function.Body = nil
			}
		}
	}
	return file, err
}

func sameFolder(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

func existingAncestor(dir string) string {
	if _, err := os.Stat(dir); err != nil && filepath.Dir(dir) != dir {
		return existingAncestor(filepath.Dir(dir))
	}
	return dir
}

func findModule(dir string) string {
	path := filepath.Join(dir, "go.mod")
	if _, err := os.Stat(path); err == nil {
		return path
	}
	if filepath.Dir(dir) == dir {
		return ""
	}
	return findModule(filepath.Dir(dir))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func firstError(loaded ...*packages.Package) string {
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return ": " + oneLine(p.Errors[0].Msg)
		}
	}
	return ""
}

// Package returns an imported package.
func (w *World) Package(path string) (*types.Package, error) {
	switch p := w.byPath[path]; {
	case p == nil:
		return nil, fmt.Errorf("go list finds no package %s", path)
	case p.Name == "" || len(p.GoFiles) == 0:
		return nil, fmt.Errorf("cannot import %s%s", path, firstError(p))
	case p != w.own && p.Name == "main":
		return nil, fmt.Errorf("%s is a program, which Go cannot import", path)
	case w.own != nil && p != w.own && importsPackage(p, w.own):
		return nil, fmt.Errorf("%s imports %s, so the generated file cannot import it in turn", path, w.own.PkgPath)
	case w.own != nil && !w.mayImport(path):
		return nil, fmt.Errorf("%s is internal, and %s cannot import it", path, w.own.PkgPath)
	default:
		return p.Types, nil
	}
}

func importsPackage(p, other *packages.Package) bool {
	return slices.Contains(slices.Collect(packages.Postorder([]*packages.Package{p})), other)
}

// mayImport applies Go's rule for internal packages.
func (w *World) mayImport(path string) bool {
	i := strings.LastIndex("/"+path+"/", "/internal/")
	if i < 0 || w.own == nil {
		return i < 0 || slices.Contains(w.imported, path)
	}
	return i > 0 && strings.HasPrefix(w.own.PkgPath+"/", path[:i])
}

// Own returns the generated file's package, or nil if it has no code yet.
func (w *World) Own() *types.Package {
	if w.own == nil {
		return nil
	}
	return w.own.Types
}

// Lookup finds a name that the generated file can use, or returns nil.
func (w *World) Lookup(p *types.Package, name string) types.Object {
	if p == nil {
		return nil
	}
	object := p.Scope().Lookup(name)
	if object == nil || !w.accessible(object) {
		return nil
	}
	if p == w.Own() {
		w.roots = append(w.roots, object)
	}
	return object
}

// Names lists what Lookup finds.
func (w *World) Names(p *types.Package) []string {
	if p == nil {
		return nil
	}
	return slices.DeleteFunc(p.Scope().Names(), func(name string) bool { return !w.accessible(p.Scope().Lookup(name)) })
}

func (w *World) accessible(o types.Object) bool {
	return o.Name() != "_" && (o.Exported() || o.Pkg() == nil || o.Pkg() == w.Own())
}

func (w *World) isStandard(p *types.Package) bool {
	return p == nil || w.byPath[p.Path()] == nil || w.byPath[p.Path()].Module == nil
}

// invalid is the error for an object whose declaration does not check.
func (w *World) invalid(o types.Object) error {
	cause := ""
	if p := w.byPath[o.Pkg().Path()]; p != nil {
		at := p.Fset.Position(o.Pos())
		cause = fmt.Sprintf(", at %s:%d", filepath.Base(at.Filename), at.Line)
		for _, e := range p.Errors {
			if strings.HasPrefix(e.Pos, fmt.Sprintf("%s:%d:", at.Filename, at.Line)) {
				cause += ": " + oneLine(e.Msg)
				break
			}
		}
	}
	return fmt.Errorf("the Go declaration of %s has an error, or needs the generated file%s", o.Name(), cause)
}
