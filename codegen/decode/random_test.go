package decode_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/gentest"
	"github.com/cepgen/cepgen/internal/treeoracle"
	"github.com/cepgen/cepgen/internal/treeoracle/play"
	"github.com/cepgen/cepgen/runtime/scan"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random program")
	seeds     = flag.Int("seeds", 24, "how many random programs to try")
)

const inputsPerProgram = 40

// trial is a program and some inputs.
type trial struct {
	text   string
	inputs []string
}

func randomTrial(seed uint64) trial {
	r := treeoracle.NewRandom(seed)
	text := r.Declarations()
	if seed%3 == 0 {
		text = r.Streams()
	}
	return trial{text, randomInputs(r)}
}

func randomInputs(r *treeoracle.Random) (inputs []string) {
	for range inputsPerProgram / 2 {
		inputs = append(inputs, r.XML(), r.JSON())
	}
	return inputs
}

// manyStates needs more states than an automaton may have.
const manyStates = `
EVENT Far FROM //a/*/*/*/*/*/*/*/*/*/*/*/* { ts time }
EVENT Near FROM //b[c = 1]/a { ts time, k string?, up string? = ../@k }
PATTERN Near x WITHIN 1s RETURN x.ts`

// aboveTheRoot has a path that can lead nowhere, with names that no other path has.
const aboveTheRoot = `
EVENT High FROM /a { ts time, up string? = ../../b[c = 1]/@k }
PATTERN High x WITHIN 1s RETURN x.ts`

// alikeNames is a flat event whose names differ in one byte or only in length. Its records also have
// such names that it does not read.
func alikeNames() trial {
	var fields, members, elements strings.Builder
	for size := 1; size <= 18; size++ {
		for at := -1; at < size; at++ {
			name := []byte(strings.Repeat("a", size))
			if at >= 0 {
				name[at] = 'b'
			}
			if (size+at)%3 != 0 {
				fmt.Fprintf(&fields, ", %s string?", name)
			}
			fmt.Fprintf(&members, `,"%s":"%[1]s"`, name)
			fmt.Fprintf(&elements, "<%s>%[1]s</%[1]s>", name)
		}
	}
	return trial{
		"EVENT Wide { ts time" + fields.String() + " }\nPATTERN Wide x WITHIN 1s RETURN x.ts",
		[]string{`{"":"none","ts":1` + members.String() + "}", `<Wide ts="1">` + elements.String() + "</Wide>"},
	}
}

func TestRandomPatterns(t *testing.T) {
	deep := strings.Repeat(`<a ts="1"><b ts="2" k="3"><c>1</c>`, 9) + strings.Repeat("</b></a>", 9)
	trials := []trial{
		{manyStates, append(randomInputs(treeoracle.NewRandom(0)), deep)},
		{aboveTheRoot, randomInputs(treeoracle.NewRandom(0))},
		alikeNames(),
	}
	for i := range *seeds {
		trials = append(trials, randomTrial(*firstSeed+uint64(i)))
	}
	events := 0
	for batch := range slices.Chunk(trials, 100) {
		events += compare(t, batch)
	}
	if t.Logf("%d events agree", events); events < 10*len(trials) {
		t.Errorf("%d programs gave only %d events", len(trials), events)
	}
}

// compare checks the trials' decoders against the plain evaluator, and counts the good events.
func compare(t *testing.T, trials []trial) (events int) {
	module, err := gentest.NewModule(t.TempDir())
	check(t, err)
	var cases []play.Case
	var want [][]string
	var programs strings.Builder
	for i, trial := range trials {
		p, prefix := compile(t, "rules.ceq", trial.text), fmt.Sprintf("P%dx", i)
		check(t, module.Write(prefix+".go", withStandIn(t, p, "main", prefix)))
		var input *ir.Input
		name := ""
		if len(p.Inputs) > 0 {
			input, name = p.Inputs[0], p.Inputs[0].Name
		}
		fmt.Fprintf(&programs, "func(take func(any) error) play.Program { return play.Program{Decoder: ceq%sNewDecoder(%q), Push: (&%[1]sMatcher{Take: take}).pushEntry} },\n", prefix, name)
		for _, text := range trial.inputs {
			format, parse := []scan.Format{scan.FormatJSON, scan.FormatJSONLines}[len(text)%2], treeoracle.ParseJSON
			if text[0] == '<' {
				format, parse = scan.FormatXML, treeoracle.ParseXML
			}
			tops, err := parse([]byte(text))
			check(t, err)
			cases, want = append(cases, play.Case{Program: i, Format: format, Input: text}), append(want, treeoracle.Events(p, input, tops))
		}
	}
	got, failed := run(t, module, programs.String(), cases), map[int]bool{}
	for i, c := range cases {
		if !slices.Equal(got[i], want[i]) && !failed[c.Program] {
			failed[c.Program] = true
			t.Errorf("%s\non %v\n%s\ngot  %q\nwant %q", trials[c.Program].text, c.Format, c.Input, got[i], want[i])
		}
		events += len(slices.DeleteFunc(want[i], func(line string) bool { return line == play.Rejected }))
	}
	return events
}

func run(t *testing.T, module gentest.Module, programs string, cases []play.Case) (lines [][]string) {
	const main = "package main\n\nimport \"github.com/cepgen/cepgen/internal/treeoracle/play\"\n\nfunc main() {\nplay.Main(\n%s)\n}\n"
	encoded, err := json.Marshal(cases)
	check(t, err)
	check(t, module.Write("cases.json", encoded))
	check(t, module.Write("main.go", fmt.Appendf(nil, main, programs)))
	out, err := module.Go("run", ".", "cases.json")
	check(t, err)
	check(t, json.Unmarshal([]byte(out), &lines))
	return lines
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
