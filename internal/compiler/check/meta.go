package check

import (
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

func (q *query) setMeta(entries []*syntax.MetaEntry) {
	seen := map[string]bool{}
	for _, written := range entries {
		name, items := written.Name, written.Items
		if seen[name.Text] {
			q.report.Errorf(name.Pos, "META gives %s twice", name.Text).Hintf("several values go in parentheses: %s = (a, b)", ir.FormatName(name.Text))
		}
		if seen[name.Text] = true; !written.List {
			items = []syntax.Expr{written.Value}
		}
		entry := &ir.MetaEntry{Name: name.Text, List: written.List}
		for _, item := range items {
			entry.Values = append(entry.Values, q.constant(item, "a value of META"))
		}
		q.Meta = append(q.Meta, entry)
	}
}

// constant returns nil after an error.
func (c *checker) constant(e syntax.Expr, what string) *ir.Const {
	value := c.in(constantScope{c, what}).Value(e)
	constant, ok := value.(*ir.Const)
	if value != nil && !ok {
		c.report.Errorf(e.At(), "%s must be a constant", what)
	}
	return constant
}

// remarks returns the parts of a query that change no match, and so no fingerprint.
func remarks(q *syntax.Query) (spans []syntax.Span) {
	if q.Private {
		spans = append(spans, syntax.Span{Tokens: q.Tokens[2:3]})
	}
	for _, clause := range q.Clauses {
		if clause.Meta != nil {
			spans = append(spans, clause.Span)
		}
	}
	return spans
}

func (c *checker) warnOfUnreadPrivates(queries []*declaration) {
	for _, d := range queries {
		if d.source.Private && d.query.Output == nil && c.report.ErrorCount() == 0 {
			c.report.Warnf(d.name.Pos, "%s is PRIVATE and no query reads it, so its matches go nowhere", d.name.Text)
		}
	}
}
