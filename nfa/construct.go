package nfa

// Places and edges come from Glushkov's construction. Each step of a pattern is one place, and each
// part of the pattern yields a fragment: the steps that can come first, the places where it can end, and
// whether it can be empty. A sequence links the ends of one fragment to the first steps of the next.
// Counters and gaps ride on those links as gates, so no repetition is unrolled, and each operand of an
// AND gets a region of its own, so no product of states is built.

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// fragment is a piece of pattern: the ways in, the ways out, and the way past it with no event.
type fragment struct {
	heads []head
	tails []tail
	empty *Gate
}

type head struct {
	step  *Step
	gate  *Gate
	sets  []Assign
	done  bool // the fragment can end right after this step
	opens bool
	skips []*Gap // those that the other operands of an AND cross if they take no event
}

type tail struct {
	place  *Place
	gate   *Gate
	resets []*Slot
}

// builder walks the tree of a family's patterns.
type builder struct {
	family *Family
	node   *node
	region *Region
	looped bool
	// ordinal numbers the regions, counters and flags on the way from the root, so that different
	// branches reuse one another's slots.
	ordinal int
	control []*Slot
	edges   []*Edge
	came    map[cameKey]*Slot
	ends    []ending
}

type cameKey struct {
	and  *ir.And
	step *ir.Step
}

type ending struct {
	member *Member
	tail   tail
}

func (f *Family) buildPlaces() {
	f.Root = &Region{Slot: f.slot(slotKey{Kind: Position})}
	start := f.Root.addPlace(f.trie.owners)
	b := &builder{family: f, region: f.Root, came: map[cameKey]*Slot{}}
	b.descend(&f.trie, []tail{{place: start, gate: open}})
	for _, e := range b.ends {
		if e.tail.place != start {
			e.tail.place.addExit(e.member, e.tail.gate)
		}
	}
	f.came = b.came
}

func (b *builder) descend(n *node, tails []tail) {
	for _, m := range n.ending {
		for _, t := range tails {
			b.ends = append(b.ends, ending{m, t})
		}
	}
	ordinal := b.ordinal
	for _, child := range n.children {
		b.node, b.ordinal = child, ordinal
		b.descend(child, b.follow(tails, b.build(child.pattern)))
	}
}

// follow links tails to the fragment after them, and returns the tails of both together.
func (b *builder) follow(tails []tail, next fragment) []tail {
	b.link(tails, next.heads, open, nil)
	var all []tail
	for _, t := range tails {
		if t.gate = allOf(t.gate, next.empty); !t.gate.Shut() {
			all = append(all, t)
		}
	}
	return append(all, next.tails...)
}

func (b *builder) link(tails []tail, heads []head, gate *Gate, round *Round) {
	for _, t := range tails {
		for _, h := range heads {
			e := &Edge{From: t.place, To: h.step, Round: round, Opens: h.opens, skips: h.skips}
			if e.Gate = allOf(t.gate, gate, h.gate).with(shut, timeout, end); e.Gate.Shut() {
				continue
			}
			for _, slot := range t.resets {
				if !slices.ContainsFunc(h.sets, func(set Assign) bool { return set.Slot == slot }) {
					e.Sets = append(e.Sets, Assign{Slot: slot})
				}
			}
			e.Sets = append(e.Sets, h.sets...)
			t.place.Edges, b.edges = append(t.place.Edges, e), append(b.edges, e)
		}
	}
}

func (b *builder) newSlot(kind SlotKind) *Slot {
	b.ordinal++
	slot := b.family.slot(slotKey{Kind: kind, Ordinal: b.ordinal})
	b.control = append(b.control, slot)
	return slot
}

func (b *builder) build(p ir.Pattern) fragment {
	switch p := p.(type) {
	case *ir.Step:
		return b.step(p)
	case *ir.Seq:
		return b.sequence(p)
	case *ir.Or:
		return b.either(p)
	case *ir.And:
		return b.both(p)
	case *ir.Repeat:
		return b.repeat(p)
	case *ir.Guard:
		return b.guard(p)
	case *ir.Not:
		gap := &Gap{Var: b.node.first.vars[p.Var], Owners: b.node.owners, region: b.region, source: p}
		b.family.Gaps, b.node.gaps = append(b.family.Gaps, gap), append(b.node.gaps, gap)
		return fragment{empty: &Gate{Op: Clear, Gap: gap}}
	case *ir.Timeout:
		return fragment{empty: &Gate{Op: timeout}}
	}
	return fragment{empty: &Gate{Op: end}}
}

func (b *builder) step(p *ir.Step) fragment {
	m := b.node.first
	s := &Step{Var: m.vars[p.Var], Any: p.Any, Order: len(b.family.Steps), Owners: b.node.owners, source: p}
	if b.family.Selection == ir.MatchAny {
		s.Order = m.normal.ordinals[p.Var] // one event in one variable is one match, by whichever step
	}
	s.Place = b.region.addPlace(s.Owners)
	s.Place.Step = s
	b.family.Steps, b.node.steps = append(b.family.Steps, s), append(b.node.steps, s)
	sets := []Assign{{Slot: b.region.Slot, Place: s.Place}}
	for region := b.region; region.Parent != nil; region = region.Parent.Region {
		if came := b.came[cameKey{region.Parent.and, p}]; came != nil {
			sets = append(sets, Assign{Slot: came, Value: 1})
		}
	}
	return fragment{
		heads: []head{{step: s, gate: open, sets: sets, done: true}},
		tails: []tail{{place: s.Place, gate: open}},
		empty: shut,
	}
}

