package decode

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

// reading says how generated code gets at the values of one record or node.
type reading struct {
	builder string // the variable that embeds a decode.Builder
	parts   parts
	quote   string                   // the call of its method that gives the text of the record or node
	value   func(*ir.Field) jen.Code // a field's *decode.Value
	gather  func(*ir.Field) jen.Code // the statement that gathers the values of a list
}

// readList spells the statements that fill a list.
func (r reading) readList(f *ir.Field) jen.Code {
	convert := gosrc.Code("$s($)", converters[f.Type.Kind], jen.Lit(f.Name))
	if f.Type.Unit != 0 {
		convert = gosrc.Code("UnitTimes($, $)", jen.Lit(f.Name), unitName(f.Type.Unit))
	} else if f.Type.Kind == ir.Time {
		convert = gosrc.Code("Dates($, $)", jen.Lit(f.Name), jen.Lit(f.Layout))
	}
	return gosrc.Code("$\ne.$ = $.$", r.gather(f), goname.Field(f), r.builder, convert)
}

// gather spells the gathering of all the values on the first of a field's paths that has any.
func (e *treeEmitter) gather(f *ir.Field) jen.Code {
	var calls gosrc.Block
	for i, p := range tree.FieldPaths(f) {
		call := gosrc.Code("$(t, n)", e.once("all "+p.String(), "Gather"+words(p.Steps), func(name string) {
			e.declare("$\nfunc $(t *ceq.Tree, n ceq.Node) {\n$\nt.GatherReached()\n}", gosrc.Comment("%s", p), name, e.reachAll(p))
		}))
		if i > 0 {
			call = gosrc.Code("if !t.HasGathered($) {\n$\n}", isString(f), call)
		}
		calls = append(calls, call)
	}
	return gosrc.Code("$", calls)
}

func (e *treeEmitter) reachAll(p *ir.Path) (body gosrc.Block) {
	from, earlier := "n", expr.True
	if p.Up > 0 && len(p.Steps) == 0 {
		return nil // an ancestor has no value while its children are read
	} else if p.Up > 0 {
		body.Add("above := $", ancestor(p.Up))
		from, earlier = "above", expr.Atom("t.Before($, n)", nodeVariable(0))
	}
	body.Append(e.walk(from, p.Steps, 0, earlier, false, func(node string) gosrc.Block {
		return gosrc.Block{gosrc.Code("t.Reach($)", node)}
	}))
	if tree.MayBeDotted(p.Steps) {
		body.Add("t.ReachDotted(n, $, $)", p.Up, e.steps(p))
	}
	return body
}
