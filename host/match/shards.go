package match

import (
	"cmp"
	"io"
	"math"
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/sink"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/operate"
	"github.com/cepgen/cepgen/runtime/snapshot"
)

// MostShards bounds --workers.
const MostShards = operate.MostShards

// Shards is a Matcher that spreads keys over several others. Push only queues an event. Then settle
// has every shard work through its queue, and prints their matches in the order of the events.
type Shards struct {
	all        []*shard
	newMatcher func(*sink.Output) Matcher
	router     *operate.Router
	out        *sink.Output
	order      []uint8 // the shard of each queued event
	newest     int64
	late       int64
	busy       sync.WaitGroup
}

type shard struct {
	ahead   runtime.Ahead
	matcher Matcher
	out     sink.Output
	queue   []queued
	ends    []int // for each queued event, the length of the output after it
	err     error
	panic   *panicked
	wake    chan struct{}
	_       [64]byte // keeps the next shard off this one's cache lines
}

type queued struct {
	batch *decode.Batch
	entry *decode.Entry
}

func describe(m Matcher) *operate.Matcher { return operate.Describe(m.(operate.Describable)) }

// HasShardKey reports whether a generated matcher's keys allow shards.
func HasShardKey(m Matcher) bool { return len(describe(m).ShardBy) > 0 }

// NewShards starts so many matchers. A spare one computes the keys of events.
func NewShards(count int, spare Matcher, newMatcher func(*sink.Output) Matcher, out *sink.Output) *Shards {
	s := &Shards{newMatcher: newMatcher, router: operate.NewRouter(describe(spare), count), out: out, newest: math.MinInt64}
	for range count {
		one := &shard{wake: make(chan struct{}, 1), out: sink.Output{Keyed: out.Keyed}}
		one.matcher = newMatcher(&one.out)
		s.all = append(s.all, one)
		go func() {
			for range one.wake {
				one.work(s.newest)
				s.busy.Done()
			}
		}()
	}
	return s
}

// Stop ends the shards' goroutines.
func (s *Shards) Stop() {
	for _, one := range s.all {
		close(one.wake)
	}
}

// Push queues an event. Its batch must stay as it is until settle.
func (s *Shards) Push(b *decode.Batch, e *decode.Entry) error {
	if e.Time < s.newest {
		s.late++
		return runtime.ErrLate
	}
	s.newest = e.Time
	index := s.router.Event(uint32(e.Type), b.Pointer(e))
	one := s.all[index]
	one.queue = append(one.queue, queued{b, e})
	s.order = append(s.order, uint8(index))
	return nil
}

// Settle is Settler's.
func (s *Shards) Settle() error {
	s.settle()
	return nil
}

func (s *Shards) settle() {
	if len(s.order) == 0 {
		return
	}
	s.busy.Add(len(s.all))
	for _, one := range s.all {
		one.wake <- struct{}{}
	}
	s.busy.Wait()
	for _, one := range s.all {
		if one.panic != nil {
			panic(one.panic)
		}
	}
	s.print()
	s.order = s.order[:0]
}

// work pushes the queue, and then catches up with the time of the other shards.
func (one *shard) work(newest int64) {
	defer func() {
		if value := recover(); value != nil {
			one.panic = caught(value)
		}
	}()
	one.ends = append(one.ends[:0], 0)
	for i, q := range one.queue {
		if i%runtime.FetchAhead == 0 {
			one.fetch(i)
		}
		if err := one.matcher.Push(q.batch, q.entry); err != nil {
			one.err = err
		}
		one.ends = append(one.ends, len(one.out.Buffer()))
	}
	one.queue = one.queue[:0]
	one.err = cmp.Or(one.err, one.matcher.AdvanceTo(time.Unix(0, newest)))
}

func (s *Shards) print() {
	var taken [MostShards]int32
	for _, index := range s.order {
		one, i := s.all[index], taken[index]
		taken[index]++
		if from, to := one.ends[i], one.ends[i+1]; from < to {
			s.out.Append(one.out.Buffer()[from:to])
		}
	}
	for _, one := range s.all {
		one.out.Clear()
	}
}

// each settles, and then calls do on every matcher. The passing of time gives a sharded program no
// matches, so there is nothing to put in order.
func (s *Shards) each(do func(Matcher) error) (err error) {
	s.settle()
	for _, one := range s.all {
		err = cmp.Or(err, one.err, do(one.matcher))
	}
	return err
}

func (s *Shards) AdvanceTo(t time.Time) error {
	err := s.each(func(m Matcher) error { return m.AdvanceTo(t) })
	s.newest = max(s.newest, t.UnixNano())
	return err
}

func (s *Shards) Flush() error { return s.each(Matcher.Flush) }
func (s *Shards) Drain() error { return s.each(Matcher.Drain) }

// Snapshot writes the state of all the shards as that of one matcher, for other rules to take over.
func (s *Shards) Snapshot(w io.Writer) error {
	if err := s.each(func(Matcher) error { return nil }); err != nil {
		return err
	}
	whole, parts := describe(s.newMatcher(new(sink.Output))).State(), []*snapshot.Matcher{}
	for _, one := range s.all {
		parts = append(parts, describe(one.matcher).State())
	}
	whole.Core.TakeClock(parts[0].Core)
	snapshot.Gather(parts, whole)
	return snapshot.Write(w, whole)
}

func (s *Shards) Stats() runtime.Stats {
	total := runtime.Stats{Late: s.late}
	for _, one := range s.all {
		total.Add(one.matcher.Stats())
	}
	return total
}
