package runtime

import (
	"math"
	"slices"
)

// Never is later than every time.
const Never = math.MaxInt64

// heap is a binary min-heap ordered by time, and then by order.
type heap []heapItem

type heapItem struct {
	at       int64
	order    uint64
	kind, id uint32
}

func (a *heapItem) before(b *heapItem) bool { return a.at < b.at || a.at == b.at && a.order < b.order }

func (h *heap) push(item heapItem) {
	*h = append(*h, item)
	items, i := *h, len(*h)-1
	for ; i > 0 && item.before(&items[(i-1)/2]); i = (i - 1) / 2 {
		items[i] = items[(i-1)/2]
	}
	items[i] = item
}

func (h *heap) pop() heapItem {
	items := *h
	top, last := items[0], items[len(items)-1]
	items = items[:len(items)-1]
	*h = items
	for i := 0; i < len(items); {
		child := 2*i + 1
		if child+1 < len(items) && items[child+1].before(&items[child]) {
			child++
		}
		if child >= len(items) || !items[child].before(&last) {
			items[i] = last
			break
		}
		items[i], i = items[child], child
	}
	return top
}

// Timers says when each tier of runs next needs attention. A timer is not moved when its run ends
// early: it fires, finds nothing to do, and is armed again.
type Timers struct {
	// Due is the earliest time that a timer is set for. It fires once time has passed that.
	Due   int64
	queue heap
	armed []bool
}

// Timer is one that has fired.
type Timer struct {
	At        int64
	ID, Level uint32
}

func (t *Timers) init(count int) {
	t.Due, t.queue, t.armed = Never, make(heap, 0, count), make([]bool, count)
}

// add returns the id of a new timer.
func (t *Timers) add() uint32 {
	t.armed = append(t.armed, false)
	t.queue = slices.Grow(t.queue, len(t.armed))
	return uint32(len(t.armed) - 1)
}

// Idle reports whether a timer is not armed.
func (t *Timers) Idle(id uint32) bool { return !t.armed[id] }

// Arm sets an idle timer. Those of one instant fire by level.
func (t *Timers) Arm(id, level uint32, at int64) {
	t.armed[id] = true
	t.queue.push(heapItem{at: at, order: uint64(level)<<32 | uint64(id), kind: level, id: id})
	t.Due = t.queue[0].at
}

// Fire takes the timer that is due first.
func (t *Timers) Fire() Timer {
	item := t.queue.pop()
	t.armed[item.id], t.Due = false, Never
	if len(t.queue) > 0 {
		t.Due = t.queue[0].at
	}
	return Timer{item.at, item.id, item.kind}
}

// Together reports whether the next timer has the instant and level of one that has fired.
func (t *Timers) Together(fired Timer) bool {
	return t.Due == fired.At && t.queue[0].kind == fired.Level
}

// Deadline is the last instant of a window. It stops short of Never, so that draining passes it.
func Deadline(start, window int64) int64 {
	const last = Never - 2
	if start > last-window {
		return last
	}
	return start + window
}

// SweepTime is when to free a run whose window reports nothing as it closes. Waiting a little lets
// one sweep free a few dozen runs, which is faster than freeing each on time.
func SweepTime(start, window int64, runs int) int64 {
	const runsPerSweep, fewestSweeps = 32, 16
	return Deadline(Deadline(start, window), window/int64(max(fewestSweeps, runs/runsPerSweep))) + 1
}

// Expired reports whether a window has closed by now.
func Expired(start, now, window int64) bool { return now > start && uint64(now-start) > uint64(window) }
