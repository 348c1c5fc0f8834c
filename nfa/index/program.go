package index

// A formula is compiled from its last test to its first, each with the places to go on to, as for the
// jumps of && and ||. Equal branches are made once. Three things keep the work of an event from
// growing with the rule set:
//
//   - A large formula with several users is a subprogram, whose result is kept for the event.
//   - So is a long list of alternatives, such as patterns. Their atoms enable them, and it runs only
//     those that are enabled.
//   - A literal marks each atom that has it. One that very many have gets an atom of its own.

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

const (
	mostCopiedTests   = 4
	mostAlternatives  = 24 // that are tried one by one
	mostMarkedAtoms   = 64 // by one literal
	mostSplitLiterals = 4  // of one atom; with more, they stay together
)

func (p *planner) program(f formula) Target { return p.compile(f, Accept, Reject) }

func (p *planner) compile(f formula, yes, no Target) Target {
	if f.negated() {
		f, yes, no = f.not(), no, yes
	}
	switch n := p.node(f); n.kind {
	case atomNode:
		for _, part := range p.splitPopular(f) {
			no = p.branch(Branch{AtomHolds, p.atom(part), yes, no})
		}
		return no
	case patternNode:
		return p.branch(Branch{PatternFits, p.patternPlace(f), yes, no})
	case opaqueNode:
		test := OpaqueIsFalse
		if n.want {
			test = OpaqueIsTrue
		}
		return p.branch(Branch{test, p.opaqueTest(n), yes, no})
	case sharedNode:
		return p.call(n.operands[0], yes, no)
	case andNode:
		if p.uses[f] > 1 && n.size > mostCopiedTests || p.isLongList(n) {
			return p.call(f, yes, no)
		}
		return p.compileAll(n.operands, yes, no)
	}
	panic("index: a node has no program")
}

func (p *planner) compileAll(operands []formula, yes, no Target) Target {
	for _, f := range slices.Backward(operands) {
		yes = p.compile(f, yes, no)
	}
	return yes
}

// isLongList reports whether the negation of an AND has many alternatives that atoms can enable.
func (p *planner) isLongList(n *node) bool {
	if len(n.operands) <= mostAlternatives || n.effort == opaqueCall {
		return false
	}
	wakeable := 0
	for _, f := range n.operands {
		if p.wakeable(f.not()) {
			wakeable++
		}
	}
	return wakeable > mostAlternatives
}

// call judges an AND by a subprogram, which accepts when the AND fails: that is an OR of alternatives.
func (p *planner) call(and formula, yes, no Target) Target {
	place, known := p.places[and]
	if !known {
		place = len(p.out.Subprograms)
		p.places[and], p.out.Subprograms = place, append(p.out.Subprograms, Reject)
		var entry Target
		if n := p.node(and); p.isLongList(n) {
			entry = p.wakeAlternatives(and.not(), func(a *Atom, entry Target) { a.Enables = append(a.Enables, Trigger{entry, place}) })
		} else {
			entry = p.compileAll(n.operands, Reject, Accept)
		}
		p.out.Subprograms[place] = entry
	}
	return p.branch(Branch{SubprogramAccepts, place, no, yes})
}

// splitPopular returns atoms of which one holds when the given one does.
func (p *planner) splitPopular(atom formula) []formula {
	n := p.node(atom)
	if len(n.literals) < 2 || len(n.literals) > largestMerged {
		return []formula{atom}
	}
	var popular, own []literalID
	for _, id := range n.literals {
		if p.literalAtoms[id] > mostMarkedAtoms {
			popular = append(popular, id)
		} else {
			own = append(own, id)
		}
	}
	var parts []formula
	if len(own) > 0 {
		parts = append(parts, p.showsIDs(n.subject, own))
	}
	if len(popular) > mostSplitLiterals {
		return append(parts, p.showsIDs(n.subject, popular))
	}
	for _, id := range popular {
		parts = append(parts, p.showsIDs(n.subject, []literalID{id}))
	}
	return parts
}

func (p *planner) branch(b Branch) Target {
	return Target(add(p.branches, b, &p.out.Branches, func() Branch { return b }))
}

func (p *planner) atom(f formula) int {
	return add(p.places, f, &p.out.Atoms, func() Atom {
		n := p.node(f)
		atom := Atom{Subject: p.subjectPlace(n.subject), Ranges: n.ranges}
		for _, id := range n.literals {
			atom.Literals = append(atom.Literals, p.literals[id].Literal)
		}
		return atom
	})
}

func (p *planner) patternPlace(f formula) int {
	return add(p.places, f, &p.out.Patterns, func() Pattern {
		pattern := *p.node(f).pattern
		pattern.Subject = p.subjectPlace(p.node(f).subject)
		return pattern
	})
}

func (p *planner) subjectPlace(s *subject) int {
	return add(p.subjects, s, &p.out.Subjects, func() Subject { return s.Subject })
}

func (p *planner) opaqueTest(n *node) int {
	return add(p.opaquePlace, n.id, &p.out.Opaque, func() ir.Expr { return n.expr })
}

// add returns the place in a list of the item for a key, and makes that item the first time.
func add[K comparable, T any](places map[K]int, key K, list *[]T, item func() T) int {
	place, known := places[key]
	if !known {
		place = len(*list)
		places[key], *list = place, append(*list, item())
	}
	return place
}
