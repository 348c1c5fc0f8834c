package oracle

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// stream is one query's state for one key.
type stream struct {
	*query
	seen []sighting
	runs []*run // the oldest first

	quiet   bool // a match was reported, and SUPPRESS UNTIL has not lifted that
	lastEnd int64
}

type run struct {
	number  int // among all runs, in the order of their starts
	start   int64
	first   int // the position of its first event
	threads []*thread
}

// arrival is the threads of a run that reach the end of the pattern together.
type arrival struct {
	run     *run
	threads []*thread
}

func (s *stream) triggers(t *ir.Trigger, e *Event) bool {
	sc := scope{ev: s.ev, hand: e}
	return t != nil && t.Event == e.Type && all(t.Conds, func(c *ir.Cond) bool { return sc.meets(c, nil) })
}

// cuts reports whether the next event ends r by UNTIL or by a count window.
func (s *stream) cuts(r *run, next sighting) bool {
	return s.triggers(s.Until, next.event) || s.EventWindow > 0 && len(s.seen)-r.first >= s.EventWindow
}

func (s *stream) canUse(r *run, next sighting) bool {
	return slices.ContainsFunc(r.threads, func(t *thread) bool { return len(s.usable(r, t, next)) > 0 })
}

func (s *stream) endBefore(next sighting) []result {
	var stuck []*run
	usedUp := false
	for _, r := range s.runs {
		if usedUp || s.cuts(r, next) || !s.canUse(r, next) {
			stuck = append(stuck, r)
		} else {
			usedUp = s.Context == ir.Chronicle
		}
	}
	return s.finish(stuck, next.event.Time(), func(x exit) bool { return x.end })
}

// finish ends runs, after those that can leave by an allowed exit have done so.
func (s *stream) finish(runs []*run, now int64, allowed func(exit) bool) []result {
	var arrivals []arrival
	for _, r := range runs {
		arrivals = append(arrivals, arrival{r, s.leaving(r, allowed)})
	}
	s.end(runs...)
	return s.judge(arrivals, now)
}

func (s *stream) end(runs ...*run) {
	if len(runs) > 0 {
		s.runs = filter(s.runs, func(r *run) bool { return !slices.Contains(runs, r) })
	}
}

func (s *stream) offer(next sighting) []result {
	if s.triggers(s.SuppressUntil, next.event) {
		s.quiet = false
	}
	s.runs = filter(s.runs, func(r *run) bool { return !s.cuts(r, next) })
	s.ev.runsStarted++
	s.runs = append(s.runs, &run{s.ev.runsStarted, next.event.Time(), len(s.seen), []*thread{{place: start(s.Pattern)}}})

	var arrivals []arrival
	onOffer := next
	for _, r := range s.runs {
		moved := s.advance(r, onOffer)
		arrivals = append(arrivals, arrival{r, filter(moved, func(t *thread) bool { return canEnd(t.place) })})
		if len(moved) > 0 && s.Context == ir.Chronicle {
			onOffer.vars = nil
		}
	}
	s.seen = append(s.seen, next)
	s.runs = filter(s.runs, func(r *run) bool { return len(r.threads) > 0 })
	return s.judge(arrivals, next.event.Time())
}

// judge applies HAVING and the context to the runs that reach the end together.
func (s *stream) judge(arrivals []arrival, now int64) []result {
	arrivals = filter(arrivals, func(a arrival) bool { return len(a.threads) > 0 })
	var complete []arrival
	for i, a := range arrivals {
		if i > 0 && s.Context == ir.Longest {
			break
		}
		a.threads = filter(a.threads, func(t *thread) bool { return s.Having == nil || s.outcome(a.run, t, now).eval(s.Having) == true })
		if len(a.threads) > 0 {
			slices.SortStableFunc(a.threads, s.prefer)
			complete = append(complete, a)
		}
	}
	if len(complete) == 0 {
		return nil
	}
	if s.Selection == ir.MatchAny {
		return s.reportAll(complete, now)
	}

	reported, ended := complete, complete
	switch s.Context {
	case ir.Recent:
		reported = complete[len(complete)-1:]
	case ir.Longest:
		ended = arrivals
	case ir.Disjoint:
		reported, s.runs = complete[:1], nil
	}
	for _, a := range ended {
		s.end(a.run)
	}
	var results []result
	for _, a := range reported {
		results = append(results, s.report(a.run, a.threads[0], now)...)
	}
	return results
}

func (s *stream) reportAll(complete []arrival, now int64) []result {
	var results []result
	for _, a := range complete {
		for _, t := range slices.CompactFunc(a.threads, func(x, y *thread) bool { return s.prefer(x, y) == 0 }) {
			results = append(results, s.report(a.run, t, now)...)
		}
	}
	return results
}

// report returns the thread's match, unless SUPPRESS keeps it back.
func (s *stream) report(r *run, t *thread, now int64) []result {
	if s.quiet && (s.SuppressUntil != nil || s.Suppress != ir.Never && now-s.lastEnd <= int64(s.Suppress)) {
		s.ev.Stats.Suppressed++
		return nil
	}
	s.quiet, s.lastEnd = true, now
	s.ev.spend(len(t.history))

	sc := s.outcome(r, t, now)
	res := result{run: r, match: Match{Query: s.Query, Start: r.start, End: now}}
	for _, c := range s.Columns {
		res.match.Columns = append(res.match.Columns, sc.eval(c.Expr))
	}
	if s.Output != nil {
		res.derived = &Event{s.Output, sc.evalAll(s.Exports)}
	}
	return []result{res}
}

func (s *stream) outcome(r *run, t *thread, now int64) scope {
	return scope{ev: s.ev, history: t.history, start: r.start, end: now}
}
