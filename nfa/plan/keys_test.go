package plan_test

import (
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

func TestWhatARunnerShardsBy(t *testing.T) {
	const events = `
		EVENT A { ts time, k string, j string, n int?, x float }
		EVENT B { ts time, k string, j string, n int?, x float }
		EVENT C { ts time, k string, j string, n int?, x float }
		QUERY First PATTERN `
	for query, want := range map[string]string{
		"A ; NOT B BY k WITHIN 1s":                                       "by k.",
		"A ; B BY x, lower(k)":                                           "by x, lower(k).",
		"A a ; B b WHERE b.j = a.k":                                      "by k, j.",
		"A ; B BY k, n QUERY Q PATTERN A ; C BY n":                       "by n.",
		"A ; B BY k QUERY Q PATTERN C a ; C b BY n":                      "by k, n.",
		"A ; B BY k QUERY Q PATTERN A(x > 1) BY n":                       "by k.",
		"A ; B BY k QUERY Q PATTERN First a ; First b BY k":              "by k.",
		"A a RETURN a.j AS who QUERY Q PATTERN First a ; First b BY who": "by j.",
		"A(x > 1)": "to any shard",

		"A ; B": "First has no BY",
		"A a ; B b WHERE b.k = a.k CONTEXT DISJOINT":                               "First has no BY",
		"A a ; B b HISTORY C h OVER 1h WHERE b.k = a.k AND count(h) > 1":           "First has no BY",
		"A ; B BY k QUERY Q PATTERN A ; C BY n":                                    "Q has no key in common",
		"A a ; A b BY a.k = b.j":                                                   "one A belongs to two keys, k and j",
		"A a ; B b BY k RETURN b.j QUERY Q PATTERN First a ; First b BY j":         "Q has no key in common",
		"A a ; B b BY k RETURN b.j QUERY Q PATTERN First a ; A b BY a.j = b.k":     "does not follow",
		"A ; B BY k QUERY Q PATTERN C MATCH UNORDERED":                             "Q takes events in any order",
		"A ; B BY k QUERY Q PATTERN First+ ; END BY k MATCH STRICT WITHIN FOREVER": "on draining",
	} {
		p, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: events + query}}, compiler.Options{})
		if p == nil {
			t.Errorf("%s: %s", query, diagnostics)
		} else if got := plan.Build(nfa.Build(p, nfa.Options{})).Keys.Explain(); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}
