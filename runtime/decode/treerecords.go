package decode

import "github.com/cepgen/cepgen/runtime/scan"

// A JSON object or a CSV row becomes a document whose tag is its type. Each member is a child, and
// an array gives one child for each item. The type may come last, so the record starts in a state
// that allows every type, and retag narrows it. Each state remembers the keys of its latest object,
// in order, and a key that comes as expected needs no lookup.

// records is the part of a Tree that reads JSON and CSV.
type records struct {
	keys       []byte // of the open members that no label spells
	columns    []labelledColumn
	typeColumn int
	headerless bool
	members    usual[usualMember]
	depth      int // of the member being read; 0 in the record itself
}

type labelledColumn struct {
	index int
	label label
	name  []byte
	// state is that of its cells, in a record whose state is parent.
	parent, state State
}

// member is a key of the innermost open node, with the state of the children that it gives.
type member struct {
	label  label
	state  State
	marked bool
	key    []byte
}

func (t *Tree) tag() []byte {
	if len(t.recordTag) == 0 {
		return nil
	}
	return t.recordTag
}

func (t *Tree) beginRecord() {
	t.wrapped = false
	t.restart(t.automaton.RecordStart, false)
	t.beginDocument()
	t.open(t.automaton.AnyRecord, label{}, nil, t.line)
}

// retag narrows the record's state to what its tag allows.
func (t *Tree) retag() {
	record, tag := &t.nodes[t.document], t.automaton.Tag(t.recordTag)
	was := record.state
	record.label, record.state = label{tag, tag}, t.automaton.Child(t.automaton.RecordStart, tag)
	if was&Candidate != 0 && record.state&Candidate == 0 {
		t.holding--
	}
}

// setTag takes the record's type.
func (t *Tree) setTag(k kind, tag []byte) {
	presumed, was := t.tagState == tagPresumed, t.nodes[t.document].state
	t.tagState = tagKnown
	if k >= number {
		t.recordTag = append(t.recordTag, tag...)
	}
	if t.overflowed {
		return
	}
	if t.retag(); presumed && t.nodes[t.document].state != was {
		t.giveUp("the type comes too late: the members before it pass")
	}
}

func (t *Tree) readJSON(s *scan.JSON) {
	isList := s.Peek() == scan.Array
	if isList {
		s.Value()
	} else if !enterObject(s, t.output) {
		return
	}
	t.beginRecord()
	t.tentative, t.settled = s.Lines, len(t.batch.Entries)
	if isList {
		t.retag()
		t.readItems(s, member{})
	} else {
		t.tagState = tagUnknown
		t.readMembers(s)
	}
	t.closeJSON(s)
	if t.tentative && s.Err() != nil {
		t.batch.takeBack(t.settled)
	}
	t.tentative = false
}

// usualMember is one that the latest object in some state had.
type usualMember struct {
	scan.Guess
	label  label
	state  State
	marked bool
}

// learnMember reads a key that was not guessed, or closes the object.
func (t *Tree) learnMember(s *scan.JSON, usual *usualMember, m *member) (key []byte, ok bool) {
	key, ok, learnt := s.Learn(&usual.Guess)
	if !ok {
		return nil, false
	}
	m.label, m.marked = t.memberLabel(key), isMarked(key)
	if m.state = t.withParts(t.childOf(t.nodes[t.top].state, m.label.symbol()), alias(key)); learnt {
		usual.label, usual.state, usual.marked = m.label, m.state, m.marked
	}
	return key, true
}

func isMarked(key []byte) bool { return len(key) > 0 && key[0] == '@' }

func (t *Tree) memberLabel(key []byte) label {
	tag := t.automaton.Tag(key)
	if isMarked(key) {
		return label{tag, t.automaton.Tag(key[1:])}
	}
	return label{tag, tag}
}

// keyOf returns the key of a member or column, which is given unless its label spells it.
func (t *Tree) keyOf(l label, key []byte) string {
	if l.spells() {
		return t.names[l.tag-1]
	}
	return alias(key)
}

