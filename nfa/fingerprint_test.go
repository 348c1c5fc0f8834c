package nfa

import "testing"

func TestPrintIgnoresLayoutAndNothingElse(t *testing.T) {
	printOf := func(query string) string { return build(t, "q.ceq", events+query, Options{}).Members[0].Fingerprint() }
	const base = "PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'x' MATCH NEXT WITHIN 1m"
	for query, same := range map[string]bool{
		"pattern A a;B next -- why\nwhere next.v%2=a . v and next.s='x' match next within 1m":  true,
		"PATTERN A a ; B next WHERE next.v % 2 = a.k AND next.s = 'x' MATCH NEXT WITHIN 1m":    false,
		"PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'X' MATCH NEXT WITHIN 1m":    false,
		"PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'x --' MATCH NEXT WITHIN 1m": false,
		"PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'x' MATCH NEXT WITHIN 2m":    false,
	} {
		if printOf(query) == printOf(base) != same {
			t.Errorf("%s: the same fingerprint is %t", query, !same)
		}
	}
}

func TestPrintCoversDefinitionsButNotRemarks(t *testing.T) {
	printOf := func(text string) string { return build(t, "q.ceq", events+text, Options{}).Members[0].Fingerprint() }
	const base = "DEFINE big = v > 1 QUERY Q PATTERN A(big) a ; B b WITHIN 1m"
	for text, same := range map[string]bool{
		"DEFINE big = v > 1 QUERY Q PRIVATE PATTERN A(big) a ; B b META (level = 1) WITHIN 1m": true,
		"DEFINE other = 2 DEFINE big = v > 1 QUERY Q PATTERN A(big) a ; B b WITHIN 1m":         true,
		"DEFINE big = v > 2 QUERY Q PATTERN A(big) a ; B b WITHIN 1m":                          false,
	} {
		if printOf(text) == printOf(base) != same {
			t.Errorf("%s: the same fingerprint is %t", text, !same)
		}
	}
}

// Version 1 snapshots hold these, so they can never change.
func TestPrintsOfVersion1(t *testing.T) {
	for _, c := range []struct{ want, text string }{
		{"05ce6fe8a3b206fa", events + "PATTERN A a ; B next WHERE next.v % 2 = a.v AND next.s = 'x' MATCH NEXT WITHIN 1m"},
		{"7c1027574fa4e92a", events + "query Q pattern A a;B b -- it's\r\nwhere b . v>=a.v*1.5e+1 and b.v<>.5 and b.v > 20% within 1h30m"},
		{"ed7ca72a8b8a6f1b", events + "PATTERN A `x y` ; B e\u0301 WHERE e\u0301.s = \"q\\\" -- #\" AND `x y`.v = 0x1f WITHIN 1.5s"},
		{"f2c3dc673e7ee5a3", events + "PATTERN (AΔB) ; ¬C ; A z WHERE z.v>-1 WITHIN 1m"},
		{"4d6e5f8eb8dee943", events + "PATTERN A a ; B b WHERE b.v--1 > a.v WITHIN 1m"},
		{"56572b61ad249deb", events + "PATTERN A a\u00a0-- don't\n; B b WHERE b.s = 'x y' WITHIN 1m"},
		{"4518d7a50566fc24", events + "PATTERN A a -- first\r; B b\rWITHIN 1m"},
		{"97edc47e1a167dd8", events + "PATTERN A a\ufeff; B\u2003b\vWITHIN 1m"},
		{"82c45fa83810aece", "in $s 'in.xml'; out $o; create pattern $p (/a{$v});\ncreate stream $o {<o(<n($s.$v)/>)/>} # why\n from ($s match $p)+ where count($p) >= 2 within time(30);"},
	} {
		m := build(t, "q.ceq", c.text, Options{}).Members[0]
		if got := m.Fingerprint(); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
		if m.Query.Words = nil; m.Fingerprint() != c.want {
			t.Errorf("%q: got %s from its text alone, want %s", c.text, m.Fingerprint(), c.want)
		}
	}
}
