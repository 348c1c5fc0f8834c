package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Sharding says when --workers runs several matchers, if the Keys allow it. It prints their matches in
// the order of the events, so each match must come from the push of one.
type Sharding struct {
	// From is the least number of workers at which sharding pays. If it is 0, Obstacle says why.
	From     int
	Obstacle string
}

// Shard decides that for p.
func Shard(p *ir.Program) Sharding {
	for _, q := range p.Queries {
		if mayAwaitClock(q.Pattern) {
			return Sharding{Obstacle: fmt.Sprintf("the clock can complete %s, and orders its matches across keys", q.Name)}
		}
	}
	return Sharding{From: shardFrom(p)}
}

// ExplainShards says what --workers and a sharded runner can spread over cores.
func (p *Plan) ExplainShards() string {
	s := Shard(p.Program)
	obstacle := cmp.Or(p.Keys.Obstacle, s.Obstacle)
	if obstacle == "" && len(p.Keys.ShardBy) == 0 {
		obstacle = "no query has a key"
	}
	if obstacle != "" {
		return "With --workers, decoding is parallel and there is one matcher: " + obstacle + ".\n" + p.Keys.Explain()
	}
	return fmt.Sprintf("With --workers, decoding is parallel, and from %d on matching is sharded by key.\n", s.From) + p.Keys.Explain()
}

// shardFrom is the least number of workers at which to shard p. Routing events to shards adds about
// a seventh to the work, so it pays only where one matcher cannot keep up with the decoders. A simple
// matcher is about a quarter of the work; one that judges each open run can be nearly all of it.
func shardFrom(p *ir.Program) int {
	if slices.ContainsFunc(p.Queries, judgesEachRun) {
		return 2
	}
	return 4
}

func judgesEachRun(q *ir.Query) bool {
	judges := q.Selection == ir.MatchAny || q.Having != nil
	for _, step := range ir.Find[*ir.Step](q.Pattern) {
		judges = judges || step.Any
		for _, cond := range step.Conds {
			ir.Inspect(cond.Expr, func(e ir.Expr) {
				switch e := e.(type) {
				case *ir.Aggregate, *ir.Prev:
					judges = true
				case *ir.FieldRef:
					judges = judges || e.Var != nil
				}
			})
		}
	}
	return judges
}

// mayAwaitClock reports whether the closing of a window might complete p. It errs toward true.
func mayAwaitClock(p ir.Pattern) bool {
	switch p := p.(type) {
	case *ir.Not, *ir.Timeout, *ir.End:
		return true
	case *ir.Guard:
		return mayAwaitClock(p.Body)
	case *ir.Seq:
		for _, part := range slices.Backward(p.Parts) {
			if mayAwaitClock(part) {
				return true
			}
			if takesEvent(part) {
				return len(ir.Find[*ir.Timeout](p))+len(ir.Find[*ir.End](p)) > 0
			}
		}
		return false
	}
	return slices.ContainsFunc(ir.Parts(p), mayAwaitClock)
}

// takesEvent reports whether every way through p takes an event.
func takesEvent(p ir.Pattern) bool {
	switch p := p.(type) {
	case *ir.Step:
		return true
	case *ir.Repeat:
		return p.Min > 0
	case *ir.Or:
		return !slices.ContainsFunc(p.Parts, func(part ir.Pattern) bool { return !takesEvent(part) })
	}
	return slices.ContainsFunc(ir.Parts(p), takesEvent)
}
