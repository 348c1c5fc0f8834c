package syntax

import (
	"fmt"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The rules in this file read a token or two by hand, because a keyword is one only in some places.

var (
	clauseWords    = []string{"BY", "WHERE", "HAVING", "WITHIN", "UNTIL", "MATCH", "CONTEXT", "SUPPRESS", "RETURN"}
	statementWords = []string{"EVENT", "QUERY", "PATTERN", "IMPORT", "PARAM"}
)

func isStructural(t lexer.Token) bool {
	return is(t, clauseWords...) || is(t, statementWords...) || is(t, "AND", "OR")
}

func inCapitals(t lexer.Token) bool { return t.Value == strings.ToUpper(t.Value) }

// second returns the token after the next.
func second(lex *lexer.PeekingLexer) lexer.Token {
	defer lex.LoadCheckpoint(lex.MakeCheckpoint())
	lex.Next()
	return *lex.Peek()
}

// Parse reads any name, even one that is spelled like a keyword.
func (n *Name) Parse(lex *lexer.PeekingLexer) error { return n.parseIf(isName(*lex.Peek()), lex) }

func (n *Name) parseIf(wanted bool, lex *lexer.PeekingLexer) error {
	if !wanted {
		return participle.NextMatch
	}
	t := lex.Next()
	*n = Name{Pos: place(t.Pos), Text: t.Value}
	if t.Value[0] == '`' {
		n.Text, n.Quoted = t.Value[1:len(t.Value)-1], true
	}
	if n.Text == "" {
		return failure(*t, "a name cannot be empty", "")
	}
	return nil
}

// variableName is optional where it stands, so it yields to whatever could follow a step.
type variableName struct{ Name }

func (n *variableName) Parse(lex *lexer.PeekingLexer) error {
	t := *lex.Peek()
	if opensHistory(lex) || startsMeta(lex) {
		return participle.NextMatch
	}
	if isStructural(t) && !is(t, "AND", "OR") && !inCapitals(t) { // no clause or statement goes on in these ways
		next := second(lex)
		return n.parseIf(is(next, ";", ")", "+", "*", "?", "{", "|", ",") || isStructural(next) && inCapitals(next) && !is(t, "SUPPRESS"), lex)
	}
	return n.parseIf(isName(t) && !isStructural(t) && !is(t, "NOT"), lex)
}

// opensHistory tells a HISTORY clause from a variable of that name, by the OVER that follows it.
func opensHistory(lex *lexer.PeekingLexer) bool {
	defer lex.LoadCheckpoint(lex.MakeCheckpoint())
	if !is(*lex.Next(), "HISTORY") || !isName(*lex.Peek()) || isStructural(*lex.Peek()) && inCapitals(*lex.Peek()) {
		return false
	}
	lex.Next()
	for depth := 0; !lex.Peek().EOF() && (depth > 0 || is(*lex.Peek(), "(")); {
		if t := *lex.Next(); is(t, "(") {
			depth++
		} else if is(t, ")") {
			depth--
		}
	}
	return is(*lex.Peek(), "OVER") || is(second(lex), "OVER")
}

// historyName is the variable of a history.
type historyName struct{ Name }

func (n *historyName) Parse(lex *lexer.PeekingLexer) error {
	if t := *lex.Peek(); is(t, "OVER") && !is(second(lex), "OVER") {
		return failure(t, "a history needs a variable", "name it before OVER, as in HISTORY Pay h OVER 1h")
	}
	return n.Name.Parse(lex)
}

// TypeName names an event type. Return or Match may be one, but RETURN shows that one is missing.
type TypeName struct{ Name }

// Parse implements participle.Parseable.
func (n *TypeName) Parse(lex *lexer.PeekingLexer) error {
	t := *lex.Peek()
	return n.parseIf(isName(t) && !(isStructural(t) && inCapitals(t)), lex)
}

// operandName starts an operand. It may be spelled like a keyword, unless a clause plainly starts there.
type operandName struct{ Name }

func (n *operandName) Parse(lex *lexer.PeekingLexer) error {
	t := *lex.Peek()
	if isStructural(t) && inCapitals(t) {
		next := second(lex)
		if next.Type != SymbolToken && !next.EOF() && !isStructural(next) && !is(next, testWords...) {
			return participle.NextMatch
		}
	}
	return n.parseIf(isName(t) || t.Type == DollarToken, lex)
}

// DollarName names a stream, a pattern or a binding.
type DollarName struct{ Name }

// Parse implements participle.Parseable.
func (n *DollarName) Parse(lex *lexer.PeekingLexer) error {
	return n.parseIf(lex.Peek().Type == DollarToken, lex)
}

// seqOpening is "SEQ(". Without the parenthesis, Seq is a name like any other.
type seqOpening struct{}

func (*seqOpening) Parse(lex *lexer.PeekingLexer) error {
	return opening(lex, is(*lex.Peek(), "SEQ") && is(second(lex), "("), 2)
}

// childrenOpening is the brace of path{...}, as against that of an event's fields or of a count.
type childrenOpening struct{}

func (*childrenOpening) Parse(lex *lexer.PeekingLexer) error {
	next := second(lex)
	return opening(lex, is(*lex.Peek(), "{") && (next.Type == DollarToken || is(next, "_", "/", "//", "(")), 1)
}

func opening(lex *lexer.PeekingLexer, found bool, tokens int) error {
	if !found {
		return participle.NextMatch
	}
	for range tokens {
		lex.Next()
	}
	return nil
}

// syntaxError is an error that is already in the user's terms.
type syntaxError struct {
	pos           lexer.Position
	message, hint string
}

func (e *syntaxError) Error() string { return fmt.Sprintf("%s: %s", e.pos, e.message) }

func failure(at lexer.Token, message, hint string) error {
	return &syntaxError{pos: at.Pos, message: message, hint: hint}
}

// missingError says what a hand-written rule needed in place of a token.
type missingError struct {
	found    lexer.Token
	expected string
}

func (e *missingError) Error() string { return "expected " + e.expected }

func missing(lex *lexer.PeekingLexer, expected string) error {
	return &missingError{found: *lex.Peek(), expected: expected}
}

func accept(lex *lexer.PeekingLexer, symbol string) bool {
	found := is(*lex.Peek(), symbol)
	if found {
		lex.Next()
	}
	return found
}
