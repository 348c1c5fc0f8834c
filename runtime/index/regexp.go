package index

// The runes are cut wherever an instruction of a regular expression may change its answer. Stretches
// on which all instructions agree then share a class.

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// noRune lies before the start of a text, and after its end.
const noRune rune = -1

// regexpProgram is a regular expression, ready for a dfaCache.
type regexpProgram struct {
	*syntax.Prog
	number     int32
	anchored   bool // at the start of the text
	assertions syntax.EmptyOp

	ascii    [utf8.RuneSelf]int32 // classes
	cuts     []rune               // where each stretch starts
	classes  []int32              // by stretch
	examples []rune               // by class; the last is noRune
}

// compileRegexp reads an expression as regexp.MustCompile does.
func compileRegexp(source string, number int32) *regexpProgram {
	re := &regexpProgram{Prog: must(syntax.Compile(must(syntax.Parse(source, syntax.Perl)).Simplify())), number: number}
	re.anchored = re.StartCond()&syntax.EmptyBeginText != 0
	takers := re.survey()
	re.cuts = cutRunes(takers)

	known := map[string]int32{}
	for _, r := range re.cuts {
		answers := []byte{byte(re.context(r))}
		for _, inst := range takers {
			answers = append(answers, byte(count(inst.MatchRune(r))))
		}
		class, ok := known[string(answers)]
		if !ok {
			class = int32(len(re.examples))
			known[string(answers)], re.examples = class, append(re.examples, r)
		}
		re.classes = append(re.classes, class)
	}
	re.examples = append(re.examples, noRune)
	for r := range re.ascii {
		re.ascii[r] = re.classOf(rune(r))
	}
	return re
}

// survey notes the assertions, and returns the instructions that take a rune, less obvious copies.
func (re *regexpProgram) survey() (takers []*syntax.Inst) {
	type identity struct {
		single rune
		ranges *rune
		length int
		flags  uint32
	}
	seen := map[identity]bool{}
	for i := range re.Inst {
		inst := &re.Inst[i]
		if inst.Op == syntax.InstEmptyWidth {
			re.assertions |= syntax.EmptyOp(inst.Arg)
		}
		if len(inst.Rune) == 0 {
			continue
		}
		id := identity{single: inst.Rune[0], length: len(inst.Rune), flags: inst.Arg}
		if len(inst.Rune) > 1 {
			id.ranges = &inst.Rune[0]
		}
		if !seen[id] {
			seen[id], takers = true, append(takers, inst)
		}
	}
	return takers
}

func cutRunes(takers []*syntax.Inst) []rune {
	cuts := []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1} // for assertions
	for _, inst := range takers {
		if r := inst.Rune[0]; len(inst.Rune) == 1 {
			cuts = append(cuts, r, r+1)
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				cuts = append(cuts, other, other+1)
			}
			continue
		}
		for pair := range slices.Chunk(inst.Rune, 2) {
			cuts = append(cuts, pair[0], pair[1]+1)
		}
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

// context returns one rune for all that the expression's assertions take to be like r.
func (re *regexpProgram) context(r rune) rune {
	switch {
	case r == '\n' && re.assertions&(syntax.EmptyBeginLine|syntax.EmptyEndLine) != 0:
		return '\n'
	case syntax.IsWordChar(r) && re.assertions&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0:
		return 'a'
	}
	return ' '
}

func (re *regexpProgram) classOf(r rune) int32 {
	stretch, isCut := slices.BinarySearch(re.cuts, r)
	return re.classes[stretch-count(!isCut)]
}

func (re *regexpProgram) endClass() int32 { return int32(len(re.examples) - 1) }
