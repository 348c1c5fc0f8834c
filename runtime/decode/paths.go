package decode

// These are the searches from which generated code builds its paths. The children of n start at n+1,
// and each one's end is the next; its descendants are the whole range up to its own end. A search
// counts its steps against the limit on work. If it finds nothing under a node that is still open,
// it notes that the answer may yet change.

// is reports whether a step with that tag takes n.
func (n *node) is(tag Tag) bool { return n.tag == tag || tag == Any || n.base == tag && !n.marked }

// Name returns the tag of n without its prefix.
func (t *Tree) Name(n Node) string {
	if n == t.document && !t.isXML {
		return alias(t.recordTag)
	}
	named := &t.nodes[n]
	if named.spells() {
		return t.names[named.tag-1]
	}
	return alias(t.text[named.name.start:named.name.end])
}

// Is reports whether n is a node of the document that a step with that tag takes.
func (t *Tree) Is(n Node, tag Tag) bool {
	if t.tagState == tagUnknown && n == t.document && tag != Any {
		t.await(n)
	}
	return n > root && t.nodes[n].is(tag)
}

// IsDocument reports whether n is the root of its document.
func (t *Tree) IsDocument(n Node) bool { return n == t.document }

// IsRecord reports whether n is a JSON or CSV record of that type, or with none if it is empty.
func (t *Tree) IsRecord(n Node, recordType string) bool {
	return !t.isXML && n == t.document && string(t.recordTag) == recordType
}

