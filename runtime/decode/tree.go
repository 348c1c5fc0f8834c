package decode

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cepgen/cepgen/runtime/scan"
)

// A Tree is a stream filter, not a parsed document. The automaton gives each node a state as it
// opens, and a node with none is skipped. The others lie in one slice in document order, each with
// the index at which its descendants end, so a subtree is a range and dropping the latest is a
// truncation.
//
// When no candidate is open any more, the closed ones are tested in document order. A test that
// looks in vain inside an ancestor that is still open is put off, with all after it, until that
// ancestor closes or the nodes held have doubled. Once all are decided, compact drops every closed
// node but the context that later candidates may read.

// State is a state of a program's tree automaton: its number times Numbered, and what to do with a
// node that reaches it. A node in state 0 is skipped with all that it holds.
type State uint32

const (
	Named     State = 1 << iota // some step names the node; otherwise it only leads to such nodes
	Valued                      // its text is read
	Leaf                        // nothing inside it is named
	Candidate                   // a pattern may select it
	Context                     // nodes that come later may read it
	FirstOnly                   // of Context: only the first of its name under one parent
	joint                       // it is a set of the program's states
	dotted                      // the node's key may stand for several steps
	Numbered
)

// Automaton is the generated part of a Tree.
type Automaton struct {
	XMLStart, RecordStart State // of the wrapper, or of what stands above a record
	AnyRecord             State // of a record whose type is not known yet

	// Tag looks a name up, and Child gives the state of a child or an attribute with that tag.
	Tag   func(name []byte) Tag
	Child func(parent State, tag Tag) State
	// Document reports whether a pattern's first step names a top-level element.
	Document func(Tag) bool
	// Shadowed is the name in a first step, if a /* beside it leaves no element to be a wrapper.
	Shadowed string
	Prefixed bool // some step names a prefix
	States   int  // how many there are, if a dotted key can stand for some steps; otherwise 0

	// Select builds the declared events that a complete node stands for, if there are any.
	Select func(t *Tree, n Node)
	// Streams are the events of stream statements, and Time is their input's time path, if any.
	Streams []Stream
	Time    func(t *Tree, n Node) Node
	// Their times are numbers of TimeUnit, or texts in TimeLayout, if either is set.
	TimeUnit   time.Duration
	TimeLayout string

	Bindings, Memos int // how many there are

	// Index, if set, finds the patterns that may fit a node. Its entries are the Selectors, which then
	// stand in for Select, or else two for each of the Tries of the Streams.
	Index     *Index
	Selectors []Selector
	IsEvent   func(Tag) bool // for IsOutermost, if a Selector has a Tag
}

// Tag is a name that the program has: its index in Names, plus one. Other names are 0.
type Tag int32

const (
	// Any is the tag of the step *.
	Any Tag = -1
	// typeTag is that of the member which tags a record.
	typeTag Tag = typeCell + 1
)

// label is a node's name.
type label struct {
	tag  Tag // of the whole name
	base Tag // of the name without its prefix or @
}

// symbol is the tag by which the automaton knows the name.
func (l label) symbol() Tag {
	if l.tag != 0 {
		return l.tag
	}
	return l.base
}

// Node is a node that a Tree holds.
type Node int32

// None is no node.
const None Node = 0

// root is the wrapper, or stands above the document if there is none.
const root Node = 1

// unclosed is the end of a node that is still open.
const unclosed Node = math.MaxInt32

// nodeCost is the size of a node, which counts towards the limit on a record along with its text.
const nodeCost = 64

type node struct {
	label
	line        int  // of a candidate or a document
	name, value span // name is set only if label cannot spell it; the node's text starts there even so
	parent, end Node // end follows the last descendant
	state       State
	kind        kind
	attribute   bool
	marked      bool // a member whose key starts with @
	pinned      bool // it gives the key of a document in which nothing is selected
}

// span is a part of Tree.text.
type span struct{ start, end int }

