package nfa

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/words"
)

// Fingerprint identifies a query by its words, and by the types and definitions of the fields that it reads.
// A snapshot's runs are good for a query with the same fingerprint, so it can never change.
func (m *Member) Fingerprint() string {
	sum := sha256.New()
	all := m.Query.Words
	if all == nil { // it has never been through the lexer
		all = words.OfText(m.Query.Text, m.Query.Vars)
	}
	for _, word := range all {
		fmt.Fprintln(sum, word)
	}
	fields := map[string]bool{}
	unread := *m.Query
	unread.Exports, unread.Columns = nil, unread.Columns[:m.writtenColumns()] // who reads the query, or its key, is no part of it
	for field := range usedExports(&ir.Program{Queries: []*ir.Query{&unread}}) {
		for _, e := range m.Query.Inputs() {
			if slices.Contains(e.Fields, field) {
				fields[e.Name+" "+FieldMeaning(field)+definition(&ir.FieldRef{Field: field})] = true
			}
		}
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		fmt.Fprintln(sum, field)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// definition is a digest of how the computed fields that some expressions read are computed. With none, it is empty.
func definition(exprs ...ir.Expr) string {
	var texts []string
	seen := map[*ir.Field]bool{}
	var visit func(ir.Expr)
	visit = func(e ir.Expr) {
		ref, ok := e.(*ir.FieldRef)
		if !ok || seen[ref.Field] {
			return
		}
		if seen[ref.Field] = true; ref.Field.Computed != nil {
			texts = append(texts, ref.Field.Name+" "+ir.FormatExpr(ref.Field.Computed, nil))
		}
		ir.Inspect(ref.Field.Computed, visit)
		ir.Inspect(ref.Field.Formula, visit)
	}
	for _, e := range exprs {
		ir.Inspect(e, visit)
	}
	if texts == nil {
		return ""
	}
	slices.Sort(texts)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", slices.Compact(texts)))
	return fmt.Sprintf("%x", sum[:8])
}
