// Cluster measures real servers, agents, workers and a tail on this machine's loopback.
//
//	go run ./bench/cluster [flags] [throughput] [delay] [bytes]
//
// Every run must give the matches of one process.
package main

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/internal/clustertest"
)

const keys = 10_000

var (
	eventCount = flag.Int("events", 5_000_000, "the `number` of events for throughput and bytes")
	rounds     = flag.Int("rounds", 3, "how `often` throughput is timed; the median counts")
	steadyFor  = flag.Duration("steady", 5*time.Second, "how `long` each steady rate lasts")
)

type section struct {
	name    string
	measure func(*bench) error
}

var sections = []section{{"throughput", (*bench).throughput}, {"delay", (*bench).delay}, {"bytes", (*bench).bytes}}

// bench is what the sections share.
type bench struct {
	*clustertest.Lab
	input         string
	w1, selective *program
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *eventCount < 1 || *rounds < 1 || *steadyFor <= 0 {
		log.Fatal("-events, -rounds and -steady must be above zero")
	}
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			log.Fatalf("no section is called %q; there are throughput, delay and bytes", name)
		}
	}
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(chosen []string) error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("finding the module: %w", err)
	}
	dir, err := os.MkdirTemp("", "cepgen-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	folder := filepath.Join(strings.TrimSpace(string(root)), "bench")
	b := &bench{
		input:     filepath.Join(dir, "events.jsonl"),
		w1:        &program{rules: filepath.Join(folder, "queries", "w1.ceq")},
		selective: &program{rules: filepath.Join(folder, "cluster", "selective.ceq")},
	}
	if b.Lab, err = clustertest.Build(dir); err != nil {
		return err
	}
	defer b.Close()
	if err := writeEvents(b.input, floor.Stream(*eventCount, keys)); err != nil {
		return err
	}
	for _, s := range sections {
		if len(chosen) == 0 || slices.Contains(chosen, s.name) {
			if err := s.measure(b); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

func appendEvent(line []byte, e floor.Event) []byte {
	return fmt.Appendf(line, `{"type":"%c","ts":%d,"key":%d,"value":%d}`+"\n", 'A'+e.Kind, e.Ts, e.Key, e.Value)
}

func writeEvents(path string, events []floor.Event) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for _, e := range events {
		w.Write(appendEvent(w.AvailableBuffer(), e)) // Flush tells of a fault
	}
	return cmp.Or(w.Flush(), file.Sync(), file.Close())
}
