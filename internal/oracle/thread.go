package oracle

import (
	"cmp"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// thread is a place in the pattern, with the events that it has taken. It is immutable.
type thread struct {
	place   place
	history history
	passed  []*ir.Step // steps that a copy no longer waits for
}

type history []taken

type taken struct {
	step     *ir.Step
	event    *Event
	position int
}

func (h history) before(position int) history {
	for len(h) > 0 && h[len(h)-1].position >= position {
		h = h[:len(h)-1]
	}
	return h
}

// hasCome reports whether the other sides of a term across an AND have come in this round.
func (h history) hasCome(awaits []ir.Await, entered entries) bool {
	return all(awaits, func(a ir.Await) bool {
		return slices.ContainsFunc(h, func(t taken) bool {
			return t.position >= entered[a.And] && slices.Contains(a.Steps, t.step)
		})
	})
}

func (s *stream) view(t *thread) view {
	v := view{since: noEvent, now: len(s.seen)}
	if len(t.history) > 0 {
		v.since = t.history[len(t.history)-1].position
	}
	return v
}

// usable lists the moves by which t could take the stream's next event.
func (s *stream) usable(r *run, t *thread, next sighting) []move {
	if !s.ev.spend(1 + len(t.history)/8) {
		return nil
	}
	var usable []move
	for _, m := range t.place.moves(s.view(t)) {
		if !slices.Contains(next.vars, m.step.Var) || slices.Contains(t.passed, m.step) {
			continue
		}
		sc := scope{ev: s.ev, history: t.history, hand: next.event}
		qualifies := all(m.step.Conds, func(c *ir.Cond) bool { return sc.meets(c, m.entered) })
		if qualifies && s.clear(r, t, m.gaps, &taken{step: m.step, event: next.event}) {
			usable = append(usable, m)
		}
	}
	return usable
}

// clear reports whether all gaps are clear for the step after them, which is nil at the end.
func (s *stream) clear(r *run, t *thread, gaps []gap, after *taken) bool {
	return all(gaps, func(g gap) bool {
		var holds func(p ir.Pattern) bool
		holds = func(p ir.Pattern) bool {
			switch p := p.(type) {
			case *ir.Seq:
				return all(p.Parts, holds)
			case *ir.Or:
				return slices.ContainsFunc(p.Parts, holds)
			}
			return !s.occurs(p.(*ir.Not), r, t, g, after)
		}
		return holds(g.absent)
	})
}

// occurs reports whether a qualifying negated event lies in the gap.
func (s *stream) occurs(not *ir.Not, r *run, t *thread, g gap, after *taken) bool {
	for position := len(s.seen) - 1; position > g.since; position-- {
		n := s.seen[position]
		if g.since == noEvent && n.event.Time() < r.start-int64(s.Window) {
			break
		}
		qualifies := slices.Contains(n.vars, not.Var) && all(not.Conds, func(c *ir.Cond) bool {
			sc := scope{ev: s.ev, history: t.history, hand: n.event, after: after}
			if !looksAhead(c.Expr) {
				sc.history, sc.past = t.history.before(position), s.ev.beforeEdit[n.event]
			}
			return sc.meets(c, g.entered)
		})
		if qualifies {
			return true
		}
	}
	return false
}

func looksAhead(e ir.Expr) bool {
	found := false
	ir.Inspect(e, func(e ir.Expr) {
		if ref, ok := e.(*ir.FieldRef); ok && ref.Ahead {
			found = true
		}
	})
	return found
}

// advance offers the stream's next event to a run's threads, and returns those that took it.
func (s *stream) advance(r *run, next sighting) (moved []*thread) {
	var stayed []*thread
	for _, t := range r.threads {
		moves := s.usable(r, t, next)
		for i, m := range moves {
			repeated := slices.ContainsFunc(moves[:i], func(o move) bool { return o.step == m.step && samePlace(o.then, m.then) })
			if !repeated {
				moved = append(moved, &thread{place: m.then, history: slices.Concat(t.history, history{{m.step, next.event, len(s.seen)}})})
			}
		}
		if stays := s.copyOf(t, moves); stays != nil {
			stayed = append(stayed, stays)
		}
	}
	r.threads = append(stayed, moved...)
	return moved
}

// copyOf returns what stays behind, if anything, when t makes these moves.
func (s *stream) copyOf(t *thread, moves []move) *thread {
	switch {
	case s.Selection == ir.MatchStrict, len(t.history) == 0:
		return nil
	case len(moves) == 0, s.Selection == ir.MatchAny, slices.ContainsFunc(moves, func(m move) bool { return m.step.Any }):
		return t
	case all(moves, func(m move) bool { return m.opens }):
		stays := &thread{t.place, t.history, slices.Clone(t.passed)}
		for _, m := range moves {
			stays.passed = append(stays.passed, m.step)
		}
		return stays
	}
	return nil
}

// leaving returns the threads that reach the end by an exit that waits. A thread that could end at
// once was judged when it took its last event.
func (s *stream) leaving(r *run, allowed func(exit) bool) []*thread {
	return filter(r.threads, func(t *thread) bool {
		return !canEnd(t.place) && slices.ContainsFunc(t.place.exits(s.view(t)), func(x exit) bool {
			return allowed(x) && s.clear(r, t, x.gaps, nil)
		})
	})
}

// prefer orders threads that complete together: the earlier event wins, then the step written first,
// and then the thread that has more events.
func (q *query) prefer(a, b *thread) int {
	for i := range min(len(a.history), len(b.history)) {
		x, y := a.history[i], b.history[i]
		if order := cmp.Or(cmp.Compare(x.position, y.position), cmp.Compare(q.rank(x.step), q.rank(y.step))); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(b.history), len(a.history))
}

func (q *query) rank(step *ir.Step) int {
	if q.Selection == ir.MatchAny {
		return slices.Index(q.Vars, step.Var)
	}
	return slices.Index(q.steps, step)
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
