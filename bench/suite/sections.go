package suite

import (
	"fmt"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/bench/rulesets"
)

var (
	workloads   = []string{"w1", "w2", "w3", "w4"}
	keyCounts   = []int64{100, 10_000, 1_000_000}
	queryCounts = []int{1, 10, 100, 1000}
)

var sections = []Section{
	{"floor", "W1 to W4 beside the floor, at three numbers of keys", workloads, besideFloor},
	{"flink", "W1 to W4 beside Flink CEP, if -flink says where it is", workloads, besideFlink},
	{"strings", "string keys beside integer keys", append([]string{"w1text", "w2text", "w3text", "w4text"}, workloads...), stringKeys},
	{"floods", "10,000 open runs on one key, beside W1, and Flink CEP if -flink says where it is", floodMatchers(), floodsBesideW1},
	{"lateness", "W1 with 8 s of lateness, in order and out of it", []string{"w1"}, lateEvents},
	{"batches", "batches beside single pushes on large state, and beside the floor", append([]string{"w1hour"}, workloads...), batches},
	{"linked", "equalities in WHERE beside BY", []string{"w1", "linked"}, undeclaredKeys},
	{"bytes", "from JSON lines, XML and CSV to matches, beside the standard library", []string{"w1", "logs"}, fromBytes},
	{"nested", "the same for nested records, of one structure and of many", []string{"nested"}, fromNested},
	{"workers", "whole programs from file to matches, with one worker and with several", nil, workers},
	{"shards", "a sharded runner beside one matcher", []string{"judged", "w1hour", "w1"}, shards},
	{"cestream", "CEStream's eleven patterns, from XML to matches, beside encoding/xml's tokens", cestreamMatchers(), cestreamPatterns},
	{"growth", "ten times the events, and bytes a run", workloads, growth},
	{"endurance", "100 million events over ever-new keys", []string{"w1", "w4", "w2text"}, endurance},
	{"snapshots", "the time and memory to write 2 million runs, and to restore them", []string{"w1", "w1hour", "w1text", "w4", "listed"}, snapshots},
	{"latency", "percentiles of the time of a Push", []string{"w1"}, latency},
	{"scaling", "1,000 shared queries beside 10", []string{"many10", "many1000"}, scaling},
	{"sharing", "1 to 1,000 queries, with and without sharing", []string{
		"many1", "many1apart", "many10", "many10apart", "many100", "many100apart", "many1000", "many1000apart"}, sharing},
	{"family", "ten relatives of one AND pattern, with and without sharing", []string{"family", "familyapart"}, family},
	{"s1", "real detection rules beside json.Unmarshal, if CEPGEN_DATA says where they are", withData(rulesets.S1Given, rulesets.S1Respelled), realRules},
	{"sigmago", "those rules beside sigma-go", withData(rulesets.S1Given), besideSigmaGo},
	{"sigma", "building all of SigmaHQ's rules, and running them beside json.Unmarshal, if CEPGEN_DATA says where they are", nil, sigmaCorpus},
	{"reload", "from saving a rule to its being in force, and the pause in matching; with all of SigmaHQ's rules if CEPGEN_DATA says where they are", nil, reloads},
	{"unrelated", "1,000 and 10,000 rules with no prefix in common, beside W1", append(sizes(rulesets.UnrelatedRules, ruleCounts...), "w1"), unrelatedRules},
	{"lists", "three lists of 50,000 beside lists of 10", sizes(rulesets.ListItems, listLengths...), longLists},
	{"sets", "loading, asking and building in sets and tables of a million entries, beside Go's map", nil, largeSets},
	{"breadth", "building 300 event types, 100 alternatives, and 1,000 fields", broadSets, broadPrograms},
	{"folding", "the memory of 500 ILIKEs on long values", []string{foldingSet}, longValues},
}

func standard(events int) Stream { return Stream{Events: floor.Stream(events, 10_000)} }

func besideFloor(m matchers) {
	t := NewTable("Beside the floor", "workload", "keys", "matches", "floor ns/event", "generated ns/event", "speed / floor's", "allocations/event")
	for _, keys := range keyCounts {
		stream := Stream{Events: floor.Stream(config.events, keys)}
		for _, w := range workloads {
			tuned, generated := duel(stream, Floor(w), m[w])
			t.Row(w, keys, generated.sink.Matches, tuned.time(), generated.time(), tuned.over(generated), generated.allocs)
		}
	}
	t.Print()
}

func stringKeys(m matchers) {
	t := NewTable("String keys, such as user-1234", "workload", "keys", "int ns/event", "string ns/event", "time / int's", "allocations/event")
	for _, keys := range keyCounts {
		stream := Stream{Events: floor.Stream(config.events, keys)}.named(func(key int64) string { return fmt.Sprint("user-", key) })
		for _, w := range workloads {
			whole, text := duel(stream, m[w], m[w+"text"])
			t.Row(w, keys, whole.time(), text.time(), text.over(whole), text.allocs)
		}
	}
	t.Print()
}

