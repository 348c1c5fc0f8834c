package codegen

import (
	"go/token"
	"strconv"
	"strings"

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
func lower(name string) string {
	lowered := goname.Unexported(goname.Exported(name))
	if token.IsExported(lowered) {
		return "x" + lowered
	}
	return lowered
}

var operatorWords = strings.NewReplacer(
	"!=", " is not ", "<=", " at most ", ">=", " at least ", "<", " under ", ">", " over ", "=", " is ",
	"NOT", "not", "AND", "and", "OR", "or", "IN", "in", "IS NULL", "is null", "LIKE", "like", "MATCHES", "matches",
)

// describe names an expression in words: value > 50 is valueOver50.
func describe(e ir.Expr) string {
	const longest = 40
	name := []rune(lower(operatorWords.Replace(ir.FormatExpr(e, nil))))
	return string(name[:min(len(name), longest)])
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return '?'
		}
		return r
	}, text)
}
