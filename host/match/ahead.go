package match

import (
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
)

// Expecter is a Matcher that can say which keys an event will look up, so that the host can fetch
// their state for many events at once.
type Expecter interface {
	// Large reports whether that would pay.
	Large() bool
	Expect(a *runtime.Ahead, b *decode.Batch, e *decode.Entry)
}

// fetchEntries returns how many of the rest of b's entries to push before the next call. It fetches for
// a stretch of them as that begins, even if other inputs' events will come between.
func fetchEntries(m Stage, a *runtime.Ahead, b *decode.Batch, rest []decode.Entry) int {
	done := (len(b.Entries) - len(rest)) % runtime.FetchAhead
	if done == 0 {
		if x, ok := m.(Expecter); ok && x.Large() {
			for i := range min(len(rest), runtime.FetchAhead) {
				x.Expect(a, b, &rest[i])
			}
			a.Fetch()
		}
	}
	return runtime.FetchAhead - done
}

// fetch fetches for a stretch of a shard's queue.
func (one *shard) fetch(from int) {
	if x, ok := one.matcher.(Expecter); ok && x.Large() {
		for _, q := range one.queue[from:min(from+runtime.FetchAhead, len(one.queue))] {
			x.Expect(&one.ahead, q.batch, q.entry)
		}
		one.ahead.Fetch()
	}
}
