package rulesets

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/cepgen/cepgen/bench/floor"
)

// wideValues bounds the values of the wide stream, and the constants of unrelated rules.
const wideValues = 100_000

// In a shape, $0 to $2 are steps of three different types.
var shapes = []string{
	"$0 a ; $1 b", "$0 a ; $1 b ; $2 c", "$0 a ; NOT $1 ; $2 c", "$0 a ; $1 b+ ; $2 c", "$0 a ; NOT $1", "$0 a{2} ; $1 b",
	"$0 a ; ($1 b | $2 c)", "$0 a ; ($1 b AND $2 c)", "$0 a ; $1 b WHERE b.value > a.value", "$0 a ; $1 b{3} CONTEXT DISJOINT",
}

// widths are those of the ranges of $0 to $2.
var widths = []int64{20, 200, 200}

// Rules are sequences that have no prefix in common.
type Rules []Rule

// Rule is one query.
type Rule struct {
	Name  string
	text  string
	steps []step
}

type step struct {
	kind   uint8
	values []int64 // that fit
}

// Unrelated returns n rules. Fewer rules are the first of more.
func Unrelated(n int) Rules {
	rng := rand.New(rand.NewPCG(1, 1))
	rules := make(Rules, n)
	for i := range rules {
		r := Rule{Name: fmt.Sprint("Q", i)}
		pattern, kinds := shapes[rng.IntN(len(shapes))], rng.Perm(4)
		for j, width := range widths {
			if hole := fmt.Sprint("$", j); strings.Contains(pattern, hole) {
				filter, values := newFilter(rng, width)
				pattern = strings.Replace(pattern, hole, fmt.Sprintf("%c(%s)", 'A'+kinds[j], filter), 1)
				r.steps = append(r.steps, step{uint8(kinds[j]), values})
			}
		}
		window := []string{"10s", "30s", "1m"}[rng.IntN(3)]
		r.text = fmt.Sprintf("QUERY %s PATTERN %s BY key WITHIN %s RETURN a.value AS x\n", r.Name, pattern, window)
		rules[i] = r
	}
	return rules
}

func newFilter(rng *rand.Rand, width int64) (text string, values []int64) {
	low := rng.Int64N(wideValues - width)
	for v := range width {
		values = append(values, low+v)
	}
	switch rng.IntN(3) {
	case 0:
		return fmt.Sprintf("value BETWEEN %d AND %d", low, low+width), append(values, low+width)
	case 1:
		return fmt.Sprintf("value >= %d AND value < %d", low, low+width), values
	}
	values = values[:5]
	items := make([]string, len(values))
	for i := range values {
		values[i] = rng.Int64N(wideValues)
		items[i] = fmt.Sprint(values[i])
	}
	return "value IN (" + strings.Join(items, ", ") + ")", values
}

// Text is the query file.
func (rules Rules) Text() string {
	var b strings.Builder
	for _, name := range "ABCD" {
		fmt.Fprintf(&b, "EVENT %c { ts time(ms), key int, value int }\n", name)
	}
	for _, r := range rules {
		b.WriteString(r.text)
	}
	return b.String()
}

// StepsFitted is the mean number of steps whose type and filter an event fits.
func (rules Rules) StepsFitted(events []floor.Event) float64 {
	fits := new([4][wideValues]int32)
	for _, r := range rules {
		for _, s := range r.steps {
			for _, v := range s.values {
				fits[s.kind][v]++
			}
		}
	}
	total := 0.0
	for _, e := range events {
		total += float64(fits[e.Kind][e.Value])
	}
	return total / float64(len(events))
}

// Wide is the usual stream, with its values spread evenly over those of the rules.
func Wide(n int) []floor.Event {
	rng := rand.New(rand.NewPCG(2, 2))
	events := floor.Stream(n, 10_000)
	for i := range events {
		events[i].Value = rng.Int64N(wideValues)
	}
	return events
}

// Aimed returns events of two keys, each of which fits a step of the rules or just misses it. On the
// wide stream hardly a sequence is completed, so it could not show that the matches are right.
func (rules Rules) Aimed(n int) []floor.Event {
	rng := rand.New(rand.NewPCG(3, 3))
	events := make([]floor.Event, n)
	for i := range events {
		steps := rules[rng.IntN(len(rules))].steps
		s := steps[rng.IntN(len(steps))]
		value := []int64{s.values[0] - 1, s.values[0], s.values[rng.IntN(len(s.values))], s.values[len(s.values)-1], s.values[len(s.values)-1] + 1}[rng.IntN(5)]
		events[i] = floor.Event{Ts: int64(i) * 15, Key: rng.Int64N(2), Kind: s.kind, Value: value}
	}
	return events
}
