package suite

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cepgen/cepgen/bench/floor"
)

// withLateness starts a matcher that allows so much.
func withLateness(start Starter, lateness time.Duration) Starter {
	return func(sink *Sink) Engine {
		defer func(usual time.Duration) { Options.Lateness = usual }(Options.Lateness)
		Options.Lateness = lateness
		return start(sink)
	}
}

// delayed returns the stream as it arrives if each event takes a random time, up to most.
func (s Stream) delayed(most time.Duration) Stream {
	random := rand.New(rand.NewPCG(1, 2))
	arrivals := make([]int64, len(s.Events)) // the time of each, above the event's index
	for i, e := range s.Events {
		arrivals[i] = (e.Ts+random.Int64N(most.Milliseconds()+1))<<32 | int64(i)
	}
	slices.Sort(arrivals)
	events := make([]floor.Event, len(arrivals))
	for i, arrival := range arrivals {
		events[i] = s.Events[uint32(arrival)]
	}
	return Stream{Events: events}
}

func lateEvents(m matchers) {
	const allowed, disorder = 8 * time.Second, 6 * time.Second
	stream, late := standard(3*config.events), withLateness(m["w1"], allowed)
	plain := &entrant{start: m["w1"], stream: stream}
	ordered, shuffled := &entrant{start: late, stream: stream}, &entrant{start: late, stream: stream.delayed(disorder)}
	alternate(config.events/2, plain, ordered, shuffled)

	// Those end with events still held, so the matches are compared apart.
	last := Stream{Events: []floor.Event{{Ts: int64(len(stream.Events)) + allowed.Milliseconds(), Kind: 3}}}
	for _, e := range []*entrant{ordered, shuffled} {
		var got Sink
		engine := late(&got)
		check(cmp.Or(engine.Feed(e.stream), engine.Feed(last)))
		agree(got, plain.sink)
	}

	t := NewTable("W1 with 8 s of lateness", "input", "ns/event", "time / W1's with none", "allocations/event")
	t.Row("in order", ordered.time(), ordered.over(plain), ordered.allocs)
	t.Row("up to 6 s out of order", shuffled.time(), shuffled.over(plain), shuffled.allocs)
	t.Print()
}