// IsOutermost reports whether n is an XML element with that tag, and no ancestor has a tag that
// isEvent accepts.
func (t *Tree) IsOutermost(n Node, tag Tag, isEvent func(Tag) bool) bool {
	if !t.isXML || !t.Is(n, tag) {
		return false
	}
	for a := t.Parent(n); a > root; a = t.Parent(a) {
		if isEvent(t.nodes[a].base) {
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
func (t *Tree) limit(n Node) Node {
	if end := t.nodes[n].end; end != unclosed {
		return end
	}
	return t.ownNodes()
}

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

// Child returns the next child of n with that tag. It starts when after is None.
func (t *Tree) Child(n, after Node, tag Tag) Node {
	nodes := t.nodes
	end := nodes[n].end
	if end-n > wideNode {
		if after == None && end != unclosed {
			return t.recallSearch(n, tag, false)
		}
		return t.child(n, after, tag)
	}
	// Most nodes are closed and small, and one step pays for the whole search.
	c := n + 1
	if after != None {
		c = nodes[after].end
	}
	if t.Step() {
		for ; c < end; c = nodes[c].end {
			if nodes[c].is(tag) && !nodes[c].attribute {
				return c
			}
		}
	}
	return None
}

// Keyed is Child, but may pass over those that have no child or attribute with that text.
func (t *Tree) Keyed(n, after Node, tag Tag, key string) Node {
	nodes, first := t.nodes, t.following(n, after)
	end := nodes[n].end
	if end == unclosed || t.steps <= 0 {
		return t.Child(n, after, tag)
	}
	for c := first; c < end; c = nodes[c].end {
		for k := c + 1; k < nodes[c].end; k = nodes[k].end {
			if v := nodes[k].value; v.end-v.start == len(key) && string(t.text[v.start:v.end]) == key && nodes[c].is(tag) {
				t.steps -= int(c - first)
				return c
			}
		}
	}
	t.steps -= int(end - first)
	return None
}

func (t *Tree) only(n Node, tags []Tag) Node {
	nodes := t.nodes
	if nodes[n].end-n > wideNode || !t.Step() { // an open node counts as wide
		return None
	}
	for _, tag := range tags {
		found := None
		for c, end := n+1, nodes[n].end; c < end; c = nodes[c].end {
			if !nodes[c].is(tag) || nodes[c].attribute {
				continue
			}
			if found != None {
				return None
			}
			found = c
		}
		if n = found; n == None {
			break
		}
	}
	return n
}

func (t *Tree) isWide(n Node) bool { return t.nodes[n].end != unclosed && t.nodes[n].end-n > wideNode }

func (t *Tree) recallSearch(n Node, tag Tag, attribute bool) Node {
	for _, s := range t.searches {
		if s.under == n && s.attribute == attribute && s.tag == tag {
			return s.found
		}
	}
	s := search{under: n, tag: tag, attribute: attribute}
	if attribute {
		s.found = t.attribute(n, None, tag)
	} else {
		s.found = t.child(n, None, tag)
	}
	if len(t.searches) == maxSearches {
		t.searches = t.searches[:0]
	}
	t.searches = append(t.searches, s)
	return s.found
}

func (t *Tree) child(n, after Node, tag Tag) Node {
	nodes, steps := t.nodes[:t.limit(n)], t.steps
	for c := t.following(n, after); int(c) < len(nodes) && steps > 0; c = nodes[c].end {
		if steps--; nodes[c].is(tag) && !nodes[c].attribute {
			t.steps = steps
			return c
		}
	}
	t.steps = steps
	return t.exhausted(n)
}

// Descendant returns the next node under n with that tag.
func (t *Tree) Descendant(n, after Node, tag Tag) Node {
	for c, limit := max(n, after)+1, t.limit(n); c < limit && t.Step(); c++ {
		if n := &t.nodes[c]; n.is(tag) && !n.attribute {
			return c
		}
	}
	return t.exhausted(n)
}

// Within is Descendant, but tries n itself first.
func (t *Tree) Within(n, after Node, tag Tag) Node {
	if after == None && t.Is(n, tag) {
		return n
	}
	return t.Descendant(n, after, tag)
}

// Attribute returns the next attribute of n with that tag. In a record that is a member of that
// name, with or without an @.
func (t *Tree) Attribute(n, after Node, tag Tag) Node {
	if after == None && t.isWide(n) {
		return t.recallSearch(n, tag, true)
	}
	return t.attribute(n, after, tag)
}

func (t *Tree) attribute(n, after Node, tag Tag) Node {
	isXML := t.isXML && n < t.ownNodes()
	for c, limit := t.following(n, after), t.limit(n); c < limit && t.Step(); c = t.nodes[c].end {
		if isXML && !t.nodes[c].attribute {
			break
		}
		if t.nodes[c].is(tag) || t.nodes[c].base == tag {
			return c
		}
	}
	if isXML {
		return None
	}
	return t.exhausted(n)
}

// Member returns the first child of n with that tag, or else the attribute.
func (t *Tree) Member(n Node, tag Tag) Node {
	if c := t.Child(n, None, tag); c != None {
		return c
	}
	return t.Attribute(n, None, tag)
}

// Next returns the sibling after n, which is a child inside a candidate. So their parent is closed.
func (t *Tree) Next(n Node) Node {
	if child := &t.nodes[n]; child.end < t.nodes[child.parent].end {
		return child.end
	}
	return None
}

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
func (t *Tree) Position(n Node, position int, tag Tag, passes func(*Tree, Node) bool) bool {
	if n == t.document {
		return position == 1
	}
	count := 1
	for s := t.Parent(n) + 1; s < n && count <= position && t.Step(); s = t.nodes[s].end {
		if t.nodes[s].attribute == t.nodes[n].attribute && t.isLike(s, n, tag) && (passes == nil || passes(t, s)) {
			count++
		}
	}
	return count == position
}

// isLike reports whether the step with that tag, which has taken n, takes its sibling s too.
func (t *Tree) isLike(s, n Node, tag Tag) bool {
	if t.nodes[n].state&dotted == 0 || t.nodes[n].is(tag) {
		return t.nodes[s].is(tag)
	}
	return t.nodes[s].state&dotted != 0 && t.Name(s) == t.Name(n)
}

// Nth returns the child of n at that place, from 1, among those with that tag, or None.
func (t *Tree) Nth(n Node, position int, tag Tag) Node {
	c := t.Child(n, None, tag)
	for ; position > 1 && c != None; position-- {
		c = t.Child(n, c, tag)
	}
	return c
}

// Value returns the value of n, which may be None. It is valid until the next call.
func (t *Tree) Value(n Node) *Value {
	v := &t.nodes[n]
	t.exhausted(n)
	t.value.kind, t.value.several, t.value.text = v.kind, false, t.text[v.value.start:v.value.end]
	return &t.value
}
