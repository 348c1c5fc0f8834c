package syntax

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/ir"
)

// The types of tokens. A token's value is its text as written, quotes included.
const (
	WordToken     lexer.TokenType = iota + 1 // a name or a keyword
	QuotedToken                              // a name in backquotes
	TagToken                                 // either of those inside [ ], where it names a node
	DollarToken                              // $name
	NumberToken                              // 12, 1.5e3, 0x1f
	DurationToken                            // a number that letters follow: 10s, 1h30m
	PercentToken                             // 20%
	StringToken
	SymbolToken
	CommentToken
	UnclosedToken // a string or a quoted name that its line does not close
)

// scanner cuts text into tokens. It never fails: what it cannot read becomes a token that no rule takes.
type scanner struct {
	text     string
	pos      lexer.Position
	brackets int
}

// scan yields the tokens of a text, comments too.
func scan(name, text string) iter.Seq[lexer.Token] {
	return func(yield func(lexer.Token) bool) {
		s := scanner{text: text, pos: lexer.Position{Filename: name, Line: 1, Column: 1}}
		for spaced := s.skipSpace(); s.pos.Offset < len(text); spaced = s.skipSpace() {
			rest := text[s.pos.Offset:]
			kind, size := s.measure(rest, spaced || s.pos.Offset == 0)
			token := lexer.Token{Type: kind, Value: rest[:size], Pos: s.pos}
			if s.pos.Advance(token.Value); !yield(s.classify(token)) {
				return
			}
		}
	}
}

func (s *scanner) skipSpace() bool {
	rest := s.text[s.pos.Offset:]
	size := span(rest, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
	s.pos.Advance(rest[:size])
	return size > 0
}

// classify tells names inside a predicate from those outside. A predicate never holds a brace or a
// semicolon, so those limit the harm of a missing bracket.
func (s *scanner) classify(t lexer.Token) lexer.Token {
	switch {
	case t.Value == "[":
		s.brackets++
	case t.Value == "]":
		s.brackets = max(s.brackets-1, 0)
	case t.Value == "{" || t.Value == "}" || t.Value == ";":
		s.brackets = 0
	case s.brackets > 0 && (t.Type == WordToken || t.Type == QuotedToken):
		t.Type = TagToken
	}
	return t
}

var pairedSymbols = []string{"<=", ">=", "<>", "!=", "//", "/>", "..", "==", "&&", "||", "->"}

func (s *scanner) measure(rest string, spaced bool) (lexer.TokenType, int) {
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case spaced && (first == '#' || strings.HasPrefix(rest, "--")):
		return CommentToken, span(rest, func(r rune) bool { return r != '\n' && r != '\r' })
	case isDigit(first), first == '.' && span(rest[1:], isDigit) > 0 && !s.afterName():
		return measureNumber(rest)
	case isNameStart(first):
		return WordToken, span(rest, isNamePart)
	case first == '$' && span(rest[1:], isNamePart) > 0:
		return DollarToken, 1 + span(rest[1:], isNamePart)
	case first == '\'' || first == '"' || first == '`':
		return measureQuoted(rest)
	}
	if s.brackets == 0 && strings.HasPrefix(rest, ":=") { // in a predicate, the colon may end a name
		return SymbolToken, len(":=")
	}
	for _, pair := range pairedSymbols {
		if strings.HasPrefix(rest, pair) {
			return SymbolToken, len(pair)
		}
	}
	return SymbolToken, size
}

func (s *scanner) afterName() bool {
	last, _ := utf8.DecodeLastRuneInString(s.text[:s.pos.Offset])
	return isNamePart(last)
}

func measureNumber(rest string) (lexer.TokenType, int) {
	if strings.HasPrefix(rest, "0x") {
		return NumberToken, span(rest, isNamePart)
	}
	size := span(rest, func(r rune) bool { return isDigit(r) || r == '_' })
	if fraction, ok := strings.CutPrefix(rest[size:], "."); ok && span(fraction, isDigit) > 0 {
		size += 1 + span(fraction, isDigit)
	}
	size += measureExponent(rest[size:])
	switch next, _ := utf8.DecodeRuneInString(rest[size:]); {
	case next == '%':
		return PercentToken, size + 1
	case isNameStart(next):
		return DurationToken, size + span(rest[size:], func(r rune) bool { return isNamePart(r) || r == '.' })
	}
	return NumberToken, size
}

func measureExponent(rest string) int {
	if rest == "" || rest[0] != 'e' && rest[0] != 'E' {
		return 0
	}
	size := 1
	if len(rest) > 1 && (rest[1] == '+' || rest[1] == '-') {
		size++
	}
	if digits := span(rest[size:], isDigit); digits > 0 {
		return size + digits
	}
	return 0
}

func measureQuoted(rest string) (lexer.TokenType, int) {
	quote, escaped := rest[0], false
	for i := 1; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\n' || c == '\r':
			return UnclosedToken, i
		case escaped:
			escaped = false
		case c == '\\' && quote == '"':
			escaped = true
		case c == quote && quote == '`':
			return QuotedToken, i + 1
		case c == quote:
			return StringToken, i + 1
		}
	}
	return UnclosedToken, len(rest)
}

// span is the length of the longest prefix of text whose characters all fit.
func span(text string, fits func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, fits))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isNameStart leaves out Δ, which is a letter to Unicode but an operator here.
func isNameStart(r rune) bool { return r == '_' || unicode.IsLetter(r) && r != 'Δ' }

func isNamePart(r rune) bool { return isNameStart(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func place(p lexer.Position) ir.Pos {
	return ir.Pos{File: p.Filename, Line: p.Line, Column: p.Column}
}

// endOf is the position just after a token.
func endOf(t lexer.Token) lexer.Position {
	t.Pos.Advance(t.Value)
	return t.Pos
}

// Touches reports whether nothing lies between two tokens.
func Touches(left, right lexer.Token) bool {
	return left.Pos.Offset+len(left.Value) == right.Pos.Offset
}

// is reports whether t is one of some keywords or symbols.
func is(t lexer.Token, texts ...string) bool {
	for _, text := range texts {
		if strings.EqualFold(t.Value, text) {
			return true
		}
	}
	return false
}

func isName(t lexer.Token) bool {
	return t.Type == WordToken || t.Type == QuotedToken || t.Type == TagToken
}
