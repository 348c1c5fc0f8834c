package place

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/shape"
)

// turn is one move on the way from the root of a pattern to a leaf.
type turn struct {
	at   ir.Pattern
	part int
}

// order says how one leaf stands to another.
type order uint8

const (
	same order = iota
	earlier
	later
	exclusive  // in different alternatives
	concurrent // in different operands of an AND
	guarded    // one is in a guard's body, and the other is absent from it
)

func (p *Placer) index(node ir.Pattern, route []turn) {
	switch leaf := node.(type) {
	case *ir.Step:
		p.leaves[leaf.Var], p.routes[node] = append(p.leaves[leaf.Var], node), slices.Clone(route)
	case *ir.Not:
		p.leaves[leaf.Var], p.routes[node] = append(p.leaves[leaf.Var], node), slices.Clone(route)
	}
	for i, part := range ir.Parts(node) {
		p.index(part, append(route, turn{node, i}))
	}
}

// order says how a stands to b.
func (p *Placer) order(a, b ir.Pattern) order {
	other := p.routes[b]
	for i, t := range p.routes[a] {
		if t == other[i] {
			continue
		}
		switch t.at.(type) {
		case *ir.Or:
			return exclusive
		case *ir.And:
			return concurrent
		case *ir.Guard:
			return guarded
		}
		if t.part < other[i].part {
			return earlier
		}
		return later
	}
	return same
}

// stands reports whether some leaf of v stands to leaf in one of the given ways.
func (p *Placer) stands(v *ir.Var, leaf ir.Pattern, orders ...order) bool {
	return slices.ContainsFunc(p.leaves[v], func(own ir.Pattern) bool { return slices.Contains(orders, p.order(own, leaf)) })
}

// Ambiguous reports whether v names two steps that can both be in one match, as in A ; A.
func (p *Placer) Ambiguous(v *ir.Var) bool {
	// Leaves are in written order, so if any two are not alternatives, two neighbours are not.
	leaves := p.leaves[v]
	for i := 1; i < len(leaves); i++ {
		if p.order(leaves[i-1], leaves[i]) != exclusive {
			return true
		}
	}
	return false
}

// Ordered reports whether a's events, if it has any, always come before b's.
func (p *Placer) Ordered(a, b *ir.Var) bool { return p.always(a, b, earlier, exclusive) }

// Exclusive reports whether no match holds events of both a and b.
func (p *Placer) Exclusive(a, b *ir.Var) bool { return p.always(a, b, exclusive) }

// always reports whether every leaf of a stands to every leaf of b in one of the given ways, with
// no repetition around both to mix their turns.
func (p *Placer) always(a, b *ir.Var, orders ...order) bool {
	for _, x := range p.leaves[a] {
		for _, y := range p.leaves[b] {
			shared := func(t turn) bool { return loops(t) && slices.Contains(p.routes[y], t) }
			if !slices.Contains(orders, p.order(x, y)) || slices.ContainsFunc(p.routes[x], shared) {
				return false
			}
		}
	}
	return true
}

func loops(t turn) bool {
	repeat, ok := t.at.(*ir.Repeat)
	return ok && repeat.Max != 1
}

// ahead returns the variables whose steps can close the gap that not guards.
func (p *Placer) ahead(not *ir.Not) ir.VarSet {
	vars := ir.VarSet{}
	add := func(steps []*ir.Step) {
		for _, step := range steps {
			vars[step.Var] = true
		}
	}
	for _, t := range p.routes[not] {
		if guard, ok := t.at.(*ir.Guard); ok && t.part == 1 {
			add(ir.Find[*ir.Step](guard.Body))
			return vars
		}
	}
	for _, t := range slices.Backward(p.routes[not]) {
		if seq, ok := t.at.(*ir.Seq); ok {
			rest := &ir.Seq{Parts: seq.Parts[t.part+1:]}
			if add(shape.First[*ir.Step](rest)); !shape.Skippable(rest) {
				break
			}
		}
	}
	return vars
}

// surelyHas reports whether a thread that reaches leaf always holds an event of the given type.
func (p *Placer) surelyHas(leaf ir.Pattern, event *ir.Event) bool {
	for _, t := range p.routes[leaf] {
		if seq, ok := t.at.(*ir.Seq); ok {
			for v := range ir.Sure(&ir.Seq{Parts: seq.Parts[:t.part]}) {
				if v.Event == event {
					return true
				}
			}
		}
	}
	return false
}

// maxAwaits bounds the ways in which a term's other steps may come. Alternatives multiply them.
const maxAwaits = 256

// awaits lists what must have come, in the other operands of each AND around step, for step to be
// the last of the carriers.
func (p *Placer) awaits(step *ir.Step, carriers []*ir.Step) (awaits []ir.Await, ok bool) {
	for _, t := range p.routes[step] {
		and, isAnd := t.at.(*ir.And)
		if !isAnd {
			continue
		}
		for i, part := range and.Parts {
			if i == t.part {
				continue
			}
			for _, steps := range needs(part, carriers) {
				awaits = append(awaits, ir.Await{And: and, Steps: steps})
			}
		}
	}
	return awaits, len(awaits) <= maxAwaits
}

// needs returns lists of carriers in node. All of them have come once each list has one that has.
func needs(node ir.Pattern, carriers []*ir.Step) [][]*ir.Step {
	if step, ok := node.(*ir.Step); ok && slices.Contains(carriers, step) {
		return [][]*ir.Step{{step}}
	}
	_, alternatives := node.(*ir.Or)
	var all [][]*ir.Step
	for _, part := range ir.Parts(node) {
		own := needs(part, carriers)
		if alternatives && all != nil && own != nil {
			all = crossed(all, own)
		} else {
			all = append(all, own...)
		}
	}
	return all
}

// crossed stops just past maxAwaits, which is enough to have the term refused.
func crossed(left, right [][]*ir.Step) (product [][]*ir.Step) {
	for _, a := range left {
		for _, b := range right {
			if product = append(product, slices.Concat(a, b)); len(product) > maxAwaits {
				return product
			}
		}
	}
	return product
}
