package setfile

// A table in JSON or XML is read a document at a time, into a list of its nodes. Its rows are the
// outermost objects or elements that have the key, so any wrappers around them are passed through.

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

type tree struct {
	nodes []node // each before its children
	bytes []byte // their names and texts
}

type node struct {
	name, text         span
	end                int // the next node that is not under it
	line               int
	isValue, attribute bool
}

type span struct{ from, to int }

func (t *tree) keep(text []byte) span {
	t.bytes = append(t.bytes, text...)
	return span{len(t.bytes) - len(text), len(t.bytes)}
}

func (t *tree) at(s span) []byte { return t.bytes[s.from:s.to] }

// find returns the value at the end of a path, or 0. A name with dots stands for several steps.
func (t *tree) find(parent int, path string) (found int) {
	for i := parent + 1; i < t.nodes[parent].end; i = t.nodes[i].end {
		n := &t.nodes[i]
		switch rest, leads := strings.CutPrefix(path, scan.String(t.at(n.name))); {
		case !leads:
		case rest == "" && n.isValue && n.attribute:
			found = i // unless an element has the name too
		case rest == "" && n.isValue:
			return i
		case rest != "" && rest[0] == '.':
			if inner := t.find(i, rest[1:]); inner != 0 {
				return inner
			}
		}
	}
	return found
}

func (r *reader) readJSON() error {
	json := scan.JSON{Lines: r.in.Config.Format == scan.FormatJSONLines}
	json.ResetReader(r.in, r.in.Start)
	paths := r.paths()
	for json.Record() && json.Err() == nil {
		if r.line = json.Line(); json.Peek() != scan.Object {
			return errors.New("a row must be an object")
		}
		if r.addJSON(&json, span{}); json.Err() != nil {
			break
		}
		if err := r.endDocument(paths); err != nil {
			return err
		}
	}
	return json.Err()
}

// addJSON adds a node for a value, or for each item of an array.
func (t *tree) addJSON(json *scan.JSON, name span) {
	kind, text := json.Value()
	at := len(t.nodes)
	switch kind {
	case scan.Array:
		for json.Item() {
			t.addJSON(json, name)
		}
	case scan.Object:
		t.nodes = append(t.nodes, node{name: name, line: json.Line()})
		for key, ok := json.Member(); ok; key, ok = json.Member() {
			t.addJSON(json, t.keep(key))
		}
		t.nodes[at].end = len(t.nodes)
	case scan.Text, scan.Number, scan.Bool:
		t.nodes = append(t.nodes, node{name: name, text: t.keep(text), end: at + 1, isValue: true})
	}
}

func (r *reader) readXML() error {
	xml := scan.XML{Decoded: true}
	xml.ResetReader(r.in, r.in.Start)
	paths := r.paths()
	var open []int
	var text []byte
	for token := xml.Next(); token != scan.None; token = xml.Next() {
		switch token {
		case scan.Start:
			if len(open) > 0 {
				r.nodes[open[len(open)-1]].isValue = false
			}
			open, text = append(open, len(r.nodes)), text[:0]
			r.nodes = append(r.nodes, node{name: r.keep(xml.Name()), line: xml.Line(), isValue: true})
			for _, a := range xml.Attrs() {
				r.nodes = append(r.nodes, node{name: r.keep(a.Name), text: r.keep(a.Value), end: len(r.nodes) + 1, isValue: true, attribute: true})
			}
		case scan.Chars:
			text = append(text, xml.Text()...)
		case scan.End:
			n := &r.nodes[open[len(open)-1]]
			n.text, n.end, text = r.keep(scan.Trim(text)), len(r.nodes), text[:0]
			if open = open[:len(open)-1]; len(open) > 0 {
				continue
			}
			if err := r.endDocument(paths); err != nil {
				return err
			}
		}
	}
	return xml.Err()
}

func (r *reader) paths() (paths []string) {
	for _, column := range r.Columns {
		paths = append(paths, heading(column))
	}
	return paths
}

func (r *reader) endDocument(paths []string) error {
	count, err := r.addRows(0, paths)
	if isEmptyWrapper := r.nodes[0].isValue || len(r.nodes) == 1; err == nil && count == 0 && !isEmptyWrapper {
		r.line, err = r.nodes[0].line, fmt.Errorf("nothing here has the key %s", paths[0])
	}
	r.nodes, r.bytes = r.nodes[:0], r.bytes[:0]
	return err
}

// addRows adds a node as a row, or else the rows under it.
func (r *reader) addRows(parent int, paths []string) (count int, err error) {
	cell := func(column int) ([]byte, bool) {
		found := r.find(parent, paths[column])
		text := r.at(r.nodes[found].text)
		isBlank := len(text) == 0 && r.in.Config.Format == scan.FormatXML && r.Columns[column].Optional
		return text, found != 0 && !isBlank
	}
	if r.find(parent, paths[0]) == 0 {
		for i := parent + 1; i < r.nodes[parent].end && err == nil; i = r.nodes[i].end {
			var more int
			more, err = r.addRows(i, paths)
			count += more
		}
		isRow := false // that lacks its key
		for _, path := range paths[1:] {
			isRow = isRow || count == 0 && r.find(parent, path) != 0
		}
		if err != nil || !isRow {
			return count, err
		}
	}
	r.line = r.nodes[parent].line
	return 1, r.addRow(cell)
}
