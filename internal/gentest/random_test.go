package gentest

import (
	"errors"
	"flag"
	"slices"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/gentest/drive"
	"github.com/cepgen/cepgen/internal/oracle"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of TestRandom")
	seedCount = flag.Int("seeds", 12, "how many seeds TestRandom tries; each is a file of queries")
	onlyKind  = flag.String("kind", "", "try only seeds of this kind: mixed, knots, derived, family, crowd, linear or linked")
	streams   = flag.Int("streams", 8, "streams for each seed")
	alone     = flag.Int("alone", 1, "how many queries of each seed are also built alone")
	unshared  = flag.Bool("unshared", true, "also build each seed without sharing, and every third one without special strategies too")
	vet       = flag.Bool("vet", true, "run go vet on the generated code")
	shrinks   = flag.Int("shrink", 3, "how many mismatches to shrink and print in full")
)

const (
	budget         = 150_000 // of the evaluator, for one stream
	seedsPerBinary = 12
)

// trial is one way to build a seed's queries, with the streams to play and what they must give.
type trial struct {
	seed    uint64
	source  random.Source
	options nfa.Options
	program *ir.Program
	scripts []script.Script
	want    [][]script.Line
}

// tally is what the random cases amounted to.
type tally struct {
	queries, refused, matching, streams, cut, lines int
	features                                        random.Features
}

// TestRandom holds generated code to the plain evaluator: with the queries together, without
// sharing, and alone.
func TestRandom(t *testing.T) {
	var seeds []uint64
	for seed := *firstSeed; len(seeds) < *seedCount; seed++ {
		if seed-*firstSeed > 100 && len(seeds) == 0 {
			t.Fatalf("no seed is of the kind %q", *onlyKind)
		}
		if *onlyKind == "" || random.KindOf(seed) == random.Kind(*onlyKind) {
			seeds = append(seeds, seed)
		}
	}
	n := tally{features: random.Features{}}
	shrunk := 0
	for batch := range slices.Chunk(seeds, seedsPerBinary) {
		var trials []trial
		for _, seed := range batch {
			trials = append(trials, n.trials(t, random.New(seed, *streams))...)
		}
		for _, f := range failures(t, trials, *vet) {
			if shrunk++; shrunk <= *shrinks {
				t.Error(f.shrink(t).describe())
			} else {
				t.Errorf("%s\n%s", f.summary(), f.suspects())
			}
		}
	}
	t.Logf("%d queries (%d more refused), of which %d matched; %d streams, of which %d were cut short for the budget; %d lines",
		n.queries, n.refused, n.matching, n.streams, n.cut, n.lines)
	if *onlyKind != "" || *firstSeed != 0 && *seedCount < 48 || *seedCount < seedsPerBinary {
		return // a few chosen seeds need not reach everything
	}
	for _, feature := range random.AllFeatures() {
		if !n.features[feature] {
			t.Errorf("no query that matched used: %s", feature)
		}
	}
	if n.cut > n.streams/3 || n.matching < n.queries*2/3 {
		t.Error("too many streams were cut short, or too few queries matched")
	}
}

func (n *tally) trials(t *testing.T, c random.Case) []trial {
	together := trial{seed: c.Seed, source: c.Source, scripts: c.Scripts}
	cut, err := together.prepare()
	if err != nil {
		t.Fatalf("seed %d: %v", c.Seed, err)
	}
	n.queries, n.refused = n.queries+len(c.Source.Queries), n.refused+len(c.Refused)
	n.streams, n.cut = n.streams+len(c.Scripts), n.cut+cut
	lines := slices.Concat(together.want...)
	n.lines += len(lines)
	var matching []string
	for _, q := range together.program.Queries {
		if slices.ContainsFunc(lines, func(l script.Line) bool { return l.Query == q.Name }) {
			matching = append(matching, q.Name)
			n.features.Add(q)
		}
	}
	n.matching += len(matching)

	trials := []trial{together}
	if *unshared && random.KindOf(c.Seed) != random.Crowd {
		trials = append(trials, together)
		trials[1].options = nfa.Options{Unshared: true, Plain: (c.Seed+c.Seed/seedsPerBinary)%3 == 2}
	}
	for _, name := range matching[max(0, len(matching)-*alone):] {
		trials = append(trials, together.alone(t, name))
	}
	return trials
}

// alone also checks that the evaluator itself gives a query the same matches with and without the others.
func (together trial) alone(t *testing.T, name string) trial {
	single := trial{seed: together.seed, source: together.source.Only(name), scripts: together.scripts}
	if _, err := single.prepare(); err != nil {
		t.Fatalf("seed %d: %v", single.seed, err)
	}
	own := func(all [][]script.Line) (kept []script.Line) {
		for i, lines := range all {
			for _, l := range lines {
				if l.Query == name && l.Call < len(together.scripts[i].Calls) { // only one of the two may settle
					kept = append(kept, l)
				}
			}
		}
		return kept
	}
	if !slices.Equal(own(single.want), own(together.want)) {
		t.Errorf("seed %d: the evaluator gives %s other matches alone than with the others", single.seed, name)
	}
	return single
}

// prepare compiles the source and asks the evaluator. It cuts short the streams that take too much
// work, and counts them.
func (tr *trial) prepare() (cut int, err error) {
	if tr.program, err = tr.source.Compile(); err != nil {
		return 0, err
	}
	tr.scripts, tr.want = slices.Clone(tr.scripts), nil
	for i := range tr.scripts {
		s := &tr.scripts[i]
		s.Settle = !slices.ContainsFunc(tr.program.Queries, outlastsTime)
		lines, err := oracle.Play(tr.program, *s, budget)
		if errors.Is(err, oracle.ErrBudget) {
			cut++
		}
		for errors.Is(err, oracle.ErrBudget) {
			s.Calls = append(slices.Clip(s.Calls[:lines[len(lines)-1].Call*3/4]), script.Call{Method: script.Drain})
			lines, err = oracle.Play(tr.program, *s, budget)
		}
		if err != nil {
			return 0, err
		}
		tr.want = append(tr.want, lines)
	}
	return cut, nil
}

func outlastsTime(q *ir.Query) bool { return q.Window == ir.Forever || q.SuppressUntil != nil }

// agree lets a script with low limits reach them, so long as the matcher says so.
func agree(s script.Script, got, want []script.Line) bool {
	return slices.Equal(got, want) || s.MaxRunsPerKey+s.MaxRuns+s.MaxHeld > 0 && got[0].Text == script.Limited
}

// failures builds the trials into one binary, and returns the first mismatch of each.
func failures(t *testing.T, trials []trial, vet bool) []failure {
	var units []Unit
	var jobs []drive.Job
	for i, tr := range trials {
		units = append(units, Unit{tr.program, tr.options})
		for _, s := range tr.scripts {
			jobs = append(jobs, drive.Job{Matcher: i, Script: s})
		}
	}
	binary, err := Build(t.TempDir(), units)
	var complaints map[int]error
	if err == nil && vet {
		complaints, err = binary.Vet()
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, complaint := range complaints {
		t.Errorf("-seed %d -seeds 1: go vet: %v", trials[i].seed, complaint)
	}
	got, err := binary.Run(jobs)
	if err != nil {
		t.Fatal(err)
	}
	var failed []failure
	for i, tr := range trials {
		for j, s := range tr.scripts {
			if !agree(s, got[j], tr.want[j]) {
				failed = append(failed, failure{tr, s, got[j], tr.want[j], binary, i})
				break
			}
		}
		got = got[len(tr.scripts):]
	}
	return failed
}
