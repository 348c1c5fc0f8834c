//go:build long

package main

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/internal/random"
)

var reportSeeds = flag.Uint64("report-seeds", 2, "how many random programs to make reports of")

var (
	listedQuery = regexp.MustCompile(`(?m)^<div class="query" [^>]*data-name="(\w+)".*\n.*?>([\d,]+) match`)
	noEvents    = regexp.MustCompile(`>0 events|<table>\s*</table>`)
)

func TestReportsOfRandomQueriesAgreeWithTheOutput(t *testing.T) {
	for seed := range *reportSeeds {
		c := random.New(seed, 8)
		var input strings.Builder
		for _, s := range c.Scripts {
			for _, call := range s.Calls {
				fmt.Fprintln(&input, call.JSON)
			}
		}
		f := newFolder(t, "random.ceq", c.Source.Text(), "in.jsonl", input.String())
		for name, content := range random.TableFiles() {
			f.write(name, content)
		}
		got := f.cepgen("run", "random.ceq", "in.jsonl", "--sort", "--drain", "--out=matches", "--report=out.html")
		if got.status > 1 {
			t.Fatalf("seed %d: %s", seed, got.stderr)
		}
		page, printed, listed := f.read("out.html"), f.read("matches"), 0
		for _, query := range listedQuery.FindAllStringSubmatch(page, -1) {
			want := strings.Count(printed, `{"query":"`+query[1]+`",`)
			if listed += want; strings.ReplaceAll(query[2], ",", "") != fmt.Sprint(want) {
				t.Errorf("seed %d: %s has %s matches on the page, and %d in the output", seed, query[1], query[2], want)
			}
		}
		if lines := strings.Count(printed, "\n"); listed == 0 || listed != lines || noEvents.MatchString(page) {
			t.Errorf("seed %d: the page lists %d of %d matches, or one has no events", seed, listed, lines)
		}
	}
}
