package suite

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"slices"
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
	profile        string
}

// fewestEvents leaves the shortest streams long enough to fill a window.
const fewestEvents = 200_000

// Flags defines the flags of Main.
func Flags() {
	flag.IntVar(&config.events, "events", 2_000_000, "the length of the main stream; the others follow it")
	flag.IntVar(&config.rounds, "rounds", 9, "how often to repeat each measurement")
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
	if config.events < fewestEvents || config.rounds < 1 {
		return nil, fmt.Errorf("-events must be at least %d, and -rounds at least 1", fewestEvents)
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
		s.run(all)
	}
}
