package evtx

// A record is binary XML: mostly the name of a template, and values for its blanks. One of those
// values is often binary XML again. A chunk holds each template and each name once, where it is first
// used, and later uses give that offset. This file parses the tokens into nodes.

import (
	"cmp"
	"errors"
	"fmt"
)

const (
	tokenEnd = iota
	tokenOpen
	tokenCloseStart
	tokenCloseEmpty
	tokenClose
	tokenText
	tokenAttribute
	tokenCDATA
	tokenCharacter
	tokenEntity
	tokenTarget
	tokenInstruction
	tokenInstance
	tokenBlank
	tokenOptionalBlank
	tokenFragment

	tokenMore = 0x40 // a flag; on tokenOpen, it says that there are attributes
)

// Templates can use each other many times over, so a few bytes could stand for any amount of text.
// Work is counted in bytes, and a node as nodeCost of them.
const (
	maxDepth     = 64
	nodeCost     = 64
	recordBudget = 4 << 20
	chunkBudget  = 32 << 20
)

var (
	errShort = errors.New("is cut short, or points outside its chunk")
	errDeep  = fmt.Errorf("is nested more than %d deep", maxDepth)
	errLarge = errors.New("expands to more than any event does")
)

// node is an element, an attribute, text, a blank or an instance, as its token says.
type node struct {
	token      byte
	text       string // or the name; escaped for JSON
	index      int    // of a blank's value, or of an instance's template in the chunk
	attributes []node
	content    []node
	values     []value // of an instance
}

// decoder turns the records of a chunk into JSON. After a fault, all of its methods return soon.
type decoder struct {
	data      []byte // the chunk
	names     map[int]string
	templates map[int][]node
	reserve   int // of the chunk's budget

	err      error
	budget   int
	depth    int
	values   []value
	elements []element
	text     []byte // of elements
}

