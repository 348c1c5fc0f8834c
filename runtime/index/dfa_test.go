package index

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func randomText(random *rand.Rand, most int, pieces ...string) string {
	var b strings.Builder
	for range random.IntN(most + 1) {
		b.WriteString(pieces[random.IntN(len(pieces))])
	}
	return b.String()
}

func TestDFAAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var programs []*regexpProgram
	var wanted []*regexp.Regexp
	for len(programs) < 600 {
		source := randomText(random, 9, "a", "b", "k", "s", "é", " ", `\n`, `\x{fffd}`, ".", `\w`, `\W`, `\pL`, "[^a]", `[^\x00-\x{10ffff}]`,
			"^", "$", `\A`, `\z`, `\b`, `\B`, "*", "+", "?", "{2,3}", "|", "(", ")", "(a|^)", "(?i)", "(?m)", "(?s)")
		if re, err := regexp.Compile(source); err == nil {
			programs, wanted = append(programs, compileRegexp(source, int32(len(programs)))), append(wanted, re)
		}
	}
	cache := newDFACache(programs)
	for range 100 {
		text := randomText(random, 6, "a", "a", "b", "A", "k", "\u212a", "S", "ſ", "é", "É", "_", " ", "\n", "\xff", "\xc3", "\U0010ffff")
		for i, re := range wanted {
			if want := re.MatchString(text); cache.matches(programs[i], text) != want {
				t.Fatalf("%q MATCHES %q should be %t", text, re, want)
			}
		}
	}
}

func TestDFAOutgrowsItsCacheWithoutAllocating(t *testing.T) {
	const source = `a[ab]{14}c$` // it has 2^15 states
	random, re, program := rand.New(rand.NewPCG(5, 5)), regexp.MustCompile(source), compileRegexp(source, 0)
	cache := newDFACache([]*regexpProgram{program})
	for range 100 {
		text := randomText(random, 1000, "a", "b") + "c"
		var got bool
		if allocations := testing.AllocsPerRun(1, func() { got = cache.matches(program, text) }); allocations > 0 || got != re.MatchString(text) {
			t.Fatalf("%q gives %t, with %v allocations", text, got, allocations)
		}
	}
}
