package oracle

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// fitsPatterns judges LIKE, GLOB, MATCHES and their kin.
func fitsPatterns(op ir.Op, text string, patterns []Value) bool {
	match := op.Info().Match
	fits := func(pattern Value) bool {
		x, y := text, pattern.(string)
		if match.Folds {
			x, y = strings.ToLower(x), strings.ToLower(y)
		}
		switch match.Syntax {
		case ir.LikeSyntax:
			return like([]rune(x), []rune(y))
		case ir.GlobSyntax:
			return glob([]rune(x), []rune(y))
		}
		return regexp.MustCompile(y).MatchString(x)
	}
	if op == match.All {
		return !slices.ContainsFunc(patterns, func(pattern Value) bool { return !fits(pattern) })
	}
	return slices.ContainsFunc(patterns, fits)
}

var globClass = regexp.MustCompile(`(?s)^\[(?:(\^)(.[^\]]*)|([^^][^\]]*))\]`)

func glob(text, pattern []rune) bool {
	switch {
	case len(pattern) == 0:
		return len(text) == 0
	case pattern[0] == '*':
		return glob(text, pattern[1:]) || len(text) > 0 && glob(text[1:], pattern)
	case len(text) == 0:
		return false
	}
	if class := globClass.FindStringSubmatch(string(pattern)); class != nil {
		return isMember(text[0], []rune(class[2]+class[3])) == (class[1] == "") && glob(text[1:], pattern[len([]rune(class[0])):])
	}
	return (pattern[0] == '?' || pattern[0] == text[0]) && glob(text[1:], pattern[1:])
}

func isMember(r rune, class []rune) bool {
	if len(class) >= 3 && class[1] == '-' {
		return class[0] <= r && r <= class[2] || isMember(r, class[3:])
	}
	return len(class) > 0 && (class[0] == r || isMember(r, class[1:]))
}

func like(text, pattern []rune) bool {
	switch {
	case len(pattern) == 0:
		return len(text) == 0
	case pattern[0] == '%':
		return like(text, pattern[1:]) || len(text) > 0 && like(text[1:], pattern)
	case len(text) == 0:
		return false
	case pattern[0] == '\\' && len(pattern) > 1:
		return text[0] == pattern[1] && like(text[1:], pattern[2:])
	}
	return (pattern[0] == '_' || pattern[0] == text[0]) && like(text[1:], pattern[1:])
}
