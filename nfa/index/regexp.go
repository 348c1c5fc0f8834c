package index

// The literals that a regular expression needs are found from its syntax tree, leaves first. A node
// either has a small set of texts that are all it can match, or a list of needs. A concatenation
// multiplies neighbouring sets out until they would grow too large, and each product is a need.
//
// The literals are looked for in lower case, unless the text is in upper case already. That serves
// (?i), and shares the scan that ILIKE makes. Lower case does not unite all that (?i) does: s also
// matches U+017F, which is its own lower case. Rather than double a set at each s, every need is also
// met by such a stray rune alone.

import (
	"regexp/syntax"
	"slices"
	"unicode"
)

const (
	mostClassRunes = 6  // after casing; enough for \s
	mostProducts   = 32 // texts in one set
	mostUnrolled   = 8  // copies of a repeated node
)

// analyseRegexp returns what a text must show to match, and the fewest code points that it can have.
func analyseRegexp(source string, casing Casing) (needs []need, shortest int) {
	re, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		panic("index: an unchecked regular expression: " + err.Error())
	}
	a := &analyser{casing: Lower, recase: unicode.ToLower}
	if casing == Upper {
		a.casing, a.recase = Upper, unicode.ToUpper
	}
	needs = a.needsOf(a.analyse(re))
	for i := range needs {
		needs[i] = slices.Concat(needs[i], a.strays)
	}
	return needs, shortestMatch(re)
}

type analyser struct {
	casing Casing
	recase func(rune) rune
	strays need
}

// summary is what is known of a node's matches. If texts is not nil, each match is one of them.
type summary struct {
	texts []string
	needs []need
}

var emptyMatch = []string{""}

func (a *analyser) analyse(re *syntax.Regexp) summary {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return summary{texts: emptyMatch}
	case syntax.OpLiteral:
		return summary{texts: []string{a.literal(re)}}
	case syntax.OpCharClass:
		return summary{texts: a.class(re.Rune)}
	case syntax.OpCapture:
		return a.analyse(re.Sub[0])
	case syntax.OpQuest:
		return a.either([]summary{a.analyse(re.Sub[0]), {texts: emptyMatch}})
	case syntax.OpAlternate:
		choices := make([]summary, len(re.Sub))
		for i, sub := range re.Sub {
			choices[i] = a.analyse(sub)
		}
		return a.either(choices)
	case syntax.OpConcat:
		return a.sequence(re.Sub)
	case syntax.OpPlus, syntax.OpRepeat:
		return a.sequence([]*syntax.Regexp{re})
	}
	return summary{}
}

func (a *analyser) literal(re *syntax.Regexp) string {
	runes := make([]rune, len(re.Rune))
	for i, r := range re.Rune {
		runes[i] = a.recase(r)
		for other := unicode.SimpleFold(r); re.Flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
			stray := Literal{a.casing, Anywhere, string(a.recase(other))}
			if a.recase(other) != runes[i] && !slices.Contains(a.strays, stray) {
				a.strays = append(a.strays, stray)
			}
		}
	}
	return string(runes)
}

// class returns the members of a small class, and nil for a large one.
func (a *analyser) class(bounds []rune) (texts []string) {
	for pair := range slices.Chunk(bounds, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if text := string(a.recase(r)); !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
			if len(texts) > mostClassRunes {
				return nil
			}
		}
	}
	return texts
}

func (a *analyser) either(choices []summary) summary {
	var texts []string
	complete := true
	for _, choice := range choices {
		texts, complete = append(texts, choice.texts...), complete && choice.texts != nil
	}
	if complete && len(texts) <= mostProducts {
		return summary{texts: texts}
	}
	var some need
	for _, choice := range choices {
		needs := a.needsOf(choice)
		if len(needs) == 0 {
			return summary{}
		}
		some = append(some, slices.MinFunc(needs, byChance)...)
	}
	return summary{needs: []need{some}}
}

func (a *analyser) sequence(parts []*syntax.Regexp) summary {
	var needs []need
	run, unbroken := emptyMatch, true
	restart := func(with []string) {
		needs = append(needs, a.needsOf(summary{texts: run})...)
		run, unbroken = with, false
	}
	for _, part := range parts {
		body, least, fixed := repetition(part)
		s := summary{}
		if least > 0 {
			s = a.analyse(body)
		}
		if s.texts == nil {
			restart(emptyMatch)
			needs = append(needs, s.needs...)
			continue
		}
		for range min(least, mostUnrolled) {
			if len(run)*len(s.texts) > mostProducts {
				restart(emptyMatch)
			}
			run = product(run, s.texts)
		}
		if !fixed || least > mostUnrolled {
			restart(s.texts) // the last copy stands right before what follows
		}
	}
	if unbroken {
		return summary{texts: run}
	}
	restart(nil)
	return summary{needs: needs}
}

// repetition reads any node as a body that stands at least so many times, or exactly so many.
func repetition(re *syntax.Regexp) (body *syntax.Regexp, least int, fixed bool) {
	switch re.Op {
	case syntax.OpPlus:
		return re.Sub[0], 1, false
	case syntax.OpRepeat:
		return re.Sub[0], re.Min, re.Min == re.Max
	}
	return re, 1, true
}

// product joins each head to each tail.
func product(heads, tails []string) (joined []string) {
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, head+tail)
		}
	}
	return joined
}

func (a *analyser) needsOf(s summary) []need {
	if s.texts == nil || slices.Contains(s.texts, "") {
		return s.needs
	}
	some := make(need, len(s.texts))
	for i, text := range s.texts {
		some[i] = Literal{a.casing, Anywhere, text}
	}
	return []need{some}
}

func shortestMatch(re *syntax.Regexp) (runes int) {
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 1
	case syntax.OpCapture, syntax.OpPlus:
		return shortestMatch(re.Sub[0])
	case syntax.OpRepeat:
		return re.Min * shortestMatch(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			runes += shortestMatch(sub)
		}
	case syntax.OpAlternate:
		runes = shortestMatch(re.Sub[0])
		for _, sub := range re.Sub[1:] {
			runes = min(runes, shortestMatch(sub))
		}
	}
	return runes
}
