package index

import (
	"cmp"
	"slices"
	"strings"
)

// build makes each subject's lookups, and chooses how each branch tests its atom.
func (p *parsed) build() *tables {
	proving, firing := make([][]interval, len(p.subjects)), make([][]interval, len(p.subjects))
	for i, c := range p.conditions {
		s, a := &p.subjects[c.subject], p.atoms[i]
		if c.present {
			s.present = append(s.present, p.mark(int32(i)))
		}
		if !a.wakesAny() {
			continue
		}
		s.eager = s.eager || !c.present
		list, id := &firing[c.subject], int32(i)
		if a == (atom{proves: span{a.proves.from, a.proves.from + 1}}) {
			list, id = &proving[c.subject], p.condLists[a.proves.from]
		}
		for _, r := range c.ranges {
			*list = append(*list, interval{r, id})
		}
	}
	for i := range p.subjects {
		s := &p.subjects[i]
		s.proving, s.firing = newIntervalIndex(proving[i]), newIntervalIndex(firing[i])
		if p.cuts[i] != nil {
			s.addresses = newAddressKeys(p.cuts[i])
		}
		p.buildTexts(s, p.literals[i])
	}
	p.markLists = append(p.markLists, int32(len(p.marks)))
	p.specialiseBranches()
	return p.tables
}

func (p *parsed) mark(atom int32) mark { return mark(2*atom) + mark(count(p.atoms[atom].wakesAny())) }

// compareLiterals groups literals by the lookup that finds them, and sorts them as words of a trie.
func compareLiterals(a, b literal) int {
	if order := cmp.Compare(a.group(), b.group()); order != 0 {
		return order
	}
	if order := strings.Compare(a.text, b.text); order != 0 {
		return order
	}
	return cmp.Compare(a.place, b.place)
}

func (l literal) group() int { return int(l.casing)<<2 | int(max(l.place, suffix)) }

func (p *parsed) buildTexts(s *subject, literals []literal) {
	slices.SortFunc(literals, compareLiterals)
	for len(literals) > 0 {
		head, first := literals[0], int32(len(p.markLists))
		var distinct []literal
		for ; len(literals) > 0 && sameLookup(literals[0], head); literals = literals[1:] {
			if len(distinct) == 0 || compareLiterals(distinct[len(distinct)-1], literals[0]) != 0 {
				distinct, p.markLists = append(distinct, literals[0]), append(p.markLists, int32(len(p.marks)))
			}
			p.marks = append(p.marks, p.mark(literals[0].atom))
		}
		if head.place != whole {
			s.automata = append(s.automata, newAutomaton(distinct, first, len(p.subjects)))
			continue
		}
		texts := make([]string, len(distinct))
		for i, l := range distinct {
			texts[i] = l.text
		}
		s.wholes = append(s.wholes, wholeTexts{NewTextSet(texts), head.casing, first})
	}
}

func sameLookup(a, b literal) bool {
	return a.casing == b.casing && (a.place == whole) == (b.place == whole)
}

func (p *parsed) specialiseBranches() {
	keyTests := map[int32]int32{} // by atom
	for i := range p.branches {
		b := &p.branches[i]
		if b.test != isMarked {
			continue
		}
		switch c := p.conditions[b.operand]; {
		case c.ranges != nil:
			place, known := keyTests[b.operand]
			if !known {
				place = int32(len(p.keyTests))
				keyTests[b.operand], p.keyTests = place, append(p.keyTests, newKeyTest(c))
			}
			b.test, b.operand = keyFits, place
		case !c.present && !p.subjects[c.subject].eager:
			p.lazyAtoms = append(p.lazyAtoms, lazyAtom{c.subject, b.operand})
			b.test, b.operand = lazyAtomHolds, int32(len(p.lazyAtoms)-1)
		}
	}
}

func newKeyTest(c condition) keyTest {
	t := keyTest{keyRange: keyRange{c.ranges[0].low, c.ranges[len(c.ranges)-1].high}, subject: c.subject}
	if len(c.ranges) > 1 {
		t.exactly = newRangeSet(c.ranges)
	}
	return t
}
