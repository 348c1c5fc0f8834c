package decode

import (
	"slices"

	"github.com/cepgen/cepgen/runtime/scan"
)

// readers is the part of a Tree that serves one format or another.
type readers struct {
	chars      []byte // the text inside the open elements whose value is read
	collecting int    // how many of those there are
	keys       []byte // the keys of the open JSON arrays
	qualified  []byte
	columns    []namedColumn
	typeColumn int
}

type namedColumn struct {
	index int
	name  []byte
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
	t.open(t.automaton.AnyRecord, nil, nil, t.line)
}

// retag narrows the record's state to what its tag allows.
func (t *Tree) retag() {
	record := &t.nodes[t.document]
	was := record.state
	record.state = t.automaton.Child(t.automaton.RecordStart, t.recordTag)
	if was&Candidate != 0 && record.state&Candidate == 0 {
		t.holding--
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
		t.readItems(s, nil)
	} else {
		t.tagState = tagUnknown
		t.readRecordMembers(s)
	}
	t.closeJSON(s)
	if t.tentative && s.Err() != nil {
		t.batch.Entries = t.batch.Entries[:t.settled]
	}
	t.tentative = false
}

func (t *Tree) readRecordMembers(s *scan.JSON) {
	for key, ok := s.Member(); ok; key, ok = s.Member() {
		t.readMember(s, key, t.tagState != tagKnown && string(key) == "type")
	}
}

// setTag takes the record's type.
func (t *Tree) setTag(k kind, tag []byte) {
	presumed := t.tagState == tagPresumed
	t.tagState = tagKnown
	if k >= number {
		t.recordTag = append(t.recordTag, tag...)
	}
	switch {
	case t.overflowed:
	case !presumed:
		t.retag()
	case t.automaton.Child(t.automaton.RecordStart, t.recordTag) != t.nodes[t.document].state:
		t.giveUp("the type comes too late: the members before it pass")
	}
}

// readMember reads a member of the innermost open node: one child, or one for each item.
func (t *Tree) readMember(s *scan.JSON, key []byte, isType bool) {
	if !isType && t.childState(key) == 0 {
		s.Skip()
		return
	}
	// The key has to outlast the tokens of its value.
	start := len(t.keys)
	t.keys = append(t.keys, key...)
	key = t.keys[start:]
	if s.Peek() == scan.Array {
		s.Value()
		for s.Item() {
			t.readValue(s, key, isType && t.tagState != tagKnown)
		}
	} else {
		t.readValue(s, key, isType)
	}
	t.keys = t.keys[:start]
}

func (t *Tree) readItems(s *scan.JSON, key []byte) {
	for s.Item() {
		t.readValue(s, key, false)
	}
}

func (t *Tree) childState(name []byte) State {
	if t.overflowed || t.stop != nil {
		return 0
	}
	return t.automaton.Child(t.nodes[t.top].state, name)
}

func (t *Tree) readValue(s *scan.JSON, key []byte, isType bool) {
	k, content := s.Value()
	if isType && k != scan.Invalid {
		t.setTag(jsonKind(k), content)
	}
	state := t.childState(key)
	nested := k == scan.Object || k == scan.Array
	if state == 0 || !nested && state&Named == 0 {
		if nested {
			s.Leave()
		}
		return
	}
	t.open(state, nil, key, s.Line())
	switch {
	case !nested:
		t.setValue(jsonKind(k), content)
	case state&Leaf != 0:
		s.Leave()
	case k == scan.Array:
		t.readItems(s, key)
	default:
		for key, ok := s.Member(); ok; key, ok = s.Member() {
			t.readMember(s, key, false)
		}
	}
	t.closeJSON(s)
}

func (t *Tree) closeJSON(s *scan.JSON) {
	if s.Err() == nil && t.stop == nil {
		t.offset = s.Offset()
		t.close()
	}
}

