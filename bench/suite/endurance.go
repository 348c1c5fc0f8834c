package suite

import (
	"fmt"
	"log"
	"runtime"

	"github.com/cepgen/cepgen/bench/floor"
)

// endurance feeds fifty times the usual events, over keys that come, are busy for a while and never
// return. The heap is the matcher's live one after each fifth of them.
func endurance(m matchers) {
	const (
		laps, readings      = 100, 5
		liveKeys, keyedSpan = 1000, 4000 // each span of events has keys of its own
	)
	lap := int64(config.events / 2)
	t := NewTable(fmt.Sprintf("%d million events over %d million keys", laps*lap/1e6, laps*lap/keyedSpan*liveKeys/1e6),
		"workload", "keys", "matches", "KiB at 20%", "at 40%", "at 60%", "at 80%", "at 100%")
	for _, w := range [][3]string{{"w1", "w1", "integers"}, {"w4", "w4", "integers"}, {"w2text", "w2", "long strings"}} {
		first := floor.Stream(int(lap), liveKeys)
		stream := Stream{Events: make([]floor.Event, lap)}
		var sink Sink
		var kibs []any // cells of a table
		empty := liveHeap()
		engine := m[w[0]](&sink)
		for i := range int64(laps) {
			for j, e := range first {
				e.Ts += i * lap
				e.Key += (i*lap + int64(j)) / keyedSpan * liveKeys
				stream.Events[j] = e
			}
			if w[0] == w[1] {
				check(engine.Feed(stream))
			} else {
				check(engine.Feed(stream.named(func(key int64) string { return fmt.Sprint("session-of-a-visitor-", key) })))
			}
			if (i+1)%(laps/readings) == 0 {
				kibs = append(kibs, int(liveHeap()-empty)/1024)
			}
		}
		if evicted := engine.Stats().Evicted; evicted > 0 {
			log.Fatalf("a limit ended %d runs", evicted)
		}
		runtime.KeepAlive([][]floor.Event{first, stream.Events})
		t.Row(append([]any{w[1], w[2], sink.Matches}, kibs...)...)
	}
	t.Print()
}
