package index

// A test of a text is a set of literals, or else a pattern behind the literals that it needs.

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cepgen/cepgen/compiler/ir"
)

// A pattern waits for its rarest need, and for a few more unless most texts meet them.
const (
	mostNeeds     = 3
	commonestNeed = 0.3
)

// need is a set of literals, one of which is in any text that fits a pattern.
type need []Literal

func (n need) chance() (sum float64) {
	for _, l := range n {
		sum += l.chance()
	}
	return sum
}

var places = map[ir.Op]Place{
	ir.OpEq: Whole, ir.OpNe: Whole, ir.OpIn: Whole,
	ir.OpContains: Anywhere, ir.OpStartsWith: Prefix, ir.OpEndsWith: Suffix,
}

// textTest returns a formula for a test being true, or for != being false.
func (t *translator) textTest(s *subject, test test) formula {
	if match := test.op.Info().Match; match != nil {
		fits := make([]formula, len(test.constants))
		for i, c := range test.constants {
			fits[i] = t.fits(s, match, test.casing, c.String)
		}
		if test.op.NeedsAll() {
			return t.and(fits...)
		}
		return t.or(fits...)
	}
	literals := make([]Literal, len(test.constants))
	for i, c := range test.constants {
		literals[i] = Literal{test.casing, places[test.op], c.String}
	}
	return t.shows(s, literals...)
}

func (t *translator) fits(s *subject, match *ir.TextMatch, casing Casing, source string) formula {
	if match.Syntax == ir.RegexpSyntax {
		needs, shortest := analyseRegexp(source, casing)
		return t.guarded(s, Pattern{Casing: casing, Syntax: ir.RegexpSyntax, Source: source, Shortest: shortest}, needs)
	}
	like, exact := match.AsLike(source)
	pieces, underscores := splitLike(like)
	var needs []need
	shortest := underscores
	for i, piece := range pieces {
		if piece != "" || len(pieces) == 1 {
			needs = append(needs, need{{casing, placeOf(i == 0, i == len(pieces)-1), piece}})
			shortest += utf8.RuneCountInString(piece)
		}
	}
	switch {
	case !exact:
		if match.Folds {
			source = strings.ToLower(source)
		}
		return t.guarded(s, Pattern{Casing: casing, Syntax: ir.GlobSyntax, Source: source, Shortest: shortest}, needs)
	case underscores > 0 || len(needs) > 1:
		return t.guarded(s, Pattern{Casing: casing, Syntax: ir.LikeSyntax, Source: like, Shortest: shortest}, needs)
	case len(needs) == 0:
		return t.present(s)
	}
	return t.shows(s, needs[0]...)
}

// LiteralOf reads a pattern of LIKE that has no wildcard, but for a % at either end.
func LiteralOf(like string) (l Literal, ok bool) {
	pieces, underscores := splitLike(like)
	first, last := true, true
	if len(pieces) > 1 && pieces[0] == "" {
		pieces, first = pieces[1:], false
	}
	if len(pieces) > 1 && pieces[len(pieces)-1] == "" {
		pieces, last = pieces[:len(pieces)-1], false
	}
	return Literal{Place: placeOf(first, last), Text: pieces[0]}, len(pieces) == 1 && underscores == 0
}

func placeOf(first, last bool) Place {
	switch {
	case first && last:
		return Whole
	case first:
		return Prefix
	case last:
		return Suffix
	}
	return Anywhere
}

// splitLike returns the plain texts around a pattern's wildcards, and how many of those are _.
func splitLike(source string) (pieces []string, underscores int) {
	var piece []byte
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\' && i+1 < len(source):
			i++
			piece = append(piece, source[i])
		case c == '_':
			underscores++
			fallthrough
		case c == '%':
			pieces, piece = append(pieces, string(piece)), piece[:0]
		default:
			piece = append(piece, c)
		}
	}
	return append(pieces, string(piece)), underscores
}

// guarded returns a formula that runs a pattern only once its needs are met.
func (t *translator) guarded(s *subject, p Pattern, needs []need) formula {
	slices.SortStableFunc(needs, byChance)
	var operands []formula
	if s.isList() { // a pattern runs on one text
		t.inexact = true
	} else {
		operands = append(operands, t.pattern(s, p))
	}
	for i, n := range needs[:min(len(needs), mostNeeds)] {
		if i == 0 || n.chance() <= commonestNeed {
			operands = append(operands, t.shows(s, n...))
		}
	}
	if len(needs) == 0 {
		operands = append(operands, t.present(s))
	}
	return t.and(operands...)
}

func byChance(a, b need) int { return cmp.Compare(a.chance(), b.chance()) }

// possible is false if l has an ASCII letter that its casing never leaves. The runtime counts on
// there being none, as it gives both cases of a letter one byte class.
func (l Literal) possible() bool {
	switch l.Casing {
	case Lower:
		return !strings.ContainsFunc(l.Text, func(r rune) bool { return 'A' <= r && r <= 'Z' })
	case Upper:
		return !strings.ContainsFunc(l.Text, func(r rune) bool { return 'a' <= r && r <= 'z' })
	}
	return true
}
