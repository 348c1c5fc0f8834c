package format

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// token is a token or a comment, with all that decides where it goes.
type token struct {
	lexer.Token
	breaks int // line breaks before it: 0, 1, or 2 for a blank line
	role   role
	// What is set here comes from the tree, and overrides the rules for spacing.
	hugsLeft, hugsRight bool
	apart               bool // from the token before

	indent int  // of its line, if it starts one
	column bool // it lines up with its like on the lines around it
}

type role uint8

const (
	plain      role = iota // a keyword, a symbol or a constant
	name                   // chosen by the writer
	inName                 // a later piece of a name such as user-agent
	choice                 // a name that follows MATCH or CONTEXT
	typeName               // a name such as int
	quantifier             // ANY or ALL before patterns
)

func (t *token) isComment() bool { return t.Type == syntax.CommentToken }

// is reports whether t is one of some keywords or symbols, and not a name that is spelled like one.
func (t *token) is(texts ...string) bool {
	return t.role == plain && slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(t.Value, text) })
}

// code is a file's tokens without its comments.
type code struct {
	tokens []*token
	index  map[ir.Pos]int
}

func place(p lexer.Position) ir.Pos { return ir.Pos{File: p.Filename, Line: p.Line, Column: p.Column} }

func (c *code) at(pos ir.Pos) *token { return c.tokens[c.index[pos]] }

// before returns the token before the one at pos.
func (c *code) before(pos ir.Pos) *token { return c.tokens[c.index[pos]-1] }

// next returns the first such symbol from pos on.
func (c *code) next(pos ir.Pos, symbol string) *token {
	rest := c.tokens[c.index[pos]:]
	return rest[slices.IndexFunc(rest, func(t *token) bool { return t.is(symbol) })]
}

// typeStart returns the first token of a field's type.
func (c *code) typeStart(t syntax.FieldType) *token {
	if t.List {
		return c.tokens[c.index[t.Name.Pos]-len("[]")]
	}
	return c.at(t.Name.Pos)
}

// readTokens returns a file's code, and its code and comments together.
func readTokens(file *syntax.File) (*code, []*token) {
	c := &code{index: map[ir.Pos]int{}}
	for _, span := range spans(file) {
		for _, t := range span.Tokens {
			c.index[place(t.Pos)] = len(c.tokens)
			c.tokens = append(c.tokens, &token{Token: t})
		}
	}
	all := slices.Clone(c.tokens)
	for _, t := range file.Comments {
		t.Value = strings.TrimSpace(t.Value)
		all = append(all, &token{Token: t})
	}
	slices.SortFunc(all, func(a, b *token) int { return a.Pos.Offset - b.Pos.Offset })
	for i := 1; i < len(all); i++ {
		gap := file.Text[all[i-1].Pos.Offset+len(all[i-1].Value) : all[i].Pos.Offset]
		all[i].breaks = min(strings.Count(gap, "\n"), 2)
		if all[i].breaks == 0 {
			all[i].breaks = min(strings.Count(gap, "\r"), 2)
		}
	}
	for v := range walk(file) {
		c.mark(node(v))
	}
	return c, all
}

func spans(file *syntax.File) (spans []syntax.Span) {
	for _, s := range file.Statements {
		spans = append(spans, s.Span)
	}
	for _, s := range file.Streams {
		spans = append(spans, s.Span)
	}
	return spans
}

// mark notes on a node's tokens what only the tree can tell.
func (c *code) mark(n any) {
	for _, word := range caselessNames(n) {
		switch n.(type) {
		case syntax.FieldType, syntax.Param, syntax.Set:
			c.at(word.Pos).role = typeName
		default:
			c.at(word.Pos).role = choice
		}
	}
	switch n := n.(type) {
	case syntax.Name:
		c.markName(n)
	case syntax.Path:
		c.markPath(n)
	case syntax.FieldType:
		if n.List {
			c.typeStart(n).apart, c.before(n.Name.Pos).hugsRight = true, true
		}
	case syntax.Repeat:
		c.markQuantifier(c.index[n.Pos])
	case syntax.Select:
		if n.Children != nil {
			c.markChildren(c.index[n.Path.At()])
		}
	case syntax.Element:
		c.before(n.Tag.Pos).hugsRight = true
	case syntax.Operation:
		if n.Op == "-" && len(n.Args) == 1 {
			c.markSign(c.index[n.Pos])
		}
		if list := syntax.PatternList(&n); list != nil && isSurelyList(list) {
			c.at(list.Func.Pos).role = quantifier
		}
	case syntax.Literal:
		if c.at(n.Pos).is("-") {
			c.markSign(c.index[n.Pos])
		}
	}
}

