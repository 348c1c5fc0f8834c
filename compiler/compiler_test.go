package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
)

const events = "EVENT A { ts time, k int, v int }\nEVENT B { ts time, k int, v int }\n"

func compile(text string, o compiler.Options) compiler.Diagnostics {
	_, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: text}}, o)
	return diagnostics
}

// numbered joins n copies of a format, each with its number.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func nested(n int, open, inner, close string) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(close, n)
}

// TestLimits tries each limit at its default, just past it, and raised.
func TestLimits(t *testing.T) {
	tests := []struct {
		name, flag string
		limit      int
		raised     compiler.Options
		text       func(n int) string
	}{
		{"size", "--max-query-size", 16 << 20, compiler.Options{MaxSize: 17 << 20}, func(n int) string {
			const query = events + "PATTERN A"
			return query + strings.Repeat(" ", n-len(query))
		}},
		{"pattern depth", "--max-query-depth", 100, compiler.Options{MaxDepth: 101}, func(n int) string {
			return events + "PATTERN " + nested(n, "(", "A", ")")
		}},
		{"expression depth", "--max-query-depth", 100, compiler.Options{MaxDepth: 101}, func(n int) string {
			return events + "PATTERN A WHERE " + nested(n, "abs(", "A.v", ")") + " > 1"
		}},
		{"CASE depth", "--max-query-depth", 100, compiler.Options{MaxDepth: 101}, func(n int) string {
			return events + "PATTERN A HAVING " + nested(n, "CASE WHEN end > start THEN ", "A.v", " END") + " > 1"
		}},
		{"prefixes", "--max-query-depth", 100, compiler.Options{MaxDepth: 101}, func(n int) string {
			return events + "PATTERN A WHERE " + strings.Repeat("NOT ", n) + "A.v > 1"
		}},
		{"predicate depth", "--max-query-depth", 100, compiler.Options{MaxDepth: 101}, func(n int) string {
			return "EVENT A FROM /" + nested(n, "a[", "a", "]") + " { ts time } PATTERN A"
		}},
		{"operator chain", "--max-query-depth", 100, compiler.Options{MaxDepth: 101}, func(n int) string {
			return events + "PATTERN A RETURN A.v" + strings.Repeat(" + 1", 10*n) + " AS sum"
		}},
		{"repeat", "--max-repeat", 100_000, compiler.Options{MaxRepeat: 100_001}, func(n int) string {
			return events + fmt.Sprintf("PATTERN A{1,%d} ; B", n)
		}},
		{"and", "--max-and", 10, compiler.Options{MaxAnd: 11}, func(n int) string {
			return events + "PATTERN " + numbered(n, "A a%d", " AND ")
		}},
		{"queries", "--max-queries", 10_000, compiler.Options{MaxQueries: 10_001}, func(n int) string {
			return events + numbered(n, "QUERY Q%d PATTERN A", "\n")
		}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if err := compile(test.text(test.limit), compiler.Options{}).Err(); err != nil {
				t.Errorf("at the limit: %v", err)
			}
			past := test.text(test.limit + 1)
			refusal := compile(past, compiler.Options{}).Errors()
			if len(refusal) != 1 || !strings.Contains(refusal[0].Message, fmt.Sprint("limit of ", test.limit)) || !strings.Contains(refusal[0].Message, test.flag) {
				t.Errorf("past the limit, want one error with the figure and %s, got:\n%s", test.flag, refusal)
			}
			if err := compile(past, test.raised).Err(); err != nil {
				t.Errorf("with the limit raised: %v", err)
			}
		})
	}
}

func TestQueryLimitSpansFiles(t *testing.T) {
	sources := []compiler.Source{{Name: "a.ceq", Text: events + "QUERY P PATTERN A"}, {Name: "b.ceq", Text: "QUERY Q PATTERN B"}}
	_, diagnostics := compiler.Compile(sources, compiler.Options{MaxQueries: 1})
	if got := diagnostics.String(); !strings.HasPrefix(got, "b.ceq:1:1: error: the number of queries exceeds the limit of 1;") {
		t.Errorf("got %s", got)
	}
}

func TestFilesAsSaved(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"byte-order mark and CRLF", "\uFEFFEVENT A { ts time } -- note\r\nPATTERN\tX\r\n", "rules.ceq:2:9: error: unknown event type X\n    PATTERN\tX\n           \t^\n"},
		{"UTF-16", "\xff\xfeE\x00V\x00", "rules.ceq:1:1: error: this file is not UTF-8 text\n"},
		{"Windows-1252", "EVENT A { ts time }\n-- caf\xe9", "rules.ceq:2:7: error: this file is not UTF-8 text\n"},
		{"empty", "", "rules.ceq:1:1: error: there is no query\n"},
		{"control character", "PATTERN `\x1b[2J`", "rules.ceq:1:9: error: unknown event type \uFFFD[2J\n    PATTERN `\uFFFD[2J`\n"},
		{"long line", strings.Repeat(" ", 500) + "oops", "rules.ceq:1:501: error: expected EVENT, QUERY or PATTERN, found \"oops\"\n    ..." + strings.Repeat(" ", 100) + "oops\n"},
	}
	for _, test := range tests {
		if got := compile(test.text, compiler.Options{}).String(); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got\n%q\nwant it to start with\n%q", test.name, got, test.want)
		}
	}
}

func TestManyErrorsAreCounted(t *testing.T) {
	diagnostics := compile(events+numbered(250, "QUERY Q%d PATTERN X", "\n"), compiler.Options{})
	if last := diagnostics[len(diagnostics)-1].String(); len(diagnostics) != 201 || last != "error: 50 more errors are not shown\n" {
		t.Errorf("got %d diagnostics, the last %q", len(diagnostics), last)
	}
}

func TestQueryTextIsAsWritten(t *testing.T) {
	const text = "QUERY Q -- why\n  PATTERN A  a\n  RETURN a.v"
	program, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: events + text + " -- after\nEVENT C { ts time }"}}, compiler.Options{})
	if program == nil || program.Queries[0].Text != text {
		t.Fatalf("got %+v %s", program, diagnostics)
	}
}

func BenchmarkCompile(b *testing.B) {
	const query = "QUERY Q%d PATTERN A a ; B(v = %[1]d) b+ ; A c BY k WHERE c.v > a.v + 1 WITHIN 30s RETURN a.v AS x, count(b) AS y"
	text := events + numbered(1000, query, "\n")
	for b.Loop() {
		if diagnostics := compile(text, compiler.Options{}); len(diagnostics) > 0 {
			b.Fatal(diagnostics)
		}
	}
}
