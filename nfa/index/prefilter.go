package index

import "github.com/cepgen/cepgen/compiler/ir"

// BuildPrefilter plans an index that only says which regular expressions may match a text: those
// whose literals it shows. It runs none, so it suits a caller that wants their groups. Its only subject
// is that text, unless no expression needs a literal.
func BuildPrefilter(subject string, sources []string) *Index {
	text := &ir.FieldRef{Field: &ir.Field{Name: subject, Type: ir.Type{Kind: ir.String}}}
	t := newTranslator([]ir.Expr{&ir.Call{Op: ir.OpIsNull, T: ir.Type{Kind: ir.Bool}, Args: []ir.Expr{text}}})
	s := t.subjects[t.exprs.id(text)]
	roots := make([]formula, len(sources))
	for i, source := range sources {
		needs, _ := analyseRegexp(source, Exact)
		var operands []formula
		for _, n := range needs {
			operands = append(operands, t.shows(s, n...))
		}
		roots[i] = t.and(operands...)
	}
	return newPlanner(t.formulas, roots).plan(roots)
}
