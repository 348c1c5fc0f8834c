package page

import (
	"cmp"
	"maps"
	"slices"
)

// rankedKey is a key's value, with the BY that it is a value of.
type rankedKey struct{ By, Value string }

type keyCount struct {
	Count  int64 // since the key was last forgotten
	Missed int64 // the most that it can have had before that
}

// ranking finds the most frequent keys in bounded memory. When it is full, it forgets the rarer
// half. A key that was never forgotten has its exact count.
type ranking struct {
	counts    map[rankedKey]keyCount
	room      int
	forgotten int64 // the highest count that a forgotten key can have
}

func newRanking(room int) *ranking { return &ranking{counts: map[rankedKey]keyCount{}, room: room} }

func (r *ranking) add(key rankedKey) {
	c, known := r.counts[key]
	if !known {
		if len(r.counts) == r.room {
			r.forget()
		}
		c.Missed = r.forgotten
	}
	c.Count++
	r.counts[key] = c
}

func (r *ranking) forget() {
	bounds := make([]int64, 0, len(r.counts))
	for _, c := range r.counts {
		bounds = append(bounds, c.Count+c.Missed)
	}
	slices.Sort(bounds)
	r.forgotten = bounds[len(bounds)/2]
	maps.DeleteFunc(r.counts, func(_ rankedKey, c keyCount) bool { return c.Count+c.Missed <= r.forgotten })
}

type rankedCount struct {
	rankedKey
	keyCount
}

// top leaves out keys that a forgotten one may have beaten.
func (r *ranking) top(n int) []rankedCount {
	all := make([]rankedCount, 0, len(r.counts))
	for key, c := range r.counts {
		if c.Count > r.forgotten {
			all = append(all, rankedCount{key, c})
		}
	}
	slices.SortFunc(all, func(a, b rankedCount) int {
		if a.Count != b.Count {
			return cmp.Compare(b.Count, a.Count)
		}
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.By, b.By))
	})
	return all[:min(n, len(all))]
}
