package main

import "testing"

func TestCheckAgainst(t *testing.T) {
	t.Parallel()
	const events = "EVENT A { ts time, k string, x int }\n"
	f := newFolder(t, "old/events.ceq", events, "broken.ceq", "QUERY Q PATTERN Z", "old/rules.ceq", `
		QUERY Same PATTERN A a
		QUERY Longer PATTERN A a ; A b BY k WITHIN 1m
		QUERY Rekeyed PATTERN A a ; A b BY k
		QUERY Gone PATTERN A a`,
		"new.ceq", events+`
		QUERY Fresh PATTERN A a
		QUERY Same PATTERN A a
		QUERY Longer PATTERN A a ; A b BY k WITHIN 2m
		QUERY Rekeyed PATTERN A a ; A b BY x WITHIN 1m`)
	const want = "Fresh: new\nSame: unchanged\nLonger: keeps its runs\nRekeyed: starts empty: its key was k, and is now x\nGone: removed\n"
	for status, args := range [][]string{
		{"check", "new.ceq", "--against", "old/events.ceq", "--against", "old/rules.ceq"},
		{"check", "new.ceq", "--against", "old", "--exit-code"},
	} {
		if got := f.cepgen(args...); got.status != status || got.stdout != want || got.stderr != "" {
			got.fail("want status %d and\n%s", status, want)
		}
	}
	f.cepgen("check", "new.ceq", "--against", "new.ceq", "--exit-code").exits(0)
	f.write("wider.ceq", "EVENT A { ts time, k string, x int, y int }\nPATTERN A")
	f.cepgen("check", "wider.ceq", "--against", "new.ceq").exits(0, "EVENT A: any that are held for lateness lack y int")
	f.cepgen("check", "new.ceq", "--against", "broken.ceq").exits(2, "broken.ceq:1:17")
	f.cepgen("check", "new.ceq", "--against", "missing.ceq").exits(2, "missing.ceq")
}
