package index_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	plan "github.com/cepgen/cepgen/nfa/index"
)

func TestEndingsTurnAwayNoMatch(t *testing.T) {
	d, matched := newDice(1, 1), 0
	for range 3000 {
		source := d.regexp(3) + "$"
		re, endings := regexp.MustCompile(source), plan.Endings(source)
		for i := 0; i < 100 && endings != nil; i++ {
			if text := d.word(6); re.MatchString(text) {
				if matched++; !slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(text, end) }) {
					t.Fatalf("%q matches %q, which ends in none of %q", source, text, endings)
				}
			}
		}
	}
	if matched < 100 {
		t.Errorf("only %d texts matched", matched)
	}
}
