package decode_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/treeoracle"
	"github.com/cepgen/cepgen/internal/treeoracle/play"
	"github.com/cepgen/cepgen/runtime/scan"
)

const everyType = `{
	a string?, b int?, ts time, c float?, d bool?, e ip?, f time?, g time(ms)?, h time("2006.002")?, i string? = a, j int? = b
	k string
}`

var (
	columns = []string{"type", "ts", "k", "a", "b", "c", "d", "e", "f", "g", "h"}
	cells   = [][]string{
		{"A", "B", "C"}, {"1", "2", "x"}, {"x", "y", ""}, {"x", "", "1,234"}, {"1", "2", "NA", "1.5"}, {"1.5", "1,234", "3", "9007199254740993"},
		{"true", "no", "2"}, {"10.0.0.1", "-"}, {"2026-03-01", "1"}, {"5", "null"}, {"2026.060", "x"},
	}
)

// The plain evaluator knows nothing of CSV, of most types, or of why a record is bad. Here plain code
// stands in for it.
func TestFormsAgree(t *testing.T) {
	const query = "\nPATTERN A x WITHIN 1s RETURN x.ts"
	programs := []*ir.Program{
		compile(t, "flat.ceq", "EVENT A "+everyType+"\nEVENT B { ts time(ms), c int? }"+query),
		compile(t, "tree.ceq", "EVENT A "+everyType+`
			EVENT Doubtful FROM /*[c > 2 AND k = 'x'] { ts time }
			EVENT Long FROM /*[c = 9007199254740993 OR c > 9007199254740992] { ts time }
			EVENT Both FROM /B[a = b OR k = 'y'] { ts time, z string? = a[. > 1] }`+query),
	}
	r := treeoracle.NewRandom(1)
	var cases []play.Case
	for i := range 600 {
		c := play.Case{Program: i % 2, Format: []scan.Format{scan.FormatCSV, scan.FormatJSONLines, scan.FormatXML}[i%3], Causes: true}
		for _, name := range r.Perm(len(columns)) {
			if name < 3 || r.IntN(4) == 0 {
				c.Header = append(c.Header, columns[name])
			}
		}
		for range 4 {
			c.Input += randomRecord(r, c.Format, c.Header) + "\n"
		}
		cases = append(cases, c)
	}
	lines := playForms(t, programs, cases)
	for i, c := range cases {
		if !slices.Equal(lines[1][i], lines[0][i]) {
			t.Fatalf("program %d on %q\n%s\ngot  %q\nwant %q", c.Program, c.Header, c.Input, lines[1][i], lines[0][i])
		}
	}
	if all := strings.Join(slices.Concat(lines[0]...), "\n"); !strings.Contains(all, "ambiguous") || !strings.Contains(all, "10.0.0.1") {
		t.Error("the records miss their aim")
	}
}

func randomRecord(r *treeoracle.Random, format scan.Format, names []string) string {
	var row, members []string
	tag, children := "", ""
	for _, name := range names {
		choices := cells[slices.Index(columns, name)]
		value := choices[r.IntN(len(choices))]
		row, members = append(row, `"`+value+`"`), append(members, fmt.Sprintf("%q:%q", name, value))
		if children += fmt.Sprintf("<%s>%s</%[1]s>", name, value); name == "type" {
			tag = value
		}
	}
	switch format {
	case scan.FormatCSV:
		return strings.ReplaceAll(strings.Join(row, ","), `"x"`, "x")
	case scan.FormatXML:
		return fmt.Sprintf(`<%s b="7">%s</%[1]s>`, tag, children)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestRandomLines(t *testing.T) {
	r := treeoracle.NewRandom(*firstSeed)
	several := func(choices ...string) (text string) {
		for range 1 + r.IntN(4) {
			text += choices[r.IntN(len(choices))]
		}
		return text
	}
	var rules strings.Builder
	var patterns []*regexp.Regexp
	for i := range 60 {
		source := `^(?P<ts>\d) .*?(?P<u>` +
			several("ab", "b", "AB", "(?i:ks)", "(?i:é)", "a|k", "(?:ba|s)", "[ab]", "b+", "k?", `\w`, ".", " ", `\b`, "$", "(?:ab){2}") + ")"
		patterns = append(patterns, regexp.MustCompile(source))
		fmt.Fprintf(&rules, "EVENT E%d FROM LINE '%s' { ts time, u string }\n", i, source)
	}
	var cases []play.Case
	var want [][]string
	for range 300 {
		line := "1 " + several("ab", "abab", "AB", "b", "k", "\u212a", "s", "\u017f", "S", "É", " a") + several("a", "b", "s", "ks", " k")
		var events []string
		for i, p := range patterns {
			if groups := p.FindStringSubmatch(line); groups != nil {
				events = append(events, play.Line(i, []any{1, groups[2]}))
			}
		}
		cases, want = append(cases, play.Case{Format: scan.FormatLines, Input: line + "\n"}), append(want, events)
	}
	p := compile(t, "lines.ceq", rules.String()+"PATTERN E0 x WITHIN 1s RETURN x.ts")
	for form, got := range playForms(t, []*ir.Program{p}, cases) {
		for i, c := range cases {
			if !slices.Equal(got[i], want[i]) {
				t.Fatalf("%s\n%s, on %s\ngot  %q\nwant %q", &rules, forms[form].name, c.Input, got[i], want[i])
			}
		}
	}
}
