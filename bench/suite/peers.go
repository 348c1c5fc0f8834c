package suite

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/bench/cestream"
	"github.com/cepgen/cepgen/bench/chart"
	"github.com/cepgen/cepgen/bench/flink"
	"github.com/cepgen/cepgen/bench/floor"
)

var workloadTitles = map[string][2]string{
	"w1": {"W1 sequence", "A ; B ; C"},
	"w2": {"W2 closure", "A ; B+ ; C"},
	"w3": {"W3 negation", "A ; NOT B ; C"},
	"w4": {"W4 100 queries", "A ; B ; C(value = i)"},
}

// w4Share shortens W4's stream, which Flink would take a quarter of an hour over.
const w4Share = 20

func besideFlink(m matchers) {
	peer, err := flink.Find(config.flink)
	if err != nil {
		fmt.Printf("\nBeside Flink CEP: skipped, since %v.\n", err)
		return
	}
	t := NewTable("Beside the NFA of Flink CEP "+peer.Version+", in events a second, on 10,000 keys",
		"workload", "events", "matches", "Flink's matches", "floor", "generated", "Flink", "speed / Flink's")
	picture := chart.Chart{
		Title:    "Events a second, on one core",
		Subtitle: "The same events and the same matches, over 10,000 keys. Longer is faster.",
		Series:   []string{"cepgen", "tuned for one query", "Flink CEP " + peer.Version},
	}
	for _, w := range workloads {
		stream := standard(config.events)
		if w == "w4" {
			stream = stream.Slice(0, config.events/w4Share)
		}
		tuned, generated := duel(stream, Floor(w), m[w])
		theirs := runFlink(peer, w, stream, generated.sink)
		t.Row(w, len(stream.Events), generated.sink.Matches, theirs.sink.Matches,
			chart.Rate(tuned.rate()), chart.Rate(generated.rate()), chart.Rate(theirs.rate()), theirs.time()/generated.time())
		picture.Groups = append(picture.Groups, chart.Group{
			Name: workloadTitles[w][0], Detail: workloadTitles[w][1], Rates: []float64{generated.rate(), tuned.rate(), theirs.rate()},
		})
	}
	t.Print()
	if config.chart != "" {
		check(os.WriteFile(config.chart, picture.SVG(), 0o666))
	}
}

func runFlink(peer *flink.Installation, workload string, stream Stream, want Sink) *entrant {
	laps, err := peer.Run(workload, stream.Events, config.rounds, patience)
	check(err)
	e := new(entrant)
	for _, lap := range laps {
		if e.sink = (Sink{Matches: lap.Matches, Digest: lap.Digest}); e.sink != want {
			log.Fatalf("%s: the matches differ: %+v in Flink, against %+v", workload, e.sink, want)
		}
		e.times = append(e.times, lap.Time)
	}
	return e
}

// CEStreamPrefix, and the index of one of CEStream's patterns, is the name of its matcher.
const CEStreamPrefix = "cestream"

func cestreamMatchers() (names []string) {
	for i := range cestream.Patterns {
		names = append(names, fmt.Sprint(CEStreamPrefix, i))
	}
	return names
}

func cestreamPatterns(m matchers) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	stream := Stream{Events: floor.Stream(config.events/10, cestream.Keys)}
	written := writeParts(stream, func(part Stream) []byte { return cestream.XML(part.Events) })
	t := NewTable(fmt.Sprintf("CEStream's patterns as stream statements, from %d XML documents to matches on one core", len(stream.Events)),
		"pattern", "matches", "matches by regexp", "events/s", "MB/s", "allocations/event", "speed / xml.Decoder.Token's")
	size := float64(len(cestream.XML(stream.Events))) / float64(len(stream.Events))
	var entrants []*entrant
	for _, name := range cestreamMatchers() {
		entrants = append(entrants, written.reader(func(sink *Sink) func([]byte) error { return m[name](sink).read }))
	}
	// One rival serves all, since it takes as long as half of them. It runs in their midst.
	tokens := written.reader(func(*Sink) func([]byte) error { return readTokens })
	race(slices.Insert(slices.Clone(entrants), len(entrants)/2, tokens)...)
	for i, ours := range entrants {
		pattern := cestream.Patterns[i]
		var want Sink
		cestream.Match(pattern, stream.Events, func(start, end int64) { want.Add(0, start, end) })
		if ours.sink != want {
			log.Fatalf("%s: the matches differ: %+v, against %+v by regexp", pattern, ours.sink, want)
		}
		cell := "`" + strings.ReplaceAll(pattern, "|", `\|`) + "`"
		t.Row(cell, ours.sink.Matches, want.Matches, chart.Rate(ours.rate()), 1000*size/ours.time(), fmt.Sprintf("%.3f", ours.allocs), tokens.over(ours))
	}
	t.Print()
}
