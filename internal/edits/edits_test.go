package edits

import (
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/sigma"
	"github.com/cepgen/cepgen/nfa"
)

const events = `
EVENT A { ts time, k string, x int, y int, n int? }
EVENT B { ts time, k string, x int, y int, n int? }
EVENT C { ts time, k string, x int, y int, n int? }
`

func build(t *testing.T, text string) *nfa.Automaton {
	t.Helper()
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "q.ceq", Text: text}}, compiler.Options{})
	if p == nil {
		t.Fatalf("%s\n%v", text, diagnostics)
	}
	return nfa.Build(p, nfa.Options{})
}

func lines(changes []Change) string {
	var all []string
	for _, c := range changes {
		all = append(all, c.String())
	}
	return strings.Join(all, "\n")
}

func TestOutcomes(t *testing.T) {
	const (
		keeps = "keeps its runs"
		pair  = "A a ; B b BY k WITHIN 1m RETURN a.x"
		loop  = "A a+ ; B b BY k WITHIN 1m RETURN "
		three = "A a ; B b ; C c WITHIN 1m "
		past  = "A a BY k HISTORY B h OVER 1d RETURN sum(h.x) AS s, max(h.y) AS m"
	)
	for _, c := range []struct{ query, from, to, want string }{
		{pair, "WITHIN", "-- a comment\n within", "unchanged"},
		{pair, "RETURN", "META (level = 'high') RETURN", keeps},
		{pair, "A a", "A(y > 1) a", keeps},
		{pair, "1m", "EACH 1h CONTEXT RECENT UNTIL C SUPPRESS 1m", keeps},
		{pair, "a.x", "a.x * 2 AS twice, a.k, b.y WHERE b.x > a.x", keeps},
		{pair, "A a ; B b BY k WITHIN 1m RETURN a.x", "A first ; B BY k WITHIN 1m RETURN first.x", keeps},
		{pair, "a.x", "b.ts - a.ts AS took", keeps},
		{loop + "b.x", "b.x", "a.ts", "starts empty: its runs do not hold a.ts"},
		{pair, "a.x", "a.y", "starts empty: its runs do not hold a.y"},
		{pair, "RETURN a.x", "", "starts empty: its runs do not hold the whole of a"},
		{pair, "1m", "1m WITHIN 5 EVENTS", "starts empty: its runs do not hold how many events they have seen"},
		{pair, "B b", "B b ; C c", "starts empty: its steps have changed, from A a ; B b"},
		{pair, "A a", "A a{2}", "starts empty: its steps have changed, from A a ; B b"},
		{"A a ; A b WITHIN 1m", "A a ; A b", "A b ; A a", "starts empty: its steps have changed, from A a ; A b"},
		{pair, "BY k", "BY k, y", "starts empty: its key was k, and is now k, y"},
		{pair, "BY k", "", "starts empty: its key was k, and is now none"},
		{pair, "BY k", "BY k MATCH STRICT", "starts empty: it was MATCH NEXT, and is now MATCH STRICT"},
		{pair, "a.x", "a.x, count(h) AS n HISTORY C h OVER 1d", "starts empty: it has kept no HISTORY C h"},

		{pair, "x int, y int, n int? }\nEVENT B", "x int?, y float }\nEVENT B", keeps},
		{pair, "x int, y int, n int? }\nEVENT B", "x float }\nEVENT B", "starts empty: the type of a.x was int, and is now float"},
		{pair, "x int, y int, n int? }\nEVENT B", "x int := y + 1, y int }\nEVENT B", "starts empty: a.x is now computed in another way"},
		{pair, "A { ts time, k string", "A { ts time, raw string, k string := lower(raw)", "starts empty: its key, k, is now computed in another way"},
		{pair, "k string", "k int", "starts empty: the type of its key was string, and is now int"},

		{loop + "list(a.x) AS l", "list(a.x) AS l", "count(a) AS n, avg(a.x) AS m, first(a.x) AS f, count(DISTINCT a.x) AS d, a.x", keeps},
		{loop + "list(a.x) AS l", "a.x", "a.y", "starts empty: its runs do not hold list(a.y)"},
		{loop + "sum(a.x) AS s, count(a) AS n", "sum", "avg", keeps},
		{loop + "sum(a.x * 2) AS s", "2", "3", "starts empty: its runs do not hold sum((x * 3) of a)"},
		{loop + "sum(a.x) AS s", "sum", "max", "starts empty: its runs do not hold max(a.x)"},
		{"A a+ BY k WITHIN 1m HAVING median(a.x) > 5 RETURN a.k", "5 RETURN", "7 RETURN a.y,", keeps},
		{"A a AND B b BY k WITHIN 1m RETURN a.x, b.x AS bx", "BY k", "BY k WHERE a.x < b.x", keeps},

		{three + "RETURN a.x", "RETURN", "WHERE b.x = a.x AND c.x = a.x RETURN", keeps},
		{three + "RETURN a.x", "RETURN", "WHERE b.y = a.y AND c.y = a.y RETURN", "starts empty: its runs do not hold a.y"},
		{three + "RETURN a.x, b.x AS bx", "RETURN", "WHERE b.x = a.x AND c.x = b.x RETURN",
			"starts empty: WHERE now ties all its events together by a.x, and its runs were not kept apart by that"},
		{three + "WHERE b.x = a.x AND c.x = b.x RETURN c.y", "c.x = b.x", "c.x > b.x", keeps},
		{three + "WHERE b.x > a.x RETURN c.y", "WHERE b.x > a.x", "", "keeps its runs, unless one has gone another way than the others of its key, which now move together"},
		{"A(x > 1) a+ ; A(x < 3) b ; C WITHIN 1m RETURN b.y", "x < 3", "x < 1", "keeps its runs, unless one has let an event fit two steps, or has gone another way than the others of its key"},
		{three + "MATCH ANY RETURN a.x", "MATCH", "WHERE c.x > a.x MATCH", "starts empty: under MATCH ANY it kept a graph of events, and not the partial matches that it now needs"},

		{"A a ; NOT B n ; C c WITHIN 1m WHERE n.x > 1 RETURN c.y", "> 1", "> c.x", keeps},
		{"A a ; NOT B n ; C c WITHIN 1m WHERE n.x > c.x RETURN c.y", "c.x", "1", "starts empty: its runs hold events for NOT n that were to be judged at the next step"},
		{"A a ; NOT B n ; C c WITHIN 1m WHERE n.x > c.x RETURN c.y", "n.x", "n.y", "starts empty: its runs do not hold the events of NOT n.y"},
		{"NOT B n ; A a WITHIN 1m WHERE n.x > a.x", "n.x", "n.y", "has no runs to lose: its leading NOT has not kept n.y"},
		{"A a BY k SUPPRESS 1m", "BY k", "BY x", "has no runs to lose: its key was k, and is now x"},
		{"A a", "A a", "A a ; B b WITHIN 1m", "has no runs to lose: its steps have changed, from A a"},
		{past, "sum(h.x) AS s, max(h.y)", "min(h.y) AS s, avg(h.x)", keeps},
		{past, "h.y", "h.n", "starts empty: its history does not hold h.n"},
	} {
		old := events + "QUERY Q PATTERN " + c.query
		got := lines(Compare(build(t, old), build(t, strings.ReplaceAll(old, c.from, c.to))))
		if got != "Q: "+c.want {
			t.Errorf("%s\nwith %q for %q:\n got %s\nwant Q: %s", c.query, c.to, c.from, got, c.want)
		}
	}
}

