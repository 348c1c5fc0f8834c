package syntax

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar of expressions, from the loosest binding to the tightest. No two alternatives start
// with the same token, so the parser never backtracks.

type disjunction struct {
	Parts []*conjunction `parser:"@@ ('OR' @@)*"`
}

type conjunction struct {
	Parts []*negation `parser:"@@ ('AND' @@)*"`
}

type negation struct {
	Pos     lexer.Position
	Negated *negation `parser:"  'NOT' @@"`
	Left    *sum      `parser:"| @@"`
	Tests   []*test   `parser:"  @@*"`
}

var (
	patternWords = []string{"LIKE", "ILIKE", "GLOB", "IGLOB", "MATCHES"}
	testWords    = append([]string{"IS", "NOT", "IN", "BETWEEN"}, patternWords...)
)

type test struct {
	Pos      lexer.Position
	Compare  string     `parser:"  @('=' | '!=' | '<>' | '<' | '<=' | '>' | '>=')"`
	Right    *sum       `parser:"  @@"`
	IsNot    bool       `parser:"| 'IS' @'NOT'?"`
	Is       string     `parser:"  @('NULL' | 'TRUE')"`
	Negated  *namedTest `parser:"| 'NOT' @@"`
	Affirmed *namedTest `parser:"| @@"`
}

type namedTest struct {
	In      *valueList  `parser:"  'IN' @@"`
	Bounds  []*sum      `parser:"| 'BETWEEN' @@ 'AND' @@"`
	Match   string      `parser:"| @('LIKE' | 'ILIKE' | 'GLOB' | 'IGLOB' | 'MATCHES')"`
	Set     *patternSet `parser:"  ( @@"`
	Against *sum        `parser:"  | @@ )"`
}

type valueList struct {
	CIDR  bool           `parser:"( (@'CIDR' '(' | '(')"`
	Items []*disjunction `parser:"@@ (',' @@)* ')'"`
	Named *listName      `parser:"| @@ )"`
}

// listName names a list or a set.
type listName struct {
	Name    operandName `parser:"@@"`
	Members []member    `parser:"('.' @@)*"`
	Call    *arguments  `parser:"@@?"`
	Indexes []*indexed  `parser:"@@*"`
}

func (g *listName) tree() Expr {
	return (&operand{Name: &g.Name, Members: g.Members, Call: g.Call, Indexes: g.Indexes}).tree()
}

type sum struct {
	First *product  `parser:"@@"`
	Rest  []*addend `parser:"@@*"`
}

type addend struct {
	Op      lexer.Token `parser:"@('+' | '-')"`
	Operand *product    `parser:"@@"`
}

type product struct {
	First *operand  `parser:"@@"`
	Rest  []*factor `parser:"@@*"`
}

type factor struct {
	Op      lexer.Token `parser:"@('*' | '/' | '%')"`
	Operand *operand    `parser:"@@"`
}

type operand struct {
	Pos      lexer.Position
	Literal  *Literal     `parser:"  @@"`
	Case     *caseOperand `parser:"| @@"`
	Path     *operandPath `parser:"| @@"`
	Name     *operandName `parser:"| @@"`
	Members  []member     `parser:"  ('.' @@)*"`
	Call     *arguments   `parser:"  @@?"`
	Indexes  []*indexed   `parser:"  @@*"`
	Opposite *operand     `parser:"| '-' @@"`
	Inner    *disjunction `parser:"| '(' @@ ')'"`
}

type indexed struct {
	Index   subscript `parser:"@@"`
	Members []member  `parser:"('.' @@)*"`
}

type arguments struct {
	Distinct bool           `parser:"'(' @'DISTINCT'?"`
	Star     bool           `parser:"( @'*'"`
	Args     []*disjunction `parser:"| @@ (',' @@)* )? ')'"`
}

// member is a name after a dot.
type member struct{ Name }

func (m *member) Parse(lex *lexer.PeekingLexer) error {
	return m.parseIf(isName(*lex.Peek()) || lex.Peek().Type == DollarToken, lex)
}

func trees[G interface{ tree() T }, T Node](rules []G) []T {
	nodes := make([]T, len(rules))
	for i, rule := range rules {
		nodes[i] = rule.tree()
	}
	return nodes
}

func infix(pos lexer.Position, op string, args ...Expr) Expr {
	return &Operation{Start: args[0].At(), Pos: place(pos), Op: op, Args: args}
}

func prefix(pos lexer.Position, op string, arg Expr) Expr {
	return &Operation{Start: place(pos), Pos: place(pos), Op: op, Args: []Expr{arg}}
}

