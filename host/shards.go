package host

import (
	"cmp"
	"hash/maphash"
	"math"
	"net/netip"
	"sync"
	"time"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

var shardSeed = maphash.MakeSeed()

// HashInt adds one part of a key to the hash of the parts before it. Only the high bits are used.
func HashInt(before uint64, part int64) uint64 {
	return (before ^ uint64(part)) * 0x9e3779b97f4a7c15
}

// HashString is HashInt for a string.
func HashString(before uint64, part string) uint64 {
	return HashInt(before, int64(maphash.String(shardSeed, part)))
}

// HashIP is HashInt for an address.
func HashIP(before uint64, part netip.Addr) uint64 {
	return HashInt(before, int64(maphash.Comparable(shardSeed, part.As16())))
}

// shardCount says how many matchers share the keys. Each would reorder late events, and count toward
// a limit on all state, by itself, so there is only one where the flags ask for either.
func shardCount(p *Program, o *Options) int {
	m := &o.matcher
	if p.ShardKey == nil || o.workers < p.ShardFrom {
		return 1
	}
	if m.Lateness > 0 || m.MaxRuns != runtime.DefaultMaxRuns || m.MaxHeld != runtime.DefaultMaxHeld {
		return 1
	}
	return o.workers
}

// shards is a Matcher that spreads keys over several others. Push only queues an event. Then settle
// has every shard work through its queue, and prints their matches in the order of the events.
type shards struct {
	all    []*shard
	key    func(*decode.Batch, *decode.Entry) uint64
	out    *Output
	order  []uint8 // the shard of each queued event
	newest int64
	late   int64
	busy   sync.WaitGroup
}

type shard struct {
	ahead   runtime.Ahead
	matcher Matcher
	out     Output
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

func newShards(p *Program, o runtime.Options, count int, out *Output) *shards {
	s := &shards{key: p.ShardKey, out: out, newest: math.MinInt64}
	for range count {
		one := &shard{wake: make(chan struct{}, 1)}
		one.matcher = p.NewMatcher(o, &one.out)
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

func (s *shards) stop() {
	for _, one := range s.all {
		close(one.wake)
	}
}

// Push queues an event. Its batch must stay as it is until settle.
func (s *shards) Push(b *decode.Batch, e *decode.Entry) error {
	if e.Time < s.newest {
		s.late++
		return runtime.ErrLate
	}
	s.newest = e.Time
	index := (s.key(b, e) >> 32) * uint64(len(s.all)) >> 32
	one := s.all[index]
	one.queue = append(one.queue, queued{b, e})
	s.order = append(s.order, uint8(index))
	return nil
}

func (s *shards) settle() {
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
		one.ends = append(one.ends, len(one.out.buffer))
	}
	one.queue = one.queue[:0]
	one.err = cmp.Or(one.err, one.matcher.AdvanceTo(time.Unix(0, newest)))
}

func (s *shards) print() {
	var taken [maxWorkers]int32
	for _, index := range s.order {
		one, i := s.all[index], taken[index]
		taken[index]++
		if from, to := one.ends[i], one.ends[i+1]; from < to {
			s.out.buffer = append(s.out.buffer, one.out.buffer[from:to]...)
			s.out.spill()
		}
	}
	for _, one := range s.all {
		s.out.matches += one.out.matches
		one.out = Output{buffer: one.out.buffer[:0]}
	}
}

// each settles, and then calls do on every matcher. The passing of time gives a sharded program no
// matches, so there is nothing to put in order.
func (s *shards) each(do func(Matcher) error) (err error) {
	s.settle()
	for _, one := range s.all {
		err = cmp.Or(err, one.err, do(one.matcher))
	}
	return err
}

func (s *shards) AdvanceTo(t time.Time) error {
	err := s.each(func(m Matcher) error { return m.AdvanceTo(t) })
	s.newest = max(s.newest, t.UnixNano())
	return err
}

func (s *shards) Flush() error { return s.each(Matcher.Flush) }
func (s *shards) Drain() error { return s.each(Matcher.Drain) }

func (s *shards) Stats() runtime.Stats {
	total := runtime.Stats{Late: s.late}
	for _, one := range s.all {
		stats := one.matcher.Stats()
		total.Events += stats.Events
		total.Keyless += stats.Keyless
		total.Matches += stats.Matches
		total.Suppressed += stats.Suppressed
		total.Evicted += stats.Evicted
		total.Runs += stats.Runs
		total.Waiting += stats.Waiting
		total.Keys += stats.Keys
		total.Held += stats.Held
	}
	return total
}
