// Package decode spells a program's decoders as Go.
package decode

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/spell"
	"github.com/cepgen/cepgen/compiler/ir"
)

// Emit adds the decoders of p to the matcher's file.
func Emit(f *jen.File, p *ir.Program, n spell.Names) {
	f.Type().Id(n.Private("Decoding")).Struct()
}
