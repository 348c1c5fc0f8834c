package evtx

// A record's nodes are expanded into elements, which are written in the shape of evtx_dump's JSON.
// An element is its text, or null, or an object of "#attributes", its children and "#text".
// <Data Name="User"> is the member "User". Children with one name make an array.

import (
	"errors"
	"fmt"
)

// element is an element or an attribute, with its blanks filled. Links are indexes, with 0 for none.
type element struct {
	name       []byte
	text       []byte // as JSON, less any quotes
	form       form
	attributes list
	children   list
	next       int
	named      bool // by its attribute Name
	written    bool
}

type list struct{ first, last int }

// form says how text is written.
type form byte

const (
	null form = iota
	bare      // a number, a boolean or an array
	quoted
)

// appendJSON appends the record whose binary XML lies between two indexes of the chunk.
func (d *decoder) appendJSON(out []byte, start, end int) ([]byte, error) {
	allowed := min(recordBudget, d.reserve)
	d.err, d.budget = nil, allowed
	d.values, d.text, d.elements = d.values[:0], d.text[:0], append(d.elements[:0], element{})
	p := parser{decoder: d, at: start, end: end}
	if d.expand(0, p.fragment(), nil); d.elements[0].children.first == 0 {
		d.fail(errors.New("is empty"))
	}
	out = d.appendElement(out, &d.elements[0])
	d.reserve -= allowed - d.budget
	return out, d.err
}

// expand adds the elements among some nodes to the children of parent.
func (d *decoder) expand(parent int, nodes []node, values []value) {
	defer d.leave()
	if !d.enter() {
		return
	}
	for i := 0; i < len(nodes) && d.spend(1); i++ {
		switch n := &nodes[i]; n.token {
		case tokenOpen:
			d.expandElement(parent, n, values)
		case tokenInstance:
			d.expand(parent, d.template(n.index), n.values)
		case tokenBlank:
			if v := d.fill(n, values); v.kind == typeXML {
				p := parser{decoder: d, at: v.at, end: v.at + len(v.data)}
				d.expand(parent, p.fragment(), nil)
			}
		}
	}
}

func (d *decoder) fill(blank *node, values []value) value {
	if blank.index >= len(values) {
		d.fail(fmt.Errorf("has %d values, and its template asks for value %d", len(values), blank.index+1))
		return value{}
	}
	return values[blank.index]
}

func (d *decoder) expandElement(parent int, n *node, values []value) {
	e := d.withText(n, values)
	for i := range n.attributes {
		switch a := d.withText(&n.attributes[i], values); {
		case len(a.text) == 0:
		case string(a.name) == "Name" && a.form == quoted && (n.text == "Data" || n.text == "ComplexData"):
			e.name, e.named = a.text, true
		case string(a.name) == "Qualifiers" && n.text == "EventID":
			// Set beside it, as evtx_dump can, so that one path reads the id of every event.
			holder := element{name: []byte("EventID_attributes")}
			holder.children = d.link(list{}, a)
			children := d.link(d.elements[parent].children, holder)
			d.elements[parent].children = children
		default:
			e.attributes = d.link(e.attributes, a)
		}
	}
	children := d.link(d.elements[parent].children, e)
	d.elements[parent].children = children
	if len(n.content) > 0 {
		d.expand(children.last, n.content, values)
	}
}

func (d *decoder) link(l list, e element) list {
	at := len(d.elements)
	if d.elements = append(d.elements, e); l.first == 0 {
		return list{at, at}
	}
	d.elements[l.last].next = at
	return list{l.first, at}
}

// withText makes an element of a node's name and text.
func (d *decoder) withText(n *node, values []value) (e element) {
	if !d.spend(nodeCost + len(n.text)) {
		return e
	}
	start := len(d.text)
	d.text = append(d.text, n.text...)
	e.name, start = d.text[start:], len(d.text)
	for i := range n.content {
		before, part := len(d.text), null
		switch c := &n.content[i]; c.token {
		case tokenText:
			d.text, part = append(d.text, c.text...), quoted
		case tokenBlank:
			var err error
			if d.text, part, err = d.fill(c, values).append(d.text, len(n.content) == 1); err != nil {
				d.fail(fmt.Errorf("has in %s %w", n.text, err))
			}
		}
		if !d.spend(1 + len(d.text) - before) {
			break
		}
		if e.form == null {
			e.form = part
		} else if part != null {
			e.form = quoted
		}
	}
	e.text = d.text[start:]
	return e
}

func (d *decoder) appendElement(out []byte, e *element) []byte {
	if e.attributes.first == 0 && e.children.first == 0 {
		return e.appendText(out)
	}
	out = append(out, '{')
	if e.attributes.first != 0 {
		out = append(closeList(d.appendMembers(append(out, `"#attributes":{`...), e.attributes), '}'), ',')
	}
	if out = d.appendMembers(out, e.children); len(e.text) > 0 {
		out = append(e.appendText(append(out, `"#text":`...)), ',')
	}
	return closeList(out, '}')
}

// appendMembers puts a comma after each member.
func (d *decoder) appendMembers(out []byte, l list) []byte {
	for at := l.first; at != 0 && d.err == nil; at = d.elements[at].next {
		e := &d.elements[at]
		if e.written {
			continue
		}
		out = append(append(append(out, '"'), e.name...), `":`...)
		// evtx_dump puts the values of classic events, which have no names, under Data/#text.
		unnamed := string(e.name) == "Data" && e.form != null && e.attributes.first == 0 && e.children.first == 0 && !e.named
		if unnamed {
			out = append(out, `{"#text":`...)
		}
		if twin := d.nextNamed(e); twin == nil {
			out = d.appendElement(out, e)
		} else {
			out = append(d.appendElement(append(out, '['), e), ',')
			for ; twin != nil; twin = d.nextNamed(twin) {
				out, twin.written = append(d.appendElement(out, twin), ','), true
			}
			out = closeList(out, ']')
		}
		if unnamed {
			out = append(out, '}')
		}
		out = append(out, ',')
	}
	return out
}

// nextNamed returns the next sibling with the same name, or nil.
func (d *decoder) nextNamed(e *element) *element {
	for at := e.next; at != 0 && d.spend(1); at = d.elements[at].next {
		if string(d.elements[at].name) == string(e.name) {
			return &d.elements[at]
		}
	}
	return nil
}

func (e *element) appendText(out []byte) []byte {
	switch e.form {
	case null:
		return append(out, "null"...)
	case quoted:
		return append(append(append(out, '"'), e.text...), '"')
	}
	return append(out, e.text...)
}

// closeList puts a bracket in the place of a last comma.
func closeList(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
