package main

import (
	"embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/bench/cestream"
	"github.com/cepgen/cepgen/bench/floods"
	"github.com/cepgen/cepgen/bench/suite"
)

//go:embed queries/*.ceq
var queries embed.FS

// query returns the text for a matcher's name. That is a file in queries, or one of
//
//	NAMEtext   that file with string keys
//	manyN      N queries of W4's kind
//	cestreamN  pattern N of CEStream's evaluation, from 0
//	family     ten relatives of Query 1 of Xu and Yuan (2015)
//	floodNAME  one of package floods
func query(name string) (string, error) {
	if flood, found := floods.Find(name); found {
		return flood.Text, nil
	}
	if stem, ok := strings.CutSuffix(name, "text"); ok {
		text, err := query(stem)
		return strings.ReplaceAll(text, "key int", "key string"), err
	}
	if count, ok := strings.CutPrefix(name, "many"); ok {
		n, err := strconv.Atoi(count)
		return many(n), err
	}
	if index, ok := strings.CutPrefix(name, suite.CEStreamPrefix); ok {
		i, err := strconv.Atoi(index)
		return cestream.Statements(cestream.Patterns[i]), err
	}
	if name == "family" {
		return family(), nil
	}
	text, err := queries.ReadFile("queries/" + name + ".ceq")
	return string(text), err
}

func many(n int) string {
	var b strings.Builder
	for _, name := range "ABCD" {
		fmt.Fprintf(&b, "EVENT %c { ts time(ms), key int, value int }\n", name)
	}
	for i := range n {
		fmt.Fprintf(&b, "QUERY Q%d PATTERN A a ; B b ; C(value = %[1]d) c BY key WITHIN 30s RETURN a.value AS x, c.value AS y\n", i)
	}
	return b.String()
}

// family varies how the pattern is written, the window, the columns, and a step that follows.
func family() string {
	var b strings.Builder
	for i := range 4 {
		fmt.Fprintf(&b, "EVENT E%d { ts time(s), name string, price float }\n", i+1)
	}
	patterns := []string{"(((E1 Δ E2) ; (E2 Δ E3)) Δ (E3 Δ E4)) Δ (E3 Δ E4)", "E4 Δ E2 Δ (E1 ; E3)"}
	for i := range 10 {
		pattern := patterns[i%2]
		if i >= 4 {
			pattern = fmt.Sprintf("(%s) ; E2(price > %d) closing", pattern, 10*i)
		}
		fmt.Fprintf(&b, "QUERY Q%d PATTERN %s\nWHERE E1.name = E3.name AND E2.name = 'Google' AND E3.price < (1 + 20%%) * E4.price\n", i, pattern)
		fmt.Fprintf(&b, "WITHIN %d s RETURN E1.name, E%d.price\n", 500-100*(i%3), 3+i%2)
	}
	return b.String()
}
