package runtime

import "math"

// RankTree finds a percentile of each key's history in logarithmic time. A key's values are a treap: a search tree
// that is kept shallow by being a heap of random priorities too. Each node counts those under it.
type RankTree struct {
	nodes []rankNode // by the id of its event; node 0 is the empty tree
	keys  []rankKey
	seed  Seed
}

// rankKey is a key's tree, and the number of its values that are NaN and so have no place there.
type rankKey struct{ root, unranked uint32 }

type rankNode struct {
	value          float64
	below          [2]uint32
	size, priority uint32
}

// Start makes room for the values that core's options reserve.
func (t *RankTree) Start(core *Core) {
	room := idsFor(core.Reserve)
	*t = RankTree{nodes: make([]rankNode, 1, room), keys: make([]rankKey, 1, room), seed: core.Seed}
}

// Note takes the value of an event that comes, with 1, or that goes, with -1.
func (t *RankTree) Note(key, id uint32, value float64, change int32) {
	if t.keys = reaching(t.keys, key); math.IsNaN(value) {
		t.keys[key].unranked += uint32(change)
		return
	}
	if change > 0 {
		t.nodes = reaching(t.nodes, id)
		t.nodes[id] = rankNode{value: value, size: 1, priority: t.seed.HashInt(int64(id))}
	}
	node, link := &t.nodes[id], &t.keys[key].root
	for *link != 0 && *link != id && (change < 0 || t.nodes[*link].priority > node.priority) {
		at := &t.nodes[*link]
		at.size += uint32(change)
		link = &at.below[t.side(id, *link)]
	}
	if change < 0 {
		*link = t.join(node.below[0], node.below[1])
		return
	}
	node.size += t.nodes[*link].size
	node.below, *link = t.split(*link, id), id
}

// side is 0 if a node comes before another, or else 1.
func (t *RankTree) side(id, other uint32) int {
	a, b := t.nodes[id].value, t.nodes[other].value
	return Pick(a < b || a == b && id < other, 0, 1)
}

// split parts a tree into the nodes before one and those after it.
func (t *RankTree) split(root, id uint32) (parts [2]uint32) {
	if root == 0 {
		return parts
	}
	at, side := &t.nodes[root], t.side(id, root)
	parts = t.split(at.below[side], id)
	at.size -= t.nodes[parts[side]].size
	at.below[side], parts[1-side] = parts[1-side], root
	return parts
}

// join makes one tree of two, the first of which comes before the second.
func (t *RankTree) join(first, second uint32) uint32 {
	if first == 0 || second == 0 {
		return first | second
	}
	a, b := &t.nodes[first], &t.nodes[second]
	if a.priority > b.priority {
		a.size += b.size
		a.below[1] = t.join(a.below[1], second)
		return first
	}
	b.size += a.size
	b.below[0] = t.join(first, b.below[0])
	return second
}

// Holds reports whether a key has values.
func (t *RankTree) Holds(key uint32) bool { return int(key) < len(t.keys) && t.keys[key] != rankKey{} }

// nth returns the value of a tree that has so many before it.
func (t *RankTree) nth(root uint32, before int) float64 {
	for at := &t.nodes[root]; ; {
		switch left := int(t.nodes[at.below[0]].size); {
		case before == left:
			return at.value
		case before < left:
			at = &t.nodes[at.below[0]]
		default:
			at, before = &t.nodes[at.below[1]], before-left-1
		}
	}
}

// Percentile returns a key's percentile of a rank from 0 to 1, or NaN if it has no other values.
func (t *RankTree) Percentile(key uint32, rank float64) float64 {
	if !t.Holds(key) || t.keys[key].root == 0 {
		return math.NaN()
	}
	root := t.keys[key].root
	index, fraction := RankAmong(int(t.nodes[root].size), rank)
	return Interpolate(t.nth(root, index), t.nth(root, Pick(fraction > 0, index+1, index)), fraction)
}