// Tree holds the few nodes that are still needed, in document order: the open ones, the named parts
// of a candidate until it closes, and the context that later candidates read.
type Tree struct {
	Builder
	automaton *Automaton
	names     []string
	joints    *jointStates

	nodes []node
	text  []byte
	top   Node // the innermost open node

	document   Node
	isXML      bool
	wrapped    bool
	recordTag  []byte
	tagState   tagState
	grace      int  // what was held when the tag was presumed, until that is decided
	overflowed bool // the rest of the document is skipped

	holding int      // open candidates; while there are any, nothing is decided
	waiting Node     // the first candidate that is not decided
	oldest  Node     // with waiting: the first node that may be dropped once all are decided
	awaited Node     // the open node that has to tell more before waiting can be decided
	extents []extent // of candidates, by node, if they are quoted
	retryAt int      // the number of nodes at which to try again even so

	records
	elements
	evaluation
	census
	grafts
	streams
	indexing
}

// tagState says how much is known of a JSON record's tag, since its type may come last.
type tagState uint8

const (
	tagKnown    tagState = iota
	tagUnknown           // no type has come yet
	tagPresumed          // none came in all that could be held, so the record counts as having none
)

func newTree(p *Program, out *output) *Tree {
	t := &Tree{Builder: Builder{output: out}, automaton: p.Tree, names: p.Names, joints: new(jointStates)}
	t.text = make([]byte, 0, 8*shortText)
	t.bound = make([][]Node, p.Tree.Bindings)
	for i := range t.bound {
		t.bound[i] = make([]Node, 0, 1) // for BindAlone
	}
	t.memos = make([]memo, p.Tree.Memos)
	t.selected = make([]bool, len(p.Tree.Streams))
	t.shaped = make([]bool, len(p.Tree.Streams))
	t.prepareIndex()
	for i, name := range []string{"ts", "time", "timestamp"} {
		t.timeTags[i] = p.Tree.Tag([]byte(name))
	}
	return t
}

// restart drops every node.
func (t *Tree) restart(start State, isXML bool) {
	t.nodes = append(t.nodes[:0], node{end: root}, node{state: start, end: unclosed})
	t.text, t.top, t.isXML = t.text[:0], root, isXML
	t.forget(root)
}

func (t *Tree) beginDocument() {
	t.document, t.top = Node(len(t.nodes)), root
	t.holding, t.waiting, t.awaited, t.grace = 0, None, None, 0
	t.overflowed, t.tagState, t.recordTag = false, tagKnown, t.recordTag[:0]
	t.chars, t.collecting = t.chars[:0], 0
	for i := range t.selected {
		t.selected[i], t.shaped[i] = false, false
	}
}

// abandon drops a document that cannot be finished.
func (t *Tree) abandon() {
	if int(t.document) < len(t.nodes) {
		t.truncate(t.document)
	}
	t.top = root
}

// isReading reports whether the rest of the document is wanted.
func (t *Tree) isReading() bool { return !t.overflowed && t.stop == nil }

func (t *Tree) childState(l label) State {
	if !t.isReading() {
		return 0
	}
	return t.childOf(t.nodes[t.top].state, l.symbol())
}

func (t *Tree) store(content []byte) span {
	t.text = append(t.text, content...)
	return span{len(t.text) - len(content), len(t.text)}
}

// shortText is a size that is copied without a call, even if less is wanted.
const shortText = 32

func isShort(content []byte) bool { return len(content) <= shortText && cap(content) >= shortText }

func copyShort(to, from []byte) {
	const half = shortText / 2 // the compiler copies no more than this inline
	a, b := (*[shortText]byte)(to[:shortText]), (*[shortText]byte)(from[:shortText])
	*(*[half]byte)(a[:]) = [half]byte(b[:])
	*(*[half]byte)(a[half:]) = [half]byte(b[half:])
}

// spells reports whether a label tells its node's name, which then need not be stored.
func (l label) spells() bool { return l.tag != 0 && l.tag == l.base }

// add appends a child of the innermost open node. Name has no prefix.
func (t *Tree) add(state State, l label, name []byte) *node {
	t.nodes = append(t.nodes, node{})
	n := &t.nodes[len(t.nodes)-1]
	n.label, n.parent, n.state = l, t.top, state
	if n.name = (span{len(t.text), len(t.text)}); state&(Valued|dotted) != 0 && !l.spells() {
		n.name = t.store(name)
	}
	return n
}

