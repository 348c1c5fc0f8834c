package expr

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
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
	text    string // equal only for terms that mean the same
	negates *Term
	origins []string // where in the queries its parts were written

	operands    []Term // of && or ||
	constant    bool
	subject, op string // of a comparison with a constant
}

// True and False are folded away by And, Or and Not.
var (
	True  = Term{}
	False = Term{code: jen.False(), prec: precAtom, text: "false"}
)

// Atom is an operand, such as a selector or a call, written as for gosrc.Code.
func Atom(format string, args ...any) Term { return term(precAtom, format, args) }

// Test is a comparison, written as for gosrc.Code.
func Test(format string, args ...any) Term { return term(precCompare, format, args) }

func term(prec int, format string, args []any) Term {
	text, pieces := "", strings.Split(format, "$")
	for i, arg := range args {
		switch text += pieces[i]; arg := arg.(type) {
		case Term:
			args[i], text = arg.Code(), text+arg.text
		case jen.Code:
			text += fmt.Sprint("code", opaque.Add(1))
		default:
			text += fmt.Sprint(arg)
		}
	}
	return Term{code: gosrc.Code(format, args...), prec: prec, text: text + pieces[len(args)]}
}

// opaque numbers the pieces of code that cannot be compared.
var opaque atomic.Int64

// Constant is a literal or a constant's name, in Go. Different spellings must have different values.
func Constant(text string) Term {
	t := Atom("$", text)
	if t.constant = true; text[0] == '-' {
		t.prec = precAdd
	}
	return t
}

// Equal compares two terms.
func Equal(left, right Term) Term { return binary(left, "==", precCompare, right) }

// From notes where in the queries t was written.
func (t Term) From(origin string) Term {
	t.origins = []string{origin}
	return t
}

// Origins is a comment with what From has noted of t's parts, if anything.
func (t Term) Origins() jen.Code {
	var distinct []string
	for _, origin := range t.origins {
		if !slices.Contains(distinct, origin) {
			distinct = append(distinct, origin)
		}
	}
	if distinct == nil {
		return jen.Null()
	}
	return gosrc.Comment("%s", strings.Join(distinct, ", "))
}

// IsTrue reports whether t is the constant true.
func (t Term) IsTrue() bool { return t.code == nil }

// IsFalse reports whether t is the constant false.
func (t Term) IsFalse() bool { return t.text == False.text }

// Code returns t without parentheses.
func (t Term) Code() jen.Code {
	if t.IsTrue() {
		return jen.True()
	}
	return t.code
}

func (t Term) within(prec int) jen.Code {
	if !t.IsTrue() && t.prec < prec {
		return gosrc.Code("($)", t.code)
	}
	return t.Code()
}

func binary(left Term, op string, prec int, right Term) Term {
	if left.constant && !right.constant && (op == "==" || op == "!=") {
		left, right = right, left
	}
	if whole, ok := strings.CutSuffix(right.text, ".0"); ok && right.constant && !left.constant && prec == precCompare {
		right = Constant(whole) // it takes the other side's type
	}
	t := Term{code: jen.Add(left.within(prec)).Op(op).Add(right.within(prec + 1)), prec: prec}
	if t.text = "(" + left.text + op + right.text + ")"; right.constant {
		t.subject, t.op = left.text, op
	}
	return t
}

// And joins terms with &&.
func And(terms ...Term) Term { return join(terms, precAnd, "&&", "==", True, False) }

// Or joins terms with ||.
func Or(terms ...Term) Term { return join(terms, precOr, "||", "!=", False, True) }

// join folds constants, and also what go vet would object to: an operand that stands twice, and
// one value compared with two constants in a way that settles the result.
func join(terms []Term, prec int, op, settling string, neutral, decisive Term) Term {
	var operands []Term
	for _, t := range terms {
		if t.prec == prec {
			operands = append(operands, t.operands...)
			operands[len(operands)-1].origins = t.origins
		} else if t.text != neutral.text {
			operands = append(operands, t)
		}
	}
	all := neutral
	seen, compared := map[string]bool{}, map[string]bool{}
	for _, t := range operands {
		if seen[t.text] {
			continue
		}
		if t.text == decisive.text || t.op == settling && compared[t.subject] {
			return decisive
		}
		if seen[t.text] = true; t.op == settling {
			compared[t.subject] = true
		}
		switch {
		case len(seen) == 1:
			all = t
		case len(seen) == 2:
			first := all
			all = binary(first, op, prec, t)
			all.operands = []Term{first, t}
		default:
			earlier := all.operands
			all = binary(all, op, prec, t)
			all.operands = append(earlier, t)
		}
	}
	if len(seen) > 1 {
		all.origins = nil
		for _, t := range all.operands {
			all.origins = append(all.origins, t.origins...)
		}
	}
	return all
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
	return Term{code: jen.Op("!").Add(t.within(precUnary)), prec: precUnary, text: "!" + t.text, negates: &t, origins: t.origins}
}

// If runs body when t holds.
func If(t Term, body gosrc.Block) gosrc.Block {
	switch {
	case t.IsFalse() || len(body) == 0:
		return nil
	case t.IsTrue():
		return body
	}
	return gosrc.Block{gosrc.Code("if $ { $\n$\n}", t.code, t.Origins(), body)}
}
