//go:build long

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// layouts spell one event in each format.
var layouts = map[string]struct{ head, record string }{
	"jsonl": {"", `{"type":"%s","ts":%d,"k":"key%d","n":%s}` + "\n"},
	"csv":   {"type,ts,k,n\n", "%s,%d,key%d,%s\n"},
	"xml":   {"<feed>\n", `<%s ts="%d" k="key%d" n="%s"/>` + "\n"},
}

// randomInput has many equal times, and if it is faulty some bad and late records too.
func randomInput(format string, seed uint64, events int, faulty bool) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	text.WriteString(layouts[format].head)
	now := 1000
	for range events {
		now += random.IntN(2)
		ts, n := now, fmt.Sprint(random.IntN(12)-4)
		switch fault := random.IntN(2000); {
		case faulty && fault == 0:
			n = "false"
		case faulty && fault == 1:
			ts -= random.IntN(20)
		}
		fmt.Fprintf(&text, layouts[format].record, []string{"A", "B"}[random.IntN(2)], ts, random.IntN(50), n)
	}
	return text.String()
}

func TestWorkersChangeNothing(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for format := range layouts {
		f.write("in."+format, randomInput(format, uint64(len(format)+int(format[0])), 20_000, true))
	}
	for _, rules := range []string{pairs, silence} {
		for _, args := range []string{"in.jsonl", "in.csv in.xml --drain", "in.jsonl --lateness=5ms", "in.csv in.jsonl --sort", "in.csv --max-runs-per-key=2"} {
			line := append([]string{"run", rules}, strings.Fields(args)...)
			want := f.cepgen(line...)
			if strings.Count(want.stdout, "\n") < 100 {
				want.fail("too few matches to compare")
			}
			for _, workers := range []string{"--workers=2", "--workers=5"} {
				got := f.cepgen(append(line, workers)...).exits(want.status).prints(want.stdout)
				if summary(got) != summary(want) {
					got.fail("with one worker it was\n%s", want.stderr)
				}
			}
		}
	}
}

// summary leaves out the notices of limits, which shards give as they meet them, and of compiling.
func summary(o outcome) (kept string) {
	for line := range strings.Lines(o.stderr) {
		if !strings.Contains(line, "ended a run") && !strings.Contains(line, "compiling") {
			kept += line
		}
	}
	return kept
}

func TestWorkersShardImpliedKeysAndDerivedStreams(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("in.jsonl", randomInput("jsonl", 1, 20_000, false))
	f.write("rules.ceq", `
		EVENT A { ts time(ms), k string, n int }
		EVENT B { ts time(ms), k string, n int }
		QUERY Low PATTERN A(n < 0) a RETURN a.k AS who
		QUERY Again PATTERN Low a ; Low b BY who WITHIN 1s RETURN a.who
		QUERY Rise PATTERN A a ; B b WHERE b.k = a.k AND b.n > a.n WITHIN 1s RETURN a.k, b.n`)
	if got := f.cepgen("explain", "rules.ceq").exits(0); !strings.Contains(got.stdout, "from 2 on matching is sharded") {
		got.fail("it is not sharded")
	}
	want := f.cepgen("run", "rules.ceq", "in.jsonl").exits(0)
	if strings.Count(want.stdout, `"Again"`) < 100 || strings.Count(want.stdout, `"Rise"`) < 100 {
		want.fail("too few matches to compare")
	}
	f.cepgen("run", "rules.ceq", "in.jsonl", "--workers=3").exits(0).prints(want.stdout)
}
