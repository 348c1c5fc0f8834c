package decode

import "github.com/cepgen/cepgen/runtime/scan"

// XML is read by recursive descent, and an element with no state is skipped whole. An element's
// value is all the text inside it, so the open elements whose value is read share one buffer, and
// each notes where its part starts.

// elements is the part of a Tree that reads XML.
type elements struct {
	chars      []byte // the text inside the open elements whose value is read
	collecting int    // how many of those there are
	qualified  []byte
	leaves     usual[usualLeaf]
}

// usualLeaf is a child that the latest element in some state had, and in which no step names anything.
type usualLeaf struct {
	scan.Leaf
	label label
	state State
}

func (t *Tree) xmlLabel(prefix, name []byte) label {
	tag := t.automaton.Tag(name)
	if !t.automaton.Prefixed || len(prefix) == 0 {
		return label{tag, tag}
	}
	t.qualified = append(append(append(t.qualified[:0], prefix...), ':'), name...)
	return label{t.automaton.Tag(t.qualified), tag}
}

func (t *Tree) startLabel(s *scan.XML) label {
	if t.automaton.Prefixed {
		return t.xmlLabel(s.Prefix(), s.Name())
	}
	tag := t.automaton.Tag(s.Name())
	return label{tag, tag}
}

func (t *Tree) isDocument(s *scan.XML) bool {
	l := t.startLabel(s)
	return t.automaton.Document(l.tag) || l.base != l.tag && t.automaton.Document(l.base)
}

func (t *Tree) enterWrapper(s *scan.XML) {
	t.restart(t.automaton.XMLStart, true)
	t.beginDocument()
	t.wrapped, t.document = true, None
	t.readAttributes(s)
}

func (t *Tree) leaveWrapper() { t.wrapped = false }

func (t *Tree) readXML(s *scan.XML) {
	if !t.wrapped {
		t.restart(t.automaton.XMLStart, true)
	}
	t.beginDocument()
	l := t.startLabel(s)
	t.readElement(s, t.childState(l), l, t.line)
	if s.Err() != nil || t.overflowed {
		t.abandon()
	}
}

func (t *Tree) readAttributes(s *scan.XML) {
	for _, a := range s.Attrs() {
		l := t.xmlLabel(a.Prefix, a.Name)
		if state := t.childState(l); state&Named != 0 {
			t.addLeaf(state&^Candidate, l, nil, text, a.Value).attribute = true
		}
	}
}

// readChild reads the element that has just started.
func (t *Tree) readChild(s *scan.XML, state State, l label) {
	switch {
	case state == 0:
		t.skip(s)
	case state&(Leaf|Valued) == Leaf|Valued && t.isPlain(state):
		n := t.addLeaf(state, l, s.Name(), text, nil)
		n.value = t.store(scan.Trim(t.content(s)))
	case state&Candidate != 0:
		t.readElement(s, state, l, s.Line())
	default:
		t.readElement(s, state, l, 0) // counting lines takes time
	}
}

func (t *Tree) readElement(s *scan.XML, state State, l label, line int) {
	t.open(state, l, s.Name(), line)
	switch {
	case state&(Leaf|Valued) == Leaf|Valued:
		t.setValue(text, scan.Trim(t.content(s)))
	case state == 0 || state&Leaf != 0:
		t.skip(s)
	default:
		t.readAttributes(s)
		start := t.beginText(state)
		if t.readContent(s); s.Err() == nil {
			t.endText(state, start)
		}
	}
	if s.Err() == nil && t.stop == nil {
		t.offset = s.Offset()
		t.close()
	}
}

func (t *Tree) readContent(s *scan.XML) {
	if t.collecting == 0 {
		t.readChildren(s)
		return
	}
	for {
		switch s.Next() {
		case scan.Chars:
			t.addChars(s.Text())
		case scan.Start:
			l := t.startLabel(s)
			t.readChild(s, t.childState(l), l)
		default:
			return
		}
	}
}

// readChildren is readContent where the text between the children is not wanted.
func (t *Tree) readChildren(s *scan.XML) {
	parent := t.nodes[t.top].state
	leaves := t.leaves.of(parent)
	for n := 0; !s.Closes(); n++ {
		if n >= len(leaves) {
			leaves = t.leaves.grow(parent, n)
		}
		usual := &leaves[min(n, mostUsual-1)]
		if usual.state == 0 || t.isPlain(usual.state) && t.isReading() {
			if name, content, ok := s.GuessedLeaf(&usual.Leaf); ok {
				if usual.state != 0 && t.addShort(usual.state, usual.label, name, text, content) == nil {
					t.addLeaf(usual.state, usual.label, name, text, content)
				}
				continue
			}
		}
		if !s.Child() {
			return
		}
		l := t.startLabel(s)
		state := t.childState(l)
		if (state == 0 || state&(Leaf|Valued|Candidate) == Leaf|Valued) && t.isReading() && s.LearnLeaf(&usual.Leaf) {
			usual.label, usual.state = l, state
		}
		t.readChild(s, state, l)
	}
}

// content consumes the open element, and returns its text.
func (t *Tree) content(s *scan.XML) []byte {
	content := s.Content()
	t.addChars(content)
	return content
}

func (t *Tree) skip(s *scan.XML) {
	if t.collecting > 0 && !t.overflowed {
		t.content(s)
	} else {
		s.Skip()
	}
}

func (t *Tree) addChars(chars []byte) {
	if t.collecting == 0 || t.overflowed {
		return
	}
	if t.chars = append(t.chars, chars...); len(t.chars) > t.maxRecord {
		t.giveUp("the text of an element passes")
	}
}

// beginText starts to collect an element's text if that is read, and returns where it starts.
func (t *Tree) beginText(state State) int {
	if state&Valued != 0 {
		t.collecting++
	}
	return len(t.chars)
}

func (t *Tree) endText(state State, start int) {
	if state&Valued == 0 || t.overflowed {
		return
	}
	t.setValue(text, scan.Trim(t.chars[start:]))
	if t.collecting--; t.collecting == 0 {
		t.chars = t.chars[:0]
	}
}
