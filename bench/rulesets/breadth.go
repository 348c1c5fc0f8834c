package rulesets

import (
	"fmt"
	"strings"
)

// This file writes programs that are large in one respect each.

// numbered joins n copies of a format, in which each # is the copy's number.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

const numberedEvent = "EVENT E# { ts time(ms), key int, value int }\n"

func eventTypes(n int) string {
	return numbered(n, numberedEvent+"QUERY Q# PATTERN E#(value > #) a ; E# b BY key WITHIN 30s RETURN a.value AS x, b.value AS y\n", "")
}

func alternatives(n int) string {
	return numbered(n, numberedEvent, "") + "QUERY Q PATTERN (" + numbered(n, "E#", " | ") + "){3} BY key WITHIN 30s\n"
}

// fields has a query that tests every field, and keeps and returns whole events.
func fields(n int) string {
	return "EVENT E { ts time(ms), key int, " + numbered(n/2, "n# int, s# string?", ", ") + " }\n" +
		"QUERY Q PATTERN E(" + numbered(n/2, "n# > # OR s# = 'v#'", " OR ") + ") a ; E b BY key WITHIN 30s\n"
}

func folds(n int) string {
	return "EVENT P { ts time(ms), n int, text string }\n" + numbered(n, "QUERY Q# PATTERN P(text ILIKE '%needle#!%') p RETURN p.n\n", "")
}

// LongValues returns records for a set of Folds. Each has a text of 1 MB with one capital letter, and
// matches only the first query, at its very end.
func LongValues(records int) []byte {
	const needle = "Needle0!"
	return []byte(numbered(records, `{"ts":#,"n":#,"text":"`+strings.Repeat("haystack", 1_000_000/8-1)+needle+"\"}\n", ""))
}
