package runtime

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestExtractAgreesWithRegexp(t *testing.T) {
	sources := []string{
		``, `a`, `(a*)`, `a*?b`, `(a+?)b*`, `(a|ab)(c|bcd)?`, `(?:(a)|b)+`, `(a)?b`, `^(a*)b`, `(b+)$`, `\b(\w+) `, `\Ba`, `(?m)^(b.*)$`,
		`(?i)(K+)`, `(é|.)c`, `(a*)*b`, `(a*)+`, `(|a)+`, `(a){0}b`, `([^a]{2,3})`, `(?s)c(.*?)c`, `((a)|(b))c`, `$`, `\b`, `[^\x00-\x{10FFFF}]`,
	}
	pieces := []string{"a", "a", "b", "b", "c", "d", " ", "\n", "é", "\u212a", "\xff"}
	dice, spaces := rand.New(rand.NewPCG(1, 2)), new(Workspaces)
	for _, source := range sources {
		x, re := MustExtractor(source), regexp.MustCompile(source)
		for range 1000 {
			text := ""
			for range dice.IntN(9) {
				text += pieces[dice.IntN(len(pieces))]
			}
			var want Optional[string]
			if spans, at := re.FindStringSubmatchIndex(text), 2*min(re.NumSubexp(), 1); spans != nil && spans[at] >= 0 {
				want = Maybe(text[spans[at]:spans[at+1]], true)
			}
			if got := x.Extract(spaces, text); got != want {
				t.Fatalf("extract(%q, %q) = %+v, want %+v", text, source, got, want)
			}
		}
	}
}
