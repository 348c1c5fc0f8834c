package index

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// parsed is the text of an index, read but with no lookups built. What is damaged panics.
type parsed struct {
	*tables
	cuts       [][]netip.Addr // by subject
	literals   [][]literal    // by subject
	conditions []condition    // by atom
}

// condition is when an atom holds, but for its literals.
type condition struct {
	subject int32
	ranges  []keyRange
	present bool
}

var (
	casingWords = []string{exact: "exact", lower: "lower", upper: "upper"}
	placeWords  = []string{anywhere: "anywhere", suffix: "suffix", prefix: "prefix", whole: "whole"}
	syntaxWords = []string{"like", "glob", "regexp"}
	testWords   = []string{isMarked: "atom", patternFits: "pattern", opaqueIsTrue: "true", opaqueIsFalse: "false", subprogramAccepts: "call"}
)

func parse(text string) *parsed {
	p := &parsed{tables: &tables{}}
	for line := range strings.Lines(text) {
		if w := (words{strings.TrimSpace(line)}); w.rest == "" {
			continue
		} else if line[0] == '\t' {
			p.detail(&w)
		} else {
			p.item(&w)
		}
	}
	return p
}

func (p *parsed) item(w *words) {
	switch keyword := w.next(); keyword {
	case "conds":
		p.conds = int(w.number())
	case "subject":
		w.expect(len(p.subjects))
		p.subjects, p.cuts, p.literals = append(p.subjects, subject{}), append(p.cuts, nil), append(p.literals, nil)
	case "atom":
		w.expect(len(p.atoms))
		p.atoms, p.conditions = append(p.atoms, atom{}), append(p.conditions, condition{subject: w.number()})
	case "pattern":
		w.expect(len(p.patterns))
		p.patterns = append(p.patterns, p.pattern(w))
	case "opaque":
		w.expect(p.opaque)
		p.opaque++
	case "branch":
		w.expect(len(p.branches))
		p.branches = append(p.branches, branch{test(w.oneOf(testWords)), w.number(), w.target(), w.target()})
	case "subprogram":
		w.expect(len(p.subprograms))
		p.subprograms = append(p.subprograms, w.target())
	case "rule":
		w.expect(len(p.rules))
		p.rules = append(p.rules, p.condList(w))
	case "always":
		extend(&p.always, &p.triggers, w.trigger())
	default:
		damaged(keyword)
	}
}

func (p *parsed) detail(w *words) {
	keyword := w.next()
	if keyword == "cut" {
		last := &p.cuts[len(p.cuts)-1]
		*last = append(*last, must(netip.ParseAddr(w.next())))
		return
	}
	last := len(p.atoms) - 1
	switch a, c := &p.atoms[last], &p.conditions[last]; keyword {
	case "range":
		c.ranges = append(c.ranges, keyRange{w.key(), w.key()})
	case "literal":
		l := literal{atom: int32(last), casing: casing(w.oneOf(casingWords)), place: place(w.oneOf(placeWords)), text: w.quoted()}
		p.literals[c.subject] = append(p.literals[c.subject], l)
	case "present":
		c.present = true
	case "proves":
		a.proves = p.condList(w)
	case "wakes":
		extend(&a.wakes, &p.triggers, w.trigger())
	case "enables":
		extend(&a.enables, &p.enablers, w.trigger())
	default:
		damaged(keyword)
	}
}

func (p *parsed) pattern(w *words) pattern {
	read := pattern{subject: w.number(), casing: casing(w.oneOf(casingWords))}
	syntax := syntaxWords[w.oneOf(syntaxWords)]
	if read.shortest = int(w.number()); syntax != "regexp" {
		read.wildcards, read.isGlob = w.quoted(), syntax == "glob"
	} else {
		read.regexp = compileRegexp(w.quoted(), int32(len(p.regexps)))
		p.regexps = append(p.regexps, read.regexp)
	}
	return read
}

func (p *parsed) condList(w *words) (conds span) {
	for w.rest != "" {
		extend(&conds, &p.condLists, w.number())
	}
	return conds
}

// extend adds an item to a span that is empty, or lies at the end of the list.
func extend[T any](s *span, list *[]T, item T) {
	if s.from == s.to {
		s.from = int32(len(*list))
	}
	*list = append(*list, item)
	s.to = int32(len(*list))
}

func damaged(word string) { must(0, fmt.Errorf("unexpected %q", word)) }

// words is what remains of a line.
type words struct{ rest string }

func (w *words) next() (word string) {
	word, w.rest, _ = strings.Cut(w.rest, " ")
	return word
}

func (w *words) key() int64     { return must(strconv.ParseInt(w.next(), 10, 64)) }
func (w *words) number() int32  { return int32(must(strconv.Atoi(w.next()))) }
func (w *words) quoted() string { return must(strconv.Unquote(w.rest)) }

func (w *words) expect(number int) {
	if found := int(w.number()); found != number {
		damaged(strconv.Itoa(found))
	}
}

func (w *words) oneOf(choices []string) int {
	word := w.next()
	choice := slices.Index(choices, word)
	if choice < 0 {
		damaged(word)
	}
	return choice
}

func (w *words) target() target {
	switch word := w.next(); word {
	case "accept":
		return accept
	case "reject":
		return reject
	default:
		return target(must(strconv.Atoi(word)))
	}
}

func (w *words) trigger() trigger { return trigger{w.number(), w.target()} }
