package draft

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime/scan"
)

// maxNodes bounds the memory that a large sample takes. The records after it are not examined.
const maxNodes = 2_000_000

// node is an element, an attribute, a member, an item of an array, or a cell.
type node struct {
	name      string
	attribute bool
	item      bool      // of an array
	member    bool      // of JSON, or a cell: a path finds it by the parts of a dotted name
	position  int       // of a cell in a table with no header, from 1
	kind      scan.Kind // XML and CSV have only Text and Object
	text      string
	place     int     // in the order of the sample
	children  []*node // attributes first
}

func (n *node) isValue() bool { return n.kind != scan.Object }

// sample is an input as a tree, whose root has the documents as its children.
type sample struct {
	format scan.Format
	root   node

	nodes      int
	faults     int // records with errors of syntax
	firstFault error
}

func (s *sample) full() bool { return s.nodes >= maxNodes }

func (s *sample) isXML() bool { return s.format == scan.FormatXML }

func (s *sample) fault(err error) {
	if s.faults++; s.faults == 1 {
		s.firstFault = err
		if e, ok := err.(*scan.Error); ok {
			s.firstFault = fmt.Errorf("line %d: %w", e.Line, err)
		}
	}
}

func (s *sample) add(parent *node, n node) *node {
	n.place = s.nodes
	s.nodes++
	parent.children = append(parent.children, &n)
	return &n
}

func readSample(in *input.Input) *sample {
	s := &sample{format: in.Config.Format}
	switch s.format {
	case scan.FormatCSV:
		s.readTable(in)
	case scan.FormatXML:
		s.readXML(in)
	default:
		s.readJSON(in)
	}
	return s
}

func (s *sample) readTable(in *input.Input) {
	rows := scan.CSV{Dialect: in.Config.Dialect}
	rows.ResetReader(in, in.Start)
	header := in.Config.Dialect.Header
	columns := map[string]int{}
	for _, name := range header {
		columns[name]++
	}
	for !s.full() && rows.Next() {
		if rows.Err() != nil {
			s.fault(rows.Err())
			continue
		}
		if rows.NewHeader {
			break // the draft is for the first
		}
		row := s.add(&s.root, node{kind: scan.Object})
		for i, cell := range rows.Fields {
			n := s.add(row, node{member: true, kind: scan.Text, text: string(cell)})
			if header == nil {
				n.name, n.position = fmt.Sprint("column_", i+1), i+1
			} else {
				n.name = header[i]
			}
			if columns[n.name] > 1 {
				n.kind, n.text = scan.Invalid, "" // no field can read it
			} else if n.text == "" {
				n.kind = scan.Null
			}
		}
	}
	if !s.full() && rows.Err() != nil {
		s.fault(rows.Err())
	}
}

func (s *sample) readJSON(in *input.Input) {
	json := scan.JSON{Lines: s.format == scan.FormatJSONLines}
	json.ResetReader(in, in.Start)
	for json.Record() {
		count := len(s.root.children)
		isObject := json.Peek() == scan.Object
		if s.readValue(&json, &s.root, node{}); s.full() {
			s.root.children = s.root.children[:max(count, 1)] // a first document may hold many whole records
			return
		} else if json.Err() != nil {
			s.fault(json.Err())
		} else if !isObject {
			s.fault(fmt.Errorf("line %d: the record is not an object", json.Line()))
		}
		// Of a document that spans lines, the records before a fault stand.
		if !isObject || json.Err() != nil && !slices.ContainsFunc(s.root.children[count].children, isRecordInArray) {
			s.root.children = s.root.children[:count]
		}
	}
	if json.Err() != nil {
		s.fault(json.Err())
	}
}

func isRecordInArray(n *node) bool { return n.item && !n.isValue() }

// readValue adds one child to parent, or for the array that a member holds, one for each item.
func (s *sample) readValue(json *scan.JSON, parent *node, n node) {
	kind, text := json.Value()
	switch n.kind = kind; {
	case kind == scan.Array && !n.item && parent != &s.root:
		for !s.full() && json.Item() {
			count := len(parent.children)
			if s.readValue(json, parent, node{name: n.name, member: true, item: true}); count > 0 && (s.full() || json.Err() != nil) {
				parent.children = parent.children[:count] // its fields may be missing only here
			}
		}
	case kind == scan.Array:
		json.Leave()
		n.kind = scan.Object
		s.add(parent, n)
	case kind == scan.Object:
		object := s.add(parent, n)
		for key, ok := json.Member(); ok; key, ok = json.Member() {
			if s.readValue(json, object, node{name: string(key), member: true}); s.full() {
				return
			}
		}
	default:
		n.text = string(text)
		s.add(parent, n)
	}
}

func (s *sample) readXML(in *input.Input) {
	xml := scan.XML{Decoded: true}
	xml.ResetReader(in, in.Start)
	open := []*node{&s.root}
	var text []byte
	for token := xml.Next(); token != scan.None && !s.full(); token = xml.Next() {
		switch n := open[len(open)-1]; token {
		case scan.Start:
			n.kind, text = scan.Object, text[:0]
			n = s.add(n, node{name: string(xml.Name()), kind: scan.Text})
			for _, a := range xml.Attrs() {
				s.add(n, node{name: string(a.Name), attribute: true, kind: scan.Text, text: string(a.Value)})
			}
			open = append(open, n)
		case scan.Chars:
			text = append(text, xml.Text()...)
		case scan.End:
			if n.isValue() {
				n.text = string(scan.Trim(text))
			}
			open = open[:len(open)-1]
		}
	}
	if xml.Err() != nil && (!xml.Unclosed() || len(open) > 2) { // a wrapper need not close
		s.fault(fmt.Errorf("line %d: %w; the rest was not examined", xml.Line(), xml.Err()))
	}
	dropUnfinished(open)
}

// dropUnfinished removes the outermost open element that follows another of its name. It may be a
// record that lacks fields only because reading stopped inside it.
func dropUnfinished(open []*node) {
	for _, parent := range open[:len(open)-1] {
		if n := len(parent.children); n > 1 && parent.children[n-2].name == parent.children[n-1].name {
			parent.children = parent.children[:n-1]
			return
		}
	}
}
