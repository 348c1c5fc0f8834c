package suite

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cepgen/cepgen/bench/chart"
	"github.com/cepgen/cepgen/bench/floor"
)

// layout spells an event's type, time, key and value in a file.
type layout struct{ format, head, record string }

var layouts = []layout{
	{"jsonl", "", `{"type":"%c","ts":%d,"key":%d,"value":%d}` + "\n"},
	{"csv", "type,ts,key,value\n", "%c,%d,%d,%d\n"},
	{"xml", "", "<%[1]c><ts>%[2]d</ts><key>%[3]d</key><value>%[4]d</value></%[1]c>\n"},
}

// mostProgramRounds keeps this section to about a minute.
const mostProgramRounds = 5

// workers times whole programs, from an input file to a file of matches.
func workers(matchers) {
	check(timeWorkers())
}

func timeWorkers() error {
	dir, err := os.MkdirTemp("", "cepgen-workers")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	root, err := call("go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return err
	}
	events := standard(config.events).Events
	for _, l := range layouts {
		if err := l.write(filepath.Join(dir, "events."+l.format), events); err != nil {
			return err
		}
	}
	t := NewTable("From file to matches, in events a second", "workload", "format", "matches", "1 worker", fmt.Sprint(config.workers, " workers"), "ratio")
	for _, w := range workloads {
		program := filepath.Join(dir, w+".exe")
		if _, err := call("go", "tool", "cepgen", "build", filepath.Join(root, "bench", "queries", w+".ceq"), "--exe", program); err != nil {
			return err
		}
		for _, l := range layouts {
			one, several, err := raceWorkers(program, filepath.Join(dir, "events."+l.format))
			if err != nil {
				return fmt.Errorf("%s on %s: %w", w, l.format, err)
			}
			t.Row(w, l.format, one.sink.Matches, chart.Rate(one.rate()), chart.Rate(several.rate()), one.over(several))
		}
	}
	t.Print()
	return nil
}

func (l layout) write(path string, events []floor.Event) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	w.WriteString(l.head)
	for _, e := range events {
		fmt.Fprintf(w, l.record, 'A'+e.Kind, e.Ts, e.Key, e.Value)
	}
	return cmp.Or(w.Flush(), file.Close())
}

// raceWorkers times the two settings in turn, so that a change in the machine's load touches both.
func raceWorkers(program, input string) (one, several *entrant, err error) {
	entrants := [2]*entrant{{}, {}}
	var want []byte
	for round := range min(config.rounds, mostProgramRounds) {
		for i, count := range []int{1, config.workers} {
			took, got, err := timeProgram(program, input, count)
			if err != nil {
				return nil, nil, err
			}
			if round == 0 && i == 0 {
				want = got
			} else if !bytes.Equal(got, want) {
				return nil, nil, fmt.Errorf("the output of %d workers differs from that of one", count)
			}
			entrants[i].sink.Matches = bytes.Count(got, []byte("\n"))
			entrants[i].times = append(entrants[i].times, float64(took)/float64(config.events))
		}
	}
	return entrants[0], entrants[1], nil
}

func timeProgram(program, input string, workers int) (time.Duration, []byte, error) {
	out := input + ".matches"
	defer os.Remove(out)
	began := time.Now()
	if _, err := call(program, input, "--out", out, fmt.Sprint("--workers=", workers)); err != nil {
		return 0, nil, err
	}
	took := time.Since(began)
	matches, err := os.ReadFile(out)
	return took, matches, err
}

// call runs a program, and returns its standard output.
func call(name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(name), err, &stderr)
	}
	return strings.TrimSpace(string(output)), nil
}
