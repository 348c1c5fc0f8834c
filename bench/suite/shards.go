package suite

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/runtime/runner"
)

// sharded feeds a matcher through a sharded runner, one push at a time, and waits for the last match.
func sharded(ctx context.Context, running *sync.WaitGroup, start Starter) Starter {
	return func(sink *Sink) Engine {
		engine := start(sink)
		r := runner.NewSharded(engine.Matcher, config.workers, runner.Options{EventTime: true})
		if count, reason := r.Shards(); count != config.workers {
			log.Fatalf("%d shards: %s", count, reason)
		}
		running.Go(func() { check(r.Run(ctx)) })
		push := runner.Pusher(r, engine.Feed)
		return Engine{Feed: func(s Stream) error {
			for i := range s.Events {
				if err := push(s.Slice(i, i+1)); err != nil {
					return err
				}
			}
			return r.Do(func(runner.Matcher) error { return nil })
		}}
	}
}

func shards(m matchers) {
	t := NewTable(fmt.Sprintf("A runner with %d shards beside one matcher with no runner", config.workers),
		"workload", "keys", "matches", "one ns/event", "sharded ns/event", "speed / one's", "allocations/event")
	for _, w := range []struct {
		name string
		keys int64
		warm int
	}{{"judged", 1000, 400_000}, {"judged", 3000, 400_000}, {"w1hour", 2_000_000, 4_000_000}, {"w1", 10_000, 400_000}} {
		var running sync.WaitGroup
		ctx, stop := context.WithCancel(context.Background())
		stream := Stream{Events: floor.Stream(w.warm+config.events, w.keys)}
		one, several := &entrant{start: m[w.name], stream: stream}, &entrant{start: sharded(ctx, &running, m[w.name]), stream: stream}
		one.sink.anyOrder, several.sink.anyOrder = true, true // keys overtake each other
		alternate(w.warm, one, several)
		stop()
		running.Wait()
		agree(one.sink, several.sink)
		t.Row(w.name, w.keys, one.sink.Matches, one.time(), several.time(), one.over(several), several.allocs)
	}
	t.Print()
}
