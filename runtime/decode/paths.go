package decode

import "github.com/cepgen/cepgen/runtime"

// Any is the name of the step *.
const Any = ""

// stepsPerByte turns the limit on a record into one on the work of matching a node.
const stepsPerByte = 4

// evaluation is the part of a Tree that serves the generated tests on one candidate.
type evaluation struct {
	// Scratch serves lower and upper.
	Scratch runtime.Text

	steps     int // that are left; at 0 every search comes up empty
	memos     []memo
	bound     [][]Node
	shapeOnly bool
	value     Value
	ambiguity error // a text that may or may not be the number that it seems
}

// memo is the verdict of a predicate on an ancestor, which many candidates ask for.
type memo struct {
	node    Node
	verdict bool
}

// evaluate builds the events that n stands for. They count only if it leaves awaited as None.
func (t *Tree) evaluate(n Node) {
	t.prepare(n)
	entries := len(t.batch.Entries)
	if t.automaton.Select != nil {
		t.automaton.Select(t, n)
	}
	t.selectStreams(n)
	t.checkEvaluation(entries)
}

func (t *Tree) prepare(n Node) {
	t.awaited, t.ambiguity, t.line = None, nil, t.nodes[n].line
	t.Scratch.Reset()
	t.steps = stepsPerByte * min(t.maxRecord, 1<<28)
}

// checkEvaluation rejects the node instead of giving its events, if its tests cannot be trusted.
func (t *Tree) checkEvaluation(entries int) {
	cause := t.ambiguity
	if t.steps <= 0 {
		cause = t.limitError("the ways to match this node are too many for")
	}
	if cause != nil {
		t.batch.Entries = t.batch.Entries[:entries]
		t.reject(cause)
		t.forget(root)
	}
}

// await notes that the outcome depends on what the open node n has yet to tell.
func (t *Tree) await(n Node) {
	if n > root {
		t.awaited = max(t.awaited, n)
	}
}

func (t *Tree) forget(from Node) {
	for i := range t.memos {
		if t.memos[i].node >= from {
			t.memos[i].node = None
		}
	}
}

// Recall returns test(t, n), and remembers it in the memo with that index.
func (t *Tree) Recall(index int, n Node, test func(*Tree, Node) bool) bool {
	if m := t.memos[index]; m.node == n {
		return m.verdict
	}
	verdict := test(t, n)
	if t.awaited == None {
		t.memos[index] = memo{n, verdict}
	}
	return verdict
}

func (t *Tree) fullName(n Node) []byte {
	if n == t.document && !t.isXML {
		return t.recordTag
	}
	name := t.nodes[n].name
	return t.text[name.start:name.end]
}

func (t *Tree) localName(n Node) []byte { return t.fullName(n)[t.nodes[n].prefixLength:] }

// Is reports whether n is a node of the document that a step of that name takes.
func (t *Tree) Is(n Node, name string) bool {
	if n <= root || name == Any {
		return n > root
	}
	if n == t.document && t.tagState == tagUnknown {
		t.await(n)
	}
	full := t.fullName(n)
	prefix := t.nodes[n].prefixLength
	return string(full[prefix:]) == name || prefix > 0 && string(full) == name
}

// IsDocument reports whether n is the root of its document.
func (t *Tree) IsDocument(n Node) bool { return n == t.document }

// IsRecord reports whether n is a JSON or CSV record of that type, or with none if it is empty.
func (t *Tree) IsRecord(n Node, recordType string) bool {
	return !t.isXML && n == t.document && string(t.recordTag) == recordType
}

// IsOutermost reports whether n is an XML element with that tag, and no ancestor has a tag that
// isEvent accepts.
func (t *Tree) IsOutermost(n Node, tag string, isEvent func([]byte) bool) bool {
	if !t.isXML || !t.Is(n, tag) {
		return false
	}
	for a := t.Parent(n); a > root; a = t.Parent(a) {
		if isEvent(t.localName(a)) {
			return false
		}
	}
	return true
}

// Parent returns the parent of n. That of a document is its wrapper, or an empty node.
func (t *Tree) Parent(n Node) Node { return t.nodes[n].parent }

// Ancestor returns the node that many levels above n, or None.
func (t *Tree) Ancestor(n Node, levels int) Node {
	for range levels {
		n = t.Parent(n)
	}
	return n
}

