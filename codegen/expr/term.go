package expr

import (
	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/spell"
)

// Go's levels of precedence.
const (
	precOr = iota + 1
	precAnd
	precCompare
	precAdd
	precMul
	precUnary
	precAtom
)

// Term is a Go expression that knows when it needs parentheses. The zero Term is the constant true.
type Term struct {
	code    jen.Code
	prec    int
	isFalse bool
	negates *Term
}

// True and False are folded away by And, Or and Not.
var (
	True  = Term{}
	False = Term{code: jen.False(), prec: precAtom, isFalse: true}
)

// Atom is an operand, such as a selector or a call, written as for spell.Code.
func Atom(format string, args ...any) Term { return term(precAtom, format, args) }

// Test is a comparison, written as for spell.Code.
func Test(format string, args ...any) Term { return term(precCompare, format, args) }

func term(prec int, format string, args []any) Term {
	for i, arg := range args {
		if t, ok := arg.(Term); ok {
			args[i] = t.Code()
		}
	}
	return Term{code: spell.Code(format, args...), prec: prec}
}

// IsTrue reports whether t is the constant true.
func (t Term) IsTrue() bool { return t.code == nil }

// IsFalse reports whether t is the constant false.
func (t Term) IsFalse() bool { return t.isFalse }

// Code returns t without parentheses.
func (t Term) Code() jen.Code {
	if t.IsTrue() {
		return jen.True()
	}
	return t.code
}

func (t Term) within(prec int) jen.Code {
	if !t.IsTrue() && t.prec < prec {
		return jen.Parens(t.code)
	}
	return t.Code()
}

func binary(left Term, op string, prec int, right Term) Term {
	return Term{code: jen.Add(left.within(prec)).Op(op).Add(right.within(prec + 1)), prec: prec}
}

// And joins terms with &&.
func And(terms ...Term) Term {
	all := True
	for _, t := range terms {
		switch {
		case t.IsFalse():
			return False
		case all.IsTrue():
			all = t
		case !t.IsTrue():
			all = Term{code: jen.Add(all.within(precAnd)).Op("&&").Add(t.within(precAnd)), prec: precAnd}
		}
	}
	return all
}

// Or joins terms with ||.
func Or(terms ...Term) Term {
	some := False
	for _, t := range terms {
		switch {
		case t.IsTrue():
			return True
		case some.IsFalse():
			some = t
		case !t.IsFalse():
			some = Term{code: jen.Add(some.code).Op("||").Add(t.code), prec: precOr}
		}
	}
	return some
}

// Not negates a term.
func Not(t Term) Term {
	switch {
	case t.IsTrue():
		return False
	case t.IsFalse():
		return True
	case t.negates != nil:
		return *t.negates
	}
	return Term{code: jen.Op("!").Add(t.within(precUnary)), prec: precUnary, negates: &t}
}

// If runs body when t holds.
func If(t Term, body spell.Block) spell.Block {
	switch {
	case t.IsFalse() || len(body) == 0:
		return nil
	case t.IsTrue():
		return body
	}
	return spell.Block{spell.Code("if $ {\n$\n}", t.code, body)}
}
