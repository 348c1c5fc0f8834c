package merge

import (
	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/runtime"
)

// heads is a binary heap of lanes, by their next events. It is written out, since container/heap would make two
// calls through an interface for each comparison, and lanes may take turns at every event.
type heads []head

type head struct {
	*lane.Lane
	time  int64 // of its next event
	index int   // how many were added before it
}

func (a *head) before(b *head) bool {
	return a.time < b.time || a.time == b.time && a.Before(&a.Rest[0], b.Lane)
}

func (h *heads) add(l *lane.Lane) {
	all := append(*h, head{l, l.Rest[0].Time, len(*h)})
	for i := len(all) - 1; i > 0 && all[i].before(&all[(i-1)/2]); i = (i - 1) / 2 {
		all[i], all[(i-1)/2] = all[(i-1)/2], all[i]
	}
	*h = all
}

// child returns the earlier of a head's children, or len(h) or more if it has none.
func (h heads) child(parent int) int {
	i := 2*parent + 1
	if i+1 >= len(h) {
		return i
	}
	left, right := &h[i], &h[i+1]
	earlier := right.time < left.time
	if right.time == left.time {
		earlier = right.before(left)
	}
	return i + int(runtime.Only(earlier, 1)) // a branch here could not be predicted
}

// second returns the lane that follows the first, or nil.
func (h heads) second() *lane.Lane {
	if len(h) < 2 {
		return nil
	}
	return h[h.child(0)].Lane
}

// advance finds the place of the first lane, which has another event now.
func (h heads) advance() {
	moved, i := h[0], 0
	moved.time = moved.Rest[0].Time
	for child := h.child(0); child < len(h) && h[child].before(&moved); i, child = child, h.child(child) {
		h[i] = h[child]
	}
	h[i] = moved
}

// drop removes the first lane.
func (h *heads) drop() {
	last := len(*h) - 1
	if (*h)[0], *h = (*h)[last], (*h)[:last]; last > 0 {
		h.advance()
	}
}
