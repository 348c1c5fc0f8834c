package decode

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa/tree"
)

func isString(f *ir.Field) string { return strconv.FormatBool(f.Type.Kind == ir.String) }

// fieldValue spells the *decode.Value that a field reads.
func (e *treeEmitter) fieldValue(f *ir.Field) jen.Code {
	switch path := tree.FieldPath(f); {
	case path.Else != nil:
		return gosrc.Code("t.Either(n, $, $)", e.alternatives(f), isString(f))
	case e.isMember(path):
		return gosrc.Code("t.MemberValue(n, $)", e.tags[path.Steps[0].Name])
	case tree.MayFindSeveral(path):
		return gosrc.Code("t.Sole(n, $, $)", e.first(path), e.steps(path))
	default:
		return gosrc.Code("t.Value($)", e.first(path))
	}
}

func (e *treeEmitter) isMember(p *ir.Path) bool {
	return len(p.Steps) == 1 && p.Steps[0].Axis == ir.ChildOrAttribute && e.direct(p) != nil
}

// alternatives declares the paths of a field that has several.
func (e *treeEmitter) alternatives(f *ir.Field) string {
	return e.once("either "+f.Path.String(), "PathsOf"+goname.Exported(f.Name), func(name string) {
		var rows gosrc.Block
		for _, p := range f.Path.Alternatives() {
			if tree.CanBeData(p) {
				rows.Add("{Path: []ceq.Step{$}},", e.stepRows(p))
			} else {
				rows.Add("{Find: $},", e.finder(p))
			}
		}
		e.declare("$\nvar $ = []ceq.Alternative{\n$\n}", gosrc.Comment("%s", f.Path), name, rows)
	})
}

// eitherCell spells the cells of a flat field that has several paths.
func (e *recordEmitter) eitherCell(f *ir.Field) string {
	var names []string
	for _, cell := range e.source.CellsOf(f) {
		names = append(names, e.cells[cell])
	}
	return strings.Join(names, ", ")
}

// anySelects spells whether one of a declaration's selectors takes n.
func (e *treeEmitter) anySelects(matchers []*tree.Matcher) expr.Term {
	var terms []expr.Term
	for _, m := range matchers {
		if p := e.pattern(m); len(m.Slots) == 0 {
			terms = append(terms, expr.Atom("$(t, n)", p.function))
		} else {
			terms = append(terms, expr.Atom("t.Matches(n, $, $)", p.slotRange(), p.function))
		}
	}
	return e.joined(expr.Or, terms)
}

// selectorRow spells the members of the decode.Pattern of a declaration's selectors.
func (e *treeEmitter) selectorRow(matchers []*tree.Matcher) string {
	if len(matchers) == 1 {
		return e.pattern(matchers[0]).row()
	}
	name := e.name("AnySelects" + goname.Exported(matchers[0].Name))
	e.declare("func $(t *ceq.Tree, n ceq.Node) bool {\nreturn $\n}", name, e.anySelects(matchers).Code())
	return "{Matches: " + name + "}"
}
