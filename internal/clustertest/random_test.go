//go:build long && unix

package clustertest

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cepgen/cepgen/codegen/distribute"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/gentest"
	"github.com/cepgen/cepgen/internal/oracle"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/topology"
)

var (
	firstSeed = flag.Uint64("seed", 3, "the first seed of TestRandom and TestRandomChains")
	seedCount = flag.Int("seeds", 1, "how many seeds they try; each is a file of queries")
)

const streamsPerSeed = 4

// TestRandom holds a cluster to one process, on queries that reach every part of the language.
func TestRandom(t *testing.T) {
	compareSeeds(t, func(_ uint64, source random.Source) string { return source.Text() })
}

// TestRandomChains does so on queries that read each other under changing keys, which the others
// seldom do in a way that can be repartitioned.
func TestRandomChains(t *testing.T) {
	compareSeeds(t, func(seed uint64, _ random.Source) string {
		return random.Source{}.Text() + chains(rand.New(rand.NewPCG(seed, 3)))
	})
}

// compareSeeds lets a seed match nothing, as some do in one process too, but not most of them.
func compareSeeds(t *testing.T, text func(seed uint64, source random.Source) string) {
	idle := 0
	for seed := *firstSeed; seed < *firstSeed+uint64(*seedCount); seed++ {
		t.Run(fmt.Sprint(seed, "-", random.KindOf(seed)), func(t *testing.T) {
			if c := random.New(seed, streamsPerSeed); compare(t, seed, text(seed, c.Source), c.Scripts) == 0 {
				idle++
			}
		})
	}
	if 2*idle > *seedCount {
		t.Errorf("%d of %d seeds matched nothing", idle, *seedCount)
	}
}

func chains(dice *rand.Rand) string {
	pick := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	var queries []string
	for chain := range 2 {
		types := []string{"A", "B", "C"}
		for link := range 4 {
			name, derived := fmt.Sprintf("Q%d%d", chain, link), types[min(3, len(types)-1):]
			first, second := pick(derived...), pick(types...)
			if dice.IntN(2) == 0 {
				first, second = second, first
			}
			rest := ""
			if link == 3 || dice.IntN(10) == 0 {
				rest = pick("", " ; NOT "+pick(types...)+"(v = 1) n", " ; TIMEOUT")
			}
			queries = append(queries, fmt.Sprintf("QUERY %s PATTERN %s%s a ; %s%s b%s BY %s WITHIN %s %s\n"+
				"RETURN a.id * 1000 + b.id AS id, %s.k, %s.s, %s.v\n",
				name, first, pick("", "(v > 1)", "(s != 'bob')"), second, pick("", "", "(v < 3)"), rest,
				pick("k", "k", "v", "s", "lower(s)", "k, v % 2"), pick("0s", "3s", "10s", "10s WITHIN 4 EVENTS"),
				pick("", "MATCH STRICT", "CONTEXT CHRONICLE", "CONTEXT RECENT", "CONTEXT DISJOINT"), pick("a", "b"), pick("a", "b"), pick("a", "b")))
			types = append(types, name)
		}
	}
	dice.Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	return strings.Join(queries, "")
}

// alsoAlone lets one executable serve for both sides of the comparison.
const alsoAlone = `package main

import (
	"os"

	"github.com/cepgen/cepgen/host"
)

func init() {
	if os.Args[1] == "alone" {
		os.Args = os.Args[1:]
		host.Main(program)
	}
}
`

func buildProgram(t *testing.T, plan *topology.Plan) string {
	m, err := gentest.NewModule(t.TempDir())
	check(t, err)
	files, err := distribute.Generate(plan, "random", nfa.Options{})
	check(t, err)
	files["alone.go"] = []byte(alsoAlone)
	files["rules_ceq.go"], err = gentest.Unit{Program: plan.Program}.Generate("main", "")
	check(t, err)
	for name, source := range files {
		check(t, m.Write(name, source))
	}
	_, err = m.Go("build", "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w", "-o", "program.exe", ".")
	check(t, err)
	return filepath.Join(m.Dir, "program.exe")
}

