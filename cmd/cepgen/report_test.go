//go:build long

package main

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
)

// reported has a query for each way in which a match can hide its key or its events.
var reported = absolute("testdata/reported.ceq")

var (
	notText = regexp.MustCompile(`(?s)<style>.*?</style>|<script>.*?</script>|<[^>]*>`)
	spaces  = regexp.MustCompile(`\s+`)
)

// says checks the text of a page, with one space between its words.
func (f folder) says(page string, texts ...string) {
	f.Helper()
	all := html.UnescapeString(spaces.ReplaceAllString(notText.ReplaceAllString(f.read(page), ""), " "))
	for _, text := range texts {
		if !strings.Contains(all, text) {
			f.Errorf("%s lacks %q:\n%.6000s", page, text, all)
		}
	}
}

const markup = `</script><img src=/x onerror=alert(1)>`

func reportedInput() string {
	var b strings.Builder
	for i := range 25 {
		fmt.Fprintf(&b, `{"type":"Try","ts":%d,"user":"Ann","n":%[1]d}`+"\n", i)
	}
	return b.String() + `{"type":"Report","ts":30,"user":"ann","note":"in"}` + "\n<b>no</b>\n" +
		`{"type":"Try","ts":40,"user":"` + markup + `","n":99}` + "\n" +
		`{"type":"Report","ts":41,"user":"` + markup + `"}` + "\n" +
		`{"type":"Try","ts":50,"user":"joanna","n":98}` + "\n" + `{"type":"Report","ts":51,"user":"joanna"}` + "\n" +
		`{"type":"Try","ts":2,"user":"ann","n":0}` + "\n"
}

func TestReportShowsWhatTheOutputLeavesOut(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "in.jsonl", reportedInput(), "out.html", strings.Repeat("old ", 100_000))
	args := []string{"run", reported, "in.jsonl", "--drain", "--param", "large=24"}
	plain := f.cepgen(args...).exits(1)
	if got := f.cepgen(append(args, "--report", "out.html", "--workers=4")...).exits(1).prints(plain.stdout); !strings.HasSuffix(plain.stderr, "--lateness 49s.\n") || !strings.HasSuffix(got.stderr, "--lateness 49s.\n") {
		t.Errorf("standard error is\n%s\nand with a report\n%s", plain.stderr, got.stderr)
	}
	f.says("out.html",
		"30 events", "9 matches", "1 bad record 1 late event 0 passed over", "in.jsonl:27invalid JSON", "in.jsonl:32late", "Late events were left out",
		"Burst3 matches", "ann tries 25 26 events in 30s", "Left out: 5 earlier events of t.", "+5s Try t user Ann n 5 ", "+30s Report w user ann note in",
		"Either3 matches", "lower(user) "+markup+" 1", "+0s Try a user "+markup+" n 99",
		"Quiet3 matches", "+0s Burst b start 1970-01-01T00:00:00Z tries 25", "no matches: 1 Never")
	if page := f.read("out.html"); strings.Contains(page, markup) || strings.Contains(page, `class="alert"`) || !strings.HasPrefix(page, "<!doctype") {
		t.Errorf("the page has a user's markup, an alert or its old text:\n%s", page)
	}

	// The report's matcher holds the events of Burst, which the other only counts.
	f.cepgen(append(args, "--report", "out.html", "--max-held=10")...).exits(1).prints(plain.stdout)
	f.says("out.html", "they may not be the same ones")

	for want, more := range map[string]string{
		"overwrite the input": "in.jsonl", "overwrite the output": "x --out x", "does not go with --state": "x --state s",
		"takes a file": "-", "absent": "absent/out.html",
	} {
		f.cepgen(append([]string{"run", reported, "in.jsonl", "--report"}, strings.Fields(more)...)...).exits(2, want).prints("")
	}
	if f.read("in.jsonl") != reportedInput() {
		t.Error("the input was changed")
	}
}
