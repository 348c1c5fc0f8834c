package oracle

import (
	"maps"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// place is what a thread has left of its pattern. Places are immutable.
type place interface {
	// moves lists every way to a step that could take the next event.
	moves(v view) []move
	// exits lists every way to the end that takes no event.
	exits(v view) []exit
}

// view is what a place needs to know about its thread. Positions are indexes in the key's stream.
type view struct {
	since   int // the position of the event before this place, within the nearest AND operand
	now     int // the position of the event on offer
	entered entries
}

// entries holds, for each AND around a place, the position at which the thread entered it.
type entries map[*ir.And]int

// noEvent is the position before a run's first event.
const noEvent = -1

type move struct {
	step    *ir.Step
	gaps    []gap // that must be clear
	then    place
	opens   bool // it only opens an alternative or a round
	entered entries
}

type exit struct {
	gaps         []gap
	timeout, end bool
}

// gap is a stretch of the stream, from since to the present, in which something must be absent.
type gap struct {
	absent  ir.Pattern
	since   int
	entered entries
}

func (x exit) plain() bool { return len(x.gaps) == 0 && !x.timeout && !x.end }

// canEnd reports whether p can end at once, with nothing to wait for.
func canEnd(p place) bool { return slices.ContainsFunc(p.exits(view{}), exit.plain) }

// both lists the ways to take one exit of each list.
func both(first, second []exit) []exit {
	var exits []exit
	for _, a := range first {
		for _, b := range second {
			exits = append(exits, exit{slices.Concat(a.gaps, b.gaps), a.timeout || b.timeout, a.end || b.end})
		}
	}
	return exits
}

// start returns the place before p.
func start(p ir.Pattern) place {
	switch p := p.(type) {
	case *ir.Seq:
		var s sequence
		for _, part := range p.Parts {
			s = append(s, start(part))
		}
		return s
	case *ir.Repeat:
		return rounds{p, 0}
	}
	return untouched{p}
}

// untouched is a pattern that has taken no event.
type untouched struct{ pattern ir.Pattern }

func (u untouched) moves(v view) []move {
	var moves []move
	switch p := u.pattern.(type) {
	case *ir.Step:
		moves = []move{{step: p, then: sequence{}, entered: v.entered}}
	case *ir.Or:
		for _, part := range p.Parts {
			moves = append(moves, opening(part, v)...)
		}
	case *ir.And:
		moves = enter(p, v).moves(v)
	case *ir.Guard:
		for _, m := range start(p.Body).moves(v) {
			m.then = guarded{p, m.then}
			moves = append(moves, m)
		}
	}
	return moves
}

func (u untouched) exits(v view) []exit {
	var exits []exit
	switch p := u.pattern.(type) {
	case *ir.Or:
		for _, part := range p.Parts {
			exits = append(exits, start(part).exits(v)...)
		}
	case *ir.And:
		exits = enter(p, v).exits(v)
	case *ir.Guard:
		exits = start(p.Body).exits(v)
	case *ir.Not:
		exits = []exit{{gaps: []gap{{p, v.since, v.entered}}}}
	case *ir.Timeout:
		exits = []exit{{timeout: true}}
	case *ir.End:
		exits = []exit{{end: true}}
	}
	return exits
}

// opening lists the moves into an alternative or a round.
func opening(p ir.Pattern, v view) []move {
	moves := start(p).moves(v)
	for i, m := range moves {
		moves[i].opens = m.opens || !canEnd(m.then)
	}
	return moves
}

// sequence is places one after another. An empty one is the end.
type sequence []place

func join(first place, others ...place) sequence {
	if s, ok := first.(sequence); ok {
		return slices.Concat(s, others)
	}
	return append(sequence{first}, others...)
}

func (s sequence) moves(v view) []move {
	var moves []move
	skips := []exit{{}}
	for i := 0; i < len(s) && len(skips) > 0; i++ {
		for _, skip := range skips {
			for _, m := range s[i].moves(v) {
				m.gaps = slices.Concat(skip.gaps, m.gaps)
				m.then = join(m.then, s[i+1:]...)
				moves = append(moves, m)
			}
		}
		skips = slices.DeleteFunc(both(skips, s[i].exits(v)), func(x exit) bool { return x.timeout || x.end })
	}
	return moves
}

func (s sequence) exits(v view) []exit {
	exits := []exit{{}}
	for _, part := range s {
		exits = both(exits, part.exits(v))
	}
	return exits
}

// rounds is a repetition between two rounds.
type rounds struct {
	repeat *ir.Repeat
	done   int
}

func (r rounds) moves(v view) []move {
	if r.done == r.repeat.Max {
		return nil
	}
	next := rounds{r.repeat, r.done + 1}
	if r.repeat.Max == ir.Unbounded {
		next.done = min(next.done, r.repeat.Min)
	}
	moves := opening(r.repeat.Body, v)
	for i, m := range moves {
		moves[i].then = join(m.then, next)
	}
	return moves
}

func (r rounds) exits(view) []exit {
	if r.done < r.repeat.Min {
		return nil
	}
	return []exit{{}}
}

// weave is an AND that the thread has entered.
type weave struct {
	and       *ir.And
	enteredAt int
	operands  []operand
}

type operand struct {
	place place
	since int
}

func enter(and *ir.And, v view) weave {
	w := weave{and: and, enteredAt: v.now}
	for _, part := range and.Parts {
		w.operands = append(w.operands, operand{start(part), v.since})
	}
	return w
}

func (w weave) inside(o operand, v view) view {
	entered := entries{w.and: w.enteredAt}
	maps.Copy(entered, v.entered)
	return view{o.since, v.now, entered}
}

func (w weave) moves(v view) []move {
	var moves []move
	for i, o := range w.operands {
		for _, m := range o.place.moves(w.inside(o, v)) {
			next := weave{w.and, w.enteredAt, slices.Clone(w.operands)}
			next.operands[i] = operand{m.then, v.now}
			m.then = next
			moves = append(moves, m)
		}
	}
	return moves
}

func (w weave) exits(v view) []exit {
	exits := []exit{{}}
	for _, o := range w.operands {
		exits = both(exits, o.place.exits(w.inside(o, v)))
	}
	return exits
}

// guarded is the rest of p AND NOT N, once p has taken an event.
type guarded struct {
	guard *ir.Guard
	body  place
}

func (g guarded) moves(v view) []move {
	moves := g.body.moves(v)
	for i, m := range moves {
		moves[i].gaps = slices.Concat(m.gaps, []gap{{g.guard.Absent, v.since, v.entered}})
		moves[i].then = guarded{g.guard, m.then}
	}
	return moves
}

func (g guarded) exits(v view) []exit { return g.body.exits(v) }

func samePlace(a, b place) bool {
	switch a := a.(type) {
	case sequence:
		b, ok := b.(sequence)
		return ok && slices.EqualFunc(a, b, samePlace)
	case weave:
		b, ok := b.(weave)
		return ok && a.and == b.and && a.enteredAt == b.enteredAt &&
			slices.EqualFunc(a.operands, b.operands, func(x, y operand) bool { return x.since == y.since && samePlace(x.place, y.place) })
	case guarded:
		b, ok := b.(guarded)
		return ok && a.guard == b.guard && samePlace(a.body, b.body)
	}
	return a == b
}
