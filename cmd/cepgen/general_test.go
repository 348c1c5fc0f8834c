//go:build long && unix

package main

import (
	"strings"
	"testing"
)

// Without its WHERE the query is a queue, which cannot hold the second run ahead of the first.
func TestRunsThatDoNotFitTheNewStrategy(t *testing.T) {
	t.Parallel()
	const rules = `EVENT A { ts time(ms), k string, n int } EVENT B { ts time(ms), k string, n int } EVENT C { ts time(ms), k string }
		QUERY Three PATTERN A a ; B b ; C c BY k WITHIN 1h RETURN a.n AS a, b.n AS b `
	before := a(1, "x", 9) + a(2, "x", 1) + b(3, "x", 5)
	f := newFolder(t, "rules.ceq", rules+"WHERE b.n > a.n", "in", before)
	resume := []string{"run", "rules.ceq", "in", "--state=state", "--out=out", "--metrics=0"} // which links as the daemon does
	f.cepgen(resume...).exits(0)
	d := f.background(f.command("run", "rules.ceq", "--live", "--out=live", "--metrics=0"))
	d.send(before)
	d.counts(3)

	f.save("rules.ceq", rules)
	d.reloads("new rules are in force", d.hangUp)
	d.send(b(4, "x", 0) + event("C", 5, "x", 0))
	d.stdin.Close()
	d.end(0).exits(0)

	f.cepgen(append(resume, "--carry-over")...).exits(0)
	f.appendTo("in", b(4, "x", 0)+event("C", 5, "x", 0))
	f.cepgen(resume...).exits(0)
	for _, out := range []string{f.read("live"), f.read("out")} {
		if lines := strings.Split(out, "\n"); len(lines) != 3 || !strings.Contains(lines[0], `{"a":9,"b":0}`) || !strings.Contains(lines[1], `{"a":1,"b":5}`) {
			t.Errorf("got %s", out)
		}
	}
}
