package nfa

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/words"
)

// Fingerprint identifies a query by its words, and of the types of the fields that it reads.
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
	unread.Exports = nil // whether others read the query is no part of it
	for field := range usedExports(&ir.Program{Queries: []*ir.Query{&unread}}) {
		for _, e := range m.Query.Inputs() {
			if slices.Contains(e.Fields, field) {
				fields[e.Name+" "+FieldMeaning(field)] = true
			}
		}
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		fmt.Fprintln(sum, field)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}
