package format

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// maxWidth is the longest that a statement may be and stay on one line.
const maxWidth = 120

// statement is a statement's tokens and the comments among them.
type statement struct {
	above  []*token // comments on lines of their own
	tokens []*token // from its first token to its last, and then a comment on that line
	// likeness is the same for statements whose columns line up.
	likeness string
}

// layOut decides the lines of a file. Comments at its end make a statement with no tokens.
func layOut(file *syntax.File, setCase bool) []*statement {
	c, all := readTokens(file)
	if setCase && file.Streams != nil {
		recase(c.tokens, strings.ToLower)
	} else if setCase {
		recase(c.tokens, strings.ToUpper)
	}
	statements := divide(all, spans(file))
	for i, s := range file.Statements {
		switch {
		case s.Event != nil:
			statements[i].event(c, s.Event)
		case s.Table != nil:
			statements[i].event(c, &syntax.Event{Fields: s.Table.Fields})
			statements[i].likeness += " of a table"
		case s.Query != nil:
			statements[i].query(c, s.Query)
		case s.Param != nil:
			statements[i].param(c, s.Param)
		default:
			statements[i].indent(nil)
		}
	}
	for i, s := range file.Streams {
		statements[i].stream(c, s)
	}
	separate(statements)
	return statements
}

func divide(all []*token, spans []syntax.Span) (statements []*statement) {
	for _, span := range spans {
		first := slices.IndexFunc(all, func(t *token) bool { return !t.isComment() })
		end := 1 + slices.IndexFunc(all, func(t *token) bool { return t.Pos == span.Tokens[len(span.Tokens)-1].Pos })
		if last := all[end-1]; last.is(";") {
			last.hugsLeft = true
		}
		if end < len(all) && all[end].isComment() && all[end].breaks == 0 {
			end++
		}
		statements = append(statements, &statement{above: all[:first], tokens: all[first:end:end]})
		all = all[end:]
	}
	if len(all) > 0 {
		statements = append(statements, &statement{above: all})
	}
	return statements
}

// separate starts each statement on a line, and puts a blank one around those that have several.
func separate(statements []*statement) {
	for i, s := range statements {
		breaks := 1
		if i > 0 && (s.multiline() || statements[i-1].multiline()) && s.tokens != nil {
			breaks = 2
		}
		for _, t := range slices.Concat(s.above, s.tokens[:min(len(s.tokens), 1)]) {
			t.breaks, breaks = max(t.breaks, breaks), 1
		}
	}
}

func (s *statement) multiline() bool {
	return len(s.tokens) > 1 && slices.ContainsFunc(s.tokens[1:], func(t *token) bool { return t.breaks > 0 })
}

func (s *statement) tooWide() bool {
	width := 0
	for i, t := range s.tokens {
		if t.isComment() {
			continue
		}
		if width += utf8.RuneCountInString(t.Value); i > 0 && spaced(s.tokens[i-1], t) {
			width++
		}
	}
	return width > maxWidth
}

// indent sets the depth of each line. A head starts at the given depth, and a line that goes on with
// one is a level deeper, and one more for each earlier line that has left a bracket open.
func (s *statement) indent(heads map[*token]int) {
	var open []int // for each open bracket, the depth of its line
	base, depth := 0, 0
	for _, t := range s.tokens[1:] {
		closes := t.is(")", "]", "}") && len(open) > 0
		if own, isHead := heads[t]; isHead && t.breaks > 0 {
			base, depth = own, own
		} else if t.breaks > 0 && closes {
			depth = open[len(open)-1]
		} else if t.breaks > 0 && len(open) > 0 {
			depth = open[len(open)-1] + 1
		} else if t.breaks > 0 && !t.isComment() {
			depth = base + 1
		}
		if t.indent = depth; t.is("(", "[", "{") {
			open = append(open, depth)
		} else if closes {
			open = open[:len(open)-1]
		}
	}
	// A comment is about what follows it, unless that only closes a bracket.
	for i := len(s.tokens) - 2; i > 0; i-- {
		if t, next := s.tokens[i], s.tokens[i+1]; t.isComment() && !next.is(")", "]", "}") {
			t.indent = next.indent
		}
	}
}

// startLines puts each head at the start of a line.
func startLines(heads map[*token]int) {
	for t := range heads {
		t.breaks = max(t.breaks, 1)
	}
}

// hugBraces drops the space inside the braces of tree patterns and constructors.
func hugBraces(tokens []*token) {
	for _, t := range tokens {
		t.hugsRight = t.hugsRight || t.is("{")
		t.hugsLeft = t.hugsLeft || t.is("}")
	}
}

func (s *statement) query(c *code, q *syntax.Query) {
	heads := map[*token]int{}
	if q.Private {
		heads[c.tokens[c.index[q.Name.Pos]+2]] = 0
	} else if q.Name != nil {
		heads[c.tokens[c.index[q.Name.Pos]+1]] = 0
	}
	for _, clause := range q.Clauses {
		heads[c.at(clause.At())] = 0
	}
	if s.multiline() || s.tooWide() {
		startLines(heads)
	}
	s.indent(heads)
}

func (s *statement) param(c *code, p *syntax.Param) {
	if !s.multiline() {
		s.likeness, c.tokens[c.index[p.Name.Pos]+1].column = "PARAM", true
		if p.Type != nil {
			s.likeness, c.tokens[c.index[p.Type.Pos]+1].column = "PARAM with a type", true
		}
	}
	s.indent(nil)
}

func (s *statement) stream(c *code, statement *syntax.StreamStatement) {
	hugBraces(s.tokens)
	heads := map[*token]int{}
	head := func(keyword string) {
		if i := slices.IndexFunc(s.tokens, func(t *token) bool { return t.is(keyword) }); i >= 0 {
			heads[s.tokens[i]] = 1
		}
	}
	switch {
	case statement.In != nil:
		s.likeness, c.at(statement.In.Address.Pos).column = "in", true
	case statement.Create != nil && statement.Create.Pattern != nil:
		head("where")
		s.likeness, c.tokens[c.index[statement.Create.Pattern.Name.Pos]+1].column = "pattern", true
		for t := range heads {
			t.column = true
		}
	case statement.Create != nil:
		head("from")
		for _, clause := range statement.Create.Stream.Clauses {
			heads[c.at(clause.At())] = 1
		}
	}
	if !s.multiline() && s.tooWide() {
		startLines(heads)
	}
	if s.multiline() {
		s.likeness = ""
	}
	s.indent(heads)
}
