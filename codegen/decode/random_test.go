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
	"github.com/cepgen/cepgen/nfa/tree"
	"github.com/cepgen/cepgen/runtime/scan"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random program")
	seeds     = flag.Int("seeds", 3, "how many random programs to try")
)

const inputsPerProgram = 60

// Each program is generated as plain code, and with all that can be as indexes and tables.
var forms = []struct {
	name   string
	limits tree.Limits
}{
	{"plain", tree.Limits{Patterns: 1e6, Lines: 1e6, Events: 1e6, Fields: 1e6, Names: 1e6, Function: 1e6}},
	{"indexed", tree.Limits{Function: 2}},
}

// trial is a program and some inputs.
type trial struct {
	text   string
	inputs []string
}

func randomTrial(seed uint64) trial {
	r := treeoracle.NewRandom(seed)
	switch {
	case seed%12 == 0:
		return trial{r.Streams(10), randomInputs(r)}
	case seed%3 == 0:
		return trial{r.Streams(3), randomInputs(r)}
	case seed%6 == 2:
		return trial{r.Alike(), randomInputs(r)}
	case seed%6 == 1:
		return trial{r.Overlapping(20), randomInputs(r)}
	}
	return trial{r.Declarations(), randomInputs(r)}
}

func randomInputs(r *treeoracle.Random) (inputs []string) {
	for range inputsPerProgram / 4 {
		inputs = append(inputs, r.XML(), r.JSON(), r.Echoes(true), r.Echoes(false))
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

// sameShapes has patterns that differ only in their conditions, of which some give values.
const sameShapes = `
in $s 'input';
create pattern $p (//a[@k = 1]{$v});
create pattern $q (//a[@k = 2]{$v});
create pattern $r (//a{$v}) where $v = 'x';
create pattern $t (//a{$v}) where $v > 2 and $v < 10;
create pattern $u (//b{_, $v}) where tag($v) = 'c';
create pattern $w ($v) where $v = 'xy';
out $o;
create stream $o {<o($r.$v)/>} from $s match $p | $s match $q | $s match $r | $s match $t | $s match $u | $s match $w within time(1);`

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
		{sameShapes, randomInputs(treeoracle.NewRandom(0))},
	}
	for i := range *seeds {
		trials = append(trials, randomTrial(*firstSeed+uint64(i)))
	}
	events := 0
	for batch := range slices.Chunk(trials, 50) {
		events += compare(t, batch)
	}
	if t.Logf("%d events agree", events); events < 10*len(trials) {
		t.Errorf("%d programs gave only %d events", len(trials), events)
	}
}

// compare checks the trials' decoders against the plain evaluator, and counts the good events.
func compare(t *testing.T, trials []trial) (events int) {
	var programs []*ir.Program
	var cases []play.Case
	var want [][]string
	for i, trial := range trials {
		p := compile(t, "rules.ceq", trial.text)
		programs = append(programs, p)
		for place, text := range trial.inputs {
			format, parse := []scan.Format{scan.FormatJSON, scan.FormatJSONLines}[len(text)%2], treeoracle.ParseJSON
			if text[0] == '<' {
				format, parse = scan.FormatXML, treeoracle.ParseXML
			}
			tops, err := parse([]byte(text))
			check(t, err)
			fresh := place%4 >= 2 // for Echoes, since a decoder grows slow to learn templates
			cases, want = append(cases, play.Case{Program: i, Format: format, Input: text, Fresh: fresh}), append(want, treeoracle.Events(p, firstInput(p), tops))
		}
	}
	for form, got := range playForms(t, programs, cases) {
		failed := map[int]bool{}
		for i, c := range cases {
			if !slices.Equal(got[i], want[i]) && !failed[c.Program] {
				failed[c.Program] = true
				t.Errorf("%s\n%s, on %v\n%s\ngot  %q\nwant %q", trials[c.Program].text, forms[form].name, c.Format, c.Input, got[i], want[i])
			}
		}
	}
	return len(slices.DeleteFunc(slices.Concat(want...), func(line string) bool { return line == play.Rejected }))
}

func firstInput(p *ir.Program) *ir.Input {
	if len(p.Inputs) == 0 {
		return nil
	}
	return p.Inputs[0]
}

// addProgram writes a program's decoders to a module, and spells its play.NewProgram.
func addProgram(t testing.TB, module gentest.Module, p *ir.Program, prefix string, limits tree.Limits) string {
	check(t, module.Write(prefix+".go", withStandIn(t, p, "main", prefix, limits)))
	name := ""
	if input := firstInput(p); input != nil {
		name = input.Name
	}
	return fmt.Sprintf("func(take func(any) error) play.Program { return play.Program{Decoder: ceq%sNewDecoder(%q), Push: (&%[1]sMatcher{Take: take}).pushEntry} }", prefix, name)
}

const playMain = "package main\n\nimport \"github.com/cepgen/cepgen/internal/treeoracle/play\"\n\nfunc main() {\nplay.%s(\n%s)\n}\n"

// playForms returns the lines of each case, for each of the forms.
func playForms(t *testing.T, programs []*ir.Program, cases []play.Case) [][][]string {
	module, err := gentest.NewModule(t.TempDir())
	check(t, err)
	var makers strings.Builder
	var all []play.Case
	for f, form := range forms {
		for i, p := range programs {
			makers.WriteString(addProgram(t, module, p, fmt.Sprintf("P%dx", f*len(programs)+i), form.limits) + ",\n")
		}
		for _, c := range cases {
			c.Program += f * len(programs)
			all = append(all, c)
		}
	}
	encoded, err := json.Marshal(all)
	check(t, err)
	check(t, module.Write("cases.json", encoded))
	check(t, module.Write("main.go", fmt.Appendf(nil, playMain, "Main", &makers)))
	out, err := module.Go("run", ".", "cases.json")
	check(t, err)
	var lines [][]string
	check(t, json.Unmarshal([]byte(out), &lines))
	return slices.Collect(slices.Chunk(lines, len(cases)))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
