package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cepgen/cepgen"
	"github.com/cepgen/cepgen/buildcache"
	"github.com/cepgen/cepgen/compiler"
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

// probe takes over a generated program, and prints how many allocations one run makes.
const probe = `package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/cepgen/cepgen/host"
)

func init() {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	status := host.Run(context.Background(), program, os.Args[1:], io.Discard, os.Stderr)
	runtime.ReadMemStats(&after)
	fmt.Print(after.Mallocs - before.Mallocs)
	os.Exit(status)
}
`

// Buffers and pools grow at first. After that, more events must not mean more allocations.
func TestTheRunLoopDoesNotAllocate(t *testing.T) {
	t.Parallel()
	path := buildProbe(t)
	const few, many = 50_000, 150_000
	f := newFolder(t)
	for format := range layouts {
		f.write("few", randomInput(format, 1, few, false))
		f.write("many", randomInput(format, 1, many, false))
		// How many of their buffers several workers come to use depends on the scheduler.
		for workers, slack := range map[string]int{"--workers=1": 200, "--workers=4": 4000} {
			count := func(input string) (n int) {
				fmt.Sscan(f.finish(f.program(path, workers, input)).exits(0).stdout, &n)
				return n
			}
			if base, more := count("few"), count("many"); base == 0 || more-base > slack {
				t.Errorf("%s %s: %d allocations for %d events, and %d for %d", format, workers, base, few, more, many)
			}
		}
	}
}

func buildProbe(t *testing.T) string {
	flags := ruleFlags{share: true, limits: compiler.Options{MaxSize: compiler.DefaultMaxSize}}
	r, err := flags.load([]string{pairs}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	cache, err := buildcache.Open(cepgen.Sources())
	if err != nil {
		t.Fatal(err)
	}
	path, err := cache.Program(context.Background(), []string{probe}, func() (buildcache.Files, error) {
		files, err := r.mainPackage()
		if err == nil {
			files["probe.go"] = []byte(probe)
		}
		return files, err
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}
