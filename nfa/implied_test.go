package nfa

import "testing"

func TestOnlyAnEqualityImpliesAKey(t *testing.T) {
	for query, want := range map[string]string{
		"A a":                                 "",
		"A a BY k":                            "k",
		"A a ; TIMEOUT WITHIN 1m":             "",
		"A a ; TIMEOUT BY k WITHIN 1m":        "k",
		"A a ; B b WITHIN 1m":                 "",
		"A a ; B b WHERE a.v = b.v WITHIN 1m": "v",
		"A a ; NOT B b BY k WHERE a.v = b.v WITHIN 1m": "k, v",
	} {
		m := build(t, "q.ceq", events+"PATTERN "+query, Options{}).Members[0]
		if got := keyText(m.normal.keys[m.Query.Vars[0]]); got != want {
			t.Errorf("%s: the key is %q, want %q", query, got, want)
		}
	}
}