// open adds a child that becomes the innermost open node.
func (t *Tree) open(state State, l label, name []byte, line int) {
	n := t.add(state, l, name)
	n.line, n.end, n.kind = line, unclosed, composite
	t.top = Node(len(t.nodes) - 1)
	if state&Candidate != 0 {
		t.holding++
		if t.waiting == None {
			t.waiting, t.oldest = t.top, t.top
		}
		if t.quotes {
			t.noteStart()
		}
	}
}

// addLeaf adds a child that has only a value, and that nothing is to be decided about yet.
func (t *Tree) addLeaf(state State, l label, name []byte, k kind, content []byte) *node {
	n := t.add(state, l, name)
	if n.end, n.kind = Node(len(t.nodes)), k; state&Valued != 0 && k >= number {
		n.value = t.store(content)
	}
	return n
}

// addShort is addLeaf for a Valued child whose name and value are short, if there is room for it.
// It makes no calls, and returns nil otherwise.
func (t *Tree) addShort(state State, l label, name []byte, k kind, content []byte) *node {
	nodes, start := t.nodes, len(t.text)
	if len(nodes) == cap(nodes) || start+2*shortText > cap(t.text) || !isShort(content) {
		return nil
	}
	split, room := start, t.text[start:start+2*shortText]
	if !l.spells() {
		if !isShort(name) {
			return nil
		}
		copyShort(room, name)
		split += len(name)
	}
	copyShort(room[split-start:], content)
	end := split + len(content)
	t.nodes, t.text = t.nodes[:len(nodes)+1], t.text[:end]
	n := &t.nodes[len(nodes)]
	n.label, n.line, n.name, n.value = l, 0, span{start, split}, span{split, end}
	n.parent, n.end, n.state = t.top, Node(len(nodes)+1), state
	n.kind, n.attribute, n.marked, n.pinned = k, false, false, false
	return n
}

// isPlain reports whether a child that has only a value needs no more than addLeaf.
func (t *Tree) isPlain(state State) bool {
	return t.holding > 0 && state&Candidate == 0 && t.size() < t.maxRecord
}

// setValue gives the innermost open node its value, if that is read.
func (t *Tree) setValue(k kind, content []byte) {
	n := &t.nodes[t.top]
	if n.kind = k; (n.state&Valued != 0 || t.quotes) && k >= number {
		n.value = t.store(content)
	}
}

// close ends the innermost open node, decides what can be decided, and drops what is not needed.
func (t *Tree) close() {
	n := t.top
	closed := &t.nodes[n]
	closed.end, t.top = Node(len(t.nodes)), closed.parent
	if closed.state&Candidate != 0 {
		if t.holding--; t.quotes {
			t.extents[n].end = t.offset
		}
	}
	t.oldest = min(t.oldest, n)
	switch {
	case t.overflowed:
		return
	case n == t.document:
		t.closeDocument()
	case closed.state&Named == 0 && closed.end == n+1 && n != t.awaited:
		t.truncate(n)
	case t.holding > 0:
	case t.waiting == None:
		if !t.lasts(n, closed.parent, n) {
			t.truncate(n)
		}
	case n <= t.awaited || t.awaited == None || len(t.nodes) >= t.retryAt:
		t.settle()
	}
	if t.size() > t.maxRecord {
		t.overflow()
	}
}

func (t *Tree) size() int { return len(t.text) + len(t.chars) + nodeCost*len(t.nodes) }

func (t *Tree) closeDocument() {
	t.tagState = tagKnown
	if t.waiting != None {
		t.decide()
	}
	if slices.Contains(t.selected, false) {
		t.finishStreams()
	}
	if !t.wrapped || !t.lasts(t.document, root, t.document) {
		t.truncate(t.document)
	}
}

// settle decides the waiting candidates, and if none is left, drops them.
func (t *Tree) settle() {
	if t.decide() {
		t.compact(t.oldest)
		t.grace = 0
	}
}

