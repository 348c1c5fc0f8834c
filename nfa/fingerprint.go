package nfa

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cepgen/cepgen/compiler/ir"
)

// textPieces are the strings, comments, spaces and words of a query, and any other character.
var textPieces = regexp.MustCompile(`'[^']*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\s+(?:--|#).*|\s+|[\pL\pN_.]+|.`)

// words returns what is left of a query's text without spaces, comments and the case of keywords.
func words(q *ir.Query) (all []string) {
	touching, last, written := "", "", "" // written is last in its own case
	for _, piece := range textPieces.FindAllString(q.Text, -1) {
		// Of bare words, only variables can differ by case alone: other names would collide in Go.
		variable := last != "MATCH" && last != "CONTEXT" && slices.ContainsFunc(q.Vars, func(v *ir.Var) bool { return v.Name == piece })
		switch {
		case strings.TrimSpace(piece) != piece:
		case piece == "%" && strings.IndexFunc(touching, unicode.IsDigit) != 0:
			all, written = append(all, "modulo"), "modulo" // and not the per cent that touches a number
		case last != "" && (piece[0] == '.' && strings.IndexFunc(piece, unicode.IsDigit) != 1 || strings.HasSuffix(last, ".")):
			written += piece
			all[len(all)-1] = written
		case variable || strings.ContainsAny(piece, ".'\"`"):
			all, written = append(all, piece), piece
		default:
			all, written = append(all, strings.ToUpper(piece)), piece
		}
		if touching = piece; len(all) > 0 {
			last = all[len(all)-1]
		}
	}
	return all
}

// Print is a fingerprint of the query: of its words, and of the types of the fields that it reads.
// A snapshot's runs are good for a query with the same print, so it can never change.
func (m *Member) Print() string {
	sum := sha256.New()
	for _, word := range words(m.Query) {
		fmt.Fprintln(sum, word)
	}
	fields := map[string]bool{}
	unread := *m.Query
	unread.Exports = nil // whether others read the query is no part of it
	for field := range usedExports(&ir.Program{Queries: []*ir.Query{&unread}}) {
		for _, e := range m.Query.Sees() {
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
