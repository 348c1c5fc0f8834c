//go:build long

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// payments are records for the rules in testdata/everything, which use every kind of field and expression at once.
func payments(count int) string {
	var b strings.Builder
	for i := range count {
		tags := strings.Join([]string{`"red"`, `"blue"`, `"green"`}[:i%4], ",")
		fmt.Fprintf(&b, `{"kind":"pay","sent":%d,%q:"c%d","body":"{\"cents\":%d}","tags":[%s],"peer":%q,"process.image":"C:\\x\\%s.exe"}`+"\n",
			1_700_000_000+7*i, []string{"customer", "who.name"}[i%2], i%3, i*i%1000, tags,
			[]string{"10.0.0.1", fmt.Sprint("203.0.113.", i%9), "-"}[i%7%3], []string{"PsExec", "rclone", "cmd"}[i%11%3])
	}
	return b.String()
}

func TestEveryWayToRunGivesTheSameMatches(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "all.jsonl", payments(3000), "growing.jsonl", payments(1500))
	run := func(args ...string) outcome {
		return f.cepgen(append([]string{"run", absolute("testdata/everything/rules.ceq")}, args...)...).exits(0)
	}
	want := run("all.jsonl", "--drain")
	want.mentions(`"Over"`, `"Twice"`, `"Outlier"`, `"Hourly"`)
	run("all.jsonl", "--drain", "--workers", "3").prints(want.stdout)
	run("all.jsonl", "--drain", "--why", "Outlier", "--report", "out.html").prints(want.stdout)

	run("growing.jsonl", "--state", "state", "--out", "resumed")
	f.write("growing.jsonl", payments(3000))
	run("growing.jsonl", "--state", "state", "--out", "resumed", "--drain")
	if f.read("resumed") != want.stdout {
		t.Error("a run in two halves differs")
	}
	sorted := func(o outcome) []string { return slices.Sorted(strings.Lines(o.stdout)) }
	if !slices.Equal(sorted(run("all.jsonl", "--drain", "--cluster", "2")), sorted(want)) {
		t.Error("a cluster's matches differ")
	}
}
