package program

import (
	"fmt"
	"iter"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

// ExplainWorkers says what --workers can spread over cores for p.
func ExplainWorkers(p *ir.Program) string {
	if _, obstacle := findShardKeys(p); obstacle != "" {
		return "With --workers, decoding is parallel and there is one matcher: " + obstacle + ".\n"
	}
	return fmt.Sprintf("With --workers, decoding is parallel, and from %d on matching is sharded by key.\n", shardFrom(p))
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

// shardKeys returns the fields that pick an event's shard, or nil if p needs one matcher.
func shardKeys(p *ir.Program) map[*ir.Event][]*ir.Field {
	keys, _ := findShardKeys(p)
	return keys
}

// findShardKeys requires that each event belongs to one key, the same for all queries, and that each
// match comes from the push of an event. The order of the events is then the order of the output.
func findShardKeys(p *ir.Program) (keys map[*ir.Event][]*ir.Field, obstacle string) {
	if len(p.Queries) == 0 {
		return nil, "there is no query"
	}
	keys = map[*ir.Event][]*ir.Field{}
	for _, q := range p.Queries {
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
		for _, v := range q.Vars {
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

// hashers names the host's function for each kind of field that can pick a shard.
var hashers = map[ir.Kind]string{ir.Int: "HashInt", ir.String: "HashString", ir.IP: "HashIP"}

// plainFields returns the fields of a key, or nil if equal keys could have different bytes.
func plainFields(key []ir.Expr) (fields []*ir.Field) {
	for _, part := range key {
		ref, ok := part.(*ir.FieldRef)
		if !ok || hashers[ref.Type().Kind] == "" {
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

func emitShardKey(f *jen.File, p *ir.Program, keys map[*ir.Event][]*ir.Field) {
	f.Line()
	f.Comment("shardKey hashes the key of an event. One that no query sees may go to any shard.")
	f.Func().Id("shardKey").Params(entryParams()...).Params(jen.Id("hash").Uint64()).Block(
		jen.Switch(jen.Id("e").Dot("Type")).BlockFunc(func(g *jen.Group) {
			for index, e := range p.Events {
				if keys[e] != nil {
					g.Case(jen.Lit(index)).Block(hashStatements(e, keys[e])...)
				}
			}
		}),
		jen.Return(jen.Id("hash")),
	)
}

func hashStatements(e *ir.Event, key []*ir.Field) []jen.Code {
	statements := []jen.Code{jen.Id("event").Op(":=").Qual(decodePath, "Event").Types(jen.Id(names.Event(e))).Call(jen.Id("b"), jen.Id("e"))}
	for _, field := range key {
		part := jen.Id("event").Dot(goname.Field(field))
		if field.Optional {
			part.Dot("Value")
		}
		statements = append(statements, jen.Id("hash").Op("=").Qual(hostPath, hashers[field.Type.Kind]).Call(jen.Id("hash"), part))
	}
	return statements
}
