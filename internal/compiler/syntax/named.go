package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The statements and the clause in this file reserve no word: each is known by the tokens after it.

// namingWords start statements, but are names anywhere else.
var namingWords = []string{"DEFINE", "SET", "TABLE"}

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
	switch {
	case goesOn(rest[1]) || is(before, "PARAM", "SET"):
		return false
	case is(rest[0], "SET"):
		return is(rest[2], FieldTypes...) && is(rest[3], "=", "FILE")
	case is(rest[0], "TABLE"):
		return is(rest[2], "FILE") && rest[3].Type == StringToken
	}
	return is(rest[2], "=", "(")
}

// goesOn reports whether t can follow a name in a pattern or an expression.
func goesOn(t lexer.Token) bool {
	return isStructural(t) || is(t, testWords...) || is(t, "META", "WHEN", "THEN", "ELSE")
}

// Set declares a set, with its items or their file.
type Set struct {
	Name  Name   `parser:"@@"`
	Type  Name   `parser:"@@"`
	File  *Text  `parser:"( 'FILE' @@"`
	Items []Expr `parser:"| '=' '(' (@@ (',' @@)*)? ')' )"`
}

// Table declares a table, whose first field is its key.
type Table struct {
	Name   Name     `parser:"@@"`
	File   Text     `parser:"'FILE' @@"`
	Fields []*Field `parser:"'{' (@@ ','?)* '}'"`
}

// patternSet is ANY or ALL and the name of a set. Before other words, any and all are names.
type patternSet struct {
	quantifier string
	name       Name
}

func (s *patternSet) Parse(lex *lexer.PeekingLexer) error {
	if next := second(lex); !is(*lex.Peek(), "ANY", "ALL") || !isName(next) || goesOn(next) || is(next, "AS", "END", "FROM", "JOIN", "HISTORY") {
		return participle.NextMatch
	}
	s.quantifier = strings.ToUpper(lex.Next().Value)
	return s.name.Parse(lex)
}
