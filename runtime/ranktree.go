package runtime

// RankTree finds a percentile of each key's history in logarithmic time. A key's values are a treap: a search tree
// that is kept shallow by being a heap of random priorities too. Each node counts those under it.
type RankTree struct {
	nodes []rankNode // by the id of its event; node 0 is the empty tree
	roots []uint32   // by key
	seed  Seed
}

type rankNode struct {
	value          float64
	below          [2]uint32
	size, priority uint32
}

// Start makes room for the values that core's options reserve.
func (t *RankTree) Start(core *Core) {
	room := idsFor(core.Reserve)
	*t = RankTree{nodes: make([]rankNode, 1, room), roots: make([]uint32, 1, room), seed: core.Seed}
}

// Note takes the value of an event that comes, with 1, or that goes, with -1. It must not be NaN.
func (t *RankTree) Note(key, id uint32, value float64, change int32) {
	if change > 0 {
		t.nodes, t.roots = reaching(t.nodes, id), reaching(t.roots, key)
		t.nodes[id] = rankNode{value: value, size: 1, priority: t.seed.HashInt(int64(id))}
	}
	node, link := &t.nodes[id], &t.roots[key]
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

func (t *RankTree) root(key uint32) uint32 {
	if int(key) >= len(t.roots) {
		return 0
	}
	return t.roots[key]
}

// Len returns the number of a key's values.
func (t *RankTree) Len(key uint32) int { return int(t.nodes[t.root(key)].size) }

// nth returns a key's value with so many before it.
func (t *RankTree) nth(key uint32, before int) float64 {
	for at := &t.nodes[t.root(key)]; ; {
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

// Percentile interpolates between a key's two values that are nearest to a fraction of the way up. It is 0 if there are none.
func (t *RankTree) Percentile(key uint32, fraction float64) float64 {
	position := fraction * float64(max(t.Len(key)-1, 0))
	lower := int(position)
	low := t.nth(key, lower)
	if position == float64(lower) {
		return low
	}
	return low + (t.nth(key, lower+1)-low)*(position-float64(lower))
}
