package index

import "sync"

// Source is an index as generated code holds it.
type Source struct {
	// V1 is the text, in version 1 of its form. A runtime that cannot read a file's version thus
	// fails to compile with it.
	V1 string

	once   sync.Once
	tables *tables
}

func (s *Source) load() *tables {
	s.once.Do(func() { s.tables = parse(s.V1).build() })
	return s.tables
}

type tables struct {
	conds, opaque int

	subjects    []subject
	atoms       []atom
	keyTests    []keyTest
	lazyAtoms   []lazyAtom
	patterns    []pattern
	regexps     []*regexpProgram
	branches    []branch
	subprograms []target
	rules       []span // of condLists

	condLists []int32
	triggers  []trigger // that wake rules
	always    span      // of triggers
	enablers  []trigger // that enable part of a subprogram

	// Literal n marks the atoms in marks[markLists[n]:markLists[n+1]].
	markLists []int32
	marks     []mark
}

// span is a part of a list.
type span struct{ from, to int32 }

type subject struct {
	// The ranges of atoms that only prove one condition give its id at once, and those of other atoms
	// that wake something give the atom. Either may be nil.
	proving, firing *intervalIndex
	addresses       *addressKeys

	automata []*automaton
	wholes   []wholeTexts
	present  []mark
	// eager says that a text's atoms wake something. Otherwise it is scanned when a program asks.
	eager bool
}

// wholeTexts are the literals of one casing that a text must equal.
type wholeTexts struct {
	*TextSet
	casing casing
	first  int32 // the number in the whole index of its literal 0
}

// atom is what follows when an atom holds.
type atom struct {
	proves  span // of condLists
	wakes   span // of triggers
	enables span // of enablers
}

func (a *atom) wakesAny() bool {
	return a.proves.from < a.proves.to || a.wakes.from < a.wakes.to || a.enables.from < a.enables.to
}

// mark is twice the number of an atom, plus one if it wakes something.
type mark int32

// keyTest judges an atom of ranges. Such atoms are not marked: a key may lie in most of them.
type keyTest struct {
	keyRange            // around them all
	exactly  *NumberSet // or nil, if it is one range
	subject  int32
}

// lazyAtom is an atom of a text that is not scanned until a program asks.
type lazyAtom struct{ subject, atom int32 }

type casing uint8

const (
	exact casing = iota
	lower
	upper
)

type place uint8

const (
	anywhere place = iota
	suffix
	prefix
	whole
)

type literal struct {
	text   string
	atom   int32
	casing casing
	place  place
}

type pattern struct {
	wildcards string
	isGlob    bool           // or else they are for LIKE
	regexp    *regexpProgram // or nil
	shortest  int
	subject   int32
	casing    casing
}

type trigger struct {
	goal  int32
	entry target
}

// target is a branch, or the end of a program.
type target int32

const (
	accept target = -1
	reject target = -2
)

type branch struct {
	test    test
	operand int32
	yes, no target
}

type test uint8

const (
	isMarked test = iota
	patternFits
	opaqueIsTrue
	opaqueIsFalse
	subprogramAccepts
	keyFits
	lazyAtomHolds
)
