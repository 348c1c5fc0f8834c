package sets

// Each pattern gives the longest literal that a text must show to fit it. One automaton finds those
// literals, and only the patterns that they lead to are tried, with the few that have none.

import (
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/index"
)

// Syntax is a language of patterns.
type Syntax uint8

// The languages of LIKE, GLOB and MATCHES.
const (
	Like Syntax = iota
	Glob
	Regexp
)

// Pattern is a way to read a set's items as patterns.
type Pattern struct {
	Syntax Syntax
	Folds  bool // both sides are put in lower case
}

type patterns struct {
	Pattern
	sources []string
	regexps []*regexp.Regexp

	byLiteral map[string][]int32 // until finish
	finder    *index.Finder      // nil if no pattern has a literal
	needing   [][]int32          // for each literal of the finder, its patterns
	always    []int32
}

func (p *patterns) add(source string) (err error) {
	if limit := runtime.Pick(p.Syntax == Regexp, MaxRegexps, MaxPatterns); len(p.sources) == limit {
		return fmt.Errorf("the set has more than the limit of %d patterns", limit)
	}
	if p.Folds {
		source = strings.ToLower(source)
	}
	var literal string
	switch p.Syntax {
	case Like:
		literal = likeLiteral(source)
	case Glob:
		literal, err = globLiteral(source)
	case Regexp:
		literal, err = p.compile(source)
	}
	if p.byLiteral == nil {
		p.byLiteral = map[string][]int32{}
	}
	p.byLiteral[literal], p.sources = append(p.byLiteral[literal], int32(len(p.sources))), append(p.sources, source)
	return err
}

func (p *patterns) finish() {
	p.always = p.byLiteral[""]
	delete(p.byLiteral, "")
	literals := slices.Sorted(maps.Keys(p.byLiteral))
	for _, literal := range literals {
		p.needing = append(p.needing, p.byLiteral[literal])
	}
	if p.byLiteral = nil; literals != nil {
		p.finder = index.NewFinder(literals)
	}
}

func longer(a, b string) string { return runtime.Pick(len(b) > len(a), b, a) }

// likeLiteral takes a backslash for a break, which only shortens the literal.
func likeLiteral(like string) (literal string) {
	for part := range strings.FieldsFuncSeq(like, func(r rune) bool { return r == '%' || r == '_' || r == '\\' }) {
		literal = longer(literal, part)
	}
	return literal
}

func globLiteral(glob string) (literal string, err error) {
	for rest := glob; ; {
		at := strings.IndexAny(rest, "*?[")
		if at < 0 {
			return longer(literal, rest), nil
		}
		isClass := rest[at] == '['
		if literal, rest = longer(literal, rest[:at]), rest[at+1:]; !isClass {
			continue
		}
		rest = strings.TrimPrefix(rest, "^")
		end := 1 + strings.IndexByte(rest[min(1, len(rest)):], ']') // a ] that comes first is a member
		if end == 0 {
			return "", fmt.Errorf("bad glob %.100q: a [ is not closed; a plain one is written [[]", glob)
		}
		for members := []rune(rest[:end]); len(members) > 2; members = members[runtime.Pick(members[1] == '-', 3, 1):] {
			if members[1] == '-' && members[0] > members[2] {
				return "", fmt.Errorf("bad glob %.100q: the range %q runs backwards", glob, string(members[:3]))
			}
		}
		rest = rest[end+1:]
	}
}

func (p *patterns) compile(source string) (literal string, err error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return "", fmt.Errorf("bad regular expression: %.200s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	re, err := regexp.Compile(source)
	p.regexps = append(p.regexps, re)
	return regexpLiteral(tree), err
}

func regexpLiteral(re *syntax.Regexp) (literal string) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, utf8.RuneError) { // which any stray byte matches
			return string(re.Rune)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			literal = longer(literal, regexpLiteral(sub))
		}
	}
	return literal
}

func (p *patterns) fits(text string, pattern int32) bool {
	switch p.Syntax {
	case Like:
		return runtime.Like(text, p.sources[pattern])
	case Glob:
		return runtime.Glob(text, p.sources[pattern])
	}
	return p.regexps[pattern].MatchString(text)
}

func (p *patterns) fitsOneOf(text string, some []int32) bool {
	return slices.ContainsFunc(some, func(pattern int32) bool { return p.fits(text, pattern) })
}

func (s *Set) prepare(way int, text string) (*patterns, string) {
	p := s.content.patterns[way]
	if p.Folds {
		s.text.Reset()
		text = s.text.Lower(text)
	}
	return p, text
}

// FitsAny reports whether a text fits some item, read in one of the ways of Declared.Patterns.
func (s *Set) FitsAny(way int, text string) bool {
	p, text := s.prepare(way, text)
	if s.epoch++; s.epoch == 0 {
		for _, stamps := range s.stamps {
			clear(stamps)
		}
		s.epoch = 1
	}
	accept := func(literal int32) bool { return p.fitsOneOf(text, p.needing[literal]) }
	return p.finder != nil && p.finder.Any(text, s.stamps[way], s.epoch, accept) || p.fitsOneOf(text, p.always)
}

// FitsAll reports whether it fits every item.
func (s *Set) FitsAll(way int, text string) bool {
	p, text := s.prepare(way, text)
	for pattern := range p.sources {
		if !p.fits(text, int32(pattern)) {
			return false
		}
	}
	return true
}
