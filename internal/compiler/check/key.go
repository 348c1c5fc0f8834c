package check

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// keyPart is one part of the key, for everything in a query that is offered events.
type keyPart struct {
	vars   map[*ir.Var]ir.Expr
	events map[*ir.Event]ir.Expr // for the variables and triggers that have none of their own
}

func (q *query) setKeys(items []*syntax.Item) {
	for _, written := range items {
		before := q.report.ErrorCount()
		item := &syntax.Item{Expr: q.expand(written.Expr, eventScope{checker: q.checker, event: q.Vars[0].Event}), As: written.As}
		if item.Expr == nil {
			continue
		}
		part := keyPart{vars: map[*ir.Var]ir.Expr{}, events: map[*ir.Event]ir.Expr{}}
		sides := q.keySides(item.Expr)
		if sides == nil {
			q.commonKey(item.Expr, part)
		}
		for _, side := range sides {
			q.keySide(side, part)
		}
		if q.report.ErrorCount() == before {
			q.addKeyPart(item, part)
		}
	}
}

// prefixes returns the names that stand before a dot in e, but for those of structs and packages.
func (q *query) prefixes(e syntax.Expr) (names []syntax.Name) {
	syntax.Inspect(e, func(e syntax.Expr) bool {
		if ref, ok := e.(*syntax.Ref); ok && len(ref.Parts) > 1 && !q.isGoPrefix(ref.Parts[0].Text) {
			names = append(names, ref.Parts[0])
		}
		return true
	})
	return names
}

func (q *query) isGoPrefix(name string) bool {
	if q.variables[name] != nil {
		return false
	}
	_, imported := q.packages[name]
	return imported || slices.ContainsFunc(q.Inputs(), func(e *ir.Event) bool { return e.Struct != nil && q.hasField(e, name) })
}

// keySides returns nil for a key that names no variables.
func (q *query) keySides(e syntax.Expr) []syntax.Expr {
	if q.prefixes(e) == nil {
		return nil
	}
	if chain, ok := e.(*syntax.Operation); ok && chain.Op == "=" {
		return chain.Args
	}
	return []syntax.Expr{e}
}

func (q *query) commonKey(e syntax.Expr, part keyPart) {
	for _, event := range q.Inputs() {
		if ref, ok := e.(*syntax.Ref); ok && !q.hasField(event, ref.Parts[0].Text) {
			q.report.Errorf(e.At(), "%s has no field %s, and every type in the query needs the key", event.Name, ref).
				Suggest(ref.String(), q.fieldNames(event)).Hintf("where the names differ, give each variable a side: BY a.%s = b.other", ref)
			continue
		}
		part.events[event] = q.asKey(q.in(eventScope{checker: q.checker, event: event, where: "a key", isKey: true}).Value(e), e.At())
	}
}

// keySide checks one side of a.user = b.account. A side may name a type instead of a variable.
func (q *query) keySide(side syntax.Expr, part keyPart) {
	names := q.prefixes(side)
	if names == nil || slices.ContainsFunc(names, func(n syntax.Name) bool { return n.Text != names[0].Text }) {
		q.report.Errorf(side.At(), "each side of a key must name one variable").Hintf("write BY a.user = b.account, with commas between keys")
		return
	}
	name := names[0]
	check := func(event *ir.Event, taken ir.Expr) ir.Expr {
		if taken != nil {
			q.report.Errorf(name.Pos, "this key already has a side for %s", name.Text)
		}
		return q.asKey(q.in(eventScope{checker: q.checker, event: event, where: "a key", prefix: name.Text, isKey: true}).Value(side), side.At())
	}
	seen := q.Inputs()
	if entry := q.variables[name.Text]; entry != nil {
		part.vars[entry.main()] = check(entry.main().Event, part.vars[entry.main()])
	} else if i := slices.IndexFunc(seen, func(e *ir.Event) bool { return e.Name == name.Text }); i >= 0 {
		part.events[seen[i]] = check(seen[i], part.events[seen[i]])
	} else {
		q.unknownVariable(name)
	}
}

