package gosrc

import (
	"maps"
	"regexp"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/compiler/ir"
)

var qualified = regexp.MustCompile(ir.QualifierMark + `([^` + ir.QualifierMark + `]*)` + ir.QualifierMark + `\.([\pL\pN_]+)`)

// Go spells the user's names, and imports their packages. A local variable could hide any of them.
func Go(code ir.GoCode) *jen.Statement {
	text, statement, from := string(code), jen.Null(), 0
	for _, at := range qualified.FindAllStringSubmatchIndex(text, -1) {
		statement.Id(text[from:at[0]]).Qual(text[at[2]:at[3]], text[at[4]:at[5]])
		from = at[1]
	}
	return statement.Id(text[from:])
}

// GoType is a name for a type of the user's that no local variable hides.
func (n Names) GoType(t *ir.GoType) string {
	if t.Direct {
		return string(t.Code)
	}
	return n.Private("Type" + t.Stem)
}

// Declared is Type for a package-level declaration, where the user's types can have their own names.
func (n Names) Declared(t ir.Type, nullable bool) *jen.Statement {
	switch {
	case t.Kind != ir.Go:
		return n.Type(t, nullable)
	case t.List:
		return jen.Index().Add(Go(t.Go.Code))
	case nullable:
		return jen.Id(n.Public("Optional")).Types(Go(t.Go.Code))
	}
	return Go(t.Go.Code)
}

// ShownType names the Go type in which to show a bound field's value, if it would read otherwise in
// the type that the engine holds it in. For all others, and for nil, it is empty.
func ShownType(origin *ir.Origin) string {
	if origin == nil || origin.Type.List {
		return ""
	} else if t := origin.Declared; t != nil && origin.Type.Kind == ir.Int && (origin.Enum != nil || t.HasOwnForm) {
		return Names{}.GoType(t) // only programs show values, and they have no prefix
	}
	return map[ir.GoForm]string{ir.Unsigned: "uint64", ir.Single: "float32"}[origin.Form]
}

// NameImports gives each package that a file may import its own name, unless the file's package
// declares that name.
func NameImports(file *jen.File, p *ir.Program) {
	names := map[string]string{Runtime + "/param": "param", Runtime + "/index": "index", Runtime + "/gojson": "gojson", "fmt": "fmt", "maps": "maps"}
	for name, path := range importPaths {
		names[path] = name
	}
	if p.Go != nil {
		maps.Copy(names, p.Go.Imports)
	}
	for path, name := range names {
		if file.ImportName(path, name); slices.Contains(p.Neighbours, name) {
			file.ImportAlias(path, name+"pkg")
		}
	}
}
