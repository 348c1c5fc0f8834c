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
	e.sink, e.allocs = Sink{}, 0
	empty := liveHeap()
	engine := e.start(&e.sink)
	check(engine.Feed(e.stream.Slice(0, total/4)))
	e.timeFeed(engine, e.stream.Slice(total/4, total), total-total/4)
	e.bytes = liveHeap() - empty
	e.finish(engine)
	runtime.KeepAlive(engine)
}

// turnEvents is how many events an entrant takes at a time in alternate.
const turnEvents = 400 * batchSize

// alternate is race for ratios that must be steadier, or for matchers that are slow to warm up. Each is
// started once and fed so many events. They then take the rest in short turns, each of which is a round.
func alternate(warm int, entrants ...*entrant) {
	engines, order := map[*entrant]Engine{}, slices.Clone(entrants)
	for _, e := range entrants {
		engines[e] = e.start(&e.sink)
		check(engines[e].Feed(e.stream.Slice(0, warm)))
	}
	runtime.GC()
	total := len(entrants[0].stream.Events)
	for from := warm; from < total; from += turnEvents {
		for _, e := range order {
			e.timeFeed(engines[e], e.stream.Slice(from, min(from+turnEvents, total)), total-warm)
		}
		slices.Reverse(order)
	}
	for e, engine := range engines {
		e.finish(engine)
	}
}

// timeFeed times a round, which is a part of so many events over which allocations are counted.
func (e *entrant) timeFeed(engine Engine, s Stream, counted int) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	began := time.Now()
	check(engine.Feed(s))
	took := time.Since(began)
	runtime.ReadMemStats(&after)
	e.times = append(e.times, float64(took)/float64(len(s.Events)))
	e.allocs += float64(after.Mallocs-before.Mallocs) / float64(counted)
}

func (e *entrant) finish(engine Engine) {
	if engine.Stats != nil {
		stats := engine.Stats()
		if e.runs = stats.Runs; stats.Evicted > 0 {
			log.Fatalf("a limit ended %d runs", stats.Evicted)
		}
	}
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
	agree(a.sink, b.sink)
	return a, b
}

func agree(a, b Sink) {
	if a != b {
		log.Fatalf("the matches differ: %+v against %+v", a, b)
	}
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
