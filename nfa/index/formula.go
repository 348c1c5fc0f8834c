package index

// Formulas form an and-inverter graph: the only inner node is AND, any edge may negate, and OR is an
// AND with every edge negated. Equal nodes are made once, so equal formulas are equal numbers.
//
// An AND merges the atoms that it has on one subject: ranges always, and sets of literals where they
// are negated. So x >= 5 AND x < 9 is one atom, and so is an OR of any number of texts.

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// formula is twice the number of a node, plus one if it is negated.
type formula int32

const (
	always formula = 0 // an AND of nothing
	never  formula = 1
)

func (f formula) not() formula      { return f ^ 1 }
func (f formula) negated() bool     { return f&1 != 0 }
func (f formula) positive() formula { return f &^ 1 }

func (f formula) negatedIf(negate bool) formula {
	if negate {
		return f.not()
	}
	return f
}

type nodeKind uint8

const (
	andNode nodeKind = iota
	atomNode
	patternNode
	opaqueNode
	sharedNode // its one operand, judged at most once an event
)

// effort is the dearest kind of test under a node.
type effort uint8

const (
	lookup effort = iota
	lookups
	patternRun
	opaqueCall
)

type node struct {
	kind   nodeKind
	effort effort
	size   int // the tests under it, counted no further than largestMerged

	operands []formula

	subject  *subject
	ranges   []Range
	literals []literalID // sorted
	pattern  *Pattern

	expr ir.Expr // of an opaqueNode, with its number and the value that it must have
	id   exprID
	want bool
}

type literalID int32

type subjectLiteral struct {
	subject *subject
	Literal
}

// largestMerged bounds what is copied into a new node. A large set may serve many conditions, and
// must not be copied for each.
const largestMerged = 256

type formulas struct {
	nodes      []*node
	known      map[string]formula
	literals   []subjectLiteral
	literalIDs map[subjectLiteral]literalID
	key        []byte
}

func newFormulas() *formulas {
	return &formulas{nodes: []*node{{}}, known: map[string]formula{}, literalIDs: map[subjectLiteral]literalID{}}
}

func (g *formulas) node(f formula) *node { return g.nodes[f>>1] }

func (g *formulas) intern(n node) formula {
	g.key = n.appendKey(g.key[:0])
	f, ok := g.known[string(g.key)]
	if !ok {
		added := n
		f, added.size = formula(2*len(g.nodes)), max(n.size, 1)
		g.known[string(g.key)], g.nodes = f, append(g.nodes, &added)
	}
	return f
}

func (n *node) appendKey(key []byte) []byte {
	put := func(number int64) { key = binary.AppendVarint(key, number) }
	flag := func(set bool) { put(int64(always.negatedIf(set))) }
	if put(int64(n.kind)); n.subject != nil {
		put(int64(n.subject.id))
	}
	for _, f := range n.operands {
		put(int64(f))
	}
	for _, r := range n.ranges {
		put(r.Low)
		put(r.High)
	}
	for _, id := range n.literals {
		put(int64(id))
	}
	switch n.kind {
	case patternNode:
		put(int64(n.pattern.Casing))
		put(int64(n.pattern.Syntax))
		key = append(key, n.pattern.Source...)
	case opaqueNode:
		put(int64(n.id))
		flag(n.want)
	}
	return key
}

// present holds unless the subject is null.
func (g *formulas) present(s *subject) formula {
	switch {
	case s.neverNull():
		return always
	case s.Domain == Texts:
		return g.intern(node{kind: atomNode, subject: s})
	}
	return g.intern(node{kind: atomNode, subject: s, ranges: []Range{everyKey}})
}

func (g *formulas) inRanges(s *subject, ranges []Range) formula {
	switch {
	case len(ranges) == 0:
		return never
	case ranges[0] == everyKey:
		return g.present(s)
	}
	return g.intern(node{kind: atomNode, subject: s, ranges: ranges})
}

