package syntax

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// parsers are built on first use. Statements reach expressions and patterns through functions that
// turn the grammar's levels of precedence into plain trees.
var parsers struct {
	once       sync.Once
	statement  *participle.Parser[Statement]
	stream     *participle.Parser[StreamStatement]
	expression *participle.Parser[disjunction]
	pattern    *participle.Parser[eitherPattern]
	regular    *participle.Parser[eitherRegular]
}

func buildParsers() {
	options := []participle.Option{
		participle.Lexer(vocabulary{}),
		participle.CaseInsensitive("Word", "Tag"),
		participle.UseLookahead(0), // a rule that has taken a token is the right rule, so its error is the right error
		participle.ParseTypeWith(parseExpr),
		participle.ParseTypeWith(func(lex *lexer.PeekingLexer) (Pattern, error) { return parseTree[Pattern](parsers.pattern, lex) }),
		participle.ParseTypeWith(func(lex *lexer.PeekingLexer) (Regular, error) { return parseTree[Pattern](parsers.regular, lex) }),
	}
	parsers.statement = participle.MustBuild[Statement](options...)
	parsers.stream = participle.MustBuild[StreamStatement](options...)
	parsers.expression = participle.MustBuild[disjunction](options...)
	parsers.pattern = participle.MustBuild[eitherPattern](options...)
	parsers.regular = participle.MustBuild[eitherRegular](options...)
}

func parseExpr(lex *lexer.PeekingLexer) (Expr, error) {
	return parseTree[Expr](parsers.expression, lex)
}

// rule is a pointer to a grammar's struct, which can give its tree.
type rule[G any, T Node] interface {
	*G
	tree() T
}

// parseTree runs one parser as a rule of another.
func parseTree[T Node, G any, P rule[G, T]](parser *participle.Parser[G], lex *lexer.PeekingLexer) (tree T, err error) {
	start := lex.Cursor()
	parsed, err := parser.ParseFromLexer(lex, participle.AllowTrailing(true))
	switch {
	case err == nil:
		return P(parsed).tree(), nil
	case lex.Cursor() == start && !errors.As(err, new(*syntaxError)):
		return tree, participle.NextMatch
	}
	return tree, err
}

// vocabulary tells participle about the scanner.
type vocabulary struct{}

func (vocabulary) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Word": WordToken, "Tag": TagToken}
}

func (vocabulary) Lex(name string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	tokens := slices.DeleteFunc(slices.Collect(scan(name, string(text))), func(t lexer.Token) bool { return t.Type == CommentToken })
	return &replay{tokens: tokens}, err
}

// replay hands out tokens that were scanned before, and then the end.
type replay struct {
	tokens []lexer.Token
	end    lexer.Position
}

func (r *replay) Next() (lexer.Token, error) {
	if len(r.tokens) == 0 {
		return lexer.EOFToken(r.end), nil
	}
	t := r.tokens[0]
	r.tokens, r.end = r.tokens[1:], endOf(t)
	return t, nil
}
