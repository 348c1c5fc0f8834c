package index

// Package regexp turns a text away quickly by its start, but reads all of it to find a wrong end. So
// for an expression that is anchored at the end, the few texts that can end a match are found from its
// syntax tree, by multiplying out its last parts from right to left.

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

const mostEndings = 8

// Endings returns texts of which one ends each text that a regular expression matches, or nil.
func Endings(source string) []string {
	re, err := syntax.Parse(source, syntax.Perl)
	if err != nil || re.Op != syntax.OpConcat || re.Sub[len(re.Sub)-1].Op != syntax.OpEndText {
		return nil
	}
	texts, _ := endings(re)
	// U+FFFD also matches any broken byte.
	if slices.ContainsFunc(texts, func(text string) bool { return text == "" || strings.ContainsRune(text, utf8.RuneError) }) {
		return nil
	}
	return texts
}

// endings returns how a node's matches end. If whole is set, nothing comes before those texts.
func endings(re *syntax.Regexp) (texts []string, whole bool) {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText:
		texts, whole = emptyMatch, true
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			texts, whole = []string{string(re.Rune)}, true
		}
	case syntax.OpCharClass:
		asIs := analyser{recase: func(r rune) rune { return r }}
		texts, whole = asIs.class(re.Rune), true
	case syntax.OpCapture:
		return endings(re.Sub[0])
	case syntax.OpAlternate:
		whole = true
		for _, sub := range re.Sub {
			some, complete := endings(sub)
			texts, whole = append(texts, some...), whole && complete
		}
	case syntax.OpConcat:
		texts, whole = emptyMatch, true
		for i := len(re.Sub) - 1; i >= 0 && whole; i-- {
			heads, complete := endings(re.Sub[i])
			if len(heads)*len(texts) > mostEndings {
				return texts, false
			}
			texts, whole = product(heads, texts), complete
		}
	}
	if len(texts) == 0 || len(texts) > mostEndings {
		return emptyMatch, false
	}
	return texts, whole
}
