package gentest

import (
	"flag"
	"slices"
	"testing"

	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of TestRandom")
	seedCount = flag.Int("seeds", 2, "how many seeds TestRandom tries; each is a file of queries")
	onlyKind  = flag.String("kind", "", "try only seeds of this kind: mixed, knots, derived, family, crowd, many, burst, linear or linked")
	streams   = flag.Int("streams", 8, "streams for each seed")
	every     = flag.Uint64("every", 4, "one seed in this many is also built in the other ways below")
	alone     = flag.Int("alone", 1, "how many of its queries are built alone")
	traced    = flag.Int("traced", 1, "how many of its queries are built as for --why")
	unshared  = flag.Bool("unshared", true, "build it without sharing, and every third one without special strategies too")
	large     = flag.Bool("large", true, "build it as a large rule set")
	vet       = flag.Bool("vetted", false, "run go vet on the generated code")
	shrinks   = flag.Int("shrink", 3, "how many mismatches to shrink and print in full")
)

const (
	budget         = 150_000 // of the evaluator, for one stream
	burstBudget    = 10_000_000
	seedsPerBinary = 12
)

// tally is what the random cases amounted to.
type tally struct {
	queries, refused, matching, streams, cut, lines int
	features                                        random.Features
}

// TestRandom holds generated code to the plain evaluator: with the queries together, without
// sharing, as a large rule set, and alone.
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
	if (c.Seed+3)%max(*every, 1) != 0 {
		return trials
	}
	if *unshared && random.KindOf(c.Seed) != random.Crowd {
		trials = append(trials, together)
		trials[1].options = nfa.Options{Unshared: true, Plain: (c.Seed+c.Seed/seedsPerBinary)%3 == 2}
	}
	if *large {
		indexed := together
		indexed.options = nfa.Options{Large: true}
		trials = append(trials, indexed)
	}
	for _, name := range matching[max(0, len(matching)-*alone):] {
		trials = append(trials, together.alone(t, name))
	}
	for _, name := range matching[:min(len(matching), *traced)] {
		trials = append(trials, together.traced(t, name))
	}
	return trials
}

// traced builds one query so that its runs tell their stories, which must change no match.
func (together trial) traced(t *testing.T, name string) trial {
	single := trial{seed: together.seed, source: together.source.Only(name), scripts: together.scripts, traces: name}
	if _, err := single.prepare(); err != nil {
		t.Fatalf("seed %d: %v", single.seed, err)
	}
	return single
}

// alone also checks that the evaluator itself gives a query the same matches with and without the others.
func (together trial) alone(t *testing.T, name string) trial {
	single := trial{seed: together.seed, source: together.source.Only(name), larger: together.program, scripts: together.scripts}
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
