package decode

import "github.com/cepgen/cepgen/runtime/scan"

// A flat record is read in one pass. Each member that the program names goes to its cell, as a slice
// of the input where it can be, and the rest are skipped. Nothing is converted until the record
// ends, since its type may come last. The generated reader for that type then converts only its own
// cells.

// typeCell holds a record's type.
const typeCell = 0

// Record holds the named members of one flat record, each in its cell.
type Record struct {
	Builder
	program *Program
	cells   []Value
	// A cell belongs to this record if it has this stamp, from an attribute, or the next, from a
	// child. So cells need no clearing, a child replaces an attribute, and the first of each stays.
	stamp    uint64
	filled   []int   // the cells of this record, if the program is Sparse
	present  []int32 // the fields that those fill
	columns  []column
	picker   scan.Picker
	missing  Value
	eventTag []byte
	names    nameTable
}

// column says which cell a CSV column or a group of a line fills.
type column struct{ index, cell int }

// Cell returns the value of the name with that index.
func (r *Record) Cell(i int) *Value {
	if v := &r.cells[i]; v.stamp >= r.stamp {
		return v
	}
	return &r.missing
}

// ChildCell is Cell for a field that an attribute may not fill.
func (r *Record) ChildCell(i int) *Value {
	if v := &r.cells[i]; v.stamp > r.stamp {
		return v
	}
	return &r.missing
}

func (r *Record) clear() { r.stamp, r.filled = r.stamp+2, r.filled[:0] }

// note records that a cell has been filled.
func (r *Record) note(cell int) {
	if r.program.Sparse {
		r.filled = append(r.filled, cell)
	}
}

func (r *Record) setChild(cell int, k kind, content []byte) {
	r.cells[cell].fill(r.stamp+1, k, content)
	r.note(cell)
}

func (v *Value) fill(stamp uint64, k kind, content []byte) {
	if v.stamp < stamp {
		v.text, v.kind, v.several, v.stamp = content, k, false, stamp
	} else if v.stamp == stamp && k >= number {
		v.several = true
	}
}

func (r *Record) tag() []byte {
	if v := r.ChildCell(typeCell); v.kind >= number && len(v.text) > 0 {
		return v.text
	}
	return nil
}

// dispatch builds the event that the record's type names.
func (r *Record) dispatch() {
	read := r.program.Untyped
	if tag := r.tag(); tag != nil && r.program.Reader != nil {
		read = r.program.Reader(tag)
	}
	if read != nil {
		read(r)
	}
}

func (r *Record) readJSON(s *scan.JSON) {
	r.clear()
	s.Hold()
	picked, isObject := s.Pick(&r.picker)
	for i := range picked {
		p := &picked[i]
		r.setMember(p.Number, jsonKind(p.Kind), p.Text)
	}
	if r.program.Sparse {
		for i := range picked {
			r.note(picked[i].Number >> 1)
		}
	}
	if (isObject || r.readMembers(s)) && s.Err() == nil {
		r.offset = s.Offset()
		r.dispatch()
	}
	s.Release()
}

// readMembers reads any record that Pick does not, and reports whether it is an object.
func (r *Record) readMembers(s *scan.JSON) bool {
	if !enterObject(s, r.output) {
		return false
	}
	for key, ok := s.Member(); ok; key, ok = s.Member() {
		if member := r.memberNumber(key); member < 0 {
			s.Skip()
		} else if k, content, several := firstValue(s); k != absent {
			if r.setMember(member, k, content); several {
				r.setMember(member, text, nil)
			}
			r.note(member >> 1)
		}
	}
	return true
}

// memberNumber is negative for a JSON key that has no cell. Otherwise it is twice the cell, plus
// one for a child as opposed to an attribute.
func (r *Record) memberNumber(key []byte) int {
	if cell := r.names.find(key); cell >= 0 || len(key) == 0 || key[0] != '@' {
		return 2*cell + 1
	}
	return 2 * r.names.find(key[1:])
}

func (r *Record) setMember(member int, k kind, content []byte) {
	if k < number {
		content = nil
	}
	r.cells[member>>1].fill(r.stamp+uint64(member&1), k, content)
}

