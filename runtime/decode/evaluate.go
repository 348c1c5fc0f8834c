package decode

import "github.com/cepgen/cepgen/runtime"

// A candidate is tested on the nodes that are held, as if no more were to come. If a search ran off
// the end of an open node, awaited names that node, and the caller takes the events back and tries
// later. Sibling patterns backtrack, so each candidate has a budget of steps, and one that spends it
// is rejected. Memos keep what many candidates or predicates would each work out, until their node
// is dropped.

// stepsPerByte turns the limit on a record into one on the work of matching a node.
const stepsPerByte = 4

// evaluation is the part of a Tree that serves the generated tests on one candidate.
type evaluation struct {
	// Scratch serves the functions of texts.
	Scratch runtime.Text

	steps     int // that are left; at 0 every search comes up empty
	memos     []memo
	inMemory  []int // the memos that have a node
	searches  []search
	bound     [][]Node
	reached   []Node // for a list
	shapeOnly bool
	value     Value
	ambiguity error // a text that may or may not be the number that it seems

	kept     runtime.Optional[string] // the latest result of KeepText
	keptNode Node                     // and its node; negative if there is none
}

// memo is the verdict of a predicate on an ancestor, which many candidates ask for, or the only node
// on a path, which many predicates do.
type memo struct {
	node, only Node
	verdict    bool
}

// search is the first child or attribute of a name under a wide node, in which many candidates look.
type search struct {
	under     Node
	tag       Tag
	attribute bool
	found     Node
}

// A node is wide if it holds more than wideNode others. The latest maxSearches are remembered.
const (
	wideNode    = 64
	maxSearches = 16
)

// evaluate builds the events that n stands for. They count only if it leaves awaited as None.
func (t *Tree) evaluate(n Node) {
	t.prepare(n)
	entries := len(t.batch.Entries)
	switch a := t.automaton; {
	case a.Select != nil:
		a.Select(t, n)
	case a.Selectors != nil:
		t.selectIndexed(n)
	default:
		t.selectStreams(n)
	}
	t.checkEvaluation(entries)
}

func (t *Tree) prepare(n Node) {
	t.awaited, t.ambiguity, t.line = None, nil, t.nodes[n].line
	t.Scratch.Reset()
	t.keptNode, t.counted = -1, None
	t.steps = stepsPerByte * min(t.maxRecord, 1<<28)
}

// checkEvaluation rejects the node instead of giving its events, if its tests cannot be trusted.
func (t *Tree) checkEvaluation(entries int) {
	if t.firstText != None {
		t.dropGrafts()
	}
	cause := t.ambiguity
	if t.steps <= 0 {
		cause = t.limitError("the ways to match this node are too many for")
	}
	if cause != nil {
		t.batch.takeBack(entries)
		t.reject(cause)
		t.forget(root)
		for i := range t.selected {
			t.selected[i] = true // a bad record breaks no run
		}
	}
}

// await notes that the outcome depends on what the open node n has yet to tell.
func (t *Tree) await(n Node) {
	if n > root {
		t.awaited = max(t.awaited, n)
	}
}

func (t *Tree) forget(from Node) {
	t.searches = t.searches[:0]
	t.drops++
	kept := 0
	for _, i := range t.inMemory {
		if t.memos[i].node >= from {
			t.memos[i].node = None
		} else {
			t.inMemory[kept] = i
			kept++
		}
	}
	t.inMemory = t.inMemory[:kept]
}

func (t *Tree) remember(index int, m memo) {
	if m.node == None {
		return
	}
	if t.memos[index].node == None {
		t.inMemory = append(t.inMemory, index)
	}
	t.memos[index] = m
}

// Recall returns test(t, n), and remembers it in the memo with that index.
func (t *Tree) Recall(index int, n Node, test func(*Tree, Node) bool) bool {
	if m := t.memos[index]; m.node == n {
		return m.verdict
	}
	verdict := test(t, n)
	if t.awaited == None {
		t.remember(index, memo{node: n, verdict: verdict})
	}
	return verdict
}

// Only returns the node to which children with these tags lead from n, if it is plain that there is
// just one, and otherwise None. It remembers that in the memo with that index.
func (t *Tree) Only(index int, n Node, tags ...Tag) Node {
	if m := &t.memos[index]; m.node == n {
		return m.only
	}
	only := t.only(n, tags)
	t.remember(index, memo{node: n, only: only})
	return only
}

// Fields calls read, which builds the event of the selected node n. What it finds is final, since
// fields read nothing that comes after n.
func (t *Tree) Fields(n Node, read func(*Tree, Node)) {
	if t.awaited == None {
		read(t, n)
		t.awaited = None
	}
}
