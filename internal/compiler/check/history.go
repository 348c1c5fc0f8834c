package check

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

// setHistories declares the variables of HISTORY clauses. It reports whether all of them stand.
func (q *query) setHistories(clauses []*syntax.Clause) bool {
	before, known := q.report.ErrorCount(), true
	for _, c := range clauses {
		if c.History != nil {
			known = q.addHistory(c.At(), c.History) && known
		}
	}
	return known && q.report.ErrorCount() == before
}

func (q *query) addHistory(pos ir.Pos, s *syntax.History) bool {
	event, name := q.eventType(s.Type.Name), s.Var.Name
	if event == nil {
		return false
	}
	if q.variables[name.Text] != nil {
		q.report.Errorf(name.Pos, "variable %s is used twice", name.Text)
		return false
	}
	h := &ir.History{Var: &ir.Var{Name: name.Text, Event: event}, Pos: pos}
	if s.Events {
		h.Events = q.eventCount(s.Size)
	} else {
		h.Age = q.duration(s.Size, "OVER")
	}
	for _, term := range syntax.Terms(s.Filter) {
		h.Conds = append(h.Conds, typing.Conds(term.At(), q.in(q.oneEventOf(h, "the filter of HISTORY")).Condition(term))...)
	}
	q.variables[name.Text], q.Histories = &variable{present: h.Var, pos: name.Pos, explicit: true}, append(q.Histories, h)
	return true
}

func (q *query) oneEventOf(h *ir.History, where string) eventScope {
	return eventScope{checker: q.checker, event: h.Var.Event, where: where, prefix: h.Var.Name}
}

// historyIn returns the first history that an expression names, or nil.
func (s *queryScope) historyIn(e syntax.Expr) (found *ir.History) {
	syntax.Inspect(e, func(e syntax.Expr) bool {
		if ref, ok := e.(*syntax.Ref); ok && found == nil && (len(ref.Parts) > 1 || s.own == nil || !s.hasField(s.own.Event, ref.Parts[0].Text)) {
			if i := slices.IndexFunc(s.Histories, func(h *ir.History) bool { return h.Var.Name == ref.Parts[0].Text }); i >= 0 {
				found = s.Histories[i]
			}
		}
		return found == nil
	})
	return found
}

func (s *queryScope) summarizeHistory(h *ir.History, name string, call *syntax.Call) ir.Expr {
	f, isAggregate := ir.AggregateNamed(name)
	if !isAggregate {
		s.report.Errorf(call.At(), "%s does not apply to a history", name).Hintf("%s.f is the field f of its latest event", h.Var.Name)
		return nil
	}
	a := &ir.Aggregate{Func: f, Distinct: call.Distinct}
	if !s.setRank(a, call) {
		return nil
	}
	return s.recall(h, a, call.Args[0])
}

// recall checks an aggregate over a history. Its Var and Field are still to be set.
func (s *queryScope) recall(h *ir.History, a *ir.Aggregate, arg syntax.Expr) ir.Expr {
	name, text := h.Var.Name, ""
	if ref, ok := arg.(*syntax.Ref); ok && len(ref.Parts) == 1 {
		if a.Func != ir.Count || a.Distinct {
			s.report.Errorf(arg.At(), "%s is a history, so it needs a field here", name).Choices("its fields are", s.fieldNames(h.Var.Event))
			return nil
		}
	} else if value := s.in(s.oneEventOf(h, "an aggregate over a history")).Value(arg); value == nil || !s.mayKeep(a, value, arg.At()) {
		return nil
	} else {
		a.Field, text = keepValue(h, value), ": "+ir.FormatExpr(value, nil)
	}
	if a.Var, h.Reads = h.Var, append(h.Reads, a); a.Distinct {
		text = ": DISTINCT" + text[1:]
	}
	if a.Func.Info().Rank == ir.GivenRank {
		text += fmt.Sprint(", ", a.Rank)
	}
	// The name keeps calls apart whose histories differ, since equal texts share their results.
	f := &ir.Func{
		Sort: ir.Recalled, Recall: &ir.Recall{History: h, Aggregate: a}, Params: make([]ir.FuncParam, 1+len(h.Var.Key)),
		Name: fmt.Sprintf("%s(%s.%s%s) at", a.Func, ir.FormatName(s.Name), ir.FormatName(name), text),
	}
	call := &ir.Call{Op: ir.OpGo, Func: f, T: a.Type(), Args: []ir.Expr{&ir.Bound{End: true}}}
	if s.clause < inHaving {
		return call // the step that it is placed on gives it a time and a key
	}
	for part := range s.Vars[0].Key {
		value := s.keyValue(part, ir.Sure(s.Pattern))
		if value == nil {
			s.report.Errorf(arg.At(), "no variable is sure to tell the key of the history %s here", name).Hintf("read it in WHERE, or make one step of the pattern required")
			return nil
		}
		call.Args = append(call.Args, value)
	}
	return call
}

func (s *queryScope) mayKeep(a *ir.Aggregate, value ir.Expr, pos ir.Pos) bool {
	switch t := value.Type(); {
	case t.List || t.Kind == ir.Record:
		s.report.Errorf(pos, "a history keeps single values, and this has the type %s", t)
	case a.Distinct && t.Kind == ir.Go:
		s.report.Errorf(pos, "DISTINCT over a history cannot compare values of the type %s", t).Hintf("name one of its fields")
	case !a.Func.Info().Accepts(t.Kind):
		s.report.Errorf(pos, "%s does not apply to the type %s", a.Func, t)
	default:
		return true
	}
	return false
}

// keepValue returns the value of a history that holds e, and adds it if need be.
func keepValue(h *ir.History, e ir.Expr) *ir.Field {
	text := ir.FormatExpr(e, nil)
	if i := slices.IndexFunc(h.Exprs, func(kept ir.Expr) bool { return ir.FormatExpr(kept, nil) == text }); i >= 0 {
		return h.Values[i]
	}
	value := &ir.Field{Name: fmt.Sprint("value", len(h.Values)+1), Pos: h.Pos, Type: e.Type(), Optional: ir.Nullable(e, nil), Enum: ir.EnumOf(e)}
	h.Values, h.Exprs = append(h.Values, value), append(h.Exprs, e)
	return value
}
