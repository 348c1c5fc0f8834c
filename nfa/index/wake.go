package index

// A formula is woken by walking down from its root: into every alternative of an OR, and into the
// cheapest operand of an AND, whose other operands are carried along. At an atom, what has been
// carried is all that is left to judge, and becomes the program that the atom triggers. So of a long
// list of alternatives, only those whose own atom held are looked at.

import "slices"

type planner struct {
	*estimator
	out *Index

	// The places in out of what has been added to it.
	subjects    map[*subject]int
	places      map[formula]int // of atoms, patterns and subprograms
	opaquePlace map[exprID]int
	branches    map[Branch]int
}

func newPlanner(g *formulas, roots []formula) *planner {
	return &planner{
		estimator: newEstimator(g, roots), out: &Index{Conds: len(roots)},
		subjects: map[*subject]int{}, places: map[formula]int{}, opaquePlace: map[exprID]int{}, branches: map[Branch]int{},
	}
}

func (p *planner) plan(roots []formula) *Index {
	equal := map[formula][]int{}
	for cond, root := range roots {
		equal[root] = append(equal[root], cond)
	}
	for cond, root := range roots {
		if conds := equal[root]; conds[0] == cond && root != never {
			p.addRule(root, conds)
		}
	}
	slices.Sort(p.out.Always)
	return p.out
}

func (p *planner) addRule(root formula, conds []int) {
	if p.node(root).kind == atomNode && !root.negated() {
		atom := p.atom(root)
		p.out.Atoms[atom].Proves = conds
		return
	}
	rule := len(p.out.Rules)
	p.out.Rules = append(p.out.Rules, conds)
	rest := p.wakeAlternatives(root, func(a *Atom, entry Target) { a.Wakes = append(a.Wakes, Trigger{entry, rule}) })
	if rest != Reject {
		p.out.Unwoken, p.out.Always = append(p.out.Unwoken, Trigger{rest, rule}), append(p.out.Always, conds...)
	}
}

// addTrigger makes an atom start a program.
type addTrigger func(a *Atom, entry Target)

// wakeAlternatives adds triggers for as much of f as atoms can wake, and returns a program for the rest.
func (p *planner) wakeAlternatives(f formula, add addTrigger) Target {
	if p.wakeable(f) {
		p.wake(f, always, add)
		return Reject
	}
	n := p.node(f)
	if n.kind != andNode || !f.negated() || n.effort == opaqueCall {
		return p.program(f)
	}
	var rest []formula
	for _, operand := range n.operands {
		if alternative := operand.not(); p.wakeable(alternative) {
			p.wake(alternative, always, add)
		} else {
			rest = append(rest, alternative)
		}
	}
	return p.program(p.or(rest...))
}

// wake adds triggers that accept when both f and carried hold.
func (p *planner) wake(f, carried formula, add addTrigger) {
	n := p.node(f)
	switch {
	case n.kind == atomNode:
		p.trigger(f, p.program(carried), add)
	case n.effort == opaqueCall && (f.negated() || p.node(n.operands[p.cheapest(n.operands)]).effort == opaqueCall):
		// To take this apart would change the order of its opaque tests.
		entry := p.program(p.sharedIfLarge(p.and(carried, f)))
		p.eachNeededAtom(f, func(atom formula) { p.trigger(atom, entry, add) })
	case f.negated():
		carried = p.sharedIfLarge(carried)
		for _, operand := range n.operands {
			p.wake(operand.not(), carried, add)
		}
	default:
		best := p.cheapest(n.operands)
		p.wake(n.operands[best], p.and(slices.Concat(n.operands[:best], n.operands[best+1:], []formula{carried})...), add)
	}
}

func (p *planner) trigger(atom formula, entry Target, add addTrigger) {
	if entry != Reject {
		place := p.atom(atom)
		add(&p.out.Atoms[place], entry)
	}
}

func (p *planner) eachNeededAtom(f formula, visit func(formula)) {
	switch n := p.node(f); {
	case n.kind == atomNode:
		visit(f)
	case f.negated():
		for _, operand := range n.operands {
			p.eachNeededAtom(operand.not(), visit)
		}
	default:
		p.eachNeededAtom(n.operands[p.cheapest(n.operands)], visit)
	}
}

// sharedIfLarge keeps a formula that several triggers need from being copied, and judged, for each.
func (p *planner) sharedIfLarge(f formula) formula {
	if p.node(f).size > mostCopiedTests {
		return p.shared(f)
	}
	return f
}
