package codegen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// querySet is some of a family's queries, as the words of a bit set that are not zero.
type querySet map[int]uint64

func setOf(members ...*plan.Query) querySet {
	set := querySet{}
	for _, m := range members {
		set[m.Bit/64] |= 1 << (m.Bit % 64)
	}
	return set
}

// eachWord spells a format for each word, given its index and its bits.
func (s querySet) eachWord(spell func(word int, bits string) string) []string {
	var all []string
	for _, word := range slices.Sorted(maps.Keys(s)) {
		bits := fmt.Sprintf("%#x", s[word])
		for bit := range 64 {
			if s[word] == 1<<bit && bit > 3 {
				bits = fmt.Sprintf("(1<<%d)", bit)
			}
		}
		all = append(all, spell(word, bits))
	}
	return all
}

// meets tests whether the set in a variable has any of s.
func (s querySet) meets(variable string) term {
	some := expr.False
	for _, test := range s.eachWord(func(word int, bits string) string { return fmt.Sprintf("%s[%d]&%s != 0", variable, word, bits) }) {
		some = expr.Or(some, expr.Test(test))
	}
	return some
}

func (s querySet) apply(variable, op string) block {
	return lines(strings.Join(s.eachWord(func(word int, bits string) string {
		return fmt.Sprintf("%s[%d] %s %s", variable, word, op, strings.Trim(bits, "()"))
	}), "\n"))
}

func (s querySet) addTo(variable string) block      { return s.apply(variable, "|=") }
func (s querySet) removeFrom(variable string) block { return s.apply(variable, "&^=") }

// literal spells s as a value, or with a variable, the part of s that is in it.
func (s querySet) literal(setType, variable string) string {
	return setType + "{" + strings.Join(s.eachWord(func(word int, bits string) string {
		if variable == "" {
			return fmt.Sprintf("%d: %s", word, strings.Trim(bits, "()"))
		}
		return fmt.Sprintf("%d: %s[%d] & %s", word, variable, word, bits)
	}), ", ") + "}"
}

func isEmpty(variable string) term { return expr.Atom("runtime.Empty($[:])", variable) }

// setOfMembers is setOf for the automaton's own lists.
func setOfMembers(members []*nfa.Member) querySet {
	set := querySet{}
	for _, m := range members {
		set[m.Bit/64] |= 1 << (m.Bit % 64)
	}
	return set
}