func TestQueriesThatComeToShareAQueue(t *testing.T) {
	old := events + "QUERY P PATTERN A(x > 1) a{3,} ; B WITHIN 1m RETURN B.x\nQUERY Q PATTERN A(x > 2) a{3,} ; C WITHIN 1m RETURN C.x"
	got := lines(Compare(build(t, old), build(t, strings.Replace(old, "x > 2", "x > 1", 1))))
	if want := "P: unchanged\nQ: keeps its runs, unless one has gone another way than those of the queries that it now shares its runs with"; got != want {
		t.Errorf("got %s", got)
	}
}

// Beside the absence Q is no queue, but a cluster may part the two.
func TestDividedProgram(t *testing.T) {
	text := events + "QUERY P PATTERN A a ; NOT C BY k WITHIN 9s RETURN a.x\nQUERY Q PATTERN A a ; B b ; C c BY k WITHIN 1h RETURN a.x"
	old, now := build(t, text+" WHERE b.x > a.x"), build(t, text)
	if whole, divided := Compare(old, now)[1], CompareDivided(old, now)[1]; whole.Outcome != Keeps || divided.Outcome != MayKeep {
		t.Errorf("got %v, and divided %v", whole, divided)
	}
}

func TestStreamStatements(t *testing.T) {
	const old = `create pattern $hot (/reading{$room, $celsius}) where $celsius > 60; in $r 'readings.xml'; out $alarms;
		create stream $alarms {<fire($r.$room)/>} from ($r match $hot)* join $r.$room where count($hot) > 3 within time(30);`
	for _, change := range [][2]string{{"60", "70"}, {"> 3", "> 5"}, {"30", "90"}} {
		if got := lines(Compare(build(t, old), build(t, strings.Replace(old, change[0], change[1], 1)))); got != "alarms: keeps its runs" {
			t.Errorf("%q: got %s", change, got)
		}
	}
}

func TestSigmaCorrelations(t *testing.T) {
	const rules = `title: Failed logon
name: failed
logsource: {product: app}
detection: {sel: {outcome: failure}, condition: sel}
---
title: Many names
correlation: {type: value_count, rules: [failed], group-by: [host], timespan: 5m, condition: {gte: 10, field: user}}
---
title: Many tries
correlation: {type: event_count, rules: [failed], group-by: [host], timespan: 5m, condition: {gte: 10}}
`
	translated := func(text string) *nfa.Automaton {
		translation, err := sigma.Translate([]sigma.File{{Name: "rules.yml", Text: []byte(text)}}, sigma.Options{})
		if err != nil || translation.Refused != nil {
			t.Fatal(err, translation)
		}
		return build(t, translation.Text)
	}
	for _, c := range []struct{ from, to, want string }{
		{"gte: 10", "gte: 20", ""}, {"5m", "1h", ""}, {"failure", "denied", ""},
		{"field: user", "field: address", "ManyNames: starts empty: its runs do not hold DISTINCT e.value_address"},
	} {
		var refused []Change
		for _, change := range Compare(translated(rules), translated(strings.ReplaceAll(rules, c.from, c.to))) {
			if change.Outcome.MayRefuse() {
				refused = append(refused, change)
			}
		}
		if got := lines(refused); got != c.want {
			t.Errorf("with %q for %q: got %q, want %q", c.to, c.from, got, c.want)
		}
	}
}
