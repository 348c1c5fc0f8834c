package plan

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Sharding says whether --workers can run several matchers, each on the events of some keys.
type Sharding struct {
	// Keys holds the fields that pick an event's shard. An event that no query sees has none, and
	// may go to any. A Go value among them has bytes, and counts as that string. Keys is nil if the program needs one matcher, and Obstacle then says why.
	Keys     map[*ir.Event][]*ir.Field
	Obstacle string
	// From is the least number of workers at which sharding pays.
	From int
}

// Shard decides how p is sharded.
func Shard(p *ir.Program) Sharding {
	keys, obstacle := findShardKeys(p)
	if keys == nil {
		return Sharding{Obstacle: obstacle}
	}
	return Sharding{Keys: keys, From: shardFrom(p)}
}

// Explain says what --workers can spread over cores.
func (s Sharding) Explain() string {
	if s.Keys == nil {
		return "With --workers, decoding is parallel and there is one matcher: " + s.Obstacle + ".\n"
	}
	return fmt.Sprintf("With --workers, decoding is parallel, and from %d on matching is sharded by key.\n", s.From)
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

// findShardKeys requires that each event belongs to one key, the same for all queries, and that each
// match comes from the push of an event. The order of the events is then the order of the output.
func findShardKeys(p *ir.Program) (keys map[*ir.Event][]*ir.Field, obstacle string) {
	if len(p.Queries) == 0 {
		return nil, "there is no query"
	}
	keys = map[*ir.Event][]*ir.Field{}
	for _, q := range p.Queries {
		if q.Unordered {
			return nil, q.Name + " takes events in any order"
		}
		if mayAwaitClock(q.Pattern) {
			return nil, fmt.Sprintf("the clock can complete %s, and orders its matches across keys", q.Name)
		}
		for e, key := range keysOf(q) {
			fields := plainFields(key)
			switch known, found := keys[e]; {
			case e.Query != nil:
				return nil, fmt.Sprintf("%s reads another query", q.Name)
			case len(fields) == 0:
				return nil, fmt.Sprintf("%s has no key of int, string or ip fields", q.Name)
			case found && !slices.Equal(known, fields):
				return nil, fmt.Sprintf("%s has more than one key", e.Name)
			}
			keys[e] = fields
		}
	}
	return keys, ""
}

// keysOf yields each type that q sees, with each key under which it does.
func keysOf(q *ir.Query) iter.Seq2[*ir.Event, []ir.Expr] {
	return func(yield func(*ir.Event, []ir.Expr) bool) {
		for _, v := range q.KeyedVars() {
			if !yield(v.Event, v.Key) {
				return
			}
		}
		for _, t := range q.Triggers() {
			if !yield(t.Event, t.Key) {
				return
			}
		}
	}
}

// shardKinds are the kinds of field that can pick a shard.
var shardKinds = []ir.Kind{ir.Int, ir.String, ir.IP}

// plainFields returns the fields of a key, or nil if equal keys could have different bytes.
func plainFields(key []ir.Expr) (fields []*ir.Field) {
	for _, part := range key {
		ref, ok := cmp.Or(ir.BytesIn(part), part).(*ir.FieldRef)
		if !ok || !slices.Contains(shardKinds, part.Type().Kind) {
			return nil
		}
		fields = append(fields, ref.Field)
	}
	return fields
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
