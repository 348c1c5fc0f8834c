// Package suite holds the benchmarks' streams, measurements and tables.
package suite

import (
	"io"
	"strings"

	"github.com/cepgen/cepgen/bench/floods"
	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/bench/rulesets"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/runner"
)

// Options are those of every matcher. A thousand queries that share nothing need more runs than the default.
var Options = runtime.Options{MaxRuns: 100_000_000}

// Stream is a workload's input.
type Stream struct {
	Events []floor.Event
	Names  []string // each event's key as a string, for the matchers that want one
}

// Slice returns a stretch of the stream.
func (s Stream) Slice(from, to int) Stream {
	s.Events = s.Events[from:to]
	if s.Names != nil {
		s.Names = s.Names[from:to]
	}
	return s
}

// named gives each event a string of its own, as a decoder would, so equal keys are not equal pointers.
func (s Stream) named(name func(key int64) string) Stream {
	s.Names = make([]string, len(s.Events))
	for i, e := range s.Events {
		s.Names[i] = strings.Clone(name(e.Key))
	}
	return s
}

// Sink sums up matches. Two are equal if they got the same matches in the same order.
type Sink struct {
	Matches int
	Digest  int64

	anyOrder bool              // the digest is a plain sum
	kept     *[]rulesets.Match // if set, Report lists the matches here instead
}

// Add takes one match.
func (s *Sink) Add(query int, x, y int64) {
	s.Matches++
	s.Digest = s.Digest*runtime.Pick[int64](s.anyOrder, 1, 1_000_003) + int64(query)<<40 + x<<20 + y
}

// Report returns what takes the matches of a rule set.
func (s *Sink) Report() func(query int, x, end int64) {
	if s.kept == nil {
		return s.Add
	}
	return func(query int, x, end int64) { *s.kept = append(*s.kept, rulesets.Match{Query: query, X: x, End: end}) }
}

// Engine is a running matcher.
type Engine struct {
	Feed  func(Stream) error
	Stats func() runtime.Stats // nil for the floor

	Matcher  runner.Matcher
	Snapshot func(io.Writer) error
	Restore  func(io.Reader) error

	// Fill adds events to the matcher's batch, and PushBatch pushes that. The floor has none.
	Fill      func(Stream)
	PushBatch func(refused func(i int, err error)) error

	// The way in for text, which the floor lacks.
	NewDecoder func(input string) *decode.Decoder
	PushEntry  func(*decode.Batch, *decode.Entry) error

	// The way in for a flood. Load converts its events, and push pushes the next n of them.
	Load func([]floods.Event) (push func(n int) error)

	// The ways in for a rule set that reads records.
	ReadJSON func(io.Reader) error
	Records  Records
}

// Starter makes an Engine.
type Starter func(*Sink) Engine

// Floor returns the floor for one of w1 to w4.
func Floor(workload string) Starter {
	return func(sink *Sink) Engine {
		m := floor.New(sink.Add)
		return Engine{Feed: func(s Stream) error {
			feedFloor(m, workload, s.Events)
			return nil
		}}
	}
}

// feedFloor has a loop for each workload, so that the floor pays for no indirect call.
func feedFloor(m *floor.Matcher, workload string, events []floor.Event) {
	switch workload {
	case "w1":
		for i := range events {
			m.W1(&events[i])
		}
	case "w2":
		for i := range events {
			m.W2(&events[i])
		}
	case "w3":
		for i := range events {
			m.W3(&events[i])
		}
	case "w4":
		for i := range events {
			m.W4(&events[i])
		}
	}
}
