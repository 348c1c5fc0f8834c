package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"runtime"
	"slices"

	"github.com/cepgen/cepgen/bench/rulesets"
	"github.com/cepgen/cepgen/bench/sigmago"
)

// withData lists matchers only if there is the data to make them from.
func withData(names ...string) []string {
	if !rulesets.HaveS1() {
		return nil
	}
	return names
}

// loadS1 also recombines its events. It says so if the section must be skipped.
func loadS1(title string) (s1 rulesets.S1, lines [][]byte, found bool) {
	if !rulesets.HaveS1() {
		fmt.Printf("\n%s: skipped, since %s names no folder of public data.\n", title, rulesets.DataVariable)
		return s1, nil, false
	}
	s1, err := rulesets.LoadS1()
	check(err)
	lines, err = s1.Recombined(config.events / 100)
	check(err)
	return s1, lines, true
}

// checkS1 fails unless a matcher gives exactly the known matches on the samples.
func checkS1(s1 rulesets.S1, name string, start Starter) {
	var matches []rulesets.Match
	check(start(&Sink{kept: &matches}).ReadJSON(bytes.NewReader(bytes.Join(s1.Lines, nil))))
	if got := s1.Spell(matches); !slices.Equal(got, s1.Want) {
		log.Fatalf("%s gives %d matches, and s1.want has %d. Missed: %q. Wrong: %q", name, len(got), len(s1.Want), without(s1.Want, got), without(got, s1.Want))
	}
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}

func unmarshalLines(*Sink) func([]byte) error {
	return func(data []byte) error {
		for line := range bytes.Lines(data) {
			var event map[string]any
			if err := json.Unmarshal(line, &event); err != nil {
				return err
			}
		}
		return nil
	}
}

func realRules(m matchers) {
	s1, lines, found := loadS1("S1")
	if !found {
		return
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	printBuilds(fmt.Sprintf("Building S1: %d real rules", len(s1.Queries)), rulesets.S1Given, rulesets.S1Respelled)
	written, text := writeLines(lines), bytes.Join(lines, nil)
	t := NewTable(fmt.Sprintf("S1 on one core, on %d recombined events of %d bytes; on its samples it gives the %d matches of s1.want", len(lines), len(text)/len(lines), len(s1.Want)),
		"rule set", "matches", "from JSON, ns/event", "json.Unmarshal ns/event", "time / Unmarshal's", "allocations/event",
		"matching alone, ns/event", "its allocations/event", "peak MiB of a process")
	var first *entrant
	for _, name := range []string{rulesets.S1Given, rulesets.S1Respelled} {
		checkS1(s1, name, m[name])
		read, rival, pushed := written.reading(m[name]), written.reader(unmarshalLines), pushing(m[name], lines)
		race(read, rival, pushed)
		if first == nil {
			first = read
		}
		if read.sink != pushed.sink || read.sink != first.sink {
			log.Fatalf("%s: the matches differ: %+v from JSON, %+v from events, %+v as given", name, read.sink, pushed.sink, first.sink)
		}
		t.Row(name, read.sink.Matches, read.time(), rival.time(), read.over(rival), read.allocs,
			pushed.time(), pushed.allocs, readAlone(name, text, read.sink.Matches).Peak)
	}
	t.Print()
}

// sigmaShare shortens the stream for sigma-go, which would take minutes over it.
const sigmaShare = 100

func besideSigmaGo(m matchers) {
	s1, lines, found := loadS1("Beside sigma-go")
	if !found {
		return
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	checkS1(s1, rulesets.S1Given, m[rulesets.S1Given])
	job := sigmago.Job{Archive: s1.Archive, Queries: s1.Queries, Samples: s1.Lines, Timed: lines[:len(lines)/sigmaShare], Rounds: config.rounds, Patience: patience}
	theirs, err := sigmago.Run(job)
	check(err)
	ours := pushing(m[rulesets.S1Given], lines)
	race(ours)
	t := NewTable("S1 beside sigma-go, on one core, on recombined events that are already decoded",
		"engine", "rules that it runs", "of s1.want's matches, found", "other matches", "events timed", "ns/event", "time / cepgen's")
	t.Row("cepgen", len(s1.Queries), len(s1.Want), 0, len(lines)-len(lines)/4, ours.time(), 1)
	others, took := len(without(theirs.Matches, s1.Want)), percentile(theirs.Times, 50)
	t.Row("sigma-go "+theirs.Version, theirs.Rules, len(theirs.Matches)-others, others, len(job.Timed), took, took/ours.time())
	t.Print()
}
