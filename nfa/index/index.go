// Package index plans how to find which of many conditions hold for an event, at a cost that follows
// the conditions that nearly hold, not those that exist.
//
// Each condition becomes a two-valued formula (translate.go, formula.go) over three kinds of test:
//
//   - An atom says that a subject, which is a value computed once an event, lies in a set of ranges
//     or shows one of a set of literals. One lookup or one scan of a subject decides all its atoms.
//   - A pattern is a LIKE or a glob with inner wildcards, or a regular expression. The formula puts the
//     literals that it needs before it.
//   - An opaque test is anything else, and is left to compiled Go.
//
// A formula is then woken by the rarest atoms that it cannot hold without (cost.go, wake.go), and
// what remains of it is judged by a branching program (program.go).
//
// Package codegen/index prints an Index, and runtime/index runs it.
package index

import (
	"net/netip"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Index is the plan for a list of conditions. A condition's id is its place in that list, and the
// parts of an Index refer to each other by their places too.
type Index struct {
	Conds int // how many there are

	Subjects []Subject
	Atoms    []Atom
	Patterns []Pattern
	Opaque   []ir.Expr // each may be true, false or null

	Branches    []Branch
	Subprograms []Target // where each starts; it runs at most once an event
	Rules       [][]int  // each is a list of equal conditions

	// Unwoken are the programs that run for every event, and Always the conditions that they decide.
	Unwoken []Trigger
	Always  []int
}

// Subject is a value that is computed once an event. While it is null, none of its atoms holds.
type Subject struct {
	Expr   ir.Expr
	Domain Domain
	Cuts   []netip.Addr // of Addresses, sorted; see addresses.go
}

// Domain is how a subject's values are looked up. All but Texts are turned into ordered keys.
type Domain uint8

const (
	Texts    Domain = iota
	Integers        // and times and durations, in nanoseconds
	Floats
	Bools
	Addresses
)

func (d Domain) String() string { return [...]string{"text", "int", "float", "bool", "address"}[d] }

// Atom is a test that the lookup of its subject decides. With neither Ranges nor Literals, it holds
// for any text.
type Atom struct {
	Subject  int
	Ranges   []Range   // it holds if the key is in one; they are sorted, and do not touch
	Literals []Literal // it holds if the text shows one

	Proves  []int     // the conditions that are just this atom
	Wakes   []Trigger // each Goal is a rule
	Enables []Trigger // each Goal is a subprogram, and the program runs only if that is called
}

func (a *Atom) wakesAny() bool { return len(a.Proves)+len(a.Wakes)+len(a.Enables) > 0 }

// Trigger says that a rule or a subprogram holds if the program at Entry accepts.
type Trigger struct {
	Entry Target
	Goal  int
}

// Range holds the keys from Low to High, both included.
type Range struct{ Low, High int64 }

// Literal is a text to look for, byte by byte, in a subject that has been given a casing.
type Literal struct {
	Casing Casing
	Place  Place
	Text   string
}

// Casing is what is done to a text before it is tested.
type Casing uint8

const (
	Exact Casing = iota
	Lower
	Upper
)

func (c Casing) String() string { return [...]string{"exact", "lower", "upper"}[c] }

// Place is where in a text a literal must stand.
type Place uint8

const (
	Anywhere Place = iota
	Prefix
	Suffix
	Whole
)

func (p Place) String() string { return [...]string{"anywhere", "prefix", "suffix", "whole"}[p] }

// Pattern is a test of a text that is run on demand, at most once an event.
type Pattern struct {
	Subject  int
	Casing   Casing
	Syntax   ir.Syntax
	Source   string
	Shortest int // no text of fewer code points fits
}

// Branch is an instruction of the branching programs. It leads only to earlier branches.
type Branch struct {
	Test    Test
	Operand int
	Yes, No Target
}

// Test is what a branch asks of its operand.
type Test uint8

const (
	AtomHolds Test = iota
	PatternFits
	OpaqueIsTrue
	OpaqueIsFalse
	SubprogramAccepts
)

func (t Test) String() string { return [...]string{"atom", "pattern", "true", "false", "call"}[t] }

// Target is a place in Index.Branches, or the end of a program.
type Target int

const (
	Accept Target = -1
	Reject Target = -2
)

// Build plans an index of boolean expressions. A condition holds when it is true, not false or null.
//
// Leaves other than fields and constants are values of which nothing is assumed. Two are the same
// value if they are one pointer, or read one path of a tree. A user's function is called only where
// the condition, read from left to right, would call it.
func Build(conds []ir.Expr) *Index {
	t := newTranslator(conds)
	roots := make([]formula, len(conds))
	for i, cond := range conds {
		roots[i] = t.is(cond, true)
	}
	return newPlanner(t.formulas, roots).plan(roots)
}
