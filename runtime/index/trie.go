package index

// An automaton is built in three passes. Sorted literals give a trie in depth-first order, with no
// search. Each node then gets its shape and its place. Last, a breadth-first pass finds each state's
// fallback by stepping the part of the automaton that is finished, and fills in the dense rows.

import (
	"math"
	"slices"
	"unicode/utf8"
)

const (
	mostSparseEdges = 3
	// The shallowest levels are dense while they fit so many words for each node, or the automaton's
	// share of the spare words, which lets a small one be dense throughout.
	denseWordsPerNode = 2
	spareWords        = 1 << 20
	mostSpareWords    = 64 << 10
)

type trieNode struct {
	sibling int32 // or 0; a node's first child, if it has any, is the next node
	output  int32
	place   int32
	depth   int32
	symbol  symbol
	edges   uint16
}

type trie struct {
	*automaton
	nodes      []trieNode
	symbols    int
	denseDepth int32
}

// newAutomaton takes distinct literals of one casing, in the order of compareLiterals. None is empty
// or whole. The spare words are divided among so many sharers.
func newAutomaton(literals []literal, first int32, sharers int) *automaton {
	if len(literals) > mostLiterals {
		panic("index: a subject has more literals than an automaton can hold")
	}
	t := trie{automaton: &automaton{casing: literals[0].casing, first: first, shorter: make([]int32, len(literals))}}
	t.assignClasses(literals)
	t.insert(literals)
	t.layOut(min(spareWords/sharers, mostSpareWords))
	t.link()
	t.start, t.reach = t.step(t.root, textStart), reachOf(literals)
	t.sampler = newSampler(literals)
	return t.automaton
}

func reachOf(literals []literal) int {
	longest := 0
	for _, l := range literals {
		if l.place == anywhere {
			return 0
		}
		longest = max(longest, len(l.text))
	}
	// Recasing may shrink a rune to one byte, and the cut may break another.
	return (longest + 1) * utf8.UTFMax
}

// assignClasses numbers the commonest bytes first, so that they share a row's cache lines.
func (t *trie) assignClasses(literals []literal) {
	var uses [256]int
	var used []byte
	for _, l := range literals {
		for _, b := range []byte(l.text) {
			if uses[b]++; uses[b] == 1 {
				used = append(used, b)
			}
		}
	}
	slices.SortStableFunc(used, func(a, b byte) int { return uses[b] - uses[a] })
	for i, b := range used {
		if t.classes[b] = firstClass + symbol(i); t.casing != exact && b|0x20-'a' < 26 {
			t.classes[b^0x20] = t.classes[b]
		}
	}
	t.symbols = int(firstClass) + len(used)
}

func (t *trie) insert(literals []literal) {
	most := 1
	for _, l := range literals {
		most += len(l.text) + 1
	}
	t.nodes = make([]trieNode, 1, most)
	path := []int32{0} // to the latest literal
	var word []symbol
	for i, l := range literals {
		word = t.spell(word[:0], l)
		shared := 0
		for shared < len(word) && shared+1 < len(path) && t.nodes[path[shared+1]].symbol == word[shared] {
			shared++
		}
		if shared+1 < len(path) {
			t.nodes[path[shared+1]].sibling = int32(len(t.nodes))
		}
		path = path[:shared+1]
		for _, next := range word[shared:] {
			t.nodes[path[len(path)-1]].edges++
			t.nodes = append(t.nodes, trieNode{symbol: next, depth: int32(len(path))})
			path = append(path, int32(len(t.nodes)-1))
		}
		t.nodes[len(t.nodes)-1].output = int32(i + 1)
	}
}

func (t *trie) spell(word []symbol, l literal) []symbol {
	if l.place == prefix {
		word = append(word, textStart)
	}
	for _, b := range []byte(l.text) {
		word = append(word, t.classes[b])
	}
	if l.place == suffix {
		word = append(word, textEnd)
	}
	return word
}

func (t *trie) layOut(spare int) {
	var levels [64]int
	for _, n := range t.nodes {
		if int(n.depth) < len(levels) {
			levels[n.depth]++
		}
	}
	budget := max(denseWordsPerNode*len(t.nodes), spare)
	for depth, nodes := range levels {
		if budget -= nodes * t.symbols; budget < 0 {
			break
		}
		t.denseDepth = int32(depth)
	}
	size := 0
	for i := range t.nodes {
		n := &t.nodes[i]
		n.place, size = int32(size), size+headerWords
		if t.isDense(n) {
			size += t.symbols
		} else if n.edges > 1 {
			size += 2 * int(n.edges)
		}
	}
	if size > math.MaxInt32 {
		panic("index: a subject's literals are longer than an automaton can hold")
	}
	t.words = make([]int32, size)
}

func (t *trie) isDense(n *trieNode) bool { return n.depth <= t.denseDepth || n.edges > mostSparseEdges }

func (t *trie) link() {
	t.words[0] = dense // the root's row starts as all zeros, which lead back to it
	queue := make([]int32, 1, len(t.nodes))
	for done := 0; done < len(queue); done++ {
		parent := queue[done]
		n := &t.nodes[parent]
		fallback, edges := t.words[n.place+1], t.words[n.place+headerWords:]
		if t.isDense(n) && parent != 0 {
			t.inherit(edges[:t.symbols], fallback)
		}
		for i, child := 0, parent+1; i < int(n.edges); i, child = i+1, t.nodes[child].sibling {
			c, childFallback := &t.nodes[child], t.root
			if parent != 0 {
				childFallback = t.step(fallback, c.symbol)
			}
			if state := t.writeHeader(child, childFallback); t.isDense(n) {
				edges[c.symbol] = state
			} else if n.edges > 1 {
				edges[2*i], edges[2*i+1] = int32(c.symbol), state
			}
			queue = append(queue, child)
		}
	}
}

// inherit fills a dense row with the steps of the state that it falls back to.
func (t *trie) inherit(row []int32, fallback stateID) {
	if at := placeOf(fallback); t.words[at]&dense == dense {
		copy(row, t.words[at+headerWords:])
		return
	}
	for next := range row {
		row[next] = t.step(fallback, symbol(next))
	}
}

func (t *trie) writeHeader(node int32, fallback stateID) stateID {
	n, output := &t.nodes[node], t.output(fallback)
	if n.output != 0 {
		t.shorter[n.output-1], output = output, n.output
	}
	shape := sparse + int32(n.edges)
	if t.isDense(n) {
		shape = dense
	} else if n.edges == 1 {
		shape = int32(t.nodes[node+1].symbol)
	}
	t.words[n.place], t.words[n.place+1] = output<<shapeBits|shape, fallback
	if shape == dense && output == 0 {
		return n.place
	}
	return ^n.place
}
