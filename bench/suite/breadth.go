package suite

import "github.com/cepgen/cepgen/bench/rulesets"

// This file measures programs that are large in one respect each.

var (
	listLengths = []int{10, 50_000}
	broadSets   = []string{rulesets.Name(rulesets.EventTypes, 300), rulesets.Name(rulesets.Alternatives, 100), rulesets.Name(rulesets.Fields, 1000)}
	foldingSet  = rulesets.Name(rulesets.Folds, 500)
)

func longLists(m matchers) {
	names := sizes(rulesets.ListItems, listLengths...)
	printBuilds("Building three lists: of texts, addresses and networks", names...)
	var entrants []*entrant
	for i, name := range names {
		lines, want := rulesets.NewLists(listLengths[i]).Records(config.events / 10)
		e := pushing(m[name], lines)
		var got []rulesets.Match
		check(e.start(&Sink{kept: &got}).Feed(e.stream))
		checkMatches(name, got, want)
		entrants = append(entrants, e)
	}
	race(entrants...)
	t := NewTable("Three lists, on decoded events", "items in each", "matches", "ns/event", "time / the first's", "allocations/event")
	for i, e := range entrants {
		t.Row(listLengths[i], e.sink.Matches, e.time(), e.over(entrants[0]), e.allocs)
	}
	t.Print()
}

func broadPrograms(matchers) {
	printBuilds("Building event types with a query each, (E0 | E1 | ...){3}, and an event of many fields", broadSets...)
}

func longValues(matchers) {
	const records = 20
	c := readAlone(foldingSet, rulesets.LongValues(records), records)
	t := NewTable("A process with many ILIKEs, on values of 1 MB with one capital letter", "rule set", "values", "CPU s", "peak MiB")
	t.Row(foldingSet, records, c.CPU, c.Peak)
	t.Print()
}
