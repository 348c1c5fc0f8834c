package cluster

import (
	"container/heap"
	"math"
	"slices"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/host/cluster/wire"
)

// merge puts the events of a partition's logs in the order of their stamps. It asks only for
// batches of the log that holds it back, so an agent that is far ahead costs no memory.
type merge struct {
	logs []mergedLog
	open openBatches
	// frontier is before every event that is still to be released, and after all that have been.
	frontier wire.Stamp
	start    wire.Stamp // events before it were released before the snapshot, or by an earlier version
	newest   int64
}

type mergedLog struct {
	rank  uint32
	bound wire.Stamp
	next  cursor
}

// openBatch is a batch with events left. Its reader stands at the first of them.
type openBatch struct {
	*wire.Reader
	log int
	at  cursor
}

type openBatches []openBatch

func (h openBatches) Len() int           { return len(h) }
func (h openBatches) Less(i, j int) bool { return h[i].Stamp.Before(&h[j].Stamp) }
func (h openBatches) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *openBatches) Push(x any)        { *h = append(*h, x.(openBatch)) }

func (h *openBatches) Pop() any {
	*h = slices.Delete(*h, len(*h)-1, len(*h))
	return nil
}

// newMerge starts at the beginning of the logs, or else where a snapshot was taken.
func newMerge(origins []origin, start wire.Stamp, from *snapshotRef) *merge {
	m := &merge{start: start, newest: math.MinInt64}
	if from != nil {
		m.start = from.Frontier
	}
	m.frontier = m.start
	for i, o := range origins {
		log := mergedLog{rank: o.rank, bound: m.start, next: cursor{Number: 1}}
		if from != nil {
			log.next, log.bound = from.Logs[i].cursor, from.Logs[i].Bound
		}
		m.logs = append(m.logs, log)
	}
	return m
}

// laggard returns the log whose next batch could hold the earliest event.
func (m *merge) laggard() int {
	least := 0
	for i := range m.logs {
		if m.logs[i].bound.Before(&m.logs[least].bound) {
			least = i
		}
	}
	return least
}

// bound is before every event of the batches that have not been added.
func (m *merge) bound() wire.Stamp { return m.logs[m.laggard()].bound }

// add takes the next batch of a log.
func (m *merge) add(index int, b journal.Batch) error {
	log := &m.logs[index]
	r, err := wire.Open(b.Data, log.rank)
	if err != nil {
		return err
	}
	if log.bound.Before(&r.Bound) {
		log.bound = r.Bound
	}
	log.next, m.newest = cursor{b.Number + 1, b.To}, max(m.newest, r.Newest)
	for r.Next() {
		if !r.Stamp.Before(&m.start) {
			heap.Push(&m.open, openBatch{r, index, cursor{b.Number, b.From}})
			break
		}
	}
	return r.Err()
}

// release hands over the events before a limit, which must not be past the bound, for as long as
// take wants more.
func (m *merge) release(limit wire.Stamp, take func(*wire.Event) (more bool, err error)) (err error) {
	for wanted := true; len(m.open) > 0 && m.open[0].Stamp.Before(&limit); {
		r := m.open[0].Reader
		if !wanted {
			limit = r.Stamp
			break
		}
		if wanted, err = take(&r.Event); err != nil {
			return err
		}
		switch more := r.Next(); {
		case r.Err() != nil:
			return r.Err()
		case !more:
			heap.Pop(&m.open)
		case len(m.open) > 1:
			heap.Fix(&m.open, 0)
		}
	}
	m.frontier = limit
	m.frontier.Path = slices.Clone(limit.Path) // or it would keep its batch
	return nil
}

// clock is the time that has certainly come: some event has shown it, and none before it is left.
func (m *merge) clock() int64 { return min(m.frontier.Time, m.newest) }

// places says where to read each log from, to find every event that is not before the frontier. A log
// that has been used up keeps its bound, since no later batch need come to repeat it.
func (m *merge) places() []logPlace {
	places := make([]logPlace, len(m.logs))
	for i, log := range m.logs {
		places[i] = logPlace{log.next, log.bound}
	}
	for _, b := range m.open {
		if b.at.Number < places[b.log].Number {
			places[b.log] = logPlace{b.at, m.frontier}
		}
	}
	return places
}

// read counts the batches that have been added from each log.
func (m *merge) read() []uint64 {
	counts := make([]uint64, len(m.logs))
	for i, log := range m.logs {
		counts[i] = log.next.Number - 1
	}
	return counts
}
