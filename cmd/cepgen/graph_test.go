package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

//go:generate go tool cepgen graph ../../examples/accounts/rules.ceq -o ../../docs/automaton.svg

var accounts = absolute("../../examples/accounts/rules.ceq")

func TestTheManualsGraphIsFresh(t *testing.T) {
	kept, err := os.ReadFile("../../docs/automaton.svg")
	if err != nil {
		t.Fatal(err)
	}
	if got := newFolder(t).cepgen("graph", accounts).exits(0); got.stdout != string(kept) {
		t.Error("docs/automaton.svg is stale: run go generate ./cmd/cepgen")
	}
}

func TestGraphChoosesItsFormat(t *testing.T) {
	f := newFolder(t, "kept.ceq", "rules")
	for name, want := range map[string]string{"a.SVG": "<svg ", "a.dot": "digraph ", "a.gv": "digraph ", "a.mmd": "flowchart "} {
		if f.cepgen("graph", accounts, "-o", name).exits(0).prints(""); !strings.HasPrefix(f.read(name), want) {
			t.Errorf("%s does not start with %q", name, want)
		}
	}
	f.cepgen("graph", accounts, "-o", "a.txt", "--format", "dot").exits(0)
	f.cepgen("graph", accounts, "--format", "dot").exits(0).prints(f.read("a.txt"))
	f.cepgen("graph", accounts, "-o", "a.png").exits(2, `cannot write \.png`)
	f.cepgen("graph", accounts, "--format", "png").exits(2, `svg, dot or mermaid, not "png"`)
	f.cepgen("graph", accounts, "--query", "Nobody").exits(2, `no query is called "Nobody"`)
	f.cepgen("graph", accounts, "--format", "dot", "-o", "kept.ceq").exits(2, "would overwrite")
}

func TestGraphSumsUpManyQueries(t *testing.T) {
	related, unrelated := "EVENT A { ts time, n int }\n", "EVENT A { ts time, n int }\n"
	for i := range 100 {
		related += fmt.Sprintf("QUERY Q%d PATTERN A a ; A(n = %[1]d) b WITHIN 1s\n", i)
		unrelated += fmt.Sprintf("QUERY Q%d PATTERN A(n = %[1]d) a ; A b WITHIN 1s\n", i)
	}
	f := newFolder(t, "related.ceq", related, "unrelated.ceq", unrelated)
	for _, c := range []struct {
		args    string
		matches int
		says    string
	}{
		{"related.ceq", 4, "96 more queries"},
		{"related.ceq --all", 100, `after a\n100 queries`},
		{"related.ceq --query Q50 --query Q70", 2, "A(n = 70)"},
		{"unrelated.ceq", 20, "80 more queries"},
		{"unrelated.ceq --query Q99", 1, "automaton 100: Q99"},
	} {
		dot := f.cepgen(strings.Fields("graph --format dot " + c.args)...).exits(0).stdout
		if strings.Count(dot, "peripheries=2") != c.matches || !strings.Contains(dot, c.says) {
			t.Errorf("%s: want %d matching states and %q in\n%s", c.args, c.matches, c.says, dot)
		}
	}
}
