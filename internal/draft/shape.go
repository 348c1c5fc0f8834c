package draft

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/runtime/scan"
)

// shape is what all the nodes at one path have in common.
type shape struct {
	name      string
	attribute bool
	member    bool // as for a node
	position  int
	parent    *shape
	children  []*shape
	byName    map[string]*shape

	nodes        []*node
	fewest, most int // under one parent that has any
	inArray      bool
	tuple        bool // see isTuple

	// pair is set where each node is a name and a value, as <Data Name="user">ann</Data> is.
	pair *pair
}

type pair struct {
	name  *shape
	value *shape // nil for the node's own text
}

func (n *node) label() string {
	if n.attribute {
		return "@\x00" + n.name // no member can be mistaken for it
	}
	return n.name
}

func shapeOf(root *node) *shape {
	top := &shape{}
	top.add(root)
	top.classify()
	return top
}

func (s *shape) add(n *node) {
	s.nodes, s.inArray = append(s.nodes, n), s.inArray || n.item
	if len(n.children) == 0 {
		return
	}
	counts := map[*shape]int{}
	for _, child := range n.children {
		c := s.byName[child.label()]
		if c == nil {
			c = &shape{name: child.name, attribute: child.attribute, member: child.member, position: child.position, parent: s, fewest: len(n.children)}
			if s.byName == nil {
				s.byName = map[string]*shape{}
			}
			s.children, s.byName[child.label()] = append(s.children, c), c
		}
		counts[c]++
		c.add(child)
	}
	for c, count := range counts {
		c.fewest, c.most = min(c.fewest, count), max(c.most, count)
	}
}

func (s *shape) repeats() bool { return s.most > 1 || s.inArray }

func (s *shape) classify() {
	for _, c := range s.children {
		c.classify()
	}
	s.tuple = s.isTuple()
	among := func(names ...string) *shape {
		if i := slices.IndexFunc(s.children, func(c *shape) bool { return slices.Contains(names, strings.ToLower(c.name)) }); i >= 0 {
			return s.children[i]
		}
		return nil
	}
	name, value := among("name", "key", "valuename"), among("value")
	if s.parent == nil || s.parent.parent == nil || name == nil || len(name.nodes) != len(s.nodes) || name.children != nil {
		return
	}
	hasText := slices.ContainsFunc(s.nodes, func(n *node) bool { return n.text != "" })
	if value != nil && len(s.children) == 2 && (value.children == nil || value.isTelemetryValue()) && (s.repeats() || value.attribute) {
		s.pair = &pair{name, value}
	} else if len(s.children) == 1 && hasText {
		s.pair = &pair{name: name}
	}
}

// child returns n's first child of a shape, or nil.
func (n *node) child(s *shape) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == s.name && c.attribute == s.attribute }); i >= 0 {
		return n.children[i]
	}
	return nil
}

// isTuple holds for arrays such as a point's coordinates, where each position has its own meaning.
func (s *shape) isTuple() bool {
	return s.inArray && s.fewest > 1 && s.most <= 4 && !slices.ContainsFunc(s.nodes, func(n *node) bool { return n.kind != scan.Number && n.kind != scan.Null })
}

// ownValues counts the children that hold a value and nothing else.
func (s *shape) ownValues() (count int) {
	for _, c := range s.children {
		if c.children == nil {
			count++
		}
	}
	return count
}

// steps returns the shapes from a document down to s.
func (s *shape) steps() (steps []*shape) {
	for ; s.parent != nil; s = s.parent {
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	return steps
}