// shows holds if a text has any of the literals.
func (g *formulas) shows(s *subject, literals ...Literal) formula {
	var ids []literalID
	for _, l := range literals {
		if l.Text == "" && l.Place != Whole {
			return g.present(s)
		}
		if !l.possible() {
			continue
		}
		id, known := g.literalIDs[subjectLiteral{s, l}]
		if !known {
			id = literalID(len(g.literals))
			g.literalIDs[subjectLiteral{s, l}], g.literals = id, append(g.literals, subjectLiteral{s, l})
		}
		ids = append(ids, id)
	}
	return g.showsIDs(s, ids)
}

func (g *formulas) showsIDs(s *subject, ids []literalID) formula {
	if len(ids) == 0 {
		return never
	}
	slices.Sort(ids)
	return g.intern(node{kind: atomNode, subject: s, literals: slices.Compact(ids)})
}

func (g *formulas) pattern(s *subject, p Pattern) formula {
	return g.intern(node{kind: patternNode, effort: patternRun, subject: s, pattern: &p})
}

func (g *formulas) opaque(e ir.Expr, id exprID, want bool) formula {
	return g.intern(node{kind: opaqueNode, effort: opaqueCall, expr: e, id: id, want: want})
}

func (g *formulas) shared(f formula) formula {
	return g.intern(node{kind: sharedNode, effort: g.node(f).effort, operands: []formula{f.positive()}}).negatedIf(f.negated())
}

func (g *formulas) or(operands ...formula) formula {
	negations := make([]formula, len(operands))
	for i, f := range operands {
		negations[i] = f.not()
	}
	return g.and(negations...).not()
}

// and puts cheap operands first. Those with opaque tests keep their order, as one may guard the next.
func (g *formulas) and(operands ...formula) formula {
	var flat []formula
	for _, f := range operands {
		if n := g.node(f); n.kind == andNode && !f.negated() && len(n.operands) <= largestMerged {
			flat = append(flat, n.operands...)
		} else {
			flat = append(flat, f)
		}
	}
	flat = slices.DeleteFunc(g.mergeAtoms(flat), func(f formula) bool { return f == always })
	slices.SortStableFunc(flat, func(a, b formula) int {
		x, y := g.node(a).effort, g.node(b).effort
		if x != y || x == opaqueCall {
			return cmp.Compare(x, y)
		}
		return cmp.Compare(a, b)
	})
	switch flat = slices.Compact(flat); {
	case len(flat) == 0:
		return always
	case len(flat) == 1 || flat[0] == never:
		return flat[0]
	}
	n := node{kind: andNode, effort: lookups, operands: flat}
	for _, f := range flat {
		n.effort, n.size = max(n.effort, g.node(f).effort), min(n.size+g.node(f).size, largestMerged)
	}
	return g.intern(n)
}

// mergeAtoms returns the operands of an AND, with one atom for those that it can merge on a subject.
func (g *formulas) mergeAtoms(operands []formula) (merged []formula) {
	var atoms []formula
	for _, f := range operands {
		n := g.node(f)
		if items := len(n.ranges) + len(n.literals); items > 0 && items <= largestMerged && (n.ranges != nil || f.negated()) {
			atoms = append(atoms, f)
		} else {
			merged = append(merged, f)
		}
	}
	slices.SortStableFunc(atoms, func(a, b formula) int { return cmp.Compare(g.node(a).subject.id, g.node(b).subject.id) })
	for len(atoms) > 0 {
		same := 1
		for same < len(atoms) && g.node(atoms[same]).subject == g.node(atoms[0]).subject {
			same++
		}
		merged, atoms = append(merged, g.allOf(atoms[:same])), atoms[same:]
	}
	return merged
}

// allOf is the AND of atoms on one subject.
func (g *formulas) allOf(atoms []formula) formula {
	if len(atoms) == 1 {
		return atoms[0]
	}
	var literals []literalID
	var excluded []Range
	allowsNull := true
	for _, f := range atoms {
		if n := g.node(f); f.negated() {
			literals, excluded = append(literals, n.literals...), append(excluded, n.ranges...)
		} else {
			excluded, allowsNull = append(excluded, complement(n.ranges)...), false
		}
	}
	switch s := g.node(atoms[0]).subject; {
	case s.Domain == Texts:
		return g.showsIDs(s, literals).not()
	case allowsNull:
		return g.inRanges(s, union(excluded)).not()
	default:
		return g.inRanges(s, complement(union(excluded)))
	}
}