func logical(op string, args []Expr) Expr {
	if len(args) == 1 {
		return args[0]
	}
	return &Operation{Start: args[0].At(), Pos: args[0].At(), Op: op, Args: args}
}

func (g *disjunction) tree() Expr { return logical("OR", trees(g.Parts)) }
func (g *conjunction) tree() Expr { return logical("AND", trees(g.Parts)) }

func (g *negation) tree() Expr {
	if g.Negated != nil {
		return prefix(g.Pos, "NOT", g.Negated.tree())
	}
	e := g.Left.tree()
	for i, t := range g.Tests {
		if i > 0 && t.Compare == "=" && g.Tests[i-1].Compare == "=" { // the sides of a key
			chain := e.(*Operation)
			chain.Args = append(chain.Args, t.Right.tree())
			continue
		}
		e = t.apply(e)
	}
	return e
}

func (t *test) apply(left Expr) Expr {
	switch {
	case t.Compare == "<>":
		return infix(t.Pos, "!=", left, t.Right.tree())
	case t.Compare != "":
		return infix(t.Pos, t.Compare, left, t.Right.tree())
	case t.Affirmed != nil:
		return t.Affirmed.apply(t.Pos, left)
	case t.Negated != nil:
		return infix(t.Pos, "NOT", t.Negated.apply(t.Pos, left))
	case t.IsNot:
		return infix(t.Pos, "NOT", infix(t.Pos, "IS "+strings.ToUpper(t.Is), left))
	}
	return infix(t.Pos, "IS "+strings.ToUpper(t.Is), left)
}

func (t *namedTest) apply(pos lexer.Position, left Expr) Expr {
	switch {
	case t.In != nil && t.In.Named != nil:
		return infix(pos, "IN NAME", left, t.In.Named.tree())
	case t.In != nil && t.In.CIDR:
		return infix(pos, "IN CIDR", append([]Expr{left}, trees(t.In.Items)...)...)
	case t.In != nil:
		return infix(pos, "IN", append([]Expr{left}, trees(t.In.Items)...)...)
	case t.Set != nil:
		return infix(pos, strings.ToUpper(t.Match)+" "+t.Set.quantifier, left, &Ref{Parts: []Name{t.Set.name}})
	case t.Bounds != nil:
		return infix(pos, "BETWEEN", left, t.Bounds[0].tree(), t.Bounds[1].tree())
	}
	return infix(pos, strings.ToUpper(t.Match), left, t.Against.tree())
}

// PatternList returns the ANY (...) or ALL (...) that follows LIKE or its kin, or nil. It is parsed
// as a call, since a Go function may have either name.
func PatternList(e *Operation) *Call {
	call, ok := e.Args[len(e.Args)-1].(*Call)
	if ok && slices.Contains(patternWords, e.Op) && (strings.EqualFold(call.Func.Text, "ANY") || strings.EqualFold(call.Func.Text, "ALL")) {
		return call
	}
	return nil
}

func (g *sum) tree() Expr {
	e := g.First.tree()
	for _, next := range g.Rest {
		e = infix(next.Op.Pos, next.Op.Value, e, next.Operand.tree())
	}
	return e
}

func (g *product) tree() Expr {
	e := g.First.tree()
	for _, next := range g.Rest {
		e = infix(next.Op.Pos, next.Op.Value, e, next.Operand.tree())
	}
	return e
}

func (g *operand) tree() Expr {
	switch {
	case g.Literal != nil:
		return g.Literal
	case g.Case != nil:
		return g.Case.tree(g.Pos)
	case g.Path != nil:
		return &g.Path.Path
	case g.Opposite != nil:
		return prefix(g.Pos, "-", g.Opposite.tree())
	case g.Inner != nil:
		return g.Inner.tree()
	}
	e := g.named()
	for _, next := range g.Indexes {
		indexed := &Operation{Start: e.At(), Pos: place(next.Index.pos), Op: "[]", Args: []Expr{e, next.Index.index}}
		for _, m := range next.Members {
			indexed.Members = append(indexed.Members, m.Name)
		}
		e = indexed
	}
	return e
}

func (g *operand) named() Expr {
	ref := &Ref{Parts: []Name{g.Name.Name}}
	for _, m := range g.Members {
		ref.Parts = append(ref.Parts, m.Name)
	}
	if g.Call == nil {
		return ref
	}
	name := Name{Pos: ref.At(), Text: ref.String()}
	return &Call{Func: name, Distinct: g.Call.Distinct, Star: g.Call.Star, Args: trees(g.Call.Args)}
}

func (e *Ref) String() string {
	texts := make([]string, len(e.Parts))
	for i, part := range e.Parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, ".")
}