func compare(t *testing.T, seed uint64, text string, scripts []script.Script) (matches int) {
	p, err := random.Compile(text)
	check(t, err)
	plan := topology.Build(p)
	executable := buildProgram(t, plan)
	var finishes []func() int
	for i, s := range scripts {
		site := newSite(t, shared.URL)
		site.Executable = executable
		finishes = append(finishes, site.play(p, affordable(p, s), rand.New(rand.NewPCG(seed, uint64(i)))))
	}
	defer func() {
		if t.Failed() {
			t.Log(text, plan.Explain())
		}
	}()
	keyed, repartitioned := 0, 0
	for _, finish := range finishes {
		matches += finish()
	}
	for _, g := range plan.Groups {
		if repartitioned += len(plan.Exports(g)); g.Keyed {
			keyed++
		}
	}
	t.Logf("%d matches; %d groups, %d of them keyed; %d feeds between groups", matches, len(plan.Groups), keyed, repartitioned)
	return matches
}

// affordable keeps the events of a script, and no more of them than the plain evaluator has patience for.
func affordable(p *ir.Program, s script.Script) script.Script {
	s.Calls = slices.DeleteFunc(slices.Clone(s.Calls), func(c script.Call) bool { return c.Method != script.Push })
	for {
		if _, err := oracle.Play(p, s, 150_000); err == nil {
			return s
		}
		s.Calls = s.Calls[:len(s.Calls)/2]
	}
}

// play deals the events out to agents, some of which get two files, and starts all processes. The
// result compares their matches, and counts them.
func (s *site) play(p *ir.Program, events script.Script, dice *rand.Rand) func() int {
	files := make([]strings.Builder, 1+dice.IntN(4))
	for _, c := range events.Calls {
		files[dice.IntN(len(files))].WriteString(record(p, c) + "\n")
	}
	var paths []string
	for i := range files {
		paths = append(paths, write(s.t, fmt.Sprint(s.namespace, "-", i, ".jsonl"), files[i].String()))
	}
	flags := []string{"--drain", "--format", "jsonl", "--timezone", time.Unix(0, 0).In(events.Location()).Format("-07:00")}
	flags = append(flags, [][]string{{"--sort"}, {"--lateness", events.Lateness.String()}}[min(1, dice.IntN(5))]...)
	alone := s.Start(slices.Concat([]string{"alone"}, paths, flags)...)

	shares := slices.Collect(slices.Chunk(paths, 1+dice.IntN(2)))
	names := []string{"d", "c", "b", "a"}[:len(shares)]
	var agents []*Process
	for i, share := range shares {
		agents = append(agents, s.start("agent", slices.Concat([]string{"--name", names[i], "--agents", strings.Join(names, ",")}, share, flags)...))
	}
	s.start("worker")
	s.start("worker")
	tail := s.start("tail", "--until-drained")
	return func() int {
		for _, p := range append(agents, alone) {
			check(s.t, p.Succeed(1))
		}
		check(s.t, tail.Succeed(alone.ProcessState.ExitCode()))
		s.same(tail, alone.Out.String())
		for _, figure := range []string{"events?", "late"} {
			pattern := `(?m)(?:^|, )(\d+) ` + figure + ","
			if got, want := s.says(tail, pattern), s.says(alone, pattern); got != want {
				s.t.Errorf("%s %s, and one process has %s", got, figure, want)
			}
		}
		s.Close()
		return strings.Count(alone.Out.String(), "\n")
	}
}

// record spells an event with every value as text, which any type can be read from.
func record(p *ir.Program, c script.Call) string {
	members := map[string]any{"type": c.Event} // texts, and lists of them
	for name, text := range c.Fields {
		members[name] = text
	}
	for _, f := range p.Events[slices.IndexFunc(p.Events, func(e *ir.Event) bool { return e.Name == c.Event })].Fields {
		if f.Type.List {
			members[f.Name] = script.Items(c.Fields[f.Name])
		} else if ns, err := strconv.ParseInt(c.Fields[f.Name], 10, 64); err == nil && f.Type.Kind == ir.Time && f.Type.Unit == 0 {
			members[f.Name] = time.Unix(0, ns).UTC().Format(time.RFC3339Nano)
		}
	}
	line, _ := json.Marshal(members)
	return string(line)
}
