package sigma

import (
	"slices"
	"strings"
)

// expr is a condition: a test, or an operator with its parts. A test on an absent field is null. AND
// and OR treat that as Sigma treats false, so only negation has to be spelled with care.
type expr struct {
	op    string // AND, OR, or negation; empty for a test
	parts []*expr

	text  string   // of a test
	items []string // that follow it in parentheses, if any

	size, depth int // roughly, of its text
}

const negation = "IS NOT TRUE"

func test(text string, items ...string) *expr {
	e := &expr{text: text, items: items, size: len(text)}
	for _, item := range items {
		e.size += len(item) + len(", ")
	}
	return e
}

func and(parts ...*expr) *expr { return join("AND", parts) }
func or(parts ...*expr) *expr  { return join("OR", parts) }

func not(e *expr) *expr {
	if e.op == negation {
		return e.parts[0]
	}
	return &expr{op: negation, parts: []*expr{e}, size: e.size + len(negation), depth: e.depth + 1}
}

// longestChain bounds the operands of one operator, since the compiler counts a long chain as nesting.
const longestChain = 30

func join(op string, parts []*expr) *expr {
	var flat []*expr
	for _, part := range parts {
		if part.op == op {
			flat = append(flat, part.parts...)
		} else {
			flat = append(flat, part)
		}
	}
	for len(flat) > 1 {
		var groups []*expr
		for chunk := range slices.Chunk(flat, longestChain) {
			groups = append(groups, chain(op, chunk))
		}
		flat = groups
	}
	return flat[0]
}

func chain(op string, parts []*expr) *expr {
	if len(parts) == 1 {
		return parts[0]
	}
	e := &expr{op: op, parts: parts}
	for _, part := range parts {
		e.size, e.depth = e.size+part.size+len(" AND "), max(e.depth, part.depth)
	}
	e.depth += 1 + len(parts)/10
	return e
}

const lineWidth = 100

// write spells the condition, on one line if it is short.
func (e *expr) write(b *strings.Builder, indent string) {
	switch e.op {
	case "":
		b.WriteString(e.text)
		e.writeItems(b, indent+"  ")
	case negation:
		e.parts[0].writeEnclosed(b, indent)
		b.WriteString(" " + negation)
	default:
		for i, part := range e.parts {
			if i > 0 && e.size > lineWidth {
				b.WriteString("\n" + indent + e.op + " ")
			} else if i > 0 {
				b.WriteString(" " + e.op + " ")
			}
			if part.op == "" || part.op == negation {
				part.write(b, indent)
			} else {
				part.writeEnclosed(b, indent)
			}
		}
	}
}

func (e *expr) writeEnclosed(b *strings.Builder, indent string) {
	b.WriteByte('(')
	e.write(b, indent+"  ")
	b.WriteByte(')')
}

func (e *expr) writeItems(b *strings.Builder, indent string) {
	if len(e.items) == 0 {
		return
	}
	b.WriteByte('(')
	column := len(indent) + len(e.text)
	for i, item := range e.items {
		if i > 0 && column+len(item) > lineWidth {
			b.WriteString(",\n" + indent)
			column = len(indent)
		} else if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(item)
		column += len(item) + len(", ")
	}
	b.WriteByte(')')
}
