//go:build long

package main

import (
	"context"
	"fmt"
	"io"
	"testing"

	"github.com/cepgen/cepgen"
	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/internal/command"
)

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
	flags := command.RuleFlags{Share: true, Limits: compiler.Options{MaxSize: compiler.DefaultMaxSize}}
	r, err := loadRules(&flags, []string{pairs}, io.Discard)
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
