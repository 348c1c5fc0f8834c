package gentest

import (
	"slices"
	"testing"

	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
)

// pastFaults are queries that generated code once got wrong, and that TestRandom's usual seeds may miss.
var pastFaults = []string{
	// A new round of an AND forgets which operands had come.
	"(B b AND A a){2,} WHERE b.v <= a.v WITHIN 20s RETURN list(a.id) AS x, list(b.id) AS y",
	"(B b AND A a)* ; NOT A n WHERE b.v != a.v WITHIN 6s RETURN list(a.id) AS x",

	// The gap of a NOT whose operand takes no event opens before the AND.
	"(C c* ; NOT B n) AND A a WITHIN 3s RETURN a.id",
	"D x ; ((C c* ; NOT B n) AND A a) ; D y WITHIN 12s RETURN a.id",
	"C a AND (C b? ; NOT C n) WITHIN 3s RETURN a.id",
	"(((C c? ; NOT B n) AND A a) ; D d?){2} WITHIN 8s RETURN list(a.id) AS x",

	// END reports one side of a key after the other.
	"(D a AND A b){0,2} ; D c ; END BY a.k = b.k = c.v MATCH STRICT WITHIN 20s RETURN c.id",

	// A NaN hides no later value.
	"B b{3} WITHIN 20s RETURN max(b.g) AS x, min(b.g) AS y",

	// An IPv4-mapped address is the IPv4 one, and a zone does not take an address out of its network.
	"A(addr = '10.0.0.1' OR addr IN ('10.1.2.3', '::2')) a RETURN a.addr",
	"A(addr IN CIDR('::/0')) a RETURN a.addr",
	"A a ; B b BY addr WITHIN 8s RETURN a.addr AS x, b.addr AS y",
	"A a ; B b WHERE b.addr > a.addr WITHIN 8s RETURN a.id AS x, b.id AS y",
	"A a{2,} ; B b WITHIN 12s RETURN list(DISTINCT a.addr) AS x, count(DISTINCT a.addr) AS y",

	// A look at the text's end goes before the regular expression.
	"A(NOT lower(s) MATCHES '(b|[ne].?n)$' OR t MATCHES '^.*[a-c]$') a RETURN a.s",

	// The code is clean under go vet.
	"((B a+ ; B b) AND B c) ; END MATCH STRICT WITHIN 8s RETURN c.id",
	"A(due - due < 1s) a ; B b? ; C c WITHIN 8s RETURN coalesce(b.f, b.f) AS x",
}

func TestPastFaults(t *testing.T) {
	tr := trial{source: random.Verbatim(pastFaults...), scripts: random.New(0, 60).Scripts}
	if _, err := tr.prepare(); err != nil {
		t.Fatal(err)
	}
	for _, f := range failures(t, []trial{tr}, true) {
		t.Error(f.shorten(t).describe())
	}
}

// Runs that two automata held, with one start, come together in one whose count window ends the oldest first.
func TestCountWindowsSurviveAChangeOfSharing(t *testing.T) {
	var queries []string
	for _, rest := range []string{"C c BY k", "ANY B b ; C c BY k", "C c BY k MATCH ANY", "B b+ ; TIMEOUT BY k"} {
		for _, window := range []string{"9s", "13s"} {
			queries = append(queries, "A a ; "+rest+" WITHIN 7 EVENTS WITHIN "+window+" RETURN a.id")
		}
	}
	const burstSeed = 9
	tr := trial{seed: burstSeed, source: random.Verbatim(queries...), options: nfa.Options{Unshared: true}}
	restart := []script.Call{{Method: script.Restart}} // into the unshared build, and then back
	calls := slices.DeleteFunc(random.New(burstSeed, 1).Scripts[0].Calls, func(c script.Call) bool { return c.Method == script.Restart })
	for at := 10; at < 250; at += 6 {
		tr.scripts = append(tr.scripts, script.Script{Calls: slices.Concat(calls[:5], restart, calls[5:at], restart, calls[at:at+20])})
	}
	if _, err := tr.prepare(); err != nil {
		t.Fatal(err)
	}
	for _, f := range failures(t, []trial{tr}, false) {
		t.Error(f.summary())
	}
}