// decide builds the events of the waiting candidates, in document order. It stops at one whose fate
// depends on what an open ancestor has yet to tell.
func (t *Tree) decide() bool {
	for n := t.waiting; int(n) < len(t.nodes); n++ {
		if t.nodes[n].state&Candidate == 0 {
			continue
		}
		t.ready()
		entries, fitted := len(t.batch.Entries), t.fitted
		t.evaluate(n)
		if t.awaited != None {
			t.batch.takeBack(entries)
			t.fitted, t.waiting, t.retryAt = fitted, n, 2*len(t.nodes)
			return false
		}
	}
	t.waiting, t.awaited = None, None
	return true
}

// lasts reports whether a closed node must stay, given the siblings that stand before limit.
func (t *Tree) lasts(n, parent, limit Node) bool {
	candidate := &t.nodes[n]
	if candidate.pinned && parent != root {
		return true
	}
	if candidate.state&FirstOnly == 0 {
		return candidate.state&Context != 0
	}
	for s := parent + 1; s < limit; s = t.nodes[s].end {
		if t.nodes[s].attribute == candidate.attribute && t.nodes[s].label == candidate.label {
			return false
		}
	}
	return true
}

func (t *Tree) truncate(from Node) {
	t.text = t.text[:t.nodes[from].name.start]
	t.nodes = t.nodes[:from]
	t.forget(from)
}

// compact drops the closed nodes that need not stay, among those from the given one on. All of that
// node's ancestors are open.
func (t *Tree) compact(from Node) {
	write, textEnd, parent := from, t.nodes[from].name.start, t.nodes[from].parent
	for read := from; int(read) < len(t.nodes); {
		next := t.nodes[read].end
		isOpen := next == unclosed
		if isOpen {
			next = read + 1
		}
		if isOpen || t.lasts(read, parent, write) {
			textEnd = t.move(read, next, write, textEnd)
			t.nodes[write].parent = parent
			if isOpen {
				parent = write
			}
			write += next - read
		}
		read = next
	}
	t.nodes, t.text, t.top = t.nodes[:write], t.text[:textEnd], parent
	t.forget(from)
}

// move shifts the nodes from first up to next, and their text, down. It returns the text's new end.
func (t *Tree) move(first, next, to Node, textTo int) int {
	block := span{t.nodes[first].name.start, len(t.text)}
	if int(next) < len(t.nodes) {
		block.end = t.nodes[next].name.start
	}
	copy(t.text[textTo:], t.text[block.start:block.end])
	shift, textShift := first-to, block.start-textTo
	for i := first; i < next; i++ {
		n := t.nodes[i]
		n.shift(-shift, -textShift)
		t.nodes[i-shift] = n
	}
	return block.end - textShift
}

// shift adjusts a node that moves up by so many places, along with its parent and its text.
func (n *node) shift(places Node, bytes int) {
	n.name = span{n.name.start + bytes, n.name.end + bytes}
	if n.value != (span{}) {
		n.value = span{n.value.start + bytes, n.value.end + bytes}
	}
	n.parent += places
	if n.end != unclosed {
		n.end += places
	}
}

// overflow makes room if it can, and otherwise rejects the document.
func (t *Tree) overflow() {
	if t.tagState == tagUnknown {
		t.tagState, t.awaited, t.grace = tagPresumed, None, t.size()
		t.retag()
	}
	if t.holding == 0 && t.waiting != None && (t.awaited == None || t.size()-t.grace > t.maxRecord) {
		t.settle()
	}
	if t.size()-t.grace > t.maxRecord {
		t.giveUp("the nodes that must be held at once pass")
	}
}

// giveUp rejects the document for a limit, and skips the rest of it.
func (t *Tree) giveUp(what string) {
	t.overflowed, t.line = true, t.nodes[min(t.document, Node(len(t.nodes)-1))].line
	if t.waiting != None {
		t.line = t.nodes[t.waiting].line
	}
	t.line = max(t.line, 1)
	t.reject(t.limitError(what))
}

func (t *Tree) limitError(what string) error {
	cause := fmt.Sprintf("%s the limit of %d bytes for one record; --max-record-size raises it", what, t.maxRecord)
	return &scan.Error{Line: t.line, Cause: cause, Limit: true}
}
