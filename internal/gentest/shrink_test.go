package gentest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/internal/gentest/drive"
	"github.com/cepgen/cepgen/internal/oracle"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
)

// failure is a stream on which generated code and the evaluator differ.
type failure struct {
	trial     trial
	script    script.Script
	got, want []script.Line
	binary    *Binary
	units     [2]int // of the trial's builds
}

const (
	shrinkRounds     = 10 // each builds a binary
	queriesPerShrink = 40 // in one such binary
)

// shrink looks for smaller queries and a shorter stream that still fail.
func (f failure) shrink(t *testing.T) failure {
	for range shrinkRounds {
		if f = f.shorten(t); f.trial.larger != nil {
			return f // a changed query could not restore the larger program's snapshots
		}
		failed := failures(t, f.smallerTrials(), false)
		if len(failed) == 0 {
			return f
		}
		f = slices.MinFunc(failed, func(a, b failure) int { return len(a.trial.source.String()) - len(b.trial.source.String()) })
	}
	return f.shorten(t)
}

func (f failure) smallerTrials() []trial {
	got, want := f.difference()
	sources := []random.Source{f.trial.source.Only(got.Query), f.trial.source.Only(want.Query), f.suspects()}
	seen := map[string]bool{"": true, f.trial.source.String(): true}
	var trials []trial
	queries := 0
	for _, source := range append(sources, f.trial.source.Smaller()...) {
		tr := trial{seed: f.trial.seed, source: source, options: f.trial.options, scripts: []script.Script{f.script}}
		if seen[source.String()] || queries > max(queriesPerShrink, 3*len(f.trial.source.Queries)) {
			continue
		}
		seen[source.String()] = true
		if _, err := tr.prepare(); err == nil {
			trials = append(trials, tr)
			queries += len(source.Queries)
		}
	}
	return trials
}

// shorten drops calls for as long as the stream still fails.
func (f failure) shorten(t *testing.T) failure {
	for shorter := true; shorter; {
		shorter = false
		for cuts := range slices.Chunk(random.Cuts(f.script.Calls), 16) {
			if f, shorter = f.firstThatFails(t, cuts); shorter {
				break
			}
		}
	}
	return f
}

func (f failure) firstThatFails(t *testing.T, cuts [][]script.Call) (failure, bool) {
	var jobs []drive.Job
	var wants [][]script.Line
	for _, calls := range cuts {
		s := f.script
		s.Calls = calls
		if want, err := oracle.Play(f.trial.program, s, budget); err == nil {
			jobs, wants = append(jobs, f.trial.job(s, f.units)), append(wants, want)
		}
	}
	results, err := f.binary.Run(jobs)
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range results {
		if f.judge(jobs[i].Script, got, wants[i]) {
			return f, true
		}
	}
	return f, false
}

// difference returns the first lines that differ.
func (f failure) difference() (got, want script.Line) {
	i := 0
	for i < min(len(f.got), len(f.want))-1 && f.got[i] == f.want[i] {
		i++
	}
	return f.got[i], f.want[i]
}

func (f failure) summary() string {
	got, want := f.difference()
	return fmt.Sprintf("-seed %d -seeds 1 (%s, %d queries, %+v): got %.300s; want %.300s",
		f.trial.seed, random.KindOf(f.trial.seed), len(f.trial.source.Queries), f.trial.options, got, want)
}

// suspects are the queries of the first lines that differ.
func (f failure) suspects() random.Source {
	got, want := f.difference()
	return f.trial.source.Only(got.Query, want.Query)
}

// describe leaves out the fields that no query names.
func (f failure) describe() string {
	queries := f.trial.source.String()
	named := append(regexp.MustCompile(`\w+`).FindAllString(queries, -1), "ts", "id")
	s := f.script
	s.Calls = slices.Clone(s.Calls)
	for i, c := range s.Calls {
		s.Calls[i].Fields = maps.Clone(c.Fields)
		maps.DeleteFunc(s.Calls[i].Fields, func(name, _ string) bool { return !slices.Contains(named, name) })
	}
	return fmt.Sprintf("%s\n%s%sgenerated code:\n%sevaluator:\n%s", f.summary(), queries, s, listing(f.got), listing(f.want))
}

func listing(lines []script.Line) string {
	var b strings.Builder
	for _, l := range lines[:min(len(lines), 30)] {
		fmt.Fprintf(&b, "  %.1500s\n", l)
	}
	return b.String()
}
