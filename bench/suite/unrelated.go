package suite

import (
	"fmt"
	"log"
	"slices"

	"github.com/cepgen/cepgen/bench/rulesets"
	"github.com/cepgen/cepgen/internal/gentest"
	"github.com/cepgen/cepgen/internal/oracle"
)

var ruleCounts = []int{1000, 10_000}

func sizes(kind string, of ...int) (names []string) {
	for _, size := range of {
		names = append(names, rulesets.Name(kind, size))
	}
	return names
}

func unrelatedRules(m matchers) {
	names := sizes(rulesets.UnrelatedRules, ruleCounts...)
	builds := printBuilds("Building unrelated sequence rules", names...)
	stream := Stream{Events: rulesets.Wide(config.events)}
	entrants := []*entrant{{start: m["w1"], stream: stream}}
	for _, name := range names {
		entrants = append(entrants, &entrant{start: m[name], stream: stream})
	}
	race(entrants...)
	t := NewTable(fmt.Sprintf("Unrelated rules on the wide stream, where W1 takes %.3g ns an event", entrants[0].time()),
		"rules", "build CPU / the first's", "matches", "steps an event fits", "ns/event", "time / W1's", "allocations/event", "matches checked by the oracle")
	for i, n := range ruleCounts {
		rules, e := rulesets.Unrelated(n), entrants[i+1]
		t.Row(n, builds[i].Total().CPU/builds[0].Total().CPU, e.sink.Matches, rules.StepsFitted(stream.Events),
			e.time(), e.over(entrants[0]), e.allocs, checkUnrelated(rules, e.start))
	}
	t.Print()
}

// The oracle is too slow for all the rules, or for a long stream.
const sampledRules, aimedEvents = 200, 20_000

// checkUnrelated holds the whole matcher to the oracle on a sample of its rules, and counts their matches.
func checkUnrelated(rules rulesets.Rules, start Starter) int {
	var sample rulesets.Rules
	position := map[string]int{}
	stride := max(1, len(rules)/sampledRules)
	for i := 0; i < len(rules); i += stride {
		sample, position[rules[i].Name] = append(sample, rules[i]), i
	}
	events := sample.Aimed(aimedEvents)

	var got, want []rulesets.Match
	check(start(&Sink{kept: &got}).Feed(Stream{Events: events}))
	got = slices.DeleteFunc(got, func(m rulesets.Match) bool { return m.Query%stride != 0 })

	p, err := gentest.Compile("sample.ceq", sample.Text())
	check(err)
	evaluator := oracle.New(p, oracle.Options{}, func(m oracle.Match) {
		want = append(want, rulesets.Match{Query: position[m.Query.Name], X: m.Columns[0].(int64), End: m.End / 1e6})
	})
	for _, e := range events {
		fields := map[string]string{"ts": fmt.Sprint(e.Ts), "key": fmt.Sprint(e.Key), "value": fmt.Sprint(e.Value)}
		event, err := oracle.ParseEvent(p, string(rune('A'+e.Kind)), fields)
		check(err)
		check(evaluator.Push(event))
	}
	checkMatches(fmt.Sprint(len(rules), " unrelated rules"), got, want)
	return len(want)
}

func checkMatches(what string, got, want []rulesets.Match) {
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	if i < max(len(got), len(want)) || i == 0 {
		log.Fatalf("%s: %d matches, and %d are wanted. After the first %d come %+v, and not %+v",
			what, len(got), len(want), i, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
	}
}
