package nfa

import (
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/compiler"
)

var update = flag.Bool("update", false, "rewrite testdata/decisions.txt")

const events = `
	EVENT A { ts time, k int, v int, s string }
	EVENT B { ts time, k int, v int, s string }
	EVENT C { ts time, k int, v int, s string }
`

func build(t *testing.T, name, text string, o Options) *Automaton {
	t.Helper()
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: name, Text: text}}, compiler.Options{})
	if p == nil {
		t.Fatal(diagnostics.Err())
	}
	return Build(p, o)
}

func TestExplain(t *testing.T) {
	const golden = "testdata/decisions.txt"
	text, err := os.ReadFile("testdata/decisions.ceq")
	if err != nil {
		t.Fatal(err)
	}
	got := build(t, "decisions.ceq", string(text), Options{}).Explain()
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%v; -update rewrites the file (-want +got):\n%s", err, diff)
	}
}

func TestStrategyFollowsShape(t *testing.T) {
	for query, want := range map[string]*Strategy{
		"A(v > 1) a":                                 Instant,
		"A a ; B b ; C c BY k":                       Queue,
		"C c ; NOT B ; A a BY s":                     Queue,
		"A a{3,} ; B b BY k RETURN sum(a.v) AS n":    Queue,
		"A a ; B b WHERE a.k = b.k":                  Queue,
		"A a ; B b ; C c BY k WHERE b.v > a.v":       Single,
		"A a AND B b BY k":                           Single,
		"C c ; A(v < 3) a+ ; A(v >= 3) b ; B z BY k": Queue,
		"C c ; A(v < 3) a+ ; A(v >= 2) b ; B z BY k": Threads,
		"A a ; B b ; C c BY k MATCH ANY":             Graph,
		"A a ; B b BY k MATCH ANY":                   Threads,
	} {
		if got := build(t, "q.ceq", events+"PATTERN "+query+" WITHIN 1m", Options{}).Families[0]; got.Strategy != want {
			t.Errorf("%s: %s (%s), want %s", query, got.Strategy, got.Why, want)
		}
	}
}

func TestQueriesThatDifferOnlyInSpellingShareEveryState(t *testing.T) {
	for _, pair := range [][2]string{
		{"A a ; B b+ ; C c", "A x ; (B y+ ; C z)"},
		{"(A a AND B b) ; C c", "(B y AND A x) ; C z"},
		{"A(v > 1 AND s = 'x') a ; B b ; C c", "A x ; B y ; C z WHERE 'x' = x.s AND 1 < x.v"},
		{"A a ; NOT (B OR C) ; A z", "A a ; (NOT C AND NOT B) ; A z"},
		{"A(NOT (v = 1 OR k = 2)) a ; B b", "A(k != 2 AND v != 1) a ; B b"},
	} {
		first, second := "QUERY P PATTERN "+pair[0]+" BY k WITHIN 1m\n", "QUERY Q PATTERN "+pair[1]+" BY k WITHIN 5m\n"
		alone, both := build(t, "q.ceq", events+first, Options{}), build(t, "q.ceq", events+first+second, Options{})
		if len(both.Families) != 1 || len(both.Families[0].Steps) != len(alone.Families[0].Steps) {
			t.Errorf("%q and %q do not share:\n%s", pair[0], pair[1], both.Explain())
		}
		if apart := build(t, "q.ceq", events+first+second, Options{Unshared: true}); len(apart.Families) != 2 || len(apart.Spaces) != 2 {
			t.Errorf("%q and %q share when told not to", pair[0], pair[1])
		}
	}
}
