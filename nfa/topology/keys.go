package topology

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// partitioning gives, for each type of event that enters a group, the values that pick its partition.
type partitioning map[*ir.Event][]ir.Expr

// keyParts gives, for each query, the places in its BY of those values.
type keyParts map[*ir.Query][]int

func (p partitioning) agrees(other partitioning) bool {
	for e, key := range other {
		if known, found := p[e]; found && !slices.EqualFunc(known, key, sameExpr) {
			return false
		}
	}
	return true
}

func sameExpr(a, b ir.Expr) bool { return ir.FormatExpr(a, nil) == ir.FormatExpr(b, nil) }

// partition finds the parts of BY on which all the queries agree: every event then belongs to one
// partition, and so does every match that one of them reads from another.
func (b *planner) partition(queries []*ir.Query) (keys partitioning, parts keyParts, obstacle string) {
	queries = slices.SortedStableFunc(slices.Values(queries), func(x, y *ir.Query) int {
		return cmp.Compare(b.members[x].Level, b.members[y].Level)
	})
	for _, q := range queries {
		if obstacle := b.obstacleToKeys(q); obstacle != "" {
			return nil, nil, obstacle
		}
	}
	keys, parts = partitioning{}, keyParts{}
	for part := range queries[0].Vars[0].Key {
		outer, chosen := follow(queries, part)
		for e, value := range outer {
			keys[e] = append(keys[e], value)
		}
		for q, part := range chosen {
			parts[q] = append(parts[q], part)
		}
	}
	if len(keys) == 0 {
		return nil, nil, fmt.Sprintf("%s has no key in common with the queries that it is tied to", queries[len(queries)-1].Name)
	}
	return keys, parts, ""
}

func (b *planner) obstacleToKeys(q *ir.Query) string {
	key := q.Vars[0].Key
	switch m := b.members[q]; {
	case len(key) == 0:
		return q.Name + " has no BY"
	case m.Ends && q.Window == ir.Forever && m.Level > 0:
		return "on draining, the END of " + q.Name + " takes the time of the last event of any key"
	}
	for part := range key {
		if keyPart(q, part) != nil {
			return ""
		}
	}
	return q.Name + " sees one event under several keys, or under one that only a worker can compute"
}

// keyPart returns one part of q's key for each type, or nil if a type has several.
func keyPart(q *ir.Query, part int) map[*ir.Event]ir.Expr {
	values := map[*ir.Event]ir.Expr{}
	add := func(e *ir.Event, value ir.Expr) bool {
		known := values[e]
		values[e] = value
		return portable(value) && (known == nil || sameExpr(known, value))
	}
	for _, v := range q.KeyedVars() {
		if !add(v.Event, v.Key[part]) {
			return nil
		}
	}
	for _, t := range q.Triggers() {
		if !add(t.Event, t.Key[part]) {
			return nil
		}
	}
	return values
}

// follow takes one part of the first query's key, and finds a part of each later query's that goes
// with it. It returns the value for each type that comes from outside and each query's part, or nil if some query has none.
func follow(queries []*ir.Query, first int) (outer map[*ir.Event]ir.Expr, chosen map[*ir.Query]int) {
	outer, chosen = map[*ir.Event]ir.Expr{}, map[*ir.Query]int{}
	fits := func(values map[*ir.Event]ir.Expr) bool {
		for e, value := range values {
			if part, inside := chosen[e.Query]; inside && !Inherits(value, e, part) {
				return false
			}
			if known := outer[e]; known != nil && !sameExpr(known, value) {
				return false
			}
		}
		return values != nil
	}
	for i, q := range queries {
		part := first
		if i > 0 {
			// The same place in BY is tried first, since queries that share no type allow any.
			parts := len(q.Vars[0].Key)
			for part = first; part < first+parts && !fits(keyPart(q, part%parts)); {
				part++
			}
			part %= parts
		}
		values := keyPart(q, part)
		if !fits(values) {
			return nil, nil
		}
		for e, value := range values {
			if _, inside := chosen[e.Query]; !inside {
				outer[e] = value
			}
		}
		chosen[q] = part
	}
	return outer, chosen
}

// Inherits reports whether a reader's key, over the derived event e, is null or else equals a part of
// the key under which the match was found.
func Inherits(key ir.Expr, e *ir.Event, part int) bool {
	ref, plain := key.(*ir.FieldRef)
	q := e.Query
	if !plain || q.Output != e { // a built stream's values have been through text and a tree pattern
		return false
	}
	return holdsKey(q.Exports[slices.Index(e.Fields, ref.Field)], q, part)
}

func holdsKey(value ir.Expr, q *ir.Query, part int) bool {
	switch value := value.(type) {
	case *ir.Aggregate:
		return value.Func.Info().Picks && sameExpr(&ir.FieldRef{Field: value.Field}, value.Var.Key[part])
	case *ir.FieldRef:
		return value.Var != nil && sameExpr(&ir.FieldRef{Field: value.Field}, value.Var.Key[part])
	case *ir.Call:
		if value.T.Kind == ir.Time { // it may be rounded as it is stored
			return false
		}
		if value.Op == ir.OpCoalesce && !slices.ContainsFunc(value.Args, func(arg ir.Expr) bool { return !holdsKey(arg, q, part) }) {
			return true
		}
		for v := range ir.Sure(q.Pattern) {
			if sameExpr(asEventAtHand(value, v), v.Key[part]) {
				return true
			}
		}
	}
	return false
}

func asEventAtHand(e ir.Expr, v *ir.Var) ir.Expr {
	return ir.Rewrite(e, func(e ir.Expr) ir.Expr {
		if ref, ok := e.(*ir.FieldRef); ok && ref.Var == v {
			return &ir.FieldRef{Field: ref.Field}
		}
		return e
	})
}

// portable reports whether e needs nothing but the event at hand: no run, no setting of a matcher,
// and nothing of the user's Go, unless it is the bytes of a field.
func portable(e ir.Expr) bool {
	if ref, ok := ir.BytesIn(e).(*ir.FieldRef); ok {
		return ref.Var == nil
	}
	all := true
	ir.Inspect(e, func(e ir.Expr) {
		all = all && e.Type().Kind != ir.Go
		switch e := e.(type) {
		case *ir.Const:
		case *ir.FieldRef:
			all = all && e.Var == nil
		case *ir.Call:
			all = all && !readsZone(e) && !isGo(e)
		default:
			all = false
		}
	})
	return all
}

func readsZone(call *ir.Call) bool { return call.Op.Info().ReadsZone }