// isSurelyList tells ANY ('a', 'b') from a call of the user's own Any.
func isSurelyList(list *syntax.Call) bool {
	computed := func(e syntax.Expr) bool { _, literal := e.(*syntax.Literal); return !literal }
	return list.Func.Text == strings.ToUpper(list.Func.Text) || !slices.ContainsFunc(list.Args, computed)
}

func (c *code) markName(n syntax.Name) {
	i, found := c.index[n.Pos]
	if !found {
		return
	}
	if c.tokens[i].role == plain {
		c.tokens[i].role = name
	}
	// The name of a Go function is several tokens too, but they need not touch.
	for size := len(c.tokens[i].Value); size < len(n.Text) && i+1 < len(c.tokens); size += len(c.tokens[i].Value) {
		i++
		c.tokens[i].role, c.tokens[i].hugsLeft = inName, true
		size -= strings.Count(c.tokens[i].Value, "`")
	}
}

func (c *code) markPath(p syntax.Path) {
	for n, step := range p.Steps {
		first := c.index[step.Pos]
		c.tokens[first].hugsLeft = c.tokens[first].hugsLeft || n > 0
		for _, t := range c.tokens[first:c.index[step.Name.Pos]] {
			t.hugsRight = true
		}
	}
}

func (c *code) markQuantifier(i int) {
	c.tokens[i].hugsLeft = true
	if !c.tokens[i].is("{") {
		return
	}
	for ; !c.tokens[i].is("}"); i++ {
		c.tokens[i+1].hugsLeft = true
	}
}

// markChildren finds the braces of path{...}, from the path's first token. A predicate holds none.
func (c *code) markChildren(i int) {
	for !c.tokens[i].is("{") {
		i++
	}
	c.tokens[i].hugsLeft = true
}

// markSign keeps two signs apart, since they would start a comment.
func (c *code) markSign(i int) { c.tokens[i].hugsRight = c.tokens[i+1].Value != "-" }

var keywords = strings.Fields(`EVENT FROM LINE IMPORT PARAM TIME QUERY PATTERN BY WHERE HAVING WITHIN EACH EVENTS FOREVER UNTIL
	MATCH CONTEXT SUPPRESS RETURN AS ANY SEQ AND OR NOT IS IN CIDR BETWEEN LIKE ILIKE MATCHES DISTINCT TRUE FALSE NULL
	DEFINE META PRIVATE SET TABLE FILE
	GLOB IGLOB CASE WHEN THEN ELSE END CREATE STREAM OUT JOIN COUNT`)

// recase gives the language's own words one case. TIMEOUT, END and functions stay as they are, since
// another file, or Go, may declare those spellings.
func recase(tokens []*token, keywordCase func(string) string) {
	for _, t := range tokens {
		switch {
		case t.role == typeName:
			t.Value = strings.ToLower(t.Value)
		case t.role == choice, t.role == quantifier, t.is(keywords...):
			t.Value = keywordCase(t.Value)
		}
	}
}

// spaced reports whether a space goes between two tokens on a line.
func spaced(left, right *token) bool {
	switch {
	case right.isComment() || right.apart:
		return true
	case left.hugsRight || right.hugsLeft:
		return false
	case left.is("(", "[", ".", "¬"), right.is(")", "[", "]", ".", ",", "?", "/>"):
		return false
	case right.is("("):
		takesArguments := left.role != plain && left.role != quantifier || left.is("SEQ", "CIDR", "TIME", "COUNT", "UNTIL")
		return !takesArguments || left.Type == syntax.DollarToken
	}
	return true
}
