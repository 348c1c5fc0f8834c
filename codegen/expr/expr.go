// Package expr spells checked expressions as inline Go, with SQL's nulls.
package expr

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
)

// Value is an expression in Go. Code is safe to evaluate even when it is not Valid.
type Value struct {
	Code  Term
	Valid Term
	// Scratch marks a string that lasts only until runtime.Text is reset, and Kept one that is
	// known not to be borrowed.
	Scratch, Kept bool
}

// Speller spells the expressions of one place in the generated code.
type Speller struct {
	// Leaf spells any node but a Const or a Call of a built-in, in the Go type that gosrc.Names.Type gives it.
	Leaf      func(ir.Expr) Value
	Constants *Constants
	Text      string // Go for the runtime.Text that the functions of texts use
	Core      string // Go for the runtime.Core that hour and weekday use
	Settings  string // Go for the scan.Settings of the input, where one is being read
}

// Holds spells whether a condition is true, not false or null.
func (s Speller) Holds(e ir.Expr) Term { return s.is(e, true) }

func (s Speller) is(e ir.Expr, want bool) Term {
	if call, ok := e.(*ir.Call); ok {
		switch call.Op {
		case ir.OpNot:
			return s.is(call.Args[0], !want)
		case ir.OpAny, ir.OpAll:
			return s.quantified(call, want)
		case ir.OpAnd, ir.OpOr:
			terms := make([]Term, len(call.Args))
			for i, arg := range call.Args {
				terms[i] = s.is(arg, want)
			}
			if call.Op == ir.OpAnd == want {
				return And(terms...)
			}
			return Or(terms...)
		}
	}
	v := s.Value(e)
	if want {
		return And(v.Valid, v.Code)
	}
	return And(v.Valid, Not(v.Code))
}

// Value spells e as it is computed: times and durations are int64 nanoseconds, and no address is IPv4-mapped.
func (s Speller) Value(e ir.Expr) Value {
	switch e := e.(type) {
	case *ir.Const:
		return s.constant(e)
	case *ir.Item:
		return Value{Code: Computed(Atom(e.Name()), e.T)}
	case *ir.Call:
		if e.Op != ir.OpGo {
			return s.call(e)
		}
	}
	v := s.Leaf(e)
	v.Code = Computed(v.Code, e.Type())
	return v
}

// Stored spells e in the Go type of a field or column.
func (s Speller) Stored(e ir.Expr) Value {
	switch e := e.(type) {
	case *ir.Const:
	case *ir.Item:
		return Value{Code: Atom(e.Name())}
	case *ir.Call:
		if e.Op == ir.OpItem {
			return s.storedItem(e)
		}
		if e.Op == ir.OpGo {
			return s.Leaf(e)
		}
		if e.Op == ir.OpCoalesce && sameTypes(e) {
			return coalesce(e.Args, s.Stored)
		}
	default:
		return s.Leaf(e)
	}
	v := s.Value(e)
	switch t := e.Type(); {
	case t.Kind == ir.Duration:
		v.Code = Atom("time.Duration($)", v.Code)
	case t.Kind == ir.Time && t.Unit == 0:
		v.Code = Atom("runtime.Time($)", v.Code)
	case t.Kind == ir.Time:
		v.Code = Atom("runtime.TimeIn($, $)", v.Code, Unit(t))
	}
	return v
}

func sameTypes(e *ir.Call) bool {
	for _, arg := range e.Args {
		if arg.Type() != e.T {
			return false
		}
	}
	return true
}

// Computed converts a stored value of type t to the form in which it is computed.
func Computed(stored Term, t ir.Type) Term {
	switch {
	case t.List:
	case t.Kind == ir.IP:
		return Atom("$.Unmap()", stored)
	case t.Kind == ir.Duration:
		return Atom("int64($)", stored)
	case t.Kind == ir.Time && t.Unit == 0:
		return Atom("runtime.Nanos($)", stored)
	case t.Kind == ir.Time:
		return Atom("runtime.NanosIn($, $)", stored, Unit(t))
	}
	return stored
}

// Unit spells the nanoseconds in one unit of a time that is stored as a number.
func Unit(t ir.Type) string { return Whole(int64(t.Unit)) }

// Whole spells an untyped constant, with long ones in groups of three digits.
func Whole(n int64) string {
	digits := strconv.FormatInt(n, 10)
	if n < 100_000 {
		return digits
	}
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "_" + digits[at:]
	}
	return digits
}

func (s Speller) constant(c *ir.Const) Value {
	v := Value{Kept: true}
	if c.Null {
		v.Valid = False
	}
	switch c.T.Kind {
	case ir.Bool:
		if !c.Bool {
			v.Code = False
		}
	case ir.IP:
		v.Code = s.Constants.address(c)
	default:
		v.Code = literal(c)
	}
	return v
}

// LiteralTerm is Literal as a Term.
func LiteralTerm(c *ir.Const) Term { return literal(c) }

// Literal spells a constant number or string.
func Literal(c *ir.Const) jen.Code { return literal(c).Code() }

func literal(c *ir.Const) Term {
	text := Whole(c.Int)
	switch c.T.Kind {
	case ir.String:
		return Constant(strconv.Quote(c.String))
	case ir.Float:
		if text = strconv.FormatFloat(c.Float+0, 'g', -1, 64); !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
	}
	return Constant(text)
}

func coalesce(args []ir.Expr, spellArg func(ir.Expr) Value) Value {
	first := spellArg(args[0])
	if len(args) == 1 || first.Valid.IsTrue() {
		return first
	}
	rest := coalesce(args[1:], spellArg)
	if first.Valid.IsFalse() {
		return rest
	}
	return Value{
		Code:    Atom("runtime.Pick($, $, $)", first.Valid, typed(first.Code, args[0]), rest.Code),
		Valid:   Or(first.Valid, rest.Valid),
		Scratch: first.Scratch || rest.Scratch,
		Kept:    first.Kept && rest.Kept,
	}
}

// typed keeps Go from reading a whole constant as an int.
func typed(code Term, e ir.Expr) Term {
	if c, ok := e.(*ir.Const); ok && c.T.Kind == ir.Int {
		return Atom("int64($)", code)
	}
	return code
}

// Constants collects the package-level values that expressions need.
type Constants struct {
	Names gosrc.Names
	Decls gosrc.Block
	// Stem keeps the names of two collections in one file apart.
	Stem  string
	known map[string]string
}

func (c *Constants) declare(kind, identity string, declaration func(name string) jen.Code) string {
	if c.known == nil {
		c.known = map[string]string{}
	}
	name, ok := c.known[kind+identity]
	if !ok {
		name = c.Names.Private(fmt.Sprint(c.Stem, kind, len(c.known)+1))
		c.known[kind+identity] = name
		c.Decls = append(c.Decls, declaration(name))
	}
	return name
}

func (c *Constants) address(k *ir.Const) Term {
	if !k.IP.IsValid() {
		return Atom("(netip.Addr{})")
	}
	return Atom(c.declare("Address", k.IP.String(), func(name string) jen.Code {
		return gosrc.Code("var $ = netip.MustParseAddr($)", name, jen.Lit(k.IP.String()))
	}))
}
