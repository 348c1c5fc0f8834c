package format

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// event lays out a declaration on one line with commas, or else with one field a line and none.
func (s *statement) event(c *code, e *syntax.Event) {
	if len(e.Fields) == 0 {
		hugBraces(s.tokens)
		s.indent(nil)
		return
	}
	opening := c.before(e.Fields[0].Name.Pos)
	start := slices.Index(s.tokens, opening)
	hugBraces(s.tokens[:start])
	s.dropCommas(start)
	end := start + slices.IndexFunc(s.tokens[start:], func(t *token) bool { return t.is("}") })
	heads := map[*token]int{}
	for _, f := range e.Fields {
		heads[c.at(f.Name.Pos)] = 1
	}
	if oneLine := s.withCommas(heads); !s.multiline() && !oneLine.tooWide() {
		s.tokens, s.likeness, opening.column = oneLine.tokens, "EVENT", true
		if e.From != nil {
			s.likeness, s.tokens[2].column = "EVENT FROM", true
		}
		return
	}
	startLines(heads)
	s.tokens[end].breaks = 1
	if first := start + slices.IndexFunc(s.tokens[start+1:], func(t *token) bool { return t.breaks > 0 }) + 1; s.tokens[first].breaks > 1 {
		s.tokens[first].breaks = 1
	}
	if !s.tokens[start-1].isComment() {
		opening.breaks = 0
	}
	s.likeness = "fields"
	for _, f := range e.Fields {
		c.typeStart(f.Type).column = true
		if f.Value != nil {
			c.next(f.Name.Pos, ":=").column = true
		} else if f.Path != nil {
			c.before(f.Path.At()).column = true
		}
	}
	s.indentFields(heads, start, end)
}

// indentFields keeps the braces at the margin, however the lines before them were broken.
func (s *statement) indentFields(heads map[*token]int, start, end int) {
	(&statement{tokens: s.tokens[:start]}).indent(nil)
	(&statement{tokens: s.tokens[start:end]}).indent(heads)
	for i := end - 1; s.tokens[i].isComment(); i-- {
		s.tokens[i].indent = 1
	}
}

// dropCommas removes those between fields, but not the line breaks before them.
func (s *statement) dropCommas(start int) {
	kept, depth := slices.Clone(s.tokens[:start]), 0
	for i, t := range s.tokens[start:] {
		if t.is("(", "[") {
			depth++
		} else if t.is(")", "]") {
			depth--
		}
		if !t.is(",") || depth > 0 {
			kept = append(kept, t)
			continue
		}
		next := s.tokens[start+i+1]
		next.breaks = max(next.breaks, t.breaks)
	}
	s.tokens = kept
}

// withCommas returns the statement with a comma before each field but the first.
func (s *statement) withCommas(fields map[*token]int) *statement {
	var tokens []*token
	for i, t := range s.tokens {
		if _, isField := fields[t]; isField && !s.tokens[i-1].is("{") {
			tokens = append(tokens, &token{Token: lexer.Token{Type: syntax.SymbolToken, Value: ","}})
		}
		tokens = append(tokens, t)
	}
	return &statement{tokens: tokens}
}
