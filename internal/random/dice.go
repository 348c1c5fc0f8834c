package random

import "math/rand/v2"

type dice struct {
	*rand.Rand
	lists, tables bool // queries may read these
}

func (d dice) chance(percent int) bool      { return d.IntN(100) < percent }
func (d dice) between(low, high int) int    { return low + d.IntN(high-low+1) }
func (d dice) oneOf(texts ...string) string { return pick(d, texts) }

func pick[T any](d dice, items []T) T { return items[d.IntN(len(items))] }

func shuffled[T any](d dice, items []T) []T {
	mixed := make([]T, len(items))
	for to, from := range d.Perm(len(items)) {
		mixed[to] = items[from]
	}
	return mixed
}
