//go:build long

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// manyTypes, and twice as many queries, are past the sizes at which a program's parts become tables.
const manyTypes = 20

// manyRules returns the declarations, and two files of queries that are each too few to share printers.
func manyRules() (events, first, second string) {
	columns := []string{"a.n", "a.n AS other", "a.note, b.k", "b.k AS who, a.note", "a AS whole, b.n / 2.0 AS half", "list(b.n) AS all"}
	for i := range manyTypes {
		events += fmt.Sprintf("EVENT E%d { ts time(ms), k string, n int, note string? }\n", i)
		first += fmt.Sprintf("QUERY A%d PATTERN E%[1]d(n > 0) a ; E%[1]d b BY k WITHIN 1m RETURN %s\n", i, columns[i%len(columns)])
		second += fmt.Sprintf("QUERY `B<%d>` PATTERN E%[1]d a ; E%[1]d(n = 2) b BY k WITHIN 1m RETURN %s\n", i, columns[(i+1)%len(columns)])
	}
	return events, first, second
}

func manyInput() (input string) {
	for i := range 2 * manyTypes {
		input += fmt.Sprintf(`{"type":"E%d","ts":%d,"k":"k%[1]d","n":%[3]d}`+"\n", i/2, i, 1+i%2)
	}
	return input
}

func inOrder(output string) string {
	return strings.Join(slices.Sorted(strings.Lines(output)), "")
}

func (o outcome) printsInAnyOrder(want string) {
	o.t.Helper()
	o.stdout = inOrder(o.stdout)
	o.prints(inOrder(want))
}

func TestManyQueriesPrintAsFewDo(t *testing.T) {
	t.Parallel()
	events, first, second := manyRules()
	const apart = "QUERY Apart PATTERN E1 a ; E2 b BY n WITHIN 1m RETURN a AS whole\nQUERY Later PATTERN Apart p RETURN p.start AS since\n"
	f := newFolder(t, "events.ceq", events, "first.ceq", first, "second.ceq", second, "apart.ceq", apart, "in.jsonl", manyInput())
	run := func(args ...string) outcome {
		return f.cepgen(append([]string{"run", "events.ceq", "in.jsonl"}, args...)...).exits(0)
	}
	want := run("first.ceq").stdout + run("second.ceq").stdout
	if lines := strings.Count(want, "\n"); lines != 2*manyTypes {
		t.Fatalf("%d matches:\n%s", lines, want)
	}
	run("first.ceq", "second.ceq").printsInAnyOrder(want)
	run("first.ceq", "second.ceq", "--workers=8").printsInAnyOrder(want)
	run("first.ceq", "second.ceq", "--report=out.html").printsInAnyOrder(want)
	f.says("out.html", "40 matches", "B<19>1 match", "k19 note null k k19 2 events", "E19 b k k19 n 2")

	// A second key makes several groups, each of which has some of the printers.
	run("first.ceq", "apart.ceq", "second.ceq", "--cluster=2").printsInAnyOrder(want + run("apart.ceq").stdout)
}

func TestManyConstructorsPrintAsFewDo(t *testing.T) {
	t.Parallel()
	// The first stream is not printed, but has a handler all the same.
	rules, want := `create pattern $p (/r{$a, $b});
		create pattern $q (/h{$c});
		in $s 'in.xml';
		create stream $hidden {<h(<c($s.$a)/>)/>} from $s match $p;
		create stream $last {<z($hidden.$c)/>} from $hidden match $q;
		out $last;
	`, ""
	for i := range 2 * manyTypes {
		parts, values := "<x($s.$a)/>, <y($s.$b)/>", "<x>1</x><y>&lt;</y>"
		if i%2 == 1 {
			parts, values = "$s.$b, 'and', $s.$a, $s.$b", "&lt;and1&lt;"
		}
		rules += fmt.Sprintf("create stream $o%d {<m%[1]d(%s)/>} from $s match $p;\nout $o%[1]d;\n", i, parts)
		want += fmt.Sprintf("<m%d>%s</m%[1]d>\n", i, values)
	}
	f := newFolder(t, "rules.ceq", rules, "in.xml", "<r><a>1</a><b>&lt;</b></r>")
	for _, flag := range []string{"--report=out.html", "--cluster=1"} {
		f.cepgen("run", "rules.ceq", flag).exits(0).printsInAnyOrder(want + "<z>1</z>\n")
	}
	f.says("out.html", "41 matches", "o391 match")
}

func TestRealRulesGiveSmallDrawings(t *testing.T) {
	dir := os.Getenv("CEPGEN_DATA")
	if dir == "" {
		t.Skip("CEPGEN_DATA names no folder of public data")
	}
	for _, flag := range []string{"--format=svg", "--format=dot", "--format=mermaid", "--cluster"} {
		if got := newFolder(t).cepgen("graph", filepath.Join(dir, "sigma/s1.ceq"), flag).exits(0); len(got.stdout) > 100<<10 {
			t.Errorf("graph %s prints %d bytes", flag, len(got.stdout))
		}
	}
}

func TestAReportOnManyCombinationsOfTypesShowsEveryEvent(t *testing.T) {
	t.Parallel()
	rules := "EVENT Z { ts time, k string, ip ip? }\n"
	for i := range manyTypes {
		rules += fmt.Sprintf("EVENT E%d { ts time(ms), k string, n int, note string? }\n", i)
		rules += fmt.Sprintf("QUERY Q%d PATTERN E%[1]d a{2} ; (Z b | E%[1]d(n = 9) c) BY k WITHIN 1m\n", i)
	}
	input := manyInput() + `{"type":"Z","ts":"1970-01-01T00:00:01Z","k":"k7","ip":"::1"}` + "\n"
	f := newFolder(t, "rules.ceq", rules, "in.jsonl", input)
	f.cepgen("run", "rules.ceq", "in.jsonl", "--report=out.html").exits(0).mentions(`"Q7"`)
	f.says("out.html", "Q71 match", "3 events in 986ms", "+0s E7 a k k7 n 1 ", "+1ms E7 a k k7 n 2 ", "+986ms Z b k k7 ip ::1")
}
