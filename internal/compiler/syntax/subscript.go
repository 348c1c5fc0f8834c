package syntax

import (
	"errors"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// subscript is the [1] of list[1].
type subscript struct {
	pos   lexer.Position
	index Expr
}

func (s *subscript) Parse(lex *lexer.PeekingLexer) (err error) {
	if s.pos = lex.Peek().Pos; !accept(lex, "[") {
		return participle.NextMatch
	}
	untag(lex)
	if s.index, err = parseExpr(lex); errors.Is(err, participle.NextMatch) {
		return missing(lex, "a position")
	} else if err == nil && !accept(lex, "]") {
		return missing(lex, `"]"`)
	}
	return err
}

// untag makes plain names of those up to the closing bracket. The scanner took them for a predicate's tags.
func untag(lex *lexer.PeekingLexer) {
	defer lex.LoadCheckpoint(lex.MakeCheckpoint())
	for depth := 1; depth > 0 && !lex.Peek().EOF(); lex.Next() {
		switch t := lex.Peek(); {
		case is(*t, "["):
			depth++
		case is(*t, "]"):
			depth--
		case t.Type == TagToken && t.Value[0] == '`':
			t.Type = QuotedToken
		case t.Type == TagToken:
			t.Type = WordToken
		}
	}
}
