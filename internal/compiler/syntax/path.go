package syntax

import (
	"errors"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Paths are read by hand because space matters in them: user-agent is one name, and a/b is a path
// where a / b is a division.

// Parse implements participle.Parseable.
func (p *Path) Parse(lex *lexer.PeekingLexer) error {
	if t := *lex.Peek(); !isName(t) && t.Type != DollarToken && !is(t, "/", "//", "@", "*", ".", "..") {
		return participle.NextMatch
	}
	for {
		step, last, err := parsePathStep(lex)
		if err != nil {
			return err
		}
		p.Steps = append(p.Steps, step)
		if next := *lex.Peek(); !is(next, "/", "//") || !Touches(last, next) && !Touches(next, second(lex)) {
			return nil
		}
		if after := second(lex); after.Type == NumberToken || is(after, "(") {
			return nil
		}
	}
}

// parsePathStep also returns the step's last token.
func parsePathStep(lex *lexer.PeekingLexer) (step PathStep, last lexer.Token, err error) {
	step.Pos = place(lex.Peek().Pos)
	if is(*lex.Peek(), "/", "//") {
		step.Slashes = len(lex.Next().Value)
	}
	step.Attribute = accept(lex, "@")
	isJSON := !step.Attribute && opensJSON(lex)
	if step.Name, last, err = parseNodeName(lex); err == nil && isJSON {
		step.Inner, last, err = parseInnerPath(lex)
	}
	if err != nil {
		return step, last, err
	}
	for accept(lex, "[") {
		predicate, err := parseExpr(lex)
		if errors.Is(err, participle.NextMatch) {
			err = missing(lex, "a condition or a position")
		}
		if err != nil {
			return step, last, err
		}
		step.Predicates = append(step.Predicates, predicate)
		if last = *lex.Peek(); !accept(lex, "]") {
			return step, last, missing(lex, `"]"`)
		}
	}
	return step, last, nil
}

func opensJSON(lex *lexer.PeekingLexer) bool { return is(*lex.Peek(), "json") && is(second(lex), "(") }

// parseInnerPath reads a path in parentheses.
func parseInnerPath(lex *lexer.PeekingLexer) (inner *Path, last lexer.Token, err error) {
	lex.Next()
	inner = new(Path)
	if err = inner.Parse(lex); errors.Is(err, participle.NextMatch) {
		err = missing(lex, "the path of a text that holds JSON")
	}
	if last = *lex.Peek(); err == nil && !accept(lex, ")") {
		err = missing(lex, `")"`)
	}
	return inner, last, err
}

// parseNodeName reads a tag or a key, which may hold hyphens, colons and dots.
func parseNodeName(lex *lexer.PeekingLexer) (name Name, last lexer.Token, err error) {
	last = *lex.Peek()
	if err := name.parseIf(isName(last) || last.Type == DollarToken || is(last, "*", ".", ".."), lex); err != nil {
		if errors.Is(err, participle.NextMatch) {
			err = missing(lex, "a name")
		}
		return name, last, err
	}
	if name.Quoted || last.Type == SymbolToken {
		return name, last, nil
	}
	var text strings.Builder
	text.WriteString(name.Text)
	for next := *lex.Peek(); Touches(last, next) && continuesName(next); next = *lex.Peek() {
		last = *lex.Next()
		text.WriteString(last.Value)
	}
	name.Text = text.String()
	return name, last, nil
}

func continuesName(t lexer.Token) bool {
	return isName(t) && t.Value[0] != '`' || t.Type == NumberToken || t.Type == DurationToken || is(t, "-", ":", ".")
}

// NodeName is the tag of an element that a constructor builds.
type NodeName struct{ Name }

// Parse implements participle.Parseable.
func (n *NodeName) Parse(lex *lexer.PeekingLexer) (err error) {
	if !isName(*lex.Peek()) {
		return participle.NextMatch
	}
	n.Name, _, err = parseNodeName(lex)
	return err
}

// operandPath is a path where an expression could also stand.
type operandPath struct{ Path Path }

func (p *operandPath) Parse(lex *lexer.PeekingLexer) error {
	t, next := *lex.Peek(), second(lex)
	if t.Type == TagToken && (!is(next, "(") || opensJSON(lex)) || is(t, "@", ".", "..") ||
		is(t, "/", "//") && (next.Type == TagToken || is(next, "@", "*")) || is(t, "*") && is(next, "/", "//", "[", "]", "=") {
		return p.Path.Parse(lex)
	}
	return participle.NextMatch
}

// rootedPath starts with a slash, as the paths of a tree pattern do.
type rootedPath struct{ Path Path }

func (p *rootedPath) Parse(lex *lexer.PeekingLexer) error {
	if !is(*lex.Peek(), "/", "//") {
		return participle.NextMatch
	}
	return p.Path.Parse(lex)
}