func (t *Tree) setHeader(d scan.Dialect) {
	t.columns, t.typeColumn = nil, d.Column("type")
	named := findColumns(d, t.names)
	for index, header := range d.Header {
		before := len(t.columns)
		for _, c := range named {
			if c.index == index {
				t.columns = append(t.columns, namedColumn{index, []byte(t.names[c.cell])})
			}
		}
		if len(t.columns) == before {
			t.columns = append(t.columns, namedColumn{index, scan.Trim([]byte(header))})
		}
	}
}

func (t *Tree) readRow(row [][]byte) {
	t.beginRecord()
	if t.typeColumn >= 0 {
		t.recordTag = append(t.recordTag, row[t.typeColumn]...)
	}
	t.retag()
	for _, c := range t.columns {
		if state := t.childState(c.name); state&Named != 0 {
			t.open(state, nil, c.name, t.nodes[t.document].line)
			t.setValue(cellKind(row[c.index]), row[c.index])
			t.close()
		}
	}
	t.close()
}

// withPrefix returns prefix:name, or nil if no step could ask for it.
func (t *Tree) withPrefix(prefix, name []byte) []byte {
	if !t.automaton.Prefixed || len(prefix) == 0 {
		return nil
	}
	t.qualified = append(append(append(t.qualified[:0], prefix...), ':'), name...)
	return t.qualified
}

// xmlName returns the name by which the automaton knows an element or an attribute.
func (t *Tree) xmlName(prefix, name []byte) []byte {
	if qualified := t.withPrefix(prefix, name); qualified != nil && slices.Contains(t.names, alias(qualified)) {
		return qualified
	}
	return name
}

func (t *Tree) isDocument(s *scan.XML) bool {
	return t.automaton.Document(s.Name()) || t.automaton.Document(t.xmlName(s.Prefix(), s.Name()))
}

func (t *Tree) enterWrapper(s *scan.XML) {
	t.restart(t.automaton.XMLStart, true)
	t.beginDocument()
	t.wrapped, t.document = true, None
	t.nodes[root].line = s.Line()
	t.readAttributes(s)
}

func (t *Tree) leaveWrapper() { t.wrapped = false }

func (t *Tree) readXML(s *scan.XML) {
	if !t.wrapped {
		t.restart(t.automaton.XMLStart, true)
	}
	t.beginDocument()
	t.readElement(s, t.childState(t.xmlName(s.Prefix(), s.Name())))
	if s.Err() != nil || t.overflowed {
		t.abandon()
	}
}

func (t *Tree) readAttributes(s *scan.XML) {
	for _, a := range s.Attrs() {
		if state := t.childState(t.xmlName(a.Prefix, a.Name)); state&Named != 0 {
			t.open(state&^Candidate, a.Prefix, a.Name, s.Line())
			t.setValue(text, a.Value)
			attribute := &t.nodes[t.top]
			attribute.attribute, attribute.end, t.top = true, t.top+1, attribute.parent
		}
	}
}

func (t *Tree) readElement(s *scan.XML, state State) {
	t.open(state, s.Prefix(), s.Name(), s.Line())
	if state == 0 || state&Leaf != 0 {
		if state&Valued != 0 {
			t.setValue(text, scan.Trim(t.content(s)))
		} else {
			t.skip(s)
		}
	} else {
		t.readAttributes(s)
		start := t.beginText(state)
		t.readContent(s)
		if s.Err() == nil {
			t.endText(state, start)
		}
	}
	if s.Err() == nil && t.stop == nil {
		t.offset = s.Offset()
		t.close()
	}
}

func (t *Tree) readContent(s *scan.XML) {
	for {
		switch s.Next() {
		case scan.Chars:
			t.addChars(s.Text())
		case scan.Start:
			if state := t.childState(t.xmlName(s.Prefix(), s.Name())); state != 0 {
				t.readElement(s, state)
			} else {
				t.skip(s)
			}
		default:
			return
		}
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