// of returns the side that serves a whole type: its own, or the one that its variables agree on.
func (part keyPart) of(event *ir.Event, vars []*ir.Var) ir.Expr {
	if e := part.events[event]; e != nil {
		return e
	}
	var agreed ir.Expr
	for _, v := range vars {
		e := part.vars[v]
		switch {
		case e == nil || v.Event != event:
		case agreed == nil:
			agreed = e
		case ir.FormatExpr(e, nil) != ir.FormatExpr(agreed, nil):
			return nil
		}
	}
	return agreed
}

func (q *query) addKeyPart(item *syntax.Item, part keyPart) {
	var slots []*ir.Expr
	add := func(key *[]ir.Expr, e ir.Expr, owner string) {
		if e == nil {
			q.report.Errorf(item.Expr.At(), "this key has no side for %s", owner).
				Hintf("add = %s.field to it, or name a field that every type has, with no variable", owner)
			return
		}
		*key = append(*key, e)
		slots = append(slots, &(*key)[len(*key)-1])
	}
	for _, v := range q.KeyedVars() {
		if part.vars[v] != nil {
			add(&v.Key, part.vars[v], v.Name)
		} else {
			add(&v.Key, part.of(v.Event, q.Vars), v.Name)
		}
	}
	for _, t := range q.Triggers() {
		if vars := q.varsOf(t.Event); len(vars) == 0 {
			add(&t.Key, part.events[t.Event], t.Event.Name)
		} else if key := vars[0].Key; len(key) > len(t.Key) {
			add(&t.Key, key[len(t.Key)], t.Event.Name)
		}
	}
	q.unifyKey(item.Expr.At(), slots)
	q.keyNames = append(q.keyNames, exportedKeyNames(item, slots))
}

// unifyKey gives the sides of a key one kind.
func (q *query) unifyKey(pos ir.Pos, slots []*ir.Expr) {
	var kinds []ir.Kind
	for _, slot := range slots {
		kinds = append(kinds, (*slot).Type().Kind)
		if _, constant := (*slot).(*ir.Const); constant {
			q.report.Errorf(pos, "a key must depend on a field").Hintf("a field's name takes no quotes, or else backquotes")
			return
		}
	}
	isUUID := func(slot *ir.Expr) bool { return ir.BytesIn(*slot) != nil && ir.BytesIn(*slot).Type().Go.HasOwnForm }
	isText := func(slot *ir.Expr) bool { return ir.BytesIn(*slot) == nil && (*slot).Type().Kind == ir.String }
	if slices.ContainsFunc(slots, isUUID) && slices.ContainsFunc(slots, isText) {
		q.report.Warnf(pos, "this key is raw bytes in one event and a string in another").Hintf("for the text of those bytes, add a method such as .String")
	}
	slices.Sort(kinds)
	switch kinds = slices.Compact(kinds); {
	case len(kinds) <= 1:
	case slices.Equal(kinds, []ir.Kind{ir.Int, ir.Float}):
		for _, slot := range slots {
			*slot = typing.AsFloat(*slot)
		}
	default:
		q.report.Errorf(pos, "this key has the type %s in one event and %s in another", kinds[0], kinds[1]).Hintf("declare them with one type")
	}
}

// exportedKeyNames names a key by AS, or else after the one field that each of its sides reads.
func exportedKeyNames(item *syntax.Item, slots []*ir.Expr) (names []string) {
	if item.As != nil {
		return []string{item.As.Text}
	}
	if ref, ok := item.Expr.(*syntax.Ref); ok { // as written, since a struct's field may have two names
		names = append(names, ref.Parts[len(ref.Parts)-1].Text)
	}
	for _, slot := range slots {
		var read []string
		ir.Inspect(*slot, func(e ir.Expr) {
			if ref, ok := e.(*ir.FieldRef); ok && !slices.Contains(read, ref.Field.Name) {
				read = append(read, ref.Field.Name)
			}
		})
		if len(read) == 1 && !slices.Contains(names, read[0]) {
			names = append(names, read[0])
		}
	}
	return names
}
