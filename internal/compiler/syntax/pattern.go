package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/ir"
)

// The grammar of event patterns, from the loosest binding to the tightest.

type eitherPattern struct {
	Parts []*thenPattern `parser:"@@ (('OR' | '|' | '∇') @@)*"`
}

type thenPattern struct {
	Parts []*bothPattern `parser:"@@ (';' @@)*"`
}

type bothPattern struct {
	Parts []*notPattern `parser:"@@ (('AND' | 'Δ' | '∆') @@)*"`
}

type notPattern struct {
	Pos     lexer.Position
	Negated *notPattern  `parser:"  ('NOT' | '¬') @@"`
	Atom    *atomPattern `parser:"| @@"`
	Times   *quantifier  `parser:"  @@?"`
}

type atomPattern struct {
	Inner *eitherPattern   `parser:"  '(' @@ ')'"`
	Seq   *seqOpening      `parser:"| @@"`
	Parts []*eitherPattern `parser:"  @@ (',' @@)* ')'"`
	Any   *stepPattern     `parser:"| 'ANY' @@"`
	Step  *stepPattern     `parser:"| @@"`
}

type stepPattern struct {
	Type   TypeName      `parser:"@@"`
	Filter Expr          `parser:"('(' @@ ')')?"`
	Var    *variableName `parser:"@@?"`
}

func group(op GroupOp, parts []Pattern) Pattern {
	if len(parts) == 1 {
		return parts[0]
	}
	return &Group{Pos: parts[0].At(), Op: op, Parts: parts}
}

func bracketed(p Pattern) Pattern {
	switch p := p.(type) {
	case *Group:
		p.Bracketed = true
	case *Not:
		p.Bracketed = true
	}
	return p
}

func (g *eitherPattern) tree() Pattern { return group(Or, trees(g.Parts)) }
func (g *thenPattern) tree() Pattern   { return group(Seq, trees(g.Parts)) }
func (g *bothPattern) tree() Pattern   { return group(And, trees(g.Parts)) }

func (g *notPattern) tree() Pattern {
	if g.Negated != nil {
		return &Not{Pos: place(g.Pos), Body: g.Negated.tree()}
	}
	return g.Times.apply(g.Atom.tree())
}

func (g *atomPattern) tree() Pattern {
	switch {
	case g.Inner != nil:
		return bracketed(g.Inner.tree())
	case g.Seq != nil:
		return bracketed(group(Seq, trees(g.Parts)))
	case g.Any != nil:
		return g.Any.step(true)
	}
	return g.Step.step(false)
}

func (g *stepPattern) step(tryAll bool) Pattern {
	step := &Step{Any: tryAll, Type: g.Type.Name, Filter: g.Filter}
	if g.Var != nil {
		step.Var = &g.Var.Name
	}
	return step
}

// The grammar of regular expressions over sibling nodes, and over streams.

// Regular is a tree pattern, or the from clause of a stream.
type Regular interface{ Pattern }

type eitherRegular struct {
	Parts []*thenRegular `parser:"@@ ('|' @@)*"`
}

type thenRegular struct {
	Parts []*atomRegular `parser:"@@ (',' @@)*"`
}

type atomRegular struct {
	Inner    *eitherRegular   `parser:"( '(' @@ ')'"`
	Name     *DollarName      `parser:"| @@"`
	Pattern  *DollarName      `parser:"  ('MATCH' @@)?"`
	Blank    *lexer.Token     `parser:"| @'_'"`
	Path     *rootedPath      `parser:"| @@"`
	Opening  *childrenOpening `parser:"  (@@"`
	Children *eitherRegular   `parser:"   @@ '}')? )"`
	Times    *quantifier      `parser:"@@?"`
}

func (g *eitherRegular) tree() Pattern { return group(Or, trees(g.Parts)) }
func (g *thenRegular) tree() Pattern   { return group(Seq, trees(g.Parts)) }
func (g *atomRegular) tree() Pattern   { return g.Times.apply(g.atom()) }

func (g *atomRegular) atom() Pattern {
	switch {
	case g.Inner != nil:
		return bracketed(g.Inner.tree())
	case g.Pattern != nil:
		return &Pair{Stream: g.Name.Name, Pattern: g.Pattern.Name}
	case g.Name != nil:
		return &Bind{Name: g.Name.Name}
	case g.Blank != nil:
		return &Bind{Name: Name{Pos: place(g.Blank.Pos), Text: "_"}}
	case g.Children != nil:
		return &Select{Path: &g.Path.Path, Children: g.Children.tree()}
	}
	return &Select{Path: &g.Path.Path}
}

// quantifier is * + ? {n} {n,} or {n,m}.
type quantifier struct {
	pos      ir.Pos
	min, max int
}

func (q *quantifier) Parse(lex *lexer.PeekingLexer) (err error) {
	t := *lex.Peek()
	q.pos = place(t.Pos)
	switch {
	case accept(lex, "*"):
		q.min, q.max = 0, ir.Unbounded
	case accept(lex, "+"):
		q.min, q.max = 1, ir.Unbounded
	case accept(lex, "?"):
		q.min, q.max = 0, 1
	case is(t, "{") && second(lex).Type == NumberToken:
		lex.Next()
		return q.parseCounts(lex)
	default:
		return participle.NextMatch
	}
	return nil
}

func (q *quantifier) parseCounts(lex *lexer.PeekingLexer) (err error) {
	if q.min, err = parseCount(lex); err != nil {
		return err
	}
	q.max = q.min
	if accept(lex, ",") {
		q.max = ir.Unbounded
		if lex.Peek().Type == NumberToken {
			q.max, err = parseCount(lex)
		}
	}
	if err == nil && !accept(lex, "}") {
		return missing(lex, `"}"`)
	}
	return err
}

// parseCount gives a huge count as the largest int, which the limit on repetition then refuses.
func parseCount(lex *lexer.PeekingLexer) (int, error) {
	t := *lex.Next()
	digits := strings.ReplaceAll(t.Value, "_", "")
	if span(digits, isDigit) < len(digits) {
		return 0, failure(t, "a repeat count must be a whole number", "")
	}
	count, err := strconv.Atoi(digits)
	if err != nil {
		count = math.MaxInt
	}
	return count, nil
}

func (q *quantifier) apply(p Pattern) Pattern {
	if q == nil {
		return p
	}
	return &Repeat{Pos: q.pos, Body: p, Min: q.min, Max: q.max}
}
