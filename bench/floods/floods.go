// Package floods holds workloads that open about 10,000 runs on one key: each query of floods.ceq,
// and each rule of the cookbook under attack.
package floods

import (
	_ "embed"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/bench/rulesets"
)

// Length is the number of events in a flood. A quarter of them fill any window more than twice.
const Length = 400_000

// Flood is one rule with its input.
type Flood struct {
	Name   string
	Text   string
	Events func() []Event
}

// Event has a value for each field of its type, in the order of their declaration.
type Event struct {
	Type   string
	Values []any
}

func event(of string, values ...any) Event { return Event{of, values} }

// Matcher names the flood's matcher, which is a Go package.
func (f Flood) Matcher() string {
	return "flood" + strings.ToLower(strings.ReplaceAll(f.Name, "-", ""))
}

// All lists the shapes, the histories, and then the cookbook's rules.
func All() []Flood { return slices.Concat(Shapes(), Histories(), Cookbook()) }

// Find returns the flood whose matcher has this name.
func Find(matcher string) (f Flood, found bool) {
	all := All()
	if i := slices.IndexFunc(all, func(f Flood) bool { return f.Matcher() == matcher }); i >= 0 {
		return all[i], true
	}
	return f, false
}

//go:embed floods.ceq
var shapes string

// Shapes makes a flood of each query in floods.ceq.
func Shapes() []Flood { return eachQuery(shapes, func() []Event { return Plain(OneKey()) }) }

//go:embed histories.ceq
var histories string

// Histories makes a flood of each query in histories.ceq.
func Histories() []Flood {
	return eachQuery(histories, func() []Event {
		events := OneKey()
		for i := range events {
			events[i].Kind = 0
		}
		return Plain(events)
	})
}

func eachQuery(file string, events func() []Event) (all []Flood) {
	parts := strings.Split(file, "\nQUERY ")
	for _, query := range parts[1:] {
		all = append(all, Flood{strings.Fields(query)[0], parts[0] + "\nQUERY " + query, events})
	}
	return all
}

// OneKey is the usual stream with wide values, all on one key.
func OneKey() []floor.Event {
	events := rulesets.Wide(Length)
	for i := range events {
		events[i].Key = 0
	}
	return events
}

// Matching is a short, slow stream with the values that complete the shapes. On OneKey most of them
// never match, so it could not show that two engines agree.
func Matching() []floor.Event {
	values := []int64{-1, 0, 1, 2, 99_500, 400_000_000_000}
	rng := rand.New(rand.NewPCG(4, 4))
	events := floor.Stream(2000, 1)
	for i := range events {
		events[i].Ts *= 1000
		events[i].Value = values[rng.IntN(len(values))]
	}
	return events
}

// Plain converts events of the types A to D.
func Plain(stream []floor.Event) []Event {
	events := make([]Event, len(stream))
	for i, e := range stream {
		events[i] = event("ABCD"[e.Kind:e.Kind+1], e.Ts, e.Key, e.Value)
	}
	return events
}

// Kinds gives each event's place among the types.
func Kinds(events []Event, types ...string) []uint8 {
	kinds := make([]uint8, len(events))
	for i, e := range events {
		kinds[i] = uint8(slices.Index(types, e.Type))
	}
	return kinds
}

// Structs returns the events of one type as a matcher's own structs, so that no conversion is timed.
func Structs[T any](events []Event, of string) (structs []T) {
	for _, e := range events {
		if e.Type != of {
			continue
		}
		structs = append(structs, *new(T))
		fields := reflect.ValueOf(&structs[len(structs)-1]).Elem()
		for i, v := range e.Values {
			fields.Field(i).Set(reflect.ValueOf(v))
		}
	}
	return structs
}
