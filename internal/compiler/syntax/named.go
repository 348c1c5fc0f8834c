package syntax

import (
	"github.com/alecthomas/participle/v2/lexer"
)

// The statements and the clause in this file reserve no word: each is known by the tokens after it.

// namingWords start statements, but are names anywhere else.
var namingWords = []string{"DEFINE"}

// Define names an expression.
type Define struct {
	Name   Name   `parser:"@@"`
	Params []Name `parser:"('(' (@@ (',' @@)*)? ')')?"`
	Body   Expr   `parser:"'=' @@"`
}

// MetaEntry is name = constant, or name = (constant, ...).
type MetaEntry struct {
	Name  Name   `parser:"@@ '='"`
	List  bool   `parser:"( @'('"`
	Items []Expr `parser:"  (@@ (',' @@)*)? ')'"`
	Value Expr   `parser:"| @@ )"`
}

func startsMeta(lex *lexer.PeekingLexer) bool { return is(*lex.Peek(), "META") && is(second(lex), "(") }

// startsNaming reports whether such a statement surely starts at rest, which has lookahead tokens.
func startsNaming(before lexer.Token, rest []lexer.Token) bool {
	goesOn := isStructural(rest[1]) || is(rest[1], testWords...) || is(rest[1], "META", "GLOB", "IGLOB", "WHEN", "THEN", "ELSE")
	if goesOn || is(before, "PARAM", "SET") {
		return false
	}
	return is(rest[0], "DEFINE") && is(rest[2], "=", "(")
}
