package syntax

import (
	"errors"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Expressions are read by hand: they are nearly all the text of a large rule set, and participle
// takes some 20 µs over each operand. From the loosest binding to the tightest:
//
//	disjunction = conjunction { OR conjunction }
//	conjunction = negation { AND negation }
//	negation    = NOT negation | sum { test }
//	test        = comparator sum | IS [NOT] NULL | [NOT] namedTest
//	namedTest   = IN [CIDR] "(" list ")" | BETWEEN sum AND sum | (LIKE | ILIKE | MATCHES) sum
//	sum         = product { ("+" | "-") product }
//	product     = operand { ("*" | "/" | "%") operand }
//	operand     = literal | path | name { "." name } [ arguments ] | "-" operand | "(" disjunction ")"
//	arguments   = "(" [DISTINCT] [ "*" | list ] ")"
//	list        = disjunction { "," disjunction }
//
// No two alternatives start with the same token, so nothing is read twice.

var testWords = []string{"IS", "NOT", "IN", "BETWEEN", "LIKE", "ILIKE", "MATCHES"}

// exprRule reads one rule of the grammar. If the next token cannot start it, it takes nothing and
// returns participle.NextMatch.
type exprRule func(*lexer.PeekingLexer) (Expr, error)

// required reads a rule that must follow.
func required(rule exprRule, lex *lexer.PeekingLexer) (Expr, error) {
	e, err := rule(lex)
	if errors.Is(err, participle.NextMatch) {
		return nil, missing(lex, "an expression")
	}
	return e, err
}

// series reads a rule once or more, with a separator between, and appends what it reads to list.
func series(list []Expr, rule exprRule, separator string, lex *lexer.PeekingLexer) ([]Expr, error) {
	for {
		e, err := required(rule, lex)
		if list = append(list, e); err != nil || !accept(lex, separator) {
			return list, err
		}
	}
}

func closeParenthesis(lex *lexer.PeekingLexer) error {
	if !accept(lex, ")") {
		return missing(lex, `")"`)
	}
	return nil
}

func parseExpr(lex *lexer.PeekingLexer) (Expr, error) {
	return parseLogical("OR", parseConjunction, lex)
}

func parseConjunction(lex *lexer.PeekingLexer) (Expr, error) {
	return parseLogical("AND", parseNegation, lex)
}

func parseLogical(op string, part exprRule, lex *lexer.PeekingLexer) (Expr, error) {
	first, err := part(lex)
	if err != nil || !accept(lex, op) {
		return first, err
	}
	args, err := series([]Expr{first}, part, op, lex)
	return &Operation{Start: first.At(), Pos: first.At(), Op: op, Args: args}, err
}

func parseNegation(lex *lexer.PeekingLexer) (Expr, error) {
	if pos := lex.Peek().Pos; accept(lex, "NOT") {
		negated, err := required(parseNegation, lex)
		return prefix(pos, "NOT", negated), err
	}
	e, err := parseSum(lex)
	for equated := false; err == nil; {
		switch t := *lex.Peek(); {
		case equated && accept(lex, "="): // the sides of a key
			var side Expr
			side, err = required(parseSum, lex)
			chain := e.(*Operation)
			chain.Args = append(chain.Args, side)
		case is(t, "=", "!=", "<>", "<", "<=", ">", ">=") || is(t, testWords...):
			e, err = parseTest(e, lex)
			equated = t.Value == "="
		default:
			return e, nil
		}
	}
	return nil, err
}

func parseTest(left Expr, lex *lexer.PeekingLexer) (Expr, error) {
	switch t := *lex.Peek(); {
	case t.Type == SymbolToken:
		lex.Next()
		right, err := required(parseSum, lex)
		return infix(t.Pos, strings.Replace(t.Value, "<>", "!=", 1), left, right), err
	case accept(lex, "IS"):
		e := infix(t.Pos, "IS NULL", left)
		if accept(lex, "NOT") {
			e = infix(t.Pos, "NOT", e)
		}
		if !accept(lex, "NULL") {
			return nil, missing(lex, "NULL")
		}
		return e, nil
	case accept(lex, "NOT"):
		e, err := parseNamedTest(t.Pos, left, lex)
		if err != nil {
			return nil, err
		}
		return infix(t.Pos, "NOT", e), nil
	default:
		return parseNamedTest(t.Pos, left, lex)
	}
}

func parseNamedTest(pos lexer.Position, left Expr, lex *lexer.PeekingLexer) (Expr, error) {
	switch {
	case accept(lex, "IN"):
		return parseMembership(pos, left, lex)
	case accept(lex, "BETWEEN"):
		low, err := required(parseSum, lex)
		if err != nil {
			return nil, err
		}
		if !accept(lex, "AND") {
			return nil, missing(lex, "AND")
		}
		high, err := required(parseSum, lex)
		return infix(pos, "BETWEEN", left, low, high), err
	}
	for _, op := range []string{"LIKE", "ILIKE", "MATCHES"} {
		if accept(lex, op) {
			pattern, err := required(parseSum, lex)
			return infix(pos, op, left, pattern), err
		}
	}
	return nil, missing(lex, "IN, BETWEEN, LIKE, ILIKE or MATCHES")
}

func parseMembership(pos lexer.Position, left Expr, lex *lexer.PeekingLexer) (Expr, error) {
	op, expected := "IN", "a list in parentheses, or CIDR"
	if accept(lex, "CIDR") {
		op, expected = "IN CIDR", `"("`
	}
	if !accept(lex, "(") {
		return nil, missing(lex, expected)
	}
	args, err := series([]Expr{left}, parseExpr, ",", lex)
	if err != nil {
		return nil, err
	}
	return infix(pos, op, args...), closeParenthesis(lex)
}

func parseSum(lex *lexer.PeekingLexer) (Expr, error) {
	return parseArithmetic(parseProduct, lex, "+", "-")
}

func parseProduct(lex *lexer.PeekingLexer) (Expr, error) {
	return parseArithmetic(parseOperand, lex, "*", "/", "%")
}

func parseArithmetic(part exprRule, lex *lexer.PeekingLexer, operators ...string) (Expr, error) {
	e, err := part(lex)
	for err == nil && is(*lex.Peek(), operators...) {
		op := *lex.Next()
		var right Expr
		right, err = required(part, lex)
		e = infix(op.Pos, op.Value, e, right)
	}
	return e, err
}

func parseOperand(lex *lexer.PeekingLexer) (Expr, error) {
	var (
		literal Literal
		path    operandPath
		name    operandName
	)
	if err := literal.Parse(lex); !errors.Is(err, participle.NextMatch) {
		return new(literal), err
	}
	if err := path.Parse(lex); !errors.Is(err, participle.NextMatch) {
		return new(path.Path), err
	}
	if err := name.Parse(lex); err == nil {
		return parseReference(name.Name, lex)
	} else if !errors.Is(err, participle.NextMatch) {
		return nil, err
	}
	switch pos := lex.Peek().Pos; {
	case accept(lex, "-"):
		opposite, err := required(parseOperand, lex)
		return prefix(pos, "-", opposite), err
	case accept(lex, "("):
		inner, err := required(parseExpr, lex)
		if err != nil {
			return nil, err
		}
		return inner, closeParenthesis(lex)
	}
	return nil, participle.NextMatch
}

// parseReference reads the members and arguments that follow a name.
func parseReference(first Name, lex *lexer.PeekingLexer) (Expr, error) {
	ref := &Ref{Parts: []Name{first}}
	for accept(lex, ".") {
		if t := *lex.Peek(); !isName(t) && t.Type != DollarToken {
			return nil, missing(lex, "a name")
		}
		var member Name
		if err := member.parseIf(true, lex); err != nil {
			return nil, err
		}
		ref.Parts = append(ref.Parts, member)
	}
	if !accept(lex, "(") {
		return ref, nil
	}
	call := &Call{Func: Name{Pos: ref.At(), Text: ref.String()}, Distinct: accept(lex, "DISTINCT")}
	if call.Star = accept(lex, "*"); !call.Star {
		arg, err := parseExpr(lex)
		if err == nil {
			if call.Args = []Expr{arg}; accept(lex, ",") {
				call.Args, err = series(call.Args, parseExpr, ",", lex)
			}
		}
		if err != nil && !errors.Is(err, participle.NextMatch) {
			return nil, err
		}
	}
	return call, closeParenthesis(lex)
}

func infix(pos lexer.Position, op string, args ...Expr) Expr {
	return &Operation{Start: args[0].At(), Pos: place(pos), Op: op, Args: args}
}

func prefix(pos lexer.Position, op string, arg Expr) Expr {
	return &Operation{Start: place(pos), Pos: place(pos), Op: op, Args: []Expr{arg}}
}

func (e *Ref) String() string {
	texts := make([]string, len(e.Parts))
	for i, part := range e.Parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, ".")
}
