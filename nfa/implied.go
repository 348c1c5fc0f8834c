package nfa

// An equality such as b.user = a.user can become part of the key if every step and NOT has one that ties
// it, through variables that surely hold an event, to the same field of the first. For each field of the
// first event in turn, a chain of such links is followed through the pattern in order.

import (
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// implyKeys turns equalities that tie every event of a run to its first into keys. A run then
// meets only the events that it could have used, and nothing else changes.
func (n *normalForm) implyKeys(q *ir.Query) {
	// These clauses let events or runs of different keys affect each other.
	if q.Selection == ir.MatchStrict || q.Context == ir.Disjoint || q.EventWindow > 0 ||
		len(q.Triggers()) > 0 || q.Suppress != ir.Never {
		return
	}
	openers := openingSteps(q.Pattern)
	if len(openers) == 0 {
		return
	}
	for _, field := range openers[0].Var.Event.Fields {
		if field.Type.Kind == ir.Float || field.Type.Kind == ir.Go || field.Type.List {
			continue
		}
		chain := linkChain{fields: map[*ir.Var]*ir.Field{openers[0].Var: field}, sure: sureBefore(q.Pattern)}
		if !chain.covers(q.Pattern, openers) || !n.mayKeyBy(q, chain.fields, openers) {
			continue
		}
		if len(chain.links) == 0 { // a lone step, which any field would do for
			n.independent = true
			return
		}
		for v, field := range chain.fields {
			n.keys[v] = append(slices.Clone(n.keys[v]), &ir.FieldRef{Field: field})
		}
		n.implied = append(n.implied, chain.links...)
	}
}

// openingSteps returns the pattern's first step, or the two of an opening A AND B.
func openingSteps(p ir.Pattern) []*ir.Step {
	switch first := elements(p)[0].(type) {
	case *ir.Step:
		return []*ir.Step{first}
	case *ir.Guard:
		return openingSteps(first.Body)
	case *ir.And:
		steps := ir.Find[*ir.Step](first)
		if len(ir.Find[ir.Pattern](first)) == 3 && len(steps) == 2 && steps[0].Var.Event != steps[1].Var.Event {
			return steps
		}
	}
	return nil
}

// linkChain finds, for each variable, the field that must equal the first event's.
type linkChain struct {
	fields map[*ir.Var]*ir.Field
	links  []*ir.Cond
	sure   map[ir.Pattern]ir.VarSet
}

func (c *linkChain) covers(p ir.Pattern, openers []*ir.Step) bool {
	if len(openers) == 2 {
		// Whichever comes second checks the equality, so each holds a copy of it.
		if !c.link(openers[1].Var, openers[1].Conds, ir.VarSet{openers[0].Var: true}, true) ||
			!c.link(openers[0].Var, openers[0].Conds, ir.VarSet{openers[1].Var: true}, true) {
			return false
		}
	}
	for _, node := range ir.Find[ir.Pattern](p) {
		switch node := node.(type) {
		case *ir.Step:
			if !slices.Contains(openers, node) && !c.link(node.Var, node.Conds, c.sure[node], false) {
				return false
			}
		case *ir.Not:
			sure := c.sure[node]
			if len(sure) == 0 && len(openers) == 1 {
				sure = ir.VarSet{openers[0].Var: true} // a guard's gaps all follow the first event
			}
			if !c.link(node.Var, node.Conds, sure, false) {
				return false
			}
		}
	}
	return true
}

func (c *linkChain) link(v *ir.Var, conds []*ir.Cond, sure ir.VarSet, awaited bool) bool {
	found := false
	for _, cond := range conds {
		own, other := equatedFields(cond.Expr)
		if own == nil || len(cond.Awaits) > 0 != awaited || !sure[other.Var] || c.fields[other.Var] != other.Field {
			continue
		}
		if known := c.fields[v]; known == nil || known == own.Field {
			c.fields[v], c.links, found = own.Field, append(c.links, cond), true
		}
	}
	return found
}

// equatedFields takes apart an equality between a field of the event at hand and a variable's.
func equatedFields(e ir.Expr) (own, other *ir.FieldRef) {
	call, ok := e.(*ir.Call)
	if !ok || call.Op != ir.OpEq {
		return nil, nil
	}
	own, _ = call.Args[0].(*ir.FieldRef)
	other, _ = call.Args[1].(*ir.FieldRef)
	if own != nil && other != nil && own.Var != nil {
		own, other = other, own
	}
	if own == nil || other == nil || own.Var != nil || other.Var == nil || other.Ahead {
		return nil, nil
	}
	return own, other
}

func (n *normalForm) mayKeyBy(q *ir.Query, fields map[*ir.Var]*ir.Field, openers []*ir.Step) bool {
	// A first event with a null key could still match by itself.
	if fields[openers[0].Var].Optional && len(ir.Sure(q.Pattern)) < 2 {
		return false
	}
	twoSided := false
	for _, v := range q.Vars {
		for _, w := range q.Vars {
			twoSided = twoSided || v.Event == w.Event && (fields[v] != fields[w] || keyText(n.keys[v]) != keyText(n.keys[w]))
		}
	}
	all := elements(q.Pattern)
	_, endsInStep := all[len(all)-1].(*ir.Step)
	if twoSided {
		// Only one side may complete runs, or they would not come out oldest first; and an event
		// must not be shared out between the sides of one thread.
		return endsInStep && q.Context == ir.Continuous && len(openers) == 1 && len(ir.Find[*ir.Step](q.Pattern)) == len(all) &&
			len(ir.Find[ir.Pattern](q.Pattern)) == len(all)+1 && len(q.Vars[0].Key) == 0
	}
	// At the clock, runs of different keys complete together.
	return q.Context == ir.Continuous || q.Context == ir.Chronicle || endsInStep
}

// sureBefore gives, for each Step and Not, the variables that hold an event whenever it is tried.
func sureBefore(p ir.Pattern) map[ir.Pattern]ir.VarSet {
	before := map[ir.Pattern]ir.VarSet{}
	var visit func(p ir.Pattern, sure ir.VarSet)
	visit = func(p ir.Pattern, sure ir.VarSet) {
		before[p] = sure
		_, ordered := p.(*ir.Seq)
		for _, part := range ir.Parts(p) {
			visit(part, sure)
			if ordered {
				sure = united(sure, ir.Sure(part))
			}
		}
	}
	visit(p, ir.VarSet{})
	return before
}

func united(a, b ir.VarSet) ir.VarSet {
	for v := range a {
		b[v] = true
	}
	return b
}