func (t *Tree) readMembers(s *scan.JSON) {
	start := len(t.keys)
	for n := 0; !s.Closes(); n++ {
		var m member
		var key []byte
		state := t.nodes[t.top].state // a record's changes with its type
		members := t.members.of(state)
		if n >= len(members) {
			members = t.members.grow(state, n)
		}
		usual := &members[min(n, mostUsual-1)]
		if ok := s.Guessed(&usual.Guess); ok {
			key, m.label, m.state, m.marked = usual.Key(), usual.label, usual.state, usual.marked
		} else if key, ok = t.learnMember(s, usual, &m); !ok {
			break
		}
		if t.overflowed || t.stop != nil {
			m.state = 0
		}
		if m.state == 0 && !t.isType(&m) {
			s.Skip()
			continue
		}
		if m.label.tag == 0 || m.marked {
			// The key has to outlast the tokens of its value.
			t.keys = append(t.keys[:start], key...)
			m.key = t.keys[start:]
		}
		if k, content := s.Value(); k != scan.Array {
			if (k == scan.Text || k == scan.Number) && m.state&Valued != 0 && m.label.spells() && !t.isType(&m) && t.isPlain(m.state) &&
				t.addShort(m.state, m.label, nil, jsonKind(k), content) != nil {
				continue
			}
			t.readValue(s, &m, k, content)
			continue
		}
		for s.Item() {
			k, content := s.Value()
			t.readValue(s, &m, k, content)
		}
	}
	t.keys = t.keys[:start]
}

// readItems reads an array that is a node itself. Its children have the same key.
func (t *Tree) readItems(s *scan.JSON, m member) {
	for m.state = t.withParts(t.childState(m.label), t.keyOf(m.label, m.key)); s.Item(); {
		k, content := s.Value()
		t.readValue(s, &m, k, content)
	}
}

// isType reports whether a member is the one that tags the record.
func (t *Tree) isType(m *member) bool {
	return m.label.tag == typeTag && t.tagState != tagKnown && t.depth == 0
}

// readValue reads one child, whose first token has been read.
func (t *Tree) readValue(s *scan.JSON, m *member, k scan.Kind, content []byte) {
	if t.isType(m) && k != scan.Invalid {
		t.setTag(jsonKind(k), content)
		m.state = t.childState(m.label)
	}
	nested := k == scan.Object || k == scan.Array
	switch {
	case m.state == 0 || t.overflowed || t.stop != nil || !nested && m.state&Named == 0:
		if nested {
			s.Leave()
		}
		return
	case !nested && t.isPlain(m.state):
		t.addLeaf(m.state, m.label, m.key, jsonKind(k), content).marked = m.marked
		return
	}
	t.open(m.state, m.label, m.key, s.Line())
	t.nodes[t.top].marked = m.marked
	t.depth++
	switch {
	case !nested:
		t.setValue(jsonKind(k), content)
	case m.state&Leaf != 0:
		s.Leave()
	case k == scan.Array:
		t.readItems(s, *m)
	default:
		t.readMembers(s)
	}
	t.depth--
	t.closeJSON(s)
}

func (t *Tree) closeJSON(s *scan.JSON) {
	if s.Err() == nil && t.stop == nil {
		t.offset = s.Offset()
		t.close()
	}
}

func (t *Tree) setHeader(d scan.Dialect) {
	t.columns, t.typeColumn, t.headerless = nil, d.Column("type"), d.Header == nil
	named := findColumns(d, t.names)
	for index, header := range d.Header {
		before := len(t.columns)
		for _, c := range named {
			if tag := Tag(c.cell + 1); c.index == index {
				t.columns = append(t.columns, labelledColumn{index: index, label: label{tag, tag}})
			}
		}
		if len(t.columns) == before {
			t.columns = append(t.columns, labelledColumn{index: index, name: scan.Trim([]byte(header))})
		}
	}
}

func (t *Tree) readRow(row [][]byte) {
	t.beginRecord()
	if t.typeColumn >= 0 {
		t.recordTag = append(t.recordTag, row[t.typeColumn]...)
	}
	t.retag()
	for t.headerless && len(t.columns) < len(row) {
		t.columns = append(t.columns, labelledColumn{index: len(t.columns)})
	}
	for i := 0; i < len(t.columns) && t.columns[i].index < len(row) && t.isReading(); i++ {
		c := &t.columns[i]
		if parent := t.nodes[t.top].state; parent != c.parent {
			c.parent, c.state = parent, t.withParts(t.childState(c.label), t.keyOf(c.label, c.name))
		}
		switch state, cell := c.state, row[c.index]; {
		case state&Named == 0:
		case t.isPlain(state):
			t.addLeaf(state, c.label, c.name, cellKind(cell), cell)
		default:
			t.open(state, c.label, c.name, t.nodes[t.document].line)
			t.setValue(cellKind(cell), cell)
			t.close()
		}
	}
	t.close()
}
