package suite

import (
	"fmt"
	"log"
	"runtime"
	"time"

	"github.com/cepgen/cepgen/bench/flink"
	"github.com/cepgen/cepgen/bench/floods"
)

const (
	floodPatience = 1500 * time.Millisecond // for one pass, and for starting more of them
	floodStride   = 200                     // events between looks at the clock
)

func floodMatchers() []string {
	names := []string{"w1"}
	for _, f := range floods.All() {
		names = append(names, f.Matcher())
	}
	return names
}

// floodLap is one pass of a new matcher over a flood.
type floodLap struct {
	pushed        int     // fewer than all, if it was cut short
	time, allocs  float64 // an event
	sink          Sink
	runs, evicted int64
}

// runFlood times the last three quarters of the events. If patience ends first, then runs may still
// be piling up, and it times the last quarter of those that were pushed.
func runFlood(start Starter, events []floods.Event) (lap floodLap) {
	engine := start(&lap.sink)
	push := engine.Load(events)
	clock := make([]time.Duration, 1, len(events)/floodStride+1)
	var warm, after runtime.MemStats
	runtime.GC()
	for lap.pushed < len(events) && clock[len(clock)-1] < floodPatience {
		if lap.pushed == len(events)/4 {
			runtime.ReadMemStats(&warm)
		}
		began := time.Now()
		check(push(floodStride))
		clock, lap.pushed = append(clock, clock[len(clock)-1]+time.Since(began)), lap.pushed+floodStride
	}
	runtime.ReadMemStats(&after)
	last := len(clock) - 1
	first := last / 4
	if lap.pushed < len(events) {
		first = last * 3 / 4
	}
	timed := float64((last - first) * floodStride)
	lap.time, lap.allocs = float64(clock[last]-clock[first])/timed, float64(after.Mallocs-warm.Mallocs)/timed
	stats := engine.Stats()
	lap.runs, lap.evicted = int64(stats.Runs), stats.Evicted
	return lap
}

func floodsBesideW1(m matchers) {
	usual := standard(config.events / 4)
	t := NewTable(fmt.Sprintf("Floods of %d events on one key, beside W1 on the usual stream", floods.Length),
		"flood", "events", "open runs", "matches", "evicted", "ns/event", "time / W1's", "allocations/event")
	var w1Times []float64
	for _, f := range floods.All() {
		events, w1, flood := f.Events(), &entrant{start: m["w1"], stream: usual}, new(entrant)
		var lap floodLap
		for began := time.Now(); len(flood.times) < config.rounds && time.Since(began) < floodPatience; {
			w1.lap()
			lap = runFlood(m[f.Matcher()], events)
			flood.times = append(flood.times, lap.time)
		}
		w1Times = append(w1Times, w1.times...)
		allocs := "-"
		if lap.pushed == len(events) {
			allocs = fmt.Sprintf("%.3f", lap.allocs)
		}
		t.Row(f.Name, extent(lap.pushed), lap.runs, lap.sink.Matches, lap.evicted, flood.time(), flood.over(w1), allocs)
	}
	t.Print()
	floodsInFlink(m, percentile(w1Times, 50))
}

func extent(pushed int) string {
	if pushed < floods.Length {
		return fmt.Sprint("cut short at ", pushed)
	}
	return "all"
}

func floodsInFlink(m matchers, w1 float64) {
	peer, err := flink.Find(config.flink)
	if err != nil {
		fmt.Printf("\nFloods in Flink CEP: skipped, since %v.\n", err)
		return
	}
	t := NewTable("The floods that Flink CEP "+peer.Version+" can express, in its NFA",
		"flood", "events", "equal matches", "ns/event", "time / W1's", "equal matches on a stream made to match")
	for _, f := range floods.Shapes() {
		if !flink.Expresses(f.Name) {
			continue
		}
		var laps []flink.Lap
		for _, stream := range []Stream{{Events: floods.OneKey()}, {Events: floods.Matching()}} {
			lap, err := peer.Flood(f.Name, stream.Events, patience)
			check(err)
			var ours Sink
			check(m[f.Matcher()](&ours).Load(floods.Plain(stream.Events[:lap.Events]))(lap.Events))
			if theirs := (Sink{Matches: lap.Matches, Digest: lap.Digest}); theirs != ours {
				log.Fatalf("%s: the matches differ: %+v in Flink, against %+v", f.Name, theirs, ours)
			}
			laps = append(laps, lap)
		}
		t.Row(f.Name, extent(laps[0].Events), laps[0].Matches, laps[0].Time, laps[0].Time/w1, laps[1].Matches)
	}
	t.Print()
}
