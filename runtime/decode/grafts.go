package decode

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/cepgen/cepgen/runtime/scan"
)

// The step json(log) parses a node's text when a search first reaches it. The nodes are grafted on
// after all the others, under a holder that has no parent, so that no other step can stray into them.
// They serve every test and field of the candidate, and are then dropped.

// grafts is the part of a Tree that reads JSON inside a text.
type grafts struct {
	inner   scan.JSON
	holders map[Node]Node // by the node whose text was parsed, but for the first; None if it is not JSON
	// The first text that was parsed, which is usually the only one, and its holder.
	firstText, firstHolder Node
	grafted                Node // how many nodes they have
	innerKeys              []byte
}

// JSON returns the next node in the text of n: its one value, or the items of an array.
func (t *Tree) JSON(n, after Node, tag Tag) Node {
	if after != None {
		return t.Child(t.Parent(after), after, tag)
	}
	holder, known := t.firstHolder, n == t.firstText
	if !known && t.firstText != None {
		holder, known = t.holders[n]
	}
	if !known {
		if holder = t.graft(n); t.firstText == None {
			t.firstText, t.firstHolder = n, holder
		} else if t.holders == nil {
			t.holders = map[Node]Node{n: holder}
		} else {
			t.holders[n] = holder
		}
	}
	if holder == None {
		return None
	}
	return t.Child(holder, None, tag)
}

// graft parses the text of n, and returns the holder of its nodes or None.
func (t *Tree) graft(n Node) Node {
	content := scan.Trim(bytesOf(t.Text(n).Value))
	if !t.inner.ResetValue(content) {
		return None
	}
	s, holder := &t.inner, Node(len(t.nodes))
	t.nodes = append(t.nodes, node{line: int(n), name: span{len(t.text), len(t.text)}})
	t.graftMember(holder, &member{})
	t.nodes[holder].end = Node(len(t.nodes))
	if t.size() > t.maxRecord {
		t.ambiguity = t.limitError("the nodes of the JSON inside a text pass")
	} else if s.Err() == nil && s.Offset() == int64(len(content)) {
		t.grafted += Node(len(t.nodes)) - holder
		return holder
	} else if cause, ok := errors.AsType[*scan.Error](s.Err()); ok && cause.Limit {
		t.ambiguity = &scan.Error{Line: t.line, Cause: cause.Cause, Limit: true}
	}
	t.text, t.nodes = t.text[:t.nodes[holder].name.start], t.nodes[:holder]
	return None
}

// graftMember adds a child for the next value, or one for each item of an array. The member has a key only if that is dotted.
func (t *Tree) graftMember(parent Node, m *member) {
	if k, content := t.inner.Value(); k == scan.Array {
		t.graftItems(parent, m)
	} else {
		t.graftValue(parent, m, k, content)
	}
}

func (t *Tree) graftItems(parent Node, m *member) {
	for t.size() <= t.maxRecord && t.inner.Item() {
		k, content := t.inner.Value()
		t.graftValue(parent, m, k, content)
	}
}

func (t *Tree) graftValue(parent Node, m *member, k scan.Kind, content []byte) {
	n := Node(len(t.nodes))
	t.nodes = append(t.nodes, node{})
	added := &t.nodes[n]
	added.label, added.parent, added.kind, added.marked = m.label, parent, jsonKind(k), m.marked
	if m.key != nil {
		added.name, added.state, t.joints.hasDotted = t.store(m.key), dotted, true
	}
	switch {
	case k == scan.Array:
		t.graftItems(n, m)
	case k == scan.Object:
		t.graftMembers(n)
	case added.kind >= number:
		added.value = t.store(content)
	}
	t.nodes[n].end = Node(len(t.nodes))
}

func (t *Tree) graftMembers(parent Node) {
	start := len(t.innerKeys)
	for t.size() <= t.maxRecord {
		key, ok := t.inner.Member()
		if !ok {
			break
		}
		m := member{label: t.memberLabel(key), marked: isMarked(key)}
		if bytes.IndexByte(key, '.') >= 0 {
			t.innerKeys = append(t.innerKeys[:start], key...) // to outlast the tokens of its value
			m.key = t.innerKeys[start:]
		}
		t.graftMember(parent, &m)
	}
	t.innerKeys = t.innerKeys[:start]
}

// ownNodes is where the grafts start.
func (t *Tree) ownNodes() Node { return Node(len(t.nodes)) - t.grafted }

func (t *Tree) dropGrafts() {
	if t.grafted > 0 {
		t.truncate(t.ownNodes())
	}
	t.grafted, t.firstText, t.firstHolder = 0, None, None
	clear(t.holders)
}

// order compares two nodes of one path by their places in the document. Grafts lie in the order in
// which they were asked for, so it goes by the texts that they come from.
func (t *Tree) order(a, b Node) int {
	for min(a, b) >= t.ownNodes() {
		x, y := t.holderOf(a), t.holderOf(b)
		if x == y {
			break
		}
		a, b = Node(t.nodes[x].line), Node(t.nodes[y].line)
	}
	return cmp.Compare(a, b)
}

func (t *Tree) holderOf(n Node) Node {
	for t.Parent(n) != None {
		n = t.Parent(n)
	}
	return n
}

// Earlier is the function of that name for nodes that may be inside texts.
func (t *Tree) Earlier(found, n Node) Node {
	if found == None || t.order(n, found) < 0 {
		return n
	}
	return found
}
