package sets

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/runtime"
)

func TestTheAutomatonFindsWhatEachPatternWould(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	write := func(pieces ...string) (text string) {
		for range dice.IntN(6) {
			text += pieces[dice.IntN(len(pieces))]
		}
		return text
	}
	for way, c := range map[Pattern]struct {
		pieces []string
		fits   func(text, pattern string) bool
	}{
		{Like, false}:   {[]string{"a", "ab", "É", "%", "_", `\%`, `\a`}, runtime.Like},
		{Glob, true}:    {[]string{"a", "aB", "É", "*", "?", "[]a]", "[^a-b]"}, func(s, p string) bool { return runtime.Glob(strings.ToLower(s), strings.ToLower(p)) }},
		{Regexp, false}: {[]string{"a", "(ab)+", "É", "b?", "^", "$", "(?i:b)", "(a|%)"}, func(s, p string) bool { return regexp.MustCompile(p).MatchString(s) }},
	} {
		s := &Start([]*Declared{{Columns: []Column{{Kind: String}}, Patterns: []Pattern{way}}})[0]
		for range 300 {
			items := []string{write(c.pieces...), write(c.pieces...), write(c.pieces...)}
			if err := Fill(s, items, (*Builder).String); err != nil {
				t.Fatal(err)
			}
			for range 20 {
				text := write("a", "b", "B", "É", "é", "%", "]")
				if got := s.FitsAny(0, text); got != slices.ContainsFunc(items, func(p string) bool { return c.fits(text, p) }) {
					t.Fatalf("%v: %q in %q is %t", way, text, items, got)
				}
			}
		}
	}
}

func TestKeysOutlastGrowth(t *testing.T) {
	all := Start([]*Declared{{Columns: []Column{{Kind: Int}}}, {Columns: []Column{{Kind: String}}}})
	var evens []int64
	for n := range int64(20_000) {
		evens = append(evens, n%10_000*2)
	}
	_, _ = Fill(&all[0], evens, (*Builder).Int), Fill(&all[1], evens, func(b *Builder, n int64) { b.String(fmt.Sprint(n)) })
	for n := range int64(20_000) {
		if even := n%2 == 0; all[0].HasInt(n) != even || all[1].HasString(fmt.Sprint(n)) != even || all[0].ByInt(n).Found() != even {
			t.Fatalf("%d is in the wrong sets", n)
		}
	}
}
