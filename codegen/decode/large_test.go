package decode_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/gentest"
	"github.com/cepgen/cepgen/nfa/tree"
	"github.com/cepgen/cepgen/runtime/scan"
)

// workload is a program of any size. In its item, and in a record that fits only that, # is a number.
type workload struct {
	name             string
	head, item, tail string
	format           scan.Format
	record           string
}

const anyQuery = "\nPATTERN E0 x WITHIN 1s RETURN x.ts"

var workloads = []workload{
	{"types", "", "EVENT E# { ts time, f# int, g string? }\n", anyQuery,
		scan.FormatJSONLines, `{"type":"E#","ts":1,"f#":2,"g":"x"}`},
	{"fields", "EVENT E0 { ts time", ", f# string?", "}" + anyQuery,
		scan.FormatJSONLines, `{"ts":1,"f#":"x"}`},
	{"paths", "EVENT E0 FROM /Event { ts time", ", f# string? = Data[@Name = 'f#']", "}" + anyQuery,
		scan.FormatXML, `<Event ts="1"><Data Name="f#">x</Data></Event>`},
	{"spellings", "EVENT E0 FROM /* { ts time", ", f# string? = f# | data/f# | json(log)/f#", "}" + anyQuery,
		scan.FormatJSONLines, `{"ts":1,"data.f#":["x","y"],"log":"{\"f1\":2,\"a.b\":[1]}"}`},
	{"texts", "", "EVENT E# FROM /*[kind = 'exec' AND cmd ILIKE '%tool#.exe%'] { ts time, cmd string }\n", anyQuery,
		scan.FormatJSONLines, `{"ts":1,"kind":"exec","cmd":"C:/Windows/Temp/Tool#.exe --quiet --output report.txt"}`},
	{"numbers", "", "EVENT E# FROM /Event[System/EventID = #] { ts time, user string = Data[@Name = 'user'] }\n", anyQuery,
		scan.FormatXML, `<Event ts="1"><System><EventID>#</EventID></System><Data Name="pid">4</Data><Data Name="user">ann</Data></Event>`},
	{"ancestors", "", "EVENT E# FROM /site[kind = 'k#']/reading { ts time }\n", anyQuery,
		scan.FormatXML, `<site><kind>k#</kind><reading ts="1"/></site>`},
	{"descendants", "", "EVENT E# FROM //e#[v > 1] { ts time }\n", anyQuery,
		scan.FormatXML, `<log><day><e# ts="1"><v>2</v></e#></day></log>`},
	{"lines", "", `EVENT E# FROM LINE '^(?P<ts>\d+) \S+ daemon#: login of (?P<user>\w+)' { ts time, user string }` + "\n", anyQuery,
		scan.FormatLines, "1772359200 web-1.example.com daemon#: login of ann from 10.0.0.1"},
	{"stream", "in $s 'input';\n", "create pattern $p# (/e[@id = #]{$v});\n", "out $o;\ncreate stream $o {<o($p0.$v)/>} from @ within time(1);",
		scan.FormatXML, `<e id="#" ts="1"><v>2</v></e>`},
}

// repeat joins copies of a text, in which # counts up to size, and around again.
func repeat(text, separator string, count, size int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.ReplaceAll(text, "#", strconv.Itoa(i%size))
	}
	return strings.Join(parts, separator)
}

func (w workload) program(t testing.TB, size int) *ir.Program {
	tail := strings.Replace(w.tail, "@", repeat("$s match $p#", " | ", size, size), 1)
	return compile(t, "rules.ceq", w.head+repeat(w.item, "", size, size)+tail)
}

func TestNoFunctionGrows(t *testing.T) {
	const size, mostNodes = 400, 1500
	alternatives := workload{name: "alternatives", head: "EVENT E0 FROM /*[a = b", item: " OR c# = 1", tail: "] { ts time }" + anyQuery}
	inputs := workload{name: "inputs", item: "in $s# 'input'; create pattern $p# (/e); out $o#; create stream $o# {<o(1)/>} from $s# match $p# within time(1);\n"}
	for _, w := range append(workloads, alternatives, inputs) {
		file, err := parser.ParseFile(token.NewFileSet(), "", withStandIn(t, w.program(t, size), "rules", "", tree.UsualLimits), parser.SkipObjectResolution)
		check(t, err)
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok {
				nodes := 0
				for range ast.Preorder(f) {
					nodes++
				}
				if nodes > mostNodes {
					t.Errorf("%s: %s has %d nodes", w.name, f.Name, nodes)
				}
			}
		}
	}
}

const recordsPerRound = 1000

// build compiles a workload. The result decodes its records some times, and says what one cost.
func (w workload) build(t testing.TB, size int) func(rounds int) (nanoseconds, allocations float64) {
	module, err := gentest.NewModule(t.TempDir())
	check(t, err)
	maker := addProgram(t, module, w.program(t, size), "P", tree.UsualLimits)
	check(t, module.Write("main.go", fmt.Appendf(nil, playMain, "Measure", maker)))
	check(t, module.Write("input", []byte(repeat(w.record, "\n", recordsPerRound, size))))
	_, err = module.Go("build", "-o", "measure.exe", ".")
	check(t, err)
	return func(rounds int) (nanoseconds, allocations float64) {
		out, err := exec.Command(filepath.Join(module.Dir, "measure.exe"), filepath.Join(module.Dir, "input"), strconv.Itoa(int(w.format)), strconv.Itoa(rounds)).CombinedOutput()
		var events int
		if _, scanErr := fmt.Sscan(string(out), &events, &nanoseconds, &allocations); err != nil || scanErr != nil || events != recordsPerRound {
			t.Fatalf("want an event for each record, but got %s (%v)", out, err)
		}
		return nanoseconds / recordsPerRound, allocations / recordsPerRound
	}
}

func BenchmarkDeclarations(b *testing.B) {
	for _, w := range workloads {
		for _, size := range []int{10, 1000} {
			b.Run(fmt.Sprint(w.name, "/", size), func(b *testing.B) {
				const rounds = 200
				run, best, allocations := w.build(b, size), 0.0, 0.0
				for b.Loop() {
					var nanoseconds float64
					if nanoseconds, allocations = run(rounds); best == 0 || nanoseconds < best {
						best = nanoseconds
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(best, "ns/record")
				b.ReportMetric(allocations, "allocs/record")
			})
		}
	}
}
