package runner

// A shard's queue is a ring with one writer, whoever has the runner's turn, and one reader. Each side
// publishes how far it has come, and the other sleeps until that reaches a count of its choosing.
//
// Waking a goroutine costs as much as dozens of events. So a shard that runs dry first dozes until a whole
// stretch has come, or a moment has passed. Only if nothing came by then does the next event wake it at once.

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
)

const (
	queueLength = 1 << 12
	stretch     = runtime.FetchAhead
	doze        = 500 * time.Microsecond
	cacheLine   = 64
)

// task is an event, or what else a shard must do in its turn.
type task struct {
	at       int64
	event    unsafe.Pointer // nil unless it is an event
	inbox    *runtime.Inbox // only for the writer, which frees the event when it uses the place again
	kind, id uint32
}

// The kinds of task that are no event.
const (
	advance = iota
	drain
	quit
)

type queue struct {
	tasks         [queueLength]task
	written, done progress
	// These are the writer's own: how many tasks it has put, and how many it knows that there is room for.
	put, room uint64
	_         [cacheLine]byte
}

func newQueue() *queue {
	q := new(queue)
	q.written.init()
	q.done.init()
	return q
}

// add waits for room if need be.
func (q *queue) add(t task) {
	if q.put == q.room {
		if q.done.count.Load()+queueLength < q.put+stretch {
			q.done.await(q.put - queueLength/2)
		}
		q.room = q.done.count.Load() + queueLength
	}
	place := &q.tasks[q.put%queueLength]
	if place.inbox != nil {
		place.inbox.Free(place.id)
	}
	*place = t
	q.put++
	q.written.reach(q.put)
}

// hurry wakes the reader if it dozes.
func (q *queue) hurry() { q.written.signal() }

// settle waits until every task is done.
func (q *queue) settle() { q.done.await(q.put) }

// empty frees the events of a queue that has settled.
func (q *queue) empty() {
	for i := range q.tasks {
		if t := &q.tasks[i]; t.inbox != nil {
			t.inbox.Free(t.id)
			*t = task{}
		}
	}
}

// take waits for tasks after the first so many, and returns some.
func (q *queue) take(done uint64, timer *time.Timer) []task {
	q.done.reach(done)
	if q.written.count.Load() == done {
		timer.Reset(doze)
		q.written.sleep(done+stretch, timer.C)
		timer.Stop()
		q.written.await(done + 1)
	}
	from := done % queueLength
	return q.tasks[from:min(from+stretch, from+q.written.count.Load()-done, queueLength)]
}

// progress is a count that one goroutine raises, and another may wait for.
type progress struct {
	count   atomic.Uint64
	_       [cacheLine]byte
	awaited atomic.Uint64
	wake    chan struct{}
	_       [cacheLine]byte
}

func (p *progress) init() {
	p.wake = make(chan struct{}, 1)
	p.awaited.Store(math.MaxUint64)
}

func (p *progress) reach(count uint64) {
	if p.count.Store(count); count >= p.awaited.Load() {
		p.signal()
	}
}

func (p *progress) signal() {
	if p.awaited.Swap(math.MaxUint64) != math.MaxUint64 {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
}

// sleep waits for a count or a timeout. It may return early.
func (p *progress) sleep(count uint64, timeout <-chan time.Time) {
	if p.awaited.Store(count); p.count.Load() < count {
		select {
		case <-p.wake:
		case <-timeout:
		}
	}
	p.awaited.Store(math.MaxUint64)
}

func (p *progress) await(count uint64) {
	for p.count.Load() < count {
		p.sleep(count, nil)
	}
}
