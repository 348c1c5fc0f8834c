package suite

import (
	"time"

	"github.com/cepgen/cepgen/bench/floor"
)

// batchSize is how many events the benchmarks push at once.
const batchSize = 256

// batcher is an entrant that is fed in batches.
type batcher struct {
	entrant
	pushes entrant // the times of Push alone
}

func newBatcher(start Starter, stream Stream) *batcher {
	b := &batcher{entrant: entrant{stream: stream}}
	b.pushes.times = make([]float64, 0, len(stream.Events)/turnEvents+2)
	b.start = func(sink *Sink) Engine {
		engine, warm := start(sink), false
		engine.Feed = func(s Stream) error {
			var pushing time.Duration
			origin := time.Now()
			for from := 0; from < len(s.Events); from += batchSize {
				engine.Fill(s.Slice(from, min(from+batchSize, len(s.Events))))
				began := time.Since(origin)
				if err := engine.PushBatch(nil); err != nil {
					return err
				}
				pushing += time.Since(origin) - began
			}
			if warm {
				b.pushes.times = append(b.pushes.times, float64(pushing)/float64(len(s.Events)))
			}
			warm = true
			return nil
		}
		return engine
	}
	return b
}

func batches(m matchers) {
	const warm = 4_000_000 // a little over the hour, so that windows close
	stream := Stream{Events: floor.Stream(warm+2*config.events, 2_000_000)}
	single, batched := &entrant{start: m["w1hour"], stream: stream}, newBatcher(m["w1hour"], stream)
	alternate(warm, single, &batched.entrant)
	agree(single.sink, batched.sink)
	t := NewTable("W1 with a window of an hour, on 2 million keys", "open runs", "single ns/event", "batched ns/event", "speed / single's", "allocations/event")
	t.Row(batched.runs, single.time(), batched.time(), single.over(&batched.entrant), batched.allocs)
	t.Print()

	stream = standard(3 * config.events)
	t = NewTable("Speed / the floor's, on the usual stream", "workload", "floor ns/event", "single pushes", "Add and Push", "Push alone", "allocations/event")
	for _, w := range workloads {
		tuned, single, batched := &entrant{start: Floor(w), stream: stream}, &entrant{start: m[w], stream: stream}, newBatcher(m[w], stream)
		alternate(config.events/2, tuned, single, &batched.entrant)
		agree(tuned.sink, batched.sink)
		t.Row(w, tuned.time(), tuned.over(single), tuned.over(&batched.entrant), tuned.over(&batched.pushes), batched.allocs)
	}
	t.Print()
}
