package syntax

import "github.com/alecthomas/participle/v2/lexer"

type caseOperand struct {
	Opening  caseOpening  `parser:"@@"`
	Branches []*branch    `parser:"@@+"`
	Else     *disjunction `parser:"('ELSE' @@)? 'END'"`
}

type branch struct {
	When *disjunction `parser:"'WHEN' @@"`
	Then *disjunction `parser:"'THEN' @@"`
}

// caseOpening is CASE before WHEN. Anywhere else it is a name like any other.
type caseOpening struct{}

func (*caseOpening) Parse(lex *lexer.PeekingLexer) error {
	return opening(lex, is(*lex.Peek(), "CASE") && is(second(lex), "WHEN"), 1)
}

func (g *caseOperand) tree(pos lexer.Position) Expr {
	e := &Operation{Start: place(pos), Pos: place(pos), Op: "CASE"}
	for _, b := range g.Branches {
		e.Args = append(e.Args, b.When.tree(), b.Then.tree())
	}
	if g.Else != nil {
		e.Args = append(e.Args, g.Else.tree())
	}
	return e
}

// nestCase counts the CASEs that are open after t. Where an operand is due, end is a name.
func (s *splitter) nestCase(before, t lexer.Token) {
	switch {
	case is(before, "CASE") && is(t, "WHEN"):
		s.cases++
	case !is(t, "END"), before.Type == SymbolToken && !is(before, ")", "]"):
	case !is(before, testWords...) && !is(before, "WHEN", "THEN", "ELSE", "AND", "OR"):
		s.cases = max(s.cases-1, 0)
	}
}