// enterObject enters a record, or skips and rejects one that is no object.
func enterObject(s *scan.JSON, out *output) bool {
	if s.Peek() == scan.Object {
		s.Value()
		return true
	}
	if s.Skip(); s.Err() == nil {
		out.offset = s.Offset()
		out.reject(errNotObject)
	}
	return false
}

// firstValue reads a member's value. An array gives its first item, and says whether it has another value.
func firstValue(s *scan.JSON) (_ kind, _ []byte, several bool) {
	k, content := s.Value()
	if k == scan.Array {
		if !s.Item() {
			return absent, nil, false
		}
		if k, content = s.Value(); k == scan.Array || k == scan.Object {
			s.Leave()
		}
		more := s.Item()
		for ; more && !several; more = s.Item() {
			several = jsonKind(s.Peek()) >= number
			s.Skip()
		}
		if more {
			s.Skip()
			s.Leave()
		}
	} else if k == scan.Object {
		s.Leave()
	}
	if k := jsonKind(k); k < number {
		return k, nil, several
	}
	return jsonKind(k), content, several
}

func (r *Record) setHeader(d scan.Dialect) {
	r.columns = findColumns(d, r.program.Names)
	clear(r.cells) // readBareRow leaves several as it is
}

// findColumns returns the column of each name that has one.
func findColumns(d scan.Dialect, names []string) []column {
	var columns []column
	for cell, name := range names {
		index := d.Column(name)
		if index < 0 && cell != typeCell {
			index = d.Column("@" + name)
		}
		if index >= 0 {
			columns = append(columns, column{index, cell})
		}
	}
	return columns
}

func (r *Record) readRow(row [][]byte) {
	r.clear()
	for _, c := range r.columns {
		r.setChild(c.cell, cellKind(row[c.index]), row[c.index])
	}
	r.dispatch()
}

// readBareRow is readRow after NextBare. No two columns fill one cell.
func (r *Record) readBareRow(row []byte, starts []int) {
	r.clear()
	cells, stamp := r.cells, r.stamp+1
	for _, c := range r.columns {
		v, content := &cells[c.cell], row[starts[c.index]:starts[c.index+1]-1]
		v.text, v.kind, v.stamp = content, cellKind(content), stamp
	}
	if r.program.Sparse {
		for _, c := range r.columns {
			r.note(c.cell)
		}
	}
	r.dispatch()
}

func (r *Record) isDocument(s *scan.XML) bool { return r.elementReader(s) != nil }
func (r *Record) enterWrapper(*scan.XML)      {}
func (r *Record) leaveWrapper()               {}

func (r *Record) elementReader(s *scan.XML) func(*Record) {
	if r.program.Reader == nil {
		return nil
	}
	return r.program.Reader(s.Name())
}

// readInside looks for events inside the open element. A fault in one costs no other.
func (r *Record) readInside(s *scan.XML) {
	for depth := s.Depth(); r.ready() && s.Child(); {
		isEvent := r.elementReader(s) != nil
		r.eventTag = append(r.eventTag[:0], s.Name()...)
		if isEvent {
			s.BeginRecord()
		}
		if r.readXML(s); !isEvent {
			continue
		}
		if s.Err() == nil {
			s.EndRecord()
		} else if _, restarts := s.RestartsAt(); restarts || !s.Unclosed() {
			if r.brokenElement(s, r.eventTag, r.line); !s.Recover(depth) {
				return
			}
			r.fitted = true
		}
	}
}

// readXML reads the open element as an event, or else looks for events inside it.
func (r *Record) readXML(s *scan.XML) {
	read := r.elementReader(s)
	if read == nil {
		r.readInside(s)
		return
	}
	r.clear()
	r.line = s.Line()
	r.startQuote(s.TokenOffset())
	s.Hold()
	for _, a := range s.Attrs() {
		if cell := r.names.find(a.Name); cell >= 0 {
			r.cells[cell].fill(r.stamp, text, a.Value)
			r.note(cell)
		}
	}
	for s.Child() {
		if cell := r.names.find(s.Name()); cell >= 0 {
			r.setChild(cell, text, scan.Trim(s.Content()))
		} else {
			s.Skip()
		}
	}
	if s.Err() == nil {
		r.offset = s.Offset()
		read(r)
	}
	s.Release()
}