func (d *decoder) reset(chunk []byte) {
	if d.names == nil {
		d.names, d.templates = map[int]string{}, map[int][]node{}
	}
	clear(d.names)
	clear(d.templates)
	d.data, d.reserve = chunk, chunkBudget
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// spend reports whether to go on.
func (d *decoder) spend(cost int) bool {
	if d.budget -= cost; d.budget < 0 {
		d.fail(errLarge)
	}
	return d.err == nil
}

// enter reports whether to go on. Either way, leave follows it.
func (d *decoder) enter() bool {
	if d.depth++; d.depth > maxDepth {
		d.fail(errDeep)
	}
	return d.spend(nodeCost)
}

func (d *decoder) leave() { d.depth-- }

// parser reads a stretch of the chunk. Past its end it fails, and gives zeros.
type parser struct {
	*decoder
	at, end    int
	inTemplate bool
}

func (p *parser) take(n int) []byte {
	if n < 0 || p.at < 0 || n > p.end-p.at {
		p.fail(errShort)
		return nil
	}
	p.at += n
	return p.data[p.at-n : p.at]
}

func (p *parser) number(size int) int { return int(unsigned(p.take(size))) }

func (p *parser) peek() byte {
	if p.err != nil || p.at >= p.end {
		return tokenEnd
	}
	return p.data[p.at] &^ tokenMore
}

// counted reads text that follows its length.
func (p *parser) counted() string {
	text := p.take(2 * p.number(2))
	if !p.spend(len(text)) {
		return ""
	}
	return string(appendUTF16(nil, text))
}

func (p *parser) name() string {
	const link = 6 // to the next name in a hash table, and the hash
	offset := p.number(4)
	name, known := p.names[offset]
	if !known {
		at := parser{decoder: p.decoder, at: offset, end: len(p.data)}
		at.take(link)
		if name = at.counted(); p.err == nil {
			p.names[offset] = name
		}
	}
	if offset == p.at {
		p.take(link)
		p.take(2*p.number(2) + 2)
	}
	return name
}

// fragment parses a record, a template, or a value that is binary XML.
func (p *parser) fragment() []node {
	for p.peek() == tokenFragment {
		p.take(4)
	}
	for p.peek() == tokenTarget {
		p.skipInstruction()
	}
	switch p.peek() {
	case tokenEnd:
		return nil
	case tokenOpen:
		return []node{p.element()}
	case tokenInstance:
		return []node{p.instance()}
	default:
		p.unexpected()
		return nil
	}
}

func (p *parser) unexpected() {
	if token := p.take(1); token != nil {
		p.fail(fmt.Errorf("has the byte %#02x where no such token can stand", token[0]))
	}
}

func (p *parser) skipInstruction() {
	p.take(1)
	if p.name(); p.peek() == tokenInstruction {
		p.take(1)
		p.counted()
	}
}

func (p *parser) element() node {
	defer p.leave()
	if !p.enter() {
		return node{}
	}
	hasAttributes := p.number(1)&tokenMore != 0
	// In a template, two bytes name a value that the element depends on. Elsewhere only some writers
	// put them, and they then make the size that follows look too large for a chunk.
	if size := uint32(p.number(4)); p.inTemplate || size >= chunkSize {
		p.take(2)
	}
	n := node{token: tokenOpen, text: p.name()}
	if hasAttributes {
		p.take(4)
	}
	for p.peek() == tokenAttribute && p.spend(nodeCost) {
		p.take(1)
		n.attributes = append(n.attributes, node{token: tokenAttribute, text: p.name(), content: p.content()})
	}
	closer := byte(tokenCloseEmpty)
	if p.peek() == tokenCloseStart {
		p.take(1)
		n.content, closer = p.content(), tokenClose
	}
	if p.peek() != closer {
		p.unexpected()
	}
	p.take(1)
	return n
}

// content parses what an element or an attribute holds.
func (p *parser) content() (nodes []node) {
	for p.spend(nodeCost) {
		n := node{token: tokenText}
		switch p.peek() {
		case tokenOpen:
			n = p.element()
		case tokenInstance:
			n = p.instance()
		case tokenText:
			p.take(2) // with a type, which is always text
			n.text = p.counted()
		case tokenCDATA:
			p.take(1)
			n.text = p.counted()
		case tokenCharacter:
			p.take(1)
			n.text = string(appendRune(nil, rune(p.number(2))))
		case tokenEntity:
			p.take(1)
			n.text = entity(p.name())
		case tokenBlank, tokenOptionalBlank:
			p.take(1)
			n.token, n.index = tokenBlank, p.number(2)
			p.take(1) // a type, but the value has its own
		case tokenTarget:
			p.skipInstruction()
			continue
		default:
			return nodes
		}
		nodes = append(nodes, n)
	}
	return nil
}

var entities = map[string]string{"amp": "&", "lt": "<", "gt": ">", "apos": "'", "quot": `\"`}

func entity(name string) string { return cmp.Or(entities[name], "&"+name+";") }

// templateHeaderSize covers a link to the next template in a hash table, and a GUID. The size follows.
const templateHeaderSize = 20

func (p *parser) instance() node {
	p.take(6) // the token, a version, and the start of the template's GUID
	n := node{token: tokenInstance, index: p.number(4)}
	if n.index == p.at {
		p.take(templateHeaderSize)
		p.take(p.number(4))
	}
	count := uint32(p.number(4))
	types := p.take(4 * int(min(count, chunkSize)))
	if !p.spend(4 * len(types)) {
		return n
	}
	first := len(p.values)
	for ; len(types) > 0; types = types[4:] {
		v := value{kind: types[2], at: p.at}
		v.data = p.take(int(le.Uint16(types)))
		p.values = append(p.values, v)
	}
	if n.values = p.values[first:]; p.inTemplate {
		n.values = append([]value(nil), n.values...) // it outlives the record
	}
	return n
}

func (d *decoder) template(offset int) []node {
	nodes, known := d.templates[offset]
	if known {
		return nodes
	}
	p := parser{decoder: d, at: offset, end: len(d.data), inTemplate: true}
	p.take(templateHeaderSize)
	size := len(p.take(p.number(4)))
	p.at, p.end = p.at-size, p.at
	if nodes = p.fragment(); len(nodes) == 0 {
		d.fail(errors.New("has an empty template"))
	}
	if d.err == nil {
		d.templates[offset] = nodes
	}
	return nodes
}