// Before reports whether a had closed when n opened.
func (t *Tree) Before(a, n Node) bool { return t.nodes[a].end <= n }

// Earlier returns the first in document order of found, which may be None, and n.
func Earlier(found, n Node) Node {
	if found == None {
		return n
	}
	return min(found, n)
}

// Step counts a unit of work, and reports whether more may be done.
func (t *Tree) Step() bool {
	t.steps--
	return t.steps > 0
}

// limit returns where n's descendants end, so far.
func (t *Tree) limit(n Node) Node { return min(t.nodes[n].end, Node(len(t.nodes))) }

// following returns where to look for the next child of parent.
func (t *Tree) following(parent, after Node) Node {
	if after == None {
		return parent + 1
	}
	return t.nodes[after].end
}

// exhausted ends a search under n, which may yet succeed if n is open.
func (t *Tree) exhausted(n Node) Node {
	if t.nodes[n].end == unclosed {
		t.await(n)
	}
	return None
}

// Child returns the next child of n with that name. It starts when after is None.
func (t *Tree) Child(n, after Node, name string) Node {
	for c, limit := t.following(n, after), t.limit(n); c < limit && t.Step(); c = t.nodes[c].end {
		if !t.nodes[c].attribute && t.Is(c, name) {
			return c
		}
	}
	return t.exhausted(n)
}

// Descendant returns the next node under n with that name.
func (t *Tree) Descendant(n, after Node, name string) Node {
	for c, limit := max(n, after)+1, t.limit(n); c < limit && t.Step(); c++ {
		if !t.nodes[c].attribute && t.Is(c, name) {
			return c
		}
	}
	return t.exhausted(n)
}

// Within is Descendant, but tries n itself first.
func (t *Tree) Within(n, after Node, name string) Node {
	if after == None && t.Is(n, name) {
		return n
	}
	return t.Descendant(n, after, name)
}

// Attribute returns the next attribute of n with that name. In a record that is a member of that
// name, with or without an @.
func (t *Tree) Attribute(n, after Node, name string) Node {
	for c, limit := t.following(n, after), t.limit(n); c < limit && t.Step(); c = t.nodes[c].end {
		if t.isXML && !t.nodes[c].attribute {
			break
		}
		if t.Is(c, name) || !t.isXML && t.isMarked(c, name) {
			return c
		}
	}
	if t.isXML {
		return None
	}
	return t.exhausted(n)
}

func (t *Tree) isMarked(n Node, name string) bool {
	key := t.fullName(n)
	return len(key) > 0 && key[0] == '@' && string(key[1:]) == name
}

// Member returns the first child of n with that name, or else the attribute.
func (t *Tree) Member(n Node, name string) Node {
	if c := t.Child(n, None, name); c != None {
		return c
	}
	return t.Attribute(n, None, name)
}

// Next returns the sibling after n.
func (t *Tree) Next(n Node) Node { return t.Child(t.Parent(n), n, Any) }

// Leftmost reports whether some child of n matches, and tries them in order.
func (t *Tree) Leftmost(n Node, matches func(*Tree, Node) bool) bool {
	for c := t.Child(n, None, Any); c != None; c = t.Next(c) {
		if matches(t, c) {
			return true
		}
	}
	return false
}

// Position reports whether n is at that place, from 1, among its siblings of that name that pass
// a test, which may be nil. A document has no siblings.
func (t *Tree) Position(n Node, position int, name string, passes func(*Tree, Node) bool) bool {
	if n == t.document {
		return position == 1
	}
	count := 1
	for s := t.Parent(n) + 1; s < n && count <= position && t.Step(); s = t.nodes[s].end {
		if t.nodes[s].attribute == t.nodes[n].attribute && t.Is(s, name) && (passes == nil || passes(t, s)) {
			count++
		}
	}
	return count == position
}

// Value returns the value of n, which may be None. It is valid until the next call.
func (t *Tree) Value(n Node) *Value {
	v := &t.nodes[n]
	t.exhausted(n)
	t.value.kind, t.value.text = v.kind, t.text[v.value.start:v.value.end]
	return &t.value
}

// Fields calls read, which builds the event of the selected node n. What it finds is final, since
// fields read nothing that comes after n.
func (t *Tree) Fields(n Node, read func(*Tree, Node)) {
	if t.awaited == None {
		read(t, n)
		t.awaited = None
	}
}
