// Workers times whole programs, from an input file to a file of matches, with one worker and with
// several. It fails if their output differs. Run it from the top of the repository:
//
//	go run ./bench/workers [flags] [query ...]
//
// A query is the name of a file in bench/queries.
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/bench/suite"
)

var (
	events  = flag.Int("events", 2_000_000, "the number of events")
	keys    = flag.Int64("keys", 10_000, "the number of keys")
	workers = flag.Int("workers", runtime.NumCPU(), "the workers to set against one")
	rounds  = flag.Int("rounds", 5, "how often to time each; the best time counts")
	formats = flag.String("formats", "jsonl,csv,xml", "the input formats")
)

// layouts spell an event's type, time, key and value.
var layouts = map[string]struct{ head, record string }{
	"jsonl": {"", `{"type":"%c","ts":%d,"key":%d,"value":%d}` + "\n"},
	"csv":   {"type,ts,key,value\n", "%c,%d,%d,%d\n"},
	"xml":   {"", "<%[1]c><ts>%[2]d</ts><key>%[3]d</key><value>%[4]d</value></%[1]c>\n"},
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	queries := flag.Args()
	if len(queries) == 0 {
		queries = []string{"w1", "w2", "w3", "w4"}
	}
	if err := run(queries, strings.Split(*formats, ",")); err != nil {
		log.Fatal(err)
	}
}

func run(queries, formats []string) error {
	dir, err := os.MkdirTemp("", "cepgen-workers")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, format := range formats {
		if err := writeInput(filepath.Join(dir, "events."+format), format); err != nil {
			return err
		}
	}
	many := fmt.Sprintf("%d workers", *workers)
	table := suite.NewTable("From file to matches, in millions of events a second", "query", "format", "matches", "1 worker", many, "ratio")
	for _, query := range queries {
		program := filepath.Join(dir, query+".exe")
		if err := call("go", "tool", "cepgen", "build", filepath.Join("bench", "queries", query+".ceq"), "--exe", program); err != nil {
			return err
		}
		for _, format := range formats {
			one, several, matches, err := compare(program, filepath.Join(dir, "events."+format))
			if err != nil {
				return fmt.Errorf("%s on %s: %w", query, format, err)
			}
			table.Row(query, format, matches, rate(one), rate(several), one.Seconds()/several.Seconds())
		}
	}
	table.Print()
	return nil
}

func rate(d time.Duration) float64 { return float64(*events) / d.Seconds() / 1e6 }

func writeInput(path, format string) error {
	layout, known := layouts[format]
	if !known {
		return fmt.Errorf("unknown format %q", format)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	w.WriteString(layout.head)
	for _, e := range floor.Stream(*events, *keys) {
		fmt.Fprintf(w, layout.record, 'A'+e.Kind, e.Ts, e.Key, e.Value)
	}
	return cmp.Or(w.Flush(), file.Close())
}

// compare times the two settings in turn, so that a change in the machine's load touches both.
func compare(program, input string) (one, several time.Duration, matches int, err error) {
	var best [2]time.Duration
	var want []byte
	for round := range *rounds {
		for i, count := range []int{1, *workers} {
			took, got, err := timeRun(program, input, count)
			if err != nil {
				return 0, 0, 0, err
			}
			if round == 0 && i == 0 {
				want = got
			} else if !bytes.Equal(got, want) {
				return 0, 0, 0, fmt.Errorf("the output of %d workers differs from that of one", count)
			}
			best[i] = min(took, cmp.Or(best[i], took))
		}
	}
	return best[0], best[1], bytes.Count(want, []byte("\n")), nil
}

func timeRun(program, input string, workers int) (time.Duration, []byte, error) {
	out := input + ".matches"
	defer os.Remove(out)
	began := time.Now()
	if err := call(program, input, "--out", out, fmt.Sprint("--workers=", workers)); err != nil {
		return 0, nil, err
	}
	took := time.Since(began)
	matches, err := os.ReadFile(out)
	return took, matches, err
}

func call(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(name), err, output)
	}
	return nil
}
