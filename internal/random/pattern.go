package random

import (
	"fmt"
	"slices"
)

// draft is a query in the making. A copy of it can go on in another way.
type draft struct {
	dice
	types []eventType
	vars  []variable // in pattern order
	parts []Pattern  // of the outermost sequence
	where []string

	settled   int  // how many of vars have their terms
	knotty    bool // it has more groups with NOT at their edges, and plainer conditions
	repeating bool
	timed     bool // it needs a time window
	strict    bool // it needs MATCH STRICT
}

func (d draft) fork() *draft {
	d.vars, d.parts, d.where = slices.Clone(d.vars), slices.Clone(d.parts), slices.Clone(d.where)
	return &d
}

func (d *draft) declare(of eventType, negated bool, filterChance int) Pattern {
	v := variable{fmt.Sprintf("x%d", len(d.vars)), of, negated, d.repeating}
	d.vars = append(d.vars, v)
	step := Pattern{Type: of.name, Var: v.name}
	if d.chance(filterChance) {
		step.Filter = d.filter(of)
		if d.knotty {
			step.Filter = fmt.Sprint("v > ", d.between(0, 2))
		}
	}
	return step
}

func (d *draft) step() Pattern {
	step := d.declare(pick(d.dice, d.types), false, 25)
	if d.chance(7) {
		step.Op = opAnyStep
	}
	return step
}

func (d *draft) absence() Pattern {
	negated := func() Pattern { return d.declare(pick(d.dice, d.types), true, 55) }
	if d.chance(15) {
		return node(opNot, node(d.oneOf(opOr, opAnd), negated(), negated()))
	}
	return node(opNot, negated())
}

func (d *draft) repeated(body func() Pattern) Pattern {
	op := d.oneOf("+", "+", "+", "*", "*", "?", "?", "{2}", "{3}", "{2,}", "{1,2}", "{0,2}", "{2,3}")
	outer := d.repeating
	d.repeating = outer || op != "?"
	defer func() { d.repeating = outer }()
	return node(op, body())
}

// pattern has about size steps that take events.
func (d *draft) pattern(size int) Pattern {
	roll := d.IntN(100)
	switch {
	case roll < 22:
		return d.repeated(func() Pattern { return d.pattern(size) })
	case d.knotty && roll < 34:
		return d.guardedOnOneSide(func() Pattern { return d.pattern(size) })
	case size == 1 && roll < 27:
		return d.guardedOnOneSide(d.step)
	case size == 1:
		return d.step()
	case roll < 55:
		return node(opSeq, d.sequence(size)...)
	case roll < 66, roll < 74 && !d.knotty:
		return d.alternatives(size)
	case roll < 92:
		return d.conjunction(size)
	}
	return node(opAnd, d.pattern(size), d.absence())
}

// guardedOnOneSide puts NOT at the edge of a group, where its gap reaches outside.
func (d *draft) guardedOnOneSide(body func() Pattern) Pattern {
	d.timed = true
	if d.chance(50) {
		return node(opSeq, d.absence(), body())
	}
	return node(opSeq, body(), d.absence())
}

func (d *draft) split(size int) []int {
	first := d.between(1, size-1)
	if size-first > 1 && d.chance(40) {
		return append([]int{first}, d.split(size-first)...)
	}
	return []int{first, size - first}
}

func (d *draft) operands(size int) []Pattern {
	var parts []Pattern
	for _, n := range d.split(size) {
		parts = append(parts, d.pattern(n))
	}
	return parts
}

func (d *draft) sequence(size int) []Pattern {
	var parts []Pattern
	for i, n := range d.split(size) {
		if i > 0 && d.chance(20) {
			d.timed = true
			parts = append(parts, d.absence())
		}
		parts = append(parts, d.pattern(n))
	}
	return parts
}

// conjunction often ties its first operand to its last.
func (d *draft) conjunction(size int) Pattern {
	before := len(d.vars)
	operands := d.operands(size)
	if last := len(operands) - 1; d.chance(20) { // or else a short test may have no NOT inside AND
		d.timed = true
		operands[last] = node(opSeq, operands[last], d.absence())
	}
	p := node(opAnd, operands...)
	if own := positive(d.vars[before:]); own[0].name != own[len(own)-1].name && d.chance(40) {
		d.where = append(d.where, fmt.Sprintf("%s.v %s %s.v", own[0].name, d.oneOf("<=", "!=", ">"), own[len(own)-1].name))
	}
	return p
}

func (d *draft) alternatives(size int) Pattern {
	if !d.chance(15) {
		return node(opOr, d.operands(size)...)
	}
	first := d.step()
	again := first
	again.Filter = d.filter(d.vars[len(d.vars)-1].of)
	return node(opOr, first, node(opSeq, again, d.pattern(size-1)))
}

// open writes the start of the outermost sequence.
func (d *draft) open(size int) {
	if d.chance(8) {
		d.timed = true
		d.parts = append(d.parts, d.absence())
	}
	d.extend(size)
}

func (d *draft) extend(size int) {
	if len(d.parts) > 0 && d.chance(20) {
		d.parts = append(d.parts, d.absence())
	}
	if size > 1 && d.chance(50) {
		d.parts = append(d.parts, d.sequence(size)...)
	} else {
		d.parts = append(d.parts, d.pattern(size))
	}
	d.correlate()
}

// close sometimes ends the pattern with something that waits.
func (d *draft) close() {
	switch roll := d.IntN(100); {
	case roll < 10:
		d.timed = true
		d.parts = append(d.parts, d.absence())
	case roll < 17:
		d.timed = true
		d.parts = append(d.parts, node(opTimeout))
	case roll < 21:
		d.timed = true
		d.parts = append(d.parts, node(opOr, d.pattern(d.between(1, 2)), node(opTimeout)))
	case roll < 29:
		d.strict = true
		d.parts = append(d.parts, node(opEnd))
	case roll < 30:
		d.timed = true
		d.parts = append(d.parts, node("?", node(opSeq, d.step(), node(opTimeout))))
	case roll < 32:
		d.strict = true
		d.parts = append(d.parts, node(opOr, d.step(), node(opEnd)))
	}
	d.correlate()
}

// correlate gives terms of WHERE to some of the newest variables.
func (d *draft) correlate() {
	for ; d.settled < len(d.vars); d.settled++ {
		v := d.vars[d.settled]
		if !d.chance(25) && !(v.negated && d.chance(30)) {
			continue
		}
		t := terms{dice: d.dice, vars: positive(d.vars[:d.settled]), aggregates: true}
		switch next := positive(d.vars[d.settled:]); {
		case !v.negated:
			t.prev = []variable{v}
			if v.repeats {
				t.vars = append(t.vars, v)
			}
		case len(next) > 0 && d.chance(40):
			t.vars, t.aggregates = append(t.vars, next[0], next[0]), false
		}
		if d.knotty && len(t.vars) > 0 {
			other := pick(d.dice, t.vars).name + ".v"
			if other == v.name+".v" {
				other = "prev(" + other + ")"
			}
			d.where = append(d.where, fmt.Sprintf("%s.v %s %s", v.name, d.oneOf("<=", "!=", ">"), other))
		} else {
			d.where = append(d.where, t.condition(v, 1))
		}
	}
}
