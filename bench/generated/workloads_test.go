package generated

import (
	"testing"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/bench/generated/w1"
	"github.com/cepgen/cepgen/bench/generated/w2"
	"github.com/cepgen/cepgen/bench/generated/w3"
	"github.com/cepgen/cepgen/bench/generated/w4"
	"github.com/cepgen/cepgen/bench/suite"
)

var workloads = map[string]suite.Starter{"w1": w1.Start, "w2": w2.Start, "w3": w3.Start, "w4": w4.Start}

func TestMatchesAreTheFloors(t *testing.T) {
	for _, keys := range []int64{100, 10_000, 1_000_000} {
		stream := suite.Stream{Events: floor.Stream(200_000, keys)}
		for name, start := range workloads {
			var got, want suite.Sink
			feed(t, start(&got), stream)
			feed(t, suite.Floor(name)(&want), stream)
			if got != want || want.Matches == 0 && keys < 1_000_000 {
				t.Errorf("%s over %d keys: got %+v, want %+v", name, keys, got, want)
			}
		}
	}
}

func feed(t testing.TB, e suite.Engine, s suite.Stream) {
	if err := e.Feed(s); err != nil {
		t.Fatal(err)
	}
}

func BenchmarkW1(b *testing.B) { benchmark(b, "w1") }
func BenchmarkW2(b *testing.B) { benchmark(b, "w2") }
func BenchmarkW3(b *testing.B) { benchmark(b, "w3") }
func BenchmarkW4(b *testing.B) { benchmark(b, "w4") }

func benchmark(b *testing.B, name string) {
	b.Run("floor", func(b *testing.B) { perEvent(b, suite.Floor(name)) })
	b.Run("generated", func(b *testing.B) { perEvent(b, workloads[name]) })
}

// perEvent makes one event an operation. It plays the stream again and again, each time later.
func perEvent(b *testing.B, start suite.Starter) {
	stream := suite.Stream{Events: floor.Stream(2_000_000, 10_000)}
	engine := start(new(suite.Sink))
	feed(b, engine, stream)
	b.ReportAllocs()
	b.ResetTimer()
	for left := b.N; left > 0; left -= len(stream.Events) {
		b.StopTimer()
		for i := range stream.Events {
			stream.Events[i].Ts += int64(len(stream.Events))
		}
		b.StartTimer()
		feed(b, engine, stream.Slice(0, min(left, len(stream.Events))))
	}
}
