package codegen

import (
	"go/token"
	"strconv"
	"strings"
	"unicode"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// scope hands out Go names that do not collide, whatever users call their queries and fields.
type scope struct {
	taken map[string]int // how many times each name has been asked for
	given map[nameKey]string
}

// nameKey is a name and what it is for. The owner is a pointer into the automaton, of any type.
type nameKey struct {
	owner any
	base  string
}

func newScope(reserved ...string) *scope {
	s := &scope{taken: map[string]int{}, given: map[nameKey]string{}}
	for _, name := range reserved {
		s.reserve(name)
	}
	return s
}

func (s *scope) reserve(name string) { s.taken[name]++ }

// name returns base, or base with a number if that is taken, and the same again for the same owner.
func (s *scope) name(owner any, base string) string {
	key := nameKey{owner, base}
	if name, ok := s.given[key]; ok {
		return name
	}
	name := base
	for s.taken[name] > 0 || token.IsKeyword(name) {
		s.taken[base]++
		name = base + "_" + strconv.Itoa(s.taken[base])
	}
	s.reserve(name)
	s.given[key] = name
	return name
}

// lower turns a user's name into the start of an unexported one.
func lower(name string) string { return unexported(goname.Exported(name)) }

func unexported(name string) string {
	lowered := goname.Unexported(name)
	if token.IsExported(lowered) {
		return "x" + lowered
	}
	return lowered
}

var operatorWords = strings.NewReplacer(
	"!=", " is not ", "<=", " at most ", ">=", " at least ", "<", " under ", ">", " over ", "=", " is ", "-", " minus ",
	"NOT", "not", "AND", "and", "OR", "or", "IN", "in", "IS NULL", "is null", "IS TRUE", "is true", "IS NOT TRUE", "is not true",
	"GLOB", "glob", "ANY", "any", "ALL", "all",
	"LIKE", "like", "MATCHES", "matches",
)

// describe names an expression in words: value > 50 is valueOver50, and x = -1.5 is xIsMinus1_5.
func describe(e ir.Expr) string {
	const longest = 40
	text := ir.FormatExpr(ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		if c, ok := e.(*ir.Const); ok && c.T.Kind == ir.Float && !c.Null && c.Float == float64(int64(c.Float)) {
			return &ir.Const{T: ir.Type{Kind: ir.Int}, Int: int64(c.Float)}
		}
		return e
	}), nil)
	var name []rune
	for _, word := range strings.FieldsFunc(operatorWords.Replace(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(name) > 0 && unicode.IsDigit(name[len(name)-1]) && unicode.IsDigit([]rune(word)[0]) {
			name = append(name, '_') // or 1.5 would read as 15
		}
		name = append(name, []rune(strings.TrimPrefix(goname.Exported("x "+word), "X"))...)
	}
	if len(name) == 0 || !unicode.IsUpper(name[0]) {
		name = append([]rune("X"), name...)
	}
	return unexported(string(name[:min(len(name), longest)]))
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return '?'
		}
		return r
	}, text)
}
