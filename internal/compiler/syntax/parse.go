// Package syntax parses .ceq files. It keeps every token and comment, so that a file can be
// written out again.
package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/diag"
)

// File is a parsed file. It holds either Statements or Streams.
type File struct {
	Name, Text string
	Statements []*Statement
	Streams    []*StreamStatement
	Comments   []lexer.Token
	Spelling   string // see ir.Program.Spellings
	// Broken holds the names that statements with syntax errors meant to declare. An empty one
	// stands for any name.
	Broken []string
}

// Source returns the text of a span, as written.
func (f *File) Source(s Span) string {
	return f.Text[s.Tokens[0].Pos.Offset:endOf(s.Tokens[len(s.Tokens)-1]).Offset]
}

// Limits bounds what the parser takes on.
type Limits struct {
	Depth        int // of brackets and prefix operators
	MaxQueries   int // of the whole build
	QueriesSoFar int // in its earlier files
}

// FieldTypes are the names of the types that a field can have.
var FieldTypes = []string{"int", "float", "string", "bool", "ip", "time"}

// ParamTypes are the names of the types that a parameter can have.
var ParamTypes = append(slices.Clone(FieldTypes), "duration")

type parser struct {
	file      *File
	limits    Limits
	report    *diag.Reporter
	streams   bool // the file holds stream statements
	lastChunk bool
}

// Parse reads a file statement by statement, so that one error does not hide the next.
func Parse(name, text string, limits Limits, report *diag.Reporter) *File {
	parsers.once.Do(buildParsers)
	p := parser{file: &File{Name: name, Text: strings.TrimPrefix(text, "\uFEFF")}, limits: limits, report: report}
	if !p.checkEncoding() {
		return p.file
	}
	report.AddFile(name, p.file.Text)
	chunks, ok := p.split()
	if !ok {
		p.file.Broken = append(p.file.Broken, "")
	}
	p.file.Spelling = spell(chunks)
	for i, chunk := range chunks {
		if p.lastChunk = i == len(chunks)-1; !p.parseChunk(chunk) {
			p.file.Broken = append(p.file.Broken, declaredName(chunk))
		}
	}
	return p.file
}

// Queries counts the file's queries and streams.
func (f *File) Queries() int {
	count := 0
	for _, s := range f.Statements {
		if s.Query != nil {
			count++
		}
	}
	for _, s := range f.Streams {
		if s.Create != nil && s.Create.Stream != nil {
			count++
		}
	}
	return count
}

func (p *parser) checkEncoding() bool {
	text := p.file.Text
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			pos := lexer.Position{Filename: p.file.Name, Line: 1, Column: 1}
			pos.Advance(text[:i])
			p.report.AddFile(p.file.Name, "")
			p.report.Errorf(place(pos), "this file is not UTF-8 text").Hintf("save it as UTF-8")
			p.file.Broken = append(p.file.Broken, "")
			return false
		}
	}
	return true
}

func startsStream(t lexer.Token) bool { return is(t, "CREATE", "IN", "OUT") }

func declaredName(chunk []lexer.Token) string {
	for _, t := range chunk[1:min(len(chunk), 3)] {
		if t.Type == DollarToken || isName(t) && !is(chunk[0], "CREATE") {
			return strings.Trim(t.Value, "`")
		}
	}
	return ""
}

func (p *parser) parseChunk(chunk []lexer.Token) bool {
	lex, err := lexer.Upgrade(&replay{tokens: chunk})
	statements, streams := len(p.file.Statements), len(p.file.Streams)
	for err == nil && !lex.Peek().EOF() {
		err = p.parseStatement(lex, chunk)
	}
	if err == nil {
		return true
	}
	// A statement that was cut short by the error would only give rise to false ones.
	p.file.Statements, p.file.Streams = p.file.Statements[:statements], p.file.Streams[:streams]
	p.explain(err, chunk)
	return false
}

func (p *parser) parseStatement(lex *lexer.PeekingLexer, chunk []lexer.Token) error {
	done := lex.Cursor()
	if err := p.checkStart(chunk[:done], chunk[done:]); err != nil {
		return err
	}
	if p.streams {
		s, err := parsers.stream.ParseFromLexer(lex, participle.AllowTrailing(true))
		p.file.Streams = append(p.file.Streams, s)
		if err == nil && lex.Peek().EOF() && !is(chunk[len(chunk)-1], ";") && !p.lastChunk {
			return missing(lex, `";"`)
		}
		return err
	}
	s, err := parsers.statement.ParseFromLexer(lex, participle.AllowTrailing(true))
	p.file.Statements = append(p.file.Statements, s)
	return err
}

// checkStart refuses tokens that cannot start a statement of this file.
func (p *parser) checkStart(done, rest []lexer.Token) error {
	first := rest[0]
	switch {
	case p.streams && len(done) > 0:
		return &missingError{first, `a clause or ";"`}
	case p.streams && is(first, statementWords...), !p.streams && startsStream(first) && slices.ContainsFunc(rest[:min(len(rest), 3)], isDollar):
		return failure(first, "a file holds either stream statements, or events and queries, but not both", "move this statement to a file of its own")
	case p.streams && !startsStream(first):
		return &missingError{first, "create, in or out"}
	case p.streams || is(first, statementWords...) || is(first, namingWords...):
		return nil
	case len(done) > 0 && !is(done[0], "EVENT", "IMPORT", "PARAM") && !is(done[len(done)-1], ";"):
		return &missingError{first, "an operator, a clause or the next statement"}
	}
	return &missingError{first, "EVENT, QUERY or PATTERN"}
}

func isDollar(t lexer.Token) bool { return t.Type == DollarToken }
