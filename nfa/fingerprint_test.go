package nfa

import "testing"

func TestPrintIgnoresLayoutAndNothingElse(t *testing.T) {
	printOf := func(query string) string { return build(t, "q.ceq", events+query, Options{}).Members[0].Print() }
	const base = "PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'x' MATCH NEXT WITHIN 1m"
	for query, same := range map[string]bool{
		"pattern A a;B next -- why\nwhere next.v%2=a . v and next.s='x' match next within 1m":  true,
		"PATTERN A a ; B next WHERE next.v % 2 = a.k AND next.s = 'x' MATCH NEXT WITHIN 1m":    false,
		"PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'X' MATCH NEXT WITHIN 1m":    false,
		"PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'x --' MATCH NEXT WITHIN 1m": false,
		"PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'x' MATCH NEXT WITHIN 2m":    false,
	} {
		if printOf(query) == printOf(base) != same {
			t.Errorf("%s: the same print is %t", query, !same)
		}
	}
}
