package expr

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa/index"
)

// textMatch spells LIKE, GLOB, MATCHES and their kin.
func (s Speller) textMatch(e *ir.Call) Value {
	match, v := e.Op.Info().Match, s.Value(e.Args[0])
	if index.IsLongPatternList(e) {
		return Value{Code: Atom("$.Fits($.Workspaces(), $)", s.patternList(e), s.Text, v.Code), Valid: v.Valid}
	}
	text := s.folded(match, v.Code)
	if len(e.Args) > 2 {
		return Value{Code: Atom("$($)", s.fitsFunction(e), text), Valid: v.Valid}
	}
	if pattern, ok := e.Args[1].(*ir.Const); ok {
		return Value{Code: s.fits(match, text, pattern.String), Valid: v.Valid}
	}
	pattern := s.Value(e.Args[1])
	return Value{Code: Atom(interpreters[match.Syntax], text, s.folded(match, pattern.Code)), Valid: And(v.Valid, pattern.Valid)}
}

var interpreters = map[ir.Syntax]string{ir.LikeSyntax: "runtime.Like($, $)", ir.GlobSyntax: "runtime.Glob($, $)"}

func (s Speller) folded(match *ir.TextMatch, text Term) Term {
	if match.Folds {
		return Atom("$.Lower($)", s.Text, text)
	}
	return text
}

// ofText is a test of patterns, with a plain text in place of its subject.
func ofText(e *ir.Call) *ir.Call {
	text := &ir.FieldRef{Field: &ir.Field{Name: "text", Type: ir.Type{Kind: ir.String}}}
	return &ir.Call{Op: e.Op, T: e.T, Args: append([]ir.Expr{text}, e.Args[1:]...)}
}

// patternList declares a long list as data.
func (s Speller) patternList(e *ir.Call) string {
	test := ofText(e)
	return s.Constants.declare("Patterns", ir.FormatExpr(test, nil), func(name string) jen.Code {
		return gosrc.Code("var $ = $($)", name, jen.Qual(IndexRuntime, "NewPatternList"), "`\n"+index.Build([]ir.Expr{test}).String()+"`")
	})
}

// fitsFunction declares a short list as a function of the text, which is then computed once.
func (s Speller) fitsFunction(e *ir.Call) string {
	var tests []Term
	for _, pattern := range e.Args[1:] {
		tests = append(tests, s.fits(e.Op.Info().Match, Atom("text"), pattern.(*ir.Const).String))
	}
	join := Or
	if e.Op.NeedsAll() {
		join = And
	}
	return s.Constants.declare("Fits", ir.FormatExpr(ofText(e), nil), func(name string) jen.Code {
		return gosrc.Code("func $(text string) bool {\nreturn $\n}", name, join(tests...).Code())
	})
}

// fits turns the everyday constant patterns into plain searches. The text has been folded.
func (s Speller) fits(match *ir.TextMatch, text Term, pattern string) Term {
	if match.Syntax == ir.RegexpSyntax {
		return s.matches(text, pattern)
	}
	like, exact := match.AsLike(pattern)
	if !exact {
		if match.Folds {
			pattern = strings.ToLower(pattern)
		}
		return Atom("runtime.Glob($, $)", text, jen.Lit(pattern))
	}
	switch l, ok := index.LiteralOf(like); {
	case !ok:
		return Atom("runtime.Like($, $)", text, jen.Lit(like))
	case l.Place == index.Whole:
		return Equal(text, Constant(strconv.Quote(l.Text)))
	default:
		return Atom(searches[l.Place], text, jen.Lit(l.Text))
	}
}

var searches = map[index.Place]string{
	index.Anywhere: "strings.Contains($, $)", index.Prefix: "strings.HasPrefix($, $)", index.Suffix: "strings.HasSuffix($, $)",
}

// matches runs a regular expression, unless the text's end rules a match out.
func (s Speller) matches(text Term, source string) Term {
	compiled := s.Constants.declare("Regexp", source, func(name string) jen.Code {
		return gosrc.Code("var $ = regexp.MustCompile($)", name, jen.Lit(source))
	})
	var ends []Term
	for _, ending := range index.Endings(source) {
		ends = append(ends, Atom("strings.HasSuffix(text, $)", jen.Lit(ending)))
	}
	if ends == nil {
		return Atom("$.MatchString($)", compiled, text)
	}
	return Atom("$($)", s.Constants.declare("Matches", source, func(name string) jen.Code {
		return gosrc.Code("func $(text string) bool {\nreturn $\n}", name, And(Or(ends...), Atom("$.MatchString(text)", compiled)).Code())
	}), text)
}
