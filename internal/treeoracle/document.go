// Package treeoracle is the tests' plain reading of tree patterns. It builds each document's whole
// tree with the standard library, and shares nothing with nfa/tree or the decoders.
package treeoracle

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// Node is an element, an attribute, a record or a member.
type Node struct {
	Prefix, Name string
	Text         string
	HasText      bool // false for null, objects and lists
	Null         bool
	XML          bool

	Parent               *Node
	Attributes, Children []*Node
	Source               *Node // of the top of the JSON inside a text: the node that has the text
	inside               *Node
	start, end           int // the order in which nodes open and close
}

func (n *Node) add(child *Node) *Node {
	child.Parent, n.Children = n, append(n.Children, child)
	return child
}

// number sets the order of n and all under it, and returns the next free number.
func (n *Node) number(next int) int {
	n.start, next = next, next+1
	for _, a := range n.Attributes {
		next = a.number(next)
	}
	for _, c := range n.Children {
		next = c.number(next)
	}
	n.end = next
	return next + 1
}

// ParseXML returns the top-level elements of data.
func ParseXML(data []byte) ([]*Node, error) {
	d := xml.NewDecoder(bytes.NewReader(data))
	top := &Node{}
	at := top
	for {
		token, err := d.RawToken()
		if err == io.EOF && at == top {
			return top.Children, nil
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			at = at.add(&Node{Prefix: token.Name.Space, Name: token.Name.Local, HasText: true, XML: true})
			for _, a := range token.Attr {
				if a.Name.Space != "xmlns" && a.Name != (xml.Name{Local: "xmlns"}) {
					at.Attributes = append(at.Attributes, &Node{
						Prefix: a.Name.Space, Name: a.Name.Local, Text: a.Value, HasText: true, XML: true, Parent: at,
					})
				}
			}
		case xml.EndElement:
			if at == top || token.Name != (xml.Name{Space: at.Prefix, Local: at.Name}) {
				return nil, errors.New("an end tag does not match")
			}
			at.Text, at = strings.Trim(at.Text, " \t\r\n"), at.Parent
		case xml.CharData:
			for n := at; n != top; n = n.Parent {
				n.Text += string(token)
			}
		}
	}
}

// ParseJSON returns the records of data.
func ParseJSON(data []byte) ([]*Node, error) {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	top := &Node{}
	for {
		if err := readMember(d, top, ""); err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
	}
	for _, record := range top.Children {
		for _, member := range record.Children {
			if member.Name == "type" {
				record.Name = member.Text
				break
			}
		}
	}
	return top.Children, nil
}

// readMember adds one child to parent, or one for each item of an array.
func readMember(d *json.Decoder, parent *Node, key string) error {
	token, err := d.Token()
	switch {
	case err != nil:
		return err
	case token == json.Delim('['):
		err = readItems(d, parent, key)
	default:
		err = readValue(d, token, parent.add(&Node{Name: key}))
	}
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

func readItems(d *json.Decoder, parent *Node, key string) error {
	for {
		token, err := d.Token()
		if err != nil || token == json.Delim(']') {
			return err
		}
		if err := readValue(d, token, parent.add(&Node{Name: key})); err != nil {
			return err
		}
	}
}

func readValue(d *json.Decoder, token json.Token, n *Node) error {
	switch token := token.(type) {
	case nil:
		n.Null = true
	case string:
		n.Text, n.HasText = token, true
	case json.Number:
		n.Text, n.HasText = string(token), true
	case bool:
		n.Text, n.HasText = map[bool]string{true: "true", false: "false"}[token], true
	case json.Delim:
		if token == '[' {
			return readItems(d, n, n.Name)
		}
		for {
			key, err := d.Token()
			if err != nil || key == json.Delim('}') {
				return err
			}
			if err := readMember(d, n, key.(string)); err != nil {
				return err
			}
		}
	}
	return nil
}

// json returns the nodes in the text of n.
func (n *Node) json() []*Node {
	if n.inside == nil {
		n.inside = &Node{Source: n}
		if n.HasText && json.Valid([]byte(n.Text)) {
			d := json.NewDecoder(strings.NewReader(n.Text))
			d.UseNumber()
			_ = readMember(d, n.inside, "") // it is valid
			n.inside.number(0)
		}
	}
	return n.inside.Children
}

// place orders nodes, of which those inside a text stand where the text does.
func (n *Node) place() []int {
	top := n
	for top.Parent != nil {
		top = top.Parent
	}
	if top.Source == nil {
		return []int{n.start}
	}
	return append(top.Source.place(), n.start)
}
