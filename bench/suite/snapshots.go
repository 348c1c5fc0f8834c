package suite

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/cepgen/cepgen/bench/floor"
)

const (
	mostSnapshotRounds = 3
	// snapshotPatience is how long one row may take before it begins no more rounds.
	snapshotPatience = 3 * time.Second
	completedKeys    = 1000
)

// snapshots opens a run with each event, writes them all to a file, and restores that into a new matcher.
func snapshots(m matchers) {
	t := NewTable(fmt.Sprintf("Snapshots of %d runs: times against that of the pushes, and heaps against the matcher's", config.events),
		"workload", "keys", "push ns/run", "time to write", "time to restore", "matcher MiB", "snapshot MiB", "heap to write", "heap to restore")
	all := int64(config.events)
	for _, row := range []struct {
		matcher string
		keys    int64
	}{{"w1", all}, {"w1text", all}, {"w4", all}, {"listed", all}, {"w1", all / 200}} {
		opening, closing := openRuns(row.keys)
		if row.matcher == "w1text" {
			name := func(key int64) string { return fmt.Sprint("user-", key) }
			opening, closing = opening.named(name), closing.named(name)
		}
		var trip roundTrip
		for round, began := 0, time.Now(); round < min(config.rounds, mostSnapshotRounds) && (round == 0 || time.Since(began) < snapshotPatience); round++ {
			trip.lap(m[row.matcher], opening, closing)
		}
		const mib = 1 << 20
		t.Row(row.matcher, row.keys, trip.push.time(), trip.write.over(&trip.push), trip.restore.over(&trip.push),
			trip.own/mib, trip.size/mib, 1+trip.write.bytes/trip.own, trip.restore.bytes/trip.own)
	}
	t.Print()
	carryOver(m["w1"], m["w1hour"])
}

// carryOver restores one query's runs into an edited one, and for comparison into itself.
func carryOver(old, edited Starter) {
	opening, closing := openRuns(int64(config.events))
	var want Sink
	var saved bytes.Buffer
	first := old(&want)
	check(cmp.Or(first.Feed(opening), first.Snapshot(&saved), first.Feed(closing)))
	restore := func(e *entrant, start Starter, carries bool) {
		var got Sink
		Options.CarryOver = carries
		second := start(&got)
		Options.CarryOver = false
		e.step(func() error { return second.Restore(bytes.NewReader(saved.Bytes())) })
		if check(second.Feed(closing)); got != want {
			log.Fatalf("a restored matcher gave %+v, against %+v", got, want)
		}
	}
	var plain, carried entrant
	for range min(config.rounds, mostSnapshotRounds) {
		restore(&plain, old, false)
		restore(&carried, edited, true)
	}
	t := NewTable("Carrying W1's runs over to a longer window", "ns/run", "time / a plain restore's")
	t.Row(carried.time(), carried.over(&plain))
	t.Print()
}

// openRuns returns As that leave a run each over so many keys, and the events that complete some of them.
func openRuns(keys int64) (opening, closing Stream) {
	const start, perMillisecond = 1_800_000_000_000, 1000
	opening.Events = make([]floor.Event, config.events)
	for i := range opening.Events {
		opening.Events[i] = floor.Event{Ts: start + int64(i/perMillisecond), Key: int64(i) % keys, Value: int64(i)}
	}
	end := opening.Events[config.events-1].Ts
	for i := range int64(completedKeys) {
		key := keys - 1 - i*(keys/completedKeys)
		closing.Events = append(closing.Events, floor.Event{Kind: 1, Ts: end, Key: key}, floor.Event{Kind: 2, Ts: end, Key: key, Value: i % 100})
	}
	return opening, closing
}

// roundTrip has three steps. The bytes of each are all that it allocated, and so bound its peak.
type roundTrip struct {
	push, write, restore entrant
	own, size            float64 // of the matcher's live heap, and of its snapshot
}

func (r *roundTrip) lap(start Starter, opening, closing Stream) {
	file, err := os.Create(filepath.Join(buildFolder(), "runs.snapshot"))
	check(err)
	var want, got Sink
	empty := liveHeap()
	first := start(&want)
	r.push.step(func() error { return first.Feed(opening) })
	r.own = liveHeap() - empty
	r.write.step(func() error { return first.Snapshot(file) })
	check(first.Feed(closing))
	stats := first.Stats()

	info, err := file.Stat()
	check(err)
	r.size = float64(info.Size())
	_, err = file.Seek(0, 0)
	check(err)
	second := start(&got)
	r.restore.step(func() error { return second.Restore(file) })
	check(cmp.Or(second.Feed(closing), file.Close(), os.Remove(file.Name())))
	if got != want || got.Matches == 0 || second.Stats() != stats {
		log.Fatalf("a restored matcher gave %+v and %+v, against %+v and %+v", got, second.Stats(), want, stats)
	}
}

func (e *entrant) step(do func() error) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	began := time.Now()
	check(do())
	e.times = append(e.times, float64(time.Since(began))/float64(config.events))
	runtime.ReadMemStats(&after)
	e.bytes = float64(after.TotalAlloc - before.TotalAlloc)
}
