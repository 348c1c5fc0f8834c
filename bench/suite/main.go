package suite

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/cepgen/cepgen/bench/flink"
)

// Section is a part of the benchmarks that can be run alone.
type Section struct {
	Name  string
	About string
	Needs []string // the matchers to generate
	run   func(matchers)
}

type matchers = map[string]Starter

var config struct {
	events, rounds int
	workers        int
	profile        string
	flink, chart   string
}

// fewestEvents leaves the shortest streams long enough to fill a window.
const fewestEvents = 200_000

// Flags defines the flags of Main.
func Flags() {
	flag.IntVar(&config.events, "events", 2_000_000, "the length of the main stream; the others follow it")
	flag.IntVar(&config.rounds, "rounds", 9, "how often to repeat each measurement")
	flag.IntVar(&config.workers, "workers", max(runtime.NumCPU(), 2), "the workers to set against one")
	flag.StringVar(&config.flink, "flink", os.Getenv("FLINK_HOME"), "the `folder` that Flink is installed in; FLINK_HOME by default")
	flag.StringVar(&config.chart, "chart", "", "draw the figures of the section flink in this SVG `file`")
	flag.StringVar(&config.profile, "cpuprofile", "", "write a CPU profile to this `file`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench [flags] [section ...]")
		for _, s := range sections {
			fmt.Fprintf(os.Stderr, "  %-9s %s\n", s.Name, s.About)
		}
		flag.PrintDefaults()
	}
}

// Choose returns the named sections, or all of them if none is named.
func Choose(names []string) ([]Section, error) {
	if config.events < fewestEvents || config.rounds < 1 || config.workers < 2 {
		return nil, fmt.Errorf("-events must be at least %d, -rounds at least 1, and -workers at least 2", fewestEvents)
	}
	if err := checkChart(names); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return sections, nil
	}
	var chosen []Section
	for _, name := range names {
		i := slices.IndexFunc(sections, func(s Section) bool { return s.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no section is called %q; -help lists them", name)
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}

// checkChart refuses, before anything is measured, a chart that would have no figures.
func checkChart(names []string) error {
	if config.chart == "" {
		return nil
	}
	if len(names) > 0 && !slices.Contains(names, "flink") {
		return errors.New("-chart needs the section flink")
	}
	if _, err := flink.Find(config.flink); err != nil {
		return fmt.Errorf("-chart needs Flink, but %w", err)
	}
	return nil
}

// Main runs the sections that the command line names.
func Main(all map[string]Starter) {
	log.SetFlags(0)
	Flags()
	flag.Parse()
	chosen, err := Choose(flag.Args())
	check(err)
	if config.profile != "" {
		f, err := os.Create(config.profile)
		check(err)
		check(pprof.StartCPUProfile(f))
		defer pprof.StopCPUProfile()
	}
	for _, s := range chosen {
		began := time.Now()
		s.run(all)
		log.Printf("\n(%s took %.0f s)", s.Name, time.Since(began).Seconds())
	}
}
