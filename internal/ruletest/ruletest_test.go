package ruletest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"
)

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":                          "t.ceqtest: it has no cases",
		"==":                                 ":1: a case needs a name",
		"== a\n\n== a ==":                    ":3: the case on line 1",
		"-- input --":                        ":1: a section belongs to a case",
		"== a\n-- macthes --":                ":2: unknown section",
		"== a\n-- matches --\n-- matches --": ":3: this case already has",
		"== a\n-- matches --\n{\"query\":":   ":3: a match is one JSON object",
		"== a\n-- matches --\n{} {}":         ":3: a match is one JSON object",
		"== a\n{\"ts\": 1}":                  ":2: expected run:",
		"== a\nbad: many":                    ":2: bad: takes a count",
		"== a\nrun: --out x":                 ":2: a test cannot use --out",
		"== a\nrun: 'x":                      ":2: run: Unterminated",
		"run: --in s=http://localhost/":      ":1: a test reads files",
		"rules: --out=x.ceq":                 ":1: rules: takes",
		"version: 2":                         ":1: this cepgen reads test files of version 1",
	} {
		if _, err := Parse("t.ceqtest", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if _, err := Parse("t.ceqtest", "version: 1\n== a\nrun: --timezone -05:00 --param 'site=https://x/ y' --max-runs=3"); err != nil {
		t.Error(err)
	}
}

func TestAccepts(t *testing.T) {
	got := printed([]string{`{"query":"Q","start":"a","end":"b","match":{"n":9007199254740993,"f":1500000,"l":[{"a":1,"b":null}]},"meta":{"level":"low"}}`})[0]
	for text, want := range map[string]bool{
		`{"match": {"l": [{"b": null, "a": 1.0}], "f": 1.5e6, "n": 9007199254740993}, "query": "Q"}`:              true,
		`{"query":"Q","match":{"n":9007199254740992,"f":1500000,"l":[{"a":1,"b":null}]}}`:                         false,
		`{"query":"Q","end":"c","match":{"n":9007199254740993,"f":1500000,"l":[{"a":1,"b":null}]}}`:               false,
		`{"query":"Q","match":{"n":9007199254740993,"f":"1500000","l":[{"a":1,"b":null}]}}`:                       false,
		`{"query":"Q","match":{"n":9007199254740993,"f":1500000}}`:                                                false,
		`{"query":"Q","match":{"n":9007199254740993,"f":1500000,"l":[{"a":1,"b":null}]},"meta":{"level":"high"}}`: false,
		`{}`:   false,
		`<Q/>`: false,
	} {
		if printed([]string{text})[0].accepts(got) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestDiff(t *testing.T) {
	line := func(n int) string { return fmt.Sprintf(`{"query":"Q","match":{"n":%d}}`, n) }
	want := printed([]string{line(1), line(2), line(3), line(4), line(5)})
	got := printed([]string{line(1), line(2), line(3), line(4), line(6), "<extra/>"})
	expected := []string{"  ...", "  " + line(3), "  " + line(4), "- " + line(5), "+ " + line(6), "    n: expected 5, got 6", "+ <extra/>"}
	if diff := cmp.Diff(expected, formatDiff(compare(want, got))); diff != "" {
		t.Error(diff)
	}
}

// Whatever was expected and printed, a case fails just when they differ, and passes once it is updated.
func TestUpdate(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	lines := func(short bool) (lines []string) {
		for range dice.IntN(6) {
			end := fmt.Sprintf(`"end":"%d",`, dice.IntN(2))
			if short && dice.IntN(2) == 0 {
				end = ""
			}
			lines = append(lines, fmt.Sprintf(`{"query":"Q",%s"match":{"n":%d}}`, end, dice.IntN(2)))
		}
		return lines
	}
	parse := func(text string) *File {
		f, err := Parse("t.ceqtest", text)
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	for range 5000 {
		text := "== a\r\n-- matches --\r\n" + strings.Join(lines(true), "\r\n# why\r\n") + "\r\n\r\n# next\r\n== b\r\n"
		f, got := parse(text), printed(lines(false))
		changes := compare(f.Cases[0].expected(), got)
		if agree := slices.EqualFunc(f.Cases[0].expected(), got, match.accepts); agree == slices.ContainsFunc(changes, func(c change) bool { return c.kind != udiff.Equal }) {
			t.Fatalf("%s against %v gave %v", text, got, changes)
		}
		updated := f.Updated([]Result{{Case: f.Cases[0], Verdict: Differs, changes: changes}})
		if compare(parse(updated).Cases[0].expected(), got) != nil || strings.Count(updated, "# why\r\n") != strings.Count(text, "# why") || !strings.HasSuffix(updated, "\r\n# next\r\n== b\r\n") {
			t.Fatalf("%s against %v became\n%s", text, got, updated)
		}
	}
}
