package runner

// The user's matcher stays in front, as runtime/shards.go explains, and each shard is another matcher
// on a goroutine of its own. Whatever needs their state first has them settle: they catch up with every
// event and with the clock, and then lie idle, so that the caller can use them as its own.

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/operate"
	"github.com/cepgen/cepgen/runtime/snapshot"
)

// shards is an operate.Shards.
type shards struct {
	front      *operate.Matcher
	router     *operate.Router
	all        []*shard
	concurrent bool
	_          [cacheLine]byte
	failure    atomic.Pointer[error] // the first panic of a shard
	_          [cacheLine]byte
	handling   sync.Mutex
}

type shard struct {
	*queue
	matcher *operate.Matcher
	follow  func()
	reached int64 // the latest time that it has been sent
}

func startShards(front *operate.Matcher, count int, concurrent bool) *shards {
	s := &shards{front: front, router: operate.NewRouter(front, count), concurrent: concurrent}
	for range count {
		one := &shard{queue: newQueue()}
		s.all = append(s.all, one)
		go s.work(one, 0)
	}
	s.spread()
	return s
}

// spread moves the state of the matcher in front to new shards.
func (s *shards) spread() {
	options := s.front.Core.Options
	if options.Lateness = 0; options.OnLimit != nil {
		options.OnLimit = inTurn(s, options.OnLimit)
	}
	for _, one := range s.all {
		methods, follow := s.front.New(options)
		one.matcher, one.follow, one.reached = operate.Describe(methods), follow, math.MinInt64
		one.matcher.Core.StartShard(s.front.Core)
		s.takeTurns(one.matcher.Handlers)
	}
	s.followSettings()
	s.failure.Store(nil)

	whole := s.front.State()
	snapshot.Spread(whole, s.states(), s.router.Table)
	rest := s.spare()
	snapshot.CopyClock(whole, rest)
	s.front.Reset()
	snapshot.CopyClock(rest, s.front.State())
	s.front.ShardTo(s)
}

func (s *shards) states() (all []*snapshot.Matcher) {
	for _, one := range s.all {
		all = append(all, one.matcher.State())
	}
	return all
}

// spare returns a new matcher, only to hold state.
func (s *shards) spare() *snapshot.Matcher {
	options := s.front.Core.Options
	options.Reserve = 0
	methods, _ := s.front.New(options)
	return operate.Describe(methods).State()
}

// takeTurns makes each in a struct of handlers wait for all others. Each takes one pointer, as in runtime.Handle.
func (s *shards) takeTurns(handlers any) {
	for _, field := range reflect.ValueOf(handlers).Elem().Fields() {
		if handle := (*func(unsafe.Pointer))(field.Addr().UnsafePointer()); *handle != nil {
			*handle = inTurn(s, *handle)
		}
	}
}

func inTurn[T any](s *shards, handle func(T)) func(T) {
	if s.concurrent {
		return handle
	}
	return func(value T) {
		s.handling.Lock()
		defer s.handling.Unlock()
		handle(value)
	}
}

// work is a shard's goroutine, from some task on. After a panic another takes its place, to pass over
// the tasks that remain, so that no caller waits for ever.
func (s *shards) work(one *shard, done uint64) {
	running := true
	defer func() {
		if cause := recover(); running {
			err := fmt.Errorf("%w: %v\n%s", runtime.ErrFailed, cause, debug.Stack())
			s.failure.CompareAndSwap(nil, &err)
			go s.work(one, done+1)
		}
	}()
	var ahead runtime.Ahead
	for timer := time.NewTimer(doze); ; {
		tasks := one.take(done, timer)
		core, failed := one.matcher.Core, s.failure.Load() != nil
		if !failed && core.Large() {
			fetch(&ahead, one.matcher, tasks)
		}
		for i := range tasks {
			switch t := &tasks[i]; {
			case t.event == nil && t.kind == quit:
				running = false
				return
			case failed:
			case t.event != nil:
				core.Offer(t.kind, t.event, t.at)
			case t.kind == advance:
				_ = core.AdvanceTo(runtime.Time(t.at)) // it is in range, and the shard is neither busy nor failed
			default:
				_ = core.Drain()
			}
			done++
		}
	}
}

// fetch has the waits for memory of some events overlap, as a batch does.
func fetch(a *runtime.Ahead, m *operate.Matcher, tasks []task) {
	for i := range tasks {
		if t := &tasks[i]; t.event != nil {
			m.Expect(a, int32(t.kind), t.event)
		}
	}
	a.Fetch()
}

// err returns the panic of any shard, and has the matcher in front fail with it.
func (s *shards) err() error {
	failure := s.failure.Load()
	if failure == nil {
		return nil
	}
	s.front.Core.FailUnless(new(false))
	return *failure
}

func (s *shards) Forward(b *runtime.Inbox, id uint32, at int64) {
	e := b.At(id)
	one := s.all[s.router.Event(b.Kind, e)]
	one.reached = at
	one.add(task{at: at, event: e, inbox: b, kind: b.Kind, id: id})
	_ = s.err() // the next call gives it
}

func (s *shards) Advance() {
	for _, one := range s.all {
		if clock := s.front.Core.Reached(); one.reached < clock {
			one.reached = clock
			one.add(task{at: clock, kind: advance})
		}
	}
}

func (s *shards) Drain() {
	for _, one := range s.all {
		one.add(task{kind: drain})
	}
}

func (s *shards) settle() error {
	s.Advance()
	for _, one := range s.all {
		one.hurry()
	}
	for _, one := range s.all {
		one.settle()
	}
	return s.err()
}

func (s *shards) Settle() (all []*operate.Matcher, err error) {
	for _, one := range s.all {
		all = append(all, one.matcher)
	}
	return all, s.settle()
}

func (s *shards) Count(stats *runtime.Stats) {
	_ = s.settle() // a matcher that has failed still has its counts
	for _, one := range s.all {
		stats.Add(one.matcher.Core.Stats())
	}
}

func (s *shards) SettingsChanged() {
	_ = s.settle() // the next call gives it
	s.followSettings()
}

func (s *shards) followSettings() {
	for _, one := range s.all {
		if one.follow != nil {
			one.follow()
		}
	}
}

func (s *shards) Snapshot(w io.Writer) error {
	if err := s.settle(); err != nil {
		return err
	}
	whole := s.spare()
	snapshot.CopyClock(s.front.State(), whole)
	snapshot.Gather(s.states(), whole)
	return snapshot.Write(w, whole)
}

func (s *shards) Restore(r io.Reader) error {
	_ = s.settle() // a restore is what mends a failure
	s.detach()
	defer s.front.ShardTo(s)
	if err := snapshot.Read(r, s.front.State, s.front.Reset); err != nil {
		return err
	}
	s.spread()
	return nil
}

func (s *shards) detach() {
	for _, one := range s.all {
		one.empty()
	}
	s.front.ShardTo(nil)
}

// stop ends the goroutines, and gives the matcher in front its state back.
func (s *shards) stop() error {
	err := s.settle()
	if s.detach(); err == nil {
		snapshot.Gather(s.states(), s.front.State())
	}
	for _, one := range s.all {
		one.add(task{kind: quit})
		one.hurry()
	}
	return err
}
