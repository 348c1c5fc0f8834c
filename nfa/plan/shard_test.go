package plan_test

import (
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

func TestWhatCanBeSharded(t *testing.T) {
	const events = `
		EVENT A { ts time, k string, n int?, x float, addr ip }
		EVENT B { ts time, k string, n int?, x float, addr ip }
		EVENT C { ts time, k string, n int?, x float, addr ip }
		QUERY First PATTERN `
	const sharded, clock = "from 4 on matching is sharded", "the clock can complete"
	for query, want := range map[string]string{
		"A ; B BY k":                            sharded,
		"A ; B BY n, addr UNTIL C":              sharded,
		"A ; B BY A.k = B.k":                    sharded,
		"A ; NOT B ; C+ BY k":                   sharded,
		"NOT B ; C BY k":                        sharded,
		"(A ; C) AND NOT B BY k":                sharded,
		"A ; B BY k WHERE B.x > 1":              sharded,
		"A ; B BY k WHERE B.x > A.x":            "from 2 on",
		"A ; B BY k MATCH ANY":                  "from 2 on",
		"A ; NOT B BY k":                        clock,
		"A ; NOT B ; C? BY k":                   clock,
		"A ; NOT B ; (C x | A y?) BY k":         clock,
		"A ; (C | B+ ; TIMEOUT) BY k":           clock,
		"A+ ; END BY k MATCH STRICT":            clock,
		"A ; B":                                 "one matcher: First has no BY",
		"A":                                     "no query has a key",
		"A ; B BY lower(k)":                     sharded,
		"A ; B BY k QUERY Q PATTERN A ; C BY n": "no key in common",
		"A ; B BY k QUERY Q PATTERN First BY k": sharded,
		"A ; B BY k QUERY Q PATTERN A ; C BY k": sharded,
	} {
		p, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: events + query + " WITHIN 1s"}}, compiler.Options{})
		if p == nil {
			t.Errorf("%s: %s", query, diagnostics)
		} else if got := plan.Build(nfa.Build(p, nfa.Options{})).ExplainShards(); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}
