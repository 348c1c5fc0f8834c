package check

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/place"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// clause is the part of a query that an expression stands in.
type clause uint8

const (
	inFilter clause = iota
	inWhere
	inHaving
	inReturn
)

// queryScope resolves names to a query's variables, and notes each use.
type queryScope struct {
	*query
	clause clause
	own    *ir.Var // in a filter: the variable whose fields need no prefix
	uses   []place.Use
}

func (s *queryScope) Path(p *syntax.Path) ir.Expr { return s.refusePath(p) }

func (c *checker) refusePath(p *syntax.Path) ir.Expr {
	c.report.Errorf(p.At(), "a path can stand only in a declaration or a predicate").Hintf("declare a field for it: name type = path")
	return nil
}

func (s *queryScope) Ref(r *syntax.Ref) ir.Expr {
	name := r.Parts[0]
	if len(r.Parts) == 1 && s.clause >= inHaving && s.variables[name.Text] == nil {
		if end := strings.EqualFold(name.Text, "end"); end || strings.EqualFold(name.Text, "start") {
			return &ir.Bound{End: end}
		}
	}
	if h := s.historyIn(r); h != nil {
		return s.recall(h, &ir.Aggregate{Func: ir.Last}, r)
	}
	if e, found := s.global(r, s.variables[name.Text] != nil, s.ownEvent()); found {
		return e
	}
	v, field := s.resolve(r, false)
	switch {
	case v == nil:
		return nil
	case field == nil:
		return &ir.VarRef{Var: v, List: ir.Repeats(s.Pattern, v)}
	}
	return &ir.FieldRef{Var: v, Field: field}
}

func (s *queryScope) ownEvent() *ir.Event {
	if s.own == nil {
		return nil
	}
	return s.own.Event
}

// isLocal reports whether a name is a variable, or a field that needs none.
func (s *queryScope) isLocal(name string) bool {
	return s.variables[name] != nil || s.own != nil && s.hasField(s.own.Event, name)
}

// wholeEvent reads the latest event of a variable, if it is bound to a struct.
func (s *queryScope) wholeEvent(name syntax.Name) (e ir.Expr, found bool) {
	entry := s.variables[name.Text]
	if entry == nil || entry.main().Event.Struct == nil || !slices.Contains(s.Vars, entry.main()) || s.own != nil && s.hasField(s.own.Event, name.Text) {
		return nil, false
	}
	v := s.lookup(name)
	if v == nil {
		return nil, true
	}
	s.uses = append(s.uses, place.Use{Var: v, Pos: name.Pos})
	return s.asDeclared(&ir.VarRef{Var: v}, name.Pos), true
}

// resolve reads v.f, v, or in a filter f. The variable is nil after an error.
func (s *queryScope) resolve(r *syntax.Ref, aggregate bool) (*ir.Var, *ir.Field) {
	name := r.Parts[0]
	var v *ir.Var
	var field *ir.Field
	switch {
	case len(r.Parts) > 1 && (s.variables[name.Text] != nil || s.own == nil || !s.hasField(s.own.Event, name.Text)):
		if v = s.lookup(name); v != nil {
			if field = s.nestedField(v.Event, r.Parts[1:]); field == nil {
				return nil, nil
			}
		}
	case s.own != nil && (s.variables[name.Text] == nil || s.hasField(s.own.Event, name.Text)):
		if field = s.nestedField(s.own.Event, r.Parts); field != nil {
			v = s.own
		}
	case s.variables[name.Text] != nil:
		v = s.lookup(name)
	default:
		s.bareName(name)
	}
	if v != nil {
		s.uses = append(s.uses, place.Use{Var: v, Pos: name.Pos, Aggregate: aggregate || field == nil})
	}
	return v, field
}

func (s *queryScope) bareName(name syntax.Name) {
	if i := slices.IndexFunc(s.Vars, func(v *ir.Var) bool { return !v.Negated && s.hasField(v.Event, name.Text) }); i >= 0 {
		s.report.Errorf(name.Pos, "field %s needs a variable here", name.Text).Hintf("did you mean %s.%s?", s.Vars[i].Name, name.Text)
		return
	}
	if s.clause == inHaving && slices.Contains(s.aliases, name.Text) {
		s.report.Errorf(name.Pos, "HAVING cannot read the column %s", name.Text).Hintf("repeat its expression here")
		return
	}
	s.unknownVariable(name)
}