func undeclaredKeys(m matchers) {
	t := NewTable("W1 with equalities in WHERE for its key", "keys", "BY ns/event", "WHERE ns/event", "time / BY's", "allocations/event")
	for _, keys := range keyCounts {
		by, where := duel(Stream{Events: floor.Stream(config.events/4, keys)}, m["w1"], m["linked"])
		t.Row(keys, by.time(), where.time(), where.over(by), where.allocs)
	}
	t.Print()
}

// pileUp starts a run on a new key with each event, and lets none expire.
func pileUp() Stream {
	s := Stream{Events: make([]floor.Event, config.events/2)}
	for i := range s.Events {
		s.Events[i].Key = int64(i)
	}
	return s
}

func growth(m matchers) {
	n := config.events / 4
	stream := standard(10 * n)
	t := NewTable(fmt.Sprintf("Growth from %d events to ten times as many", n), "workload", "ns/event", "ns/event at 10x", "ratio", "KiB", "KiB at 10x")
	for _, w := range workloads {
		short, long := &entrant{start: m[w], stream: stream.Slice(0, n)}, &entrant{start: m[w], stream: stream}
		race(short, long)
		t.Row(w, short.time(), long.time(), long.over(short), short.kib(), long.kib())
	}
	t.Print()

	t = NewTable("Memory of W1: the matcher's whole live heap, divided among its open runs", "stream", "open runs", "bytes/run")
	steady, piled := &entrant{start: m["w1"], stream: stream.Slice(0, n)}, &entrant{start: m["w1"], stream: pileUp()}
	steady.lap()
	piled.lap()
	t.Row("10,000 keys", steady.runs, steady.bytes/float64(steady.runs))
	t.Row("a new key each event", piled.runs, piled.bytes/float64(piled.runs))
	t.Print()
}

func latency(m matchers) {
	t := NewTable("Nanoseconds for one Push of W1, with the time to read the clock", "stream", "p50", "p99", "p99.9", "longest")
	row := func(name string, times []float64) {
		t.Row(name, percentile(times, 50), percentile(times, 99), percentile(times, 99.9), percentile(times, 100))
	}
	idle := func(*Sink) Engine { return Engine{Feed: func(Stream) error { return nil }} }
	row("no matcher", latencies(idle, standard(config.events)))
	row("10,000 keys", latencies(m["w1"], standard(config.events)))
	row("a new key each event", latencies(m["w1"], pileUp()))
	t.Print()
}

// wide spreads values over 0 to 999, so that each of a thousand queries has matches.
func wide(events int) Stream {
	s := standard(events)
	for i := range s.Events {
		s.Events[i].Value += int64(i%10) * 100
	}
	return s
}

func scaling(m matchers) {
	stream := wide(config.events)
	few, many := &entrant{start: m["many10"], stream: stream}, &entrant{start: m["many1000"], stream: stream}
	race(few, many)
	t := NewTable("Queries of W4's kind, on values 0 to 999", "queries", "matches", "ns/event", "time / that of 10", "allocations/event")
	t.Row(10, few.sink.Matches, few.time(), few.over(few), few.allocs)
	t.Row(1000, many.sink.Matches, many.time(), many.over(few), many.allocs)
	t.Print()
}

func sharingTable(title, first string) Table {
	return NewTable(title, first, "matches", "shared ns/event", "unshared ns/event", "speed-up", "shared KiB", "unshared KiB")
}

func sharingRow(t Table, label int, stream Stream, m matchers, name string) {
	shared, apart := duel(stream, m[name], m[name+"apart"])
	t.Row(label, shared.sink.Matches, shared.time(), apart.time(), apart.over(shared), shared.kib(), apart.kib())
}

func sharing(m matchers) {
	t := sharingTable("Sharing among queries of W4's kind, on values 0 to 999", "queries")
	for _, n := range queryCounts {
		sharingRow(t, n, wide(config.events/10), m, fmt.Sprint("many", n))
	}
	t.Print()
}

func family(m matchers) {
	companies := []string{"Google", "Acme", "Globex", "Initech", "Umbrella", "Hooli", "Stark", "Wayne", "Tyrell", "Wonka"}
	stream := Stream{Events: floor.Stream(60_000, int64(len(companies)))}.named(func(key int64) string { return companies[key] })
	t := sharingTable("Sharing among ten relatives of E2 AND (E1 ; E3) AND E4, on one event a second", "events")
	for n := 10_000; n <= len(stream.Events); n += 10_000 {
		sharingRow(t, n, stream.Slice(0, n), m, "family")
	}
	t.Print()
}
