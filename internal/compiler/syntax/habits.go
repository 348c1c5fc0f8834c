package syntax

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// sqlFixes are for words of SQL and its relatives, where a statement or a clause should start.
var sqlFixes = map[string]string{
	"SELECT":    "a query starts with its pattern and ends with its columns: PATTERN Pay p RETURN p.amount",
	"PARTITION": "write BY alone to partition by a key",
	"GROUP":     "write BY alone to partition by a key",
	"ORDER":     "matches come in order of time, and cannot be sorted otherwise",
}

// goTypes are the field types that stand for Go's.
var goTypes = map[string]string{"time.Time": "time", "netip.Addr": "ip", "net.IP": "ip"}

// habitFix recognises what another language would have taken, given a statement's tokens before and from the unexpected one.
func habitFix(done, rest []lexer.Token) string {
	if len(rest) == 0 {
		return ""
	}
	found, word := rest[0], strings.ToUpper(rest[0].Value)
	if word == "SELECT" || sqlFixes[word] != "" && len(rest) > 1 && is(rest[1], "BY") {
		return sqlFixes[word]
	}
	if len(done) == 0 {
		return ""
	}
	before, start := done[len(done)-1], lastIndex(done, "EVENT", "PATTERN")
	inEvent, inQuery := start >= 0 && is(done[start], "EVENT"), start >= 0 && is(done[start], "PATTERN")
	hasClause := lastIndex(done, clauseWords...) > start
	switch {
	case inEvent && is(found, ".") && len(rest) > 1 && goTypes[before.Value+"."+rest[1].Value] != "":
		return "write the type as " + goTypes[before.Value+"."+rest[1].Value]
	case inEvent && is(found, ".") && lastIndex(done, "{") > start && lastIndex(done, "=", ":=") < len(done)-2:
		return "a field's type is one of " + strings.Join(FieldTypes, ", ") + "; for a Go struct's own fields, write EVENT Name = Struct"
	case !inQuery:
	case is(found, ",") && !hasClause:
		return "write ; for one step after another, or AND for any order"
	case is(before, ";") && hasClause && isName(found), is(found, clauseWords...) && !hasClause && isOpen(done[start:]) && lastIndex(rest, ")") >= 0:
		return "clauses follow the whole pattern; for a part with a window of its own, make that a QUERY and name it as a step"
	}
	return ""
}

func lastIndex(tokens []lexer.Token, words ...string) int {
	for i, t := range slices.Backward(tokens) {
		if is(t, words...) && (t.Type == SymbolToken || inCapitals(t) || i == 0) {
			return i
		}
	}
	return -1
}

// isOpen reports whether the tokens leave open a parenthesis that groups steps, as against one of a filter.
func isOpen(tokens []lexer.Token) bool {
	depth := 0
	for i := len(tokens) - 1; i > 0; i-- {
		if is(tokens[i], ")") {
			depth++
		} else if is(tokens[i], "(") {
			if depth--; depth < 0 {
				return is(tokens[i-1], "PATTERN", ";", "SEQ")
			}
		}
	}
	return false
}