func (s *queryScope) lookup(name syntax.Name) *ir.Var {
	entry := s.variables[name.Text]
	if entry == nil {
		s.unknownVariable(name)
		return nil
	}
	v := entry.main()
	if s.clause != inReturn && s.placer.Ambiguous(v) || s.clause <= inWhere && entry.present != nil && entry.absent != nil {
		s.report.Errorf(name.Pos, "%s stands more than once in the pattern, so it is unclear which event this names", name.Text).
			Hintf("give each its own variable, as in %s x and %s y", name.Text, name.Text)
		return nil
	}
	if v.Negated && s.clause == inHaving {
		s.report.Warnf(name.Pos, "%s is negated, so it never holds an event", name.Text).Hintf("a condition on what must be absent goes in WHERE")
	}
	return v
}

func (s *queryScope) Summary(name string, call *syntax.Call) ir.Expr {
	if h := s.historyIn(call.Args[0]); h != nil {
		return s.summarizeHistory(h, name, call)
	}
	ref, ok := call.Args[0].(*syntax.Ref)
	if name == "tag" {
		s.report.Errorf(call.At(), "tag applies only to a $binding of a tree pattern")
		return nil
	}
	f, aggregate := ir.AggregateNamed(name) // or else it is prev
	if !ok && aggregate {
		return s.aggregateOfFormula(f, call)
	}
	if indexed, _ := call.Args[0].(*syntax.Operation); indexed != nil && indexed.Op == "[]" {
		switch e := s.in(s).Value(indexed).(type) {
		case nil:
			return nil
		case *ir.FieldRef:
			return &ir.Prev{Event: e.Var.Event, Field: e.Field, Before: e.Var}
		}
	}
	if !ok {
		s.report.Errorf(call.Args[0].At(), "%s takes a variable's field, as in %s(v.f), not an expression", name, name)
		return nil
	}
	v, field := s.resolve(ref, name != "prev")
	switch {
	case v == nil:
		return nil
	case field == nil && f == ir.List && !call.Distinct:
		return &ir.VarRef{Var: v, List: true}
	case field == nil && (f != ir.Count || call.Distinct):
		s.report.Errorf(ref.At(), "%s needs a field of %s here", name, v.Name).Choices("its fields are", s.fieldNames(v.Event))
		return nil
	case field != nil && field.Type.List && (name == "first" || name == "last"):
		return &ir.Aggregate{Func: f, Var: v, Field: field}
	case field != nil && field.Type.List && name != "prev":
		s.report.Errorf(ref.At(), "%s does not apply to %s, which is a list", name, field.Name).Hintf("len gives the number of its items, and %s[1] the first", ref)
		return nil
	case name == "prev":
		return &ir.Prev{Event: v.Event, Field: field, Before: v}
	}
	return s.aggregate(call, &ir.Aggregate{Func: f, Var: v, Field: field, Distinct: call.Distinct})
}

// eventScope resolves names to the fields of the event at hand, for a key or a trigger.
type eventScope struct {
	*checker
	event  *ir.Event
	where  string // for messages
	prefix string // the one name that may stand before a field, or empty
	isKey  bool
}

func (s eventScope) Path(p *syntax.Path) ir.Expr { return s.refusePath(p) }

func (s eventScope) Ref(r *syntax.Ref) ir.Expr {
	first, names := r.Parts[0].Text, r.Parts
	isField := s.hasField(s.event, first)
	if s.isKey && s.params[first] != nil && len(names) == 1 && !isField {
		s.report.Errorf(r.At(), "a key cannot read a parameter: a change would cut runs off from their events")
		return nil
	}
	if e, found := s.global(r, first == s.prefix || s.isKey && isField, s.event); found {
		return e
	}
	if len(names) > 1 && first == s.prefix {
		names = names[1:]
	} else if len(names) > 1 && (!isField || s.event.Struct == nil) {
		s.report.Errorf(r.At(), "%s can name only the fields of %s, and no variables", s.where, s.event.Name)
		return nil
	}
	if field := s.nestedField(s.event, names); field != nil {
		return &ir.FieldRef{Field: field}
	}
	return nil
}

func (s eventScope) Summary(name string, call *syntax.Call) ir.Expr {
	s.report.Errorf(call.At(), "%s reads one event, so it cannot use %s", s.where, name)
	return nil
}
