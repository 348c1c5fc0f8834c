package suite

import (
	"log"
	"runtime"
	"slices"
	"time"
)

// entrant is a matcher with its input, and what a race found out about them.
type entrant struct {
	start  Starter
	stream Stream

	times  []float64 // nanoseconds an event, in each round
	allocs float64   // an event
	bytes  float64   // of live heap at the end
	runs   int       // open at the end
	sink   Sink
}

// patience ends a race between slow entrants before all its rounds are run.
const patience = 10 * time.Second

// race runs the entrants in turn, round after round, so that a busy machine slows them alike.
func race(entrants ...*entrant) {
	order := slices.Clone(entrants)
	began := time.Now()
	for round := 0; round < config.rounds && (round == 0 || time.Since(began) < patience); round++ {
		for _, e := range order {
			e.lap()
		}
		slices.Reverse(order)
	}
}

// lap times a new matcher on the stream's last three quarters. The first lets its pools grow.
func (e *entrant) lap() {
	total := len(e.stream.Events)
	timed := float64(total - total/4)
	e.sink = Sink{}
	empty := liveHeap()
	engine := e.start(&e.sink)
	check(engine.Feed(e.stream.Slice(0, total/4)))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	began := time.Now()
	check(engine.Feed(e.stream.Slice(total/4, total)))
	took := time.Since(began)
	runtime.ReadMemStats(&after)

	e.times = append(e.times, float64(took)/timed)
	e.allocs = float64(after.Mallocs-before.Mallocs) / timed
	e.bytes = liveHeap() - empty
	if engine.Stats != nil {
		stats := engine.Stats()
		if e.runs = stats.Runs; stats.Evicted > 0 {
			log.Fatalf("a limit ended %d runs", stats.Evicted)
		}
	}
	runtime.KeepAlive(engine)
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// duel races two matchers on one stream, on which they must agree.
func duel(stream Stream, first, second Starter) (a, b *entrant) {
	a, b = &entrant{start: first, stream: stream}, &entrant{start: second, stream: stream}
	race(a, b)
	if a.sink != b.sink {
		log.Fatalf("the matches differ: %+v against %+v", a.sink, b.sink)
	}
	return a, b
}

func (e *entrant) time() float64 { return percentile(e.times, 50) }
func (e *entrant) rate() float64 { return 1e9 / e.time() }
func (e *entrant) kib() int      { return int(e.bytes / 1024) }

// over is the median, over the rounds, of e's time divided by the other's.
func (e *entrant) over(other *entrant) float64 {
	ratios := make([]float64, len(e.times))
	for i := range ratios {
		ratios[i] = e.times[i] / other.times[i]
	}
	return percentile(ratios, 50)
}

func percentile(values []float64, percent float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[int(float64(len(sorted)-1)*percent/100)]
}

// latencies times each call of Push on a new matcher, in nanoseconds.
func latencies(start Starter, stream Stream) []float64 {
	times := make([]float64, len(stream.Events))
	engine := start(new(Sink))
	runtime.GC()
	origin := time.Now()
	for i := range times {
		one := stream.Slice(i, i+1)
		began := time.Since(origin)
		check(engine.Feed(one))
		times[i] = float64(time.Since(origin) - began)
	}
	return times
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