// vanishes reports whether a fragment may be left out with no more ado.
func (f fragment) vanishes() bool { return f.empty.with(shut, Clear, timeout, end).Open() }

func (b *builder) sequence(p *ir.Seq) fragment {
	all := fragment{empty: open}
	for _, part := range p.Parts {
		next := b.build(part)
		for i := range all.heads {
			all.heads[i].done = all.heads[i].done && next.vanishes()
		}
		for _, h := range next.heads {
			if h.gate = allOf(all.empty, h.gate); !h.gate.Shut() {
				all.heads = append(all.heads, h)
			}
		}
		all.tails, all.empty = b.follow(all.tails, next), allOf(all.empty, next.empty)
	}
	return all
}

// opening marks the heads that leave their alternative or round unfinished.
func opening(heads []head) []head {
	for i := range heads {
		heads[i].opens = heads[i].opens || !heads[i].done
	}
	return heads
}

func (b *builder) either(p *ir.Or) fragment {
	all := fragment{empty: shut}
	for _, part := range p.Parts {
		next := b.build(part)
		all.heads, all.tails = append(all.heads, opening(next.heads)...), append(all.tails, next.tails...)
		all.empty = someOf(all.empty, next.empty)
	}
	return all
}

func (b *builder) repeat(p *ir.Repeat) fragment {
	var round *Round
	if p.Min > 1 || p.Max > 1 {
		round = &Round{Slot: b.newSlot(Counter), Min: p.Min, Max: p.Max}
		b.node.control = append(b.node.control, controlSlot{slot: round.Slot, node: p})
	}
	outer := b.looped
	b.looped = outer || p.Max != 1
	body := b.build(p.Body)
	b.looped = outer
	opening(body.heads)
	switch {
	case p.Max == ir.Unbounded:
		b.link(body.tails, body.heads, open, round)
	case p.Max > 1:
		b.link(body.tails, body.heads, &Gate{Op: Below, Slot: round.Slot, N: p.Max}, round)
	}
	if p.Min == 0 {
		body.empty = open
	}
	if round == nil {
		return body
	}
	for i := range body.heads {
		h := &body.heads[i]
		h.sets, h.done = append(slices.Clone(h.sets), Assign{Slot: round.Slot, Value: 1}), h.done && p.Min <= 1
	}
	for i := range body.tails {
		t := &body.tails[i]
		t.resets = append(slices.Clone(t.resets), round.Slot)
		if p.Min > 1 {
			t.gate = allOf(t.gate, &Gate{Op: AtLeast, Slot: round.Slot, N: p.Min})
		}
	}
	return body
}

func (b *builder) both(p *ir.And) fragment {
	outer, firstSlot := b.region, len(b.control)
	inside := outer.addPlace(b.node.owners)
	inside.and, inside.looped = p, b.looped
	b.flagAwaited(p)
	all, finished := fragment{empty: open}, open
	var operands []fragment
	for _, part := range p.Parts {
		b.region = &Region{Slot: b.newSlot(Position), Parent: inside}
		b.node.control = append(b.node.control, controlSlot{slot: b.region.Slot, node: part, region: b.region})
		inside.Regions = append(inside.Regions, b.region)
		begin := b.region.addPlace(b.node.owners)
		operand := b.build(part)
		b.region.ends = b.follow([]tail{{place: begin, gate: open}}, operand)
		var ways []*Gate
		for _, t := range b.region.ends {
			ways = append(ways, allOf(&Gate{Op: At, Place: t.place}, t.gate))
		}
		finished, all.empty = allOf(finished, someOf(ways...)), allOf(all.empty, operand.empty)
		operands = append(operands, operand)
	}
	b.region = outer
	for i, operand := range operands {
		for _, h := range operand.heads {
			h.sets = append([]Assign{{Slot: outer.Slot, Place: inside}}, h.sets...)
			for j, other := range operands {
				if i != j {
					h.done = h.done && other.vanishes()
					other.empty.gaps(func(gap *Gap) { h.skips = append(slices.Clip(h.skips), gap) })
				}
			}
			all.heads = append(all.heads, h)
		}
	}
	all.tails = []tail{{place: inside, gate: finished, resets: slices.Clone(b.control[firstSlot:])}}
	return all
}

// flagAwaited gives a flag to each step that a term across this AND waits for.
func (b *builder) flagAwaited(p *ir.And) {
	steps := ir.Find[*ir.Step](p)
	awaited := map[*ir.Step]bool{}
	for _, step := range steps {
		for _, c := range step.Conds {
			for _, await := range c.Awaits {
				for _, other := range await.Steps {
					awaited[other] = awaited[other] || await.And == p
				}
			}
		}
	}
	for _, step := range steps {
		if awaited[step] {
			b.came[cameKey{p, step}] = b.newSlot(Came)
			b.node.control = append(b.node.control, controlSlot{slot: b.came[cameKey{p, step}], node: p, step: step})
		}
	}
}

func (b *builder) guard(p *ir.Guard) fragment {
	firstEdge := len(b.edges)
	body := b.build(p.Body)
	absent := b.build(p.Absent).empty
	for _, e := range b.edges[firstEdge:] {
		e.Gate = allOf(e.Gate, absent)
	}
	return body
}
